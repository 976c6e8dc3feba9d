"""One conformance suite for every arm, through the vendor's library against an emulator."""

import os
import time
from contextlib import ExitStack, closing
from types import SimpleNamespace

import numpy as np
import pytest
from emulators.bench import aim, arm_settings, emulated_here, near, robot_named, start_of, until
from emulators.ros2_control import Ros2Control

from zeta_ros.drivers.arm import REST_AFTER
from zeta_ros.drivers.connect import check_arm, open_arm
from zeta_ros.errors import ZetaError
from zeta_ros.paths import share
from zeta_ros.ros.ros2_control_arm import Ros2ControlLink

EMBODIMENTS = {
    "franka": "franka_umi",
    "ur": "ur5e_umi",
    "piper": "piper_quadruped",
    "galbot": "humanoid",
    "forward_position": "ur5e_umi",
    "joint_trajectory": "ur5e_umi",
}
every_driver = pytest.mark.parametrize("driver", list(EMBODIMENTS)[:-1])


@pytest.fixture
def bench(driver, monkeypatch):
    robot = robot_named(EMBODIMENTS[driver])
    with ExitStack() as stack:
        if driver in ("forward_position", "joint_trajectory"):
            monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", f"{share()}/config/fastdds.xml")
            monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SYSTEM_DEFAULT")
            monkeypatch.setenv("ROS_DOMAIN_ID", str(215 + os.getpid() % 15))
            truth = Ros2Control(robot.arm_joints, start_of(robot).tolist(), driver)
            section = stack.enter_context(closing(truth)).section() | {"feedback_timeout": 2}
        else:
            rig = stack.enter_context(emulated_here(monkeypatch, robot.name))
            truth, section = rig.arm, rig.sections["arm"]

        def connect(patience=None, **changes):
            arm = open_arm(arm_settings(section | changes), robot, Ros2ControlLink, patience)
            return stack.enter_context(arm)

        def check():
            check_arm(arm_settings(section), robot, Ros2ControlLink)

        yield SimpleNamespace(
            robot=robot, start=start_of(robot), truth=truth, open=connect, check=check
        )


def step_from(start):
    """Each joint gets its own distance, and neighbours go opposite ways."""
    count = np.arange(len(start))
    return start + (0.02 + 0.005 * count) * (-1) ** count


def arrived(feedback, goal):
    return near(feedback.positions, goal, 1e-4) and near(feedback.velocities, 0, 0.005)


def stream(arm, truth, goal):
    for target in [*np.linspace(arm.read().positions, goal, 20), *[goal] * 4]:
        arm.command(target)
        time.sleep(0.005)
    until(lambda: (now := arm.read()).fault or arrived(now, goal))
    assert arm.read().fault is None
    assert near(truth.positions(), goal)


def at_rest(truth):
    def settled():
        before = truth.positions()
        time.sleep(0.05)
        return near(truth.positions(), before, 1e-6) and before

    return until(settled)


def ignores_commands(arm, truth):
    before = at_rest(truth)
    for _ in range(20):
        arm.command(step_from(np.array(before)))
        time.sleep(0.005)
    return near(truth.positions(), before, 1e-6)


@pytest.mark.parametrize("driver", EMBODIMENTS)
def test_follows_streams_in_radians_and_urdf_order_and_holds_between_them(bench):
    arm, truth = bench.open(), bench.truth
    feedback = arm.read()
    assert feedback.fault is None
    assert near(feedback.positions, bench.start, 1e-4) and near(feedback.velocities, 0)
    assert truth.commands() == 0
    assert 0 < time.time_ns() - feedback.stamp_ns < 2e9  # On our clock, whatever the arm's says.

    goal = step_from(bench.start)
    stream(arm, truth, goal)
    time.sleep(REST_AFTER + 0.15)
    assert near(truth.positions(), goal)
    stream(arm, truth, bench.start)

    arm.close()
    assert near(at_rest(truth), bench.start)
    assert "closed" in arm.read().fault
    assert not {"dropped", "other_joints"} & truth.settings().keys()


