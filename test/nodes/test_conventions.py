"""A joint-space policy that looks back, through the real nodes and without them."""

from contextlib import closing

import numpy as np
from live import eventually, launched

from zeta_ros.bringup.policies import open_policy
from zeta_ros.evaluation.store import read_session
from zeta_ros.evaluation.task import load_task
from zeta_ros.learning.trials import Trials

# It turns the first joint, and ends the trial with its third answer.
POLICY = """
import pathlib
import numpy as np

seen = []

class Policy:
    reset = seen.clear

    def infer(self, request):
        q = request["state"]["joint_position"][0, 0]
        seen.append((request["video"]["wrist_image_left"][0], q))
        if len(seen) == 2:
            np.savez(pathlib.Path(__file__).with_name("seen"), *map(np.array, zip(*seen)))
        rows = q + np.outer(np.arange(1, 41), np.eye(7)[0] * (0.004 if len(seen) < 3 else np.nan))
        return {"joint_position": rows[None], "gripper_position": np.zeros((1, 40, 1))}
"""


def requests(folder):
    """The images and the joints of the trial's first two requests."""
    with np.load(path := folder / "seen.npz") as arrays:
        values = [it.astype(float) for it in arrays.values()]
    path.unlink()
    return values


def test_a_policy_gets_real_joints_and_past_images(tmp_path):
    (tmp_path / "lab.py").write_text(POLICY)
    card = tmp_path / "card.yaml"
    card.write_text("name: lab\naddress: lab.py:Policy\nconvention: groot_droid")
    arguments = {"task": "open_fryer", "trials": 1, "policy_timeout": 60}
    with launched(tmp_path, unattended=True, policy=str(card), **arguments) as live:
        eventually(lambda: not live.stack.running(), 120)
    session, through_ros = read_session(tmp_path / "s"), requests(tmp_path)
    assert session.info.card.convention_joints == "real"
    assert session.trials[0].details["steps"] == 30

    with (
        closing(open_policy(str(card), live.settings)) as policy,
        closing(Trials("franka_robotiq", "open_fryer", policy, as_launched=True)) as trials,
    ):
        trials.score(load_task("open_fryer").scene(live.settings.seed, 1))

    for (first, second), joints in (through_ros, requests(tmp_path)):
        # The gripper's pose is followed, and the first and third joints share that turn.
        assert abs((joints[1] - joints[0])[[0, 2]].sum() - 0.06) < 0.02
        assert np.abs(first[0] - first[1]).mean() < 0.1
        assert np.abs(second[0] - first[1]).mean() < 0.1 < np.abs(second[1] - first[1]).mean()
