"""Taking back an entry, or all of one person's work, and computing again what depended on it.

- Answers are struck from their turns first. An entry falls unless those of its authors who are left are a
  majority of all who answered, since then no other answer in the struck ones' place could have changed it.
- A step is tainted if it used a fallen entry, and so is the fork that asked for a tainted ask. An agent's
  entry falls if a tainted position lies within its basis, and the search goes on from there.
- Each question whose current revision has a tainted step gets a new revision.
- The job repeats until a round changes nothing. A run that turns out to have used a fallen entry wakes it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from service.context import Context
from store.database import Database, Document
from store.errors import NotFound, Refused
from store.jobs import Lease
from store.studies import asks, claims, entries, people, questions, retractions, steps
from store.studies.records import Impact


def preview(
    context: Context, study_id: str, entry: str | None = None, participant: str | None = None
) -> Impact:
    """What `retract` would change now. Nothing is changed."""
    db = context.db
    _check(db, study_id, entry, participant)
    strikes = list(_strikes(db, entry, participant))
    fallen = [each.turn["entry"] for each in strikes if each.falls]
    taint = _Taint.of(db, fallen)
    revised = questions.current(db, set(taint.steps))
    return Impact(
        answers=sum(len(each.answers) for each in strikes),
        entries=tuple(dict.fromkeys([*fallen, *taint.derived])),
        steps=sum(len(taint.steps[each]) for each in revised.items()),
        questions=tuple(revised),
    )


def retract(context: Context, study_id: str, entry: str | None = None, participant: str | None = None) -> str:
    _check(context.db, study_id, entry, participant)
    return retractions.add(context.db, study_id, entry, participant)


def _check(db: Database, study_id: str, entry: str | None, participant: str | None) -> None:
    if entry and not participant:
        owner = entries.turn_of(db, entry)["study"]
    elif participant and not entry:
        owner = people.get(db, participant).study
    else:
        raise Refused("Name either a memo entry or a participant to retract.")
    if owner != study_id:
        raise NotFound(
            f"This study has no {'memo entry' if entry else 'participant'} {entry or participant}."
        )


@dataclass(frozen=True)
class _Strike:
    turn: Document
    people: Sequence[str]
    falls: bool

    @property
    def answers(self) -> list[Document]:
        return [each for each in self.turn["answers"] if each["participant"] in self.people]


def _strikes(db: Database, entry: str | None, participant: str | None) -> Iterator[_Strike]:
    if participant:
        for turn in entries.answered_by(db, participant):
            left = set(turn.get("authors", ())) - {participant}
            yield _Strike(turn, [participant], falls="voters" in turn and 2 * len(left) <= turn["voters"])
    elif entry and (found := entries.find(db, entry)):
        yield _Strike(found, found["authors"], falls=True)


def _strike(db: Database, lease: Lease, strike: _Strike) -> bool:
    lease.renew()
    claims.credit(db, strike.answers, [{"retraction": lease.id}] * len(strike.answers))
    return entries.strike(db, strike.turn, strike.people, lease.id, falls=strike.falls)


@dataclass
class _Taint:
    """The steps that depend on some entries, by question and revision, and the agents' entries that do."""

    steps: dict[tuple[str, int], set[str]] = field(default_factory=lambda: defaultdict(set))
    derived: dict[str, Document] = field(default_factory=dict)
    _seen: set[tuple[str, int]] = field(default_factory=set)

    @classmethod
    def of(cls, db: Database, fallen: Sequence[str], lease: Lease | None = None) -> "_Taint":
        taint = cls()
        while fallen:
            used = list(steps.using(db, fallen))
            for step in used:
                taint.steps[step["question"], step["revision"]].add(step["_id"])
            places = {(step["ask"], step["position"]) for step in used}
            fallen = list(taint._climb(db, places, lease)) if entries.any_derived(db) else []
        return taint

    def _climb(self, db: Database, places: Iterable[tuple[str, int]], lease: Lease | None) -> Iterator[str]:
        """The entries whose basis holds one of some positions, or a fork above one."""
        while new := set(places) - self._seen:
            self._seen |= new
            positions = defaultdict(list)
            for ask_id, position in new:
                positions[ask_id].append(position)
            for turn in entries.derived_in(db, sorted(positions)):
                basis = turn["basis"]
                within = any(basis["start"] <= each <= basis["end"] for each in positions[basis["ask"]])
                if within and turn["entry"] not in self.derived:
                    self.derived[turn["entry"]] = turn
                    yield turn["entry"]
            places = asks.forks_above(db, sorted(positions))
            if lease:
                lease.renew()