@every_driver
def test_stop_and_close_end_a_motion_where_it_is(bench):
    arm, truth = bench.open(), bench.truth
    truth.slow_down()
    for end in (arm.stop, arm.close):
        until(lambda: near(arm.read().positions, truth.positions(), 1e-4))
        origin = arm.read().positions
        goal = origin + 0.45 * np.eye(len(origin))[0]
        aim(arm, goal)
        until(lambda: arm.read().positions[0] > origin[0] + 0.005)  # noqa: B023
        until(lambda: arm.read().velocities[0] > 0.01)
        end()
        until(lambda: abs(truth.velocities()[0]) < 1e-6)
        assert origin[0] < at_rest(truth)[0] < goal[0] - 0.05
    assert "dropped" not in truth.settings()


@every_driver
def test_neither_a_check_nor_a_bad_command_reaches_the_motors(bench):
    bench.check()
    # franky sets the collision thresholds whenever it connects.
    assert bench.truth.settings().keys() <= {"collision_torque", "collision_force"}

    edge = bench.start.copy()
    edge[2] = bench.robot.upper[2] - 0.01
    bench.truth.place(edge.tolist())
    arm, third = bench.open(), np.eye(len(edge))[2]
    for command, cause in [
        (edge * np.nan, "finite"),
        (edge[:-1], "finite"),
        (edge + 0.03 * third, f"limits of {bench.robot.arm_joints[2]}"),
        (edge - 0.02 * third, "jumped"),
    ]:
        arm.command(command)
        arm.command(edge)
        assert cause in arm.read().fault
        arm.recover()
        assert arm.read().fault is None
    assert bench.truth.commands() == 0


@every_driver
def test_a_protective_stop_latches_and_recovery_resumes_from_the_measured_pose(bench):
    arm, truth = bench.open(), bench.truth
    goal = step_from(bench.start)
    stream(arm, truth, goal)
    truth.trip()
    fault = until(lambda: arm.read().fault, each=lambda: arm.command(goal))
    assert any(word in fault for word in ("reflex", "protective", "COLLISION", "FAULT", "listens"))
    truth.place(bench.start.tolist())
    until(lambda: near(arm.read().positions, bench.start))
    truth.release()
    assert ignores_commands(arm, truth)
    assert arm.read().fault == fault

    arm.recover()
    assert arm.read().fault is None and not arm.read().collision
    assert near(at_rest(truth), bench.start)
    stream(arm, truth, goal)
    assert "dropped" not in truth.settings()


@every_driver
def test_a_motion_that_broke_off_does_not_resume_but_a_new_one_begins(bench):
    arm, truth = bench.open(patience=0.4), bench.truth
    motion = bench.start + 0.002 * np.arange(60)[:, None]
    for target in motion[:30]:
        arm.command(target)
    time.sleep(0.45)
    rest = at_rest(truth)
    for target in motion[29:]:
        arm.command(target)
        time.sleep(0.002)
    assert "broke off" in arm.read().fault and arm.read().collision is False
    assert near(at_rest(truth), rest, 1e-4)
    arm.recover()
    stream(arm, truth, bench.start)


@pytest.mark.parametrize("driver", ["franka", "ur", "piper"])
def test_a_protective_stop_is_a_collision_only_in_motion(bench):
    arm, truth = bench.open(), bench.truth
    truth.trip()
    until(lambda: arm.read().fault)
    assert not arm.read().collision
    truth.release()
    arm.recover()
    goal, before = step_from(bench.start), truth.commands()
    aim(arm, goal)
    until(lambda: truth.commands() > before + 3, each=lambda: arm.command(goal))
    truth.trip()
    until(lambda: arm.read().fault, each=lambda: arm.command(goal))
    assert arm.read().collision and arm.reports_collisions


@pytest.mark.parametrize("driver", ["galbot", "forward_position"])
def test_an_arm_that_reports_no_collisions_cannot_tell_why_it_stopped_in_motion(bench):
    arm, truth, goal = bench.open(), bench.truth, step_from(bench.start)
    truth.slow_down()
    aim(arm, goal)
    until(truth.commands)
    truth.trip()
    creep = iter(goal + 1e-5 * np.arange(10_000)[:, None])
    until(lambda: arm.read().fault, each=lambda: arm.command(next(creep)))
    assert arm.read().collision is None and not arm.reports_collisions


