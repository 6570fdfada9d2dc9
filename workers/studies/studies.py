"""Runs a study's job, which finishes imports, applies changed settings, and releases waiting work."""

from broker_config.queues import Queue
from service.context import Context
from store.database import Database
from store.jobs import Lease
from store.learners import models
from store.studies import asks, claims, exclusions, leases, questions, studies, turn_caps, turns
from store.studies.records import Study
from store.studies.tables import ASKS
from workers.studies import hooks
from workers.studies.questions import first_root


def tend_study(context: Context, lease: Lease) -> None:
    """Finish the study's imports, apply its changed settings, and start the next of its waiting work."""
    db, study = context.db, studies.as_study(lease.document)
    for batch in studies.batches(lease):
        for _ in questions.unstage(db, study.id, batch):
            lease.renew()
    for changed in studies.changes(lease):
        _apply(db, lease, study, changed)
        for listener in hooks.change_listeners:
            listener(context, study)
    more = not study.paused and asks.release(db, study.id) | _start_questions(context, lease, study)
    lease.commit(again=Queue.ASKS if more else None)


def _start_questions(context: Context, lease: Lease, study: Study) -> bool:
    """Start the next few questions. True if there may be more."""
    if any(start(context, lease, study) for start in hooks.starters):
        return True
    db = context.db
    found = questions.unstarted(db, study.id, asks.WINDOW)
    roots = {each["_id"]: first_root(db, each) for each in found}
    if ready := list(filter(None, roots.values())):
        ASKS.add(db, ready)
        questions.mark_started(db, ready)
    questions.start(db, [question_id for question_id, root in roots.items() if not root])
    return len(found) >= asks.WINDOW


def _apply(db: Database, lease: Lease, study: Study, changed: set[str]) -> None:
    """Bring the open turns and the models into line with the settings that have changed."""
    each = study.settings.by_condition.values()
    if "conditions" in changed:
        changed |= {"memo", "lease_seconds", "assignment", "turn_cap"}
    turns.wake_answered(db, study.id, min(one.answers_per_turn for one in each), Queue.ASKS)
    models.wake(db, study)
    if "turn_cap" in changed:
        turn_caps.raise_all(lease, study)
    if "memo" in changed:
        asks.park_waiters(db, study.id)
    if "lease_seconds" in changed:
        for turn, hold in turns.holding(db, study.id):
            claims.extend(
                db, turn.id, hold, leases.seconds(db, study, turns.get(db, turn.id), hold.participant)
            )
    if "assignment" in changed and exclusions.apply_in(study):
        for question_id in exclusions.open_questions(db, study.id):
            exclusions.update(db, study, question_id)
            lease.renew()
