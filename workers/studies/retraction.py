"""The job of a retraction."""

import logging

from broker_config.queues import Queue
from service import logs
from service.context import Context
from service.studies.retraction import _Strike, _strike, _strikes, _Taint
from store.jobs import Lease
from store.studies import entries, questions, studies
from workers.studies import seam

log = logging.getLogger(__name__)


def carry_out(context: Context, lease: Lease) -> None:
    db, retraction = context.db, lease.document
    if "struck" not in retraction:
        struck = [
            _strike(db, lease, each) for each in _strikes(db, retraction["entry"], retraction["participant"])
        ]
        lease.commit({"$set": {"struck": True}} if all(struck) else None, again=Queue.ASKS)
        return
    fallen = entries.fallen_by(db, lease.id)
    taint = _Taint.of(db, fallen, lease)
    for turn in taint.derived.values():
        _strike(db, lease, _Strike(turn, [], falls=True))
    studies.count_strike(db, retraction["study"])
    for listener in seam.retraction_listeners:
        listener(context, retraction["study"], [*fallen, *taint.derived])
    revised = questions.current(db, set(taint.steps))
    for question_id, revision in revised.items():
        if questions.revise(db, question_id, revision, lease.id):
            with logs.about(question_id):
                log.info("retraction %s has ended revision %d", lease.id, revision)
        lease.renew()
    if revised or taint.derived:
        lease.commit(again=Queue.ASKS)
    else:
        lease.commit({"$min": {"finished": db.now()}})
