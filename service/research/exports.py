"""A study's data as JSON lines or CSV. Only `payments` says who anybody is."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

from service.context import Context
from service.crowd import enrolment
from service.research.reports import roster
from service.spreadsheets import csv_chunks
from service.studies import studies
from store.database import Document
from store.errors import NotFound
from store.research import dumps

MEDIA_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl"}

# JSON allows these unescaped, and some readers split lines at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@dataclass(frozen=True)
class Export:
    """A column is named as its field is, or written as `column=field`."""

    about: str
    documents: Callable[[Context, str], Iterator[Document]]
    columns: str

    @property
    def fields(self) -> dict[str, str]:
        return {each.split("=")[0]: each.split("=")[-1] for each in self.columns.split()}


def _people(context: Context, study_id: str) -> Iterator[Document]:
    for person, work in roster(context, study_id):
        yield vars(person) | vars(work) | {"minutes": work.seconds / 60}


def _payments(context: Context, study_id: str) -> Iterator[Document]:
    enrolments = enrolment.enrolments(context, study_id)
    for person in _people(context, study_id):
        yield (vars(enrolments[person["id"]]) if person["id"] in enrolments else {}) | person


TABLES = {
    "questions": Export(
        "A row for each question: its answer, whether that is right, and its earlier revisions.",
        lambda context, study_id: dumps.questions(context.db, study_id),
        "question=_id label text context known_answer=known status answer correct reason turns revision "
        "earlier_revisions=earlier created finished",
    ),
    "trees": Export(
        "A row for each ask in each revision of each question, with its parent and its reply.",
        lambda context, study_id: dumps.asks(context.db, study_id),
        "question revision ask=_id parent depth fork index text status=state reply turns created finished",
    ),
    "steps": Export(
        "A row for each action in those trees, and who or what gave it.",
        lambda context, study_id: dumps.steps(context.db, study_id),
        "question revision ask position kind screen=observation action source participants=authors entries "
        "by explanation at",
    ),
    "turns": Export(
        "A row for each turn that a person took: what they saw, what they did, and how long it took.",
        lambda context, study_id: dumps.claims(context.db, study_id),
        "turn question participant kind transcript action outcome started ended seconds mistakes gold "
        "correct agreed flag note retraction",
    ),
    "people": Export(
        "A row for each participant, under their pseudonym: time, accuracy and agreement.",
        _people,
        "participant=id joined blocked answered late skipped flagged retracted minutes seconds_per_turn gold "
        "accuracy agreement",
    ),
    "payments": Export(
        "Time for each participant beside their name and Prolific ids. Keep this one private.",
        _payments,
        "participant=id name prolific_pid prolific_study prolific_session minutes answered accuracy blocked "
        "finished",
    ),
}


def export(context: Context, study_id: str, table: str, format: str = "csv") -> Iterator[str]:
    """Pieces of text, read as they are taken. A wrong name is refused at once."""
    if table not in TABLES or format not in MEDIA_TYPES:
        raise NotFound(
            f"The tables are {', '.join(TABLES)}, and the formats are {' and '.join(MEDIA_TYPES)}."
        )
    studies.get(context, study_id)
    fields = TABLES[table].fields
    rows = (
        {column: _plain(document.get(field)) for column, field in fields.items()}
        for document in TABLES[table].documents(context, study_id)
    )
    if format == "jsonl":
        return (_json(row) + "\n" for row in rows)
    return csv_chunks(list(fields), ([_cell(value) for value in row.values()] for row in rows))


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    return round(value, 3) if isinstance(value, float) else value


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=_plain).translate(_LINE_BREAKS)


def _cell(value: object) -> object:
    return _json(value) if isinstance(value, list | bool) else value
