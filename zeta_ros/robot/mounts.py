"""Where a robot's or a rig's cameras are mounted, if not as config/cameras.yaml has them."""

from collections.abc import Iterable, Mapping
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from zeta_ros.interface.camera import nominal_camera
from zeta_ros.interface.camera_names import MOST_CAMERAS, CameraName, in_order, on_gripper
from zeta_ros.interface.pose import Pose, from_euler, to_vector
from zeta_ros.schema import Schema, Vector, in_metres

# In metres: the housing's middle lies this far behind the lens, and a wrist camera within the
# second of `eef`.
_HOUSING, _ON_WRIST = 0.018, 0.4

_Metres = Annotated[float, Field(ge=-5, le=5), in_metres(5)]


class CameraMount(Schema):
    """An optical frame (z ahead, y down): a wrist camera's in `eef`, a fixed one's in `task`."""

    position: tuple[_Metres, _Metres, _Metres]
    euler_degrees: Vector

    @property
    def pose(self) -> Pose:
        return from_euler(self.position, np.radians(self.euler_degrees))


def placed(cameras: Iterable[str], mounts: Mapping[str, CameraMount]) -> dict[str, Pose]:
    """Each of the cameras in order, on its mount, or else in the usual place for its kind."""
    return {name: (mounts.get(name) or nominal_camera(name)).pose for name in in_order(cameras)}


def housings(cameras: Mapping[str, Pose]) -> dict[str, str]:
    """The xacro arguments that give each wrist camera its solid shape."""
    poses = [pose for name, pose in cameras.items() if on_gripper(name)]
    if all(np.array_equal(pose, nominal_camera("wrist").pose) for pose in poses):
        return {}
    places = [to_vector(pose @ from_euler((0, 0, -_HOUSING))) for pose in poses]
    return {"cameras": " ".join(f"{value:.6f}" for value in np.ravel(places))}


def require_few(cameras: Iterable[str]) -> None:
    if len(names := in_order(cameras)) > MOST_CAMERAS:
        raise ValueError(f"{', '.join(names)} are more than {MOST_CAMERAS} cameras")


def _checked(mounts: dict[str, CameraMount]) -> dict[str, CameraMount]:
    for name, mount in mounts.items():
        if on_gripper(name) and np.linalg.norm(mount.position) > _ON_WRIST:
            raise ValueError(f"{name}.position: give metres, within {_ON_WRIST} of the fingertips")
    return mounts


Mounts = Annotated[dict[CameraName, CameraMount], AfterValidator(_checked)]
