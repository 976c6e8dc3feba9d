"""Simulated: the guided routines on the twin, from rendered images alone."""

import shutil
from contextlib import closing
from dataclasses import replace
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np
import pytest

from zeta_ros.bringup.deployment import Deployment
from zeta_ros.bringup.settings import resolve
from zeta_ros.calibration.alignment.inspection import Inspector
from zeta_ros.calibration.alignment.reference import Offset
from zeta_ros.calibration.capture import read_capture
from zeta_ros.calibration.records import references, twin_records
from zeta_ros.calibration.routine.aligning import align
from zeta_ros.calibration.routine.calibrating import Calibrating
from zeta_ros.calibration.routine.renewing import renew_start_images
from zeta_ros.calibration.routine.steps import Steps
from zeta_ros.calibration.routine.workcell import Action, ManualStep
from zeta_ros.calibration.solution import Accuracy
from zeta_ros.calibration.solver.solve import solve
from zeta_ros.cli.main import main
from zeta_ros.drivers.connect import joint_origins
from zeta_ros.errors import ZetaError
from zeta_ros.interface.pose import distance, from_euler
from zeta_ros.paths import config_names
from zeta_ros.robot.description import load_robot
from zeta_ros.robot.embodiment import embodiment_names
from zeta_ros.robot.tool import ToolMount
from zeta_ros.twin.rollout import Rollout
from zeta_ros.twin.rough import RoughWorld
from zeta_ros.twin.workcell import ScriptedOperator, TwinWorkcell, fingertip_error, true_errors

STORED_RIGS = Path(__file__).parents[1] / "data/stored/v1/home/rigs"
# Millimetres and degrees, for the wrist camera and the third camera.
TARGETS = np.array([(1, 0.25), (3, 0.3)])
AT_THE_FINGERTIPS = Accuracy(mm=3, degrees=0.3)


def on_target(solution, world, described=None):
    """The cameras are, and the fingertips are within what the solution states."""
    wrist, _, third = true_errors(solution, world).values()
    if not np.less([wrist, third], TARGETS).all():
        return False
    return not fingertip_error(solution, world, described).exceeds(solution.gripper_within)


def steps(cell, operator=None):
    return Steps(
        cell, operator or ScriptedOperator(), cell.records, cell.world.task.start_pose.pose
    )


def calibrate(cell, operator=None, further=4):
    return Calibrating(steps(cell, operator), further).run()


def twin(embodiment="ur5e_robotiq", task="open_fryer"):
    return closing(TwinWorkcell(twin_records(embodiment), RoughWorld(embodiment, task)))


def inspect(cell, inspector=None, scene=1):
    cell.world.reset(cell.world.task.scene(0, scene))
    inspector = inspector or Inspector(cell.world.task.start_pose.pose)
    return inspector.inspect(cell.records, cell.look)


def test_a_displaced_twin_is_calibrated_and_moves_only_once_agreed():
    class Watching(ScriptedOperator):
        def ask(self, text, choices, live=None):
            answer = super().ask(text, choices)
            events.append(answer)
            return answer

    with twin("piper_quadruped") as cell:
        events, step = [], cell.world.step
        cell.world.step = lambda command: (command and events.append("moving"), step(command))
        cell.world.bump("base", np.array([12, -8, 0, 0, 0, 1.5]))
        cell.world.bump("wrist", np.array([0, 6, 0, 1, 0, 0]))
        assert not on_target(cell.records.in_use()[1].solution, cell.world)
        calibrate(cell, Watching())
        name, calibration = cell.records.in_use()
        assert name == "0001" and on_target(calibration.solution, cell.world)
        assert calibration.touch.error_mm < 1.5
        assert len(read_capture(cell.records.folder / "0001/capture").base_T_eef) == 12
        before_motion = {a for a, b in pairwise(events) if b == "moving"}
        assert before_motion == {Action.MOVE, "moving"}
        assert events[: events.index(Action.MOVE)].count(Action.VIEW) == 8
        assert inspect(cell).state == "steady"
    used = Rollout("piper_quadruped", "open_fryer")
    used.start(used.world.task.scene(0, 1))
    assert used.controller.timeline.latest.pose == pytest.approx(
        calibration.solution.base_T_task.pose @ used.world.task.start_pose.pose, abs=1e-3
    )


