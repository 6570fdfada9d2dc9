"""A person's side of a turn: claim it, keep it, and answer it or give it up.

- A claim is somebody's exactly while the turn's document holds it. The claim's record follows, and whoever
  next comes by mends a record that a crash left behind.
- A submission counts by one journalled write, which also ends the hold. So one that is sent again finds
  either its hold or its answer, and counts once.
- A lease that has run out frees the turn for others. Until one of them takes it, it can be taken up again.
"""

from dataclasses import dataclass
from datetime import timedelta

from hch.errors import Mistake
from hch.turns import Form
from hch.values import fingerprint
from service.context import Context
from service.once import once
from service.studies import assignment, gold
from service.studies.assignment import Among
from service.studies.texts import check_text
from store.database import Database, Document, new_id
from store.errors import Conflict, Forbidden, ParleyError, Refused
from store.studies import claims, people, studies, turns, values
from store.studies.records import Claim, Flag, Participant, Study

MAX_COMMAND = 200_000
MAX_NOTE = 2000
SKIP_SECONDS = 600
FLAG_SECONDS = 100 * 365 * 86_400
LATE_SECONDS = 600
"""How much of the time after a lease has run out still counts as work."""

_SUBMIT_TRIES = 3  # The lease may be swept away, or the same submission may come twice, between two writes.
_UNDECIDED = ("held", "expired", "withdrawn")


class Mistaken(ParleyError):
    """The command is malformed. It cost nothing, and the claim is kept."""

    status = 422


def claim(
    context: Context, participant_id: str, among: Among = "all", study: Study | None = None
) -> Claim | None:
    """The turn that a person holds, or else the longest waiting of those that they may take.

    A caller that has just read their study passes it.
    """
    db, person = context.db, _see(context.db, participant_id)
    study = study or studies.get(db, person.study)
    if (found := held(context, participant_id)) or study.paused:
        return found
    turn = _take_next(db, study, participant_id, among)
    if turn is None and among != "own" and expire(context):
        turn = _take_next(db, study, participant_id, among)
    if turn is None:
        return held(context, participant_id)  # Another tab of theirs may just have claimed.
    hold = _hold_of(turn, participant_id)
    return _as_claim(db, turn, hold, claims.begin(db, turn, hold)["draft"])


def held(context: Context, participant_id: str) -> Claim | None:
    db = context.db
    turn = turns.held_by(db, participant_id)
    if turn is None:
        return None
    hold = _hold_of(turn, participant_id)
    if hold["until"] > db.now() and turns.is_wanted(turn):
        record = claims.begin(db, turn, hold)
        if record["outcome"] in _UNDECIDED:
            return _as_claim(db, turn, hold, record["draft"])
    _end(db, turn["_id"], hold)
    return None


def renew(context: Context, participant_id: str, claim_id: str, draft: str | None = None) -> Claim:
    """Start the lease afresh, and keep what has been typed so far."""
    check_text("The draft", draft or "", MAX_COMMAND)
    db, work = context.db, _Work.of(context.db, participant_id, claim_id)
    until = db.after(work.study.settings.lease_seconds)
    if not ((hold := work.hold()) and turns.extend(db, work.turn["_id"], claim_id, until)):
        raise work.gone()
    typed: Document = {} if draft is None else {"draft": draft}
    claims.note(db, claim_id, _UNDECIDED, {"outcome": "held", "until": until, **work.time(), **typed})
    return _as_claim(db, work.turn, {**hold, "until": until}, (work.record | typed)["draft"])


def submit(context: Context, participant_id: str, claim_id: str, command: str) -> None:
    db = context.db
    for _ in range(_SUBMIT_TRIES):
        work = _Work.of(db, participant_id, claim_id)
        if answer := work.answer_given() or work.give_answer(command):
            break
    else:
        claims.note(db, claim_id, _UNDECIDED, {"outcome": "late", "ended": db.now(), **work.time()})
        raise work.gone("Your answer was not used, but your time counts.")
    claims.credit(db, [answer])
    if answer["typed"] != _typed(command):
        raise Conflict("You have answered this turn already, and that answer stands.")


def skip(context: Context, participant_id: str, claim_id: str) -> None:
    """Leave a turn to others. It may come back to this person after ten minutes."""
    _Work.of(context.db, participant_id, claim_id).give_up({"outcome": "skipped"}, SKIP_SECONDS)


def flag(context: Context, participant_id: str, claim_id: str, reason: Flag, note: str = "") -> None:
    """Leave a turn to others for good, and tell the researcher why."""
    if reason not in ("unanswerable", "abusive"):
        raise Refused("A turn is flagged as unanswerable or as abusive.")
    check_text("The note", note, MAX_NOTE)
    fields = {"outcome": "flagged", "flag": reason, "note": note}
    _Work.of(context.db, participant_id, claim_id).give_up(fields, FLAG_SECONDS)


def release(context: Context, participant_id: str) -> None:
    """Take back whatever turn a person holds, as when they leave."""
    if turn := turns.held_by(context.db, participant_id):
        _end(context.db, turn["_id"], _hold_of(turn, participant_id))


def expire(context: Context) -> int:
    """Free the turns whose leases have run out."""
    expired = list(turns.expired_holds(context.db))
    for turn_id, hold in expired:
        _end(context.db, turn_id, hold)
    return len(expired)


