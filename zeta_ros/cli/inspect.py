"""zeta inspect: draws where a checkpoint looks, and how its features overlap on two robots."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from zeta_ros.bringup.description import gl_backend
from zeta_ros.drivers.vendor import require


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("checkpoint", metavar="CHECKPOINT", help="a checkpoint's folder, or tiny")
    add("robots", nargs=2, metavar="ROBOT", help="the two twins to compare")
    add("--task", default="open_fryer", metavar="T", help="default: %(default)s")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the two pictures")
    add("--scenes", type=int, default=8, metavar="N", help="for each robot (default: %(default)s)")
    add(
        "--no-umap",
        dest="umap",
        action="store_false",
        help="draw principal components instead, which spares compiling UMAP",
    )


def run(arguments: Namespace) -> None:
    os.environ["MUJOCO_GL"] = gl_backend()  # MuJoCo reads this as it is imported.
    require("zeta_ros.learning.inspection", "study")
    from zeta_ros.learning.inspection import inspect

    first, second = arguments.robots
    result = inspect(
        arguments.checkpoint,
        (first, second),
        arguments.task,
        arguments.out,
        arguments.scenes,
        arguments.umap,
    )
    print(f"Overlap {result.overlap:.2f} (simulated; 0 is apart, and 1 is mixed as by chance).")
    print(result.attention, result.features, sep="\n")
