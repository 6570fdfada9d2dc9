"""Declaring the names of the standard environment."""

from collections.abc import Callable
from typing import Any, TypeVar

from scheme.core.data import Signature, Symbol, intern
from scheme.core.machine import Machine, Primitive
from scheme.core.nodes import Routine, Steps

_Function = TypeVar("_Function", bound=Callable[..., object])

NAMES: list[Symbol] = []


def constant(name: str, value: object) -> None:
    NAMES.append(intern(name))
    NAMES[-1].standard = value


def procedure(names: str, least: int, most: int | None = None) -> Callable[[_Function], _Function]:
    """Declare a function of the machine and the arguments, under each of the names."""

    def declare(function: _Function) -> _Function:
        for name in names.split():
            constant(name, Primitive(Signature(name, least, most or least), function))
        return function

    return declare


def routine(names: str, least: int, most: int | None = None) -> Callable[[Callable[..., Steps]], None]:
    """Declare a generator that calls procedures. It must do all its charging before its first call."""

    def declare(generator: Callable[..., Steps]) -> None:
        @procedure(names, least, most)
        def start(m: Machine, *arguments: Any) -> object:
            return m.jump(Routine(m.doing, generator(m, *arguments)), m.frame)

    return declare
