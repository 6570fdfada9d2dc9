"""What holds for any program and any datum."""

import itertools
import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scheme import ReadError, Session
from scheme.core.data import MANY, NIL, SchemeError, intern, make_char, make_list, prepend, string
from scheme.core.environment import NAMES
from scheme.core.machine import Direct, Machine
from scheme.core.operations import OPERATIONS
from scheme.core.printer import write
from scheme.library.lists import is_equal
from scheme.reader import Reader
from tests.scheme.generate import ODD_CALLS, concurrent_program, programs
from tests.scheme.running import line, value

PROGRAMS = programs(300)
FUELS = (37, 400, 20_000)

_IN_PLAIN_PYTHON = """
import json, sys
import scheme
from scheme.core import analyser, environment, machine
assert not scheme.COMPILED and machine.__file__.endswith(".py")
if sys.argv[1] == "without shortcuts":
    machine.HOST_DEPTH, analyser.NEAR_SLOTS = 1, -1
    for name in environment.NAMES:
        if isinstance(name.standard, machine.Primitive):
            name.standard.operation = None
print(json.dumps([list(scheme.Session(fuel).run(text))[-1] for text, fuel in json.load(sys.stdin)]))
"""


@pytest.fixture(scope="module")
def lines():
    return {(text, fuel): line(text, fuel) for text in PROGRAMS for fuel in FUELS}


@pytest.mark.slow
def test_the_programs_end_in_every_way(lines):
    ends = [each[:9] if each.startswith(("(0 (error", "(0 exhaus")) else "value" for each in lines.values()]
    assert ends.count("value") > 350
    assert ends.count("(0 exhaus") > 150
    assert ends.count("(0 (error") > 10


def test_fuel_left_is_less_than_fuel_given(lines):
    assert all(0 <= int(each[1:].split()[0]) < fuel for (_, fuel), each in lines.items())


@pytest.mark.slow
def test_a_finished_run_ends_the_same_with_more_fuel_and_needs_all_that_it_used(lines):
    """A program can read its fuel from what `run` returns, but these look only at the value."""
    for (text, fuel), each in lines.items():
        left, ending = each[1:].split(" ", 1)
        if left != "0" and "(run " not in text:
            assert line(text, fuel - int(left)) == f"(0 {ending}", text
            assert line(text, fuel - int(left) - 1) == "(0 exhausted)", text
        if left != "0":
            assert line(text, fuel + 1000) == f"({int(left) + 1000} {ending}", text


def in_plain_python(way, cases):
    command = [sys.executable, "-c", _IN_PLAIN_PYTHON, way]
    variables = os.environ | {"PARLEY_SCHEME": "plain"}
    return json.loads(subprocess.check_output(command, input=json.dumps(cases), env=variables, text=True))


@pytest.mark.parametrize("way", ["as it is", "without shortcuts"])
@pytest.mark.slow
def test_the_plain_evaluator_agrees_on_value_and_fuel(lines, way):
    assert dict(zip(lines, in_plain_python(way, list(lines)), strict=True)) == lines


@pytest.mark.slow
def test_the_plain_evaluator_agrees_on_odd_calls_of_every_procedure():
    cases = [(f"{ODD_CALLS}(outcomes {name.name})", 10**5) for name in NAMES]
    for case, plain in zip(cases, in_plain_python("as it is", cases), strict=True):
        assert line(*case) == plain


@pytest.mark.slow
def test_threads_take_the_same_turns_in_any_evaluator():
    cases = [(concurrent_program(seed), 40_000) for seed in range(120)]
    ended = 0
    for case, plain in zip(cases, in_plain_python("without shortcuts", cases), strict=True):
        assert line(*case) == plain, case
        if not plain.startswith("(0 "):
            left, *times = map(float, plain.replace("(", "").replace(")", "").split())
            assert times[0] * 1000 < 40_000 - left
            ended += 1
    assert ended > 60


SAMPLES = """0 1 -1 2 -7 2.5 1e15 +inf.0 +nan.0 #f a () (1) ((1)(2)(3)(4)) "abc" #\\a #\\b #\\A #\\λ
    (2.5|a|) ((a)(2.5)1) ((0).|a|)"""


def _by_its_function(primitive, arguments):
    if isinstance(primitive.function, Direct):
        return make_list(arguments)  # Of those, only `list` has an operation.
    return primitive.function(Machine(1000, None), *arguments)


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_gives_what_its_procedure_gives(name):
    primitive = intern(name).standard
    for count in filter(primitive.signature().accepts, (1, 2)):
        for texts in itertools.product(SAMPLES.split(), repeat=count):
            arguments = [datum for datum, _ in Reader(" ".join(texts), "samples", 100).data()]
            try:
                wanted = write(_by_its_function(primitive, arguments), 1000)
            except SchemeError as error:
                wanted = f"(error {write(string(name + str(error)), 1000)})"
            assert value(f"({name} '" + " '".join(texts) + ")") == wanted, texts


ATOMS = st.one_of(
    st.booleans(),
    st.floats(),
    st.integers(-1000, 1000).map(float),
    st.text().map(string),
    st.characters(codec="utf-8").map(ord).map(make_char),
    (st.text() | st.text("+-.01e/#|\\ifna")).map(intern),
    st.just(NIL),
)
DATA = st.recursive(ATOMS, lambda inner: st.builds(prepend, st.lists(inner), st.just(NIL) | inner))


@given(DATA)
@pytest.mark.slow
def test_reading_what_was_printed_gives_the_same_datum(datum):
    ((read, _),) = Reader(write(datum, MANY), "printed", MANY).data()
    assert is_equal(Machine(MANY, None), read, datum)


@given(st.text("()[]'`,@.#|;\\\"ax1 \n"))
def test_any_text_is_run_or_refused(text):
    try:
        assert all(each.startswith("(") for each in Session(100).run(text))
    except ReadError as error:
        assert 1 <= error.line <= text.count("\n") + 1
