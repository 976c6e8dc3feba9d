"""`zeta check`: runs a small fixed pattern, plots how it was followed, and times the cameras."""

import argparse
import json
import math
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from zeta_ros.bringup.deployment import Deployment
from zeta_ros.bringup.description import banner, partners
from zeta_ros.bringup.settings import Settings, resolve
from zeta_ros.bringup.stack import Stack, interrupt_on_signals
from zeta_ros.bringup.standalone import require_ros
from zeta_ros.bringup.tracking import CARD, Trace, Tracking
from zeta_ros.bringup.tracking_plot import tracking_plot
from zeta_ros.cli.up import launch_arguments
from zeta_ros.errors import ZetaError, unknown
from zeta_ros.figures import as_svg
from zeta_ros.interface.pose import Array
from zeta_ros.paths import config_names, home
from zeta_ros.robot.kinematics import Kinematics
from zeta_ros.robot.rig_edit import save_in_rig

_ARGUMENTS = ("rig", "task", "namespace", "network")
_QUESTION = (
    "THE ARM WILL MOVE. The gripper opens, goes slowly to the start pose, and moves 3 cm and 9°"
    " about it.\nEmpty the gripper, clear the table, stand back, and hold the emergency stop.\n"
    "Type move to begin: "
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("embodiment", help=", ".join(config_names("embodiment", simulated=True)))
    add("arguments", nargs="*", metavar="NAME:=VALUE", help=f"of zeta up: {', '.join(_ARGUMENTS)}")
    add("--plot", type=Path, help="the SVG file to write (default: in ~/.zeta/checks)")


def run(arguments: argparse.Namespace) -> None:
    given = launch_arguments(arguments.arguments)
    for name in given.keys() - _ARGUMENTS:
        raise unknown("argument", name, _ARGUMENTS)
    settings = resolve(given | {"embodiment": arguments.embodiment})
    deployment, now = Deployment(settings), datetime.now()
    deployment.records.in_use()
    file = arguments.plot or home() / "checks" / f"{now:%Y-%m-%d_%H%M%S}_{settings.embodiment}.svg"
    file.parent.mkdir(parents=True, exist_ok=True)
    print(banner(settings).splitlines()[0], flush=True)
    interrupt_on_signals()

    tracking = Tracking(_trace(settings, deployment), Kinematics(deployment.robot))
    robot = "simulated twin" if settings.twin else Path(settings.rig).name
    figure = tracking_plot(tracking, f"{settings.embodiment} ({robot}), {now:%Y-%m-%d %H:%M}")
    file.write_text(as_svg(figure), encoding="utf-8")
    print(*tracking.summary(), f"Plot: {file}", sep="\n")
    for camera in deployment.cameras:
        print(f"Delay of the {camera} camera: {keep_delay(camera, tracking, settings, deployment)}")
    if problems := tracking.problems():
        raise ZetaError(" ".join(problems))
    print("The rig follows its commands.")


def keep_delay(camera: str, tracking: Tracking, settings: Settings, deployment: Deployment) -> str:
    """Saves it in the rig file, and says what was done."""
    try:
        delay = tracking.camera_delay(camera)
    except ZetaError as error:
        return f"not measured, so nothing was saved. {error}"
    # The stamps that were heard already allow for the delay that the rig had.
    allowed_ms = deployment.rig.cameras[camera].delay_ms if deployment.rig else None
    ms = round(1000 * delay.seconds + (allowed_ms or 0))
    found = f"{ms} ms ±{math.ceil(1000 * delay.error)}"
    if deployment.rig is None:
        return f"{found} is left in the twin's stamps"
    save_in_rig(Path(settings.rig), {f"cameras.{camera}.delay_ms": ms})
    return f"{found}, saved in {settings.rig} for the next launch"


def _trace(settings: Settings, deployment: Deployment) -> Trace:
    require_ros()
    from zeta_ros.ros.check import Checker, pattern_server  # these need ROS 2
    from zeta_ros.ros.command_node import command_node

    chunks: list[Array] = []
    with pattern_server(chunks) as address, TemporaryDirectory() as scratch:
        # No trial is recorded, so the launch's session is thrown away.
        card = _card(Path(scratch), deployment.cameras[0])
        changes = {"policy": address, "card": str(card), "out": f"{scratch}/session"}
        settings = settings.model_copy(update=changes)
        with command_node("check", settings) as node, Stack(settings) as stack:
            checker = Checker(node, deployment.robot, stack.running)
            checker.connect(partners(settings))
            if not (settings.twin or _agreed()):
                raise ZetaError("Nothing moved, as the answer was not `move`.")
            return checker.play(chunks)


def _card(folder: Path, camera: str) -> Path:
    """The pattern's server takes the method's two images and looks at neither, so any will do."""
    images = {f"observation/{key}": {"camera": camera} for key in ("image", "wrist_image")}
    convention = {"version": 1, "extends": "zeta", "images": images}
    (folder / "pattern.yaml").write_text(json.dumps(convention), encoding="utf-8")
    card = {"name": CARD.name, "convention": "pattern.yaml"}
    (file := folder / "card.yaml").write_text(json.dumps(card), encoding="utf-8")
    return file


def _agreed() -> bool:
    try:
        return input(_QUESTION).strip().casefold() == "move"
    except EOFError:
        return False
