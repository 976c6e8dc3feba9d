"""A damaged pool or arm file is refused, or gives a robot that can be used."""

import numpy as np
import pytest
from fuzz.damage import damaged_yaml
from fuzz.harness import fuzz_file

from zeta_ros.errors import ZetaError
from zeta_ros.paths import config_file, share
from zeta_ros.robot import description, pool
from zeta_ros.robot.kinematics import Kinematics
from zeta_ros.schema import load

POOL = (share() / "config/pool.yaml").read_text()


def solve(name):
    robot = description.load_robot(name)
    kinematics = Kinematics(robot)
    q = kinematics.reach(kinematics.pose(robot.posture + 0.1))
    assert q is None or np.isfinite(q).all()


def test_pool_file(tmp_path, monkeypatch):
    def use(path):
        ranges = load(pool.PoolFile, path)
        monkeypatch.setattr(pool, "pool_file", lambda: ranges)
        assert np.abs(pool.design("pool_020").base_position).max() < 100
        solve("pool_020")

    # The embodiment is cached, and must not remember a damaged pool.
    description.load_embodiment("pool_020")
    # With the whole list, most of the damage would fall on it.
    sample = POOL.partition("redraws:")[0] + "redraws: {pool_020: 1}\n"
    (path := tmp_path / "pool.yaml").write_text(sample)
    fuzz_file(path, use, damaged_yaml, 15)


def test_arm_file(tmp_path, monkeypatch):
    (path := tmp_path / "arm.yaml").write_bytes(config_file("arm", "panda").read_bytes())
    monkeypatch.setattr(description, "config_file", lambda *_: path)
    fuzz_file(path, lambda _: solve("franka_robotiq"), damaged_yaml, 15)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[0.045, 0.13]", "[45, 130]", "finger_length.0: .* less than or equal to 0.5"),
        ("[0.04, 0.09]", "[0.01, 0.02]", "plank_height.0: .* greater than or equal to 0.025"),
        ("[0.7, 1.3]", "[70, 130]", "link_scale"),
        ("pool_020", "pool_20", "pool_20.* no generated robot"),
    ],
)
def test_a_slip_in_the_pool_file_is_named(tmp_path, old, new, cause):
    (path := tmp_path / "pool.yaml").write_text(POOL.replace(old, new))
    with pytest.raises(ZetaError, match=cause):
        load(pool.PoolFile, path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("-1.7, 2.0", "-97, 115", "puts shoulder_lift_joint at -97, but .* radians"),
        ("[8, 8", "[1e308, 8", "acceleration.0: .* less than or equal to 1000"),
        ("[400, 400", "[1e-9, 400", "jerk.0: .* greater than or equal to 1"),
    ],
)
def test_a_slip_in_an_arm_file_is_named(tmp_path, monkeypatch, old, new, cause):
    text = config_file("arm", "ur5e").read_text()
    (path := tmp_path / "arm.yaml").write_text(text.replace(old, new))
    monkeypatch.setattr(description, "config_file", lambda *_: path)
    with pytest.raises(ZetaError, match=cause):
        description.load_robot("ur5e_umi")
