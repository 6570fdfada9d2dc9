"""What the engine hands to the pages and commands above it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from hch.turns import Form
from store.studies.settings import StudySettings

Status = Literal["running", "answered", "capped", "cancelled", "failed"]
Source = Literal["person", "memo", "learner", "agent"]
Flag = Literal["unanswerable", "abusive"]


@dataclass(frozen=True)
class Study:
    """`memo` goes up when the memo is emptied, and `retracted` when entries are taken from it."""

    id: str
    settings: StudySettings
    created: datetime
    paused: bool
    memo: int
    retracted: int = 0


@dataclass(frozen=True)
class NewQuestion:
    """In `text`, brackets mark sub-messages. `context` is plain text, and goes behind pointers.

    `label` is the researcher's own name for the question. No participant sees it.
    """

    text: str
    known: str | None = None
    context: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class Question:
    id: str
    study: str
    text: str
    known: str | None
    label: str | None
    created: datetime
    revision: int
    status: Status
    answer: str | None
    correct: bool | None
    reason: str | None
    turns: int
    turn_cap: int
    finished: datetime | None


@dataclass(frozen=True)
class Participant:
    id: str
    study: str
    name: str
    joined: datetime
    blocked: bool
    present_until: datetime


@dataclass(frozen=True)
class Claim:
    """A turn as its holder may know it. `form` is for choosing a page: never send it, or its pointers, on."""

    id: str
    transcript: tuple[str, ...]
    form: Form
    until: datetime
    seconds_left: float
    draft: str
    place: tuple[str, ...] = ()


@dataclass(frozen=True)
class Figures:
    """One person's work. `answered` includes `gold`. `seconds` includes late and skipped turns."""

    answered: int = 0
    late: int = 0
    skipped: int = 0
    flagged: int = 0
    retracted: int = 0
    seconds: float = 0
    seconds_per_turn: float | None = None
    gold: int = 0
    accuracy: float | None = None
    agreement: float | None = None


@dataclass(frozen=True)
class GoldTurn:
    """Screens and commands in turn, ending with a screen, and each command that counts as right after it."""

    transcript: tuple[str, ...]
    accepted: tuple[str, ...]


@dataclass(frozen=True)
class Entry:
    """A settled turn. It has `authors` if people gave the action, and none if an agent did."""

    id: str
    study: str
    key: str
    place: tuple[str, ...]
    transcript: tuple[str, ...]
    form: Form
    action: str
    authors: tuple[str, ...]
    settled: datetime
    uses: int


@dataclass(frozen=True)
class Impact:
    """What a retraction would take back: people's answers, memo entries, the steps that used those."""

    answers: int
    entries: tuple[str, ...]
    steps: int
    questions: tuple[str, ...]


@dataclass(frozen=True)
class Summary:
    open_turns: int
    longest_wait: float
    running_questions: int
    people_present: int
