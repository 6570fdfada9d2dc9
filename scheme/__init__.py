"""The language that tournament programs are written in. Nothing here does I/O.

>>> from scheme import Session
>>> list(Session(fuel=100).run("(car '(C D))"))
['(96 C)']
"""

from scheme.build import COMPILED
from scheme.check import Finding, check_program
from scheme.limits import DEFAULT_FUEL, LANGUAGE_VERSION, LANGUAGE_VERSIONS, MAX_ENTRY_CHARS, MAX_FUEL
from scheme.program import Program, read_program
from scheme.reader import ReadError
from scheme.session import Session
from scheme.trace import describe_step

__all__ = [
    "COMPILED",
    "DEFAULT_FUEL",
    "LANGUAGE_VERSION",
    "LANGUAGE_VERSIONS",
    "MAX_ENTRY_CHARS",
    "MAX_FUEL",
    "Finding",
    "Program",
    "ReadError",
    "Session",
    "check_program",
    "describe_step",
    "read_program",
]
