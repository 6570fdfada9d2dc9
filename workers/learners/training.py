"""The job of a model: take up new lessons, and take back the open turns that it has become sure of."""

from collections.abc import Sequence

from broker_config.queues import Queue
from hch.turns import Turn
from service.context import Context
from store.database import Database, Document, StoreFailure
from store.jobs import Lease
from store.learners import checks, models
from store.learners.settings import LANGUAGE_MODEL
from store.studies import entries, studies, values
from workers.learners import loading, oversight

TURNS_RECONSIDERED = 40
PAUSE_SECONDS = 0.5


def train(context: Context, lease: Lease) -> None:
    db = context.db
    while models.publish(db, lease.id):
        lease.renew()
    waiting = models.waiting_entries(db, lease.id)
    if fallen := [entry for entry in waiting if entries.falls(db, [entry])]:
        forget(context, lease.document["study"], fallen)
    model = models.get(db, lease.id)
    taken = model["kind"] != LANGUAGE_MODEL and _loads(db, model, lease) and _take_back(db, model, lease)
    lease.commit(again=Queue.TRAINING if taken or len(waiting) > len(fallen) else None, delay=PAUSE_SECONDS)


def forget(context: Context, study_id: str, entry_ids: Sequence[str]) -> None:
    """The versions are made here and now, so that no question is computed again with a fallen lesson."""
    checks.drop(context.db, entry_ids)
    for model_id in sorted(models.retract(context.db, entry_ids)):
        while models.publish(context.db, model_id):
            pass


def _loads(db: Database, model: Document, lease: Lease) -> bool:
    try:
        loading.load(db, model, lease.renew)
    except StoreFailure:
        raise
    except Exception as error:
        loading.report(db, model, error)
        return False
    return True


def _take_back(db: Database, model: Document, lease: Lease) -> bool:
    """Without this, people would answer every turn that was opened before the model had learnt its rule."""
    study = studies.get(db, model["study"])
    settings = study.settings.learner
    in_use = model["routed"] and study.settings.routing == "learner" and settings.kind == model["kind"]
    if not in_use or settings.shadow or study.paused:
        return False
    taken = False
    for row in models.untouched_turns(db, model, TURNS_RECONSIDERED):
        turn = Turn(tuple(model["place"]), values.load(db, row["form"]))
        guess = loading.guess(db, model, values.load(db, row["transcript"]), turn, lease.renew)
        if guess and oversight.obeys(settings, guess, row["_id"]):
            taken |= models.offer_again(db, row["_id"], model["version"])
            lease.renew()
    return taken
