"""The job that sees a deletion through."""

from service.context import Context
from service.research.deletions import carry_out
from store.jobs import Lease
from store.research import deletions
from workers.jobs import handles


@handles(deletions.DELETIONS)
def delete(context: Context, lease: Lease) -> None:
    if left := carry_out(context.db, deletions.held(lease), lease.renew):
        lease.commit(again=lease.queue, delay=left)
