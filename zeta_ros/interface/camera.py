"""Camera geometry, and the one crop that turns any camera's image into what a policy sees."""

import math
from functools import cache, lru_cache
from typing import Literal, Self

import cv2
import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from zeta_ros.errors import ZetaError
from zeta_ros.interface.observation import IMAGE_SIZE, Image
from zeta_ros.interface.pose import Array, Pose, from_euler
from zeta_ros.paths import share
from zeta_ros.schema import Schema, Vector, load


class Intrinsics(Schema):
    """OpenCV's model: pixel centres are at whole numbers, and distortion is k1, k2, p1, p2, ..."""

    width: PositiveInt
    height: PositiveInt
    fx: PositiveFloat
    fy: PositiveFloat
    cx: float
    cy: float
    distortion: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0, 0.0)

    @classmethod
    def pinhole(cls, width: int, height: int, vertical_degrees: float) -> Self:
        focal = height / 2 / math.tan(math.radians(vertical_degrees) / 2)
        cx, cy = (width - 1) / 2, (height - 1) / 2
        return cls(width=width, height=height, fx=focal, fy=focal, cx=cx, cy=cy)

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])


class NominalCamera(Schema):
    """The optical frame's pose: in `eef` for the wrist camera, in `task` for the third."""

    position: Vector
    euler_degrees: Vector
    policy_view_degrees: float = Field(gt=0, lt=180)
    twin_view_degrees: float = Field(gt=0, lt=180)
    twin_size: tuple[PositiveInt, PositiveInt]

    @property
    def pose(self) -> Pose:
        return from_euler(self.position, np.radians(self.euler_degrees))


class _CameraFile(Schema):
    version: Literal[1]
    cameras: dict[str, NominalCamera]


@cache
def nominal_camera(name: str) -> NominalCamera:
    return load(_CameraFile, share() / "config/cameras.yaml").cameras[name]


def policy_image(camera: str, image: Image, intrinsics: Intrinsics) -> Image:
    """The undistorted square about the optical axis, with the same field of view for any lens."""
    if image.shape != (intrinsics.height, intrinsics.width, 3):
        raise ZetaError(
            f"The {camera} camera's image is {image.shape[1]}x{image.shape[0]}, but its intrinsics "
            f"are for {intrinsics.width}x{intrinsics.height}. Calibrate at the size in use."
        )
    region, blur, whole, fraction = _lookup(camera, intrinsics)
    source = cv2.sepFilter2D(image[region], -1, blur, blur) if len(blur) > 1 else image[region]
    square = cv2.remap(source, whole, fraction, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(square, np.uint8)


@lru_cache(maxsize=8)
def _lookup(
    camera: str, lens: Intrinsics
) -> tuple[tuple[slice, slice], Array, cv2.typing.MatLike, cv2.typing.MatLike]:
    """The part of the image that is seen, the kernel that blurs it, and where to sample it."""
    degrees = nominal_camera(camera).policy_view_degrees
    view = Intrinsics.pinhole(IMAGE_SIZE, IMAGE_SIZE, degrees)
    whole, fraction = cv2.initUndistortRectifyMap(
        lens.matrix,
        np.array(lens.distortion),
        np.eye(3),
        view.matrix,
        (IMAGE_SIZE,) * 2,
        cv2.CV_16SC2,
    )
    if whole.min() < -1 or whole[..., 0].max() >= lens.width or whole[..., 1].max() >= lens.height:
        raise ZetaError(
            f"The {camera} camera's lens is too narrow: policies see {degrees:g}° x {degrees:g}° "
            "about its axis. Use a wider lens or a mode that crops less."
        )
    blur = _blur(lens.fy / view.fy)
    corner = np.maximum(whole.min(axis=(0, 1)) - len(blur), 0)
    right, bottom = whole.max(axis=(0, 1)) + len(blur) + 1
    return np.s_[corner[1] : bottom, corner[0] : right], blur, whole - corner, fraction


def _blur(scale: float) -> Array:
    """Against aliasing. It spreads as far as the camera's pixels do within one of the policy's."""
    variance = scale**2 * (1 - max(round(scale), 1) ** -2) / 12
    passes = math.ceil(1.5 * variance)
    side = variance / max(passes, 1) / 2
    return np.asarray(np.polynomial.polynomial.polypow([side, 1 - 2 * side, side], passes), float)
