"""Parses `zeta JOB ...` and hands over to zeta_ros/cli/JOB.py."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from zeta_ros.errors import ZetaError

# Each module has add_arguments(parser) and run(arguments).
JOBS = {
    "demo": "run unattended sessions on the twin, and report on them",
    "up": "bring a robot up, as ros2 launch does",
    "describe": "describe a robot, or print its URDF",
    "robot": "add a lab's own robot, from its vendor's URDF",
    "rig": "write a rig file, which describes a lab's own robot",
    "task": "write a task file of your own, or take its start pose from the arm",
    "doctor": "check that a robot is ready, without moving it",
    "check": "run a small fixed motion, and plot how well the arm follows it",
    "calibrate": "calibrate the task frame and the cameras",
    "export": "print every started trial as CSV",
    "report": "make the result table from sessions or score sheets",
    "review": "score recorded trials a second time, blind",
    "compare": "test which policy is better, on the scenes that both have met",
    "plan": "say how many trials a comparison will need",
    "record": "record demonstrations into a LeRobot dataset",
    "convert": "make a LeRobot dataset out of other datasets, or out of scored trials",
    "verify": "play demonstrations to a policy, and name the mistakes in its convention",
    "train": "pretrain or post-train a policy",
    "onnx": "export a small checkpoint as a graph, which runs without torch",
    "serve": "serve a policy to robots, over the openpi protocol",
    "pool": "draw the generated robots that pretraining uses, and what varies among them",
    "study": "run one of the paper's controlled comparisons on the twin",
    "inspect": "draw where a checkpoint looks, and how its features overlap on two robots",
}


def main(words: Sequence[str] | None = None) -> int:
    # At the default of 700, imports and large reports spend up to a third of their time on this.
    gc.set_threshold(30_000)
    words = sys.argv[1:] if words is None else words
    parser = argparse.ArgumentParser(
        prog="zeta", description="Test whether a policy trained on one robot works on another."
    )
    jobs = parser.add_subparsers(dest="job", required=True, metavar="JOB")
    for name, summary in JOBS.items():
        sentence = f"{summary[0].upper()}{summary[1:]}."
        job = jobs.add_parser(name, help=summary, description=sentence)
        if name in words[:1]:
            module = import_module(f"zeta_ros.cli.{name}")
            module.add_arguments(job)
    arguments, strays = parser.parse_known_args(words)
    if strays:
        takes_pairs = "arguments" in arguments and strays[0].startswith("--")
        hint = f". Give a launch's argument as {strays[0][2:].partition('=')[0]}:=VALUE"
        parser.error(f"unrecognized arguments: {' '.join(strays)}{hint if takes_pairs else ''}")
    try:
        module.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough; this stops Python complaining at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ZetaError, OSError) as error:
        print(f"zeta {arguments.job}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
