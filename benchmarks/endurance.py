"""One stack for many unattended trials on the twin: does anything grow, and is a trial lost?

The last tenth of the trials is compared with the second, since the first fills the heaps.
"""

import argparse
import csv
import io
import os
import secrets
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
from ratios import ZETA, ratio

from zeta_ros.bringup.settings import resolve
from zeta_ros.bringup.stack import Stack
from zeta_ros.evaluation.store import find_sessions, read_session

SAMPLE_SECONDS = 5
HELD = {"memory": "{:.0f} MB", "files": "{:.0f}", "threads": "{:.0f}"}


def sample(stack, folder):
    sessions = map(read_session, find_sessions([folder]))
    ended = sum(bool(trial.cause) for session in sessions for trial in session.trials)
    for name, child in stack.children.items():
        process = psutil.Process(child.pid)
        yield {
            "trials": ended,
            "node": name,
            "pid": child.pid,
            "memory": process.memory_info().rss / 1e6,
            "files": process.num_fds(),
            "threads": process.num_threads(),
            "cpu": sum(process.cpu_times()[:4]),
            "time": time.monotonic(),
            "load": os.getloadavg()[0],
        }


def endure(folder, trials):
    launch = {"embodiment": "franka_robotiq", "rig": "twin", "unattended": True, "trials": trials}
    launch |= {"namespace": f"endurance_{secrets.token_hex(4)}", "policy_timeout": 60}
    samples = []
    with Stack(resolve(launch | {"out": str(folder)})) as stack:
        while stack.running():
            with suppress(psutil.NoSuchProcess):
                samples += list(sample(stack, folder))
            time.sleep(SAMPLE_SECONDS)
    return samples


def exported(folder, trials):
    text = subprocess.check_output([ZETA, "export", folder], text=True)
    rows = list(csv.DictReader(io.StringIO(text)))
    scored = [row for row in rows if row["status"] == "scored"]
    filmed = sum((folder / row["video"]).is_file() for row in scored)
    print(
        f"{len(rows)} attempts: {len(scored)} scored, {filmed} with a video, "
        f"{sum(row['score'] == '1' for row in scored)} completed."
    )
    assert [int(row["trial"]) for row in scored] == list(range(1, trials + 1)), "A trial is lost."
    return scored


def figures(samples, rows, first, last):
    """Of the trials from `first` to `last`: each figure's value and unit."""
    window = [each for each in samples if first <= each["trials"] <= last]
    nodes = {each["node"]: [s for s in window if s["node"] == each["node"]] for each in window}

    def per_trial(key, series):
        return (series[-1][key] - series[0][key]) / (series[-1]["trials"] - series[0]["trials"])

    found = {}
    for key, unit in HELD.items():
        for node, series in nodes.items():
            found[f"{key}, {node}"] = median(each[key] for each in series), unit
    for node, series in nodes.items():
        found[f"CPU for a trial, {node}"] = per_trial("cpu", series), "{:.3f} s"
    found["time for a trial"] = per_trial("time", window), "{:.2f} s"
    waits = (float(row["latency_p50_ms"]) for row in rows[first:last])
    found["wait for a chunk"] = median(waits), "{:.1f} ms"
    print(f"Trials {first + 1} to {last}: load {median(each['load'] for each in window):.1f}")
    return found


def summarise(samples, rows):
    tenth = len(rows) // 10
    print(f"{len({each['pid'] for each in samples})} processes were started.")
    early, late = (figures(samples, rows, n * tenth, (n + 1) * tenth) for n in (1, 9))
    for what, (value, unit) in late.items():
        ratio(f"last tenth's {what}", value, "second tenth", early[what][0], unit)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="at least 100")
    trials = parser.parse_args().trials
    if trials < 100:
        parser.error("A tenth of fewer than 100 trials is too short to sample.")
    with tempfile.TemporaryDirectory() as scratch:
        samples = endure(Path(scratch), trials)
        summarise(samples, exported(Path(scratch), trials))


if __name__ == "__main__":
    main()
