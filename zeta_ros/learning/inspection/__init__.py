"""Where a checkpoint looks, and whether its features tell two robots apart, on the twin."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from zeta_ros.drivers.vendor import require
from zeta_ros.errors import ZetaError
from zeta_ros.learning.checkpoint import load_checkpoint
from zeta_ros.learning.inspection.mixing import mixing
from zeta_ros.learning.inspection.probes import attention, features
from zeta_ros.learning.inspection.requests import expert_requests
from zeta_ros.robot.embodiment import load_embodiment

MAX_SCENES = 100
_MOMENTS = 5


@dataclass(frozen=True)
class Overlap:
    """`overlap` is 0 where the features keep the robots apart, and about 1 where they mix."""

    overlap: float
    attention: Path
    features: Path


def inspect(
    checkpoint: str,
    robots: tuple[str, str],
    task: str,
    out: Path,
    scenes: int = 8,
    umap: bool = True,
) -> Overlap:
    """Without `umap`, which is slow to start, the features are drawn by principal components."""
    if not 2 <= scenes <= MAX_SCENES:
        raise ZetaError(f"Inspect from 2 to {MAX_SCENES} scenes, not {scenes}.")
    pictures = require("zeta_ros.learning.inspection.pictures", "study")
    for robot in robots:  # A wrong name is refused before the other robot is run.
        load_embodiment(robot)
    policy = load_checkpoint(checkpoint)
    found, places, shown = [], [], []
    for number, robot in enumerate(robots):
        for scene, run in enumerate(expert_requests(robot, task, scenes, policy.card.state)):
            found.append(features(policy, run))
            places += [(number, scene, step / len(run)) for step in range(len(run))]
            if scene == 0:
                moments = np.linspace(0, len(run) - 1, _MOMENTS).round().astype(int)
                shown.append([attention(policy, run[moment]) for moment in moments])
    points, (robot_of, scene_of, progress) = np.concatenate(found), np.transpose(places)
    result = Overlap(
        mixing(points, robot_of, scene_of), out / "attention.png", out / "features.png"
    )
    title = f"{policy.card.name} on {task} (simulated)"
    is_direct = policy.network.architecture.has_backbone
    pictures.draw_attention(result.attention, title, robots, shown, is_direct)
    title += f"\n{scenes} scenes, overlap {result.overlap:.2f}"
    pictures.draw_features(result.features, title, robots, points, robot_of, progress, umap)
    return result
