"""Random changes to an image that leave the right action as it was."""

import cv2
import numpy as np
from pydantic import Field

from zeta_ros.interface.observation import Image
from zeta_ros.schema import Schema

# A millimetre of mounting moves a near scene further than a distant one.
_SHIFT_SHARE = {"wrist": 1.0, "third": 0.5}


class Augmentation(Schema):
    shift: float = Field(ge=0, le=0.25, description="and zoom, as a share of the wrist image")
    colour: float = Field(ge=0, le=1, description="of each colour's gain")
    spots: int = Field(ge=0, le=32, description="the most small marks that are drawn")
    still_history: float = Field(ge=0, le=1, description="the share of examples shown at rest")


def augmented(
    camera: str, image: Image, amounts: Augmentation, random: np.random.Generator
) -> Image:
    size = len(image)
    x, y, zoom, turn = random.uniform(-1, 1, 4) * amounts.shift * _SHIFT_SHARE[camera]
    warp = cv2.getRotationMatrix2D((size / 2, size / 2), np.degrees(turn / 2), 1 + zoom)
    warp[:, 2] += x * size, y * size
    image = np.asarray(cv2.warpAffine(image, warp, (size, size), borderMode=cv2.BORDER_REPLICATE))
    ranges = (size, size, size // 20 + 1, size // 20 + 1, 256, 256, 256)
    spots = random.integers(ranges, size=(random.integers(amounts.spots + 1), len(ranges)))
    for top, left, height, width, *colour in spots:
        spot = image[top : top + height + 1, left : left + width + 1]
        spot[:] = (spot + np.array(colour)) // 2
    gains = 1 + amounts.colour * (random.uniform(-1, 1) + random.uniform(-0.5, 0.5, 3))
    offset = np.full(3, 64 * amounts.colour * random.uniform(-1, 1))
    return np.asarray(cv2.transform(image, np.column_stack((np.diag(gains), offset))), np.uint8)