def lab(rig_file, true_tool):
    """A rig file's robot, which is really mounted as `true_tool`."""
    deployment = Deployment(resolve({"embodiment": "ur5e_robotiq", "rig": str(rig_file)}))
    records = replace(deployment.records, platform="twin")  # for the twin's board
    world = RoughWorld(
        load_robot("ur5e_robotiq", (), joint_origins(deployment.rig.arm), true_tool), "open_fryer"
    )
    return closing(TwinWorkcell(records, world, described=deployment.robot))


@pytest.fixture
def rig_file(tmp_path):
    return (
        shutil.copytree(
            STORED_RIGS, tmp_path / "rigs", ignore=shutil.ignore_patterns("*.calibrations")
        )
        / "ur5e_robotiq.yaml"
    )


def test_another_mount_is_measured_and_saved_only_on_the_operators_word(rig_file):
    class Saving(ScriptedOperator):
        def ask(self, text, choices, live=None):
            usual = super().ask(text, choices)
            if Action.SAVE_TOOL not in choices:
                return usual
            offers.append(text)
            assert rig_file.read_text() == before and cell.records.find() is None
            return usual if len(offers) == 1 else Action.SAVE_TOOL

    true, before, offers = ToolMount(added_length=0.012, turn_degrees=45), rig_file.read_text(), []
    with lab(rig_file, true) as cell:
        assert "zeta calibrate start-images" in calibrate(cell, Saving())
        assert len(offers) == 2 and "tool.turn_degrees: 45" in offers[0]
        with pytest.raises(ZetaError, match=r"turn_degrees was 45.0 and is now 0.*launch again"):
            cell.records.in_use()
    with lab(rig_file, true) as cell:
        saved = cell.records.setup.tool
        assert (saved.turn_degrees, saved.offset) == (45, (0, 0, 0))
        assert saved.added_length == pytest.approx(0.012, abs=0.001)
        solution = cell.records.in_use()[1].solution
        assert on_target(solution, cell.world, cell.kinematics.robot)
        assert not solution.gripper_within.exceeds(Accuracy(mm=3, degrees=0.6))
        again = solve(read_capture(cell.records.folder / "0001/capture"))
        assert distance(again.base_T_task.pose, solution.base_T_task.pose)[0] < 1e-5
        cell.reload()
        assert "Saved new start images" in renew_start_images(steps(cell))


def test_a_bent_mount_is_refused_and_the_views_are_kept(rig_file):
    with lab(rig_file, ToolMount(tilt_degrees=10)) as cell:
        with pytest.raises(
            ZetaError, match=r"3\d mm to one side(.|\n)*tilt_degrees(.|\n)*are kept"
        ):
            calibrate(cell, further=0)
        assert cell.records.find() is None
        assert len(read_capture(cell.records.folder / "refused/0001").base_T_eef) == 8
        with pytest.raises(ZetaError, match="not calibrated"):
            cell.controller.arm(cell.world.task.start_pose.pose)


def test_a_noisy_arm_gets_through_to_a_reference_and_its_gates_still_close():
    class Shaky(TwinWorkcell):
        """Wherever the arm goes, it is off by an error that no model has."""

        def _settle(self):
            q = self.world.measure().q
            if np.abs(q - self.shaken_at).max() > 0.01:
                self.shaken_at = q
                self.world.bump("base", random.normal(0, np.repeat((1.6, 0.12), 3)))
            return super()._settle()

    random, world = np.random.default_rng(0), RoughWorld("ur5e_robotiq", "open_fryer")
    with closing(Shaky(twin_records("ur5e_robotiq"), world)) as cell:
        cell.shaken_at = 0
        calibrate(cell, further=12)
        assert 3 < cell.records.in_use()[1].solution.held_out_rms_mm < 4
        for _ in range(3):
            cell.shaken_at = 0
            assert "Saved new start images" in renew_start_images(steps(cell))
        assert "Saved the reference" in align(steps(cell))
        cell.shaken_at = 0
        assert "Calibrate again" not in align(steps(cell))
        world.bump("wrist", np.array([20, 0, 0, 0, 0, 0]))
        with pytest.raises(ZetaError, match=r"wrist camera is .* from its calibration"):
            renew_start_images(steps(cell))


