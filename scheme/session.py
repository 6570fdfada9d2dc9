"""Expressions run one after another, each with fresh fuel, with definitions that last."""

from collections.abc import Callable, Iterator

from scheme.core.analyser import Analyser
from scheme.core.data import MANY, Failure, make_list
from scheme.core.expander import Expander
from scheme.core.machine import Machine, top_frame
from scheme.core.meter import Meter
from scheme.core.printer import write
from scheme.library.control import result_of_failure
from scheme.library.setting import Setting
from scheme.library.standard import STANDARD
from scheme.limits import DEFAULT_FUEL, MAX_PRINTED_CHARS, MAX_SCRIPT_CHARS
from scheme.reader import Reader
from scheme.trace import Output


class Session:
    """`on_output` is given whatever an expression has printed, before its result."""

    def __init__(
        self, fuel: int = DEFAULT_FUEL, seed: int = 0, on_output: Callable[[str], object] | None = None
    ) -> None:
        self._fuel = fuel
        self._on_output = on_output
        self._frame = top_frame(STANDARD.copy())
        self._setting = Setting([seed], [])

    def run(self, text: str, filename: str = "<input>") -> Iterator[str]:
        """A line `(remaining value)` for each expression. Raises `ReadError` before any is run."""
        expressions = [datum for datum, _ in Reader(text, filename, MAX_SCRIPT_CHARS).data()]
        return map(self._line, expressions)

    def _line(self, expression: object) -> str:
        self._setting.watcher = output = Output()
        result = self._result(expression)
        if output.text and self._on_output:
            self._on_output(output.text)
        return write(result, MAX_PRINTED_CHARS)

    def _result(self, expression: object) -> object:
        machine = Machine(self._fuel, self._setting)
        try:
            node = Analyser().analyse(Expander(Meter(MANY), []).top_level(expression))
            value = machine.finish(node, self._frame)
        except Failure as failure:
            return result_of_failure(failure)
        return make_list([float(machine.fuel), value])
