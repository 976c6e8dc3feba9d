"""The running statistics that LeRobot keeps of each feature."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from zeta_ros.interface.pose import Array


@dataclass(frozen=True)
class Statistics:
    """The fields have LeRobot's names."""

    min: Array
    max: Array
    mean: Array
    std: Array
    count: Array

    def lists(self) -> dict[str, list[Any]]:
        return {name: values.tolist() for name, values in vars(self).items()}


NAMES = tuple(field.name for field in fields(Statistics))


def describe(values: Array, frames: int) -> Statistics:
    """Of values that lie along the first axis, and come from so many frames."""
    # Numpy reduces a short last axis slowly.
    values = np.ascontiguousarray(np.moveaxis(values, 0, -1), np.float64)
    moments = (values.min(-1), values.max(-1), values.mean(-1), values.std(-1))
    return Statistics(*moments, np.array([frames]))


def merge(a: Statistics, b: Statistics) -> Statistics:
    count, gap = a.count + b.count, b.mean - a.mean
    share = b.count.item() / count.item()
    variance = (1 - share) * (a.std**2 + share * gap**2) + share * b.std**2
    low, high = np.minimum(a.min, b.min), np.maximum(a.max, b.max)
    return Statistics(low, high, a.mean + share * gap, np.sqrt(variance), count)
