"""Where the package's own files are, and where the user's are kept."""

import os
from functools import cache
from pathlib import Path

from zeta_ros.errors import ZetaError, unknown

ROBOT_FILE = "robot.yaml"


@cache
def share() -> Path:
    """The folder with config/, launch/ and urdf/, in a checkout or a pip or colcon install."""
    here = Path(__file__).resolve()
    for folder in (here.parents[1], *(prefix / "share/zeta_ros" for prefix in here.parents)):
        if (folder / "package.xml").is_file():
            return folder
    raise ZetaError(f"No share/zeta_ros folder lies above {here}. Install zeta_ros again.")


def home() -> Path:
    """The folder for sessions and all else that belongs to the user."""
    return expand(os.environ.get("ZETA_HOME") or "~/.zeta")


def expand(path: str | Path) -> Path:
    """Launch arguments and rig files pass through no shell, which would expand `~`."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise ZetaError(f"{path} names no user's home. For your own, begin with ~/.") from None


def config_names(kind: str, simulated: bool = False) -> list[str]:
    """The names that config/<kind>s/ defines, and a lab's own robots; with `simulated`, also those
    that only a twin has."""
    return list(_config_files(kind, simulated))


def config_file(kind: str, name: str) -> Path:
    files = _config_files(kind, simulated=True)
    if name not in files:
        raise unknown(kind, name, files)
    return files[name]


def _config_files(kind: str, simulated: bool) -> dict[str, Path]:
    return _shipped_files(kind, simulated) | (_own_robots() if kind == "embodiment" else {})


@cache
def _shipped_files(kind: str, simulated: bool) -> dict[str, Path]:
    folder = share() / "config" / f"{kind}s"
    patterns = ("*.yaml", "simulated/*.yaml") if simulated else ("*.yaml",)
    return {path.stem: path for pattern in patterns for path in sorted(folder.glob(pattern))}


def _own_robots() -> dict[str, Path]:
    return {it.parent.name: it for it in sorted(robot_folder("").glob(f"[!.]*/{ROBOT_FILE}"))}


def robot_folder(name: str) -> Path:
    """Holds a lab's own robot."""
    return home() / "robots" / name


def is_own_robot(name: str) -> bool:
    """Whether this is a lab's robot. It may not stand in for a shipped one unnoticed."""
    if name not in _own_robots():
        return False
    if any((share() / "config/embodiments").rglob(f"{name}.yaml")):
        raise ZetaError(f"{robot_folder(name)} has a shipped robot's name. Rename the folder.")
    return True


def rig_file(embodiment: str) -> Path:
    """Once this exists, a bare launch of the embodiment connects to hardware."""
    return home() / "rigs" / f"{embodiment}.yaml"
