"""`zeta rig init`, and what a wrong rig file is told."""

import re

import pytest
import yaml

from zeta_ros.bringup.settings import resolve
from zeta_ros.cli.main import main
from zeta_ros.errors import ZetaError
from zeta_ros.paths import config_names, rig_file
from zeta_ros.robot.limits import SafetyLimits
from zeta_ros.robot.rig import load_rig
from zeta_ros.robot.rig_template import rig_template
from zeta_ros.robot.tool import ToolMount

ANSWERS = {
    "address": "robot.invalid",
    "tool_mass": "1.1",
    "kinematics": "ur.yaml",
    "port": "1000",
    "channel": "can9",
    "controller": "joint_trajectory",
    "serial": '"00000000{}"',
    **dict.fromkeys(("device", "state_topic", "command_topic", "image_topic"), "/nowhere/n{}"),
}


def filled(text):
    return re.sub(
        r"(\w+):  # FILL IN", lambda it: f"{it[1]}: {ANSWERS[it[1]].format(it.start())}", text
    )


@pytest.mark.parametrize(
    "words",
    [
        *config_names("embodiment"),
        "franka_umi --variant panda --variant franka_hand --cameras usb",
        "ur5e_robotiq --gripper robotiq_urcap",
        "ur5e_robotiq --gripper robotiq_tcp",
        "ur5e_umi --ros2-control --cameras topic",
    ],
)
def test_a_new_file_is_refused_until_it_is_filled_in_and_is_never_overwritten(words, capsys):
    command = ["rig", "init", *words.split()]
    assert main(command) == 0
    file = rig_file(embodiment := command[2])
    with pytest.raises(ZetaError, match=r"cameras\.wrist\.\w+: needs a value"):
        load_rig(file, embodiment)
    blank = yaml.safe_load(file.read_text())
    for key in ("address", "port", "device", "channel"):
        assert blank["arm"].get(key) is blank["gripper"].get(key) is None

    file.write_text(text := filled(file.read_text()))
    assert load_rig(file, embodiment).limits == SafetyLimits()
    assert blank["tool"].keys() == ToolMount.model_fields.keys()
    assert main(command) == 1
    assert "exists" in capsys.readouterr().err
    assert file.read_text() == text


def test_hardware_refuses_a_task_that_only_a_twin_has(tmp_path):
    (file := tmp_path / "lab.yaml").write_text(filled(rig_template("franka_umi")))
    arguments = {"embodiment": "franka_umi", "task": "stack_cubes"}
    assert resolve(arguments | {"rig": "twin"}).task == "stack_cubes"
    with pytest.raises(ZetaError, match="stack_cubes exists only on the twin"):
        resolve(arguments | {"rig": str(file)})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  address:", "  adress:", "arm.adress: unknown key. Did you mean address"),
        ("  tool_centre:", "  tool_center:", "unknown key. Did you mean tool_centre"),
        ("tool_mass: 1.1", "tool_mass:", "arm.tool_mass: needs a value"),
        ("tool_mass: 1.1", "", "arm.tool_mass: Field required"),
        ("0.06]", "60]", "arm.tool_centre.2: "),
        ("[0.45, 0.5, 0.8]", "[450, 500, 800]", "limits.workspace.upper: .* give metres"),
        ("speed: 0.25", "speed: 250", "limits.speed: "),
        ("speed: 0.08", "speed: 80", "gripper.speed: "),
        ("keep_out: []", "keep_out:", "limits.keep_out: needs a value"),
        ("variants: []", "variants: [pandas]", "variants: .* Did you mean panda"),
        ("variants: []", "variants: [franka_hand]", "gripper.driver: .* has franka_hand"),
        ("embodiment: franka_umi", "embodiment: humanoid", "embodiment: "),
    ],
)
def test_a_mistake_is_named_with_its_file_and_key(tmp_path, old, new, message):
    file, text = tmp_path / "lab.yaml", filled(rig_template("franka_umi"))
    assert old in text
    file.write_text(text.replace(old, new, 1))
    with pytest.raises(ZetaError, match=rf"lab\.yaml: .*{message}"):
        load_rig(file, "franka_umi")
