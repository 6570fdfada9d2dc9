"""Converts between plain text and HCH's syntax. No other module does so.

Plain text is a `str`, in which every character stands for itself. `Syntax` is the text of a screen, a message
or a command inside HCH: there `#1` is a pointer, brackets mark a sub-message, and a backslash escapes.
`escape` goes one way and `unescape` the other, and mypy refuses either one for text of the wrong type.

The patterns below are the only description of the syntax. `hch.grammar` builds its parser from them, and the
work page is sent them as `PATTERNS`, so they use only what Python and JavaScript read alike.
"""

import re
from collections.abc import Container, Iterator
from typing import overload

from hch.reading import ShownPointer

VERBS = {"view": "view", "ask": "ask", "reply": "reply", "return": "reply", "reflect": "reflect"}
"""The command that each word stands for."""

NAME = r"[#@][0-9]+"
POINTER = rf"({NAME})(?:\\(?=[0-9]))?"  # A backslash parts a pointer from a digit that follows it.
ESCAPE = r"\\([\\()#@n])"
SPECIAL = r"[()\n]|[#@](?=[0-9])|\\(?=[\\()#@n0-9\n]|(?![\s\S]))"
"""What needs a backslash in plain text. That is only what could be misread, so `C#` needs none."""

VERB_END = r"(?![^\s#@$(])"
COMMAND = rf"({'|'.join(VERBS)}){VERB_END}((?:[@$][0-9]+)*)\s*([\s\S]*)"
"""A command's verb, its options such as `@2` or `$10`, and the rest. The verb may be in any letter case."""

PATTERNS = {
    "verbs": VERBS,
    "name": NAME,
    "pointer": POINTER,
    "escape": ESCAPE,
    "special": SPECIAL,
    "command": COMMAND,
}

_SPECIAL, _ESCAPE, _NAME = map(re.compile, (SPECIAL, ESCAPE, NAME))
_ESCAPE_OR_POINTER = re.compile(f"{ESCAPE}|{POINTER}")
_COMMAND = re.compile(COMMAND, re.IGNORECASE)


class Syntax(str):
    """Text in HCH's syntax. Slicing or joining gives an ordinary `str`, which must be marked again."""

    __slots__ = ()


@overload
def escape(text: Syntax) -> None: ...  # type: ignore[overload-overlap]
@overload
def escape(text: str) -> Syntax: ...
def escape(text: str) -> Syntax | None:
    """Write plain text so that it stands for itself in a message or a command."""
    # The first overload makes mypy report any use of the result when the text is `Syntax` already.
    return Syntax(_SPECIAL.sub(lambda found: "\\n" if found[0] == "\n" else "\\" + found[0], text))


def unescape(written: Syntax) -> str:
    """Give a screen, message or command as people read it, with pointers and sub-messages as they stand."""
    return "".join(map(str, pieces(written))) if "\\" in written else str(written)


def as_plain(text: str) -> str:
    """Unescape text if it is `Syntax`. This is for values that may be of either type, as on a page."""
    return unescape(text) if isinstance(text, Syntax) else text


def read_escapes(run: str) -> str:
    """Give the plain text of a stretch of syntax that has no pointers."""
    return _ESCAPE.sub(lambda found: "\n" if found[1] == "n" else found[1], run)


def pieces(written: Syntax) -> Iterator[str | ShownPointer]:
    """Split syntax into its pointers and the plain text between them. Brackets count as text."""
    start = 0
    for found in _ESCAPE_OR_POINTER.finditer(written):
        if found[2]:
            if start < found.start():
                yield read_escapes(written[start : found.start()])
            yield ShownPointer(found[2])
            start = found.end()
    if start < len(written):
        yield read_escapes(written[start:])


def pointers_in(written: Syntax) -> list[str]:
    """List the names of the pointers in some syntax, in order."""
    return [each.pointer for each in pieces(written) if isinstance(each, ShownPointer)]


def escape_around(text: str, pointers: Container[str]) -> Syntax:
    """Escape plain text, except for the names in `pointers`, which stay pointers."""
    written, start = [], 0
    for found in _NAME.finditer(text):
        if found[0] in pointers:
            written += [escape(text[start : found.start()]), Syntax(found[0])]
            start = found.end()
    return Syntax("".join([*written, escape(text[start:])]))


def split_command(text: str) -> tuple[str, str, str] | None:
    """Split text into a command's verb, its options and the rest. Give None if it begins with no verb."""
    found = _COMMAND.fullmatch(text.strip())
    verb = VERBS.get(found[1].lower()) if found else None
    return (verb, found[2], found[3]) if found and verb else None


def action_from_plain(text: str, pointers: Container[str]) -> Syntax:
    """Write an action that somebody gave in plain text, such as `reply (0, 0)`, in HCH's syntax.

    Only the verb and the names in `pointers` have a meaning. Text with no verb is a reply. A reply runs to
    the end of the text, and an ask to the next line that begins with `ask`.
    """
    verb, options, rest = split_command(text) or ("reply", "", text.strip())
    if verb in ("view", "reflect"):
        return Syntax(text.strip())
    if verb == "reply":
        return Syntax(f"reply {escape_around(f'{options} {rest}'.strip(), pointers)}")
    asks = [[options, rest.partition("\n")[0]]]
    for line in rest.split("\n")[1:]:
        if (command := split_command(line)) and command[0] == "ask":
            asks.append(list(command[1:]))
        else:
            asks[-1][1] += f"\n{line}"
    return Syntax("\n".join(f"ask{to} {escape_around(each.strip(), pointers)}" for to, each in asks))
