"""`zeta describe`: a robot's parts and joints, or its plain URDF."""

import argparse
import os

from zeta_ros.paths import config_names

REAL_SOURCE, SIMULATED_SOURCE = "franka_robotiq", "franka"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(config_names("embodiment", simulated=True))
    parser.add_argument("embodiment", help=f"{names}, or a generated robot such as pool_017")
    parser.add_argument("--urdf", action="store_true", help="print the URDF")
    parser.add_argument(
        "--variant", action="append", default=[], help="other hardware, such as panda"
    )


def run(arguments: argparse.Namespace) -> None:
    os.environ["MUJOCO_GL"] = "disable"
    from zeta_ros.robot.description import load_robot
    from zeta_ros.robot.embodiment import load_embodiment
    from zeta_ros.robot.pool import design, is_generated

    embodiment = load_embodiment(arguments.embodiment)
    robot = load_robot(arguments.embodiment, arguments.variant)
    if arguments.urdf:
        print(robot.urdf)
        return
    print(f"{robot.name}: {embodiment.title}")
    source = REAL_SOURCE if robot.name in config_names("embodiment") else SIMULATED_SOURCE
    print(f"Shift from {source}: {embodiment.shift_from(load_embodiment(source))}")
    print(f"Base frame: {robot.base_frame}")
    print(f"Gripper stroke: {robot.stroke * 1000:.0f} mm")
    print(f"Variants: {', '.join(embodiment.variants) or 'none'}")
    if is_generated(robot.name):
        print(design(robot.name).summary())
    print(f"\n{'joint':22}{'lower':>8}{'upper':>8}{'rad/s':>8}{'rad/s²':>8}")
    limits = robot.lower, robot.upper, robot.velocity, robot.acceleration
    for name, *values in zip(robot.arm_joints, *limits, strict=True):
        print(f"{name:22}" + "".join(f"{value:8.2f}" for value in values))
