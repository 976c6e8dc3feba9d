"""The guided renewal of the start images.

New images would hide whatever has moved, so the board must first show that nothing has. A wrist
camera's view of it vouches for the base too. Without one, the fingertips touch it.
"""

from collections.abc import Iterable

from zeta_ros.calibration.alignment.displaced import displaced_cameras
from zeta_ros.calibration.routine.steps import LAY_BOARD, Steps
from zeta_ros.calibration.routine.touching import Touching
from zeta_ros.calibration.routine.workcell import Action, ManualStep, Step
from zeta_ros.errors import ZetaError
from zeta_ros.interface.camera_names import guiding_camera


def renewal_steps(cameras: Iterable[str]) -> tuple[Step, ...]:
    touch = [] if guiding_camera(cameras) else [Step.POINT]
    return *touch, Step.START_POSE, Step.CAMERAS, Step.START_IMAGES


def renew_start_images(steps: Steps) -> str:
    if "base" in displaced_cameras(steps.records):
        raise ZetaError("The robot's base has moved, and new images would hide that. Calibrate.")
    calibration, text = steps.records.in_use()[1], LAY_BOARD
    solution = calibration.solution
    steps.cell.expect(ManualStep.LAY_BOARD)
    if not guiding_camera(solution.lenses):
        steps.operator.ask(text, {Action.READY: "The board is in place"})
        Touching(steps, solution).confirm_base(calibration.touch)
        text = "Leave the board where it is."
    steps.operator.enter(Step.START_POSE)
    steps.go_to_start(text, solution)
    steps.operator.enter(Step.CAMERAS)
    steps.confirm(solution)
    steps.operator.enter(Step.START_IMAGES)
    steps.cell.expect(ManualStep.CLEAR_TABLE)
    steps.operator.ask("Take the board off the table.", {Action.READY: "The table is clear"})
    steps.save_start_images(solution)
    return "Saved new start images for the drift check."
