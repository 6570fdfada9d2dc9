"""Reads files of questions: CSV, JSON lines, a JSON list, or plain text.

A row is numbered as its author sees it: by the spreadsheet's row in CSV, and by the line elsewhere.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePath
from typing import IO

import pydantic_core

from store.errors import Refused

MAX_FILE_BYTES = 50_000_000
MAX_TITLE_ROWS = 20
DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"

COLUMNS = {
    "question": ("question", "questions", "text"),
    "answer": ("answer", "answers", "known answer"),
    "context": ("context",),
    "label": ("label", "id"),
}
_COLUMN_CALLED = {name: column for column, names in COLUMNS.items() for name in names}
_DETAIL = re.compile(r"(answer|context|label)\s*:\s*(.*)", re.IGNORECASE)
_FENCE = re.compile(r"(\s*)```\w*")
_CAPTION = re.compile(r"^question\s*:", re.IGNORECASE)

csv.field_size_limit(MAX_FILE_BYTES)


@dataclass
class Row:
    """A question as it was written. With a `fault`, the row could not be read."""

    place: str
    cells: dict[str, str] = field(default_factory=dict)
    ignored: set[str] = field(default_factory=set)
    fault: str = ""


def read(file: IO[bytes]) -> bytes:
    """No more than it takes to see that a file is over the limit."""
    return file.read(MAX_FILE_BYTES + 1)


def decoded(name: str, data: bytes) -> str:
    """The text of a researcher's file, with plain line ends."""
    if len(data) > MAX_FILE_BYTES:
        raise Refused(f"{name} is over the limit of {MAX_FILE_BYTES:,} bytes. Split it into several files.")
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refused(
            f'{name} is not UTF-8 text (see line {line}). Save it as UTF-8; in a spreadsheet, as "CSV UTF-8".'
        ) from error


def read_rows(name: str, data: bytes) -> Iterator[Row]:
    """The rows of a file, whose name tells its format."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in _READERS:
        raise Refused(f"The format of {name} is not known. Its name must end in {', '.join(_READERS)}.")
    text = _unfenced(decoded(name, data))
    return _READERS[suffix](name, text) if text.strip() else iter(())


def listed_rows(items: Iterable[object]) -> Iterator[Row]:
    """Questions that were parsed already, each a string or a table."""
    return (_object_row(f"Question {number}", item) for number, item in enumerate(items, 1))


def _unfenced(text: str) -> str:
    """Text that was pasted from a chat or from Markdown, without its fence. Lines keep their numbers."""
    opening = _FENCE.match(text)
    if opening and text.rstrip().endswith("\n```"):
        return opening[1] + text[opening.end() :].rstrip().removesuffix("```")
    return text


def _column(heading: str) -> str | None:
    return _COLUMN_CALLED.get(" ".join(heading.lower().replace("_", " ").replace("-", " ").split()))


def _row(place: str, cells: Iterable[tuple[str, str]]) -> Row:
    row = Row(place)
    for heading, cell in cells:
        if (column := _column(heading)) is None:
            row.ignored.add(heading.strip())
        elif column in row.cells:
            row.fault = f"two of its columns give the {column}. Rename or remove {heading.strip()!r}."
        else:
            row.cells[column] = _tidied(cell)
    return row


def _tidied(cell: str) -> str:
    """Without the differences that nobody can see, and that would make a right answer count as wrong."""
    return unicodedata.normalize("NFC", cell).replace("\N{NO-BREAK SPACE}", " ").strip()


def _csv(name: str, text: str) -> Iterator[Row]:
    number, header, delimiter = _find_header(name, text)
    records = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(islice(records, number, None), number + 1):  # noqa: B020
            if any(cell.strip() for cell in cells) and cells != header:
                yield _csv_row(f"Row {number}", header, cells)
    except csv.Error:
        yield Row(f"Row {number + 1}", fault='a quote is out of place. Inside a quoted cell, write " as "".')


def _csv_row(place: str, header: list[str], cells: list[str]) -> Row:
    named = [(heading, cell) for heading, cell in zip(header, cells, strict=False) if heading.strip()]
    row = _row(place, named)
    last = max(index for index, heading in enumerate(header) if heading.strip())
    if any(cell.strip() for cell in cells[last + 1 :]):
        row.fault = "it has more cells than the header. Put quotes around a cell that holds the separator."
    return row


def _find_header(name: str, text: str) -> tuple[int, list[str], str]:
    """The number and cells of the first row that names a question column, and the file's delimiter."""
    readers = {
        each: csv.reader(io.StringIO(text), delimiter=each, skipinitialspace=True) for each in DELIMITERS
    }
    for number in range(1, MAX_TITLE_ROWS + 2):
        rows = [(next(reader, []), delimiter) for delimiter, reader in readers.items()]
        if headers := [each for each in rows if "question" in map(_column, each[0])]:
            header, delimiter = max(headers, key=lambda each: len(each[0]))
            if len(header) > 1 or not _has_wider_header(text, number):
                return number, header, delimiter if len(header) > 1 else _NO_DELIMITER
    raise Refused(
        f'{name} has no header with a column called "question". The others may be answer, context and label.'
    )


