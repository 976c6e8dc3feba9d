"""Generated objects that a gripper can take, and dishes to put them on."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from zeta_ros.errors import ZetaError
from zeta_ros.interface.card import canonical
from zeta_ros.interface.pose import Array, from_quaternion
from zeta_ros.twin.randomisation.assets import SHARE, Assets

OBJECTS, MAX_FACES = 16_384, 50_000
COLOURS = {
    "red": (0.85, 0.1, 0.1),
    "orange": (0.95, 0.5, 0.1),
    "yellow": (0.95, 0.85, 0.15),
    "green": (0.15, 0.7, 0.2),
    "teal": (0.1, 0.65, 0.65),
    "blue": (0.12, 0.3, 0.85),
    "purple": (0.55, 0.2, 0.75),
    "pink": (0.95, 0.5, 0.7),
    "brown": (0.5, 0.28, 0.12),
    "white": (0.93, 0.93, 0.93),
}
# In metres: across the fingers, and the most along them and upward.
_WIDTHS, _LONGEST, _TALLEST = (0.024, 0.042), 0.09, 0.08
_BOX, _CYLINDER = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_CYLINDER
_EGG, _MESH = mujoco.mjtGeom.mjGEOM_ELLIPSOID, mujoco.mjtGeom.mjGEOM_MESH


@dataclass(frozen=True)
class Thing:
    """It stands on z = 0. `level` is the height at which it is gripped or, for a dish, laden."""

    noun: str
    level: float
    geoms: list[dict[str, Any]]


def draw_object(spec: mujoco.MjSpec, random: Random, assets: Assets) -> Thing:
    if not assets.meshes or random.random() >= SHARE:
        return generated_object(random.randrange(OBJECTS))
    path = random.choice(assets.meshes)
    vertices, faces = read_mesh(path)
    extent = np.ptp(vertices, axis=0)
    if extent[1] > extent[0]:
        vertices, extent = vertices[:, [1, 0, 2]] * (-1, 1, 1), extent[[1, 0, 2]]
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    scale = ((_LONGEST, random.uniform(*_WIDTHS), _TALLEST) / extent).min()
    placed = scale * (vertices - (*(low + high)[:2] / 2, low[2]))
    mesh = spec.add_mesh(
        name=f"mesh {len(spec.meshes)}",
        uservert=placed.ravel(),
        userface=faces.ravel(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_CONVEX,
    )
    noun = canonical(path.stem).replace("_", " ")[:60]
    return Thing(noun, _grip_level(scale * extent[2]), [{"type": _MESH, "meshname": mesh.name}])


@lru_cache(maxsize=64)
def read_mesh(path: Path) -> tuple[Array, NDArray[Any]]:
    """The vertices, along the file's own axes, and the faces."""
    spec = mujoco.MjSpec()
    # MuJoCo tells the formats apart by a suffix in lower case.
    name = f"mesh{path.suffix.lower()}"
    spec.assets = {name: path.read_bytes()}
    spec.add_mesh(name="mesh", file=name, inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_CONVEX)
    try:
        model = spec.compile()
    except ValueError as error:
        raise ZetaError(f"The mesh {path} cannot be used: {str(error).splitlines()[0]}") from None
    if model.nmeshface > MAX_FACES:
        raise ZetaError(f"The mesh {path} has more than the limit of {MAX_FACES:,} faces.")
    file_T_mesh = from_quaternion(model.mesh_pos[0], np.roll(model.mesh_quat[0], -1))
    return model.mesh_vert @ file_T_mesh[:3, :3].T + file_T_mesh[:3, 3], model.mesh_face.copy()


def generated_object(number: int) -> Thing:
    random = Random(f"object {number}")
    half, tall = random.uniform(*_WIDTHS) / 2, random.uniform(0.034, 0.06)
    long, top = random.uniform(1, 1.4) * half, random.uniform(0.006, (_TALLEST - tall) / 2)

    def part(kind: mujoco.mjtGeom, bottom: float, *size: float, x: float = 0) -> dict[str, Any]:
        return {"type": kind, "pos": (x, 0, bottom + size[-1]), "size": (*size, 0)[:3]}

    block, can = part(_BOX, 0, long, half, tall / 2), part(_CYLINDER, 0, half, tall / 2)
    bar = part(_BOX, 0, random.uniform(0.03, _LONGEST / 2), half, tall / 2)
    shapes = {
        "block": [block],
        "bar": [bar],
        "can": [can],
        "bottle": [can, part(_CYLINDER, tall, half / 2.5, top)],
        "carton": [block, part(_BOX, tall, long, half / 3, top)],
        "mushroom": [can, part(_EGG, tall - top, 1.1 * half, 1.1 * half, top)],
        "engine": [bar, part(_CYLINDER, tall, half / 2, top, x=0.018)],
    }
    noun = random.choice(list(shapes))
    return Thing(noun, _grip_level(tall), shapes[noun])


def draw_dish(random: Random) -> Thing:
    half, radius = random.uniform(0.003, 0.012), random.uniform(0.05, 0.075)
    noun, kind, size = random.choice(
        (
            ("plate", _CYLINDER, (radius, half, 0)),
            ("tray", _BOX, (0.8 * radius, random.uniform(0.045, 0.06), half)),
        )
    )
    return Thing(noun, 2 * half, [{"type": kind, "pos": (0, 0, half), "size": size}])


def _grip_level(height: float) -> float:
    return max(height - 0.016, 0.02)
