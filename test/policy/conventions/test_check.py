"""A reply that does not fit its convention stops the start, and never becomes a score."""

from contextlib import closing

import numpy as np
import pytest

from zeta_ros.evaluation.task import load_task
from zeta_ros.interface.card import PolicyCard
from zeta_ros.interface.cause import Blame, Failure
from zeta_ros.learning.trials import Trials
from zeta_ros.policy.asking import PreparedPolicy
from zeta_ros.policy.conventions.source_arm import Workcell
from zeta_ros.robot.description import load_robot

TASK = load_task("open_fryer")
JOINTS = "observation/joint_position"


class Answering:
    """An endpoint whose actions are `answer(request)`."""

    def __init__(self, convention, answer, **card):
        encodings = {"state": "eef_delta", "action": "eef_delta"}
        self.card = PolicyCard(name="a", convention=convention, **encodings, **card)
        self.answer, self.calls = answer, []

    def connect(self):
        return self.card

    def ask(self, request, warming_up=False):
        self.calls.append(request)
        answer = self.answer(request)
        return answer if isinstance(answer, dict) else {"actions": answer}

    def reset(self):
        self.calls.append("reset")

    def lost(self):
        return ""

    def close(self):
        pass


def prepared(endpoint, robot="ur5e_robotiq"):
    return PreparedPolicy(endpoint, Workcell.nominal(load_robot(robot)), "go", TASK.start_pose.pose)


def table(count, *row):
    return lambda _: np.tile(row, (count, 1))


def holding(key, count=15):
    return lambda request: np.tile([*request[key][:7], 0], (count, 1))


def gripper_as(code):
    return lambda request: table(12, *[0] * 6, code(request["observation/state"][0, 6]))(request)


@pytest.mark.parametrize(
    ("convention", "answer", "words"),
    [
        (None, table(10, 0.1, 0, 0, 0, 0, 0, -1), r"\(10, 7\), not \(12, 7\).*: pi05_libero`"),
        (None, table(15, *[0.1] * 7, 0), r"\(15, 8\).*: pi05_droid`"),
        (None, table(16, *[0.01] * 6, 1), r"\(16, 7\).*: lap`"),
        (None, lambda _: np.zeros(7), r"\(1, 7\).*: openvla`"),
        (None, table(50, *[0] * 32), r"\(50, 32\).*Correct the policy, or write a convention"),
        (None, lambda _: {"action": np.zeros((12, 7))}, "no `actions`, only action"),
        (None, table(12, 8, 0, 0, 0, 0, 0, 0), "are its values metres"),
        (None, table(12, 0.3, 0, 0.2, 0, 0, 0, 0), "are its rows absolute"),
        (None, table(12, 0, 0, 0, 0, 0, 2.5, 0), "143°.*in degrees"),
        (None, table(12, *[0] * 6, 255), "gripper value is 255"),
        (None, table(12, *[np.nan] * 7), "not finite"),
        (None, gripper_as(lambda opening: opening), "coded 0 and 1"),
        (None, lambda _: np.outer(np.arange(12) > 5, np.eye(7)[6]), "coded 0 and 1"),
        ("pi05_droid", holding(JOINTS), "absolute.*: molmoact2_droid`"),
        ("pi05_droid", table(15, *[0] * 7, -1), "gripper value is -1"),
        ("molmoact2_droid", table(15, *[0.1] * 7, 0), "past its limit.*: pi05_droid`"),
        ("umi", table(16, *[0] * 10), "6D rotation"),
    ],
)
def test_a_reply_that_cannot_run_is_refused_by_name(convention, answer, words):
    with pytest.raises(Failure, match=words) as refusal:
        prepared(Answering(convention, answer))
    assert refusal.value.cause.blame is Blame.RIG


@pytest.mark.parametrize("code", [lambda _: 0, lambda _: 1, lambda _: -1, lambda it: 2 * it - 1])
def test_a_gripper_that_closes_at_minus_one_passes(code):
    endpoint = Answering(None, gripper_as(code))
    assert prepared(endpoint).card.convention_joints is None
    assert endpoint.calls[-1] == "reset"


def test_a_gripper_that_wavers_passes():
    prepared(Answering(None, lambda _: np.outer(np.linspace(1, 0, 12), np.eye(7)[6])))


@pytest.mark.parametrize(("robot", "joints"), [("franka_umi", "real"), ("humanoid", "virtual")])
def test_the_card_says_whose_joints_the_policy_sees(robot, joints):
    card = prepared(Answering("molmoact2_droid", holding("state")), robot).card
    assert (card.convention_joints, card.rate_hz) == (joints, 15)


def test_a_virtual_arm_that_cannot_reach_the_start_is_refused(tmp_path):
    (file := tmp_path / "far.yaml").write_text(
        "version: 1\nextends: pi05_droid\nrobot: {base_position: [-2, 0, 0]}"
    )
    with pytest.raises(Failure, match="cannot reach the start pose"):
        prepared(Answering(str(file), holding(JOINTS)))


def test_a_camera_that_the_rig_lacks_is_refused(tmp_path):
    (file := tmp_path / "top.yaml").write_text(
        "version: 1\nextends: openvla\nimages: {image: {camera: top}}"
    )
    with pytest.raises(Failure, match="fills image from the camera top, but this rig has only"):
        prepared(Answering(str(file), lambda _: np.zeros(7)))


@pytest.mark.parametrize(("convention", "void"), [(None, True), ("zeta", False)])
def test_a_trial_of_zeros_and_ones_is_void_unless_the_card_vouches(convention, void):
    values = iter([0, 0, 1])
    endpoint = Answering(convention, gripper_as(lambda _: next(values)), rate_hz=50)
    with closing(Trials("franka_robotiq", "open_fryer", endpoint, step_limit=20)) as trials:
        ending = trials.run(TASK.scene(0, 1))
    assert (ending.void, "coded 0 and 1" in ending.cause.text) == (void, void)
