from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Load a backup into an empty cluster, running or not.

    The whole file is checked first. Work that was open goes on from where it stood.
    """
    from parley.cluster import connected
    from service.backups import restore
    from store.backups import check

    manifest = check(file)
    with connected(workers=False) as context:
        restore(context, file, manifest)
    click.echo(
        f"Restored {sum(manifest.documents.values()):,} documents from {manifest.made:%Y-%m-%d %H:%M} UTC."
    )
