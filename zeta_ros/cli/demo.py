"""`zeta demo`: unattended sessions on the twin, and their report."""

import argparse
import os
import secrets
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from zeta_ros.bringup.campaigns import campaign_of, load_campaign
from zeta_ros.bringup.settings import TWIN, Settings, resolve
from zeta_ros.bringup.stack import Stack, interrupt_on_signals
from zeta_ros.cli.report import print_report
from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.task import task_name
from zeta_ros.paths import config_names, expand, home
from zeta_ros.robot.rig import Rig
from zeta_ros.schema import load

_FATAL = "[FATAL] "
_PASSED_ON = ("trials", "policy", "card", "seed", "like", "campaign")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    robots, tasks = ", ".join(config_names("embodiment")), ", ".join(config_names("task"))
    add("embodiments", nargs="*", metavar="EMBODIMENT", help=f"all, or some of: {robots}")
    add("--task", help=f"a task file, all, or one of: {tasks} (default: open_fryer)")
    add("--trials", type=int, help="for each robot and task (default: 10)")
    add("--policy", help=Settings.model_fields["policy"].description)
    add("--campaign", default="", metavar="FILE", help="run this campaign file's robots and tasks")
    add("--card", default="", help="a policy card file, for a server that sends none")
    add("--like", default="", metavar="RIG_FILE", help="give the twin this rig's limits and tool")
    add("--seed", type=int, help="picks the start scenes (default: 0)")
    add("--out", type=Path, help="where sessions go, or resume (default: in ~/.zeta/demo)")


def run(arguments: argparse.Namespace) -> None:
    out = arguments.out or home() / "demo" / f"{datetime.now():%Y-%m-%d_%H%M%S}"
    common = {"rig": TWIN, "unattended": True, "policy_timeout": 60.0}
    common |= {key: it for key in _PASSED_ON if (it := getattr(arguments, key)) is not None}
    sessions = [
        # A namespace that no live robot has.
        resolve(launch | common | {"namespace": f"demo_{secrets.token_hex(4)}"})
        for launch in _launches(arguments, out)
    ]
    interrupt_on_signals()
    columns = TextColumn("{task.description}"), BarColumn(20), MofNCompleteColumn()
    with Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True)) as progress:
        for settings in sessions:
            _run_session(settings, progress)
    folders = [campaign_of(settings).robot_folder for settings in sessions]
    print_report(folders)
    print(f"Sessions: {out}")
    if videos := sorted(folders[0].rglob("*.mp4")):
        print(f"Video:    {videos[0]}")


def _launches(arguments: argparse.Namespace, out: Path) -> list[dict[str, object]]:
    """A campaign file takes one launch for each robot, and other tasks one each."""
    for name, separator, value in (word.partition(":=") for word in arguments.embodiments):
        if separator:
            raise ZetaError(f"This command takes options, such as --{name} {value}.")
    usual = ["franka_robotiq"]
    if arguments.like:
        usual = [load(Rig, expand(arguments.like)).embodiment]
    elif arguments.campaign:
        usual = list(load_campaign(arguments.campaign).robots)
    robots = _chosen("embodiment", arguments.embodiments or usual)
    if arguments.campaign:
        task = {"task": arguments.task} if arguments.task else {}
        return [{"embodiment": robot, "out": str(out), **task} for robot in robots]
    return [
        {
            "embodiment": robot,
            "task": task,
            "out": str(out / f"{robot}_{task_name(task)}"),
            # A session that resumes is held to these.
            "policy": "reference",
            "trials": 10,
            "seed": 0,
        }
        for robot in robots
        for task in _chosen("task", [arguments.task or "open_fryer"])
    ]


def _chosen(kind: str, names: list[str]) -> list[str]:
    return config_names(kind) if names == ["all"] else list(dict.fromkeys(names))


@contextmanager
def _shown_above(progress: Progress) -> Iterator[IO[bytes]]:
    """A stream for other processes. Written straight to the terminal, the bars would erase it."""

    def show() -> None:
        with os.fdopen(reading, errors="replace") as lines:
            for line in lines:
                progress.console.out(line.rstrip("\n"), highlight=False)

    reading, writing = os.pipe()
    (reader := threading.Thread(target=show, daemon=True)).start()
    try:
        with os.fdopen(writing, "wb") as stream:
            yield stream
    finally:
        reader.join(1)  # A process that the policy started may hold the pipe open.


def _run_session(settings: Settings, progress: Progress) -> None:
    campaign = campaign_of(settings)
    name = f"{campaign.robot} (twin) {campaign.name or settings.task_name}"
    bar = progress.add_task(name, total=None)

    def count_scenes() -> bool:
        """Says whether they are all done."""
        tasks = campaign.progress([campaign.robot])
        scenes, needed = sum(it.scenes for it in tasks), sum(it.needed for it in tasks)
        progress.update(bar, completed=scenes, total=needed)
        return scenes == needed

    if count_scenes():
        progress.console.out(f"{name} is already complete in {campaign.robot_folder}")
    with tempfile.TemporaryFile() as log, _shown_above(progress) as printed:
        try:
            with Stack(settings, log, printed=printed) as stack:
                while stack.running():
                    began = time.thread_time()
                    count_scenes()
                    # A long session takes longer to count, and so is counted less often.
                    time.sleep(min(max(0.2, 30 * (time.thread_time() - began)), 5))
            if not count_scenes():
                raise ZetaError("The session ended early.")
        except ZetaError as error:
            log.seek(0)
            lines = log.read().decode(errors="replace").splitlines()
            causes = [line.removeprefix(_FATAL) for line in lines if line.startswith(_FATAL)]
            raise ZetaError("\n".join(causes[:1] or [str(error), *lines[-20:]])) from None