@dataclass
class _Work:
    """A claim's record and its turn, as one request read them."""

    db: Database
    record: Document
    turn: Document

    @classmethod
    def of(cls, db: Database, participant_id: str, claim_id: str) -> "_Work":
        _see(db, participant_id)
        record = claims.get(db, participant_id, claim_id)
        return cls(db, record, turns.get(db, record["turn"]))

    @once
    def study(self) -> Study:
        return studies.get(self.db, self.record["study"])

    def answer_given(self) -> Document | None:
        """The record remembers an answer that a retraction has since taken from the turn."""
        if self.record["outcome"] == "answered":
            return {"claim": self.record["_id"], "typed": self.record["typed"]}
        return self._mine("answers")

    def hold(self) -> Document | None:
        """The claim's hold, taken up again if it ran out and the turn still has room."""
        if not turns.is_wanted(self.turn) or self.record["outcome"] not in _UNDECIDED:
            return None
        if self._mine("holds") is None:
            person = self.record["participant"]
            room = turns.has_room(self.db, person, self.study.settings.answers_per_turn)
            again = {**_new_hold(self.db, self.study, person), "claim": self.record["_id"]}
            self.turn = turns.take(self.db, self.turn["_id"], room, again) or self.turn
        return self._mine("holds")

    def give_answer(self, command: str) -> Document | None:
        if not self.hold():
            return None
        answer = self._as_answer(command)
        return answer if turns.answer(self.db, self.turn["_id"], answer) else None

    def _as_answer(self, command: str) -> Document:
        form: Form = values.load(self.db, self.turn["form"])
        try:
            check_text("This", command, MAX_COMMAND)
            action = form.check(command)
        except (Mistake, Refused) as mistake:
            claims.count_mistake(self.db, self.record["_id"], **self.time())
            raise Mistaken(str(mistake)) from None
        meaning = form.meaning(action)
        answer = {"claim": self.record["_id"], "participant": self.record["participant"], "action": action}
        answer |= {"typed": _typed(command), "meaning": fingerprint(meaning), "ended": self.db.now()}
        if "gold" in self.turn:
            answer["correct"] = meaning in map(form.meaning, self.turn["gold"])
        return answer | self.time()

    def give_up(self, fields: Document, seconds: float) -> None:
        if self.answer_given():
            raise Conflict("You have answered this turn already.")
        db, claim_id = self.db, self.record["_id"]
        turns.skip(db, self.turn["_id"], self.record["participant"], db.after(seconds))
        claims.note(db, claim_id, _UNDECIDED, {**fields, "ended": db.now(), **self.time()})
        if hold := self._mine("holds"):
            turns.let_go(db, self.turn["_id"], hold)

    def time(self) -> Document:
        end = min(self.db.now(), self.record["until"] + timedelta(seconds=LATE_SECONDS))
        return {"seconds": max(0, (end - self.record["started"]).total_seconds())}

    def gone(self, comfort: str = "") -> Conflict:
        if self.record["outcome"] in ("answered", "skipped", "flagged"):
            return Conflict(f"This turn is no longer yours: you have {self.record['outcome']} it.")
        if "entry" in self.turn:
            why = "others have answered it"
        elif not turns.is_wanted(self.turn):
            why = "its question no longer needs it"
        else:
            why = "its lease ran out, and the work has moved on"
        return Conflict(f"This turn is no longer yours: {why}. {comfort}".strip())

    def _mine(self, field: str) -> Document | None:
        return next((each for each in self.turn[field] if each["claim"] == self.record["_id"]), None)


def _see(db: Database, participant_id: str) -> Participant:
    """Every request of a person's shows that they are present."""
    person = people.see(db, participant_id)
    if person.blocked:
        raise Forbidden("The researcher has ended your part in this study.")
    return person


def _take_next(db: Database, study: Study, participant_id: str, among: Among) -> Document | None:
    """Gold is only given in the place of real work, so that it neither stands out nor fills idle time."""
    hold, choices = _new_hold(db, study, participant_id), assignment.choices(db, study, participant_id, among)
    gold_id = among != "own" and gold.deal(db, study, participant_id)
    turn = None
    if gold_id and any(turns.any_open(db, each) for each in choices):
        turn = turns.take(db, gold_id, turns.has_room(db, participant_id, 1), hold)
    return turn or next(filter(None, (turns.take_oldest(db, each, hold) for each in choices)), None)


def _new_hold(db: Database, study: Study, participant_id: str) -> Document:
    until = db.after(study.settings.lease_seconds)
    return {"claim": new_id(), "participant": participant_id, "started": db.now(), "until": until}


def _hold_of(turn: Document, participant_id: str) -> Document:
    hold: Document = next(each for each in turn["holds"] if each["participant"] == participant_id)
    return hold


def _as_claim(db: Database, turn: Document, hold: Document, draft: str) -> Claim:
    transcript, form = tuple(values.load(db, turn["transcript"])), values.load(db, turn["form"])
    seconds_left = max(0, (hold["until"] - db.now()).total_seconds())
    return Claim(hold["claim"], transcript, form, hold["until"], seconds_left, draft)


def _end(db: Database, turn_id: str, hold: Document) -> None:
    """Somebody whose turn is taken from them has worked until now. One who let it lapse, until last seen."""
    if hold["until"] > db.now():
        claims.withdraw(db, hold["claim"])
    else:
        claims.note(db, hold["claim"], ["held"], {"outcome": "expired", "ended": db.now()})
    turns.let_go(db, turn_id, hold)


def _typed(command: str) -> str:
    return fingerprint(command.strip())
