"""Runs a pattern's instructions by backtracking, but never takes one choice twice at one place in the text.

So a search takes at most as many steps as the pattern's size times the text's length, or the square of that
length with lookarounds. Each step is an item. Python's `re` has neither that bound nor a count of its work.
"""

from typing import Any

from scheme.core.machine import Machine
from scheme.racket.patterns import DONE, EDGE, EITHER, JUMP, MARK, SET, TEXT, Code, Pattern

Spans = list[tuple[int, int] | None]

_STEPS_PER_CHARGE = 64


class Search:
    """Searches of one text, between `first` and `last`."""

    def __init__(self, m: Machine, pattern: Pattern, text: str, first: int, last: int) -> None:
        self._m, self._pattern, self._text, self._first, self._last = m, pattern, text, first, last
        self._looked: dict[tuple[int, int], Any] = {}
        self._steps = 0

    def find(self, start: int) -> Spans | None:
        """Where the first match from here on lies, and then each of its groups."""
        tried: set[int] = set()
        marks = None
        while marks is None and start <= self._last:
            marks = self._run(self._pattern.code, start, tried, None)
            start += 1
        self._m.charge(self._steps + self._pattern.groups)
        self._steps = 0
        return None if marks is None else self._spans(marks)

    def _spans(self, marks: Any) -> Spans:
        places: dict[int, int] = {}
        while marks:
            slot, place, marks = marks
            places.setdefault(slot, place)
        slots = range(0, 2 * self._pattern.groups, 2)
        return [(places[slot], places[slot + 1]) if slot + 1 in places else None for slot in slots]

    def _run(self, code: Code, start: int, tried: set[int], end: int | None) -> Any:
        """The marks of the first way through, as a chain of (slot, place, earlier), or None."""
        text, last = self._text, self._last
        choices: list[tuple[int, int, Any]] = [(0, start, ())]
        while choices:
            at, place, marks = choices.pop()
            while marks is not None:
                self._steps += 1
                if self._steps >= _STEPS_PER_CHARGE:
                    self._m.charge(self._steps)
                    self._steps = 0
                step = code[at]
                kind = step[0]
                if kind == TEXT:
                    if place == last or text[place] != step[1]:
                        break
                    place += 1
                elif kind == SET:
                    if place == last or not self._is_in(text[place], *step[1:]):
                        break
                    place += 1
                elif kind == EITHER:
                    if (state := place * len(code) + at) in tried:
                        break
                    tried.add(state)
                    choices.append((at + step[2], place, marks))
                    at += step[1] - 1
                elif kind == JUMP:
                    at += step[1] - 1
                elif kind == MARK:
                    marks = step[1], place, marks
                elif kind == DONE:
                    if end in (None, place):
                        return marks
                    break
                elif kind == EDGE:
                    marks = marks if self._is_edge(step[1], place) else None
                else:
                    marks = self._look(place, marks, *step[1:])
                at += 1
        return None

    def _is_in(self, found: str, ranges: list[tuple[str, str]], is_negated: bool, any_case: bool) -> bool:
        other = found.swapcase() if any_case and found.isascii() else found
        self._steps += len(ranges)
        return any(low <= found <= high or low <= other <= high for low, high in ranges) != is_negated

    def _is_edge(self, edge: str, place: int) -> bool:
        before = self._text[place - 1] if place > self._first else ""
        after = self._text[place] if place < self._last else ""
        if edge in "bB":
            return (_is_wordy(before) != _is_wordy(after)) == (edge == "b")
        return (before if edge[0] == "^" else after) in ("", "\n" * edge.endswith("m"))

    def _look(self, place: int, marks: Any, code: Code, is_behind: bool, is_wanted: bool) -> Any:
        if (id(code), place) not in self._looked:
            tried: set[int] = set()
            starts = range(place, max(self._first, place - len(code)) - 1, -1) if is_behind else [place]
            runs = (self._run(code, start, tried, place if is_behind else None) for start in starts)
            self._looked[id(code), place] = next((each for each in runs if each is not None), None)
        found = self._looked[id(code), place]
        if (found is not None) != is_wanted:
            return None
        inner = []
        while found:
            inner.append(found[:2])
            found = found[2]
        self._steps += len(inner)
        for slot, where in reversed(inner):
            marks = slot, where, marks
        return marks


def _is_wordy(found: str) -> bool:
    return found == "_" or (found.isascii() and found.isalnum())
