"""Notices a bumped camera or a moved base, with neither the board nor any motion.

Images of the cleared table are saved with the arm at a start pose. Whatever is distinctive in them
is permanent, so before a trial it must show where the calibration and the arm's pose predict.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from zeta_ros.calibration.alignment.base_drift import FLAG_METRES, MIN_HAND_LANDMARKS, HandWatch
from zeta_ros.calibration.alignment.landmarks import texture, track
from zeta_ros.calibration.detection import seen
from zeta_ros.calibration.files import add_numbered, newest, read_png, write_png, write_yaml
from zeta_ros.calibration.geometry import point_jacobian, transform
from zeta_ros.calibration.solution import Solution, Transform
from zeta_ros.calibration.survey import require_size, survey
from zeta_ros.errors import ZetaError
from zeta_ros.interface.camera import Intrinsics
from zeta_ros.interface.camera_names import on_gripper
from zeta_ros.interface.observation import Image
from zeta_ros.interface.pose import Array, Pose, distance, inverse
from zeta_ros.schema import Schema, load

FILE_NAME = "start.yaml"
MIN_LANDMARKS = 5
# A move is measured in units of 10 mm and 1°, and flagged from this size on. It lies well below
# one, because a flat table lets a shift pass for a smaller shift plus a smaller turn.
FLAG_FROM = 0.25
_UNIT = np.repeat((0.01, math.radians(1)), 3)
# How far the arm may be from the saved pose, in metres and radians.
_NEAR_START = 0.01, math.radians(1.5)
_PIXEL_NOISE, _AGREEING_PIXELS = 0.4, 1.2
# The 99% point of a chi-square with six degrees of freedom.
_WITHIN_NOISE = 16.8
_MORE_MARKS = (
    "Stick 25 mm crosses of tape beside the objects' region, far apart: white on a dark table, "
    "black on a light one."
)


class _StartFile(Schema):
    version: Literal[1]
    base_T_eef: Transform
    base_T_task: Transform


class Drift(Schema):
    """One camera's verdict. `mm` and `degrees` are the smallest move that explains its image."""

    state: Literal["steady", "moved", "unknown"]
    message: str
    landmarks: int = 0
    mm: float | None = None
    degrees: float | None = None


class DriftCheck:
    """`images` show the cleared table, from the cameras of `solution`, with the arm at rest.

    `sparse` has each camera, or the base, with too few landmarks to be checked, and the remedy.
    """

    def __init__(self, solution: Solution, base_T_eef: Pose, images: Mapping[str, Image]) -> None:
        self._solution, self._base_T_eef = solution, base_T_eef
        self._images = {camera: images[camera] for camera in solution.lenses}
        self._views = {
            camera: survey(solution, camera, base_T_eef, image)
            for camera, image in self._images.items()
        }
        self.sparse = {
            camera: f"The {camera} camera sees only {len(view.pixels)} landmarks on the table from "
            f"the start pose, and the drift check needs {MIN_LANDMARKS}. {_MORE_MARKS} "
            "Then take the images again."
            for camera, view in self._views.items()
            if len(view.pixels) < MIN_LANDMARKS
        }
        self._hands: list[HandWatch] = []
        if not any(map(on_gripper, self._images)):
            hands = [HandWatch.of(solution, name, base_T_eef, images[name]) for name in self._views]
            self._hands = [hand for hand in hands if len(hand.pixels) >= MIN_HAND_LANDMARKS]
            if not self._hands:
                self.sparse["base"] = (
                    f"No camera sees {MIN_HAND_LANDMARKS} landmarks on the gripper at the start "
                    "pose, so a moved base would go unnoticed. Bring it into a camera's view, "
                    "stick small crosses of tape on that side of it, and take the images again."
                )

    def require_landmarks(self) -> None:
        for problem in self.sparse.values():
            raise ZetaError(problem)

    def save(self, folder: Path) -> Path:
        base_T_task = Transform.of(self._solution.base_T_task.pose)
        file = _StartFile(
            version=1, base_T_eef=Transform.of(self._base_T_eef), base_T_task=base_T_task
        )

        def fill(entry: Path) -> None:
            write_yaml(entry / FILE_NAME, file)
            for camera, image in self._images.items():
                write_png(entry / f"{camera}.png", image)

        return add_numbered(folder, fill)

    @classmethod
    def load(cls, folder: Path, solution: Solution) -> "DriftCheck | None":
        """The newest; None if there is none for this calibration."""
        if (entry := newest(folder)) is None:
            return None
        file = load(_StartFile, entry / FILE_NAME)
        if file.base_T_task.position != solution.base_T_task.position:
            return None
        images = {camera: read_png(entry / f"{camera}.png") for camera in solution.lenses}
        return cls(solution, file.base_T_eef.pose, images)

    def check(self, base_T_eef: Pose, images: Mapping[str, Image]) -> dict[str, Drift]:
        """By camera. Without a wrist camera, `base` has a verdict of its own."""
        drifts = {camera: self._judge(camera, base_T_eef, images[camera]) for camera in self._views}
        steady = all(drift.state == "steady" for drift in drifts.values())
        if steady and not any(map(on_gripper, drifts)):
            drifts["base"] = self._judge_base(base_T_eef, images)
        return drifts

    def check_fixed(self, images: Mapping[str, Image]) -> list[Drift]:
        """Of the fixed cameras among these, which can be checked wherever the arm is."""
        fixed = (camera for camera in images if not on_gripper(camera))
        return [self._judge(camera, self._base_T_eef, images[camera]) for camera in fixed]

    def in_sight(self, scenes: Sequence[Array]) -> dict[str, int]:
        """How many landmarks each camera keeps in nine scenes out of ten. Raises if too few.

        A scene has a row for each object: x, y and radius.
        """
        counts = {}
        for camera, view in self._views.items():
            left = [len(view.pixels) - view.hidden(scene).sum() for scene in scenes]
            counts[camera] = count = int(np.quantile(left, 0.1, method="lower"))
            if count < MIN_LANDMARKS:
                raise ZetaError(
                    f"The {camera} camera has {len(view.pixels)} landmarks, of which the task's "
                    f"objects may leave {count} in sight. The drift check needs {MIN_LANDMARKS}. "
                    f"{_MORE_MARKS} Then run zeta calibrate start-images."
                )
        return counts

    def _near_start(self, base_T_eef: Pose) -> bool:
        return not np.greater(distance(base_T_eef, self._base_T_eef), _NEAR_START).any()

    def _judge_base(self, base_T_eef: Pose, images: Mapping[str, Image]) -> Drift:
        if not self._near_start(base_T_eef):
            message = "The arm is not at the start pose, so its base cannot be checked."
            return Drift(state="unknown", message=message)
        shifts = (hand.shift(base_T_eef, images[hand.camera]) for hand in self._hands)
        if not (known := [(metres, count) for metres, count in shifts if metres is not None]):
            return Drift(
                state="unknown",
                message="The cameras find too few landmarks on the gripper. Empty it, and check "
                "the light. If it is in sight, the base has moved far: calibrate again.",
            )
        metres, count = max(known)
        moved = metres >= FLAG_METRES
        return Drift(
            state="moved" if moved else "steady",
            message=f"The robot's base has moved (by about {1000 * metres:.0f} mm, or more). "
            "Calibrate again."
            if moved
            else "The robot's base is where it was.",
            landmarks=count,
            mm=1000 * metres,
            degrees=0,
        )

    def _judge(self, camera: str, base_T_eef: Pose, image: Image) -> Drift:
        view, lens = self._views[camera], self._solution.lenses[camera].intrinsics
        require_size(camera, image, lens)
        if on_gripper(camera) and not self._near_start(base_T_eef):
            message = f"The arm is not at the start pose, so the {camera} camera cannot be checked."
            return Drift(state="unknown", message=message)
        pixels = track(view.pattern, texture(image), view.pixels)
        found = seen(pixels)
        motion: Array = np.zeros(6)
        agreeing = 0
        if found.sum() >= MIN_LANDMARKS:
            camera_T_task = inverse(self._solution.task_T_camera(camera, base_T_eef))
            points = transform(camera_T_task, view.on_table[found])
            motion, agreeing = _explain(points, pixels[found], lens)
        if agreeing < MIN_LANDMARKS:
            return Drift(
                state="unknown",
                landmarks=agreeing,
                message=f"The {camera} camera finds too few of its landmarks. Uncover the marks on "
                "the table and check the light. If they are in sight, it has moved far: calibrate "
                "again.",
            )
        metres, radians = np.linalg.norm((motion * _UNIT).reshape(2, 3), axis=1)
        mm, degrees = 1000 * float(metres), math.degrees(radians)
        moved = np.linalg.norm(motion) >= FLAG_FROM
        what = f"The {camera} camera" + " or the robot's base" * on_gripper(camera)
        return Drift(
            state="moved" if moved else "steady",
            message=f"{what} has moved (by about {mm:.0f} mm and {degrees:.1f}°, or more). "
            "Align and calibrate again."
            if moved
            else f"The {camera} camera is where it was.",
            landmarks=agreeing,
            mm=mm,
            degrees=degrees,
        )


