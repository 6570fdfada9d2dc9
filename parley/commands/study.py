import sys
from pathlib import Path

import click

study_id = click.argument("study_id", metavar="STUDY")
file = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))


@click.group()
def command() -> None:
    """Make, watch, steer and export studies. STUDY is a study's id, or `default`."""


def _named(path: Path) -> tuple[str, bytes]:
    from service.research import question_files

    with path.open("rb") as opened:
        return path.name, question_files.read(opened)


@command.command()
@file
def create(file: Path) -> None:
    """Make a study from a TOML or JSON file, and print its id."""
    from parley.cluster import connected
    from parley.terminal.studies import link_of
    from service.research import study_files

    plan = study_files.read_plan(*_named(file), lambda name: _named(file.parent / name))
    with connected(workers=False) as context:
        study = study_files.create(context, plan)
        click.echo(study.id)
        if plan.batch:
            click.echo(plan.batch.report(), err=True)
        click.echo(f"Link for participants: {link_of(context, study.id)}", err=True)


@command.command("import")
@study_id
@file
@click.option("--literal", is_flag=True, help="Brackets in the questions are ordinary text.")
@click.option("--dry-run", is_flag=True, help="Print the questions as they are read, and store nothing.")
def import_questions(study_id: str, file: Path, literal: bool, dry_run: bool) -> None:
    """Add the questions of a CSV, JSON lines or plain text file: all of them, or none."""
    import json

    from parley.cluster import connected
    from service.research import imports
    from service.studies import studies

    batch = imports.from_file(*_named(file), literal=literal)
    with connected(workers=False) as context:
        if not dry_run:
            batch.add_to(context, study_id)
            click.echo(batch.report())
            return
        batch.check(studies.get(context, study_id).settings)
    for each in batch.questions:
        row = {"question": each.text, "answer": each.known, "context": each.context, "label": each.label}
        click.echo(json.dumps({key: cell for key, cell in row.items() if cell}, ensure_ascii=False))


@command.command("list")
def list_studies() -> None:
    """Show each study's id, name and progress."""
    from parley.cluster import connected
    from parley.terminal import studies

    with connected(workers=False) as context:
        studies.show_all(context)


@command.command()
@study_id
def show(study_id: str) -> None:
    """Show how a study is going, its link, and each participant's figures."""
    from parley.cluster import connected
    from parley.terminal import studies

    with connected(workers=False) as context:
        studies.show(context, study_id)


@command.command("set")
@study_id
@click.argument("changes", metavar="SETTING=VALUE...", nargs=-1, required=True)
def set_settings(study_id: str, changes: tuple[str, ...]) -> None:
    """Change settings, as in answers_per_turn=3 or recruitment.session_turns=40."""
    from parley.cluster import connected
    from service.research import study_files

    typed = study_files.typed_changes(changes)
    with connected(workers=False) as context:
        study_files.change(context, study_id, typed)
    click.echo("The settings are saved.")


@command.command()
@study_id
def pause(study_id: str) -> None:
    """Give out no more turns. Whoever holds one can still answer it."""
    from parley.cluster import connected
    from service.studies import studies

    with connected(workers=False) as context:
        studies.pause(context, study_id)
    click.echo("The study is paused.")


@command.command()
@study_id
def resume(study_id: str) -> None:
    """Go on after a pause."""
    from parley.cluster import connected
    from service.studies import studies

    with connected(workers=False) as context:
        studies.resume(context, study_id)
    click.echo("The study goes on.")


@command.command("empty-memo")
@study_id
@click.confirmation_option("--yes", "-y", prompt="Every entry is forgotten, for good. Empty the memo?")
def empty_memo(study_id: str) -> None:
    """Forget what was memorised. Answers that were given stay as they are."""
    from parley.cluster import connected
    from service.studies import memo

    with connected(workers=False) as context:
        memo.empty(context, study_id)
    click.echo("The memo is empty.")


@command.command()
@study_id
@click.argument("table", default="questions")
@click.option(
    "--format", type=click.Choice(["csv", "jsonl"], case_sensitive=False), default="csv", show_default=True
)
def export(study_id: str, table: str, format: str) -> None:
    """Print a table: questions (the default), trees, steps, turns, people or payments."""
    from parley.cluster import connected
    from service.research import exports

    with connected(workers=False) as context:
        for piece in exports.export(context, study_id, table.lower(), format):
            sys.stdout.buffer.write(piece.encode())
        sys.stdout.buffer.flush()
