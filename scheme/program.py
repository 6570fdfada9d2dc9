"""A tournament program: read once, and analysed once, when it first plays."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from scheme.core.analyser import Analyser
from scheme.core.data import MANY, NIL, Pair, SchemeError, Symbol, intern, make_list
from scheme.core.expander import Expander, Known
from scheme.core.meter import Meter
from scheme.core.printer import write
from scheme.core.syntax import DEFINE
from scheme.host import hold_collector, release_collector
from scheme.limits import MAX_ENTRY_CHARS
from scheme.reader import Reader


@dataclass(frozen=True)
class Program:
    text: str = field(repr=False)
    filename: str
    digest: str  # Of the source as data, so layout and comments do not change it.
    source: object = field(repr=False, compare=False)  # What both sides of a match are given.

    @cached_property
    def analysis(self) -> Known | str:
        """The source ready to run, or else its syntax error."""
        expander = Expander(Meter(MANY), [])
        was_on = hold_collector()
        try:
            node = Analyser().analyse(expander.expression(self.source))
        except SchemeError as error:
            return str(error)
        finally:
            release_collector(was_on)
        return Known(self.source, node, expander.core_pairs, expander.derived_pairs)


def read_program(text: str, filename: str = "<program>") -> Program:
    """Raises `ReadError` unless the text is one expression, with perhaps some definitions before it."""
    source = read_source(Reader(text, filename, MAX_ENTRY_CHARS))
    return Program(text, filename, hashlib.sha256(write(source, MANY).encode()).hexdigest(), source)


def read_source(reader: Reader) -> object:
    """An entry as one expression: with definitions, `(let () definition ... expression)`."""
    forms = list(reader.data())
    if not forms:
        raise reader.error("there is no program here; write one such as (lambda (me them) 'C)", 0)
    for form, offset in forms[:-1]:
        if not _is_definition(form):
            raise reader.error("only definitions may come before the last expression, the program", offset)
    last, offset = forms[-1]
    if _is_definition(last):
        raise reader.error("the file ends with a definition; add the program, or its name, after it", offset)
    return last if len(forms) == 1 else make_list([intern("let"), NIL, *(form for form, _ in forms)])


def _is_definition(form: object) -> bool:
    return type(form) is Pair and type(form.car) is Symbol and form.car.keyword is DEFINE
