"""One run of one ask, as the handlers of effects see it. They write nothing of the engine's: they say here
what should follow, and it happens only once the run has been recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from broker_config.queues import Queue
from hch.effects import Call, Effect
from hch.history import Transcript
from hch.messages import MAX_WRITTEN, Message
from hch.turns import Turn
from hch.values import dump, fingerprint
from service.context import Context
from store.database import Document
from store.jobs import Lease
from store.studies import asks, steps
from store.studies.records import Source, Study

MAX_SHOWN = 2000


@dataclass
class Suspend(Exception):
    """Ends a run at the effect in hand, which is handled afresh in the next. With no queue, something else
    will wake the ask."""

    queue: str | None = None
    delay: float = 0


class Later(Suspend):
    """Try this effect again after some seconds, without holding a worker meanwhile."""

    def __init__(self, seconds: float) -> None:
        super().__init__(Queue.LEARNERS, seconds)


@dataclass
class Outbox:
    """What a run does to documents other than its own."""

    steps: list[Document] = field(default_factory=list)
    entries: list[Document] = field(default_factory=list)
    children: list[Document] = field(default_factory=list)
    turn: Document | None = None
    left: str | None = None  # A turn that the ask waits for no longer, since a learner took it.
    parked: bool = False
    capped: bool = False
    answer: str | None = None


class Scene:
    """`position` numbers the effect in hand. `effects` are those before it, back to the last checkpoint."""

    def __init__(self, context: Context, lease: Lease, study: Study, turns_left: int) -> None:
        self.context = context
        self.db = context.db
        self.lease = lease
        self.ask = lease.document
        self.study = study
        self.ask_id: str = lease.id
        self.question_id: str = self.ask["question"]
        self.start: int = self.ask["start"]
        self.effects: list[Effect] = []
        self.outbox = Outbox()
        self.unsaved: list[object] = []
        self.turns = 0
        self.noted: str | None = self.ask.get("noted")
        self._turns_left = turns_left

    @property
    def position(self) -> int:
        return self.start + len(self.effects)

    @property
    def resumed(self) -> bool:
        """Whether the last run ended by waiting at this very effect."""
        return self.ask.get("waits_at") == self.position

    def keep_alive(self) -> None:
        """Renew the lease on the ask. A slow handler calls this every few seconds."""
        self.lease.renew()

    def dump(self, data: object) -> str:
        """The JSON of some data, whose values are stored before the run is recorded."""
        self.unsaved.append(data)
        return dump(data)

    def count_turn(self) -> None:
        if self.turns >= self._turns_left:
            self.outbox.parked = self.outbox.capped = True
            raise Suspend
        self.turns += 1

    def note(
        self,
        transcript: Transcript,
        turn: Turn,
        action: str,
        *,
        source: Source,
        by: str = "",
        explanation: str = "",
        entries: Sequence[str] = (),
        **more: object,
    ) -> None:
        """Put an action in the question's tree. It is computed again if any of `entries` is retracted."""
        where = {"key": turn.key(transcript), "place": turn.place, "kind": turn.form.kind}
        given = {"source": source, "by": by, "explanation": explanation, "entries": list(entries)}
        self.add_step(transcript[-1], action, **where, **given, **more)
        self.noted = fingerprint(repr((transcript[-1], action)))

    def add_step(self, observation: str, action: str, **fields: object) -> None:
        step = {
            "_id": steps.step_id(self.ask_id, self.position),
            "ask": self.ask_id,
            "position": self.position,
        }
        step |= {"at": self.db.now(), "observation": observation[:MAX_WRITTEN], "action": action}
        step |= {"place": [], "kind": "commands", "authors": [], "entries": []}
        self.outbox.steps.append({**step, **self._lineage(), **fields})

    def derive(
        self,
        transcript: Transcript,
        turn: Turn,
        action: str,
        since: int | None = None,
        *,
        shared: bool = False,
    ) -> str:
        """Make an entry of an agent's action, and give its id. It rests on all that this ask and those below
        it have used from position `since`, or else since the step began, and falls with any of that."""
        entry = fingerprint(steps.step_id(self.ask_id, self.position))
        turn_id = self.shared_turn_id(transcript, turn) if shared else entry
        basis = {"ask": self.ask_id, "start": self.start if since is None else since, "end": self.position}
        row = self.turn_row(turn_id, transcript, turn)
        self.outbox.entries.append({"row": row, "entry": entry, "action": action, "basis": basis})
        return entry

    def shared_turn_id(self, transcript: Transcript, turn: Turn) -> str:
        return fingerprint(f"{self.study.id} {self.study.memo} {turn.key(transcript)}")

    def own_turn_id(self, transcript: Transcript, turn: Turn) -> str:
        """For this place in this question's tree alone, in whichever revision."""
        return fingerprint(f"{self.question_id} {self.ask['path']} {turn.key(transcript)}")

    def turn_row(self, turn_id: str, transcript: Transcript, turn: Turn) -> Document:
        return {
            "_id": turn_id,
            "study": self.study.id,
            "memo": self.study.memo if turn_id == self.shared_turn_id(transcript, turn) else None,
            "key": turn.key(transcript),
            "place": turn.place,
            "kind": turn.form.kind,
            "opening": transcript[0][:MAX_SHOWN],
            "screen": transcript[-1][:MAX_SHOWN],
            "transcript": self.dump(transcript),
            "form": self.dump(turn.form),
            "question": self.question_id,
            "ask": self.ask_id,
            "agent": fingerprint(repr((self.question_id, turn.who, turn.place))),
        }

    def add_children(self, calls: Sequence[Call], *, cancellable: bool) -> None:
        fork = {"parent": self.ask_id, "fork": self.position, "depth": self.ask["depth"] + 1}
        fork |= {"alone": len(calls) == 1, "cancellable": cancellable, "created": self.db.now()}
        for index, call in enumerate(calls):
            path = fingerprint(f"{self.ask['path']} {self.position} {index}")
            dumped = self.dump((call.agent, call.observation, call.turn))
            row = new_ask(self._lineage(), path, dumped, shown(call.observation))
            self.outbox.children.append({**row, **fork, "index": index})

    def _lineage(self) -> Document:
        return {name: self.ask[name] for name in ("study", "question", "revision")}


def new_ask(lineage: Document, path: str, call: str, text: str) -> Document:
    ask_id = asks.ask_id(lineage["question"], lineage["revision"], path)
    return {
        "_id": ask_id,
        **lineage,
        "path": path,
        "text": text,
        "call": call,
        "start": 0,
        "results": [],
        "turns": 0,
    }


def shown(said: object) -> str:
    """The start of a question or a reply, for the tree."""
    return (said.outline() if isinstance(said, Message) else str(said))[:MAX_SHOWN]