@pytest.mark.parametrize("driver", ["forward_position", "joint_trajectory"])
def test_a_controller_that_would_not_move_these_joints_is_found_by_a_check(bench, driver):
    bench.truth.trip()
    with pytest.raises(ZetaError, match=r"is inactive.*switch_controllers"):
        bench.check()
    bench.truth.release()
    if driver == "forward_position":
        bench.truth.configure("interface_name", "velocity")
        with pytest.raises(ZetaError, match="takes velocity, not position"):
            bench.check()
    bench.truth.configure("joints", ["left_elbow"])
    with pytest.raises(ZetaError, match="drives left_elbow, not lab_shoulder_pan_joint"):
        bench.check()


@every_driver
def test_stale_feedback_latches(bench):
    arm, truth = bench.open(feedback_timeout=0.7), bench.truth
    truth.freeze()
    assert "No feedback" in until(lambda: arm.read().fault)
    assert arm.read().age > 0.7 and not arm.read().collision
    truth.freeze(False)
    assert ignores_commands(arm, truth)
    arm.recover()
    stream(arm, truth, step_from(bench.start))


@every_driver
def test_a_lost_connection_latches_until_a_recovery_succeeds(bench, monkeypatch):
    arm, truth = bench.open(feedback_timeout=0.7), bench.truth
    stream(arm, truth, step_from(bench.start))
    at_rest(truth)
    truth.unplug()
    assert until(lambda: arm.read().fault).startswith("No ")
    until(lambda: arm.read().age > 0.1)
    with monkeypatch.context() as patch, pytest.raises(ZetaError, match=r"No .*(Check|Activate)"):
        patch.setattr("zeta_ros.drivers.device.FIRST_READING_TIMEOUT", 0.2)
        arm.recover()
    truth.plug()
    assert ignores_commands(arm, truth)
    arm.recover()
    stream(arm, truth, bench.start)


@pytest.mark.parametrize("driver", ["piper", "galbot", "forward_position"])
def test_efforts_are_read_in_newton_metres(bench):
    arm, efforts = bench.open(), 100 * (step_from(bench.start) - bench.start)
    bench.truth.strain(efforts.tolist())
    until(lambda: near(arm.read().efforts, efforts, 0.01))


@pytest.mark.parametrize("driver", ["galbot", "forward_position"])
def test_efforts_that_cease_are_a_fault_until_they_return(bench):
    arm, efforts = bench.open(), np.ones_like(bench.start)
    bench.truth.strain((np.nan * efforts).tolist())
    assert "no longer reports its efforts" in until(lambda: arm.read().fault)
    assert arm.read().collision is False
    bench.truth.strain(efforts.tolist())
    until(lambda: arm.read().efforts is not None and near(arm.read().efforts, efforts))
    arm.recover()
    assert arm.read().fault is None


@pytest.mark.parametrize("driver", ["forward_position"])
def test_an_arm_that_never_reported_efforts_has_no_fault(bench):
    bench.truth.strain([np.nan] * len(bench.start))
    arm = bench.open()
    first = arm.read().stamp_ns
    until(lambda: arm.read().stamp_ns > first + 1.5e9)
    assert arm.read().fault is None


@pytest.mark.parametrize("driver", ["forward_position"])
def test_a_force_sensors_topic_is_read_and_its_silence_is_a_fault(bench):
    topic = bench.truth.section()["state_topic"].replace("joint_states", "wrench")
    with pytest.raises(ValueError, match="both wrench_topic and wrench_frame"):
        bench.open(wrench_topic=topic)
    arm = bench.open(wrench_topic=topic, wrench_frame="tool0")
    bench.truth.push([3.0, -5.0, 20.0])
    until(lambda: near(arm.read().force, [3, -5, 20]))
    assert arm.read().fault is None
    bench.truth.push([float("nan")] * 3)
    assert f"No finite force comes on {topic}" in until(lambda: arm.read().fault)
