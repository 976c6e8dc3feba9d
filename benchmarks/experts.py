"""The scripted experts' progress: on the simulated robots and tasks, and on the whole pool.

Each pool robot gets one randomised pick-and-place scene, and one try at it.
"""

import argparse
import os
from collections import Counter
from functools import partial

os.environ["MUJOCO_GL"] = "disable"

from zeta_ros.robot.pool import pool_names
from zeta_ros.twin.randomisation.assets import Assets
from zeta_ros.twin.randomisation.variation import Variation
from zeta_ros.twin.reference import scripted_rows
from zeta_ros.twin.rollout import Rollout
from zeta_ros.twin.tasks import twin_task
from zeta_ros.twin.world import OutOfReach

ROBOTS = "franka franka_logo franka_green franka_umi ur5e_franka google_franka ur5e_umi google"
TASKS = ("serve_sausages", "stack_bowls", "stack_cubes")


def expert(task, world):
    return scripted_rows(twin_task(task), world.truth(), world.measure().opening)


def on_targets(trials, seed):
    print("embodiment", *TASKS, sep=",")
    for name in ROBOTS.split():
        progress = []
        for task in TASKS:
            rollout = Rollout(name, task)
            scenes = (rollout.world.task.scene(seed, n + 1) for n in range(trials))
            progress.append(sum(rollout.trial(scene, partial(expert, task)) for scene in scenes))
        print(name, *(f"{100 * total / trials:.1f}" for total in progress), sep=",", flush=True)


def on_pool(count, seed):
    scores = Counter()
    for number, name in enumerate(pool_names(count), 1):
        rollout = Rollout(name, "pick_and_place")
        scene = rollout.world.task.scene(seed, number)
        try:
            rollout.vary(Variation(f"experts {seed} {number}", scene, Assets()))
            scores[rollout.trial(scene, partial(expert, "pick_and_place"))] += 1
        except OutOfReach:
            scores[0] += 1
    print(f"pick_and_place: {scores[1]} of {count} pool robots complete it")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--pool", type=int, default=512)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    on_targets(options.trials, options.seed)
    on_pool(options.pool, options.seed)
