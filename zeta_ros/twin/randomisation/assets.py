"""A user's folder of textures and meshes, which add to the generated ones."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import cv2
import mujoco
import numpy as np
from numpy.typing import NDArray

from zeta_ros.errors import ZetaError
from zeta_ros.interface.observation import Image
from zeta_ros.interface.pose import Array, from_quaternion

TEXTURE_SIZE = 128
# Where the folder has any, this share of the draws comes from it.
SHARE = 1 / 3
MAX_FILE_BYTES, MAX_FACES = 32 * 1024**2, 50_000
_TEXTURES, _MESHES = (".png", ".jpg", ".jpeg"), (".obj", ".stl")


@dataclass(frozen=True)
class Assets:
    textures: tuple[Path, ...] = ()
    meshes: tuple[Path, ...] = ()

    @classmethod
    def in_folder(cls, folder: Path | None) -> Self:
        """Subfolders count; hidden files, such as a Mac's, do not."""
        if folder is None:
            return cls()
        files = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
        textures, meshes = (
            tuple(path for path in files if path.suffix.lower() in suffixes)
            for suffixes in (_TEXTURES, _MESHES)
        )
        if not textures + meshes:
            kinds = ", ".join(_TEXTURES + _MESHES)
            raise ZetaError(f"{folder} is not a folder with textures or meshes ({kinds}).")
        for path in textures + meshes:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise ZetaError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
        return cls(textures, meshes)


@lru_cache(maxsize=256)
def read_texture(path: Path) -> Image:
    if (image := cv2.imread(str(path))) is None:
        raise ZetaError(f"The texture {path} is not a picture that can be read.")
    small = cv2.resize(image, (TEXTURE_SIZE, TEXTURE_SIZE), interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(small[..., ::-1], np.uint8)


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
