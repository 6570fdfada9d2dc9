"""Declaring the names of the standard environment, and those that version 2 adds."""

from collections.abc import Callable
from typing import TypeVar

from scheme.core.data import Signature, intern
from scheme.core.environment import ADDED, NAMES
from scheme.core.machine import Direct, Primitive
from scheme.core.operations import OPERATIONS

_Function = TypeVar("_Function", bound=Callable[..., object] | Direct)

# A name with an operation has a bit of its own, so rebinding another name does not slow it. The rest share 1.
_BITS = {name: 2 << place for place, name in enumerate(OPERATIONS)}


def constant(name: str, value: object) -> None:
    symbol = intern(name)
    symbol.standard, symbol.bit = value, _BITS.get(name, 1)
    NAMES.append(symbol)


def procedure(names: str, least: int, most: int | None = None) -> Callable[[_Function], _Function]:
    """Declare a function of the machine and the arguments, under each of the names."""

    def declare(function: _Function) -> _Function:
        for name in names.split():
            constant(name, Primitive(Signature(name, least, most or least), function, OPERATIONS.get(name)))
        return function

    return declare


def added(names: str, least: int, most: int | None = None) -> Callable[[_Function], _Function]:
    """As `procedure`, for version 2."""

    def declare(function: _Function) -> _Function:
        for name in names.split():
            ADDED[intern(name)] = primitive(name, least, most or least, function)
        return function

    return declare


def primitive(name: str, least: int, most: int, function: Callable[..., object] | Direct) -> Primitive:
    """A procedure that no environment names."""
    return Primitive(Signature(name, least, most), function, None)
