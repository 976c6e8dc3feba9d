"""Each task's rule for the scorer and script for the reference policy."""

from zeta_ros.errors import unknown
from zeta_ros.twin.tasks import open_fryer, placing, water_flower
from zeta_ros.twin.tasks.base import TwinTask

_TASKS = {
    "open_fryer": open_fryer.TASK,
    "water_flower": water_flower.TASK,
    "serve_sausages": placing.SERVE_SAUSAGES,
    "stack_bowls": placing.STACK_BOWLS,
    "stack_cubes": placing.STACK_CUBES,
    "pick_and_place": placing.PICK_AND_PLACE,
}


def twin_task(name: str) -> TwinTask:
    if name not in _TASKS:
        raise unknown("task of the twin", name, _TASKS)
    return _TASKS[name]
