"""Messages: text with pointers in it, and the two ways to write one down."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, TypeAlias

from hch.agent import Agent
from hch.history import History
from hch.values import Value

Target: TypeAlias = "Message | Agent[Any]"
Part: TypeAlias = "str | Message | Agent[Any]"

MAX_WRITTEN = 1_000_000
"""Messages share their parts, so a small one can unfold to any length. `str` stops here, and says so."""

_SPECIAL = re.compile(r"[()\n]|[#@](?=[0-9])|\\(?=[\\()#@n0-9\n]|\Z)")
_ESCAPE_OR_POINTER = re.compile(r"\\([\\()#@n])|([#@][0-9]+)(?:\\(?=[0-9]))?")


def escape(text: str) -> str:
    """Write text so that, in a message or a command, it stands for itself."""
    return _SPECIAL.sub(lambda found: "\\n" if found[0] == "\n" else "\\" + found[0], text)


def unescape(written: str, pointer: Callable[[str], str] = str, text: Callable[[str], str] = str) -> str:
    """A screen, message or command as people read it. `pointer` and `text` may dress up each piece."""
    pieces, end = [], 0
    for found in _ESCAPE_OR_POINTER.finditer(written):
        meant = pointer(found[2]) if found[2] else found[1].replace("n", "\n")
        pieces += [text(written[end : found.start()]), meant]
        end = found.end()
    return "".join([*pieces, text(written[end:])])


class Message(Value):
    """Pieces of literal text, sub-messages and agents, in order. `Message.of` joins adjacent text."""

    parts: tuple[Part, ...] = ()

    @staticmethod
    def of(*parts: Part) -> "Message":
        joined: list[Part] = []
        for is_text, run in groupby((part for part in parts if part != ""), lambda p: isinstance(p, str)):
            alike = list(run)
            joined += ["".join(map(str, alike))] if is_text else alike
        return Message(tuple(joined))

    def __str__(self) -> str:
        """In full, as `parse_message` reads it: sub-messages in brackets, and any agent as `@`."""
        pieces, length = [], 0
        for piece in self._unfold():
            pieces.append(piece)
            length += len(piece)
            if length > MAX_WRITTEN:
                return "".join(pieces)[:MAX_WRITTEN] + f" [cut at {MAX_WRITTEN:,} characters]"
        return "".join(pieces)

    def __repr__(self) -> str:
        return f"<Message {str(self)[:200]!r}>"

    def outline(self) -> str:
        """The text alone, with `(…)` for each sub-message. It reads nothing behind a pointer."""
        return "".join(
            escape(part) if isinstance(part, str) else "(…)" if isinstance(part, Message) else "@"
            for part in self.parts
        )

    def _unfold(self) -> Iterator[str]:
        stack: list[Part | None] = list(reversed(self.parts))
        while stack:
            part = stack.pop()
            if isinstance(part, Message):
                stack += [None, *reversed(part.parts)]
                yield "("
            else:
                yield ")" if part is None else escape(part) if isinstance(part, str) else "@"


def show(lines: Iterable[Message], pointers: "History[Target]") -> "tuple[str, History[Target]]":
    """The screen for some messages, a line each, and the reader's pointers with those shown added."""
    screen = []
    for message in lines:
        line: list[str] = []
        for part in message.parts:
            if isinstance(part, str):
                runs_on = bool(line) and part[:1].isascii() and part[:1].isdigit()  # As in `#1\0`, not `#10`.
                line.append("\\" * runs_on + escape(part))
            else:
                line.append(f"{sigil(part)}{len(pointers)}")
                pointers = pointers.add(part)
        screen.append("".join(line))
    return "\n".join(screen), pointers


def sigil(target: Target) -> str:
    return "#" if isinstance(target, Message) else "@"
