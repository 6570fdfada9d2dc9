"""The job that makes each change to a study take effect."""

from broker_config.queues import Queue
from service.context import Context
from store.jobs import Lease
from store.learners import models
from store.studies import asks, questions, studies, turns
from store.studies.tables import QUESTIONS


def tend_study(context: Context, lease: Lease) -> None:
    db, study = context.db, studies.as_study(lease.document)
    for batch in lease.document.get("batches", ()):
        for _ in questions.unstage(db, batch):
            lease.renew()
        lease.renew({"$pull": {"batches": batch}})
    changes = lease.document["job"]["wakes"]
    if lease.document.get("tended") != changes:
        turns.wake_answered(db, study.id, study.settings.answers_per_turn)
        models.wake_routed(db, study.id)
        for question_id in [] if study.paused else asks.parked_questions(db, study.id):
            QUESTIONS.wake(db, question_id)
    more = not study.paused and questions.start(db, study.id, max(1, asks.room(db, {})))
    lease.commit({"$set": {"tended": changes}}, again=Queue.ASKS if more else None)