def _explain(points: Array, pixels: Array, lens: Intrinsics) -> tuple[Array, int]:
    """The camera's smallest move, in `_UNIT`s, that explains the pixels, and how many agree on it.

    The robot's own arm offers landmarks too, and its elbow may stand elsewhere. They crowd in one
    part of the image, so a landmark counts for less the more neighbours it has.
    """
    expected, nudge = lens.project(points), 1e-4
    by_point = np.stack([lens.project(points + d) - expected for d in nudge * np.eye(3)], axis=-1)
    slopes, errors = -by_point / nudge @ point_jacobian(points) * _UNIT, pixels - expected
    votes = 1 / (np.linalg.norm(pixels - pixels[:, None], axis=2) < lens.height / 6).sum(axis=1)

    def fit(use: np.ndarray, ridge: float = _PIXEL_NOISE**2) -> tuple[Array, Array]:
        rows = slopes[use].reshape(-1, 6)
        normal = rows.T @ rows + ridge * np.eye(6)
        motion = np.linalg.solve(normal, rows.T @ errors[use].ravel())
        return motion, np.linalg.norm(errors - slopes @ motion, axis=1) < _AGREEING_PIXELS

    def merit(candidate: tuple[Array, Array]) -> float:
        # Six free numbers can always be bent to one more landmark; a move must earn more.
        motion, agree = candidate
        return float(votes[agree].sum() - min(np.linalg.norm(motion) / FLAG_FROM, 1.0))

    random, count = np.random.default_rng(0), len(points)
    draws = [random.choice(count, 3, False, votes / votes.sum()) for _ in range(100)]
    # The empty draw stands for no move at all.
    candidates = (fit(fit(use)[1]) for use in (np.zeros(count, bool), *draws))
    motion, agree = max(candidates, key=merit)

    # Landmarks that lie close together fit a large move by chance, so it is shrunk as far as
    # their noise allows.
    def misfit(motion: Array) -> float:
        return float(np.square((errors - slopes @ motion)[agree] / _PIXEL_NOISE).sum())

    shrunk = (fit(agree, ridge)[0] for ridge in np.geomspace(1e4, 0.1, 40))
    limit = misfit(motion) + _WITHIN_NOISE
    return next((small for small in shrunk if misfit(small) <= limit), motion), int(agree.sum())
