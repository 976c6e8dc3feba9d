"""The two figures of an inspection."""

import warnings
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from zeta_ros.drivers.vendor import require
from zeta_ros.interface.observation import CAMERAS
from zeta_ros.interface.pose import Array
from zeta_ros.learning.files import replacing
from zeta_ros.learning.inspection.probes import Gaze

_STYLES = (("#1f5fa8", "o"), ("#c8551b", "^"))
_UMAP_NEIGHBOURS = 15


def draw_attention(
    path: Path, title: str, robots: Sequence[str], runs: Sequence[Sequence[Gaze]], is_direct: bool
) -> None:
    """`runs` holds the same number of moments for each robot."""
    rows = list(product(range(len(CAMERAS)), zip(robots, runs, strict=True)))
    figure = Figure((2 * len(runs[0]) + 0.5, 2.15 * len(rows) + 1), layout="constrained")
    for panels, (camera, (robot, run)) in zip(
        figure.subplots(len(rows), len(runs[0])), rows, strict=True
    ):
        panels[0].set_ylabel(f"{robot}\n{CAMERAS[camera]} camera")
        for panel, gaze in zip(panels, run, strict=True):
            heat = gaze.maps[camera] / (gaze.maps[camera].max() or 1)
            overlay = colormaps["autumn"](heat)
            overlay[..., 3] = 0.8 * heat
            panel.imshow(gaze.images[camera], extent=(0, 1, 0, 1))
            panel.imshow(overlay, extent=(0, 1, 0, 1), interpolation="bilinear")
            panel.set(xticks=[], yticks=[], xlabel=f"{gaze.maps[camera].sum():.0%}")
    kind = (
        "image patches"
        if is_direct
        else "keypoint tokens, traced back by gradient times activation"
    )
    figure.suptitle(f"{title}\nThe action expert's attention to {kind}", parse_math=False)
    figure.supxlabel(
        "Time runs to the right. Below each image: its share of the attention to words, images "
        "and state. Each map is scaled to its peak.",
        fontsize="medium",
    )
    _save(figure, path)


def draw_features(
    path: Path,
    title: str,
    robots: Sequence[str],
    features: Array,
    robot_of: Array,
    progress: Array,
    umap: bool,
) -> None:
    points = _umap(features) if umap else _principal_components(features)
    figure = Figure((10, 5.2), layout="constrained")
    by_robot, by_time = figure.subplots(1, 2, sharex=True, sharey=True)
    for number, (robot, (colour, marker)) in enumerate(zip(robots, _STYLES, strict=True)):
        own = robot_of == number
        by_robot.scatter(*points[own].T, c=colour, marker=marker, alpha=0.5, label=robot)
        dots = by_time.scatter(*points[own].T, c=progress[own], marker=marker, vmin=0, vmax=1)
    by_robot.legend()
    by_robot.set(xticks=[], yticks=[])
    figure.colorbar(dots, label="share of the run")
    figure.suptitle(title, parse_math=False)
    kind = "UMAP (cosine)" if umap else "Principal components"
    figure.supxlabel(f"{kind} of mean-pooled last-layer features, a point for each request")
    _save(figure, path)


def _umap(features: Array) -> Array:
    neighbours = min(_UMAP_NEIGHBOURS, len(features) - 1)
    model = require("umap", "study").UMAP(neighbours, metric="cosine", random_state=0, n_jobs=1)
    with warnings.catch_warnings():
        # It announces a change of a default that its earlier releases cannot be given.
        warnings.filterwarnings("ignore", "compatibility_layout", FutureWarning)
        return model.fit_transform(features)


def _principal_components(features: Array) -> Array:
    directions = features / np.linalg.norm(features, axis=1, keepdims=True)
    left, sizes, _ = np.linalg.svd(directions - directions.mean(0), full_matrices=False)
    return left[:, :2] * sizes[:2]


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as draft:
        figure.savefig(draft, format="png", dpi=100)
