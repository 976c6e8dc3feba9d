"""The record says how far and for how long each limit altered the policy's motion."""

import numpy as np
import pytest
from ideal_arm import START, IdealArm
from servers import rows

from zeta_ros.control.guard import OBSTACLES, Guard
from zeta_ros.evaluation.ending import Ending
from zeta_ros.interface.pose import distance, from_vector
from zeta_ros.interface.representation import ActionEncoding
from zeta_ros.robot.description import load_robot
from zeta_ros.robot.limits import Box, SafetyLimits
from zeta_ros.ros import messages

WORLD = ActionEncoding.WORLD_DELTA
BOX = Box(lower=(-0.4, 0.15, 0), upper=(0, 0.3, 0.5))


def after(arm, row):
    """The record of a chunk of this row, and the seconds that it took."""
    arm.start()
    arm.send(rows((*row, 0)), WORLD)
    seconds = arm.run() * arm.tick_seconds
    return Ending.of(arm.status, None).details, seconds


@pytest.mark.parametrize(
    ("limit", "embodiment", "row"),
    [
        ("table", "ur5e_umi", (0, 0, -0.025, 0, 0, 0)),
        ("keep_out", "ur5e_umi", (0, 0.02, 0, 0, 0, 0.02)),
        ("reach", "piper_quadruped", (0.06, 0, 0, 0, 0, 0)),
    ],
)
def test_the_distance_is_that_by_which_the_gripper_fell_short(limit, embodiment, row):
    arm = IdealArm(embodiment, keep_out=[BOX])
    details, seconds = after(arm, row)
    metres, radians = distance(arm.pose(), WORLD.to_targets(START, rows((*row, 0)))[-1])
    found = details["alterations"][limit]
    assert found["mm"] == pytest.approx(1000 * metres, abs=1.5)
    assert found["degrees"] == pytest.approx(np.degrees(radians), abs=0.75)
    assert found["mm"] > 50
    assert 0 < found["steps"] == details["limit_events"][limit] < 12
    assert 0.05 * found["steps"] < found["seconds"] < seconds


def test_the_table_and_never_the_workspaces_floor_is_named_for_a_pose_in_it():
    robot, generator = load_robot("franka_robotiq"), np.random.default_rng(0)
    task_T_eef = from_vector(np.array((-0.2, 0, -0.01, np.pi, -0.7, 0)))
    for _ in range(20):
        base_T_task = from_vector(generator.normal((0.85, 0, 0, 0, 0, 0), 0.01))
        guard = Guard(robot, SafetyLimits(), base_T_task)
        q = guard.kinematics.reach(base_T_task @ task_T_eef)
        assert OBSTACLES[guard.clearance(q).argmin()] == "table"


def test_a_speed_limit_costs_time_and_no_distance():
    details, seconds = after(IdealArm(speed=0.05), (0, 0.02, 0, 0, 0, 0))
    added = pytest.approx(seconds - 1.2, abs=0.1)
    assert details["alterations"] == {
        "speed": {"steps": 12, "seconds": added, "mm": 0, "degrees": 0}
    }


@pytest.mark.parametrize("peak_force", [None, 12.34])
def test_the_bridges_state_carries_all_of_it(peak_force):
    arm = IdealArm("ur5e_umi")
    after(arm, (0, 0, -0.025, 0, 0, 0))
    arm.status.peak_force = peak_force
    assert arm.status.peak_lag is not None
    message = messages.bridge_state(arm.status)
    assert messages.read_bridge_state(message) == arm.status
    assert int(messages.read_values(message)["table"]) == arm.status.limit_events["table"]
