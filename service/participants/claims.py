"""Lets a participant claim a turn, keep it, and answer it or give it up.

- A claim is a person's exactly while the turn's document has their hold. The claim's record is written
  second, and the next request or job corrects a record that a crash has left behind.
- A submission counts by one journalled write, which also ends the hold. A submission that is sent again
  therefore finds either its hold or its answer, and counts once.
- When a lease runs out, others may take the turn. Until one of them does, its holder can take it up again.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from hch.errors import Mistake
from hch.turns import Form, Turn
from hch.values import fingerprint
from service.context import Context
from service.studies import gold, settling
from service.studies.texts import MAX_COMMAND, check_text
from store.database import Database, Document, new_id
from store.errors import Conflict, Forbidden, NotFound, ParleyError, Refused
from store.studies import assignment, casting, claims, exclusions, leases, people, seats, turns, values
from store.studies.assignment import Among
from store.studies.casting import SKIP_SECONDS
from store.studies.claims import LIFECYCLE, Signs, StoredClaim
from store.studies.gold import keep_copy
from store.studies.people import Visit
from store.studies.records import Claim, Flag, Study
from store.studies.settings import MAX_ANSWERS_PER_TURN
from store.studies.turns import WANTED, Answer, Hold, StoredTurn

MAX_NOTE = 2000
MOST_PASSED_OVER = 10  # In one claim, of the turns that are better left to others.
FLAG_SECONDS = 100 * 365 * 86_400

_SUBMIT_TRIES = MAX_ANSWERS_PER_TURN + 2  # Each of the others may answer between our read and our write.


class Mistaken(ParleyError):
    """Raised when a participant's command is malformed. It costs them nothing, and they keep the claim."""

    status = 422


def claim(context: Context, participant_id: str, among: Among = "all") -> Claim | None:
    """Give a participant a turn to answer, or None if there is none for them."""
    return offer(context, people.visit(context.db, participant_id), among)


def offer(context: Context, visit: Visit, among: Among) -> Claim | None:
    """Give the turn that a person holds, or else claim the first one that they may take."""
    db, study, person = context.db, visit.study, visit.person.id
    if (found := held(db, visit)) or study.paused:
        return found
    if study.settings.one_condition_each and study.settings.conditions:
        if not (condition := visit.person.condition or seats.seat(db, study, person)):
            return None
        study = study.under(condition)
    turn = _take_next(db, study, person, among)
    if not turn and expire(context):  # The reconciler does so too, but only twice a second.
        turn = _take_next(db, study, person, among)
    return _begin(db, visit, study, turn)


def offer_gold(context: Context, visit: Visit, copy: StoredTurn) -> Claim | None:
    """Claim a person's copy of a gold turn for them."""
    db, person = context.db, visit.person.id
    keep_copy(db, copy)
    turn = turns.take(db, assignment.just(db, copy.id, person, 1), _new_hold(db, visit.study, person))
    return _begin(db, visit, visit.study, turn)


def _begin(db: Database, visit: Visit, study: Study, turn: StoredTurn | None) -> Claim | None:
    """Give the claim for a turn that a person has just taken, with its record and its whole lease."""
    person = visit.person.id
    if turn is None or not (hold := turn.hold_of(person)):
        return held(db, replace(visit, held=turns.held_by(db, person)))  # Another tab may just have claimed.
    if (seconds := leases.seconds(db, study, turn, person)) != study.settings.lease_seconds:
        turns.extend(db, turn.id, hold.claim, hold.seen, seconds)
        hold = replace(hold, until=hold.seen + timedelta(seconds=seconds))
    record = claims.begin(db, turn, hold)
    if turn.question and exclusions.apply_in(study):
        exclusions.update(db, visit.study, turn.question)
    return _as_claim(db, turn, hold, record.draft)


def held(db: Database, visit: Visit) -> Claim | None:
    """Give the claim that a person holds. A hold that has run out or is no longer needed is ended instead."""
    _admit(visit)
    if not (turn := visit.held) or not (hold := turn.hold_of(visit.person.id)):
        return None
    if hold.until > db.now() and turn.state in WANTED:
        record = claims.recorded(db, hold) or _begin_late(db, visit, turn, hold)
        if record and LIFECYCLE.allows("renew", record.outcome):
            return _as_claim(db, turn, hold, record.draft)
    _end(db, turn, hold)
    return None


def _begin_late(db: Database, visit: Visit, turn: StoredTurn, hold: Hold) -> StoredClaim | None:
    """Check and record a hold whose own request has not done so, because it died or is still under way."""
    study, person = visit.study.under(visit.person.condition), visit.person.id
    if person in exclusions.excluded_from(db, study, turn):
        return None
    strands = casting.has_slots(study) and casting.would_strand(db, study, turn, person)
    return None if strands else claims.begin(db, turn, hold)


def turn_of(context: Context, participant_id: str, claim_id: str) -> Turn:
    """Give the place and the form of a person's claim, for a script that answers in their stead."""
    turn = _Work.of(context.db, participant_id, claim_id).turn
    return Turn(tuple(turn.place), values.load(context.db, turn.form))


