"""The queries, bodies and answers of the researcher's routes."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from dashboard.bodies import Body
from service.studies.studies import DEFAULT
from store.research.lists import MemoRow, Revision, Shown
from store.research.pages import MAX_PAGE, MAX_SEARCH_LENGTH
from store.studies.records import Figures, GoldTurn, NewQuestion, Question, Source, Status
from store.studies.settings import MAX_TURN_CAP, StudySettings


class Browse(BaseModel):
    page: int = Field(default=1, ge=1, le=MAX_PAGE)
    q: str = Field(default="", max_length=MAX_SEARCH_LENGTH, description="Words to look for.")


class BrowseQuestions(Browse):
    status: Literal[Shown, ""] = ""


class BrowseMemo(Browse):
    author: str = Field(default="", description="A participant's id.")
    order: Literal["latest", "uses"] = "latest"


class BrowsePeople(Browse):
    order: Literal["answered", "accuracy", "agreement", "seconds_per_turn", "seconds", ""] = ""


class BrowseTree(Browse):
    ask: str = ""
    revision: int | None = Field(default=None, ge=1, le=MAX_PAGE)


class QuestionBody(Body):
    text: str = Field(description="Brackets mark sub-messages.")
    known: str | None = Field(default=None, description="The right answer, which no participant sees.")
    context: str | None = Field(default=None, description="Plain text, which goes behind pointers.")
    label: str | None = Field(default=None, description="Your own name for the question.")

    def question(self) -> NewQuestion:
        return NewQuestion(self.text, known=self.known, context=self.context, label=self.label)


class AskBody(QuestionBody):
    study: str = DEFAULT


class QuestionsBody(Body):
    questions: list[QuestionBody] = Field(min_length=1)


class TurnCapBody(Body):
    turn_cap: int = Field(ge=1, le=MAX_TURN_CAP)


class TurnCapForm(TurnCapBody):
    model_config = ConfigDict(strict=False, extra="ignore")


class SettingsChange(StudySettings):
    """Only the settings that are given change."""

    name: str = Field(default="unchanged", min_length=1)


class BlockBody(Body):
    blocked: bool = True


class RetractionBody(Body):
    """Name one of the two."""

    entry: str | None = None
    participant: str | None = None


class GoldBody(Body):
    transcript: list[str] = Field(description="Screens and commands in turn, ending with a screen.")
    accepted: list[str] = Field(description="Each command that counts as right.")


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Done(Answer):
    ok: bool = True


class Created(Answer):
    id: str


class CreatedMany(Answer):
    ids: list[str]


class QuestionState(Answer):
    id: str
    study: str
    status: Status
    answer: str | None = Field(description="Sub-messages stand in brackets.")
    reason: str | None = Field(description="Why the question stopped without an answer.")
    correct: bool | None
    turns: int
    turn_cap: int
    revision: int
    revisions: list[Revision]


class QuestionList(Answer):
    items: list[Question]
    has_more: bool


class StudyState(Answer):
    id: str
    settings: StudySettings
    created: datetime
    paused: bool


class StudyList(Answer):
    items: list[StudyState]


class StudyReport(StudyState):
    join_link: str
    questions: dict[Status, int] = Field(description="How many there are of each status.")
    accuracy: float | None
    people_present: int
    open_turns: int
    stranded_turns: int = Field(description="Open turns that nobody present may take.")
    longest_wait_seconds: float
    human_minutes: float
    turns: dict[Source, int] = Field(description="How many each source gave: person, memo, learner.")


class Person(Answer):
    id: str
    name: str
    blocked: bool
    figures: Figures


class PersonList(Answer):
    items: list[Person]


class MemoList(Answer):
    items: list[MemoRow]
    has_more: bool


class GoldList(Answer):
    items: dict[str, GoldTurn]


class Preview(Answer):
    answers: int
    entries: list[str]
    steps: int
    questions: list[str]
