"""Whether simulated and generated robots reach all over the table, clear of it and of themselves.

python benchmarks/pool_reach.py [ROBOT ...] [--expert TASK ...]

Without names, it takes the simulated, pool and held-out robots. A generated robot that misses a
pose belongs under `redraws` in config/pool.yaml.
"""

import argparse
import math
from collections import Counter
from itertools import product

from zeta_ros.control.guard import OBSTACLES, Guard, Limit
from zeta_ros.evaluation.task import facing, load_task
from zeta_ros.interface.pose import Pose, from_euler, inverse
from zeta_ros.paths import config_names
from zeta_ros.robot.description import load_robot
from zeta_ros.robot.embodiment import simulated_only_names
from zeta_ros.robot.kinematics import Kinematics
from zeta_ros.robot.limits import SafetyLimits
from zeta_ros.robot.pool import held_out_names, pool_names
from zeta_ros.twin.reference import scripted_rows
from zeta_ros.twin.rollout import Rollout
from zeta_ros.twin.tasks import twin_task
from zeta_ros.twin.world import task_T_base


def poses() -> list[Pose]:
    """The bounds of where things are picked from, pointing 50° down, and every start pose."""
    grid = product((-0.15, 0.02), (-0.2, 0, 0.2), (0.015, 0.2), (-25, 0, 25))
    return [
        from_euler((x, y, z), (math.pi, math.radians(-40), facing(x, y) + math.radians(turn)))
        for x, y, z, turn in grid
    ] + [load_task(task).start_pose.pose for task in config_names("task", simulated=True)]


def misses(name: str) -> Counter[str]:
    """How many poses each limit forbids."""
    robot, base_T_task = load_robot(name), inverse(task_T_base(name))
    kinematics, guard = Kinematics(robot), Guard(robot, SafetyLimits(), base_T_task)
    found: Counter[str] = Counter()
    for task_T_eef in poses():
        q = kinematics.reach(base_T_task @ task_T_eef)
        if q is None:
            found[Limit.REACH.value] += 1
        else:
            rooms = zip(OBSTACLES, guard.clearance(q), strict=True)
            found.update(limit.value for limit, room in rooms if room <= 0)
    return found


def expert_score(name: str, task: str, seed: int) -> float:
    rollout, rules = Rollout(name, task, calibrated=False), twin_task(task)
    rollout.use_true_base()
    return rollout.trial(
        rollout.world.task.scene(seed, 1),
        lambda world: scripted_rows(rules, world.truth(), world.measure().opening),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    everyone = [*simulated_only_names(), *pool_names(), *held_out_names()]
    parser.add_argument("robots", nargs="*", default=everyone)
    parser.add_argument("--expert", nargs="+", default=[], help="also one trial of each task")
    arguments = parser.parse_args()
    passed: Counter[str] = Counter()
    for seed, name in enumerate(arguments.robots):
        if found := misses(name):
            print(f"{name} misses {dict(found)}", flush=True)
        passed["reach every pose"] += not found
        for task in arguments.expert:
            if (score := expert_score(name, task, seed)) < 1:
                print(f"{name} scores {score} on {task}", flush=True)
            passed[f"complete {task}"] += score == 1
    for what, count in passed.items():
        print(f"{count} of {len(arguments.robots)} {what}")


if __name__ == "__main__":
    main()
