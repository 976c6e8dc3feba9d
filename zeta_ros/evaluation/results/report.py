"""A report's content, which each format then lays out."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.results.agreement import agreements, review_notes
from zeta_ros.evaluation.results.campaign import campaign_notes
from zeta_ros.evaluation.results.collect import collect
from zeta_ros.evaluation.results.comparison import MAX_ROWS, Comparison, compare, left_out_text
from zeta_ros.evaluation.results.legends import gap_legend, matched_controls, table_legend
from zeta_ros.evaluation.results.omissions import omissions
from zeta_ros.evaluation.results.ranking import Rank, rankings
from zeta_ros.evaluation.results.record import PLATFORMS, grouped
from zeta_ros.evaluation.results.robots import UnknownSource
from zeta_ros.evaluation.results.settings import check_settings
from zeta_ros.evaluation.results.table import (
    PROTOCOLS,
    Cell,
    MeanProgress,
    Row,
    bracket,
    percent,
    summarise,
)
from zeta_ros.evaluation.results.transfer import Transfer, transfers
from zeta_ros.evaluation.trial import MAX_TRIALS, Explanation, Status

MAX_CELLS = 2000
MAX_GRID = 50_000
MAX_QUOTED_PATHS = 24


@dataclass(frozen=True)
class Report:
    """The tables, gaps and notes that some results come to."""

    rows: Sequence[Row]
    omissions: dict[Row, list[str]]
    differences: Sequence[str]
    # What each campaign planned, and what became of that.
    plans: Sequence[str] = ()
    cap: int | None = None

    @cached_property
    def cells(self) -> list[Cell]:
        """Each once, though a source's cell may stand beside several rows."""
        return list(dict.fromkeys(cell for row in self.rows for cell in row.cells))

    @property
    def sections(self) -> dict[str, list[Row]]:
        """The rows that may share a table, under its title."""
        return grouped(
            self.rows,
            lambda row: (
                f"{PLATFORMS[row.platform]}, {PROTOCOLS[row.protocol]}, source {row.source}"
            ),
        )

    @cached_property
    def transfers(self) -> list[Transfer]:
        return [transfer for row in self.rows for transfer in transfers(row)]

    @cached_property
    def comparisons(self) -> list[Comparison] | None:
        """None if there are too many policies to compare all with all."""
        return compare(self.rows, self.cap) if len(self.rows) <= MAX_ROWS else None

    @property
    def rankings(self) -> dict[str, list[Rank]]:
        return rankings(self.comparisons or [])

    def policy_lines(self) -> list[str]:
        """Which policy is better: a sentence for two, and a ranking for more."""
        if self.comparisons is None:
            return ["There are too many policies to rank: use zeta compare --policies."]
        ranked = self.rankings
        duels = (match for match in self.comparisons if match.platform not in ranked)
        lines = [line for match in duels for line in match.lines()]
        for platform, ranks in ranked.items():
            lines.append(f"Ranking, {PLATFORMS[platform]}:")
            lines += [f"{place}. {rank}" for place, rank in enumerate(ranks, start=1)]
            lines += self.left_out(platform)
        return lines

    def left_out(self, platform: str) -> list[str]:
        """Says of each source that a ranking does not count it."""
        sources = (match.left_out for match in self.comparisons or () if match.platform == platform)
        return [left_out_text(source) for source in dict.fromkeys(sources) if source]

    def legend(self, rows: Sequence[Row]) -> str:
        """Of the marks in these rows of the table."""
        return table_legend(rows, any(self.omissions[row] for row in rows))

    def verdict_lines(self) -> list[str]:
        """The answer, in sentences. Each target's confounds follow its gap."""
        lines = self.policy_lines()
        for title, rows in self.sections.items():
            found = [transfer for transfer in self.transfers if transfer.row in rows]
            if measured := [transfer for transfer in found if transfer.gap]:
                lines.append(f"Transfer: {title}")
            for transfer in measured:
                lines += [_transfer_line(transfer), *transfer.confounds]
            lines.append(matched_controls(found))
            if alone := ", ".join(dict.fromkeys(t.embodiment for t in found if not t.gap)):
                lines.append(
                    f"No gap for {alone} without the same policy's trials of the same task and run "
                    f"on the source, {rows[0].source}."
                )
        return [line for line in (*lines, gap_legend(self.transfers)) if line]

    def confounds(self, cells: Sequence[Cell]) -> list[str]:
        """Of the targets that these cells belong to."""
        found = (self._confounded.get(cell, ()) for cell in cells)
        return list(dict.fromkeys(sentence for sentences in found for sentence in sentences))

    @cached_property
    def _confounded(self) -> dict[Cell, Sequence[str]]:
        return {
            cell: transfer.confounds
            for transfer in self.transfers
            for cell in transfer.row.cells
            if cell.embodiment == transfer.embodiment
        }

    @property
    def notes(self) -> list[str]:
        """For a format that has no verdict to state the confounds."""
        return [
            f"{t.policy} on {t.embodiment}, {PLATFORMS[t.platform]}, is confounded. {sentence}"
            for t in self.transfers
            for sentence in t.confounds
        ] + self.table_notes

    @cached_property
    def table_notes(self) -> list[str]:
        return [
            f"{row.policy}, {PLATFORMS[row.platform]}: {omission}"
            for row in self.rows
            for omission in self.omissions[row]
        ] + [*self.plans, *self.differences, *review_notes(agreements(self.cells))]

    def name(self, row: Row) -> str:
        """The row's policy, with a mark if a note is about it."""
        name = f"{row.policy} *" if self.omissions[row] else row.policy
        return f"{name} (confounded)" if self.confounds(row.cells) else name

    def as_json(self) -> dict[str, list[dict[str, Any]]]:
        summary = [
            _labels(row)
            | {str(name): value and asdict(value) for name, value in row.estimates.items()}
            | _left_out(row)
            | _unexplained_stops(row.cells)
            for row in self.rows
        ]
        cells = [
            _labels(cell)
            | {"embodiment": cell.embodiment, "task": cell.task, "trials": cell.trials}
            | {name: getattr(cell.estimate, name, None) for name in ("mean", "low", "high")}
            | _left_out(cell)
            | _unexplained_stops([cell])
            | {"seconds_to_success": cell.seconds_to_success}
            | {"std": cell.estimate and cell.estimate.std}
            for cell in self.cells
        ]
        review = [agreement.as_json() for agreement in agreements(self.cells)]
        found = {
            "transfer": [t.as_json() for t in self.transfers],
            "summary": summary,
            "cells": cells,
        }
        return found | ({"review": review} if review else {})


