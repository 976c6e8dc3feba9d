"""A lab's own robot: from an awkward description to a twin, a rig and another install's report."""

import os
import re
import shutil
from contextlib import closing, contextmanager
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
import trimesh
import yaml
from emulators.lab import emulated_lab
from emulators.rig import Emulated
from emulators.ros2_control import Ros2Control
from emulators.topic_gripper import Knuckle
from live import eventually
from scipy.spatial import ConvexHull
from std_msgs.msg import Float64

from zeta_ros.bringup.deployment import Deployment
from zeta_ros.bringup.settings import resolve
from zeta_ros.calibration.records import twin_records
from zeta_ros.cli.main import main
from zeta_ros.errors import ZetaError
from zeta_ros.interface.observation import Picture
from zeta_ros.interface.pose import distance
from zeta_ros.robot.description import load_robot
from zeta_ros.robot.embodiment import load_embodiment
from zeta_ros.robot.fingers import outline
from zeta_ros.robot.importing.arm import Arm
from zeta_ros.robot.importing.identity import arm_name, vendor_driver
from zeta_ros.robot.importing.meshes import solids
from zeta_ros.robot.importing.vendor import VendorFile
from zeta_ros.robot.kinematics import Kinematics
from zeta_ros.twin.pictures import TwinPictures
from zeta_ros.twin.reference import scripted_rows
from zeta_ros.twin.rollout import Rollout
from zeta_ros.twin.tasks import twin_task
from zeta_ros.twin.world import World

DATA = Path(__file__).parents[1] / "data"
XACRO = DATA / "awkward_arm/urdf/arm.urdf.xacro"
ADD = ["robot", "add", "mine", "--urdf", str(XACRO), "--flange", "flange", "--gripper"]
# The wrist camera on the other side of the gripper, and the third's mirror image.
MOUNTS = """
mounts:
  wrist: {position: [-0.075, 0, -0.1], euler_degrees: [-25, 0, -90]}
  side: {position: [0.25, 0.8, 0.65], euler_degrees: [-123, 0, 157]}
"""
LAB_POLICY = {
    "card.yaml": "name: lab\naddress: lab.py:policy\nconvention: sideways.yaml",
    "sideways.yaml": "version: 1\nextends: zeta\n"
    "images: {side: {camera: side}, observation/image: false}",
    "lab.py": """
import pathlib
import numpy as np

def policy(request):
    if request["side"].any():  # A warm-up's images are black.
        pathlib.Path(__file__).with_name("seen").write_text(str(request["side"].shape))
    rows = np.tile([0.001, 0, 0, 0, 0, 0, 0], (12, 1))
    rows[-1, 6] = -1
    return {"actions": rows}
""",
}


@pytest.fixture
def stored(zeta_home):
    """The folder of the robot `awkward`, as `zeta robot add` wrote it."""
    shutil.copytree(DATA / "stored/robot-v1", zeta_home / "robots")
    return zeta_home / "robots/awkward"


def edit(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new, 1))


def scripted_score(name, task):
    twin, rules = Rollout(name, task), twin_task(task)
    return twin.trial(
        twin.world.task.scene(7, 1),
        lambda world: scripted_rows(rules, world.truth(), world.measure().opening),
    )


def test_an_added_robot_has_its_vendors_joints_and_does_a_task(zeta_home, capsys):
    assert main([*ADD, "robotiq_2f85", "forearm:=0.45"]) == 0
    said = capsys.readouterr().out
    for assumed in ("±180°: j1, j4, j6", "hand and all", "along x of flange", "4 rad/s²"):
        assert assumed in said
    robot = load_robot("mine")
    assert robot.arm_joints == ("j1", "j2", "j3", "j4", "j5", "j6")
    # Upright to the shoulder, and from there level.
    flange = Kinematics(robot).pose(np.array([0, np.pi / 2, 0, 0, 0, 0]), "tool_mount")
    assert flange[:3, 3] == pytest.approx((0.42 + 0.45 + 0.12, 0, 0.28))
    assert flange[:3, 2] == pytest.approx((1, 0, 0))
    assert scripted_score("mine", "water_flower") == 1
    source = load_embodiment("franka_robotiq").parts
    assert load_embodiment("mine").parts.shift_from(source) == "arm"

    before = {path: path.stat().st_mtime_ns for path in zeta_home.rglob("*")}
    assert main([*ADD, "piper"]) == 1
    assert "exists" in capsys.readouterr().err
    assert {path: path.stat().st_mtime_ns for path in zeta_home.rglob("*")} == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["robotiq"], "Did you mean robotiq_2f85"),
        (["piper", "--flange", "flang"], "Did you mean flange"),
        (["piper", "--flange", "link6"], "link6 lies inside the arm.*such as flange"),
        (["piper", "--flange", "link4"], "4 joints"),
        (["piper", "--flange", "jaw"], "mesh package://absent/hand.stl was not found"),
        (["piper", "forearm:=long"], "cannot expand"),
        (["piper", "--turn", "0", "--height", "-1.4"], "cannot hold the tasks' start pose"),
    ],
)
def test_a_failed_add_names_its_cause_and_leaves_nothing(zeta_home, capsys, words, cause):
    assert main([*ADD, *words]) == 1
    assert re.search(cause, capsys.readouterr().err)
    assert not zeta_home.exists()
    assert os.environ["ZETA_HOME"] == str(zeta_home)


