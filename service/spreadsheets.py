"""CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator, Sequence

ROWS_PER_CHUNK = 2000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(cell: object) -> object:
    """Put an apostrophe before a string that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def csv_chunks(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The table as pieces of text, so that a large one is never whole in memory."""
    lines = itertools.chain([header], rows)
    while chunk := list(itertools.islice(lines, ROWS_PER_CHUNK)):
        text = io.StringIO()
        csv.writer(text).writerows(map(as_text, row) for row in chunk)
        yield text.getvalue()
