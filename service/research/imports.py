"""Brings questions into a study: all of them, or none and a message that names the bad rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from hch.messages import escape
from service.context import Context
from service.research.question_files import Row, read_rows
from service.research.wording import clipped, counted
from service.studies import questions, studies
from store.errors import Refused
from store.studies.records import NewQuestion
from store.studies.settings import StudySettings

MAX_FAULTS_SHOWN = 10


@dataclass
class Batch:
    """The questions of one file, where each stood in it, and the columns that mean nothing to Parley."""

    source: str
    questions: list[NewQuestion] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    ignored: set[str] = field(default_factory=set)

    def check(self, settings: StudySettings) -> None:
        faults: list[str] = []
        start = 0
        while len(faults) < MAX_FAULTS_SHOWN:
            try:
                questions.check(settings, self.questions[start:])
                break
            except questions.BadQuestion as bad:
                start += bad.index + 1
                faults.append(f"{self.places[start - 1]}: {bad.cause}")
        if faults:
            raise _refusal(self.source, faults)

    def add_to(self, context: Context, study_id: str) -> list[str]:
        try:
            return questions.add(context, study_id, self.questions)
        except questions.BadQuestion:
            self.check(
                studies.get(context, study_id).settings
            )  # To name every bad row, and not the first alone.
            raise

    def report(self) -> str:
        count, known = len(self.questions), sum(each.known is not None for each in self.questions)
        ignored = (
            f" Ignored columns: {clipped(', '.join(sorted(self.ignored)), 300)}." if self.ignored else ""
        )
        return f"Imported {counted(count, 'question')}, {known:,} with a known answer.{ignored}"


def ask(context: Context, study_id: str, question: NewQuestion) -> str:
    try:
        [question_id] = questions.add(context, study_id, [question])
    except questions.BadQuestion as bad:
        raise Refused(bad.cause) from bad
    return question_id


def from_file(name: str, data: bytes, *, literal: bool = False) -> Batch:
    return gather(name, read_rows(name, data), literal=literal)


def gather(source: str, rows: Iterable[Row], *, literal: bool = False) -> Batch:
    """With `literal`, brackets and pointers in a question stand for themselves."""
    batch, faults = Batch(source), []
    for row in rows:
        if fault := _fault(row):
            faults.append(f"{row.place}: {fault}")
        else:
            batch.questions.append(_question(row.cells, literal))
            batch.places.append(row.place)
            batch.ignored |= row.ignored
        if len(batch.questions) > questions.MAX_AT_ONCE:
            raise _refusal(source, [f"The limit is {questions.MAX_AT_ONCE:,} questions at a time. Split it."])
        if len(faults) == MAX_FAULTS_SHOWN:
            break
    if faults or not batch.questions:
        raise _refusal(source, faults or ["It holds no questions."])
    return batch


def _fault(row: Row) -> str:
    if any("\0" in cell for cell in row.cells.values()):
        return "it holds a NUL character, so this is not UTF-8 text."
    return row.fault or ("" if row.cells.get("question") else "it has no question.")


def _question(cells: dict[str, str], literal: bool) -> NewQuestion:
    text = escape(cells["question"]) if literal else cells["question"]
    known, context, label = (cells.get(column) or None for column in ("answer", "context", "label"))
    return NewQuestion(text, known=known, context=context, label=label)


def _refusal(source: str, faults: list[str]) -> Refused:
    return Refused("\n".join([f"Nothing was imported from {source}.", *faults]))
