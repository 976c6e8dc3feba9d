"""The check before each trial: does the calibration still hold?"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from zeta_ros.calibration.alignment.displaced import note_displaced
from zeta_ros.calibration.alignment.drift import DriftCheck
from zeta_ros.calibration.files import newest
from zeta_ros.calibration.records import SHIPPED, Records
from zeta_ros.calibration.routine.workcell import View
from zeta_ros.calibration.solution import Solution
from zeta_ros.interface.pose import Pose

NO_START_IMAGES = "The drift check has no start images. Run zeta calibrate start-images."


@dataclass(frozen=True)
class DriftVerdict:
    """`state` is the worst of the cameras': steady, unknown or moved."""

    state: str
    message: str
    facts: Mapping[str, str]


class Inspector:
    """`shipped_view` is the cleared table, as it was when the shipped calibration was made."""

    def __init__(self, task_T_start: Pose, shipped_view: View | None = None) -> None:
        self._start, self._shipped_view = task_T_start, shipped_view
        self._loaded: object = None
        self._check: DriftCheck | None = None

    def prepare(self, records: Records) -> DriftCheck | None:
        """Finding the landmarks is slow, so it is done once for each set of start images."""
        (name, calibration), folder = records.in_use(), records.start_images(self._start)
        if (wanted := (calibration, newest(folder))) != self._loaded:
            self._check = DriftCheck.load(folder, calibration.solution) or (
                self._shipped(calibration.solution) if name == SHIPPED else None
            )
            self._loaded = wanted
        return self._check

    def inspect(self, records: Records, look: Callable[[], View]) -> DriftVerdict:
        """Raises if no calibration holds, or if there are no images to check."""
        check, facts = self.prepare(records), records.facts()
        if check is None:
            return DriftVerdict("unknown", NO_START_IMAGES, facts | {"drift": "unknown"})
        view = look()
        drifts = check.check(view.base_T_eef, view.images)
        if records.platform == "twin" and check.sparse:  # Nobody can add marks to its table.
            drifts = {name: it for name, it in drifts.items() if name not in check.sparse}
            facts["drift_unchecked"] = " ".join(check.sparse)
        measured = {camera: it.state for camera, it in drifts.items() if it.state != "unknown"}
        note_displaced(records, {camera: it == "moved" for camera, it in measured.items()})
        states = (drift.state for drift in drifts.values())
        state = max(states, key=("steady", "unknown", "moved").index, default="steady")
        facts["drift"] = state
        for camera, drift in drifts.items():
            if drift.mm is not None:
                facts[f"drift_{camera}_mm"] = f"{drift.mm:.1f}"
                facts[f"drift_{camera}_degrees"] = f"{drift.degrees:.2f}"
        message = " ".join(drift.message for drift in drifts.values() if drift.state == state)
        return DriftVerdict(state, message, facts)

    def _shipped(self, solution: Solution) -> DriftCheck | None:
        view = self._shipped_view
        return DriftCheck(solution, view.base_T_eef, view.images) if view else None
