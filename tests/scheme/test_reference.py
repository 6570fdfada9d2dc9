"""The evaluator against Darius Bacon's transparent-dilemma.

`reference-runs.jsonl` holds what that interpreter returned for 600 generated expressions, under Gambit 4.9.3.
"""

import json
from pathlib import Path

from scheme import Session

RUNS = [
    json.loads(line) for line in Path(__file__).with_name("reference-runs.jsonl").read_text().splitlines()
]


def test_every_reference_run_matches_in_value_and_fuel():
    assert len(RUNS) == 600
    for run in RUNS:
        (line,) = Session(run["fuel"]).run(run["expr"])
        if run["value"] == "error":
            assert line.startswith('(0 (error "'), run
        else:
            assert line == f"({run['remaining']} {run['value']})", run
