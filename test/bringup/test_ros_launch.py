"""The launch files under ROS 2's own launch tools."""

import os
import secrets
import signal
import subprocess
from contextlib import closing

import psutil
import pytest

# From the repository's root, `launch` would be found as a folder.
pytest.importorskip("ros2launch", reason="ROS 2's launch tools are not installed")
launch_pytest = pytest.importorskip("launch_pytest", reason="launch_pytest is not installed")

import launch  # noqa: E402
from ament_index_python import get_package_share_path  # noqa: E402
from live import Probe, eventually  # noqa: E402

from zeta_ros.robot.embodiment import embodiment_names  # noqa: E402


@pytest.fixture
def namespace():
    return f"test_{secrets.token_hex(4)}"


@launch_pytest.fixture(params=embodiment_names())
def description(request, namespace, tmp_path):
    file = get_package_share_path("zeta_ros") / "launch" / f"{request.param}.launch.py"
    arguments = {"rig": "twin", "namespace": namespace, "out": str(tmp_path / "session")}
    source = launch.launch_description_sources.PythonLaunchDescriptionSource(str(file))
    included = launch.actions.IncludeLaunchDescription(source, launch_arguments=arguments.items())
    return launch.LaunchDescription([included, launch_pytest.actions.ReadyToTest()])


@pytest.mark.launch(fixture=description)
def test_each_robot_comes_up_and_scores_a_trial(namespace):
    with closing(Probe(f"/{namespace}/twin")) as probe:
        eventually(lambda: probe.call("logger/start").success)
        eventually(lambda: probe.status.steps > 0)
        probe.do("logger/stop")
        assert probe.do("logger/score_0") == "Trial 1 scored 0."


def ros2_launch(*words):
    command = ["ros2", "launch", "zeta_ros", "ur5e_umi.launch.py", *words]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    )


def test_show_args_explains_the_arguments():
    output, _ = ros2_launch("--show-args").communicate(timeout=60)
    assert "ws://HOST:PORT" in output
    assert "water_flower" in output
    assert "stack_cubes" in output


def test_a_misspelt_argument_starts_nothing():
    process = ros2_launch("rigg:=twin")
    assert "Did you mean rig?" in process.communicate(timeout=60)[0]
    assert process.returncode == 1


def test_ctrl_c_leaves_no_process_behind(namespace):
    process = ros2_launch("rig:=twin", f"namespace:={namespace}")
    assert any("Ready." in line for line in process.stdout)
    children = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=60)[0]
    assert len(children) >= 4
    assert not any(child.is_running() for child in children)
