"""`zeta up`: what `ros2 launch` does, without a ROS installation."""

import argparse
import textwrap
import time

from zeta_ros.bringup.description import banner
from zeta_ros.bringup.settings import DEFAULTS, Settings, resolve
from zeta_ros.bringup.stack import Stack, interrupt_on_signals
from zeta_ros.errors import ZetaError
from zeta_ros.paths import config_names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("embodiment", help=", ".join(config_names("embodiment", simulated=True)))
    parser.add_argument("arguments", nargs="*", metavar="NAME:=VALUE", help="see below")
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "launch arguments:\n" + "\n".join(
        textwrap.fill(
            f"  {name}:={default}  ".ljust(24) + str(Settings.model_fields[name].description),
            width=80,
            subsequent_indent=" " * 24,
        )
        for name, default in DEFAULTS.items()
    )


def launch_arguments(words: list[str]) -> dict[str, object]:
    given: dict[str, object] = {}
    for word in words:
        name, separator, given[name] = word.partition(":=")
        if not separator:
            raise ZetaError(f"Write the argument {word!r} as NAME:=VALUE.")
    return given


def run(arguments: argparse.Namespace) -> None:
    bring_up(resolve(launch_arguments(arguments.arguments) | {"embodiment": arguments.embodiment}))


def bring_up(settings: Settings) -> None:
    interrupt_on_signals()
    print(banner(settings), flush=True)
    with Stack(settings) as stack:
        while stack.running():
            time.sleep(0.1)
