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

from pydantic import BaseModel, Field

from scheme.tournament.rules import Rules
from service.context import Context
from service.tournaments import status, tables
from store.tournaments import rosters

BUNDLE_FORMAT = 1
MANIFEST, MATCHES, STANDINGS = "tournament.json", "matches.csv", "standings.csv"


class Manifest(BaseModel):
    format: int
    name: str
    language: int
    rules: Rules
    programs: dict[str, str] = Field(min_length=1, max_length=rosters.MAX_PROGRAMS)  # Members, by name.


def bundle(context: Context, tournament_id: str) -> Iterator[bytes]:
    """The zip file in pieces. A tournament that is not complete is refused before the first."""
    tournament = status.complete(context, tournament_id)
    entries = sorted(rosters.entries(context.db, tournament.moves_of), key=lambda entry: entry.name)
    files = {entry.name: _file_name(number, entry.name) for number, entry in enumerate(entries, 1)}
    manifest = Manifest(
        format=BUNDLE_FORMAT,
        name=tournament.name,
        language=tournament.language,
        rules=tournament.rules,
        programs=files,
    )
    sources = rosters.sources(context.db, [entry.source for entry in entries])
    return _zipped(
        {
            MANIFEST: [manifest.model_dump_json(indent=2)],
            **{file: [source] for file, source in zip(files.values(), sources, strict=True)},
            MATCHES: tables.export(context, tournament_id, "matches"),
            STANDINGS: tables.export(context, tournament_id, "standings"),
        }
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
