"""How `zeta up` keeps its processes, with shell scripts in their places."""

import os
import signal
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from live import eventually

from zeta_ros.bringup import stack
from zeta_ros.bringup.description import MAX_RESTARTS, processes
from zeta_ros.bringup.settings import resolve
from zeta_ros.cli.main import main
from zeta_ros.errors import ZetaError
from zeta_ros.paths import share


def test_a_logger_that_keeps_dying_ends_the_launch(tmp_path, monkeypatch):
    settings, starts = resolve({"embodiment": "ur5e_umi"}), tmp_path / "starts"
    (logger,) = (it for it in processes(settings) if it.name == "logger")
    dying = replace(logger, program=["sh", "-c", 'echo >> "$0"; kill -9 $$', str(starts)])
    monkeypatch.setattr(stack, "processes", lambda _: [dying])
    monkeypatch.setattr(stack, "GRACE_SECONDS", 0)
    with stack.Stack(settings) as launch, pytest.raises(ZetaError, match="after 3 restarts") as end:
        eventually(lambda: not launch.running())
    assert settings.out in str(end.value)
    assert starts.read_text().count("\n") == 1 + MAX_RESTARTS


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_launch_that_a_script_began_in_the_background(tmp_path, number):
    """A shell has such a job ignore SIGINT."""
    zeta, log = Path(sys.executable).with_name("zeta"), tmp_path / "log"
    script = '"$0" up ur5e_umi rig:=twin namespace:=script_$$ & wait $!'
    with log.open("wb") as file:
        shell = psutil.Popen(["sh", "-c", script, zeta], stdout=file, stderr=file)
    eventually(lambda: "Ready." in log.read_text(), 120)
    launch, *nodes = shell.children(recursive=True)
    try:
        launch.send_signal(number)
        assert shell.wait(60) == 130
    finally:
        if launch.is_running():
            launch.kill()
    assert nodes and not any(node.is_running() for node in nodes)


def test_a_missing_rviz_is_named_before_anything_starts(tmp_path, monkeypatch, capsys, zeta_home):
    monkeypatch.setenv("MUJOCO_GL", "osmesa")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["up", "ur5e_umi", "rviz:=true"]) == 1
    assert "apt install ros-jazzy-rviz2" in capsys.readouterr().err
    assert not zeta_home.exists()


def test_the_launch_outlives_rviz(tmp_path, monkeypatch):
    (rviz := tmp_path / "rviz2").write_text('#!/bin/sh\necho "$@" > "$0.words"')
    rviz.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with stack.Stack(resolve({"embodiment": "humanoid", "rviz": True}), only=()) as launch:
        assert launch.children["rviz"].wait(60) == 0
        assert launch.running()
    words = set(rviz.with_suffix(".words").read_text().split())
    assert {"base_footprint", "__ns:=/humanoid/twin", "/tf:=tf", "use_sim_time:=true"} <= words


def test_every_node_has_an_executable():
    twin = resolve({"embodiment": "ur5e_umi"})
    launches = (twin, twin.model_copy(update={"rig": "lab.yaml", "policy": "keyboard"}))
    names = {process.name for settings in launches for process in processes(settings)}
    assert {file.name for file in (share() / "scripts").iterdir()} == {"zeta", *names}
