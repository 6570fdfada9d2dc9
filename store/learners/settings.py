"""What a researcher decides about a study's learner."""

from importlib.metadata import entry_points
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, model_validator

from hch.imitation.imitator import AUDIT_RATE, THRESHOLD

ENTRY_POINTS = "parley.learners"
IMITATOR = "imitator"
LANGUAGE_MODEL = "language-model"


def kinds() -> list[str]:
    """The kinds of learner that can be chosen here, those of installed packages included."""
    return [IMITATOR, LANGUAGE_MODEL, *sorted(entry_points(group=ENTRY_POINTS).names)]


class LearnerSettings(BaseModel):
    """A turn that the memo lacks goes to this learner, and to a person unless the learner is sure."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    kind: str = Field(
        default=IMITATOR,
        max_length=100,
        title="Learner",
        description="Used when routing is to a learner: imitator, language-model, or an installed one.",
    )
    threshold: float = Field(
        default=THRESHOLD,
        ge=0,
        le=1,
        title="Threshold",
        description="The confidence that a guess needs to be obeyed.",
    )
    audit_rate: float = Field(
        default=AUDIT_RATE,
        ge=0,
        le=1,
        title="Audit rate",
        description="The share of sure guesses that a person checks.",
    )
    shadow: bool = Field(default=False, title="Shadow", description="Score the learner, but never obey it.")
    llm_url: str = Field(
        default="",
        max_length=500,
        title="Language model's address",
        description="The base of an OpenAI-compatible API, ending in /v1. Workers read the key from "
        "PARLEY_LLM_KEY.",
    )
    llm_model: str = Field(
        default="", max_length=200, title="Language model's name", description="As the API has it."
    )
    llm_max_calls: int = Field(
        default=1000,
        ge=0,
        le=10**9,
        title="Cap on calls",
        description="After this many, people take every turn.",
    )
    llm_timeout: float = Field(
        default=30, gt=0, le=300, title="Time-out in seconds", description="How long one call may take."
    )

    @model_validator(mode="after")
    def _check_language_model(self) -> Self:
        if self.kind == LANGUAGE_MODEL and not (self.llm_url and self.llm_model):
            raise ValueError("A language model needs llm_url and llm_model. There is no default.")
        if self.llm_url:
            _check_address(self.llm_url)
        return self


def _check_address(address: str) -> None:
    try:
        url = HttpUrl(address)
    except ValueError:
        raise ValueError("llm_url must be an address that starts with http:// or https://.") from None
    if url.username or url.password or url.query or url.fragment:
        raise ValueError("llm_url is stored, so it may hold no password or query. Use PARLEY_LLM_KEY.")
