"""Simulated: rigs with other cameras than the usual two, calibrated on the rough twin."""

from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import yaml
from calibration.synthetic import error, nudge
from calibration.test_routine import calibrate, inspect, steps

from zeta_ros.bringup.deployment import Deployment
from zeta_ros.bringup.settings import resolve
from zeta_ros.calibration.board import BOARDS, Board
from zeta_ros.calibration.capture import read_capture
from zeta_ros.calibration.pose_table import read_poses
from zeta_ros.calibration.refusal import Flaw, Refusal
from zeta_ros.calibration.routine.aligning import align
from zeta_ros.calibration.routine.renewing import renew_start_images
from zeta_ros.calibration.solver.solve import solve
from zeta_ros.calibration.solver.teaching import Touches, planned_touches, teach_frame
from zeta_ros.calibration.store import read_calibration
from zeta_ros.errors import ZetaError
from zeta_ros.interface.pose import from_euler
from zeta_ros.schema import load
from zeta_ros.twin.rough import RoughWorld
from zeta_ros.twin.workcell import TwinWorkcell, fingertip_error, true_errors

STORED = Path(__file__).parents[1] / "data/stored"
RIG = STORED / "v1/home/rigs/ur5e_umi.yaml"
MOUNTS = {
    "side": {"position": [0.25, 0.8, 0.65], "euler_degrees": [-123, 0, 157]},
    "wrist_back": {"position": [-0.075, 0, -0.1], "euler_degrees": [-25, 0, -90]},
}


def like(folder, *names):
    """The twin of a rig with just these cameras."""
    rig = yaml.safe_load(RIG.read_text())
    rig["cameras"] = {
        name: {"driver": "topic", "image_topic": f"/c{n}"} for n, name in enumerate(names)
    }
    rig["mounts"] = {name: MOUNTS[name] for name in names if name in MOUNTS}
    (file := folder / "rig.yaml").write_text(yaml.safe_dump(rig))
    deployment = Deployment(resolve({"embodiment": "ur5e_umi", "like": str(file)}))
    return closing(TwinWorkcell(deployment.records, RoughWorld(deployment.robot, "open_fryer")))


