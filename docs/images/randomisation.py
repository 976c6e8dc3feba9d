"""Makes randomisation.jpg: `MUJOCO_GL=osmesa python docs/images/randomisation.py`."""

from pathlib import Path

import cv2
import numpy as np

from zeta_ros.learning.demonstrations import Demonstrator
from zeta_ros.robot.pool import pool_names
from zeta_ros.twin.randomisation.assets import Assets


def pair(number, robot):
    frames = list(Demonstrator(robot, "pick_and_place").episode(number, 0, 0.0, Assets()))
    frame = frames[8]
    images = frame.third_image, frame.wrist_image
    for image, box in zip(images, frame.labels.boxes, strict=True):
        corners = (len(image) / 2 * (box + 1)).astype(int).tolist()
        cv2.rectangle(image, corners[:2], corners[2:], (255, 0, 255))
    return np.vstack(images)


sheet = np.hstack([pair(*each) for each in enumerate(pool_names(6))])
cv2.imwrite(str(Path(__file__).with_suffix(".jpg")), sheet[..., ::-1])
