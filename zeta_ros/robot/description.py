"""A robot's URDF, and the joints and limits that control and the twin both read from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal
from xml.etree import ElementTree

import mujoco
import numpy as np
from pydantic import Field

from zeta_ros.errors import ZetaError, unknown
from zeta_ros.interface.camera_names import guiding_camera
from zeta_ros.interface.observation import CAMERAS
from zeta_ros.interface.pose import Array, Pose, to_vector
from zeta_ros.paths import config_file, is_own_robot, robot_folder, share
from zeta_ros.robot import expansion, own_files, pool
from zeta_ros.robot.embodiment import embodiment_names, load_embodiment
from zeta_ros.robot.joints import Joint, read_joints
from zeta_ros.robot.mounts import CameraMount, housings, placed
from zeta_ros.robot.tool import ToolMount
from zeta_ros.schema import Schema, load

FINGER_JOINTS = ("gripper_left_joint", "gripper_right_joint")
_TOOL_JOINT = "gripper_mount"


class _ArmFile(Schema):
    version: Literal[1]
    speed: Annotated[float, Field(ge=0.05, le=100)] | None = None  # a cap on the URDF's
    acceleration: tuple[Annotated[float, Field(ge=0.1, le=1e3)], ...]
    jerk: tuple[Annotated[float, Field(ge=1, le=1e6)], ...]
    posture: tuple[float, ...]
    never_touch: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Robot:
    """Arrays have one value for each of the arm's joints, from the base outward."""

    name: str
    urdf: str
    base_frame: str
    joints: tuple[Joint, ...]
    arm_joints: tuple[str, ...]
    lower: Array
    upper: Array
    velocity: Array
    acceleration: Array
    jerk: Array
    posture: Array
    never_touch: tuple[tuple[str, str], ...]
    stroke: float
    finger_speed: float
    # Where each of its cameras is said to be, in `eef` or in the task frame.
    mounts: Mapping[str, Pose]

    def spec(self) -> mujoco.MjSpec:
        options = '<mujoco><compiler discardvisual="false" fusestatic="false"/></mujoco>'
        text = self.urdf.replace('filename="file://', 'filename="')
        spec = mujoco.MjSpec.from_string(text.replace("</robot>", f"{options}</robot>"))
        for mesh in spec.meshes:  # One that is only seen may enclose no volume.
            mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        return spec

    @property
    def cameras(self) -> tuple[str, ...]:
        return tuple(self.mounts)

    @property
    def origins(self) -> dict[str, Pose]:
        """Each of the arm's joints in its parent link, from the base outward."""
        return {joint.name: joint.origin for joint in self.joints if joint.name in self.arm_joints}


