"""Both models, against cases with closed forms."""

import numpy as np
import pytest

from scheme.tournament.dynamics import REPLICATOR_STEP, SELECTION, moran, replicator


def test_a_constant_advantage_grows_logistically():
    shares = replicator(np.array([[5, 5], [3, 3]]), 20, start=[0.1, 0.9])[:, 0]
    time = np.arange(21) * REPLICATOR_STEP
    assert shares == pytest.approx(1 / (1 + 9 * np.exp(-time)), abs=1e-6)


def test_hawks_settle_at_value_over_cost():
    value, cost = 2, 5
    scores = np.array([[(value - cost) / 2, value], [0, value / 2]])
    assert replicator(scores, 300)[-1, 0] == pytest.approx(value / cost, abs=1e-4)


def test_rock_paper_scissors_keeps_the_product_of_its_shares():
    shares = replicator(np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]), 200, start=[0.5, 0.3, 0.2])
    assert shares.prod(axis=1) == pytest.approx(0.03, rel=0.01)
    assert np.ptp(shares[:, 0]) > 0.2


def test_equal_scores_change_nothing():
    assert replicator(np.zeros((4, 4)), 3) == pytest.approx(0.25)


def _chance_to_take_over(scores, mutants, size):
    """The formula for a birth-death chain, with nobody playing against themselves."""
    (a, b), (c, d) = 1 - SELECTION + SELECTION * (scores - scores.min()) / (np.ptp(scores) or 1)
    i = np.arange(1, size)
    terms = np.cumprod([1, *((c * i + d * (size - i - 1)) / (a * (i - 1) + b * (size - i)))])
    return terms[:mutants].sum() / terms.sum()


@pytest.mark.parametrize(
    ("scores", "mutants", "known"),
    [
        ([[1, 1], [1, 1]], 2, 2 / 6),  # Drift alone: the share at the start.
        ([[1, 1], [0, 0]], 1, (1 - 0.1) / (1 - 0.1**6)),  # A constant relative fitness of 10.
        ([[4, 0], [7, 1]], 5, None),  # The dilemma.
        ([[0, 3], [2, 0]], 1, None),  # Here it matters that nobody plays against themselves.
    ],
)
def test_the_chance_to_take_over_is_the_formulas(scores, mutants, known):
    scores, size, runs = np.array(scores, float), 6, 1200
    expected = _chance_to_take_over(scores, mutants, size)
    assert known is None or expected == pytest.approx(known)
    wins = sum(moran(scores, [mutants, size - mutants], 10_000, seed)[-1, 0] == size for seed in range(runs))
    assert wins / runs == pytest.approx(expected, abs=3.5 * (expected * (1 - expected) / runs) ** 0.5)


def test_the_moran_process_is_seeded_and_keeps_its_size():
    scores = np.array([[4, 0, 4], [7, 1, 1], [4, 1, 4]])
    history = moran(scores, [20] * 3, 5, seed=3)
    assert history.tolist() == moran(scores, [20] * 3, 5, seed=3).tolist()
    assert history.tolist() != moran(scores, [20] * 3, 5, seed=4).tolist()
    assert history.sum(axis=1).tolist() == [60] * 6
