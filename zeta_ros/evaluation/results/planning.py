"""How many pairs of trials a comparison will need, by simulating it."""

from dataclasses import dataclass

import numpy as np

from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.results.betting import rounds_to_win
from zeta_ros.interface.pose import Array

SIMULATIONS = 2000
CAPS = (50, 200, 800, 3200)


@dataclass(frozen=True)
class Plan:
    """Trials of each policy: how many to allow for, and how many early stopping takes of those."""

    cap: int
    average: float


def draw_scores(
    mean: float, shape: tuple[int, ...], halves: bool, rng: np.random.Generator
) -> Array:
    """A trial is two chances of half a point, or without `halves` one chance of the whole."""
    stages = 2 if halves else 1
    return rng.binomial(stages, mean, shape) / stages


def plan(first: float, second: float, power: float = 90, halves: bool = True) -> Plan | None:
    """All in percent. None if the largest cap is too small."""
    if not (0 <= first <= 100 and 0 <= second <= 100 and first != second):
        raise ZetaError("Give two different values of progress, in percent from 0 to 100.")
    if not 50 <= power <= 99:
        raise ZetaError(f"The power is in percent, from 50 to 99, not {power:g}.")
    rng = np.random.default_rng(0)
    means = sorted((first / 100, second / 100))
    for cap in CAPS:
        stops = []
        for _ in range(SIMULATIONS // 100):  # In batches, to bound the memory.
            worse, better = (draw_scores(mean, (100, cap, 1), halves, rng) for mean in means)
            stops.append(rounds_to_win(better - worse))
        needed = np.percentile(stops, power, method="higher")
        if np.isfinite(needed):
            return Plan(int(needed), float(np.minimum(stops, needed).mean()))
    return None
