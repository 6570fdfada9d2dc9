"""Printing. It goes to whoever watches the move, and costs the same whether anyone does or not."""

import re
from typing import Any

from scheme.core.data import MANY, VOID, String, string
from scheme.core.machine import Machine
from scheme.core.printer import unfold
from scheme.library.registry import procedure

_DIRECTIVE = re.compile("(~.?)", re.DOTALL)
_LITERALS = {"~n": "\n", "~%": "\n", "~~": "~"}
_DISPLAYS = {"~a": True, "~s": False, "~v": False, "~e": False}

_Pieces = list[tuple[object, bool]]  # Each is a value, and whether it is displayed and not written.
_NEWLINE = (string("\n"), True)


def _print(m: Machine, pieces: _Pieces) -> object:
    watcher = m.setting.watcher
    for value, display in pieces:
        if room := watcher.room():
            watcher.output(unfold(value, room, display))
    return VOID


def _fill(m: Machine, template: object, values: tuple[Any, ...]) -> _Pieces:
    m.charge(len(m.text(template)))
    pieces: _Pieces = []
    used = 0
    for part in filter(None, _DIRECTIVE.split(m.text(template))):
        if part[0] != "~" or part.lower() in _LITERALS:
            pieces.append((string(_LITERALS.get(part.lower(), part)), True))
        elif part.lower() in _DISPLAYS:
            pieces += [(value, _DISPLAYS[part.lower()]) for value in values[used : used + 1]]
            used += 1
        else:
            raise m.wrong("the directives ~a, ~s, ~v, ~n and ~~", string(part))
    if used != len(values):
        raise m.wrong(f"a template with a directive for each of its {len(values)} values", template)
    return pieces


@procedure("display", 1)
def _display(m: Machine, value: object) -> object:
    return _print(m, [(value, True)])


@procedure("displayln", 1)
def _display_line(m: Machine, value: object) -> object:
    return _print(m, [(value, True), _NEWLINE])


@procedure("write", 1)
def _write(m: Machine, value: object) -> object:
    return _print(m, [(value, False)])


@procedure("newline", 0)
def _newline(m: Machine) -> object:
    return _print(m, [_NEWLINE])


@procedure("printf", 1, MANY)
def _printf(m: Machine, template: object, *values: object) -> object:
    return _print(m, _fill(m, template, values))


@procedure("format", 1, MANY)
def formatted(m: Machine, template: object, *values: object) -> String:
    texts = []
    for value, display in _fill(m, template, values):
        texts.append(unfold(value, m.affordable(), display))
        m.charge(len(texts[-1]))
    return string("".join(texts))
