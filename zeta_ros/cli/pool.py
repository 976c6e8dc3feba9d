"""`zeta pool`: a contact sheet of the generated robots, and histograms of what varies."""

import argparse
import os
from pathlib import Path

from zeta_ros.bringup.description import gl_backend
from zeta_ros.errors import ZetaError
from zeta_ros.robot.pool import POOL_SIZE, design, pool_names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, help="the folder for the two pictures")
    add("--count", type=int, default=POOL_SIZE, help="the pool's size (default: %(default)s)")
    add("--sheet", type=int, default=48, help="how many are on the sheet (default: %(default)s)")


def run(arguments: argparse.Namespace) -> None:
    os.environ["MUJOCO_GL"] = gl_backend()
    from zeta_ros.robot.pool_histograms import save_histograms
    from zeta_ros.twin.contact_sheet import save_contact_sheet

    if min(arguments.count, arguments.sheet) < 1:
        raise ZetaError("--count and --sheet must each be 1 or more.")
    names = pool_names(arguments.count)
    arguments.out.mkdir(parents=True, exist_ok=True)
    histograms, sheet = arguments.out / "pool-histograms.png", arguments.out / "pool-sheet.jpg"
    save_histograms([design(name) for name in names], histograms)
    print(f"Wrote {histograms}", flush=True)
    save_contact_sheet(names[: arguments.sheet], sheet)
    print(f"Wrote {sheet}")