def renew(context: Context, participant_id: str, claim_id: str, draft: str | None = None) -> Claim:
    """Start the lease afresh, and keep what has been typed so far."""
    check_text("The draft", draft or "", MAX_COMMAND)
    db, work = context.db, _Work.of(context.db, participant_id, claim_id)
    now, seconds, record = db.now(), leases.seconds(db, work.study, work.turn, participant_id), work.record
    if not ((hold := work.hold()) and turns.extend(db, record.turn, claim_id, db.now(), seconds)):
        raise work.gone()
    hold, draft = replace(hold, seen=now, until=db.after(seconds)), record.draft if draft is None else draft
    time = {"seconds": record.worked(now), "idle": record.idle + max(0, (now - record.until).total_seconds())}
    claims.move(db, record, "renew", until=hold.until, draft=draft, **time)
    return _as_claim(db, work.turn, hold, draft)


def submit(
    context: Context,
    participant_id: str,
    claim_id: str,
    command: str,
    suggestion: str | None = None,
    signs: Signs | None = None,
) -> Visit:
    """Answer a claimed turn. Sending the same answer again is harmless, and it counts once.

    `suggestion` is the one that the command began as, and `signs` are what the page measured on this turn.
    It gives the person's visit, with which the same request can claim their next turn.
    """
    for _ in range(_SUBMIT_TRIES):
        work = _Work.of(context.db, participant_id, claim_id)
        if typed := work.typed():
            settling.credit(context.db, work.turn)
            if typed != _typed(command):
                raise Conflict("You have answered this turn already, and that answer stands.")
            return work.visit
        if not work.hold() and not work.has_changed():
            break
        if work.hold() and work.answer(command, suggestion, signs):
            return replace(work.visit, held=None, claim=None)
    work.end("refuse")
    raise work.gone("Your answer was not used, but your time counts.")


def skip(context: Context, participant_id: str, claim_id: str) -> None:
    """Leave a turn to others. It may come back to this person after ten minutes."""
    _Work.of(context.db, participant_id, claim_id).give_up("skip", SKIP_SECONDS)


def flag(context: Context, participant_id: str, claim_id: str, reason: Flag, note: str = "") -> None:
    """Leave a turn to others for good, and tell the researcher why."""
    if reason not in ("unanswerable", "abusive"):
        raise Refused("A turn is flagged as unanswerable or as abusive.")
    check_text("The note", note, MAX_NOTE)
    _Work.of(context.db, participant_id, claim_id).give_up("flag", FLAG_SECONDS, flag=reason, note=note)


def release(context: Context, participant_id: str) -> None:
    """Take back whatever turn a person holds, as when they leave."""
    if (turn := turns.held_by(context.db, participant_id)) and (hold := turn.hold_of(participant_id)):
        _end(context.db, turn, hold)


def expire(context: Context) -> bool:
    """Free the turns whose leases have run out, and say whether there were any."""
    expired = list(turns.expired_holds(context.db))
    for turn, hold in expired:
        _end(context.db, turn, hold)
    return bool(expired)


