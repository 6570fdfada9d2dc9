"""The global environment that every move starts in. Importing the modules here declares their names."""

# ruff: noqa: F401
from scheme import proofs
from scheme.core.data import MANY, make_list
from scheme.core.environment import NAMES, from_list
from scheme.core.meter import Meter
from scheme.library import control, folds, lists, numbers, output, simulation, text
from scheme.racket import functions, loops, namespaces, regexps, seeds, threads

# In order of name, since a program can see the order.
_BINDINGS = [make_list([name, name.standard]) for name in sorted(NAMES, key=lambda name: name.name)]
STANDARD = from_list(Meter(MANY), make_list(_BINDINGS))