def load_robot(
    name: str,
    variants: Sequence[str] = (),
    origins: Mapping[str, Sequence[float]] | None = None,
    tool: ToolMount | None = None,
    mounts: Mapping[str, CameraMount] | None = None,
    cameras: Iterable[str] = (),
) -> Robot:
    """`origins` replaces joints' xyz and rpy, as an arm's factory calibration does. `tool`,
    `mounts` and `cameras` are a rig's."""
    embodiment = load_embodiment(name)
    arm_name = pool.ARM if pool.is_generated(name) else embodiment.parts.arm
    base_frame = embodiment.base_frame
    for variant in variants:
        if variant not in embodiment.variants:
            raise unknown(f"variant of {name}", variant, embodiment.variants)
        arm_name = embodiment.variants[variant].arm or arm_name
        base_frame = embodiment.variants[variant].base_frame or base_frame
    source, arguments = _xacro(name, variants)
    usual = placed([*CAMERAS, *embodiment.mounts], embodiment.mounts)
    places = placed(cameras or usual, {**embodiment.mounts, **(mounts or {})})
    # A rig without a wrist camera keeps the robot's own as a shape: it may only be switched off.
    arguments |= housings(places if guiding_camera(places) else usual)
    expand = expansion.recent if pool.is_generated(name) else expansion.stored
    tree = ElementTree.fromstring(expand(source, tuple(arguments.items())))
    if own := is_own_robot(name):
        source, gripper = robot_folder(name) / own_files.ARM_URDF, tree
        tree = own_files.read_arm(source)
        tree.extend(gripper)
    arm_file = robot_folder(name) / own_files.ARM_FILE if own else config_file("arm", arm_name)
    mounted = {_TOOL_JOINT: to_vector(tool.pose).tolist()} if tool else {}
    for joint_name, values in {**(origins or {}), **mounted}.items():
        (origin,) = tree.findall(f"joint[@name='{joint_name}']/origin")
        origin.set("xyz", " ".join(map(str, values[:3])))
        origin.set("rpy", " ".join(map(str, values[3:])))
    ElementTree.indent(tree)

    joints = read_joints(tree, source)
    if joints[0].parent != base_frame:
        raise ZetaError(
            f"{config_file('embodiment', name)}: base_frame: give the root link of {source}, which "
            f"is {joints[0].parent}."
        )
    arm_joints = tuple(joint.name for joint in joints if joint.kind == "revolute")
    arm = load(_ArmFile, arm_file)
    for key in ("acceleration", "jerk", "posture"):
        if len(getattr(arm, key)) != len(arm_joints):
            raise ZetaError(f"{arm_file}: {key}: give {len(arm_joints)} values, one per joint.")
    links = [joint.child for joint in joints] + [base_frame]
    for link in chain.from_iterable(arm.never_touch):
        if link not in links:
            raise unknown(f"link in {arm_file}: never_touch", link, links)

    def limits(key: str, names: Sequence[str] = arm_joints) -> Array:
        elements = (tree.findall(f"joint[@name='{name}']/limit")[0] for name in names)
        return np.array([float(element.attrib[key]) for element in elements])

    lower, upper = limits("lower"), limits("upper")
    for joint_name, least, angle, most in zip(arm_joints, lower, arm.posture, upper, strict=True):
        if not least <= angle <= most:
            raise ZetaError(
                f"{arm_file}: the posture puts {joint_name} at {angle:g}, but "
                f"it turns from {least:g} to {most:g} radians."
            )
    return Robot(
        name=name,
        urdf=f'<?xml version="1.0"?>\n{ElementTree.tostring(tree, encoding="unicode")}',
        base_frame=base_frame,
        joints=joints,
        arm_joints=arm_joints,
        lower=lower,
        upper=upper,
        velocity=np.minimum(limits("velocity"), arm.speed or np.inf),
        acceleration=np.array(arm.acceleration),
        jerk=np.array(arm.jerk),
        posture=np.array(arm.posture),
        never_touch=arm.never_touch,
        stroke=float(limits("upper", FINGER_JOINTS).sum()),
        finger_speed=float(limits("velocity", FINGER_JOINTS).sum()),
        mounts=places,
    )


def _xacro(name: str, variants: Sequence[str]) -> tuple[Path, dict[str, str]]:
    """The robot's file, and the arguments for it. Of a lab's robot, that is only the gripper."""
    if pool.is_generated(name):
        return share() / "urdf/simulated/generated.urdf.xacro", pool.design(name).xacro_arguments()
    if is_own_robot(name):
        return share() / "urdf/gripper.urdf.xacro", own_files.gripper_arguments(name)
    folder = "urdf" if name in embodiment_names() else "urdf/simulated"
    return share() / folder / f"{name}.urdf.xacro", dict.fromkeys(variants, "true")


def check_robot(name: str) -> None:
    """Raises if a lab's robot cannot be built from its files."""
    robot = load_robot(name)
    try:
        robot.spec().compile()
    except ValueError as error:
        file, cause = robot_folder(name) / own_files.ARM_URDF, " ".join(str(error).split())
        raise ZetaError(f"{file}: {cause}. {own_files.REMEDY}") from None
