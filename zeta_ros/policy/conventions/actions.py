"""A reply's rows as motion of the policy's tool or joints, and back."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from zeta_ros.interface.chunk import BadChunk, GripperCommand, numbers
from zeta_ros.interface.pose import Array, Pose, to_vector, wrap
from zeta_ros.policy.conventions.rotations import ROTATIONS
from zeta_ros.policy.conventions.schema import Actions, GripperAction


def reply_rows(actions: Actions, reply: Mapping[str, Any]) -> Array:
    """As a table of any shape. A batch of one is unwrapped, and a lone vector is one row."""
    tables = []
    for key in actions.keys:
        value: Any = reply
        for name in (*actions.within, key):
            if not isinstance(value, Mapping) or name not in value:
                held = ", ".join(map(str, value))[:200] if isinstance(value, Mapping) else ""
                raise BadChunk(f"the reply holds no `{name}`" + (held and f", only {held}"))
            value = value[name]
        table = numbers(value)
        table = table[0] if table.ndim == 3 and len(table) == 1 else table
        if table.ndim not in (1, 2) or not table.size:
            raise BadChunk(f"the chunk has shape {table.shape}, which is no table of rows")
        tables.append(table.reshape(-1, table.shape[-1]))
    if len(set(map(len, tables))) > 1:
        raise BadChunk(f"the reply's {' and '.join(actions.keys)} differ in length")
    return np.concatenate(tables, axis=1)


def read_gripper(gripper: GripperAction, values: Array) -> Array:
    """A `GripperCommand` for each value."""
    middle, half = (gripper.open + gripper.closed) / 2, (gripper.open - gripper.closed) / 2
    openness = (values - (middle if gripper.threshold is None else gripper.threshold)) / half
    if gripper.hold:
        return np.array([GripperCommand.quantise(it) for it in openness.tolist()], float)
    return np.where(openness < 0, float(GripperCommand.CLOSE), float(GripperCommand.OPEN))


def write_gripper(gripper: GripperAction, commands: Sequence[float], is_open: bool) -> Array:
    values = []
    for command in map(GripperCommand.quantise, commands):
        is_open = is_open if command is GripperCommand.LEAVE else command is GripperCommand.OPEN
        if gripper.hold and command is GripperCommand.LEAVE:
            values.append((gripper.open + gripper.closed) / 2)
        else:
            values.append(gripper.open if is_open else gripper.closed)
    return np.array(values)


def read_joints(actions: Actions, values: Array, now: Array) -> Array:
    angles = _clipped(actions, values) * actions.radians
    if actions.relative_to == "world":
        return angles
    return now + (np.cumsum(angles, axis=0) if actions.relative_to == "previous" else angles)


def write_joints(actions: Actions, joints: Array, now: Array) -> Array:
    if actions.relative_to != "world":
        stepwise = actions.relative_to == "previous"
        joints = joints - (np.vstack((now, joints[:-1])) if stepwise else now)
    return joints / actions.radians


def read_poses(actions: Actions, moves: Array, turns: Array, now: Pose) -> list[Pose]:
    """The tool's targets in the policy's world, where it was observed at `now`."""
    encoding = ROTATIONS[actions.rotation or ""]
    moves = _clipped(actions, moves) * actions.metres
    turns = _clipped(actions, turns) * actions.radians if encoding.angular else turns
    if actions.turn_axes == "angles":
        # Summing the angles, and not converting at each step, survives gimbal lock.
        summed = np.cumsum(turns, axis=0) if actions.relative_to == "previous" else turns
        turns = to_vector(now)[3:] + summed
    targets, origin = [], np.eye(4) if actions.relative_to == "world" else now
    for move, turn in zip(moves, turns, strict=True):
        target, axes = encoding.read(turn), origin[:3, :3]
        if actions.turn_axes == "tool":
            target[:3, :3] = axes @ target[:3, :3]
        elif actions.turn_axes == "world":
            target[:3, :3] = target[:3, :3] @ axes
        target[:3, 3] = origin[:3, 3] + (axes @ move if actions.move_axes == "tool" else move)
        targets.append(target)
        origin = target if actions.relative_to == "previous" else origin
    return targets


def write_poses(actions: Actions, targets: Sequence[Pose], now: Pose) -> tuple[Array, Array]:
    """The moves and turns that `read_poses` makes these targets of, if none is clipped."""
    encoding = ROTATIONS[actions.rotation or ""]
    moves, turns, origin = [], [], np.eye(4) if actions.relative_to == "world" else now
    for target in targets:
        move, turn, back = target[:3, 3] - origin[:3, 3], target.copy(), origin[:3, :3].T
        moves.append(back @ move if actions.move_axes == "tool" else move)
        if actions.turn_axes == "tool":
            turn[:3, :3] = back @ target[:3, :3]
        elif actions.turn_axes == "world":
            turn[:3, :3] = target[:3, :3] @ back
        if actions.turn_axes == "angles":
            turns.append(wrap(to_vector(target)[3:] - to_vector(origin)[3:]))
        else:
            turns.append(encoding.write(turn))
        origin = target if actions.relative_to == "previous" else origin
    unit = actions.radians if encoding.angular else 1
    return np.array(moves) / actions.metres, np.array(turns) / unit


def _clipped(actions: Actions, values: Array) -> Array:
    if actions.clip == "norm":
        return np.asarray(values / np.linalg.norm(values, axis=1, keepdims=True).clip(1))
    return values.clip(-1, 1) if actions.clip else values
