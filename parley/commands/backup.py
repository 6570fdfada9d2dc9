from datetime import UTC, datetime
from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(path_type=Path), default=".")
def command(file: Path) -> None:
    """Copy all of the cluster's data to FILE, or to a new file in that folder.

    The cluster may be running. Unless Mongo is a replica set, writes wait while the data is read.
    """
    from parley.cluster import connected
    from service import backups

    if file.is_dir():
        file /= f"parley-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip"
    backups.check_destination(file)
    with connected(workers=False, migrate=False) as context:
        manifest = backups.back_up(context, file)
    click.echo(f"Wrote {file}: {sum(manifest.documents.values()):,} documents, checked.")
