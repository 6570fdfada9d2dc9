"""What a move did: whom it simulated, with what fuel and outcome, and what it printed.

A trace is a flat list of steps in the order of the tree, each a dictionary with its `kind` and `indent`.
It has a bounded size: simulations that are too deep or too many are counted in steps of the kind `omitted`.
"""

from typing import Any

from scheme.core.data import NIL, Pair
from scheme.core.printer import clip, show, write
from scheme.core.syntax import QUOTE
from scheme.library.setting import Watcher
from scheme.limits import MAX_MESSAGE_CHARS, MAX_OUTPUT_CHARS

MAX_TRACE_DEPTH = 8
MAX_TRACE_STEPS = 100  # Of simulations, and as many of output.

Step = dict[str, Any]


class Output(Watcher):
    """Keeps what is printed, up to the cap."""

    def __init__(self) -> None:
        self.text = ""

    def room(self) -> int:
        return max(0, MAX_OUTPUT_CHARS + 1 - len(self.text))

    def output(self, text: str) -> None:
        self.text = clip(self.text + text, MAX_OUTPUT_CHARS)


class Tracer(Output):
    def __init__(self, me: object, them: object) -> None:
        super().__init__()
        self.steps: list[Step] = []
        self._names = {id(them): "them", id(me): "me"}
        self._running: list[Step | None] = []  # None for a run that is omitted.
        self._counts = {"run": 0, "output": 0}

    def enter(self, expression: object, fuel: int) -> None:
        self._running.append(self._simulation(expression, fuel))

    def evaluate(self, expression: object) -> None:
        self._simulation(expression, None)

    def leave(self, result: Any) -> None:
        if step := self._running.pop():
            step["used"] = step["fuel"] - int(result.car)
            step["value"] = write(result.cdr.car, MAX_MESSAGE_CHARS)

    def output(self, text: str) -> None:
        if not text:
            return
        before = len(self.text)
        super().output(text)
        last = self.steps[-1] if self.steps else {}
        ended = (
            last.get("kind") != "output" or last["indent"] != self._indent() or last["text"].endswith("\n")
        )
        if ended and self._counts["output"] < MAX_TRACE_STEPS:
            self._counts["output"] += 1
            self._add("output", text="")
        next(step for step in reversed(self.steps) if step["kind"] == "output")["text"] += self.text[before:]

    def _simulation(self, expression: object, fuel: int | None) -> Step | None:
        depth = len(self._running) + 1
        if depth <= MAX_TRACE_DEPTH and self._counts["run"] < MAX_TRACE_STEPS:
            self._counts["run"] += 1
            return self._add("run", fuel=fuel, **self._cast(expression))
        if self.steps[-1]["kind"] != "omitted":
            self._add("omitted", count=0, deepest=0)
        self.steps[-1]["count"] += 1
        self.steps[-1]["deepest"] = max(self.steps[-1]["deepest"], depth)
        return None

    def _add(self, kind: str, **fields: object) -> Step:
        self.steps.append({"kind": kind, "indent": self._indent(), **fields})
        return self.steps[-1]

    def _indent(self) -> int:
        return min(len(self._running), MAX_TRACE_DEPTH)

    def _cast(self, expression: object) -> Step:
        """Who is simulated against whom, if the expression is a program or a call of one."""
        parts: list[object] = []
        rest = expression
        while type(rest) is Pair and len(parts) < 3:
            parts.append(rest.car)
            rest = rest.cdr
        is_call = rest is NIL and len(parts) > 1 and type(parts[0]) is Pair
        if id(expression) in self._names or not is_call:
            return {"program": self._name(expression), "against": None}
        return {"program": self._name(parts[0]), "against": self._name(_unquoted(parts[-1]))}

    def _name(self, datum: object) -> dict[str, str]:
        return {"side": self._names[id(datum)]} if id(datum) in self._names else {"code": show(datum)}


def _unquoted(datum: object) -> object:
    if type(datum) is Pair and datum.car is QUOTE.symbol and type(datum.cdr) is Pair:
        return datum.cdr.car
    return datum


def describe_step(step: Step, me: str = "me", them: str = "them") -> str:
    """A step as one line, with these names for the side that moves and for its opponent."""
    if step["kind"] == "output":
        printed = step["text"].removesuffix("\n")
        return "prints: " + "".join(each if each.isprintable() else ascii(each)[1:-1] for each in printed)
    if step["kind"] == "omitted":
        plural = "s" * (step["count"] != 1)
        return f"... {step['count']:,} more simulation{plural}, to depth {step['deepest']:,}"
    sides = {"me": me, "them": them}
    cast = [part for part in (step["program"], step["against"]) if part]
    who = " against ".join(part["code"] if "code" in part else sides[part["side"]] for part in cast)
    if step["fuel"] is None:
        return f"evaluates {who}"
    return f"runs {who} with {step['fuel']:,} fuel: {step['value']}, using {step['used']:,}"
