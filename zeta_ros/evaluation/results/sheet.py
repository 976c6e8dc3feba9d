"""Finds the table in a CSV or xlsx file, and gives its rows as text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from zeta_ros.errors import ZetaError, too_large
from zeta_ros.evaluation.results.export import COLUMNS
from zeta_ros.evaluation.results.workbook import worksheets
from zeta_ros.interface.card import canonical
from zeta_ros.tables import MAX_TITLE_ROWS, Rows, csv_rows, find_header

MAX_BYTES = 200_000_000
MAX_ROWS = 250_000
MAX_COLUMNS = 200

REQUIRED = ("policy", "embodiment", "task")
SYNONYMS = {"robot": "embodiment", "notes": "note", "comment": "note", "comments": "note"}

# Where a row stands, for messages, and its non-empty cells by column.
Row = tuple[str, dict[str, str]]


def read_sheet(path: Path) -> Iterator[Row]:
    if path.stat().st_size > MAX_BYTES:
        raise too_large(path, MAX_BYTES)
    if (suffix := path.suffix.lower()) in (".xls", ".ods", ".numbers"):
        raise ZetaError(f"Save {path} as xlsx or CSV: {path.suffix} files are not read.")
    tables: Iterable[tuple[str, Rows]]
    if separated := suffix != ".xlsx":
        tables = [(str(path), csv_rows(path, _is_header, MAX_BYTES))]
    else:
        tables = worksheets(path, _is_header, MAX_BYTES, MAX_COLUMNS)
    found, total = False, count(1)
    for name, rows in tables:
        if header := find_header(rows := _limited(path, rows, total), _is_header):
            found = True
            yield from _body(name, *header, rows, separated)
    if not found:
        raise ZetaError(
            f"{path} has no header in its first {MAX_TITLE_ROWS} rows. It needs the columns "
            "policy, embodiment, task, and either score or progress."
        )


def _limited(path: Path, rows: Rows, total: Iterator[int]) -> Rows:
    for row in rows:
        if next(total) > MAX_ROWS:
            raise ZetaError(f"{path} has more than the limit of {MAX_ROWS:,} rows.")
        yield row


def _columns(row: Sequence[str]) -> list[str]:
    """Headings in the project's spelling: "Progress (%)" is `progress`."""
    cells = row[:MAX_COLUMNS]
    names = (canonical(re.sub(r"\(.*\)|\[.*\]|[%#:*]", "", cell[:100])) for cell in cells)
    return [SYNONYMS.get(name, name) for name in names]


def _is_header(row: Sequence[str]) -> bool:
    names = _columns(row)
    return all(name in names for name in REQUIRED) and ("score" in names or "progress" in names)


def _spills(row: Sequence[str], names: list[str]) -> bool:
    """A bare decimal comma pushes the later cells along, of which the last may be empty."""
    result = names.index("score" if "score" in names else "progress")
    split = all(cell.isdigit() for cell in row[result : result + 2])
    return split or any(map(str.strip, row[len(names) :]))


def _layout(where: str, header: Sequence[str]) -> tuple[list[str], dict[str, int]]:
    """The headings, and the place of each that is known."""
    names = _columns(header)
    for column in COLUMNS:
        if names.count(column) > 1:
            raise ZetaError(f"{where}: two columns are named {column}.")
    return names, {column: index for index, column in enumerate(names) if column in COLUMNS}


def _body(
    name: str, header_row: int, header: Sequence[str], rows: Rows, separated: bool
) -> Iterator[Row]:
    names, places = _layout(f"{name}, row {header_row}", header)
    for number, row in enumerate(rows, start=header_row + 1):
        where = f"{name}, row {number}"
        cells = {key: row[i] for key, i in places.items() if i < len(row) and row[i].strip()}
        # A table that was pasted below may have its columns in another order.
        if "task" in cells.get("task", "").lower() and _is_header(row):
            names, places = _layout(where, row)
        elif separated and len(row) > len(names) and _spills(row, names):
            raise ZetaError(
                f"{where}: more cells than the header has. "
                'Put quotes around a value that holds the separator, as in "0,5".'
            )
        elif cells:
            yield where, cells
