"""The one translation between what a robot observes and does, and what a policy reads and says."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from zeta_ros.errors import ZetaError
from zeta_ros.interface.chunk import MAX_VALUE, BadChunk, Chunk
from zeta_ros.interface.observation import EefState, Snapshot
from zeta_ros.interface.pose import Array, Pose, inverse
from zeta_ros.interface.representation import ActionEncoding
from zeta_ros.policy.conventions import actions
from zeta_ros.policy.conventions.images import write_image
from zeta_ros.policy.conventions.rotations import ROTATIONS
from zeta_ros.policy.conventions.schema import Convention, Entry, Stacked, StateEntry
from zeta_ros.policy.conventions.source_arm import SourceArm, Workcell

_BRIDGE_AXES = {
    ("tool", "tool"): ActionEncoding.EEF_DELTA,
    ("world", "angles"): ActionEncoding.WORLD_DELTA,
}


class Codec:
    """A convention on one robot: `encode` makes a request, and `decode` a reply's chunk.

    `read_state` and `write_rows` go the other way, for datasets. Poses outside it are those of
    `eef`, in the real robot's base frame.
    """

    def __init__(self, convention: Convention, cell: Workcell) -> None:
        self.convention, self._stroke = convention, cell.robot.stroke
        self.arm = arm = SourceArm(convention.robot, cell) if convention.robot else None
        base_T_parent: Pose = arm.base_T_source if arm else np.eye(4)
        if convention.world.parent == "task":
            base_T_parent = cell.base_T_task
        self._base_T_world = base_T_parent @ convention.world.pose
        self._eef_T_tool = convention.tool.pose
        if arm:
            self._eef_T_tool = arm.eef_T(convention.tool.parent) @ self._eef_T_tool
        self._world_T_base = inverse(self._base_T_world)
        self._tool_T_eef = inverse(self._eef_T_tool)
        self._joints = len(arm.robot.arm_joints) if arm else 0
        self.columns, self.width = convention.actions.columns(self._joints)
        self._as_it_is = self._bridge_encoding()

    def reset(self) -> None:
        """Between trials."""
        if self.arm:
            self.arm.reset()

    # Requests.

    def encode(self, seen: Snapshot) -> dict[str, Any]:
        convention, request = self.convention, dict[str, Any]()
        for key, text in convention.instruction.items():
            _put(request, text, key, (seen.prompt, [seen.prompt], [[seen.prompt]])[text.lists])
        for key, image in convention.images.items():
            frames = [write_image(image, seen.images[picture]) for picture in image.pictures]
            _put(request, image, key, _stacked(image, frames))
        for key, value in self.encode_state(seen).items():
            _put(request, convention.state[key], key, value)
        for key, constant in convention.constants.items():
            _put(request, constant, key, constant.value)
        return request

    def encode_state(self, seen: Snapshot) -> dict[str, Array]:
        """The request's vectors alone, by key and not nested."""
        joints = cache(lambda step: self._source().joints(seen.state(-step)))
        vectors = {}
        for key, entry in self.convention.state.items():
            origin = {"observation": seen.states[0], "start": seen.start}.get(entry.relative_to)
            frame_T_base = self._world_T_base
            if origin is not None:
                frame_T_base = inverse(origin.pose @ self._eef_T_tool)
            rows = []
            for step in entry.steps or (0,):
                state, values = seen.state(-step), list[float]()
                pose = frame_T_base @ state.pose @ self._eef_T_tool
                for part in entry.parts:
                    if part == "joints":
                        values.extend(joints(step) / entry.radians)
                    else:
                        values.extend(self._write_part(entry, part, pose, state.opening))
                rows.append(np.array(values + [0] * (entry.pad_to - len(values)), entry.dtype))
            vectors[key] = _stacked(entry, rows)
        return vectors

    def _write_part(
        self, entry: StateEntry, part: str, pose: Pose, opening: float
    ) -> Sequence[float] | Array:
        if encoding := ROTATIONS.get(part):
            return encoding.write(pose) / (entry.radians if encoding.angular else 1)
        gripper, width = self.convention.gripper, opening * self._stroke / entry.metres
        match part:
            case "position":
                return pose[:3, 3] / entry.metres
            case "gripper":
                return [gripper.closed + opening * (gripper.open - gripper.closed)]
            case "gripper_binary":
                return [gripper.open if opening > 0.5 else gripper.closed]
            case "width":
                return [width]
            case "fingers":
                return [width / 2, -width / 2]
        return [0.0]

    def read_state(self, vectors: Mapping[str, Any], stamp_ns: int = 0) -> EefState:
        """The present state, from any of `encode_state`'s vectors that say where the gripper is."""
        found: dict[str, Array] = {}
        gripper = self.convention.gripper
        for key, entry in self.convention.state.items():
            if key not in vectors or 0 not in (steps := entry.steps or (0,)):
                continue
            columns, width = entry.columns(self._joints)
            table = np.asarray(vectors[key], float)
            if table.size not in (width, width * len(steps)):
                raise ZetaError(f"`{key}` has shape {table.shape}, but should be {width} wide.")
            row = table.reshape(-1, width)[steps.index(0) if table.size > width else 0]
            for part, place in columns.items():
                values, placed = row[place], entry.relative_to == "world"
                if part == "joints":
                    found[part] = values * entry.radians
                elif part == "position" and placed:
                    found[part] = values * entry.metres
                elif (encoding := ROTATIONS.get(part)) and placed:
                    unit = entry.radians if encoding.angular else 1
                    found["rotation"] = encoding.read(values * unit)
                elif part in ("width", "fingers"):
                    found["opening"] = np.abs(values).sum() * entry.metres / self._stroke
                elif part.startswith("gripper"):
                    found["opening"] = (values[0] - gripper.closed) / (
                        gripper.open - gripper.closed
                    )
        if "position" in found and "rotation" in found:
            found["rotation"][:3, 3] = found["position"]
            pose: Pose = self._base_T_world @ found["rotation"] @ self._tool_T_eef
        elif "joints" in found:
            pose = self._source().pose(found["joints"])
        else:
            raise ZetaError(f"The state of {self.convention.name} does not say where the arm is.")
        opening = float(np.clip(found.get("opening", 1), 0, 1))
        return EefState(stamp_ns, pose, opening, found.get("joints"))

    # Replies.

    def decode(self, reply: Mapping[str, Any], seen: Snapshot) -> Chunk:
        """The rows that are to run, for the bridge. Raises `BadChunk`."""
        spec, now = self.convention.actions, seen.states[0]
        rows = self.rows(reply)[: spec.run]
        # The chunk's own check sees only the commands that these values become.
        largest = np.abs(rows[:, self.columns["gripper"]]).max()
        if largest > MAX_VALUE * max(1, abs(spec.gripper.open), abs(spec.gripper.closed)):
            raise BadChunk(f"the chunk holds {largest:.3g} for the gripper")
        encoding = self._as_it_is or ActionEncoding.EEF_DELTA
        motion = (
            rows[:, :6] if self._as_it_is else encoding.to_rows(now.pose, self.targets(rows, now))
        )
        table = np.column_stack((motion, self.gripper_commands(rows)))
        return Chunk(seen.stamp_ns, table, encoding, 1 / self.convention.rate_hz)

    def rows(self, reply: Mapping[str, Any]) -> Array:
        """All the reply's rows, as the policy wrote them."""
        spec = self.convention.actions
        rows = actions.reply_rows(spec, reply)
        if rows.shape != (spec.rows if spec.exact else len(rows), self.width):
            wanted = f"({spec.rows if spec.exact else 'any'}, {self.width})"
            raise BadChunk(f"the chunk has shape {rows.shape}, not {wanted}")
        return rows

    def targets(self, rows: Array, now: EefState) -> list[Pose]:
        """Where the policy's rows send the gripper, which it observed at `now`."""
        spec, columns = self.convention.actions, self.columns
        if spec.rotation is None:
            q = self._source().joints(now)
            joints = actions.read_joints(spec, rows[:, columns["joints"]], q)
            return self._source().targets(now, q, joints)
        moves, turns = rows[:, columns["position"]], rows[:, columns[spec.rotation]]
        poses = actions.read_poses(spec, moves, turns, self._in_world(now.pose))
        return list(self._base_T_world @ np.array(poses) @ self._tool_T_eef)

    def gripper_commands(self, rows: Array) -> Array:
        values = rows[:, self.columns["gripper"].start]
        return actions.read_gripper(self.convention.actions.gripper, values)

    def write_rows(
        self,
        targets: Sequence[Pose],
        commands: Sequence[float],
        now: EefState,
        is_open: bool = True,
    ) -> Array:
        """The rows with which the policy would ask for these targets and `GripperCommand`s.

        `is_open` is what the gripper was last told, which holds until a command changes it.
        """
        spec, columns = self.convention.actions, self.columns
        rows = np.zeros((len(targets), self.width))
        rows[:, columns["gripper"].start] = actions.write_gripper(spec.gripper, commands, is_open)
        if spec.rotation is None:
            joints = [self._source().joints(now)]
            for target in targets:
                joints.append(self._source().solve(target, joints[-1]))
            rows[:, columns["joints"]] = actions.write_joints(spec, np.array(joints[1:]), joints[0])
        else:
            poses = [self._in_world(target) for target in targets]
            moves, turns = actions.write_poses(spec, poses, self._in_world(now.pose))
            rows[:, columns["position"]], rows[:, columns[spec.rotation]] = moves, turns
        return rows

    def _in_world(self, base_T_eef: Pose) -> Pose:
        return self._world_T_base @ base_T_eef @ self._eef_T_tool

    def _source(self) -> SourceArm:
        assert self.arm is not None, "a convention with joints names its robot"
        return self.arm

    def _bridge_encoding(self) -> ActionEncoding | None:
        """Of rows that the bridge can take as they are."""
        spec = self.convention.actions
        plain = (spec.parts[:2], spec.relative_to, spec.metres, spec.radians, spec.clip)
        if plain != (("position", "euler"), "previous", 1, 1, None):
            return None
        if not all(np.array_equal(it, np.eye(4)) for it in (self._base_T_world, self._eef_T_tool)):
            return None
        return _BRIDGE_AXES.get((spec.move_axes or "", spec.turn_axes or ""))


def _stacked(entry: Stacked, values: list[Any]) -> Any:
    array = np.array(values) if entry.steps else values[0]
    return array[None] if entry.batch else array


def _put(request: dict[str, Any], entry: Entry, key: str, value: object) -> None:
    for name in entry.within:
        request = request.setdefault(name, {})
    request[key] = value
