"""Taking back an entry, or all of one person's work, and computing again what depended on it.

- Answers are removed from their turns first. An entry falls unless those of its authors who are left are a
  majority of all who answered, since then no other answer in the removed ones' place could have changed it.
- A step is tainted if it used a fallen entry, and so is the fork that asked for a tainted ask. An agent's
  entry falls if a tainted position lies within its basis, and the search goes on from there.
- Each question whose current revision has a tainted step gets a new revision.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from service.context import Context
from store.database import Database
from store.errors import NotFound, Refused
from store.jobs import Lease
from store.studies import asks, entries, people, questions, retractions, steps
from store.studies.records import Impact
from store.studies.turns import Answer, StoredTurn


def preview(
    context: Context, study_id: str, entry: str | None = None, participant: str | None = None
) -> Impact:
    """What `retract` would change now. Nothing is changed."""
    db = context.db
    _check(db, study_id, entry, participant)
    named = list(removals(db, entry, participant))
    fallen = [str(each.turn.entry) for each in named if each.falls]
    taint = Taint.of(db, fallen)
    revised = questions.current(db, set(taint.steps))
    return Impact(
        answers=sum(len(each.answers) for each in named),
        entries=tuple(dict.fromkeys([*fallen, *taint.derived])),
        steps=sum(len(taint.steps[each]) for each in revised.items()),
        questions=tuple(revised),
    )


def retract(context: Context, study_id: str, entry: str | None = None, participant: str | None = None) -> str:
    _check(context.db, study_id, entry, participant)
    return retractions.add(context.db, study_id, entry, participant)


def _check(db: Database, study_id: str, entry: str | None, participant: str | None) -> None:
    if entry and not participant:
        owner = entries.turn_of(db, entry).study
    elif participant and not entry:
        owner = people.get(db, participant).study
    else:
        raise Refused("Name either a memo entry or a participant to retract.")
    if owner != study_id:
        raise NotFound(
            f"This study has no {'memo entry' if entry else 'participant'} {entry or participant}."
        )


@dataclass(frozen=True)
class Removal:
    turn: StoredTurn
    people: Sequence[str]
    falls: bool

    @property
    def answers(self) -> list[Answer]:
        return [each for each in self.turn.answers if each.participant in self.people]


def removals(db: Database, entry: str | None, participant: str | None) -> Iterator[Removal]:
    if participant:
        for turn in entries.answered_by(db, participant):
            left = set(turn.authors) - {participant}
            yield Removal(turn, [participant], falls=turn.voters > 0 and 2 * len(left) <= turn.voters)
    elif entry and (found := entries.find(db, entry)):
        yield Removal(found, found.authors, falls=True)


@dataclass
class Taint:
    """The steps that depend on some entries, by question and revision, and the agents' entries that do."""

    steps: dict[tuple[str, int], set[str]] = field(default_factory=lambda: defaultdict(set))
    derived: dict[str, StoredTurn] = field(default_factory=dict)
    _seen: set[tuple[str, int]] = field(default_factory=set)

    @classmethod
    def of(cls, db: Database, fallen: Sequence[str], lease: Lease | None = None) -> "Taint":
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
                basis = turn.basis or {}
                within = any(basis["start"] <= each <= basis["end"] for each in positions[basis["ask"]])
                if within and turn.entry and turn.entry not in self.derived:
                    self.derived[turn.entry] = turn
                    yield turn.entry
            places = asks.forks_above(db, sorted(positions))
            if lease:
                lease.renew()
