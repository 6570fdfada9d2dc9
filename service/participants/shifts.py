"""Tracks one person's way through a study, and gives them turns only when they have done what comes first.

The order is: the survey before, the practice, the qualifying test, the work, and the survey after. The work
ends after a set number of turns or minutes. Pages and programs both claim their turns through here.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

from werkzeug.utils import cached_property  # Python 3.11's has one lock for all objects.

from service.context import Context
from service.participants import claims, endings, qualifying, slots
from store.errors import Conflict, Forbidden
from store.participants import enrolments
from store.participants.enrolments import Enrolment, Milestone
from store.participants.surveys import When
from store.queries import workload
from store.studies import assignment
from store.studies.assignment import Among
from store.studies.casting import SKIP_SECONDS
from store.studies.claims import Outcome
from store.studies.people import Visit, change, visit
from store.studies.records import Claim, Study
from store.studies.recruitment import Recruitment

State = Literal["open", "paused", "run_out", "survey", "done"]

PATIENCE_SECONDS = 600  # Somebody for whom there has been no turn for this long may finish.


@dataclass(frozen=True)
class Shift:
    """A participant's state during one request. Each fact is read from Mongo when it is first needed."""

    context: Context
    study_id: str
    participant_id: str
    known: Visit | None = None  # Their visit, if this request has just read it.

    @cached_property
    def visit(self) -> Visit:
        return self.known or visit(self.context.db, self.participant_id)

    @property
    def study(self) -> Study:
        return self.visit.study

    @property
    def enrolment(self) -> Enrolment:
        return self.visit.enrolment

    @property
    def terms(self) -> Recruitment:
        return self.study.settings.recruitment

    @cached_property
    def turns(self) -> int:
        """Count the turns that they have answered. A late answer counts, as the delay may be ours."""
        return self.count("answered", "late")

    def count(self, *outcomes: Outcome) -> int:
        """Count their claims with some outcomes in this stint, apart from those of the qualifying test."""
        if self.needs_test:
            return 0
        stint_began = self.enrolment.consented if self.enrolment.earlier else None
        since = max(filter(None, (stint_began, self.enrolment.qualified)), default=None)
        return workload.count(self.context.db, self.participant_id, since, outcomes)

    @property
    def minutes_left(self) -> int | None:
        if not self.terms.session_minutes:
            return None
        now = self.context.db.now()
        passed = (now - (self.enrolment.started or now)).total_seconds() / 60
        return max(0, math.ceil(self.terms.session_minutes - passed))

    @property
    def needs_practice(self) -> bool:
        return self.terms.practice and bool(self.enrolment.consented) and not self.enrolment.practised

    @property
    def needs_test(self) -> bool:
        """Say whether they have yet to pass the test. One that is added later spares those at work."""
        return bool(self.terms.test_turns) and not (self.enrolment.qualified or self.enrolment.started)

    @property
    def survey_due(self) -> When | None:
        """Name the survey that they must answer before they can go on, if there is one."""
        theirs = self.enrolment
        if theirs.rejected or self.is_blocked:
            return None
        if self.terms.survey_before and not theirs.surveyed_before and not theirs.started:
            return "before"
        return "after" if self.terms.survey_after and theirs.finished and not theirs.surveyed_after else None

    @property
    def completion(self) -> endings.Completion | None:
        """Their completion code and address, once they have earned them."""
        ending = self.enrolment.ending
        return (
            endings.completion(self.terms, ending, self.enrolment) if ending and not self.survey_due else None
        )

    @property
    def is_blocked(self) -> bool:
        return self.visit.person.blocked

    @property
    def is_done(self) -> bool:
        if self.enrolment.rejected:
            return True
        return self.minutes_left == 0 or 0 < self.terms.session_turns <= self.turns

    @cached_property
    def state(self) -> State:
        if self.survey_due:
            return "survey"
        if self.is_done:
            return "done"
        if self.study.paused:
            return "paused"
        if self.needs_test:
            return "open"
        has_run_out = workload.has_run_out(self.context.db, self.study_id)
        return "run_out" if has_run_out or (not self.visit.held and self._is_left_idle()) else "open"

    def _is_left_idle(self) -> bool:
        """Say whether they have flagged every open turn, or have long had no turn and could get none now."""
        db, person, long_ago = self.context.db, self.participant_id, self.context.db.after(-PATIENCE_SECONDS)
        if workload.has_left_all(db, self.study_id, person, db.after(SKIP_SECONDS)):
            return True
        if (self.enrolment.started or db.now()) > long_ago or workload.has_worked_since(db, person, long_ago):
            return False
        return not any(
            assignment.any_turn(db, each)
            for each in assignment.choices(db, self.study.under(self.visit.person.condition), person)
        )

    @property
    def may_finish(self) -> bool:
        """Say whether they have earned the completion code."""
        if self.needs_practice or self.needs_test or self.survey_due == "before":
            return False
        return not self.is_blocked and (self._is_open_ended or self.state in ("done", "run_out"))

    @property
    def _is_open_ended(self) -> bool:
        return not (self.terms.session_turns or self.terms.session_minutes)

    def claim(self, among: Among) -> Claim | None:
        """Give them a turn, or None. Once their shift is over, they get only the turn that they hold."""
        if self.enrolment.rejected:
            raise Forbidden("You did not qualify for this study, so you can take no turns.")
        if self.survey_due:
            raise Forbidden("Answer the survey first: open the study's link again, or see GET /api/survey.")
        if self.needs_practice:
            raise Forbidden("Take the practice first: open the study's link again.")
        if self.is_done:
            return claims.held(self.context.db, self.visit)
        self.enter()
        if self.needs_test:
            if claimed := qualifying.next_turn(self.context, self.visit):
                return claimed
            after = replace(self, known=None)  # A new shift reads the result.
            return after.claim(among) if after.enrolment.rejected or not after.needs_test else None
        if not self.enrolment.started or self.enrolment.finished:
            self._start()
        if among == "own" and self.study.settings.answers_per_turn > 1:
            among = "spare"  # Their own next turn waits for other people, so it is not worth waiting for.
        return claims.offer(self.context, self.visit, among)

    def enter(self) -> None:
        """Give them a new slot if theirs was vacated while they were away, or refuse if the study is full."""
        if self.enrolment.vacated and not slots.take_again(self.context, self.study, self.enrolment):
            raise Forbidden("While you were away, your place went to somebody else. Your work is saved.")

    def _start(self) -> None:
        """Record that they are at work, for the first time or again after finishing."""
        self.reach("started")
        change(self.context.db, self.participant_id, left=False)

    def finish(self) -> None:
        """End their shift and free any turn that they hold. This is refused until they may finish."""
        if self.enrolment.rejected or self.survey_due == "after":
            return
        if not self.may_finish:
            raise Conflict("Your part in this study is not complete yet.")
        if not self.turns:
            self.enter()
        claims.release(self.context, self.participant_id)
        self.reach("finished", ended_as="complete" if self._is_open_ended or self.is_done else "no_work")
        change(self.context.db, self.participant_id, left=True)

    def check_may_withdraw(self) -> None:
        """Refuse a withdrawal, which cannot be undone, if somebody else may be signed in as this person."""
        if self.enrolment.unproven and not self.visit.person.withdrawn:
            raise Forbidden(
                "You have joined this study from two browsers, so Parley cannot be sure that all of this "
                "work is yours. Send the researcher a message through your panel, and they will withdraw you."
            )

    def give_up_slot(self) -> None:
        """Free their slot and any turn that they hold. They may come back if the study has room."""
        claims.release(self.context, self.participant_id)
        enrolments.vacate(self.context.db, [self.participant_id])
        change(self.context.db, self.participant_id, left=True)

    def reach(self, milestone: Milestone, **more: object) -> None:
        enrolments.reach(self.context.db, self.study_id, self.participant_id, milestone, **more)
