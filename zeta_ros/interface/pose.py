"""Rigid transforms as 4x4 arrays. `a_T_b` is the pose of frame b in frame a.

Euler angles are roll, pitch and yaw about fixed x, y and z. These conversions run in every
control tick, where SciPy's `Rotation` costs too much; the tests hold them to it.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Pose = Array
Values = Sequence[float] | Array

_GIMBAL_LOCK = 1e-8


def from_euler(position: Values, euler: Values = (0.0, 0.0, 0.0)) -> Pose:
    cr, cp, cy = map(math.cos, euler)
    sr, sp, sy = map(math.sin, euler)
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr, position[0]],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr, position[1]],
            [-sp, cp * sr, cp * cr, position[2]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def from_vector(vector: Array) -> Pose:
    values = vector.tolist()
    return from_euler(values[:3], values[3:6])


def to_vector(pose: Pose) -> Array:
    """The method's V(T): position, then Euler angles. At gimbal lock, yaw is zero."""
    (r00, r01, r02, x), (r10, r11, r12, y), (r20, _, _, z) = pose[:3].tolist()
    cos_pitch = math.hypot(r00, r10)
    yaw = math.atan2(r10, r00) if cos_pitch > _GIMBAL_LOCK else 0.0
    # Roll is whatever remains once this yaw is undone, so noise in yaw near the lock cancels.
    cy, sy = math.cos(yaw), math.sin(yaw)
    roll = math.atan2(sy * r02 - cy * r12, cy * r11 - sy * r01)
    return np.array([x, y, z, roll, math.atan2(-r20, cos_pitch), yaw])


def wrap(angles: Array) -> Array:
    """The same angles in (-pi, pi]."""
    return np.pi - (np.pi - angles) % (2 * np.pi)


def inverse(a_T_b: Pose) -> Pose:
    b_T_a = np.eye(4)
    b_T_a[:3, :3] = a_T_b[:3, :3].T
    b_T_a[:3, 3] = -b_T_a[:3, :3] @ a_T_b[:3, 3]
    return b_T_a


def from_quaternion(position: Values, xyzw: Values) -> Pose:
    x, y, z, w = xyzw
    s = 2.0 / (x * x + y * y + z * z + w * w)
    return np.array(
        [
            [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), position[0]],
            [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), position[1]],
            [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), position[2]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def quaternion(pose: Pose) -> tuple[float, float, float, float]:
    """The rotation as x, y, z, w, with w >= 0. Takes a 3x3 rotation too."""
    (r00, r01, r02), (r10, r11, r12), (r20, r21, r22) = pose[:3, :3].tolist()
    # Each row is the quaternion times one of its components; the largest loses no precision.
    rows = (
        (1 + r00 - r11 - r22, r01 + r10, r02 + r20, r21 - r12),
        (r01 + r10, 1 - r00 + r11 - r22, r12 + r21, r02 - r20),
        (r02 + r20, r12 + r21, 1 - r00 - r11 + r22, r10 - r01),
        (r21 - r12, r02 - r20, r10 - r01, 1 + r00 + r11 + r22),
    )
    squares = rows[0][0], rows[1][1], rows[2][2], rows[3][3]
    x, y, z, w = rows[squares.index(max(squares))]
    norm = math.copysign(math.hypot(x, y, z, w), w)
    return x / norm, y / norm, z / norm, w / norm


def rotation_vector(pose: Pose) -> Array:
    x, y, z, w = quaternion(pose)
    sine = math.hypot(x, y, z)
    scale = 2 * math.atan2(sine, w) / sine if sine > 1e-12 else 2.0
    return np.array([x * scale, y * scale, z * scale])


def from_rotation_vector(position: Values, vector: Values) -> Pose:
    x, y, z = vector
    angle = math.hypot(x, y, z)
    scale = math.sin(angle / 2) / angle if angle > 1e-12 else 0.5
    return from_quaternion(position, (x * scale, y * scale, z * scale, math.cos(angle / 2)))


def distance(a: Pose, b: Pose) -> tuple[float, float]:
    """How far apart two poses are: metres, radians."""
    (r00, r01, r02, x), (r10, r11, r12, y), (r20, r21, r22, z) = (
        a[:3, :3].T.dot(b[:3] - a[:3]).tolist()
    )
    # These are the rotation from a to b less the identity, and the way from a to b.
    sine = math.hypot(r21 - r12, r02 - r20, r10 - r01)
    return math.hypot(x, y, z), math.atan2(sine, 2 + r00 + r11 + r22)


def interpolate(a: Pose, b: Pose, fraction: float) -> Pose:
    """Along the straight line and the shortest rotation from a to b."""
    a_T_b = inverse(a) @ b
    return a @ from_rotation_vector(fraction * a_T_b[:3, 3], fraction * rotation_vector(a_T_b))


def subdivide(a: Pose, b: Pose, metres: float, radians: float) -> list[Pose]:
    """Evenly spaced poses after a, ending at b, no further apart than given."""
    length, angle = distance(a, b)
    count = math.ceil(max(length / metres, angle / radians))
    return [*(interpolate(a, b, index / count) for index in range(1, count)), b]
