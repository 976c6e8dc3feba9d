"""How far two robots' features overlap, measured on the features and not on their picture."""

import numpy as np

from zeta_ros.interface.pose import Array

_NEIGHBOURS = 6


def mixing(features: Array, robots: Array, scenes: Array) -> float:
    """The other robot's share of each row's nearest neighbours, over its share by chance.

    Distances are cosine. Neighbours come from other scenes, since a run's own frames always lie
    close together.
    """
    directions = features / np.linalg.norm(features, axis=1, keepdims=True)
    found = expected = 0.0
    for direction, robot, scene in zip(directions, robots, scenes, strict=True):
        elsewhere = scenes != scene
        is_other = robots[elsewhere] != robot
        nearest = np.argsort(-(directions @ direction)[elsewhere])[:_NEIGHBOURS]
        found, expected = found + is_other[nearest].mean(), expected + is_other.mean()
    return float(found / expected)
