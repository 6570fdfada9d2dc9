"""How a study's learners are doing."""

from dataclasses import dataclass

from service.context import Context
from store.learners import calls, figures
from store.research.figures import Period, periods


@dataclass(frozen=True)
class Report:
    periods: list[Period]
    audits: figures.Score
    models: list[figures.ModelState]
    meter: calls.Meter
    seconds_a_turn: float | None

    @property
    def turns(self) -> int:
        return sum(period.turns["learner"] for period in self.periods)

    @property
    def lessons(self) -> int:
        return sum(model.lessons for model in self.models)

    @property
    def minutes_saved(self) -> float | None:
        """At most: the memo might have answered some of the same turns."""
        return None if self.seconds_a_turn is None else self.turns * self.seconds_a_turn / 60

    @property
    def share(self) -> float | None:
        everyones = sum(period.turns.total() for period in self.periods)
        return self.turns / everyones if everyones else None


def report(context: Context, study_id: str) -> Report:
    db = context.db
    return Report(
        periods(db, study_id),
        figures.audits(db, study_id),
        figures.model_states(db, study_id),
        calls.meter(db, study_id),
        figures.seconds_a_turn(db, study_id),
    )