@pytest.mark.parametrize(
    "names", [["wrist"], ["wrist", "wrist_back", "side", "third"]], ids=" ".join
)
def test_each_camera_is_calibrated_and_watched(names, tmp_path):
    with like(tmp_path, *names) as cell:
        assert set(cell.records.in_use()[1].solution.mounts) == set(names)
        cell.world.bump("base", np.array([12, -8, 0, 0, 0, 1.5]))
        cell.world.bump(names[-1], np.array([0, 6, 0, 1, 0, 0]))
        calibrate(cell, further=2)
        solution = cell.records.in_use()[1].solution
        assert set(solution.mounts) == set(names)
        for key, (mm, degrees) in true_errors(solution, cell.world).items():
            stated = solution.transforms[key]
            assert mm < 2 * stated.uncertainty_mm and degrees < 2 * stated.uncertainty_degrees, key
        assert fingertip_error(solution, cell.world).mm < 4
        assert inspect(cell).state == "steady"
        cell.world.bump(moved := names[len(names) // 2], np.array([12, 0, 0, 0, 0, 0]))
        assert f"The {moved} camera" in (verdict := inspect(cell)).message
        assert verdict.state == "moved"


def test_fixed_cameras_alone_notice_the_base_and_their_capture_solves_again(tmp_path):
    with like(tmp_path, "third", "wrist") as source:
        source.reload()
        align(steps(source))
    with like(tmp_path, "third", "side") as cell:
        calibrate(cell)
        solution = cell.records.in_use()[1].solution
        again = solve(read_capture(cell.records.folder / "0001/capture"))
        assert fingertip_error(solution, cell.world).mm < 4
        assert inspect(cell).state == "steady"
        assert max(error(again.base_T_task.pose, solution.base_T_task.pose)) < 0.01
        assert align(steps(cell)).startswith("third: aligned")
        assert "reference_side_mm" not in cell.records.facts()
        assert "Saved new start images" in renew_start_images(steps(cell))
        for mm in (8, 80):  # No check has seen these, and the cameras' view of the board is right.
            cell.world.bump("base", np.array([0, mm, 0, 0, 0, 0]))
            with pytest.raises(ZetaError, match=r"fingertips are \d+ mm .* base has moved"):
                renew_start_images(steps(cell))
        for bump in ([10, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 1]):
            cell.world.bump("base", np.array(bump))
            assert "base has moved" in inspect(cell).message


def test_a_stored_calibration_by_touch_opens_and_its_touches_give_it_again():
    folder = STORED / "calibration-touch"
    solution = read_calibration(folder / "calibration.yaml").solution
    assert list(solution.transforms) == ["base_T_task", "task_T_side_camera", "task_T_third_camera"]
    board, touches = load(Board, folder / "board.yaml"), load(Touches, folder / "touches.yaml")
    frame = teach_frame(board, read_poses(folder / "poses.csv"), touches)
    assert max(error(frame.base_T_task, solution.base_T_task.pose)) < 0.1


BOARD, BASE_T_TASK = BOARDS["A3"], from_euler((0.6, 0.1, -0.05), (0.02, -0.03, 0.4))


def touched(seed, longer=0.0, scale=1.0, lean=1.0, order=range(6)):
    """By a hand that misses by 0.7 mm on each axis, with fingertips that are 24 mm wide."""
    random, planned, poses = np.random.default_rng(seed), planned_touches(BOARD), {}
    for view, index in enumerate(order):
        pitch = np.radians(lean * (0, 30, 35, 35, 30, 0)[index] + random.normal(0, 3))
        point = scale * BOARD.corners[planned[index].corner] + (0, 0, 0.012 * abs(np.sin(pitch)))
        tip = nudge(from_euler(point, (np.pi, -pitch, 0)), random, 0.7, 0)
        poses[str(view)] = BASE_T_TASK @ tip @ from_euler((0, 0, -0.01 - longer))
    corners = {str(view): touch.corner for view, touch in enumerate(planned)}
    return BOARD, poses, Touches(fingertips=(0, 0, 0.01), corners=corners)


@pytest.mark.parametrize("longer", [0, 0.02, -0.02])
def test_touches_find_the_table_whatever_the_tools_true_length(longer):
    frames = [teach_frame(*touched(seed, longer)) for seed in range(20)]
    errors = np.array([error(frame.base_T_task, BASE_T_TASK) for frame in frames])
    stated = np.sqrt([frame.squares.reshape(2, 3).sum(axis=1) for frame in frames])
    assert (errors < 2 * stated * (1000, np.degrees(1))).mean(axis=0).min() >= 0.95
    assert (np.median(errors, axis=0) < (2, 0.6)).all()


@pytest.mark.parametrize(
    ("slip", "flaw"),
    [
        ({"scale": 0.96}, Flaw.PRINT_SCALE),
        ({"lean": 0}, Flaw.ONE_AXIS),
        ({"order": [0, 1, 3, 3, 4, 5]}, Flaw.INACCURATE),
        ({"order": [5, 4, 3, 2, 1, 0]}, Flaw.INACCURATE),  # left for right
    ],
)
def test_wrong_touches_are_refused(slip, flaw):
    with pytest.raises(Refusal) as refusal:
        teach_frame(*touched(0, **slip))
    assert refusal.value.cause is flaw


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([], "cameras: give at least one"),
        (["wrist", "third", "side", "left", "right"], "cameras: .* are more than 4"),
        (["Side cam"], "cameras.Side cam: name a camera in small letters"),
        (["wrist_left"], "mounts.wrist_left: The limits need this camera's place"),
        (["front"], "mounts.front: The twin needs this camera's place"),
    ],
)
def test_wrong_cameras_are_named(tmp_path, names, message):
    with pytest.raises(ZetaError, match=message):
        like(tmp_path, *names)
