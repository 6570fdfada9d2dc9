"""The results bundle: a zip file with all that is needed to play a tournament again, and what came of it.

| member | holds |
|---|---|
| `tournament.json` | the `Manifest` |
| `programs/` | each source as it was entered |
| `matches.csv`, `standings.csv` | those tables, as they are exported |
"""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import pydantic

from scheme.tournament.rules import MAX_PROGRAMS, Rules
from service.context import Context
from service.tournaments import status, tables
from service.tournaments.field import Field
from store.tournaments import rosters

BUNDLE_FORMAT = 2
MANIFEST, MATCHES, STANDINGS = "tournament.json", "matches.csv", "standings.csv"


class Manifest(pydantic.BaseModel):
    format: int
    name: str
    language: int
    rules: Rules
    programs: dict[str, str] = pydantic.Field(min_length=1, max_length=MAX_PROGRAMS)  # To members.
    dropped: list[str] = []  # Programs that the host took out in mid-play.


def bundle(context: Context, tournament_id: str) -> Iterator[bytes]:
    """The zip file in pieces. A tournament that is not complete is refused before the first."""
    tournament = status.complete(context, tournament_id)
    field = Field.of(context.db, tournament).without(tournament.dropped)
    entries = sorted(field.entries, key=lambda entry: entry.name)
    files = {entry.name: _file_name(number, entry.name) for number, entry in enumerate(entries, 1)}
    manifest = Manifest(
        format=BUNDLE_FORMAT,
        name=tournament.name,
        language=tournament.rules.language,
        rules=tournament.rules,
        programs=files,
        dropped=sorted(tournament.dropped),
    )
    sources = rosters.sources(context.db, [entry.source for entry in entries])
    return _zipped(
        {
            MANIFEST: [_written(manifest)],
            **{file: [source] for file, source in zip(files.values(), sources, strict=True)},
            MATCHES: tables.export(context, tournament_id, "matches"),
            STANDINGS: tables.export(context, tournament_id, "standings"),
        }
    )


def _written(manifest: Manifest) -> str:
    """A tournament that release 0.1 could have played gets the very bundle that it would have got there."""
    rules = manifest.rules
    unwritten: dict[str, Any] = {"rules": {"language": True}}
    if (rules.language, rules.rounds, rules.noise, rules.payoffs.on_failure) == (1, 1, 0, "zero"):
        manifest = manifest.model_copy(update={"format": 1})
        unwritten["rules"] |= {"rounds": True, "noise": True, "ending": True, "payoffs": {"on_failure"}}
    return manifest.model_dump_json(
        indent=2, exclude=unwritten | ({} if manifest.dropped else {"dropped": True})
    )


def _file_name(number: int, name: str) -> str:
    return f"programs/{number:04}-{re.sub(r'[^A-Za-z0-9-]+', '_', name)[:40]}.scm"


class _Outlet(io.BytesIO):
    """A stream that cannot seek, so that what `zipfile` has written may be sent at once."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def drain(self) -> bytes:
        written = self.getvalue()
        self.truncate(self.seek(0))
        return written


def _zipped(members: dict[str, Iterable[str]]) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, pieces in members.items():
            with archive.open(name, "w", force_zip64=name == MATCHES) as member:
                for piece in pieces:
                    member.write(piece.encode())
                    yield outlet.drain()
    yield outlet.drain()
