"""Any text as a message of which little shows at a time, and back again, unchanged.

What stands between matching brackets becomes a sub-message, as in any question. What is still too long for a
screen is cut into a tree of pieces.
"""

import re
from collections.abc import Iterator, Sequence

from hch.messages import MAX_WRITTEN, Message, Part

SHORT = 1_000
"""The most characters that go on a screen as they are."""

BRANCHES = 8
_POINTER_WIDTH = 4
_WORD = re.compile(rf"\S{{1,{SHORT // 2}}}\s?|\s")


class Piece(Message):
    """A stretch of a text. Unlike any other sub-message, it is written out with no brackets round it."""


def from_text(text: str) -> Piece:
    stack: list[list[Part]] = [[]]
    start = 0
    for index in _matched_brackets(text):
        stack[-1].append(text[start:index])
        start = index + 1
        if text[index] == "(":
            stack.append([])
        else:
            inner = Message(_fitted(stack.pop()))
            stack[-1].append(inner)
    return Piece(_fitted([*stack[0], text[start:]]))


def to_text(message: Message) -> str:
    """Messages share their parts, so a small one can unfold to any length. This stops at `MAX_WRITTEN`."""
    written: list[str] = []
    length, stack = 0, list(reversed(message.parts))
    while stack and length <= MAX_WRITTEN:
        part = stack.pop()
        if isinstance(part, Message):
            stack += reversed(part.parts if isinstance(part, Piece) else ("(", *part.parts, ")"))
        else:
            written.append(part if isinstance(part, str) else "@")
            length += len(written[-1])
    cut = f" [cut at {MAX_WRITTEN:,} characters]" if length > MAX_WRITTEN else ""
    return "".join(written)[:MAX_WRITTEN] + cut


def has_brackets(text: str) -> bool:
    return bool(_matched_brackets(text))


def is_short(parts: Sequence[Part]) -> bool:
    return sum(map(_width, parts)) <= SHORT


def _width(part: Part) -> int:
    return len(part) if isinstance(part, str) else _POINTER_WIDTH


def _matched_brackets(text: str) -> list[int]:
    """Where they stand, in order. One with no partner, or with a backslash before it, is plain text."""
    opened: list[int] = []
    matched: list[int] = []
    for found in re.finditer(r"\\.|[()]", text):
        if found[0] == "(":
            opened.append(found.start())
        elif found[0] == ")" and opened:
            matched += [opened.pop(), found.start()]
    return sorted(matched)


def _fitted(parts: Sequence[Part]) -> tuple[Part, ...]:
    if is_short(parts):
        return Message.of(*parts).parts
    pieces = [Piece(Message.of(*screenful).parts) for screenful in _screenfuls(parts)]
    while len(pieces) > BRANCHES:
        pieces = [Piece(tuple(pieces[at : at + BRANCHES])) for at in range(0, len(pieces), BRANCHES)]
    return tuple(pieces)


def _screenfuls(parts: Sequence[Part]) -> Iterator[list[Part]]:
    """Cut between words, where there are any."""
    screenful: list[Part] = []
    width = 0
    for part in parts:
        for word in _WORD.findall(part) if isinstance(part, str) else [part]:
            if width + _width(word) > SHORT:
                yield screenful
                screenful, width = [], 0
            screenful.append(word)
            width += _width(word)
    yield screenful
