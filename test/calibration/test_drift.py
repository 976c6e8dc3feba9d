from contextlib import closing

import cv2
import numpy as np
import pytest
from calibration.rendered import (
    BASE_T_TASK,
    TASK_T_START,
    before_a_trial,
    start_images,
    true_solution,
)
from calibration.rough_table import RoughTable

from zeta_ros.calibration.alignment.drift import DriftCheck
from zeta_ros.calibration.solution import Estimate
from zeta_ros.errors import ZetaError
from zeta_ros.interface.camera import Intrinsics
from zeta_ros.interface.pose import from_euler

BASE_T_START = BASE_T_TASK @ TASK_T_START
STEADY = {"wrist": "steady", "third": "steady"}


@pytest.fixture(scope="module")
def saved(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("start")
    DriftCheck(true_solution(), BASE_T_START, start_images(table)).save(folder)
    return folder


@pytest.fixture(scope="module")
def drift(saved):
    return DriftCheck.load(saved, true_solution())


def states(drift, *now):
    return {camera: verdict.state for camera, verdict in drift.check(*now).items()}


def test_other_objects_and_other_light_raise_no_alarm(table, drift):
    random = np.random.default_rng(0)
    for _ in range(10):
        assert states(drift, *before_a_trial(table, random)) == STEADY


@pytest.mark.parametrize(("mm", "degrees"), [(10, 0), (0, 1)])
@pytest.mark.parametrize(
    ("moved", "by"), [("wrist", "wrist"), ("third", "third"), ("base", "wrist")]
)
def test_a_move_is_flagged(table, drift, moved, by, mm, degrees):
    random = np.random.default_rng(1)
    for _ in range(3):
        found = states(drift, *before_a_trial(table, random, moved, mm, degrees))
        assert found == STEADY | {by: "moved"}


def test_a_fisheye_is_checked_as_well(table):
    solution = true_solution()
    flat, lenses = solution.lenses["wrist"].intrinsics, dict(solution.lenses)
    lens = Intrinsics(
        **dict(flat) | {"fx": 420, "fy": 420, "distortion": (0,) * 4, "fisheye": True}
    )
    lenses["wrist"] = lenses["wrist"].model_copy(update={"intrinsics": lens})
    # Without distortion, a fisheye's radius is the angle off its axis.
    off = (np.dstack(np.meshgrid(range(640), range(480))) - (lens.cx, lens.cy)) / 420
    angle = np.linalg.norm(off, axis=-1, keepdims=True)
    source = np.float32(off * np.tan(angle) / angle * flat.fx + (flat.cx, flat.cy))

    def bent(pose, images):
        return pose, images | {"wrist": cv2.remap(images["wrist"], source, None, cv2.INTER_LINEAR)}

    solution, random = solution.model_copy(update={"lenses": lenses}), np.random.default_rng(3)
    drift = DriftCheck(solution, *bent(BASE_T_START, start_images(table)))
    assert states(drift, *bent(*before_a_trial(table, random))) == STEADY
    assert states(drift, *bent(*before_a_trial(table, random, "wrist", 10)))["wrist"] == "moved"


def test_what_cannot_be_checked_never_passes(table, drift):
    random = np.random.default_rng(2)
    assert states(drift, *before_a_trial(table, random, "third", 100, 15))["third"] != "steady"
    pose, images = before_a_trial(table, random)
    assert states(drift, pose @ from_euler((0.03, 0, 0)), images)["wrist"] == "unknown"
    assert states(drift, pose, images | {"third": 0 * images["third"]})["third"] == "unknown"


def test_a_weave_alone_gives_no_landmarks(table):
    weave = (128 + 30 * np.sin(np.indices((480, 640, 3))[:2] / 1.5).prod(axis=0)).astype(np.uint8)
    drift = DriftCheck(true_solution(), BASE_T_START, start_images(table) | {"wrist": weave})
    with pytest.raises(ZetaError, match=r"wrist camera sees only 0 landmarks.*tape"):
        drift.require_landmarks()


def test_start_images_hold_for_one_calibration_only(saved):
    base = Estimate(**dict(true_solution().base_T_task) | {"position": (0.71, 0, 0)})
    assert DriftCheck.load(saved, true_solution().model_copy(update={"base_T_task": base})) is None


def test_objects_that_can_hide_the_landmarks_are_noticed(drift):
    assert min(drift.in_sight([np.array([(0.1, 0, 0.1)])]).values()) >= 10
    with pytest.raises(ZetaError, match=r"wrist camera has \d+ landmarks.*may leave \d in sight"):
        drift.in_sight([np.array([(-0.1, -0.12, 0.1), (-0.1, 0.12, 0.1)])])


def test_on_black_cloth_dark_tape_is_refused_and_white_tape_serves():
    with closing(RoughTable("franka_robotiq", "open_fryer", noise_levels=4)) as table:
        table.paint(cloth=0.06, tape=0.1)
        with pytest.raises(ZetaError, match="white on a dark table"):
            table.drift_check()
        table.paint(cloth=0.06, tape=0.9)
        drift = table.drift_check()
        for scene in (1, 2, 3):
            assert states(drift, *table.before_a_trial(scene)) == STEADY
        for part, by in (("base", "wrist"), ("wrist", "wrist"), ("third", "third")):
            found = states(drift, *table.before_a_trial(4, part, mm=10))
            assert found == STEADY | {by: "moved"}


def test_saved_start_images_open_however_bare(table, tmp_path):
    bare = {camera: 0 * image for camera, image in start_images(table).items()}
    DriftCheck(true_solution(), BASE_T_START, bare).save(tmp_path)
    drift = DriftCheck.load(tmp_path, true_solution())
    assert set(states(drift, BASE_T_START, bare).values()) == {"unknown"}
    with pytest.raises(ZetaError, match="has 0 landmarks"):
        drift.in_sight([np.empty((0, 3))])
