"""The steps that calibrating and aligning share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from zeta_ros.calibration.alignment.displaced import note_displaced
from zeta_ros.calibration.alignment.drift import DriftCheck
from zeta_ros.calibration.alignment.reference import Offset, live_mount, tolerance
from zeta_ros.calibration.records import Records
from zeta_ros.calibration.routine.workcell import (
    Action,
    Live,
    ManualStep,
    Operator,
    Stopped,
    View,
    Workcell,
)
from zeta_ros.calibration.solution import Solution
from zeta_ros.calibration.solver.joint_offsets import corrected_pose
from zeta_ros.errors import ZetaError
from zeta_ros.interface.pose import Pose

T = TypeVar("T")
LAY_BOARD = "Clear the table, and lay the board on its marks with its ruler toward the robot."
_CLEAR = {Action.CLEAR: "Clear the fault"}


@dataclass(frozen=True)
class Steps:
    """A routine's means: the robot, the person beside it, and the saved calibrations."""

    cell: Workcell
    operator: Operator
    records: Records
    task_T_start: Pose

    def agree(self, text: str, label: str, others: Mapping[Action, str] | None = None) -> bool:
        """The one way to motion. False if the operator chose one of `others` instead."""
        problem = ""
        while True:
            if fault := self.cell.fault():
                choices = {**_CLEAR, **(others or {})}
                answer = self.operator.ask(problem or f"Hands off the arm. {fault}", choices)
            else:
                answer = self.operator.ask(text, {Action.MOVE: label, **(others or {})})
            if answer is Action.MOVE:
                self.cell.permit()
            if answer is not Action.CLEAR:
                return answer is Action.MOVE
            problem = self._clear()

    def move(self, text: str, label: str, motion: Callable[[], None]) -> None:
        """After a stop, the operator is asked again."""
        problem = ""
        while True:
            others = {Action.GUIDE: "Guide it by hand first"} if problem else None
            if not self.agree(problem + text, label, others):
                self.by_hand(
                    ManualStep.LIFT_ARM, "Guide the arm clear.", {Action.READY: "It is clear"}
                )
                continue
            try:
                return motion()
            except Stopped as error:
                problem = f"{error}\n"

    def by_hand(
        self,
        manual_step: ManualStep,
        text: str,
        choices: Mapping[Action, str],
        live: Live | None = None,
    ) -> Action:
        """The arm is free only while the question is open."""
        problem = ""
        while True:
            try:
                how = self.cell.guide()
                self.cell.expect(manual_step)
                offers = {**choices, **(_CLEAR if self.cell.fault() else {})}
                answer = self.operator.ask(f"{text} {problem or how}".strip(), offers, live)
            finally:
                self.cell.hold()
            if answer is not Action.CLEAR:
                return answer
            problem = self._clear()

    def lift(self) -> None:
        text = "Guide the gripper up, a hand's width above the board."
        self.by_hand(ManualStep.LIFT_ARM, text, {Action.READY: "It is up"})

    def _clear(self) -> str:
        """Why the fault stays, if it does."""
        try:
            self.cell.clear()
        except ZetaError as error:
            return str(error)
        return ""

    def go_to_start(self, text: str, solution: Solution) -> None:
        def motion() -> None:
            self.operator.tell("Moving to the start pose.")
            self.cell.go_to_start()
            self.cell.grip(solution.base_T_task.pose, 1.0)

        warning = "Stand clear: the arm will go slowly to the start pose, and open its gripper."
        self.move(f"{text}\n{warning}", "Move to the start pose", motion)

    def until_it_works(self, use: Callable[[View], T]) -> T:
        """Uses a view. What goes wrong with it, the operator can put right."""
        while True:
            try:
                return use(self.cell.look())
            except ZetaError as error:
                self.operator.ask(str(error), {Action.READY: "Try again"})

    def save_start_images(self, solution: Solution) -> None:
        def taken(view: View) -> DriftCheck:
            check = DriftCheck(solution, view.base_T_eef, view.images)
            if self.records.platform != "twin":  # Nobody can add marks to a twin's table.
                check.require_landmarks()
            return check

        self.until_it_works(taken).save(self.records.start_images(self.task_T_start))

    def corrected(self, solution: Solution, view: View) -> Pose:
        """The view's `base_T_eef`, with the joints' offsets allowed for."""
        return corrected_pose(solution, self.cell.kinematics, view.base_T_eef, view.q)

    def mounts(self, solution: Solution, view: View) -> dict[str, Pose | None]:
        """Where the board shows each camera to be. One that has moved is noted as such."""
        board, base_T_eef = self.records.board(), self.corrected(solution, view)
        mounts = {
            camera: live_mount(camera, board, solution, base_T_eef, view.images[camera])
            for camera in solution.mounts
        }
        moved = {
            camera: not Offset.between(mount, solution.mounts[camera]).within(
                tolerance(solution, camera)
            )
            for camera, mount in mounts.items()
            if mount is not None
        }
        note_displaced(self.records, moved)
        return mounts

    def confirm(self, solution: Solution) -> View:
        """A view of the board that shows the calibration to hold. Raises if it does not."""

        def offsets(view: View) -> tuple[View, dict[str, Offset]]:
            found = {}
            for camera, mount in self.mounts(solution, view).items():
                if mount is None:
                    raise ZetaError(f"The {camera} camera does not see the board.")
                found[camera] = Offset.between(mount, solution.mounts[camera])
            return view, found

        view, found = self.until_it_works(offsets)
        for camera, offset in found.items():
            if not offset.within(limit := tolerance(solution, camera)):
                raise ZetaError(
                    f"The {camera} camera is {offset.mm:.0f} mm and {offset.degrees:.1f}° from its "
                    f"calibration (limits: {limit}). If the board is on its marks, calibrate again."
                )
        return view
