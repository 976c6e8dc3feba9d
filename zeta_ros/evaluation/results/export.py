"""Writes CSV that a spreadsheet shows as text, and that reads back unchanged."""

import csv
import io
import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import fields
from functools import cache
from itertools import chain
from operator import attrgetter

from zeta_ros.evaluation.results.record import Record

COLUMNS = tuple(field.name for field in fields(Record) if field.name not in ("origin", "folder"))

# Text that already looks guarded is guarded again, so that reading can always take one mark off.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r\n])")


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    stream = io.StringIO()
    # The module's own line ending: with any other, it leaves a bare carriage return unquoted.
    csv.writer(stream).writerows([_field(value) for value in row] for row in rows)
    return stream.getvalue()


def export_csv(records: Sequence[Record]) -> str:
    means = any(record.progress is not None for record in records)
    columns = [column for column in COLUMNS if means or column != "progress"]

    @cache  # Most cells repeat an earlier one, and some are long.
    def cell(value: Hashable) -> str:
        return csv_text([[value, None]]).removesuffix(",\r\n")

    rows = chain([columns], map(attrgetter(*columns), records))
    return "".join([f"{','.join(map(cell, row))}\r\n" for row in rows])


def _field(value: object) -> object:
    if isinstance(value, str):
        return guarded(value)
    if isinstance(value, tuple):
        return " ".join(f"{score:g}" for score in value)
    return int(value) if isinstance(value, float) and value.is_integer() else value
