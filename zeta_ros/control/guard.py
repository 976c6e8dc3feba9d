"""Where a robot may be: off the table, in the workspace, out of keep-out boxes and of itself."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import mujoco
import numpy as np

from zeta_ros.errors import ZetaError
from zeta_ros.interface.observation import EEF_FRAME
from zeta_ros.interface.pose import Array, Pose, inverse, quaternion
from zeta_ros.robot.description import Robot
from zeta_ros.robot.fingers import Linkage, outline, sweep
from zeta_ros.robot.kinematics import Kinematics, Placement, strides
from zeta_ros.robot.limits import SafetyLimits

# Planned waypoints keep this far from everything, in metres, so the curve between them clears it.
MARGIN = 0.005
# Within this distance of the table, a wall or a box, motion is slowed.
NEAR = 0.025
# An arm with a joint to spare begins to draw its links away from what is nearer than this.
ELBOW_ROOM = 0.05
_ANY_LINK, _TOOL = 1, 2
# Between so many openings, a finger that swings leaves the straight line by under 0.1 mm.
_OPENINGS = 17
_NO_TORQUE = np.zeros(3)


class Limit(StrEnum):
    """What can alter a policy's motion."""

    TABLE = "table"
    WORKSPACE = "workspace"
    KEEP_OUT = "keep_out"
    SELF_COLLISION = "self_collision"
    REACH = "reach"
    SPEED = "speed"
    FORCE = "force"


OBSTACLES = (Limit.TABLE, Limit.WORKSPACE, Limit.KEEP_OUT, Limit.SELF_COLLISION)
_CLEAR: Sequence[float] = (MARGIN,) * len(OBSTACLES)


class Sensed(NamedTuple):
    """Where the gripper is, `Guard.clearance`, and the least distance of all, up to `NEAR`."""

    where: Placement
    room: Sequence[float]
    gap: float


class Survey(NamedTuple):
    """The clearances and the gap at each of some points, and the gripper's way to the next."""

    room: Array
    gaps: Array
    metres: Array
    radians: Array


class Guard:
    """Measures how much room a posture leaves to each limit."""

    def __init__(self, robot: Robot, limits: SafetyLimits, base_T_task: Pose) -> None:
        self._base_T_task, self._task_T_base = base_T_task, inverse(base_T_task)
        self._lower = np.maximum(limits.workspace.lower, (-np.inf, -np.inf, 0.0))
        self._upper = np.array(limits.workspace.upper)
        spec = robot.spec()
        spec.compiler.discardvisual = True
        _sweep_fingers(spec, robot)
        _exclude_neighbours(spec, robot)
        task = spec.worldbody.add_body(
            pos=base_T_task[:3, 3], quat=np.roll(quaternion(base_T_task), 1)
        )
        _add_obstacles(task, limits)
        self._model = model = spec.compile()
        self._data = _at(model, robot.posture)
        self.kinematics = Kinematics(robot, self._data)
        self._latest = Sensed((), _CLEAR, NEAR)

        wrist = model.jnt_bodyid[len(robot.arm_joints) - 2]
        in_task = model.geom_bodyid == model.nbody - 1
        solid = (model.geom_contype > 0) & ~in_task
        model.geom_contype[solid & (model.body_weldid[model.geom_bodyid] >= wrist)] |= _TOOL
        model.body_contype[model.body_weldid >= wrist] |= _TOOL
        self._kinds = list[int]()
        for geom in range(model.ngeom):
            kind = model.geom(geom).name.split()[0] if in_task[geom] else Limit.SELF_COLLISION
            self._kinds.append(OBSTACLES.index(Limit(kind)))
        tool = np.flatnonzero(model.body_weldid == model.body(EEF_FRAME).weldid)
        corners = outline(self._data, tool.tolist())
        self._corners = np.vstack((corners.T, np.ones(len(corners))))
        self._wary = _wary_data(spec) if self.kinematics.redundant else None

    def clearance(self, q: Array) -> Array:
        """The distance to each kind of `OBSTACLES`, up to `MARGIN`; negative inside."""
        return np.array(self.sense(q).room)

    def require_clear(self, q: Array) -> None:
        """From inside, the limits only keep the arm from going deeper, and not its fingers."""
        room = dict(zip(OBSTACLES, self.sense(q).room, strict=True))
        for limit, name in ((Limit.TABLE, "the table"), (Limit.KEEP_OUT, "a keep-out box")):
            if room[limit] < 0:
                raise ZetaError(
                    f"At the start pose, the arm or the way of its fingers is in {name}. Check "
                    "the task's start pose, the rig's limits and the calibration."
                )

    def sense(self, q: Array) -> Sensed:
        where, data = self.kinematics.place(q), self._data
        # A step begins where the one before it was last checked.
        if where is not self._latest.where:
            mujoco.mj_collision(self._model, data)
            room, gap = _CLEAR, NEAR
            if data.ncon:
                contacts, room = data.contact, list(room)
                for pair, metres in zip(
                    contacts.geom.tolist(), contacts.dist.tolist(), strict=True
                ):
                    kind = min(self._kinds[pair[0]], self._kinds[pair[1]])
                    room[kind], gap = min(room[kind], metres), min(gap, metres)
            self._latest = Sensed(where, room, gap)
        return self._latest

    def repulsion(self, q: Array) -> Array:
        """The joints' torques if all within `ELBOW_ROOM` pushed the links, with 1 N at a touch."""
        torques, data = np.zeros(len(q)), self._wary
        if data is None:
            return torques
        model = data.model
        data.qpos[:] = q
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        if data.ncon:
            mujoco.mj_comPos(model, data)
            contacts = data.contact
            forces = contacts.frame[:, :3] * ((1 - contacts.dist / ELBOW_ROOM) ** 2)[:, None]
            bodies = model.geom_bodyid[contacts.geom].tolist()
            for force, point, (first, second) in zip(forces, contacts.pos, bodies, strict=True):
                mujoco.mj_applyFT(model, data, -force, _NO_TORQUE, point, first, torques)
                mujoco.mj_applyFT(model, data, force, _NO_TORQUE, point, second, torques)
        return torques

    def survey(self, points: Array) -> Survey:
        placements, room, gaps = zip(*map(self.sense, points), strict=True)
        return Survey(np.array(room), np.array(gaps), *strides(placements))

    def confine(self, targets: Sequence[Pose]) -> list[tuple[Pose, Limit | None]]:
        """Shifts each target until the whole gripper is inside, so that it slides along a limit."""
        task_T_eefs = self._task_T_base @ np.array(targets)
        points = task_T_eefs[:, :3] @ self._corners
        room = 1.2 * MARGIN
        below, above = self._lower - points.min(axis=2), points.max(axis=2) - self._upper
        push = np.maximum(below + room, 0)
        shifts = push - np.maximum(above + room + push, 0)
        confined: list[tuple[Pose, Limit | None]] = [(target, None) for target in targets]
        for index in np.flatnonzero(np.maximum(below, above).max(axis=1) > -room):
            task_T_eefs[index, :3, 3] += shifts[index]
            on_table = shifts[index, 2] > 0 and self._lower[2] == 0
            limit = Limit.TABLE if on_table else Limit.WORKSPACE
            confined[index] = self._base_T_task @ task_T_eefs[index], limit
        return confined


