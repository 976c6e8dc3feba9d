"""The table for a paper, a README, a spreadsheet or a script."""

import html
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from itertools import islice

from zeta_ros.evaluation.results.export import csv_text
from zeta_ros.evaluation.results.latex import latex, one_line
from zeta_ros.evaluation.results.report import (
    Report,
    interval_text,
    mean_text,
    tally_text,
)
from zeta_ros.evaluation.results.table import HEADINGS, Cell, MeanProgress, Row
from zeta_ros.evaluation.results.terminal import MAX_NOTES, terminal_text

_CAVEATS = ("source_embodiment", "confounds", "differing_settings")


def markdown(report: Report) -> str:
    lines = [line for sentence in report.verdict_lines() for line in (_markdown(sentence), "")]
    for title, rows in report.sections.items():
        table = [["policy", *HEADINGS, "trials"], ["---", *["---:"] * len(HEADINGS), "---"]]
        table += [
            [_markdown(report.name(row)), *_figures(row), tally_text(row.cells)] for row in rows
        ]
        lines += [f"Progress in %: {_markdown(title)}", ""]
        lines += [*(f"| {' | '.join(cells)} |" for cells in table), ""]
    lines += [_markdown(report.legend(report.rows)), ""]
    lines += [f"- {_markdown(note)}" for note in report.table_notes]
    return "\n".join(lines).rstrip() + "\n"


def summary_csv(report: Report) -> str:
    """A line for each figure of the table."""
    figures = [field.name for field in fields(MeanProgress)]
    return csv_text(
        [
            ["policy", "platform", "protocol", "category", *figures, "trials", "notes", *_CAVEATS],
            *(
                [
                    *(row.policy, row.platform, row.protocol, heading),
                    *(getattr(value, figure, None) for figure in figures),
                    tally_text(row.cells_under(heading)),
                    ". ".join(report.omissions[row]) if heading == "average" else "",
                    *_caveats(report, row, row.cells_under(heading)),
                ]
                for row in report.rows
                for heading, value in row.estimates.items()
            ),
        ]
    )


def cells_csv(report: Report) -> str:
    cells = report.as_json()["cells"]
    rows = {cell: row for row in report.rows for cell in row.cells}
    lines = (
        [*entry.values(), *_caveats(report, rows[cell], [cell])]
        for entry, cell in zip(cells, report.cells, strict=True)
    )
    return csv_text([[*cells[0], *_CAVEATS], *lines])


def transfer_csv(report: Report) -> str:
    """A line for each gap."""
    header = ["policy", "platform", "protocol", "embodiment", "source_mean", "target_mean"]
    header += ["gap", "low", "high", "within", "finding", *_CAVEATS]
    lines = (
        [
            *(t.policy, t.platform, t.row.protocol, t.embodiment, t.source_mean, t.target_mean),
            *(getattr(t.gap, end, None) for end in ("mean", "low", "high")),
            *(t.within, t.finding),
            *_caveats(report, t.row, [c for c in t.row.cells if c.embodiment == t.embodiment]),
        ]
        for t in report.transfers
    )
    return csv_text([header, *lines])


def comparisons_csv(report: Report) -> str:
    """A line for every two policies."""
    keys = ["first", "second", "platform", "difference", "low", "high", "p_value", "winner"]
    lines = ([*(getattr(c, key) for key in keys), c.scope] for c in report.comparisons or ())
    return csv_text([[*keys, "scope"], *lines])


def _caveats(report: Report, row: Row, cells: Sequence[Cell]) -> list[str]:
    """What a line needs beside it once it has left the page."""
    own = (note for note in report.differences if f" and {row.policy} on " in f" and {note}")
    return [row.source, " ".join(report.confounds(cells)), " ".join(islice(own, MAX_NOTES))]


FORMATS: dict[str, Callable[[Report], str]] = {
    "table": terminal_text,
    "json": lambda report: json.dumps(report.as_json(), indent=1) + "\n",
    "markdown": markdown,
    "latex": latex,
    "csv": summary_csv,
    "cells": cells_csv,
    "transfer": transfer_csv,
    "comparisons": comparisons_csv,
}


def _figures(row: Row) -> Iterator[str]:
    for value in row.estimates.values():
        yield f"{mean_text(value)} {interval_text(value)}".strip()


def _markdown(text: str) -> str:
    # An underscore inside a word is plain text already, and the names are full of them.
    marks = r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+]|(?<=\d)[.)](?= )"
    return html.escape(re.sub(marks, r"\\\g<0>", one_line(text)), quote=False)
