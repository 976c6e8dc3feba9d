"""Holds a policy's warm-up reply against its convention, so that a wrong one is never scored.

The images are black, so the policy's answer may be a poor one. Only what no policy of the
convention could mean is refused.
"""

from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from zeta_ros.errors import ZetaError
from zeta_ros.interface.chunk import BadChunk
from zeta_ros.interface.observation import IMAGE_SIZE, EefState, Snapshot
from zeta_ros.interface.pose import Array, Pose, distance
from zeta_ros.policy.conventions.actions import read_joints
from zeta_ros.policy.conventions.codec import Codec
from zeta_ros.policy.conventions.loading import convention_files, load_convention
from zeta_ros.policy.conventions.source_arm import Workcell

# No arm reaches this far from where it is, and none turns its gripper so far in one step.
_FARTHEST_METRES, _LONGEST_TURN_RADIANS = 1.5, 2.0
# How far a network may overshoot: a clipped value, a joint's limit, and the gripper's range.
_MOST_CLIPPED, _JOINT_SLACK_RADIANS, _GRIPPER_SLACK = 2.0, 0.05, 0.5


def check_cameras(codec: Codec, cell: Workcell) -> None:
    for key, image in codec.convention.images.items():
        if image.camera not in cell.cameras:
            raise ZetaError(
                f"The convention {codec.convention.name} fills {key} from the camera "
                f"{image.camera}, but this rig has only {', '.join(cell.cameras)}."
            )


def check_warm_up(codec: Codec, reply: Mapping[str, Any], seen: Snapshot, cell: Workcell) -> None:
    """Raises if the reply cannot be run, and names the conventions under which it could."""
    try:
        check_reply(codec, reply, seen)
    except BadChunk as error:
        likely = likely_conventions(reply, cell, seen.start.pose, codec.convention.name)
        advice = "Correct the policy, or write a convention for it, as docs/conventions.md shows."
        if likely:
            advice = f"It fits {' or '.join(likely)}: try `convention: {likely[0]}` in its card."
        raise ZetaError(
            f"The policy's reply does not fit the convention {codec.convention.name}: {error}. "
            f"{advice}".replace("?.", "?")
        ) from None


def blank_snapshot(codec: Codec, prompt: str, pose: Pose) -> Snapshot:
    """The gripper rests open at this pose, and the cameras see nothing."""
    joints = codec.arm.require_reach(pose) if codec.arm and codec.convention.uses_joints else None
    state, black = EefState(0, pose, 1.0, joints), np.zeros((IMAGE_SIZE, IMAGE_SIZE, 3), np.uint8)
    return Snapshot(0, prompt, [state], state, dict.fromkeys(codec.convention.pictures, black))


def check_reply(codec: Codec, reply: Mapping[str, Any], seen: Snapshot) -> None:
    """Raises `BadChunk`."""
    spec, now = codec.convention.actions, seen.states[0]
    rows = codec.rows(reply)[: spec.run]
    _check_gripper(codec, rows)
    moving = [place for part, place in codec.columns.items() if part not in ("gripper", "unused")]
    largest = max(np.abs(rows[:, place]).max() for place in moving)
    if spec.clip and largest > _MOST_CLIPPED:
        raise BadChunk(f"its rows hold {largest:.3g}, not -1 to 1; are they absolute?")
    if codec.arm and spec.rotation is None and spec.relative_to == "world":
        robot = codec.arm.robot
        joints = read_joints(spec, rows[:, codec.columns["joints"]], robot.posture)
        beyond = np.maximum(robot.lower - joints, joints - robot.upper).max(axis=0)
        if beyond.max() > _JOINT_SLACK_RADIANS:
            raise BadChunk(
                f"it sends joint {beyond.argmax() + 1} past its limit by {beyond.max():.2f} rad; "
                "are its rows velocities, or degrees?"
            )
    codec.decode(reply, seen)
    poses = [now.pose, *codec.targets(rows, now)]
    if (metres := max(distance(now.pose, it)[0] for it in poses)) > _FARTHEST_METRES:
        raise BadChunk(f"it leads {metres:.1f} m away; are its rows absolute, or in another unit?")
    if (radians := max(distance(*pair)[1] for pair in pairwise(poses))) > _LONGEST_TURN_RADIANS:
        raise BadChunk(
            f"one step turns the gripper by {np.degrees(radians):.0f}°; are its angles absolute, "
            "or in degrees?"
        )


def _check_gripper(codec: Codec, rows: Array) -> None:
    gripper, values = codec.convention.actions.gripper, rows[:, codec.columns["gripper"]]
    low, high = sorted((gripper.open, gripper.closed))
    beyond = np.maximum(low - values, values - high)
    if beyond.max() > _GRIPPER_SLACK * (high - low):
        raise BadChunk(
            f"its gripper value is {values.flat[beyond.argmax()]:.3g}, where {gripper.open:g} "
            f"opens and {gripper.closed:g} closes"
        )


def likely_conventions(
    reply: Mapping[str, Any], cell: Workcell, pose: Pose, other_than: str = ""
) -> list[str]:
    """Those under which the reply can be run: if any usually has so many rows, only these."""
    usual: dict[str, bool] = {}
    for name in sorted(convention_files().keys() - {other_than}):
        with suppress(ZetaError):
            codec = Codec(load_convention(name), cell)
            check_reply(codec, reply, blank_snapshot(codec, "", pose))
            usual[name] = len(codec.rows(reply)) == codec.convention.actions.rows
    return [name for name, fits in usual.items() if fits] or list(usual)
