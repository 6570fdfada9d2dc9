"""The practice: four steps through real HCH, with scripted helpers. It is replayed, so it keeps no state."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hch.agent import Steps
from hch.commands import parse_message
from hch.errors import Mistake
from hch.history import Transcript
from hch.leaves import Responder
from hch.recursion import HCH
from hch.turns import Turn

COMMANDS = {
    "view #1": "Open a pointer.",
    "ask …": "Ask a fresh helper. Several asks, a line each, are worked on at once.",
    "ask@2 …": "Ask the helper behind @2, who remembers what it has seen.",
    "reply …": "Answer the question. “reply #1” passes that very message on.",
    "reflect": "Get a pointer to yourself, to give to a helper.",
    "(words)": "In a message, these travel as a pointer.",
    r"\( \) \# \@ \n": "A plain bracket, # or @, and a line break.",
}
"""What the work page and the terminal say of each command."""

QUESTIONS = (
    "What does the shopping on the list (fruit: (a melon, for 4 coins), bread: (a loaf, for 3 coins)) "
    "cost in all?",
    "Please send me the second of these two letters: (Dear Sir), (Dear Madam)",
)
FAREWELL = (
    "That is all there is to it. In the study, other people are the helpers, and you are theirs. "
    "You may join a question halfway, so read what has been done and add the next step."
)


@dataclass(frozen=True)
class Lesson:
    coaching: str
    is_right: Callable[[str], object]
    nudge: str


def _asks_about_both(action: str) -> bool:
    firsts = re.findall(r"^ask [^#(\n]*\(?(#\d+)", action, re.MULTILINE | re.IGNORECASE)
    return sorted(firsts) == ["#1", "#2"]


LESSONS = (
    Lesson(
        "#0 is a pointer: it stands for some text that you cannot see yet. Choose #0 in the question, "
        "and open it.",
        re.compile(r"view\s*#0", re.IGNORECASE).fullmatch,
        "Not yet. First open the list: choose #0 in the question, and then Open #0.",
    ),
    Lesson(
        "The list holds two more pointers. Let helpers do the reading: write “What does #1 cost?” as a "
        "sub-question, add another for #2, and choose Ask. Type a pointer, or choose it to insert it.",
        _asks_about_both,
        "Nearly. Ask two sub-questions at once, one with #1 in it and one with #2.",
    ),
    Lesson(
        "The helpers have answered. Add up the prices, and reply with the total.",
        re.compile(r"re(ply|turn)\b.*\b(7|seven)(?!\d)", re.IGNORECASE).match,
        "Add up the two prices that the helpers gave, and send the total as your reply.",
    ),
    Lesson(
        "Last, a shortcut. Each button has a command that you can type instead: view, ask or reply. "
        "Type “reply #1” as a command, to pass that letter on without opening it.",
        re.compile(r"re(ply|turn)\b[^#]*#1\W*", re.IGNORECASE).fullmatch,
        "Reply with the second pointer alone: reply #1",
    ),
)


@dataclass(frozen=True)
class Stage:
    """Where a practice stands. With no transcript, it is over."""

    coaching: str
    transcript: tuple[str, ...] = ()


def replay(commands: Sequence[str]) -> Stage:
    """The stage after these commands. Raise `Mistake` if one is malformed, or is not what its lesson asks."""
    try:
        taken = 0
        for question in QUESTIONS:
            _, after = HCH(_Pupil(tuple(commands), taken)).act(parse_message(question))
            assert isinstance(after, HCH)
            taken += len(after.transcript) // 2
    except _Reached as reached:
        return reached.stage
    return Stage(FAREWELL)


@dataclass
class _Reached(Exception):
    stage: Stage


class _Pupil(Responder):
    """Takes the given commands, from number `first` on. Asked a sub-question, it is the helper."""

    commands: tuple[str, ...]
    first: int

    def respond(self, transcript: Transcript, turn: Turn) -> Steps[str]:
        yield from ()
        if transcript[0].startswith("@"):
            return _help(transcript[-1])
        number = self.first + len(transcript) // 2
        lesson = LESSONS[number]
        if number == len(self.commands):
            raise _Reached(Stage(lesson.coaching, tuple(transcript)))
        action = turn.form.check(self.commands[number])
        if not lesson.is_right(action):
            raise Mistake(lesson.nudge)
        return action


def _help(screen: str) -> str:
    """Follow pointers to an item of the list, and say what it costs."""
    if pointer := re.search(r"(?<!\\)#\d+", screen):
        return f"view {pointer[0]}"
    item = re.fullmatch(r"a (\w+), for (\d coins)", screen)
    return f"reply The {item[1]} costs {item[2]}." if item else "reply I found no price in that."
