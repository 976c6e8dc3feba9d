"""A test on paired scores that stays valid however often one looks, and whenever one stops.

A gambler bets a fixed share of their wealth on one policy in every pair. If that policy is no
better, the wealth is not expected to grow, and by Ville's inequality it ever reaches 1/p with a
chance of at most p.
"""

import numpy as np

from zeta_ros.interface.pose import Array

LEVEL = 0.05
# The purse is split between bold bets, which find a large gap soon, and timid ones for small gaps.
BETS = np.array([0.05, 0.15, 0.35, 0.65, 0.95])
PURSES = np.array([0.05, 0.05, 0.15, 0.25, 0.5])
# A float holds the exponential of this, and of its negative.
_MOST_GROWTH = 700
_ROUNDS_AT_ONCE = 100


def p_values(differences: Array) -> Array:
    """Two-sided, after each round, for the first policy being the better.

    `differences` is (..., rounds, cells): the first's score less the second's. Looking only after
    whole rounds makes this a test of the mean over cells, also where the cells disagree.
    """
    most = np.maximum.accumulate(_wealth(_growth(differences).cumsum(axis=-1)), axis=-1)
    return np.minimum(1, 2 / most)


def rounds_to_win(differences: Array, level: float = LEVEL) -> Array:
    """The round after which the first policy is declared better, or infinity."""
    contests = differences.reshape(-1, *differences.shape[-2:])
    rounds, undecided = np.full(len(contests), np.inf), np.arange(len(contests))
    so_far: Array | float = 0.0
    # A plan simulates thousands of contests, of which most are won long before their last round.
    for first in range(0, contests.shape[1], _ROUNDS_AT_ONCE):
        growth = so_far + _growth(contests[undecided, first : first + _ROUNDS_AT_ONCE]).cumsum(-1)
        wins = 2 / _wealth(growth) <= level
        won = wins.any(axis=-1)
        rounds[undecided[won]] = first + 1 + wins[won].argmax(axis=-1)
        undecided, so_far = undecided[~won], growth[:, ~won, -1:]
    return rounds.reshape(differences.shape[:-2])


def _growth(differences: Array) -> Array:
    """The logarithm of what each round multiplies each purse by: (bets, ..., rounds)."""
    return np.log1p(np.multiply.outer(BETS, differences)).sum(axis=-1)


def _wealth(growth: Array) -> Array:
    return np.einsum("b,b...", PURSES, np.exp(growth.clip(-_MOST_GROWTH, _MOST_GROWTH)))
