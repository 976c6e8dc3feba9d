from contextlib import closing

import numpy as np
import pytest

from zeta_ros.evaluation.task import load_task
from zeta_ros.interface.card import PolicyCard
from zeta_ros.learning.trials import Trials


class Creeping:
    def __init__(self, rate_hz):
        self.card = PolicyCard(name="a", state="eef_delta", action="eef_delta", rate_hz=rate_hz)
        self.seconds = []

    def prepare(self, prompt):
        return self.card

    def infer(self, observation):
        self.seconds.append(observation.stamp_ns / 1e9)
        return np.tile([0, 0, 0.001, 0, 0, 0, 0], (12, 1))


def test_a_chunk_is_executed_at_the_cards_rate():
    policy = Creeping(rate_hz=5)
    with closing(Trials("franka_robotiq", "open_fryer", policy, step_limit=13)) as trials:
        trials.score(load_task("open_fryer").scene(0, 1))
    # Simulated time.
    assert np.diff(policy.seconds) == pytest.approx([12 / 5], abs=0.5)
