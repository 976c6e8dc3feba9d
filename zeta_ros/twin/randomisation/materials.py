"""Generated materials for the table and the room. Each follows from its number."""

import colorsys
from functools import lru_cache
from pathlib import Path
from random import Random

import cv2
import mujoco
import numpy as np

from zeta_ros.errors import ZetaError
from zeta_ros.interface.observation import Image
from zeta_ros.interface.pose import Array
from zeta_ros.twin.randomisation.assets import SHARE, Assets

MATERIALS, TEXTURE_SIZE = 2048, 128
_ACROSS, _DOWN = np.meshgrid(*[np.arange(TEXTURE_SIZE) / TEXTURE_SIZE] * 2)


def add_material(spec: mujoco.MjSpec, name: str, random: Random, assets: Assets) -> str:
    if assets.textures and random.random() < SHARE:
        image = read_texture(random.choice(assets.textures))
    else:
        image = generated_texture(random.randrange(MATERIALS))
    texture = spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, nchannel=3)
    texture.height, texture.width, texture.data = *image.shape[:2], image.tobytes()
    repeat = [random.uniform(1, 4)] * 2
    material = spec.add_material(name=name, texrepeat=repeat, texuniform=True, specular=0)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    return name


@lru_cache(maxsize=256)
def read_texture(path: Path) -> Image:
    if (image := cv2.imread(str(path))) is None:
        raise ZetaError(f"The texture {path} is not a picture that can be read.")
    small = cv2.resize(image, (TEXTURE_SIZE, TEXTURE_SIZE), interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(small[..., ::-1], np.uint8)


def generated_texture(number: int) -> Image:
    """Two colours, mixed as cloth, stone, wood, stripes, tiles or a chequer."""
    random = Random(f"material {number}")
    count, grain = random.randint(1, 6), _clouds(random, random.choice((4, 8, 16)))
    across, down = (_ACROSS, _DOWN)[:: random.choice((1, -1))]
    patterns = (
        lambda: _clouds(random, 64),
        lambda: (grain + _clouds(random, 32)) / 2,
        lambda: 0.5 + np.sin(2 * np.pi * (3 * count * across + grain)) / 2,
        lambda: count * across % 1 < 0.5,
        lambda: (count * across % 1 < 0.08) | (count * down % 1 < 0.08),
        lambda: (count * across % 1 < 0.5) ^ (count * down % 1 < 0.5),
    )
    mix = random.choice(patterns)()[..., None] * random.uniform(0.1, 0.8)
    first, second = (
        np.array(colorsys.hsv_to_rgb(random.random(), 0.7 * random.random() ** 2, random.random()))
        for _ in range(2)
    )
    return (255 * (first + mix * (second - first))).astype(np.uint8)


def _clouds(random: Random, cells: int) -> Array:
    coarse = np.frombuffer(random.randbytes(cells**2), np.uint8).reshape(cells, cells)
    return cv2.resize(coarse, (TEXTURE_SIZE, TEXTURE_SIZE), interpolation=cv2.INTER_CUBIC) / 255
