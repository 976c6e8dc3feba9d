"""The drift check's views on the rough twin, whose light, focus and posture change each time."""

import cv2
import numpy as np

from zeta_ros.calibration.alignment.drift import DriftCheck
from zeta_ros.calibration.records import twin_records
from zeta_ros.interface.observation import CAMERAS
from zeta_ros.interface.pose import inverse
from zeta_ros.robot.description import load_robot
from zeta_ros.robot.kinematics import Kinematics, placement
from zeta_ros.twin.mounting import BASE, bumped
from zeta_ros.twin.rough import RoughCamera, Roughness, RoughWorld


class RoughTable:
    def __init__(self, embodiment, task, cameras=CAMERAS, **roughness):
        robot = load_robot(embodiment, cameras=cameras)
        self.world = world = RoughWorld(robot, task, Roughness(**roughness))
        shipped = twin_records(embodiment).in_use()[1].solution
        kept = {name: (shipped.cameras[name], shipped.lenses[name]) for name in cameras}
        self._solution = shipped.with_cameras(kept)
        self._kinematics, self._random = Kinematics(world.robot), np.random.default_rng(0)
        self._cameras = [RoughCamera(world, name) for name in cameras]
        self._start = inverse(world.mounts[BASE]) @ world.task.start_pose.pose

    def close(self):
        for camera in self._cameras:
            camera.close()

    def paint(self, cloth, tape):
        model = self.world.model
        model.geom("table").rgba[:3] = cloth
        model.geom_rgba[np.isclose(model.geom_size[:, 2], 3e-4), :3] = tape

    def drift_check(self):
        self.world.start_by(inverse(self.world.mounts[BASE]))
        self.world.reset(self.world.task.scene(0, 1))
        self.world.clear_table(board=False)
        (check := DriftCheck(self._solution, *self._look())).require_landmarks()
        return check

    def before_a_trial(self, scene, moved=None, mm=0, degrees=0):
        """The arm stops about 2 mm and 0.2° from the start pose, with its elbow elsewhere."""
        world, random = self.world, self._random
        world.reset(world.task.scene(0, scene))
        target = bumped(self._start, random.normal(0, [1.2] * 3 + [0.12] * 3))
        q = world.measure().q
        near = self._kinematics.solve(placement(target), q + random.normal(0, 0.1, len(q)))
        world.place_arm(near + world.joint_offsets)
        if moved:
            # A base slides and turns on the floor.
            way = random.normal(size=6) * ([1, 1, 0, 0, 0, 1] if moved == BASE else 1)
            way = way.reshape(2, 3) / np.linalg.norm(way.reshape(2, 3), axis=1, keepdims=True)
            world.bump(moved, (way * [[mm], [degrees]]).ravel())
        lights = world.model.light_diffuse, world.model.vis.headlight.ambient
        usual, strength = [light.copy() for light in lights], random.uniform(0.5, 1.4)
        for light in lights:
            light *= strength
        pose, images = self._look()
        for light, value in zip(lights, usual, strict=True):
            light[:] = value
        if moved:
            world.bump(moved, np.zeros(6))
        blur = random.uniform(0.1, 1)
        return pose, {name: cv2.GaussianBlur(it, (0, 0), blur) for name, it in images.items()}

    def _look(self):
        for _ in range(self._random.integers(20, 40)):  # which also gives other noise
            self.world.step(None)
        images = {camera.name: camera.image() for camera in self._cameras}
        return self._kinematics.pose(self.world.measure().q), images