def _at(model: mujoco.MjModel, q: Array) -> mujoco.MjData:
    data = mujoco.MjData(model)
    data.qpos[:] = q
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    return data


def _wary_data(spec: mujoco.MjSpec) -> mujoco.MjData:
    """Has a contact wherever a link is within `ELBOW_ROOM` of something that stands still.

    It leaves out the gripper, whose place is given.
    """
    for geom in spec.geoms:
        geom.margin = ELBOW_ROOM / 2
    model = spec.compile()
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_MULTICCD
    fixed = model.body_weldid == 0
    link = ~fixed & (model.body_weldid != model.body(EEF_FRAME).weldid)
    model.body_contype[~link] = model.geom_contype[~link[model.geom_bodyid]] = 0
    model.body_conaffinity[~fixed] = model.geom_conaffinity[~fixed[model.geom_bodyid]] = 0
    return mujoco.MjData(model)


def _sweep_fingers(spec: mujoco.MjSpec, robot: Robot) -> None:
    """Replaces the fingers by the convex hull of the space that they pass through.

    So they may open or close wherever the arm is, also when what they hold slips out.
    """
    points = sweep(robot, spec.compile(), np.linspace(0, 1, _OPENINGS).tolist())
    for name in Linkage(robot).positions(0):
        spec.delete(spec.joint(name).parent)
    spec.add_mesh(name="fingers", uservert=points.ravel())
    spec.body(EEF_FRAME).add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="fingers")


def _exclude_neighbours(spec: mujoco.MjSpec, robot: Robot) -> None:
    """Links that touch in the usual posture are built that close, and are no collision."""
    for geom in spec.geoms:
        geom.margin = MARGIN / 2  # MuJoCo adds those of the two geoms
    model = spec.compile()
    contacts = _at(model, robot.posture).contact
    touching = [
        [model.body(body).name for body in model.geom_bodyid[pair]] for pair in contacts.geom
    ]
    for first, second in {tuple(sorted(pair)) for pair in (*touching, *robot.never_touch)}:
        spec.add_exclude(bodyname1=first, bodyname2=second)


def _add_obstacles(task: mujoco.MjsBody, limits: SafetyLimits) -> None:
    def add(kind: Limit, stops: int, **shape: object) -> mujoco.MjsGeom:
        name = f"{kind} {len(task.geoms)}"
        return task.add_geom(name=name, contype=0, conaffinity=stops, margin=NEAR, **shape)

    plane = {"type": mujoco.mjtGeom.mjGEOM_PLANE, "size": (0, 0, 1)}
    add(Limit.TABLE, _ANY_LINK, **plane)
    # The workspace's floor is usually the table too. A hair lower, it leaves the blame to that.
    bottom = np.subtract(limits.workspace.lower, (0, 0, 1e-9))
    for corner, inward in ((bottom, 1), (limits.workspace.upper, -1)):
        for normal in inward * np.eye(3):
            add(Limit.WORKSPACE, _TOOL, pos=corner, zaxis=normal, **plane)
    for box in limits.keep_out:
        lower, upper = np.array(box.lower), np.array(box.upper)
        middle, half = (upper + lower) / 2, (upper - lower) / 2
        add(Limit.KEEP_OUT, _ANY_LINK, type=mujoco.mjtGeom.mjGEOM_BOX, pos=middle, size=half)
