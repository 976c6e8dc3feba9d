"""The report as one HTML file that needs no network."""

from base64 import b64encode
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from zeta_ros.evaluation.results import legends
from zeta_ros.evaluation.results import report as wording
from zeta_ros.evaluation.results.failures import DRAWN, find_failures, is_explained
from zeta_ros.evaluation.results.formats import FORMATS
from zeta_ros.evaluation.results.media import MediaBudget, data_url
from zeta_ros.evaluation.results.record import PLATFORMS, Record, grouped
from zeta_ros.evaluation.results.report import Report
from zeta_ros.evaluation.results.table import HEADINGS, Cell, by_robot
from zeta_ros.evaluation.trial import Status

DOWNLOADS = {
    "markdown": ("Markdown", "table.md"),
    "latex": ("LaTeX", "table.tex"),
    "csv": ("Table as CSV", "table.csv"),
    "cells": ("Each robot and task as CSV", "cells.csv"),
    "transfer": ("Gaps as CSV", "transfer.csv"),
    "comparisons": ("Comparisons as CSV", "comparisons.csv"),
}


def write_page(report: Report, file: Path, video_bytes: float, drawn: int = DRAWN) -> int:
    """Returns how many videos and pictures did not fit into `video_bytes`, and are linked."""
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    budget = MediaBudget(file.resolve().parent, video_bytes)
    script = (files(__package__) / "page.js").read_text("utf-8")
    by_target = sorted(report.transfers, key=lambda t: (HEADINGS.index(t.shift), t.embodiment))
    page = environment.get_template("page.html").stream(
        report=report,
        wording=wording,
        legends=legends,
        # An iterator, so that only the first section to name a protocol explains them.
        protocol_legends=legends.protocol_legends(report.rows),
        headings=HEADINGS,
        by_robot=by_robot,
        platforms=PLATFORMS,
        side_by_side=grouped(by_target, lambda transfer: (transfer.platform, transfer.source)),
        downloads=[
            (title, name, data_url("text/plain;charset=utf-8", FORMATS[kind](report).encode()))
            for kind, (title, name) in DOWNLOADS.items()
        ],
        # Failures take from the budget first: they are what a reader comes to watch.
        failures=find_failures(report.cells, budget, drawn),
        budget=budget,
        listed=_listed,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        version=version("zeta_ros"),
    )
    with file.open("w", encoding="utf-8") as stream:
        stream.writelines(page)
    return budget.linked


def _listed(cell: Cell) -> list[Record]:
    """The trials that have something to show, and do not stand among the failures."""
    return [
        r
        for r in cell.records
        if r.video or r.reason or r.tag or r.note or r.status is not Status.SCORED
        if not is_explained(r)
    ]
