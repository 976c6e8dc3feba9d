"""poses.csv: `eef` in the base frame for each view, in the order of capture."""

import csv
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from zeta_ros.errors import ZetaError
from zeta_ros.interface.pose import Pose, from_quaternion, quaternion
from zeta_ros.schema import MAX_FILE_BYTES
from zeta_ros.tables import Rows, csv_rows, find_header

COLUMNS = ("view", "x", "y", "z", "qx", "qy", "qz", "qw")
MAX_VIEWS = 100
_MAX_METRES = 10.0


def view_key(name: str) -> str:
    """Equal for names of one view. A spreadsheet turns 007 into 7, or into 7.0."""
    name = name.strip().casefold().removesuffix(".png")
    match = re.fullmatch(r"(\d+)(?:[.,]0+)?", name)
    return (match[1].lstrip("0") or "0") if match else name


def read_poses(path: Path) -> dict[str, Pose]:
    poses: dict[str, Pose] = {}
    for where, (name, *cells) in _table(path):
        values = [_number(where, *cell) for cell in zip(COLUMNS[1:], cells, strict=True)]
        if not name or view_key(name) in map(view_key, poses):
            raise ZetaError(f"{where}: each row needs a view name of its own, not {name!r}.")
        if math.hypot(*values[:3]) > _MAX_METRES:
            raise ZetaError(f"{where}: x, y and z must be in metres; these look like millimetres.")
        if abs((length := math.hypot(*values[3:])) - 1) > 0.01:
            raise ZetaError(f"{where}: qx, qy, qz, qw has length {length:.3g}; a quaternion has 1.")
        if len(poses) == MAX_VIEWS:
            raise ZetaError(f"{path} has more than the limit of {MAX_VIEWS} views.")
        poses[name] = from_quaternion(values[:3], values[3:])
    return poses


def write_poses(path: Path, poses: Mapping[str, Pose]) -> None:
    rows = ([name, *pose[:3, 3].tolist(), *quaternion(pose)] for name, pose in poses.items())
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *rows])


def _table(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Each row's place, and its cells in the order of `COLUMNS`."""
    rows = csv_rows(path, _is_header, MAX_FILE_BYTES)
    if (header := find_header(rows, _is_header)) is None:
        raise ZetaError(f"{path} needs the header {','.join(COLUMNS)}.")
    return _body(path, header[0], _headings(header[1]), rows)


def _is_header(row: Sequence[str]) -> bool:
    return set(COLUMNS) <= set(_headings(row))


def _headings(row: Sequence[str]) -> list[str]:
    return [re.sub(r"[\s_]|\(m\)|\[m\]", "", cell.lower()) for cell in row]


def _body(
    path: Path, header_row: int, names: list[str], rows: Rows
) -> Iterator[tuple[str, list[str]]]:
    if repeated := [column for column in COLUMNS if names.count(column) > 1]:
        raise ZetaError(f"{path}: two columns are named {repeated[0]}.")
    for number, row in enumerate(rows, start=header_row + 1):
        cells = [cell.strip() for cell in row]
        if not any(cells) or cells[0].startswith("#") or _headings(row) == names:
            continue
        if any(cells[len(names) :]):
            raise ZetaError(f"{path}, row {number}: more cells than the header has.")
        cells += [""] * len(names)
        yield f"{path}, row {number}", [cells[names.index(name)] for name in COLUMNS]


def _number(where: str, column: str, cell: str) -> float:
    # No value here reaches a thousand, so a comma can only be a decimal one.
    try:
        value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ZetaError(f"{where}: {column} should be a number, not {cell[:40]!r}.")
    return value
