"""The short form of `benchmarks.faults`: each kind of fault once."""

import pytest

from benchmarks import faults


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_work_ends_as_in_a_calm_run_through_every_kind_of_fault():
    outcome = faults.run(len(faults.FAULTS), seed=1, light=True)
    assert set(outcome.recoveries) == set(faults.FAULTS)
    assert outcome.stormy == outcome.calm
    assert outcome.acknowledged == outcome.calm.human_steps > 0
    assert (outcome.miscounted, outcome.wrong_answers) == (0, 0)
