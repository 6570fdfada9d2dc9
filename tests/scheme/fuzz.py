"""Fuzzers, outside the test suite: `python -m tests.scheme.fuzz TARGET [libFuzzer's arguments]`.

They run the plain evaluator, whose branches atheris can follow.
"""

import os
import sys

import atheris

os.environ["PARLEY_SCHEME"] = "plain"

with atheris.instrument_imports(include=["scheme"]):
    from scheme import ReadError, Session, check_program, describe_step, read_program
    from scheme.core.data import MANY
    from scheme.core.environment import NAMES
    from scheme.core.printer import write
    from scheme.core.syntax import KEYWORDS
    from scheme.tournament.match import play_match
    from tests.scheme.generate import ODD_VALUES, program

WORDS = [name.name for name in NAMES]
KEYWORD_NAMES = [str(keyword) for keyword in KEYWORDS]
ATOMS = [*ODD_VALUES.replace("'(1 . 2) '((a 1))", "").split(), "x", "y", "me", "them", "()"]


def reader(data):
    """Any bytes are refused, or else give a datum that is printed and read back the same."""
    try:
        read = read_program(data.decode(errors="replace"))
    except ReadError:
        return
    assert read_program(write(read.source, MANY)).digest == read.digest
    check_program(read)


def evaluator(data):
    """A generated program that finishes ends the same with more fuel."""
    text = program(atheris.FuzzedDataProvider(data).PickValueInList, depth=3)
    (left, ending), (more, again) = (next(Session(fuel).run(text))[1:].split(" ", 1) for fuel in (1000, 1500))
    assert 0 <= int(left) < 1000
    assert left == "0" or (int(more), again) == (int(left) + 500, ending), text


def soup(data):
    """Any tree of the language's words is checked, played and traced, with no failure but its own."""
    choices = atheris.FuzzedDataProvider(data)
    pick = choices.PickValueInList

    def tree(depth):
        if depth == 0 or not choices.remaining_bytes():
            return pick(ATOMS)
        kind = pick(["atom", "word", "form", "call", "list", "dotted", "quoted"])
        if kind in ("atom", "word"):
            return pick(ATOMS if kind == "atom" else WORDS + KEYWORD_NAMES)
        if kind == "quoted":
            return pick(["'", "`", ",", ",@"]) + tree(depth - 1)
        head = pick(KEYWORD_NAMES) if kind == "form" else pick(WORDS) if kind == "call" else tree(depth - 1)
        parts = " ".join(tree(depth - 1) for _ in range(pick([0, 1, 2, 3, 4])))
        return f"({head} {parts}{' . x' if kind == 'dotted' else ''})"

    entry = read_program(f"(lambda (me them) (define x 2) (define y '(1 2)) {tree(5)})")
    check_program(entry)
    for side in play_match(entry, entry, fuel=500, trace=True):
        assert 0 < side.fuel_used <= 500
        assert all(describe_step(step).encode() for step in side.trace)


if __name__ == "__main__":
    atheris.Setup(
        [sys.argv[0], *sys.argv[2:]], {each.__name__: each for each in (reader, evaluator, soup)}[sys.argv[1]]
    )
    atheris.Fuzz()