def test_an_arm_whose_first_joint_is_on_the_world_link_keeps_that_joint(tmp_path):
    package = shutil.copytree(XACRO.parents[1], tmp_path / "arm")
    edit(file := package / "urdf" / XACRO.name, 'parent="pedestal"', 'parent="world"')
    arm = Arm(VendorFile(file, {}, []), "flange")
    assert (arm.joints[0].name, arm.joints[0].parent) == ("j1", "arm_world")


def test_the_solids_contain_a_mesh_and_follow_its_hollows():
    mesh = trimesh.load_mesh(DATA / "awkward_arm/meshes/upper_arm.obj").apply_scale(0.001)
    ring = trimesh.creation.torus(0.05, 0.01, 12, 8).apply_translation((0, 0.02, 0.3))
    for parts in ([mesh], [mesh, ring]):
        found = solids(parts)
        points = trimesh.sample.sample_surface(trimesh.util.concatenate(parts), 5000, seed=0)[0]
        planes = [ConvexHull(solid.vertices.astype(np.float32)).equations for solid in found]
        outside = np.min([(points @ it[:, :3].T + it[:, 3]).max(axis=1) for it in planes], axis=0)
        assert outside.max() < 0
    assert sum(solid.volume for solid in solids([mesh])) < 1.15 * mesh.volume


def test_a_known_arm_is_known_by_its_joints_in_any_order(tmp_path):
    shipped = load_robot("ur5e_robotiq")
    tree = ElementTree.fromstring(shipped.urdf)
    tree[:] = reversed(tree)
    for link in tree.findall("link"):  # Shapes take time.
        link[:] = link.findall("collision")[:1]
    ElementTree.ElementTree(tree).write(file := tmp_path / "ur.urdf")
    joints = Arm(VendorFile(file, {}, []), "tool_mount").joints
    assert (arm_name(joints, "mine"), vendor_driver(joints)) == ("ur5e", "ur")
    joints[2].origin[0, 3] -= 0.1
    assert arm_name(joints, "ur5e") == "ur5e_other"


def test_a_stored_robot_opens_with_its_own_gripper_and_any_order_of_joints(stored):
    robot = load_robot("awkward")
    assert (robot.stroke, load_embodiment("awkward").parts.gripper) == (0.08, "pinch")
    pose = Kinematics(robot).pose(np.zeros(6))
    assert pose[2, 3] == pytest.approx(0.28 + 0.42 + 0.42 + 0.12 + 0.08 + 0.07 - 0.005)
    assert scripted_score("awkward", "open_fryer") == 1

    tree = ElementTree.parse(stored / "arm.urdf")
    tree.getroot()[:] = reversed(tree.getroot())
    tree.write(stored / "arm.urdf")
    turned = load_robot("awkward")
    assert turned.arm_joints == robot.arm_joints
    poses = (Kinematics(it).pose(robot.posture) for it in (robot, turned))
    assert distance(*poses) == pytest.approx((0, 0), abs=1e-7)


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (
            "robot.yaml",
            "base_frame:",
            "base_fram:",
            "robot.yaml: .*base_fram: unknown key. Did you",
        ),
        ("robot.yaml", '"base"', '"world"', "robot.yaml: base_frame: .* which is base"),
        ("robot.yaml", "driver: null", "driver: kuka", "robot.yaml: driver: Unknown arm driver"),
        ("arm.yaml", "[4, 4,", "[4,", "arm.yaml: acceleration: give 6 values"),
        ("gripper.yaml", "stroke: 0.08", "stroke: 80", "gripper.yaml: stroke"),
        ("arm.urdf", "link1_solid0", "gone", "arm.urdf: the mesh .*gone.stl is missing"),
        ("arm.urdf", 'velocity="2"', 'velocity="fast"', "arm.urdf: joint j2: velocity="),
        ("arm.urdf", '<mass value="0.5"', '<mass value="heavy"', "arm.urdf: .*Undo the change"),
        ("arm.urdf", "</robot>", "", "Cannot read .*arm.urdf"),
    ],
)
def test_a_wrong_file_is_named_before_any_node_starts(stored, file, old, new, cause):
    edit(stored / file, old, new)
    with pytest.raises(ZetaError, match=cause):
        resolve({"embodiment": "awkward"})


