"""What the two touches say of the gripper's mount: its turn, and where its fingertips are.

Hand-eye calibration can see neither. If `eef` is described wrongly, the camera's pose in it comes
out wrong by just as much, and every view still fits.
"""

import cmath
import math

import numpy as np
from pydantic import ValidationError

from zeta_ros.calibration.board import Board
from zeta_ros.calibration.geometry import transform
from zeta_ros.calibration.refusal import Flaw, Refusal
from zeta_ros.calibration.solution import Solution
from zeta_ros.interface.camera_names import guiding_camera
from zeta_ros.interface.pose import Array, Pose, inverse
from zeta_ros.robot.fingers import fingertip
from zeta_ros.robot.kinematics import Kinematics
from zeta_ros.robot.tool import ToolMount
from zeta_ros.schema import Schema, Vector

POINT = "the point where four squares meet that is nearest the ruler's 150"
# What a hand and an eye may miss by, and the most that an arm's own noise may widen that to.
HAND_MM, HAND_DEGREES, MOST_MM = 3.0, 3.0, 10.0
# A gripper is bolted to the middle of its flange. Further to the side, something else is wrong.
_MOST_SIDEWAYS_MM = 15.0
_MOST_LEAN_DEGREES = 45.0
# The holes of a flange or an adapter lie at multiples of this.
_HOLES_DEGREES = 15


class Touch(Schema):
    """The real gripper, from its description: the fingertips along the axes of `eef`, and the
    turn about the approach, where that was measured."""

    offset_mm: Vector
    turn_degrees: float | None = None

    @property
    def error_mm(self) -> float:
        return math.hypot(*self.offset_mm)


def touch_point(board: Board) -> Array:
    """`POINT`, in the task frame."""
    return board.corners[0]


class ToolGauge:
    """Measures a gripper that is said to be mounted as `tool`, from its poses in the task frame."""

    def __init__(
        self, board: Board, solution: Solution, kinematics: Kinematics, tool: ToolMount
    ) -> None:
        self._point, self._tool = touch_point(board.scaled(solution.print_scale)), tool
        # Of the wrist camera: how far it is to one side, and round from where it belongs.
        self._camera_aside, self.camera_degrees, unsure = 0.0, None, solution.base_T_task
        if camera := guiding_camera(solution.lenses):
            unsure, stated = solution.cameras[camera], kinematics.robot.mounts[camera][:2, 3]
            found = complex(*unsure.position[:2])
            turn = cmath.phase(found) - cmath.phase(complex(*stated))
            self._camera_aside = abs(found)
            self.camera_degrees = math.degrees(math.remainder(turn, math.tau))
        self._tip, q = np.array(fingertip(kinematics.robot, 0.0)), kinematics.robot.posture
        self._gripper_T_eef = inverse(kinematics.pose(q, "gripper")) @ kinematics.pose(q)
        noise = math.hypot(solution.held_out_rms_mm, unsure.uncertainty_mm)
        self.tolerance_mm = min(math.hypot(HAND_MM, 2 * noise), MOST_MM)

    def turn_degrees(self, task_T_eef: Pose) -> float:
        """With the line of closing along the ruler."""
        _require_upright(task_T_eef)
        x, y, _ = task_T_eef[1, :3]
        turn = math.remainder(math.degrees(math.atan2(-x, y)), 180)
        # The fingers look the same after half a turn, and only the camera tells which is meant.
        apart = abs(math.remainder((self.camera_degrees or 0) - turn, 360))
        if self._camera_aside > 0.02 and apart > 120:
            turn += 180
        return math.remainder(turn, 360)

    def turned(self, degrees: float) -> ToolMount:
        """The mount with which that turn is none."""
        if abs(degrees) <= HAND_DEGREES:
            return self._tool
        if self._tool.tilt_degrees:
            raise Refusal(
                Flaw.TOOL_OFFSET,
                f"The gripper is turned by {degrees:+.0f}° on its bent mount. Correct "
                "tool.turn_degrees and tool.tilt_degrees in the rig file, and calibrate again.",
            )
        total = math.remainder(self._tool.turn_degrees + degrees, 360)
        hole = _HOLES_DEGREES * round(total / _HOLES_DEGREES)
        turn = hole if abs(total - hole) <= HAND_DEGREES else round(total)
        return self._tool.model_copy(update={"turn_degrees": float(turn)})

    def miss_mm(self, task_T_eef: Pose) -> Array:
        """From the closed fingertips to `POINT`, along the axes of `eef`."""
        return np.asarray(1000 * (transform(inverse(task_T_eef), self._point[None])[0] - self._tip))

    def offset_mm(self, task_T_eef: Pose, tool: ToolMount) -> Array:
        """With the closed fingertips on `POINT`: how far they are from where `tool` has them."""
        _require_upright(task_T_eef)
        offset = self.miss_mm(task_T_eef @ self.remounting(tool))
        if (sideways := math.hypot(*offset[:2])) > _MOST_SIDEWAYS_MM:
            raise Refusal(
                Flaw.TOOL_OFFSET,
                f"The fingertips are {sideways:.0f} mm to one side of where the rig has them. If "
                "they were on the right point, the mount is bent or shifted: give "
                "tool.tilt_degrees or tool.offset in the rig file, and calibrate again.",
            )
        return offset

    def shifted(self, tool: ToolMount, offset_mm: Array) -> ToolMount:
        """The mount with which that offset is none. What is within the noise is left alone."""
        if math.hypot(*offset_mm) <= self.tolerance_mm:
            return tool
        shift = offset_mm / 1000
        if math.hypot(*offset_mm[:2]) <= self.tolerance_mm / 2:
            shift[:2] = 0
        length = tool.added_length
        if not tool.tilt_degrees:
            length, shift[2] = length + shift[2], 0
        values = {"added_length": round(length, 4), "offset": (tool.offset + shift).round(4)}
        try:
            return ToolMount.model_validate(dict(tool) | values)
        except ValidationError:
            raise Refusal(
                Flaw.TOOL_OFFSET,
                f"The fingertips are {offset_mm[2]:+.0f} mm along the approach from where the rig "
                "has them, which no mount explains. Check that the rig names this gripper.",
            ) from None

    def remounting(self, tool: ToolMount) -> Pose:
        """`eef` with that mount, in the `eef` that is described now."""
        before, after = (it.pose @ self._gripper_T_eef for it in (self._tool, tool))
        return inverse(before) @ after


def _require_upright(task_T_eef: Pose) -> None:
    lean = math.degrees(math.acos(np.clip(-task_T_eef[2, 2], -1, 1)))
    if lean > _MOST_LEAN_DEGREES:
        raise Refusal(
            Flaw.TOOL_OFFSET,
            f"By the rig file, the gripper leans {lean:.0f}° from upright. If it stood upright, "
            "its mount is bent: give tool.tilt_degrees in the rig file, and calibrate again.",
        )
