"""What every node has: its periodic work, and its end."""

import signal
import time
from collections import Counter
from itertools import count
from types import SimpleNamespace

from live import eventually, launched

from zeta_ros.bringup.stack import Stack
from zeta_ros.ros import topics
from zeta_ros.ros.node import ZetaNode


def test_a_busy_node_still_reports_each_second_and_repeats_no_work(monkeypatch):
    done, node = Counter(), SimpleNamespace(_periodic=[], _beats=0, _first_beat_at=0.0)
    for seconds in (0.02, 0.04, 1.0):
        ZetaNode.every(node, seconds, lambda seconds=seconds: done.update([seconds]))
    clock = count(10, 0.1)  # Its timer gets through only ten times a second.
    monkeypatch.setattr("zeta_ros.ros.node.time", SimpleNamespace(monotonic=lambda: next(clock)))
    for _ in range(51):
        ZetaNode._beat(node)
    assert done == {0.02: 51, 0.04: 50, 1.0: 5}


def test_a_node_ends_however_often_it_is_interrupted(tmp_path):
    with launched(tmp_path, only=["frames"]) as live:
        beats = live.watch(topics.HEARTBEAT, matched=False)
        eventually(lambda: beats)
        frames = live.stack.children["frames"]
        for microseconds in range(100):
            frames.send_signal(signal.SIGINT)
            time.sleep(microseconds / 1e6)
        # Python gives the signal its default effect again as it exits.
        assert frames.wait(60) in (0, -signal.SIGINT)


def test_the_logger_has_no_heartbeat_while_it_would_still_stop_a_motion(tmp_path):
    """`zeta check` moves the arm as soon as it has heard every node."""
    with launched(tmp_path, only=["logger", "twin", "bridge", "calibration"]) as live:
        senders = live.watch(topics.HEARTBEAT, lambda beat: beat.frame_id)
        reports = live.watch(topics.DIAGNOSTICS, lambda report: report.status[0].name)
        eventually(lambda: reports.count(f"{live.settings.ros_namespace}/logger") > 1)
        assert "bridge" in senders and "logger" not in senders
        with Stack(live.settings, only=["policy"]):
            eventually(lambda: "logger" in senders)