def test_two_grippers_do_not_share_a_name(stored, tmp_path, capsys):
    edit(file := Path(shutil.copy(stored / "gripper.yaml", tmp_path / "Pinch.yaml")), "0.08", "0.1")
    assert main([*ADD, str(file)]) == 1
    assert "another gripper of the name pinch" in capsys.readouterr().err


def test_a_moved_twin_needs_a_new_calibration(stored):
    edit(stored / "robot.yaml", "base_position: [-0.", "base_position: [-1.")
    with pytest.raises(ZetaError, match=r"no longer holds.*zeta calibrate awkward"):
        Deployment(resolve({"embodiment": "awkward"})).calibration()


def test_a_rig_of_an_unknown_arm_and_gripper_speaks_topics(stored, zeta_home):
    assert main(["rig", "init", "awkward"]) == 0
    rig = yaml.safe_load((zeta_home / "rigs/awkward.yaml").read_text())
    assert (rig["arm"]["driver"], rig["gripper"]["driver"]) == ("ros2_control", "topic")


def test_mounts_move_the_twins_cameras_and_the_wrist_cameras_shape(stored):
    usual = load_robot("awkward")
    with (stored / "robot.yaml").open("a") as file:
        file.write(MOUNTS)
    robot = load_robot("awkward")

    def extent(robot):
        data = mujoco.MjData(robot.spec().compile())
        mujoco.mj_kinematics(data.model, data)
        x = outline(data, [data.model.body("gripper").id])[:, 0]
        return np.array([x.min(), x.max()])

    assert extent(robot) == pytest.approx(-extent(usual)[::-1], abs=1e-3)
    assert extent(load_robot("awkward", cameras=["side"])) == pytest.approx(extent(robot))
    world = World(robot, "open_fryer")
    assert world.mounts["wrist"][:3, 3] == pytest.approx((-0.075, 0, -0.1), abs=0.003)
    with closing(TwinPictures(world, frozenset(map(Picture, ("third", "side"))))) as pictures:
        third, side = (pictures.take()[Picture(name)].astype(float) for name in ("third", "side"))
    assert np.abs(side - third[:, ::-1]).mean() < np.abs(side - third).mean() / 1.2
    with pytest.raises(ZetaError, match="no longer holds"):
        twin_records("awkward").find()


def test_a_trial_on_topics_with_other_cameras_is_reported_without_the_robot(
    stored, tmp_path, monkeypatch, capfd
):
    @contextmanager
    def on_topics(name, start, width):
        arm = Ros2Control(load_robot(name).arm_joints, start.tolist(), "forward_position")
        with closing(arm), closing(Knuckle(Float64)) as hand:
            sections = {"arm": arm.section() | {"feedback_timeout": 2}, "gripper": hand.section}
            yield Emulated(sections, {}, arm, hand)

    monkeypatch.setattr("emulators.lab.emulated", on_topics)
    for name, text in LAB_POLICY.items():
        (tmp_path / name).write_text(text)
    with emulated_lab(tmp_path, "awkward", cameras=("side", "wrist")) as lab:
        lab.calibrate()
        with lab.launched(policy=str(tmp_path / "card.yaml")) as live:
            live.do("logger/start")
            eventually(lambda: lab.gripper.angle == 0.6 or live.status.blame)
            assert not live.status.blame, live.status.cause
            live.do("logger/stop")
            live.do("logger/score_half")
            assert live.trials()[0].details["dropped_frames"].keys() == {"wrist", "side"}
        moved = distance(*map(lab.kinematics.pose, (lab.start, np.array(lab.arm.positions()))))
    assert moved[0] > 0.003
    assert (tmp_path / "seen").read_text() == "(360, 640, 3)"

    monkeypatch.setenv("ZETA_HOME", str(tmp_path / "co-author"))
    capfd.readouterr()
    assert main(["report", str(tmp_path / "s"), "--json"]) == 0
    assert '"full"' in capfd.readouterr().out
