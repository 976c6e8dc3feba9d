"""Touches of the board: two measure the gripper, and one shows that the base has not moved."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from zeta_ros.calibration.refusal import Flaw, Refusal
from zeta_ros.calibration.routine.steps import Steps
from zeta_ros.calibration.routine.workcell import Action, ManualStep, Step
from zeta_ros.calibration.solution import Solution
from zeta_ros.calibration.solver.touch import HAND_DEGREES, POINT, ToolGauge, Touch
from zeta_ros.errors import ZetaError
from zeta_ros.interface.pose import Array, Pose, inverse
from zeta_ros.robot.tool import ToolMount

_OPEN = 0.9
_LINE = (
    "Stand the open fingertips upright on the board, with an edge of each on one line between "
    "squares that runs the same way as the ruler."
)
_POINT = f"Guide the closed fingertips, upright, onto {POINT}."


@dataclass(frozen=True)
class MeasuredTool:
    """`remounting` is `eef` on `tool`, in the `eef` of the rig file. `touch` is what remains."""

    tool: ToolMount
    remounting: Pose
    touch: Touch


class Touching:
    """Returns another mount than the rig's only if the operator has chosen to save it."""

    def __init__(self, steps: Steps, solution: Solution) -> None:
        self._steps, self._solution, self._stated = steps, solution, steps.records.setup.tool
        board = steps.records.board()
        self._gauge = ToolGauge(board, solution, steps.cell.kinematics, self._stated)

    def run(self) -> MeasuredTool:
        while True:
            measured, findings = self._measure()
            if not (changes := measured.tool.changes_from(self._stated)):
                return measured
            lines = ", ".join(f"tool.{key}: {value}" for key, value in changes.items())
            text = f"{findings} In the rig file, that is {lines}."
            if self._steps.records.rig_file is None:
                raise Refusal(Flaw.TOOL_OFFSET, text)
            answer = self._steps.operator.ask(
                f"{text}\nSave it only if this is the gripper of "
                f"{self._steps.records.setup.embodiment}, and its mount explains the difference.",
                {Action.TOUCH: "Measure again", Action.SAVE_TOOL: "Save it in the rig file"},
            )
            if answer is Action.SAVE_TOOL:
                return measured
            self._steps.lift()

    def confirm_base(self, calibrated: Touch | None) -> None:
        """Raises unless the fingertips meet the point as they did in the calibration."""
        gauge, then = self._gauge, np.array(calibrated.offset_mm if calibrated else 0)

        def describe(miss: Array) -> str:
            return (
                f"The fingertips are {np.linalg.norm(miss):.0f} mm from where the calibration has "
                f"that point (limit: {gauge.tolerance_mm:.1f} mm)."
            )

        self._grip("close", 0.0, "checks the robot's base")
        miss = self._reading(
            ManualStep.GUIDE_TO_TOUCH,
            _POINT,
            lambda pose: gauge.miss_mm(pose) - then,
            gauge.tolerance_mm,
            describe,
        )
        self._steps.lift()
        if np.linalg.norm(miss) > gauge.tolerance_mm:
            raise ZetaError(
                f"{describe(miss)} If the board is on its marks, the robot's base has moved: "
                "calibrate again."
            )

    def _measure(self) -> tuple[MeasuredTool, str]:
        gauge, findings = self._gauge, []
        self._steps.operator.enter(Step.LINE)
        if self._steps.until_it_works(lambda view: view.opening) < _OPEN:
            self._grip("open", 1.0)
        (turn,) = self._reading(
            ManualStep.GUIDE_TO_LINE,
            _LINE,
            lambda pose: np.array([gauge.turn_degrees(pose)]),
            HAND_DEGREES,
            self._describe_turn,
        )
        if (turned := gauge.turned(turn)) != self._stated:
            findings.append(self._describe_turn(np.array([turn])))
        self._steps.lift()
        self._steps.operator.enter(Step.POINT)
        self._grip("close", 0.0)
        offset = self._reading(
            ManualStep.GUIDE_TO_TOUCH,
            _POINT,
            partial(gauge.offset_mm, tool=turned),
            gauge.tolerance_mm,
            self._describe_offset,
        )
        if (tool := gauge.shifted(turned, offset)) != turned:
            findings.append(self._describe_offset(offset))
        remounting = gauge.remounting(tool)
        explained = 1000 * (inverse(gauge.remounting(turned)) @ remounting)[:3, 3]
        touch = Touch(
            offset_mm=tuple(offset - explained),
            turn_degrees=math.remainder(turn - tool.turn_degrees + self._stated.turn_degrees, 360),
        )
        return MeasuredTool(tool, remounting, touch), " ".join(findings)

    def _reading(
        self,
        manual_step: ManualStep,
        instruction: str,
        read: Callable[[Pose], Array],
        tolerance: float,
        describe: Callable[[Array], str],
    ) -> Array:
        """A reading that is within the tolerance of zero, or one that the next touch repeats."""
        touch, give_up = {Action.TOUCH: "They touch it"}, {Action.DONE: "Give up"}
        problem, choices, last = "", touch, None
        task_T_base = inverse(self._solution.base_T_task.pose)
        while self._steps.by_hand(manual_step, problem + instruction, choices) is Action.TOUCH:
            try:
                view = self._steps.cell.look()
                reading = read(task_T_base @ self._steps.corrected(self._solution, view))
            except ZetaError as error:
                hopeless = isinstance(error, Refusal)
                problem, choices = f"{error}\n", give_up | touch if hopeless else choices
                continue
            if np.linalg.norm(reading) <= tolerance:
                return reading
            if last is not None:
                change = reading - last
                if manual_step is ManualStep.GUIDE_TO_LINE:
                    change = (change + 180) % 360 - 180
                if np.linalg.norm(change) <= tolerance:
                    return np.asarray(last + change / 2)
            problem = f"{describe(reading)} To be sure, lift the gripper and touch again.\n"
            choices, last = touch | give_up, reading
        raise Refusal(Flaw.TOOL_OFFSET, problem.strip())

    def _describe_turn(self, degrees: Array) -> str:
        text = f"The gripper is turned by {degrees[0]:+.0f}° from where the rig has it"
        if (camera := self._gauge.camera_degrees) is not None:
            text += f", and the wrist camera by {camera:+.0f}°"
        return f"{text}."

    def _describe_offset(self, offset_mm: Array) -> str:
        x, y, z = offset_mm
        return (
            f"The fingertips are {np.linalg.norm(offset_mm):.1f} mm from where the rig has them "
            f"(limit: {self._gauge.tolerance_mm:.1f} mm): {x:+.1f} toward the camera, {y:+.1f} "
            f"along the line of closing, {z:+.1f} along the approach."
        )

    def _grip(self, verb: str, opening: float, purpose: str = "measures the gripper") -> None:
        self._steps.move(
            f"Next, a touch {purpose}. Keep clear of the fingers: they will {verb}.",
            f"{verb.capitalize()} the gripper",
            partial(self._steps.cell.grip, self._solution.base_T_task.pose, opening),
        )
