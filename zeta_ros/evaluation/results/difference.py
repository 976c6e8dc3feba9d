"""The difference between two means of the table, with a 95% interval that pairs trials by scene."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from zeta_ros.evaluation.results.intervals import SADDLEPOINT_TAIL, Array, chance_below_zero
from zeta_ros.evaluation.results.table import Sample, bracket, mean_progress, percent, shares


@dataclass(frozen=True)
class Difference:
    """In points. The interval needs single trials' scores."""

    mean: float
    low: float | None
    high: float | None

    def __neg__(self) -> "Difference":
        return Difference(0 - self.mean, self.high and -self.high, self.low and -self.low)

    def __str__(self) -> str:
        return f"{percent(self.mean)} {bracket(self.low, self.high)}".strip()

    @property
    def sign(self) -> int:
        """1 or -1 where the interval excludes 0, and else 0."""
        return ((self.low or 0) > 0) - ((self.high or 0) < 0)


def difference(first: Sequence[Sample], second: Sequence[Sample], same_robot: bool) -> Difference:
    """The first's progress less the second's, from every scored trial.

    All the trials on one scene count as one observation. With `same_robot`, each robot's do.
    """
    mean = round(mean_progress(first) - mean_progress(second), 10)
    if not all(sample.counts for sample in (*first, *second)):
        return Difference(mean, None, None)
    scenes: dict[Hashable, int] = {}

    def places(sample: Sample) -> list[int]:
        robot, task = sample.embodiment if same_robot else "", sample.task
        keys = (
            id(r) if r.trial is None else (robot, task, r.seed, r.trial) for r in sample.records
        )
        return [scenes.setdefault(key, len(scenes)) for key in keys]

    sides = [(side, np.concatenate([*map(places, side)])) for side in (first, second)]
    weights, totals = np.zeros((2, 2, len(scenes)))
    for side, (samples, where) in enumerate(sides):
        sizes = [len(sample.records) for sample in samples]
        parts = np.repeat(np.divide([*shares(samples).values()], sizes), sizes)
        scores = np.concatenate([sample.scores for sample in samples])
        weights[side] = np.bincount(where, parts / parts.sum(), len(scenes))
        totals[side] = np.bincount(where, parts / parts.sum() * scores, len(scenes))
    low, high = paired_interval(weights, totals)
    return Difference(mean, round(100 * low, 6) + 0.0, round(100 * high, 6) + 0.0)


def paired_interval(weights: Array, totals: Array) -> tuple[float, float]:
    """For the first mean less the second, from -1 to 1. Both arguments are (2, scenes).

    `weights` is each scene's share of each mean, which is 0 where that side did not meet it, and
    `totals` is that share times the side's score there.
    """
    return _low(weights, totals), -_low(weights[::-1], totals[::-1])


def _low(weights: Array, totals: Array) -> float:
    """Gaffke's bound on the scenes' differences.

    The scene that it adds is one that the first side loses outright. Where the sides did not meet
    the same scenes, each mean gives way in proportion to its heaviest scene.
    """
    means, heaviest = totals.sum(axis=1), weights.max(axis=1)
    weights = np.column_stack([weights, heaviest])
    totals = np.column_stack([totals, [0, heaviest[1]]])
    ours, theirs = totals - means[:, None] * weights
    yielding = heaviest / heaviest.sum() @ weights
    seen, ones = float(means[0] - means[1]), np.ones(len(yielding))

    def excess(low: float) -> float:
        return chance_below_zero(ours - theirs + (seen - low) * yielding, ones) - SADDLEPOINT_TAIL

    if seen < 1e-9 - 1 or excess(-1) >= 0:
        return -1.0
    return brentq(excess, -1, seen, xtol=1e-10)
