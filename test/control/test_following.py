"""Simulated: ideal motors behind the drivers' follower, which trails the commands."""

import numpy as np
import pytest
from trailing import trail


@pytest.mark.parametrize("embodiment", ["ur5e_robotiq", "humanoid"])
def test_the_corners_that_a_driver_cuts_enter_no_limit(embodiment):
    arm, _, clearance = trail(embodiment, seed=0)
    assert arm.status.limit_events["table"] > 5
    assert np.min(clearance) > 0.001
