"""The report for a terminal of 80 columns."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from zeta_ros.evaluation.results.report import (
    Report,
    interval_text,
    mean_text,
    tally_text,
)
from zeta_ros.evaluation.results.table import HEADINGS, Cell, Row

WIDTH = 80
COLUMN = 11
MAX_NOTES = 20
# Up to one policy on every robot and task, the cells are listed too.
MAX_LISTED = 24


def terminal_text(report: Report) -> str:
    lines = [line for sentence in report.verdict_lines() for line in wrapped(sentence)]
    lines += [""] if lines else []
    for title, rows in report.sections.items():
        lines += [*wrapped(f"Progress in %: {title}"), _columns("policy", HEADINGS), "-" * WIDTH]
        for row in rows:
            lines += _row(row, report.name(row))
            if len(report.cells) <= MAX_LISTED:
                lines += [line for cell in row.cells for line in _cell(cell)]
        lines.append("")
    lines += wrapped(report.legend(report.rows))
    return "\n".join([*lines, *note_lines(report.table_notes), ""])


def note_lines(notes: Sequence[str]) -> Iterator[str]:
    for note in notes[:MAX_NOTES]:
        yield from wrapped(f"* {textwrap.shorten(note, 400)}")
    if len(notes) > MAX_NOTES:
        yield f"* {len(notes) - MAX_NOTES} more notes: zeta report --format markdown has them all."


def wrapped(text: str) -> list[str]:
    """A note's control characters are shown, and never sent to the terminal."""
    inert = re.sub(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)
    return textwrap.wrap(inert, WIDTH, subsequent_indent="  ", break_on_hyphens=False)


def _row(row: Row, name: str) -> Iterator[str]:
    yield from wrapped(f"{name}  ({tally})" if (tally := tally_text(row.cells)) else name)
    yield _columns("", [mean_text(value) for value in row.estimates.values()])
    if intervals := _columns("", [interval_text(value) for value in row.estimates.values()]):
        yield intervals


def _cell(cell: Cell) -> list[str]:
    figure = f"{mean_text(cell.estimate):>6} {interval_text(cell.estimate):10}"
    return wrapped(f"  {cell.embodiment:20} {cell.task:14} {figure} {tally_text([cell])}")


def _columns(label: str, cells: Sequence[str]) -> str:
    figures = "".join(cell.rjust(COLUMN) for cell in cells)
    return (label.ljust(WIDTH - len(figures)) + figures).rstrip()