@dataclass
class _Work:
    """Holds a claim's record and its turn as one request read them, and acts on them."""

    db: Database
    visit: Visit
    study: Study
    record: StoredClaim
    turn: StoredTurn

    @classmethod
    def of(cls, db: Database, participant_id: str, claim_id: str) -> "_Work":
        visit = _admit(people.visit(db, participant_id, claim_id))
        record, hold = visit.claim, visit.held and visit.held.hold_of(participant_id)
        if not record and visit.held and hold and hold.claim == claim_id:
            record = claims.of_hold(db, visit.held, hold)
        if not record:
            raise NotFound("You have no such claim.")
        turn = visit.held if visit.held and visit.held.id == record.turn else turns.get(db, record.turn)
        return cls(db, visit, visit.study.at(turn.place), record, turn)

    def typed(self) -> str | None:
        """Give the hash of the command that answered this claim, if one has.

        The record still has it after a retraction has removed the answer from the turn.
        """
        given = (each.typed for each in self.turn.answers if each.claim == self.record.id)
        return next(given, self.record.typed)

    def has_changed(self) -> bool:
        """Say whether an answer has arrived since the turn was read. It may be this one, sent twice."""
        return turns.get(self.db, self.turn.id).version != self.turn.version

    def is_open(self) -> bool:
        return self.turn.state in WANTED and LIFECYCLE.allows("renew", self.record.outcome)

    def hold(self) -> Hold | None:
        """Give the claim's hold. If it has run out, take the turn again, provided that it still has room."""
        if self.is_open() and not self._held():
            person, k = self.record.participant, self.study.settings.answers_per_turn
            again = replace(_new_hold(self.db, self.study, person), claim=self.record.id)
            self.turn = (
                turns.take(self.db, assignment.just(self.db, self.turn.id, person, k), again) or self.turn
            )
            if (hold := self._held()) and people.get(self.db, person).blocked:  # They have just withdrawn.
                turns.let_go(self.db, self.turn.id, hold)
                return None
        return self._held() if self.is_open() else None

    def answer(self, command: str, suggestion: str | None, signs: Signs | None) -> bool:
        """Check a command and store it as the answer. Gives False if the turn changed after it was read."""
        form, settings = values.load(self.db, self.turn.form), self.study.settings
        given = self._as_answer(form, command)
        notes: Document = dict(vars(signs)) if signs and settings.recruitment.record_signs else {}
        if suggestion and settings.learner.suggest:
            with suppress(Mistake, Refused):  # What was no suggestion must not cost them their answer.
                check_text("The suggestion", suggestion, MAX_COMMAND)
                notes["suggested"] = form.check(suggestion)
        claims.annotate(self.db, self.record.id, notes)
        return settling.add_answer(self.db, settings, self.turn, given)

    def _as_answer(self, form: Form, command: str) -> Answer:
        now, record = self.db.now(), self.record
        try:
            check_text("This", command, MAX_COMMAND)
            action = form.check_from_person(command)
        except (Mistake, Refused) as mistake:
            claims.count_mistake(self.db, record, record.worked(now))
            raise Mistaken(str(mistake)) from None
        return Answer(record.id, record.participant, action, _typed(command), now, record.worked(now))

    def give_up(self, event: str, seconds: float, **fields: object) -> None:
        """End the claim with no answer, and keep the turn from this person for `seconds`."""
        if self.typed():
            raise Conflict("You have answered this turn already.")
        turns.skip(self.db, self.turn.id, self.record.participant, self.db.after(seconds))
        self.end(event, **fields)
        if hold := self._held():
            turns.let_go(self.db, self.turn.id, hold)

    def end(self, event: str, **fields: object) -> None:
        now = self.db.now()
        claims.move(self.db, self.record, event, ended=now, seconds=self.record.worked(now), **fields)

    def gone(self, comfort: str = "") -> Conflict:
        """Make the error that tells the participant why the turn is no longer theirs."""
        if self.record.outcome in ("answered", "skipped", "flagged"):
            return Conflict(f"This turn is no longer yours: you have {self.record.outcome} it.")
        why = {"settled": "others have answered it", "closed": "its question no longer needs it"}
        reason = why.get(self.turn.state, "its lease ran out, and the work has moved on")
        return Conflict(f"This turn is no longer yours: {reason}. {comfort}".strip())

    def _held(self) -> Hold | None:
        return next((each for each in self.turn.holds if each.claim == self.record.id), None)


def _admit(visit: Visit) -> Visit:
    if visit.person.withdrawn:
        raise Forbidden("You have withdrawn from this study.")
    if visit.person.blocked:
        raise Forbidden("The researcher has ended your part in this study.")
    return visit


def _take_next(db: Database, study: Study, participant_id: str, among: Among) -> StoredTurn | None:
    """Hold the first turn that a person may take, or now and then a gold turn.

    Gold is given only when real work is available too, so that it neither stands out nor fills idle time.
    """
    hold, choices = _new_hold(db, study, participant_id), assignment.choices(db, study, participant_id, among)
    if among != "own" and (gold_id := gold.deal(db, study, participant_id, choices)):
        choices.insert(0, assignment.just(db, gold_id, participant_id, 1))
    may_strand, passed_over = casting.has_slots(study), list[StoredTurn]()
    while len(passed_over) < MOST_PASSED_OVER:
        wanted = [assignment.without(each, passed_over) for each in choices]
        if not (turn := next(filter(None, (turns.take(db, each, hold) for each in wanted)), None)):
            break
        if participant_id in (excluded := exclusions.excluded_from(db, study, turn)):
            turns.set_excluded(db, turn.id, excluded)  # It opened while they took another of its question.
        elif may_strand and casting.would_strand(db, study, turn, participant_id):
            passed_over.append(turn)
        else:
            return turn
        turns.let_go(db, turn.id, hold)
    return None


def _new_hold(db: Database, study: Study, participant_id: str) -> Hold:
    now = db.now()
    return Hold(new_id(), participant_id, now, now, now + timedelta(seconds=study.settings.lease_seconds))


def _as_claim(db: Database, turn: StoredTurn, hold: Hold, draft: str) -> Claim:
    transcript, form = tuple(values.load(db, turn.transcript)), values.load(db, turn.form)
    seconds_left = max(0, (hold.until - db.now()).total_seconds())
    lease = round((hold.until - hold.seen).total_seconds())
    return Claim(
        hold.claim, transcript, form, hold.until, seconds_left, draft, tuple(turn.place), lease, turn.role
    )


def _end(db: Database, turn: StoredTurn, hold: Hold) -> None:
    """End a hold that was not answered, and free its turn.

    If the turn is taken from a person, their time counts until now. If they let the lease run out, it counts
    until their last request.
    """
    if (turn.role or turn.condition) and not claims.recorded(db, hold):
        turns.let_go(db, turn.id, hold)  # They never saw it, so it must not tie them to its role.
        return
    now, record = db.now(), claims.of_hold(db, turn, hold)
    if hold.until <= now:
        claims.move(db, record, "expire", ended=now)
    else:
        claims.move(db, record, "withdraw", ended=now, seconds=record.worked(now))
    turns.let_go(db, turn.id, hold)


def _typed(command: str) -> str:
    return fingerprint(command.strip())
