"""Checks a launch's task before any node starts."""

from typing import TYPE_CHECKING

from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.task import Task, is_shipped, lab_tasks, load_task, task_file
from zeta_ros.paths import config_names
from zeta_ros.robot.limits import Box

if TYPE_CHECKING:
    from zeta_ros.bringup.deployment import Deployment
    from zeta_ros.bringup.settings import Settings
    from zeta_ros.robot.description import Robot

# How many scenes are laid out on the twin, to see that none scores by itself.
_SCENES_TRIED = 10
_RADIANS_AT_MOST = 7


def located(task: str) -> str:
    """A shipped task's name, or else the absolute path that every node can open."""
    if not is_shipped(task):
        return str(task_file(task))
    if own := lab_tasks().get(task):
        raise ZetaError(f"{own} has the name of a shipped task. Rename it, or give its path.")
    return task


def check_task(settings: "Settings", scripted: bool) -> None:
    """`scripted` says that the reference policy is to run."""
    if is_shipped(file := settings.task):  # The tests hold these to all else.
        if not settings.twin and file not in config_names("task"):
            raise ZetaError(f"The task {file} exists only on the twin. Add rig:=twin.")
        if not settings.like:
            return
    from zeta_ros.bringup.deployment import Deployment  # loads the drivers

    task, deployment = load_task(file), Deployment(settings)
    try:
        if not 0 < len(settings.task_name) <= 100:
            raise ZetaError("its name is the task's. Give it one of 1 to 100 characters.")
        check_places(task, deployment.limits.workspace)
        for number in range(1, settings.trials + 1):
            task.scene(settings.seed, number)
        if scripted and not task.script:
            raise ZetaError(
                "script: the reference policy has no script for this task. "
                "Give a policy of your own, or name a script."
            )
        _check_start(task, settings, deployment)
        if settings.unattended and not task.scores_itself:
            raise ZetaError(
                "stages: they have no `when`, so the twin cannot score this task unattended. "
                "Add them, or score it yourself with zeta up."
            )
    except ZetaError as error:
        raise ZetaError(f"{file}: {error}") from None
    if settings.twin:
        _check_on_twin(file, deployment.robot, settings.seed)


def _check_start(task: Task, settings: "Settings", deployment: "Deployment") -> None:
    """By the calibration in use. Without one, the launch may be for making it."""
    from zeta_ros.bringup.stand import start_joints  # MuJoCo is slow to load
    from zeta_ros.control.planner import Planner

    if max(map(abs, task.start_pose.euler_degrees)) < _RADIANS_AT_MOST:
        raise ZetaError(
            "start_pose.euler_degrees: these point the gripper straight up. Give degrees, not "
            "radians: [180, 0, 0] points it down."
        )
    try:
        base_T_task = deployment.records.in_use()[1].solution.base_T_task.pose
    except ZetaError:
        return
    try:
        start_joints(Planner(deployment.robot, deployment.limits, base_T_task), base_T_task, task)
    except ZetaError as error:
        remedy = "Move it or turn it, or leave this robot out."
        if settings.like or deployment.rig:
            remedy = "Move it, or correct `limits` in the rig file."
        if deployment.rig:
            remedy += " If the base has moved, calibrate first, without task:=."
        raise ZetaError(f"start_pose, on {settings.embodiment}: {error} {remedy}") from None


def _check_on_twin(task: str, robot: "Robot", seed: int) -> None:
    """Builds the twin once, as its node will."""
    from zeta_ros.twin.world import OutOfReach, World  # MuJoCo is slow to load

    try:
        world = World(robot, task)
    except OutOfReach as error:
        raise ZetaError(f"{task}: start_pose: {error} Move it nearer to the robot.") from None
    for number in range(1, _SCENES_TRIED + 1):
        world.reset(world.task.scene(seed, number))
        world.step(None)
        if world.score:
            raise ZetaError(
                f"{task}: stages: `when` of the score {world.score:g} holds in scene {number} "
                "before the robot moves. Add a condition, or move the objects' regions apart."
            )


def check_places(task: Task, workspace: Box) -> None:
    places = {
        f"start_pose.position ({axis})": (index, [task.start_pose.position[index]])
        for index, axis in enumerate("xyz")
    }
    for name, region in task.objects.items():
        places |= {f"objects.{name}.x": (0, [*region.x]), f"objects.{name}.y": (1, [*region.y])}
        if region.z:
            places[f"objects.{name}.z"] = 2, [region.z]
    for key, (axis, values) in places.items():
        low, high = workspace.lower[axis], workspace.upper[axis]
        if not low <= min(values) <= max(values) <= high:
            raise ZetaError(
                f"{key}: it leaves the workspace, which runs from {low:g} to {high:g} m. "
                "Move it inside, or widen limits.workspace in the rig file."
            )
