"""Turns that discuss, vote, score and compare: what each asks, and what it takes for an answer."""

import re
from typing import ClassVar

from hch.errors import Mistake
from hch.turns import Form

DONE = "done"
NONE = "none"
UNKNOWN = "unknown"
"""What a judge answers who cannot tell."""

INDENT = "    "


def _bare(action: str) -> str:
    """A short answer without the letter case, quotes and full stop that people type it with."""
    return action.casefold().strip().rstrip(".!").strip("\"'`“”‘’ ")


def indented(text: str) -> str:
    """Text set off so that none of its lines can pass for a line of the screen around it."""
    return f"\n{INDENT}".join(text.splitlines())


class Discuss(Form):
    """A remark to the other members of an ensemble, or `done`."""

    kind: ClassVar[str] = "discuss"

    def screen(self) -> str:
        return f"Say something to the others, or type {DONE}."

    def check(self, action: str) -> str:
        return DONE if _bare(action) in (DONE, "") else action.strip()


class Vote(Form):
    """The numbers of the options that a member approves of. Each counts once, however often it is typed."""

    kind: ClassVar[str] = "vote"

    options: tuple[str, ...]

    def screen(self) -> str:
        lines = [f"{number}: {indented(option)}" for number, option in enumerate(self.options)]
        return "\n".join(
            [f"Time to vote. Type the number of each action that you approve of, or {NONE}.", *lines]
        )

    def check(self, action: str) -> str:
        return ", ".join(map(str, self.approved(action))) or NONE

    def approved(self, action: str) -> list[int]:
        if _bare(action) == NONE:
            return []
        numbers = [str(number) for number in range(len(self.options))]
        typed = set(re.findall(r"[^\s,;]+", _bare(action))) - {"and"}
        if not typed or not typed <= set(numbers):
            raise Mistake(f"A vote is one or more of {', '.join(numbers)}, with commas between, or {NONE}.")
        return sorted(map(int, typed))


class Score(Form):
    """How good `subject` is, from 0 to `TOP`."""

    kind: ClassVar[str] = "score"
    TOP: ClassVar[int] = 10

    subject: str
    topic: str = "action"

    @property
    def question(self) -> str:
        return f"How good is the last {self.topic}?"

    def screen(self) -> str:
        return f"{self.question} Give a score from 0 to {self.TOP}, or say {UNKNOWN}.\n{self.subject}"

    def check(self, action: str) -> str:
        if _bare(action) == UNKNOWN:
            return UNKNOWN
        found = re.fullmatch(rf"([0-9]+(?:[.,][0-9]+)?)(?: ?/ ?{self.TOP})?", _bare(action))
        if not found or (score := float(found[1].replace(",", "."))) > self.TOP:
            raise Mistake(f"A score is a number from 0 to {self.TOP}, such as 7 or 7.5, or else {UNKNOWN}.")
        return f"{round(score, 3):g}"


class Compare(Form):
    """Which of two transcripts ends better."""

    kind: ClassVar[str] = "compare"
    VERDICTS: ClassVar[dict[str, int]] = {"first": -1, "equal": 0, "second": 1}

    first: str
    second: str
    topic: str = "action"

    @property
    def question(self) -> str:
        return f"Whose last {self.topic} is better?"

    def screen(self) -> str:
        return (
            f"{self.question} Answer first, second or equal, or say {UNKNOWN}.\n"
            f"The first:\n{self.first}\nThe second:\n{self.second}"
        )

    def check(self, action: str) -> str:
        if (verdict := _bare(action).removeprefix("the ")) not in (*self.VERDICTS, UNKNOWN):
            raise Mistake(f"The answer here is first, second or equal, or else {UNKNOWN}.")
        return verdict
