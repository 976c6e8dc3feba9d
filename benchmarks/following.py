"""How far the drivers' following takes the gripper from the checked path, in simulated time.

    python benchmarks/following.py [--max-gap 0.1]

The chunks are random and abrupt, with steps of about 2 cm and 5°. They run into the table, the
workspace's walls and a keep-out box. The motors are ideal.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from ratios import ratio
from scipy.spatial import KDTree

from zeta_ros.control.guard import OBSTACLES, Guard
from zeta_ros.drivers.follower import Follower
from zeta_ros.interface.pose import inverse
from zeta_ros.robot.limits import Box

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from ideal_arm import IdealArm

TICK, CHUNKS = 0.005, 20
BOX = Box(lower=(-0.2, 0.08, 0), upper=(0, 0.3, 0.15))
DOWN = np.array([-0.006, 0, 0.003, 0, 0, 0, 0])
SPREAD = np.array([0.012, 0.012, 0.012, 0.05, 0.05, 0.05, 0])


def measure(embodiment, max_gap):
    arm, random = (
        IdealArm(embodiment, TICK, max_gap=max_gap, keep_out=(BOX,)),
        np.random.default_rng(0),
    )
    arm.start()
    arm.stuck, follower, joints = True, Follower(arm.robot, arm.q), []
    for _ in range(CHUNKS):
        arm.send(np.repeat(random.normal(size=(4, 7)) * SPREAD + DOWN, 3, axis=0))
        while command := arm.tick():
            follower.aim(command.q)
            arm.q = follower.step(TICK)
            joints.append(arm.q)
    path, actual = (np.array([arm.pose(q)[:3, 3] for q in it]) for it in (arm.commands, joints))
    dense = np.linspace(path[:-1], path[1:], 5).reshape(-1, 3)
    guard = Guard(arm.robot, arm.controller.limits, inverse(arm.task_T_base))
    room = np.min([guard.clearance(q) for q in joints], axis=0)
    off_mm = 1000 * KDTree(dense).query(actual)[0].max()
    print(
        f"{embodiment:<18}{off_mm:.1f} mm off the path,"
        f" {1000 * room.min():.1f} mm clear of {OBSTACLES[room.argmin()]},"
        f" lag {np.abs(np.subtract(arm.commands, joints)).max():.3f} rad (simulated)",
        dict(arm.status.limit_events),
    )
    return off_mm


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--max-gap", type=float, default=0.1, help="limits.max_gap, in rad")
    max_gap = parser.parse_args().max_gap
    arms = ("franka_robotiq", "ur5e_robotiq", "humanoid", "piper_quadruped")
    worst = max(measure(embodiment, max_gap) for embodiment in arms)
    ratio("furthest off the checked path", worst, "advised margin", 20, "{:.1f} mm")


if __name__ == "__main__":
    main()
