"""A calibration's moves. Their limits rest on a provisional frame, which no trial ever sees."""

from zeta_ros.control.controller import Controller
from zeta_ros.control.planner import Planner
from zeta_ros.errors import ZetaError
from zeta_ros.interface.pose import Pose

# The gripper keeps this far above a table that is only roughly known, in metres.
CLEARANCE = 0.03


def provisional_planner(controller: Controller, base_T_task: Pose) -> Planner:
    limits = controller.limits
    x, y, z = limits.workspace.lower
    workspace = limits.workspace.model_copy(update={"lower": (x, y, max(z, CLEARANCE))})
    raised = limits.model_copy(update={"workspace": workspace})
    return Planner(controller.kinematics.robot, raised, base_T_task)


def visit(controller: Controller, planner: Planner, base_T_eef: Pose) -> bool:
    """Slowly, along a straight line. False, and no motion at all, if a limit is in the way."""
    step = planner.toward(controller.ready(planner)[1].q, base_T_eef)
    try:
        controller.move([step], planner=planner)
    except ZetaError:
        return False
    return True
