import click


@click.command()
def command() -> None:
    """Show the cluster's workers and queues, and the work that is under way. It starts nothing."""
    from parley.cluster import running
    from parley.terminal.activity import show
    from service.activity import look

    with running() as context:
        show(look(context), context.settings.public_url)
