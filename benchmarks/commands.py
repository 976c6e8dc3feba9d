"""How long each `zeta` command takes on a small and a large input, and how soon a launch is ready.

    python benchmarks/commands.py [--long] [JOB ...]

Each runs once, in a fresh process, on the twin. `--long` adds those that move the arm for a while.
Training and studies have benchmarks of their own.
"""

import argparse
import os
import resource
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from ratios import ZETA, ratio
from report import write_sessions

CAPTURE = next((Path(__file__).parents[1] / "test/data/stored").glob("v1/home/rigs/*/*/capture"))
SESSIONS = {"1,400 trials": "small", "63,000 trials": "large"}


@dataclass(frozen=True)
class Case:
    """One that runs until it is interrupted is timed until it says that it is ready."""

    words: str
    input: str = ""
    target_seconds: float | None = None
    long: bool = False

    @property
    def job(self):
        return self.words.split()[0]


def cases():
    alone = f"rig:=twin namespace:=bench_{secrets.token_hex(4)}"
    yield Case("--help", target_seconds=0.3)
    yield Case("up --help")
    yield Case(f"up franka_robotiq {alone}", "scripted policy", 5)
    yield Case(f"up humanoid policy:=tiny {alone}", "humanoid, tiny", 5)
    yield Case("describe ur5e_robotiq", "one arm")
    yield Case("describe humanoid --urdf", "the humanoid's URDF")
    yield Case("rig init ur5e_umi --out rig.yaml")
    yield Case("doctor ur5e_umi rig:=twin", "scripted policy")
    yield Case("doctor humanoid rig:=twin policy:=tiny", "humanoid, tiny")
    yield Case("calibrate board")
    yield Case(f"calibrate solve {CAPTURE}", "a saved capture")
    yield Case(f"calibrate ur5e_umi {alone} --yes", "the guided routine", long=True)
    yield Case(f"check ur5e_umi {alone}", long=True)
    for size, folder in SESSIONS.items():
        yield from (Case(f"{job} {folder}", size) for job in ("export", "report", "compare"))
    yield Case("plan 30 90", "a wide gap")
    yield Case("plan 70 75", "a narrow gap")
    yield Case("serve tiny --port 0")
    record = "record franka_robotiq --expert --rig twin --task open_fryer --episodes"
    yield Case(f"{record} 1 --out one", "1 episode")
    yield Case(f"{record} 10 --out ten", "10 episodes", long=True)
    yield Case("demo --trials 1 --out once", "1 trial")
    yield Case("demo --trials 10 --out often", "10 trials", long=True)


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(case):
    """Wall seconds, and the CPU seconds of all its processes until they have ended."""
    words = case.words.split()
    stays = case.job in ("up", "serve") and "--help" not in words
    began, cpu, lines = time.perf_counter(), cpu_seconds(), []
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([ZETA, *words], text=True, **options) as process:
        for line in process.stdout:
            lines.append(line)
            if ready := stays and "Ready" in line:
                break
        else:
            process.wait()
        seconds = time.perf_counter() - began
        process.send_signal(signal.SIGINT)
        process.stdout.read()
    if not (lines and ready if stays else process.returncode == 0):
        sys.exit(f"zeta {case.words} failed:\n{''.join(lines[-20:])}")
    return seconds, cpu_seconds() - cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="only these commands")
    parser.add_argument("--long", action="store_true")
    arguments = parser.parse_args()
    chosen = [
        case
        for case in cases()
        if case.job in (arguments.jobs or [case.job]) and arguments.long >= case.long
    ]
    targets = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["ZETA_HOME"] = f"{scratch}/home"
        if any(case.input in SESSIONS for case in chosen):
            write_sessions(Path("small"), tasks=2, runs=1, trials=10)
            write_sessions(Path("large"), tasks=3, runs=3, trials=100)
        print(f"{'Command':18}{'Input':22}{'Wall (s)':>9}{'CPU (s)':>9}")
        for case in chosen:
            seconds, cpu = measure(case)
            steps = [
                word for word in case.words.split()[1:2] if word in ("board", "solve", "--help")
            ]
            print(f"{' '.join([case.job, *steps]):18}{case.input:22}{seconds:9.2f}{cpu:9.2f}")
            if case.target_seconds:
                targets[case] = seconds
    print(f"Simulated; load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")
    for case, seconds in targets.items():
        what = f"zeta up, until ready ({case.input})" if case.input else f"zeta {case.words}"
        ratio(what, seconds, "target", case.target_seconds, "{:.2f} s")


if __name__ == "__main__":
    main()
