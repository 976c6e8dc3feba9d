"""An xlsx workbook's tables as rows of text, as a spreadsheet shows them."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from zeta_ros.errors import ZetaError
from zeta_ros.tables import IsHeader, Rows, find_header

# Real workbooks unpack to 10 or 20 times their size. Parsed, each byte can take a hundred.
MAX_UNPACKING = 100


def worksheets(
    path: Path, is_header: IsHeader, max_bytes: int, max_columns: int
) -> Iterator[tuple[str, Rows]]:
    """The name and rows of each that has the header, read as they are asked for."""
    from openpyxl import load_workbook  # Slow to import, and most reports need none of it.

    with path.open("rb") as file:
        with _explained(path), zipfile.ZipFile(file) as archive:
            limit = min(max_bytes, MAX_UNPACKING * path.stat().st_size)
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise ZetaError(
                    f"{path} unpacks to more than the limit of {max_bytes // 10**6} MB, or of "
                    f"{MAX_UNPACKING} times its size. Save its table as CSV."
                )
            sheets = load_workbook(file, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            if header := find_header(_rows(path, sheet, max_columns), is_header):
                # Rows are padded to this width, and one stray cell may lie in column 16,384.
                width = max(index for index, cell in enumerate(header[1], 1) if cell)
                yield f"{path}, sheet {sheet.title}", _rows(path, sheet, width)


def _rows(path: Path, sheet: Any, width: int) -> Rows:
    with _explained(path):
        sheet.reset_dimensions()  # Some programs store a wrong size.
        for row in sheet.iter_rows(max_col=width):
            yield [_shown(cell) for cell in row]


def _shown(cell: Any) -> str:
    """A cell that shows 87.5% holds 0.875."""
    if cell.value is None:
        return ""
    if cell.data_type == "n" and "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
        return f"{cell.value * 100:.12g}%"
    return str(cell.value)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except ZetaError:
        raise
    except Exception as error:  # On a damaged file, zipfile and openpyxl raise every class.
        cause = str(error).partition("\n")[0]
        raise ZetaError(f"{path} cannot be read as an xlsx workbook: {cause}.") from None