def test_a_board_that_lies_the_wrong_way_round_is_refused_before_any_motion():
    with twin() as cell:
        cell.world.model.geom("board").quat = 0, 0, 0, 1
        cell.world.model.geom("board").sameframe = 0
        with pytest.raises(ZetaError, match="turned by about 180°"):
            calibrate(cell, operator := ScriptedOperator())
        assert not any("Stand clear" in text for text in operator.heard)


def test_a_visit_keeps_clear_of_the_provisional_table():
    with twin() as cell:
        frame, start = cell.records.in_use()[1].solution.base_T_task.pose, cell.look().base_T_eef
        assert not cell.visit(frame, frame @ from_euler((-0.1, 0, 0.02), (np.pi, 0, 0)))
        assert distance(cell.look().base_T_eef, start)[0] < 1e-5
        assert cell.visit(frame, frame @ from_euler((-0.1, 0, 0.06), (np.pi, 0, 0)))


@pytest.mark.parametrize(
    ("embodiment", "task"), zip(embodiment_names(), cycle(config_names("task")))
)
def test_each_shipped_calibration_holds_and_a_bump_is_flagged(embodiment, task):
    with twin(embodiment, task) as cell:
        cell.expect(ManualStep.CLEAR_TABLE)
        inspector = Inspector(cell.world.task.start_pose.pose, cell.look())
        cell.reload()
        assert inspect(cell, inspector).state == "steady"
        assert on_target(cell.records.in_use()[1].solution, cell.world)
        cell.world.bump("base", np.array([0, 10, 0, 0, 0, 0]))
        assert "base has moved" in inspect(cell, inspector).message


@pytest.mark.parametrize("embodiment", ["franka_robotiq", "ur5e_robotiq"])
def test_a_shipped_calibration_places_the_fingertips(embodiment):
    solution = twin_records(embodiment).in_use()[1].solution
    error = fingertip_error(solution, RoughWorld(embodiment, "open_fryer"))
    assert not error.exceeds(AT_THE_FINGERTIPS)


def test_following_the_advice_aligns_a_camera_with_another_robots(zeta_home, tmp_path, capsys):
    with twin("franka_robotiq") as source:
        source.reload()
        assert "Saved the reference" in align(steps(source))
        wanted = source.world.mounts["third"]
    # To another computer.
    shutil.move(references("twin") / "0001", tmp_path / "copy")
    assert main(["calibrate", "reference", "--use", str(tmp_path / "copy")]) == 0
    assert "real: none\ntwin: franka_robotiq (twin)" in capsys.readouterr().out

    class Adjusting(ScriptedOperator):
        def ask(self, text, choices, live=None):
            if live:
                advice, overlay = live()
                assert "wrist: aligned" in advice and overlay.shape == (672, 1344, 3)
                words = advice.splitlines()[1].split()
                left, down = words[words.index("left,") - 2], words[words.index("down") + 1]
                bump[[0, 3]] -= float(left), float(down.strip("°,"))
                cell.world.bump("third", bump)
            return super().ask(text, choices)

    with twin() as cell:
        cell.reload()
        cell.world.bump("third", bump := np.array([12, 0, 0, 1.5, 0, 0]))
        with pytest.raises(ZetaError, match=r"Not aligned(.|\n)*mm left(.|\n)*tilt down"):
            align(steps(cell))
        with pytest.raises(ZetaError, match=r"third camera is 12 mm and 1\.5° from its"):
            renew_start_images(steps(cell))
        assert "third: aligned" in align(steps(cell, Adjusting()))
        assert Offset.between(cell.world.mounts["third"], wanted).within()
        assert 0 < float(cell.records.facts()["reference_third_mm"]) < 5

        real = replace(cell.records, platform="real")
        assert real.reference() is None
        shutil.copytree(tmp_path / "copy", references("real") / "0001")
        with pytest.raises(ZetaError, match="never mixed"):
            real.reference()
