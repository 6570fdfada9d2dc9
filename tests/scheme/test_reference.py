"""The evaluator against Darius Bacon's transparent-dilemma.

`reference-runs.jsonl` holds what that interpreter returned for 600 generated expressions, under Gambit 4.9.3.
"""

import json
from pathlib import Path

import pytest

from scheme import Session
from tests.scheme.running import line, play, value

RUNS = [
    json.loads(line) for line in Path(__file__).with_name("reference-runs.jsonl").read_text().splitlines()
]


@pytest.mark.slow
def test_every_reference_run_matches_in_value_and_fuel():
    assert len(RUNS) == 600
    for run in RUNS:
        (line,) = Session(run["fuel"]).run(run["expr"])
        if run["value"] == "error":
            assert line.startswith('(0 (error "'), run
        else:
            assert line == f"({run['remaining']} {run['value']})", run


def test_programs_are_handed_source():
    side = play("(lambda (me them) (if (equal? (car them) 'lambda) 'C 'D))").a
    assert side.move == "C"


def test_negative_fuel_is_an_error():
    assert line("(run -1000000 1 (global-environment))") == (
        '(0 (error "run: expects fuel from 0 up, got -1000000"))'
    )


def test_fuel_that_was_never_granted_is_not_charged():
    assert line("(run 1000000 1 (global-environment))", 100) == "(91 (91 1))"


def test_quoted_data_is_not_rewritten():
    assert value("'(let ((x 1)) x)") == "(let ((x 1)) x)"
    assert value("(expand ''(let ((x 1)) x))") == "(quote (let ((x 1)) x))"


def test_an_argument_too_many_is_an_error():
    assert value("((lambda (x) x) 1 2)") == '(error "lambda: expects 1 argument, got 2")'


def test_a_body_gives_its_last_value():
    assert value("((lambda () 'D 'C))") == "C"


def test_comparing_huge_trees_runs_out_of_fuel():
    grow = "(define (grow n x) (if (< n 1) x (grow (- n 1) (cons x x))))"
    assert line(f"{grow} (equal? (grow 40 1) (grow 40 1))") == "(0 exhausted)"
