"""A population of the programs, evolving under a payoff matrix.

`scores[i, j]` is what program i earns against program j. Both models first scale it to lie from 0 to 1, so
that neither depends on the unit or the zero of the payoffs.
"""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scheme.tournament.tally import Floats

REPLICATOR_STEP = 0.5  # In units of time.
SELECTION = 0.9  # How much of an individual's fitness comes from its scores, in the Moran process.


def replicator(scores: Floats, steps: int, start: Sequence[float] | None = None) -> NDArray[np.float64]:
    """Each program's share at the start (by default equal) and after each step of the replicator equation.

    A share grows at the rate by which its program outscores the population: dx/dt = x (Ax - x·Ax). The
    midpoint method is applied to the logarithms of the shares, which keeps them positive.
    """
    scaled = _scaled(scores)
    logarithms = np.zeros(len(scaled)) if start is None else np.log(start)
    history = [_shares(logarithms)]

    def earnings(shares: NDArray[np.float64]) -> Floats:
        # Shares too small to matter are dropped: arithmetic on subnormal floats is very slow.
        return scaled @ np.where(shares > 1e-20, shares, 0).astype(np.float32)

    for _ in range(steps):
        halfway = _shares(logarithms + REPLICATOR_STEP / 2 * earnings(history[-1]))
        logarithms = logarithms + REPLICATOR_STEP * earnings(halfway)
        history.append(_shares(logarithms))
    return np.array(history)


def moran(scores: Floats, counts: Sequence[int], generations: int, seed: int) -> NDArray[np.int64]:
    """Each program's head count at the start and after each generation, until one program is left.

    In a step, one individual is chosen in proportion to its fitness, and its copy replaces one chosen evenly.
    Fitness is `1 - SELECTION + SELECTION * (mean scaled score against all the others)`. A generation has as
    many steps as there are individuals.
    """
    fitness = (1 - SELECTION + SELECTION * _scaled(scores)).data
    population = [program for program, count in enumerate(counts) for _ in range(count)]
    history = [np.array(counts)]
    draw = random.Random(seed).random
    size = len(population)
    while len(history) <= generations and history[-1].max() < size:
        for _ in range(size):
            # Accepting a candidate by one random encounter picks it in proportion to its mean over all.
            while True:
                parent = int(draw() * size)
                other = parent - 1 - int(draw() * (size - 1))  # Counts backwards, around the end.
                if draw() < fitness[population[parent], population[other]]:
                    break
            population[int(draw() * size)] = population[parent]
        history.append(np.bincount(population, minlength=len(counts)))
    return np.array(history)


def _scaled(scores: Floats) -> Floats:
    scaled = np.subtract(scores, scores.min(), dtype=np.float32)
    scaled /= scaled.max() or 1
    return np.asarray(scaled)


def _shares(logarithms: NDArray[np.float64]) -> NDArray[np.float64]:
    weights = np.exp(logarithms - logarithms.max())
    return np.asarray(weights / weights.sum())
