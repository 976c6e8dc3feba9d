"""Time and memory of `zeta report`, beside the reports of fieldtrial and Inspect Robots.

python benchmarks/report.py [--repeats 3]
"""

import argparse
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from itertools import product
from pathlib import Path

import numpy as np
import yaml
from ratios import PEERS, ZETA, figure, ratio, skipped

from zeta_ros.calibration.records import twin_records
from zeta_ros.evaluation.database import FILE_NAME, LAYOUT
from zeta_ros.evaluation.trial import SessionInfo
from zeta_ros.interface.card import PolicyCard
from zeta_ros.robot.embodiment import embodiment_names

SOURCE = "franka_robotiq"
# A trial's files, of which a report reads all but the recording.
MEDIA = {".mp4": 200_000, ".mcap": 1, "_seen.jpg": 25_000, "_paths.svg": 15_000}
SURFACES = "536,415,78691,146,146,146 530,378,8898,95,158,139 632,359,1871,64,106,94"
INSPECT_LOGS = """
from inspect_robots import Scene, Task, eval
from inspect_robots.scorer import success_at_end
scenes = [Scene(id=str(i), instruction="reach the cube", init_seed=i) for i in range(140)]
for _ in range(10):
    task = Task(name="reach", scenes=scenes, scorer=success_at_end(), max_steps=1)
    eval(task, "random", "cubepick", log_dir="logs", store_actions=False)
"""
# A process's peak memory begins at its parent's, so a small one starts each command.
METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)
"""


def write_sessions(root, tasks, runs, trials, media=None):
    """Ten policies on the source and six targets. In bulk, as the store would sync each score."""
    rng = np.random.default_rng(0)
    robots = [SOURCE, *[name for name in embodiment_names() if name != SOURCE][:6]]
    calibrations = {
        name: {"solution": twin_records(name).in_use()[1].solution.model_dump(mode="json")}
        for name in robots
    }
    for policy, robot, task, run in product(range(10), robots, range(tasks), range(runs)):
        card = PolicyCard(
            name=f"policy {policy}",
            state="eef_delta",
            action="eef_delta",
            pretrain_embodiments=(),
            pretrain_tasks=(),
            posttrain_embodiments=(SOURCE,),
        )
        info = SessionInfo(
            policy=card.name,
            card=card,
            embodiment=robot,
            task=f"task_{task}",
            task_definition={"instruction": "open the fryer", "step_limit": 300},
            platform="twin",
            run=str(run),
            seed=0,
            trials=trials,
        )
        folder = root / str(info.id)
        folder.mkdir(parents=True)
        scores = rng.binomial(2, rng.uniform(0.2, 1), trials) / 2
        now = info.created.isoformat()
        with closing(sqlite3.connect(folder / FILE_NAME)) as database, database:
            database.executescript(f"PRAGMA synchronous = OFF; BEGIN; {LAYOUT}")
            database.execute("INSERT INTO session VALUES (?)", (info.model_dump_json(),))
            for number, score in enumerate(scores, start=1):
                details = {"steps": 120, "seconds": 14.2, "latency_ms": {"p50": 90, "max": 170}}
                details["calibration"] = calibrations[robot]
                details["alterations"] = {"speed": {"steps": number % 7, "seconds": 1.5}}
                if media:
                    details |= {"video": f"{number}.mp4", "recording": f"{number}.mcap"}
                    details |= {"brightness": 146, "surfaces": SURFACES}
                    # Links take no room, but a file can have only so many.
                    for ending, size in media.items():
                        if not (file := root / f"{policy}{ending}").exists():
                            file.write_bytes(os.urandom(size))
                        (folder / f"{number}{ending}").hardlink_to(file)
                database.execute(
                    "INSERT INTO attempts VALUES (?, ?, '{}', ?, 'Done.', ?)",
                    (number, number, now, json.dumps(details)),
                )
                database.execute(
                    "INSERT INTO verdicts (attempt, kind, time, score) VALUES (?, 'score', ?, ?)",
                    (number, now, score),
                )


def prepare_peers(programs):
    """1,400 trials for each, in its own format. Returns the commands that report on them."""

    def run(*words):
        subprocess.run([programs / words[0], *words[1:]], check=True, stdout=subprocess.DEVNULL)

    run("fieldtrial", "init", "study")
    design = yaml.safe_load((file := Path("study/study.yaml")).read_text())
    design["conditions"] = {"factors": {"slot": {"range": [1, 700]}}, "replicates": 1}
    design["design"]["blinding"] = "none"
    file.write_text(yaml.safe_dump(design))
    run("fieldtrial", "lock", "study")
    run("fieldtrial", "simulate", "study", "--rates", "baseline=0.6,q50=0.9")
    run("python", "-c", INSPECT_LOGS)
    return {
        "1,400: fieldtrial": [programs / "fieldtrial", "report", "study"],
        "1,400: Inspect Robots": [programs / "inspect-robots", "view", "logs", "--force"],
    }


def measure(command):
    """Wall seconds, CPU seconds and peak megabytes of a fresh process."""
    result = subprocess.run([sys.executable, "-S", "-c", METER, *command], capture_output=True)
    if result.returncode:
        sys.exit(result.stderr.decode())
    return [float(word) for word in result.stdout.split()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write_sessions(Path("small"), tasks=2, runs=1, trials=10)
        write_sessions(Path("filmed"), tasks=2, runs=1, trials=10, media=MEDIA)
        write_sessions(Path("large"), tasks=3, runs=3, trials=100, media=MEDIA)
        with Path("large.csv").open("wb") as export:
            subprocess.run([ZETA, "export", "large"], stdout=export, check=True)
        report = [ZETA, "report", "--html", "report.html"]
        peers = prepare_peers(PEERS / "bin") if PEERS.exists() else {}
        commands = {
            "1,400: zeta": [*report, "small"],
            **peers,
            "1,400 with videos: zeta": [*report, "filmed"],
            "63,000 with videos: zeta": [*report, "large"],
            "63,000 as CSV: zeta": [*report, "large.csv"],
        }
        # In turns, so that a busy moment falls on all alike.
        turns = [[measure(command) for command in commands.values()] for _ in range(repeats)]
    medians = np.median(turns, axis=0)
    print(f"HTML report, median of {repeats}.")
    print(f"{'trials: tool':26}{'wall s':>8}{'CPU s':>8}{'MB':>6}{'CPU / first':>13}")
    for name, (wall, cpu, megabytes) in zip(commands, medians, strict=True):
        print(f"{name:26}{wall:8.2f}{cpu:8.2f}{megabytes:6.0f}{cpu / medians[0, 1]:13.2f}")
    for name, (wall, _, megabytes) in zip(commands, medians, strict=True):
        if "with videos" in name:
            trials = name.partition(" ")[0]
            figure(f"report on {trials} trials with videos", wall, "{:.1f} s")
            figure(f"memory of a report on {trials} trials", megabytes, "{:.0f} MB")
    for name, (_, cpu, _) in zip(peers, medians[1:], strict=False):
        peer = name.partition(": ")[2]
        ratio("CPU for a report on 1,400 trials", medians[0, 1], peer, cpu, "{:.2f} s")
    if not peers:
        skipped("fieldtrial and Inspect Robots", "make bench installs them")


if __name__ == "__main__":
    main()