def build_report(
    paths: Sequence[Path], source: str | None = None, merge: bool = False, cap: int | None = None
) -> Report:
    if cap is not None and not 1 <= cap <= MAX_TRIALS:
        raise ZetaError(f"--cap is a number of trials from 1 to {MAX_TRIALS:,}, not {cap}.")
    records = collect(paths)
    if not records:
        raise ZetaError(f"No trial has started in {', '.join(map(str, paths))}.")
    differences = check_settings(records, merge)
    plans = campaign_notes(record.folder for record in records if record.folder)
    try:
        rows = summarise(records, source)
    except UnknownSource as error:
        # The whole command, since `zeta demo` prints a report too, and takes no --source.
        where = shlex.join(map(str, paths)) if len(paths) <= MAX_QUOTED_PATHS else "PATH"
        raise ZetaError(f"{error} Run: zeta report {where} --source EMBODIMENT") from None
    _refuse_huge(rows)
    return Report(rows, {row: omissions(row, rows) for row in rows}, differences, plans, cap)


def _refuse_huge(rows: Sequence[Row]) -> None:
    cells = [cell for row in rows for cell in row.cells]
    grid = len({(cell.policy, record.run) for cell in cells for record in cell.records})
    grid *= len({cell.embodiment for cell in cells}) * len({cell.task for cell in cells})
    if len(cells) > MAX_CELLS or grid > MAX_GRID:
        raise ZetaError(
            f"A report holds at most {MAX_CELLS:,} cells, and {MAX_GRID:,} combinations of policy, "
            f"run, robot and task. These results have {len(cells):,} and {grid:,}: split them."
        )


def _labels(result: Row | Cell) -> dict[str, Any]:
    return {"policy": result.policy, "platform": result.platform, "protocol": result.protocol}


def _left_out(result: Row | Cell) -> dict[str, Any]:
    return {status.value: result.count(status) for status in (Status.VOID, Status.UNSCORED)}


def _unexplained_stops(cells: Sequence[Cell]) -> dict[str, Any]:
    counts = Counter(record.unexplained_stop for cell in cells for record in cell.records)
    return {"unexplained_stops": {answer.value: counts[answer] for answer in Explanation}}


def tally_text(cells: Sequence[Cell]) -> str:
    """As in "139 scored, 1 unscored, 2 void". A `progress` hides how many were scored."""
    counts = {status: sum(cell.count(status) for cell in cells) for status in Status}
    if any(cell.trials is None for cell in cells):
        del counts[Status.SCORED]
    return ", ".join(f"{count} {status}" for status, count in counts.items() if count)


def time_text(cell: Cell) -> str:
    seconds = cell.seconds_to_success
    return "" if seconds is None else f"{seconds:.1f} s"


def mean_text(estimate: MeanProgress | None) -> str:
    if estimate is None:
        return "-"
    return percent(estimate.mean) + ("" if estimate.std is None else f"±{percent(estimate.std)}")


def interval_text(estimate: MeanProgress | None) -> str:
    return bracket(estimate.low, estimate.high) if estimate else ""


def _transfer_line(transfer: Transfer) -> str:
    sides = [side for side in (transfer.on_source, transfer.on_target) if side]
    progress = " to ".join(percent(side.mean) for side in sides)
    times = [side.seconds_to_success for side in sides]
    timed = " to ".join("-" if time is None else f"{time:.1f} s" for time in times)
    return (
        f"{transfer.policy} on {transfer.embodiment}: "
        f"{'CONFOUNDED, ' if transfer.confounds else ''}{transfer.finding}. "
        f"Gap {transfer.gap}; progress from {progress}"
        + (f"; time to success from {timed}." if any(times) else ".")
    )
