"""A real file system that fills up in mid-trial."""

import os
import sqlite3
import subprocess
from contextlib import closing, suppress

import pytest
from evaluation.bench import POLICIES, Bench, evaluation_in, run_trial
from live import eventually

from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.ending import Ending
from zeta_ros.evaluation.store import read_session
from zeta_ros.interface.cause import Code


@pytest.fixture
def disk(tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=520m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("only root can make a small disk")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill(disk):
    with (disk / "filler").open("ab", buffering=0) as filler:
        for size in (2**24, 2**12):
            with suppress(OSError):
                while True:
                    filler.write(bytes(size))
    assert os.statvfs(disk).f_bavail == 0


@pytest.mark.parametrize("cause", [Code.REQUESTED(), Code.CAMERA_STOPPED("wrist")], ids=str)
def test_neither_the_ending_nor_a_void_is_lost(disk, cause):
    bench = Bench()
    with closing(evaluation_in(disk / "s", bench)) as evaluation:
        run_trial(evaluation, 1)
        evaluation.start()
        fill(disk)
        bench.ending = Ending(cause, {"many": list(range(5000))})
        evaluation.stop()
        evaluation.wait()
        if not bench.ending.void:
            evaluation.void("The video is cut short.")
        with pytest.raises(ZetaError, match="Make room"):
            evaluation.start()
    with closing(evaluation_in(disk / "s", bench)):
        first, second = read_session(disk / "s").trials
    assert (first.score, second.status, second.cause) == (1, "void", cause.text)
    assert not list(disk.glob("s/*journal"))


def test_an_ending_that_cannot_be_written_is_reported_and_written_later(tmp_path, monkeypatch):
    monkeypatch.setattr("zeta_ros.evaluation.store.BUSY_SECONDS", 0.05)
    with closing(evaluation_in(tmp_path, Bench(), POLICIES)) as evaluation:
        folder = evaluation.schedule.store(evaluation.start()).folder
        with closing(sqlite3.connect(folder / "session.sqlite")) as other:
            other.execute("BEGIN EXCLUSIVE")
            evaluation.stop()
            with pytest.raises(ZetaError, match="Cannot write the session") as refusal:
                evaluation.wait()
            assert folder.name not in str(refusal.value)  # The comparison is blind.
            with pytest.raises(ZetaError, match="is running"):
                evaluation.start()
        eventually(lambda: evaluation.running is None)
        evaluation.score(1)
    assert read_session(folder).trials[0].cause == "Stopped on request."
