"""What is wanted of an agent: where it stands in the composition, and what form its action must take."""

from dataclasses import replace
from functools import lru_cache
from typing import ClassVar

from hch.grading.verdicts import same
from hch.history import Transcript
from hch.values import Value, fingerprint


class Form(Value):
    """Any text. A subclass is another kind of turn, with the check that fits it."""

    kind: ClassVar[str] = "text"

    def check(self, action: str) -> str:
        """Raise `Mistake`, or give the action as it is kept: two that mean the same should come out equal."""
        return action

    def meaning(self, action: str) -> str:
        """The same for checked actions that are written alike. It may be stored, so it must not change."""
        return folded(action)

    def agree(self, first: str, second: str) -> bool:
        """Whether two checked actions count as one, when several people answer a turn."""
        return self.meaning(first) == self.meaning(second) or same(first, second)

    def content(self, action: str) -> str:
        """What is measured to tell how near one checked action is to another."""
        return action


def folded(text: str) -> str:
    """Text without the differences that letter case and runs of spaces make."""
    return " ".join(text.casefold().split())


class Turn(Value):
    """Goes down with each observation. `mistakes` holds this turn's refused actions, each with the reason.

    `who` tells apart the agents that HCH makes in one place.
    """

    place: tuple[str, ...] = ()
    form: Form = Form()
    mistakes: tuple[tuple[str, str], ...] = ()
    who: str = ""

    def at(self, name: str, form: Form | None = None) -> "Turn":
        """The turn of an agent inside this one, such as a seat or a level. With no form, any text will do."""
        return Turn((*self.place, name), form or Form(), who=self.who)

    def after_mistake(self, action: str, reason: str) -> "Turn":
        return replace(self, mistakes=(*self.mistakes, (action, reason)))

    def key(self, transcript: Transcript) -> str:
        """What a memo files this turn under. Nothing behind an unopened pointer is part of it."""
        return _key(self.place, self.form.kind, transcript.digest)


@lru_cache(maxsize=1024)
def _key(*parts: object) -> str:
    return fingerprint(repr(parts))
