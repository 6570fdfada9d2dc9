import click

from broker_config.queues import Queue
from parley.terminal import options


@click.command()
@options.queues
@click.option("--processes", type=click.IntRange(1, 1024), help="Processes a pool. For pairings, one a core.")
def command(queues: set[Queue], processes: int | None) -> None:
    """Join a cluster as a worker, from any machine.

    PARLEY_BROKER_URL and PARLEY_MONGO_URL name the cluster's servers. No other setting or file is needed.
    """
    from parley.local.joining import join

    if not queues:
        raise click.BadParameter("a worker needs at least one queue.", param_hint="--queues")
    join(queues, processes)
