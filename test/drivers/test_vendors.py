"""What is particular to one vendor's controller."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress

import numpy as np
import pytest
from emulators.bench import (
    aim,
    arm_settings,
    emulated_here,
    gripper_settings,
    near,
    robot_named,
    start_of,
    until,
)
from emulators.device import spawn
from emulators.rig import emulated
from emulators.wsg50 import crc

from zeta_ros.drivers.connect import check_arm, check_gripper, open_arm, open_gripper
from zeta_ros.drivers.wsg50 import PREAMBLE, checksum
from zeta_ros.errors import ZetaError
from zeta_ros.robot.limits import SafetyLimits

DRIVER_PROCESS = """
import json, sys, time
from pydantic import TypeAdapter
from zeta_ros.drivers import connect, registry
from zeta_ros.robot.description import load_robot

name, sections = json.loads(sys.argv[1])
settings = TypeAdapter(registry.AnyArmSettings).validate_python(sections["arm"])
arm = connect.open_arm(settings, load_robot(name))
arm.command(arm.read().positions + 0.009)
time.sleep(60)
"""


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def rig(embodiment, stack, monkeypatch):
    return stack.enter_context(emulated_here(monkeypatch, embodiment))


@pytest.fixture
def connect(embodiment, rig, stack):
    def connect(**changes):
        settings = arm_settings(rig.sections["arm"] | changes)
        return stack.enter_context(open_arm(settings, robot_named(embodiment)))

    return connect


@pytest.mark.parametrize("embodiment", ["franka_umi"])
def test_franka_gets_the_whole_tool_and_its_thresholds(rig, connect):
    with pytest.raises(ZetaError, match=r"Desk's end effector weighs 0\.50 kg"):
        connect(tool_mass=0.3)
    arm = connect(tool_centre=(0, 0, 0.08))
    told = rig.arm.settings()
    assert list(told.pop("collision_torque")) == [50] * 4 + [20] * 3
    assert list(told.pop("collision_force")) == [80] * 3 + [30] * 3
    assert told == pytest.approx({"tool_mass": 1.1, "tool_height": 0.08, "stiffness": 3000})
    with pytest.raises(ZetaError, match="buttons on the Franka's wrist"):
        arm.guide(True)


def test_a_reflex_that_would_come_before_the_force_limit_is_named():
    section = {"driver": "franka", "address": "franka.example", "tool_mass": 1.1}
    limit = SafetyLimits().force
    assert arm_settings(section).objection_to(limit) is None
    for low in ({"collision_force": 30}, {"collision_torque": 20}):
        assert "collision_force to 80" in arm_settings(section | low).objection_to(limit)


@pytest.mark.parametrize("embodiment", ["franka_umi", "ur5e_umi"])
def test_a_push_on_the_tool_is_read_in_the_urdfs_base_frame(rig, connect):
    arm = connect()
    rig.arm.push([3.0, -5.0, 20.0])
    until(lambda: near(arm.read().force, [3, -5, 20]))


@pytest.mark.parametrize("embodiment", ["franka_umi"])
def test_franka_takes_a_step_within_the_acceleration_of_an_fr3(embodiment, rig, connect):
    arm = connect()
    goal = arm.read().positions + 0.1
    aim(arm, goal)
    until(lambda: near(arm.read().positions, goal))
    assert 1 < rig.arm.settings()["peak_acceleration"] < 10


@pytest.mark.parametrize("embodiment", ["franka_umi"])
def test_franka_leaves_its_caller_without_real_time_priority(connect):
    before = os.sched_getscheduler(0)
    connect()
    assert os.sched_getscheduler(0) == before


@pytest.mark.parametrize("embodiment", ["franka_umi"])
def test_a_franka_reflex_is_judged_by_the_errors_of_its_last_motion(rig, connect):
    arm = connect()
    for error, name, collision in [
        (6, "joint_reflex", True),
        (3, "joint_velocity_violation", None),
        (25, "communication_constraints_violation", False),
    ]:
        before, goal = rig.arm.commands(), arm.read().positions + 0.005
        until(lambda: rig.arm.commands() > before + 3, each=lambda: arm.command(goal))  # noqa: B023
        rig.arm.trip(error)
        assert name in until(lambda: arm.read().fault, each=lambda: arm.command(goal))  # noqa: B023
        assert arm.read().collision is collision
        rig.arm.release()
        arm.recover()


@pytest.mark.parametrize("embodiment", ["ur5e_umi"])
def test_ur_names_a_shut_service_and_needs_no_dashboard_on_polyscope_x(rig, connect):
    rig.arm.install(5, 22, [29999])
    with pytest.raises(ZetaError, match=r"port 29999.*Settings, Security, Services"):
        connect()
    rig.arm.install(10, 7, [])
    with pytest.raises(ZetaError, match=r"PolyScope X 10\.7"):
        connect()
    rig.arm.install(10, 11, [])
    arm = connect()
    aim(arm, goal := arm.read().positions + 0.02)
    until(lambda: near(rig.arm.positions(), goal))


@pytest.mark.parametrize("embodiment", ["ur5e_umi"])
def test_a_ur_at_less_than_full_speed_is_a_fault_of_the_rig(embodiment, rig, connect):
    rig.arm.set_speed(0.5)
    with pytest.raises(ZetaError, match="speed slider is at 50%"):
        check_arm(arm_settings(rig.sections["arm"]), robot_named(embodiment))
    rig.arm.set_speed(1.0, 0.4)
    arm = connect()
    assert arm.read().fault is None
    here = arm.read().positions
    assert "slow it to 40%" in until(lambda: arm.read().fault, each=lambda: arm.command(here))
    assert arm.read().collision is False


@pytest.mark.parametrize("embodiment", ["humanoid"])
def test_a_galbot_that_falls_silent_in_motion_gets_its_emergency_stop(rig, connect):
    arm = connect(feedback_timeout=0.5)
    rig.arm.slow_down()
    aim(arm, arm.read().positions + 0.2)
    until(lambda: arm.read().velocities.max() > 0.05)
    rig.arm.freeze()
    until(lambda: rig.arm.settings().get("emergency_stop"))
    assert near(rig.arm.velocities(), 0)
    rig.arm.freeze(False)
    arm.recover()
    assert rig.arm.settings()["emergency_stop"] is False


@pytest.mark.parametrize("embodiment", ["ur5e_umi"])
def test_ur_gets_its_payload_and_is_guided_by_hand(rig, connect):
    arm = connect()
    assert rig.arm.settings() == {"tool_mass": 1.1, "tool_height": 0.06, "watchdog": 4}
    arm.guide(True)
    assert rig.arm.settings()["teaching"]
    arm.guide(False)
    assert not rig.arm.settings()["teaching"]

    arm.guide(True)
    arm.command(arm.read().positions)
    assert "guided by hand" in arm.read().fault
    until(lambda: not rig.arm.settings()["teaching"])
    assert rig.arm.commands() == 0


@pytest.mark.parametrize("embodiment", ["ur5e_umi"])
def test_ur_library_never_restarts_its_script_after_a_long_silence(rig, connect):
    arm = connect()
    rig.arm.freeze()
    time.sleep(2.8)
    rig.arm.freeze(False)
    time.sleep(0.3)
    assert rig.arm.scripts_loaded() == 1
    arm.recover()
    assert rig.arm.scripts_loaded() == 2 and arm.read().fault is None


@pytest.mark.parametrize("embodiment", ["ur5e_umi"])
def test_ur_in_local_control_is_named(embodiment, rig, connect):
    rig.arm.set_remote(False)
    with pytest.raises(ZetaError, match="Remote Control"):
        check_arm(arm_settings(rig.sections["arm"]), robot_named(embodiment))
    assert not rig.arm.script_running()


@pytest.mark.parametrize("embodiment", ["ur5e_umi", "piper_quadruped", "humanoid"])
def test_the_arm_holds_when_its_driver_process_is_killed(embodiment):
    start = start_of(robot_named(embodiment))
    with emulated(embodiment, start) as rig:
        rig.sections["arm"]["feedback_timeout"] = 0.6
        command = [sys.executable, "-c", DRIVER_PROCESS, json.dumps([embodiment, rig.sections])]
        with subprocess.Popen(command, env=os.environ | rig.environment) as driver:
            try:
                until(lambda: near(rig.arm.positions(), start + 0.009))
                if embodiment == "ur5e_umi":
                    time.sleep(1.4)  # At rest, and for longer than the watchdog allows.
                    assert rig.arm.script_running()
            finally:
                driver.kill()
        if embodiment == "ur5e_umi":
            until(lambda: not rig.arm.script_running())
        assert near(rig.arm.positions(), start + 0.009)


@pytest.mark.parametrize("embodiment", ["piper_quadruped"])
def test_piper_is_powered_only_on_request_and_where_it_lies(rig, connect):
    folded = [0.3, -0.02, 0.02, 0.1, 0.4, -0.2]
    rig.arm.power_up()
    rig.arm.place(folded)
    arm = connect()
    assert "motors are off" in arm.read().fault
    assert not rig.arm.powered()
    arm.recover()
    assert rig.arm.powered()
    assert near(rig.arm.positions(), folded, 0.021)
    with pytest.raises(ZetaError, match="IT DROPS"):
        arm.guide(True)
    assert rig.arm.settings() == {"load": 1, "collision_level": 4, "speed_percent": 1}


@pytest.mark.parametrize("embodiment", ["piper_quadruped"])
def test_piper_with_the_old_kinematics_is_refused(rig, connect):
    rig.arm.power_up("S-V1.6-2")
    with pytest.raises(ZetaError, match=r"firmware S-V1\.6-2.*Update it to S-V1\.6-3"):
        connect()


@pytest.mark.parametrize("embodiment", ["piper_quadruped"])
@pytest.mark.parametrize(
    ("firmware", "factor"), [("S-V1.6-3", 4), ("S-V1.8-3", 1), ("S-V1.9-0", 1), ("S-V1.10-0", 1)]
)
def test_pipers_efforts_are_scaled_as_its_firmware_needs(rig, connect, firmware, factor):
    rig.arm.power_up(firmware, factor)
    rig.arm.strain(efforts := [1.0, -4.0, 3.0, 0.5, -0.5, 0.2])
    arm = connect()
    until(lambda: near(arm.read().efforts, efforts, 0.01))


@pytest.mark.parametrize("embodiment", ["piper_quadruped"])
def test_piper_reconnects_while_the_last_connection_is_still_ending(rig, connect, monkeypatch):
    before = set(threading.enumerate())
    connect().close()
    until(lambda: set(threading.enumerate()) <= before)
    with monkeypatch.context() as patch:
        patch.setattr(threading.Thread, "is_alive", lambda _: True)
        arm = connect()
    assert near(arm.read().positions, rig.arm.positions())


@pytest.mark.parametrize("embodiment", ["piper_quadruped", "humanoid"])
def test_a_gripper_outlives_the_arm_whose_connection_it_shares(rig, connect, stack):
    arm = connect()
    sections = gripper_settings(rig.sections["gripper"]), arm_settings(rig.sections["arm"])
    gripper = stack.enter_context(open_gripper(*sections))
    goal = arm.read().positions + np.full(len(rig.arm.positions()), 0.02)
    aim(arm, goal)
    until(lambda: near(arm.read().positions, goal))
    arm.close()
    gripper.command(0.07)
    until(lambda: near(gripper.read().width, 0.07))
    assert gripper.read().fault is None


def test_wsg_checksum_of_the_preamble_is_the_known_one():
    assert checksum(PREAMBLE) == 0x50F5


def test_a_wsg_that_talks_but_never_answers_is_given_up():
    def chatter():
        speed = PREAMBLE + b"\x44\x06" + bytes(7)
        with listener.accept()[0] as connection, suppress(OSError):
            while True:
                connection.sendall(speed + crc(speed))
                time.sleep(0.01)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        spawn(chatter)
        address, port = listener.getsockname()
        settings = gripper_settings({"driver": "wsg50", "address": address, "port": port})
        with pytest.raises(ZetaError, match="no answer to command"):
            check_gripper(settings, arm_settings({"driver": "galbot"}))
