"""The Celery tasks of tournaments."""

from service.context import Context
from store.jobs import Lease
from store.tournaments.packs import PACKS
from store.tournaments.tournaments import TOURNAMENTS
from store.tournaments.trials import TRIALS
from workers.jobs import handles
from workers.tournaments import director, trials


@handles(TOURNAMENTS)
def direct(context: Context, lease: Lease) -> None:
    director.direct(context.db, lease)


def _give_up_pack(context: Context, lease: Lease, cause: str) -> None:
    from workers.tournaments import playing

    playing.give_up(context.db, lease, cause)


@handles(PACKS, _give_up_pack)
def play_pack(context: Context, lease: Lease) -> None:
    from workers.tournaments import playing

    playing.play_pack(context.db, lease)


@handles(TRIALS)
def play_trial(context: Context, lease: Lease) -> None:
    trials.play(context.db, lease)
