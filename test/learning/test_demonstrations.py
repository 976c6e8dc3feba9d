import numpy as np
import pytest

from zeta_ros.cli.main import main
from zeta_ros.learning.dataset.reader import read_dataset
from zeta_ros.learning.dataset.writer import DatasetWriter
from zeta_ros.learning.demonstrations import generate
from zeta_ros.learning.orders import Order


def record(folder, *options):
    return main(["record", "franka_robotiq", "--expert", "--out", str(folder), *options])


def test_a_recording_goes_on_where_it_stopped_and_keeps_clean_plans(tmp_path):
    fryer = ("--task", "open_fryer", "--noise", "0.01", "--episodes")
    assert record(tmp_path / "whole", *fryer, "2") == 0
    assert record(tmp_path / "parts", *fryer, "1") == record(tmp_path / "parts", *fryer, "2") == 0
    whole, parts = read_dataset(tmp_path / "whole"), read_dataset(tmp_path / "parts")
    for one, other in zip(whole, parts, strict=True):
        np.testing.assert_allclose(one.states, other.states, atol=1e-5)
    episode = whole[0]
    assert (episode.task, episode.instruction) == ("open_fryer", "open the air fryer")
    # The robot follows the disturbed actions, while the plans agree on where to grasp.
    assert np.abs(episode.states[1:12, :3] - episode.actions[:11, :3]).max() < 0.006
    assert np.abs(episode.actions[:12, :3] - episode.plans[0, :, :3]).max() > 0.001
    grasps = [p[p[:, 7] == -1][0, :3] for p in episode.plans[:14] if (p[:, 7] == -1).any()]
    assert len(grasps) > 2
    assert np.ptp(grasps, axis=0).max() < 0.001


def test_a_randomised_episode_depends_on_its_order_alone_and_is_labelled(tmp_path):
    orders = [Order("pool_003", "pick_and_place", number) for number in (0, 1)]
    for name, part in (("both", orders), ("last", orders[1:])):
        with DatasetWriter(tmp_path / name, with_plans=True, with_labels=True) as writer:
            assert list(generate(writer, part, noise=0))[-1] == len(part)
    (first, episode), (alone,) = read_dataset(tmp_path / "both"), read_dataset(tmp_path / "last")
    assert first.instruction != episode.instruction == alone.instruction
    assert (episode.states == alone.states).all()
    # The subgoal is where the fingers next close or open.
    for frame, command in ((0, -1), (len(episode) - 3, 1)):
        later = episode.actions[frame:]
        there = later[later[:, 7] == command][0 if command < 0 else -1]
        assert episode.subgoals[frame][:3] == pytest.approx(there[:3], abs=0.005)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--task", "open_fridge"], "Did you mean open_fryer"),
        (["--noise", "15"], "metres"),
        (["--seed", "-1"], "negative"),
        (["--episodes", "0"], "from 1 to"),
    ],
)
def test_bad_options_are_named(tmp_path, capsys, options, cause):
    assert record(tmp_path, *options) == 1
    assert cause in capsys.readouterr().err