def _has_wider_header(text: str, after: int) -> bool:
    """Whether a lone "Questions" is only the title of a table."""
    lines = islice(io.StringIO(text), after, MAX_TITLE_ROWS + 1)
    rows = (re.split(f"[{DELIMITERS}]", line.replace('"', "")) for line in lines)
    return any(len(cells) > 1 and "question" in map(_column, cells) for cells in rows)


def _json_lines(name: str, text: str) -> Iterator[Row]:
    for number, line in _lines(text):
        try:
            yield _object_row(f"Line {number}", pydantic_core.from_json(line, allow_inf_nan=False))
        except ValueError as error:
            cause = str(error).replace("line 1 ", "")
            yield Row(f"Line {number}", fault=f"it is not JSON: {cause}. Write one object on each line.")


def _json(name: str, text: str) -> Iterator[Row]:
    if not text.lstrip().startswith("["):
        return _json_lines(name, text)
    try:
        return listed_rows(pydantic_core.from_json(text, allow_inf_nan=False))
    except ValueError as error:
        raise Refused(f"{name} is not JSON: {error}.") from error


def _object_row(place: str, item: object) -> Row:
    if isinstance(item, str):
        return _row(place, [("question", item)])
    if not isinstance(item, dict):
        return Row(place, fault='it must be text, or an object such as {"question": "..."}.')
    for key, value in item.items():
        if _column(key) and isinstance(value, list | dict):
            return Row(place, fault=f"its {key} must be text or a number.")
    return _row(place, ((key, _as_text(value)) for key, value in item.items()))


def _as_text(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _plain(name: str, text: str) -> Iterator[Row]:
    """A question on each line. Lines that begin `Answer:`, `Context:` or `Label:` belong to the one above."""
    if any(_is_header(line) for _, line in islice(_lines(text), 1)):  # A spreadsheet's "tab-delimited text".
        yield from _csv(name, text)
        return
    groups: list[tuple[int, dict[str, list[str]]]] = []
    for number, line in _lines(text):
        detail = _DETAIL.fullmatch(line)
        if not detail or not groups:
            groups.append((number, {} if detail else {"question": [_CAPTION.sub("", line)]}))
        if detail:
            groups[-1][1].setdefault(detail[1].lower(), []).append(detail[2])
    for number, parts in groups:
        yield _row(f"Line {number}", ((column, "\n".join(lines)) for column, lines in parts.items()))


def _is_header(line: str) -> bool:
    """Commas are common in prose, so with those at least two cells must name columns."""
    columns = set(map(_column, re.split(f"[{DELIMITERS}]", line))) - {None}
    return "question" in columns and (len(columns) > 1 or "\t" in line)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line.strip()) for number, line in enumerate(io.StringIO(text), 1) if line.strip())


_READERS: dict[str, Callable[[str, str], Iterator[Row]]] = {
    ".csv": _csv,
    ".tsv": _csv,
    ".jsonl": _json,
    ".ndjson": _json,
    ".json": _json,
    ".txt": _plain,
}
SUFFIXES = tuple(_READERS)
