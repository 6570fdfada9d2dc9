"""The script that stands in for a person, with a count of every turn that it takes."""

import re
from collections.abc import Callable, Sequence
from itertools import chain

from hch import StatelessAgent
from hch.amplification.forms import Compare
from hch.tasks import oversee

Script = Callable[[Sequence[str]], str]
"""From a transcript to the next action."""

_COMPARING = Compare("", "").screen().split()[:2]
_FIELD = re.compile(r"^  (?:Screen|Action|Explanation): (.*(?:\n    .*)*)", re.MULTILINE)


class Gone(Exception):
    """The overseer was needed after it had left."""


class ScriptedOverseer:
    """Follows `script`. It prefers the action that it would type, and then the shorter explanation."""

    def __init__(self, script: Script = oversee) -> None:
        self._script = script
        self.agent = StatelessAgent(self._policy)
        self.turns = self.verdicts = 0
        self.present = True

    def take_turn(self, transcript: Sequence[str]) -> str:
        if not self.present:
            raise Gone
        self.turns += 1
        if transcript[0].split()[:2] != _COMPARING:
            return self._script(transcript)
        self.verdicts += 1
        first, second = map(self._merit, transcript[0].split("\nThe second:\n"))
        return "first" if first > second else "second" if second > first else "equal"

    def _policy(self, observations: Sequence[str], actions: Sequence[str]) -> str:
        return self.take_turn([*chain(*zip(observations, actions, strict=False)), observations[-1]])

    def _merit(self, episode: str) -> tuple[bool, int]:
        *transcript, action, explanation = (text.replace("\n    ", "\n") for text in _FIELD.findall(episode))
        return action == self._script(transcript), -len(explanation)
