"""The doctor's examinations that need no connection to the robot.

Each returns what it found, or raises a `ZetaError` with the remedy.
"""

from collections.abc import Mapping
from contextlib import closing
from difflib import get_close_matches

import numpy as np

from zeta_ros.bringup.deployment import Deployment
from zeta_ros.bringup.description import gl_backend
from zeta_ros.bringup.policies import admitted, open_policy, workcell
from zeta_ros.bringup.settings import Settings
from zeta_ros.bringup.stand import best_shift, freedom
from zeta_ros.bringup.standalone import require_ros
from zeta_ros.calibration.alignment.inspection import Inspector
from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.rubric import spelt
from zeta_ros.evaluation.task import Task, load_task
from zeta_ros.interface.card import canonical
from zeta_ros.interface.observation import Image
from zeta_ros.paths import config_names
from zeta_ros.policy.asking import PreparedPolicy
from zeta_ros.robot import exposure

# With less than this share of the wider region free, a stand that frees so much more is named.
_ROOMY, _WORTH_MOVING = 0.7, 0.15
_SCENES = 50


def examine_libraries(settings: Settings) -> str:
    require_ros()
    return f"ROS 2, and {gl_backend()} for rendering" if settings.twin else "ROS 2"


def describe_task(settings: Settings, task: Task) -> str:
    """A wrong task is refused with the launch's arguments, so this only shows how it was read."""
    phrasings = " | ".join(task.instructions)
    return f"{settings.task_name}: {phrasings}; scores {spelt(task.scores)}; {task.seconds:g} s"


def examine_calibration(deployment: Deployment) -> str:
    name, calibration = deployment.records.in_use()
    error = calibration.solution.held_out_rms_mm
    return f"{name}, of {calibration.date:%Y-%m-%d}, with a held-out error of {error:.1f} mm"


def examine_landmarks(deployment: Deployment, task: Task, images: Mapping[str, Image]) -> str:
    """Whether the drift check before each trial will find enough to go by."""
    check = Inspector(task.start_pose.pose).prepare(deployment.records)
    if check is None:
        raise ZetaError("The drift check has no start images. Run zeta calibrate start-images.")
    scenes = [task.scene(0, number).items() for number in range(1, _SCENES + 1)]
    discs = [[(x, y, task.objects[name].radius) for name, (x, y, _) in it] for it in scenes]
    counts = check.in_sight([np.reshape(rows, (-1, 3)) for rows in discs])
    for drift in check.check_fixed(images):
        if drift.state != "steady":
            raise ZetaError(drift.message)
    found = " and ".join(f"{count} for the {camera} camera" for camera, count in counts.items())
    return f"{found}, beside the task's objects"


def examine_reach(deployment: Deployment, task: Task) -> str:
    base_T_task = deployment.records.in_use()[1].solution.base_T_task.pose
    setup = deployment.robot, [task], base_T_task, deployment.limits
    here = freedom(*setup)
    found = (
        "the start pose, each corner of the objects' start region, and "
        f"{here.share:.0%} of the tilted and lifted poses there"
    )
    if not here.obstructions and here.share >= _ROOMY:
        return found
    shift, there = best_shift(*setup)
    if here.obstructions and there.obstructions:
        raise ZetaError(
            f"{here.obstructions[0]} Correct `limits` in the rig file or `objects` in the task, "
            "or change the height of the robot's base and calibrate again: no place nearby "
            "was found that frees it."
        )
    if here.obstructions:
        raise ZetaError(
            f"{here.obstructions[0]} Move the robot's base {_in_words(*shift)} and calibrate "
            "again, or correct `limits` in the rig file."
        )
    if there.share - here.share >= _WORTH_MOVING:
        return f"{found}; {there.share:.0%} with the base moved {_in_words(*shift)}"
    return found


def examine_policy(name: str, deployment: Deployment, settings: Settings) -> str:
    if name == "reference":
        return "reference (scripted)"
    task = load_task(settings.task)
    with closing(open_policy(name, settings)) as policy:
        ready = PreparedPolicy(policy, workcell(deployment), task.instruction, task.start_pose.pose)
    card = admitted(ready.card, settings)
    layout = f"state {card.state}, action {card.action}"
    if card.layout:
        layout = f"convention {card.convention}"
    if card.convention_joints:
        layout += f", shown {card.convention_joints} joints"
    earned = exposure.protocol(card, settings.embodiment, settings.task_name)
    found = f"{card.name} answers: {layout}, {card.rate_hz:g} Hz; its protocol here is {earned}"
    robots = config_names("embodiment", simulated=True)
    for name in (*(card.pretrain_embodiments or ()), *(card.posttrain_embodiments or ())):
        close = get_close_matches(canonical(name), robots, n=1, cutoff=0.85)
        if close and close[0] != canonical(name):
            found += f". Its card's {name} is no known robot: did you mean {close[0]}?"
    return found


def _in_words(x: float, y: float) -> str:
    """A shift in the task frame, for someone who stands behind the robot."""
    ways = (x, "forward" if x > 0 else "back"), (y, "to its left" if y > 0 else "to its right")
    return " and ".join(f"{100 * abs(metres):.0f} cm {way}" for metres, way in ways if metres)
