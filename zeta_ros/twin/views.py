"""What a policy sees of the twin, drawn straight at its own size and field of view."""

import atexit
import math
from functools import cache
from itertools import product

import mujoco
import numpy as np

from zeta_ros.interface.camera import nominal_camera
from zeta_ros.interface.observation import CAMERAS, IMAGE_SIZE, Image
from zeta_ros.interface.pose import Array
from zeta_ros.twin.cameras import rendering
from zeta_ros.twin.model import HIDDEN
from zeta_ros.twin.world import World

_AREA = mujoco.MjrRect(0, 0, IMAGE_SIZE, IMAGE_SIZE)
_CORNERS = np.array(list(product((-1, 1), repeat=3)))
_NEAREST = 0.01
_UNSEEN = (-1.0, -1.0, -1.0, -1.0)


@cache
def _gl_context() -> "mujoco.GLContext":
    """One for the process: making it, and compiling its shaders, costs more than an episode."""
    context = mujoco.GLContext(IMAGE_SIZE, IMAGE_SIZE)
    atexit.register(context.free)
    return context


class PolicyViews:
    """Takes the world's cameras over, and lasts until the world is built anew."""

    def __init__(self, world: World) -> None:
        self._model, self._data = model, _ = world.model, world.data
        self._targets = world.target_geoms
        self._slopes = []
        self._cameras = [mujoco.MjvCamera() for _ in CAMERAS]
        for name, camera in zip(CAMERAS, self._cameras, strict=True):
            model.camera(name).fovy = degrees = nominal_camera(name).policy_view_degrees
            camera.type, camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, model.camera(name).id
            self._slopes.append(math.tan(math.radians(degrees) / 2))
        model.vis.global_.offwidth = model.vis.global_.offheight = IMAGE_SIZE
        self._scene, self._options = mujoco.MjvScene(model, model.ngeom), mujoco.MjvOption()
        # Planes have no bounding sphere.
        self._radii = np.where(model.geom_rbound > 0, model.geom_rbound, np.inf)
        with rendering():
            _gl_context().make_current()
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)

    def images(self) -> list[Image]:
        """In the order of `CAMERAS`."""
        model, data, images = self._model, self._data, []
        _gl_context().make_current()
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        mujoco.mj_camlight(model, data)
        groups = model.geom_group.copy()
        for camera, slope in zip(self._cameras, self._slopes, strict=True):
            # A shape that is out of view costs the renderer as much as a small one in view.
            x, y, depth = self._seen_by(camera, data.geom_xpos)
            beyond = np.maximum(np.abs(x), np.abs(y)) - slope * depth
            model.geom_group[beyond > self._radii * math.hypot(1, slope)] = HIDDEN
            everything = mujoco.mjtCatBit.mjCAT_ALL
            mujoco.mjv_updateScene(
                model, data, self._options, None, camera, everything, self._scene
            )
            model.geom_group[:] = groups
            mujoco.mjr_render(_AREA, self._scene, self._context)
            pixels = np.empty((IMAGE_SIZE, IMAGE_SIZE, 3), np.uint8)
            mujoco.mjr_readPixels(pixels, None, _AREA, self._context)
            images.append(pixels[::-1].copy())
        return images

    def boxes(self) -> Array:
        """Where the object to be handled lies in the last `images`: XYXY, from -1 to 1.

        A box also covers what is hidden behind something else.
        """
        data, geoms = self._data, self._targets
        bounds = self._model.geom_aabb[geoms, None]
        local = bounds[..., :3] + _CORNERS * bounds[..., 3:]
        turns = data.geom_xmat[geoms].reshape(-1, 3, 3)
        points = (local @ turns.transpose(0, 2, 1) + data.geom_xpos[geoms, None]).reshape(-1, 3)
        boxes = []
        for camera, slope in zip(self._cameras, self._slopes, strict=True):
            x, y, depth = self._seen_by(camera, points)
            places = np.clip((x, y) / (slope * np.maximum(depth, _NEAREST)), -1, 1)
            low, high = places.min(axis=1), places.max(axis=1)
            in_view = depth.max() > _NEAREST and (low < high).all()
            boxes.append((*low, *high) if in_view else _UNSEEN)
        return np.array(boxes)

    def close(self) -> None:
        _gl_context().make_current()
        self._context.free()

    def _seen_by(self, camera: mujoco.MjvCamera, points: Array) -> Array:
        """x, y and z in the optical frame, as rows."""
        index = camera.fixedcamid
        local = (points - self._data.cam_xpos[index]) @ self._data.cam_xmat[index].reshape(3, 3)
        return (local * (1, -1, -1)).T
