"""Options that several commands take."""

import click

from broker_config.queues import Queue

port = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="The dashboard's port. By default 8420, or the next free one.",
)


def _parse_queues(ctx: click.Context, param: click.Parameter, value: str) -> set[Queue]:
    names = set(value.lower().replace(",", " ").split())
    if names in ({"all"}, {"none"}):
        return set(Queue) if "all" in names else set()
    if not names or not names <= set(Queue):
        raise click.BadParameter(f"'{value}' is not all, none, or a list of these: {', '.join(Queue)}.")
    return set(map(Queue, names))


queues = click.option(
    "--queues",
    default="all",
    show_default=True,
    callback=_parse_queues,
    help=f"The queues that this machine works on, separated by commas: {', '.join(Queue)}; or all, or none.",
)
