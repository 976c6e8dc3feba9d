"""Runs `zeta study` as a user does, and looks into its work folder."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from zeta_ros.learning.dataset.reader import read_dataset
from zeta_ros.learning.dataset.writer import DatasetWriter
from zeta_ros.learning.demonstrations import generate
from zeta_ros.learning.study.design import load_design
from zeta_ros.learning.study.plan import plan

PATIENCE_SECONDS = 1800


def write_study(folder, text, name="mine"):
    (file := folder / f"{name}.yaml").write_text(f"version: 1\n{text}\n")
    return str(file)


def runs_of(study, scale="smoke"):
    return {run.variant.name: run for run in plan(load_design(study, scale))}


@contextmanager
def started(log, *words, env=None):
    command = [Path(sys.executable).with_name("zeta"), "study", *map(str, words)]
    with log.open("w") as stream:
        process = psutil.Popen(command, stdout=stream, stderr=subprocess.STDOUT, env=env)
    try:
        yield process
    finally:
        if process.poll() is None:
            process.kill()
        process.wait()


def wait_for(condition, process, log):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert process is None or process.poll() is None, log.read_text()
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.03)
    return found


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def is_half_made(shard, store):
    with suppress(FileNotFoundError):
        info = json.loads((store.folder(shard) / "meta/info.json").read_text())
        return info["total_episodes"] < shard.size - 1
    return False


def was_resumed(stage, store):
    return json.loads(store.folder(stage).with_suffix(".json").read_text())["cost"] is None


def assert_holds_its_orders_once(shard, store):
    episodes = read_dataset(store.folder(shard))
    assert [e.embodiment for e in episodes] == [r for r, numbers in shard.turns for _ in numbers]
    assert len({episode.states.tobytes() for episode in episodes}) == shard.size
    assert len(list(store.folder(shard).glob("videos/**/*.*4*"))) == 2 * shard.size


def assert_equals_an_unbroken_recording(shard, store, scratch):
    with DatasetWriter(scratch, with_plans=True, with_labels=True) as writer:
        list(generate(writer, shard.orders, shard.seed, shard.noise))
    for ours, theirs in zip(read_dataset(store.folder(shard)), read_dataset(scratch), strict=True):
        np.testing.assert_array_equal(ours.states, theirs.states)
        np.testing.assert_array_equal(ours.plans, theirs.plans)
