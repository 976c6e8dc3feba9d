"""The guided views of a rig with no camera on its gripper: six touches of the board."""

from functools import partial

from zeta_ros.calibration.capture import Capture
from zeta_ros.calibration.detection import detect, fixes_pose
from zeta_ros.calibration.routine.steps import Steps
from zeta_ros.calibration.routine.workcell import Action, Live, ManualStep, Step, View
from zeta_ros.calibration.solver.teaching import Touches, planned_touches
from zeta_ros.errors import ZetaError
from zeta_ros.interface.pose import from_euler
from zeta_ros.robot.fingers import fingertip

# Of the fingertips over the board's middle, in metres, while they close.
HOVER = 0.1


def teach(steps: Steps, capture: Capture, preview: Live, note: str = "") -> None:
    """Adds the views, and their touches in the place of any earlier ones."""

    def add(view: View) -> str:
        return capture.add(view.base_T_eef, view.images, view.q)

    def add_if_in_sight(view: View) -> None:
        for camera, image in view.images.items():
            if not fixes_pose(capture.board, detect(capture.board, image)):
                raise ZetaError(f"The {camera} camera sees too little of the board.")
        add(view)

    steps.operator.enter(Step.CORNERS)
    problem = note
    while True:
        text = f"{problem}Guide the arm aside, so that each camera sees the whole board."
        steps.by_hand(ManualStep.GUIDE_TO_VIEW, text, {Action.VIEW: "Take this view"}, preview)
        try:
            add_if_in_sight(steps.cell.look())
            break
        except ZetaError as error:
            problem = f"{error}\n"

    text = "Guide the gripper to a hand's width above the middle of the board."
    steps.by_hand(ManualStep.GUIDE_ABOVE_BOARD, text, {Action.READY: "It is there"})
    # Only the fingers move within the limits of this rough frame.
    above = steps.until_it_works(lambda view: view.base_T_eef[:3, 3])
    steps.move(
        "Next, touches find the table. Keep clear of the gripper: it will close.",
        "Close the gripper",
        partial(steps.cell.grip, from_euler(above - (0, 0, HOVER)), 0.0),
    )

    corners, planned = {}, planned_touches(capture.board)
    for number, touch in enumerate(planned, 1):
        how = "as upright as the arm allows"
        if touch.lean_degrees:
            how = f"with the wrist leaning {touch.lean_degrees:g}° further toward the robot"
        steps.by_hand(
            ManualStep.GUIDE_TO_CORNER,
            f"Touch {number} of {len(planned)}. Guide the middle of the closed fingertips, {how}, "
            f"onto the point where four squares meet that is {touch.place}.",
            {Action.TOUCH: "They touch it"},
        )
        corners[steps.until_it_works(add)] = touch.corner
    capture.touches = Touches(fingertips=fingertip(steps.cell.kinematics.robot, 0), corners=corners)
    steps.lift()
