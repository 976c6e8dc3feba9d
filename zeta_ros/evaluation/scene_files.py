"""Digests of a lab's MuJoCo scene and of the files that it refers to, which tell two scenes apart.

Every node loads its task, also on hardware, so this neither imports MuJoCo nor judges the scene.
"""

import html
import os
import re
from hashlib import sha256
from pathlib import Path

_ATTRIBUTE = re.compile(rb"""\b(file\w*|\w+dir|strippath)\s*=\s*(["'])(.*?)\2""")


def scene_digest(scene: Path) -> str:
    return sha256(_content(scene)).hexdigest()[:12]


def assets_digest(scene: Path) -> str | None:
    """Of its includes, meshes, textures and the like. None if it has none."""
    digests = b"".join(sha256(_content(file)).digest() for file in referred_files(scene))
    return sha256(digests).hexdigest()[:12] if digests else None


def referred_files(scene: Path) -> list[Path]:
    """Each file that MuJoCo could take a name in the scene, or in what that includes, to mean."""
    files = [scene.resolve()]
    while True:
        models = [(file.parent, _attributes(file)) for file in files if _is_xml(file)]
        stated = [attribute for _, attributes in models for attribute in attributes]
        folders = ["", *(value for key, value in stated if key.endswith("dir"))]
        stripped = ("strippath", "true") in stated
        # A name starts beside the file that has it, or beside one that includes that.
        starts = dict.fromkeys([scene.parent, *(start for start, _ in models)])
        places = (
            Path(start, folder, Path(name).name if stripped and not _is_xml(Path(name)) else name)
            for key, name in stated
            if key.startswith("file")
            for start in starts
            for folder in folders
        )
        # Unlike `Path.is_file`, this takes a name that is too long or forbidden for no file.
        found = dict.fromkeys([*files, *(it.resolve() for it in places if os.path.isfile(it))])  # noqa: PTH113
        if len(found) == len(files):
            return files[1:]
        files = list(found)


def _is_xml(file: Path) -> bool:
    return file.suffix.lower() in (".xml", ".mjcf", ".urdf")


def _attributes(file: Path) -> list[tuple[str, str]]:
    return [
        (key.decode(), html.unescape(os.fsdecode(value)).replace("\\", "/"))
        for key, _, value in _ATTRIBUTE.findall(file.read_bytes())
    ]


def _content(file: Path) -> bytes:
    """Line endings and indentation make no other scene."""
    content = file.read_bytes()
    return b" ".join(content.split()) if _is_xml(file) or file.suffix == ".obj" else content
