"""What a table's means leave out, hide or count twice, in words."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from zeta_ros.evaluation.results.causes import POLICY_FAULTS
from zeta_ros.evaluation.results.controls import moved_cameras
from zeta_ros.evaluation.results.phrases import counted
from zeta_ros.evaluation.results.record import grouped
from zeta_ros.evaluation.results.table import Cell, Row
from zeta_ros.evaluation.trial import Explanation, Status

MAX_CAUSE_LENGTH = 200
_ANSWERS = {
    Explanation.COLLISION: "judged a collision",
    Explanation.RIG_FAULT: "judged a fault of the rig",
    Explanation.UNANSWERED: "not judged yet",
}


def _missing_cells(row: Row, rows: Sequence[Row]) -> list[str]:
    """The robots, tasks and runs that the rows beside this one lead a reader to expect."""
    peers = [peer for peer in rows if (peer.platform, peer.source) == (row.platform, row.source)]
    cells = [cell for peer in peers if peer.protocol is row.protocol for cell in peer.cells]
    runs = dict.fromkeys(record.run for cell in row.cells for record in cell.records)
    present = {(s.embodiment, s.task, s.run) for cell in row.cells for s in cell.samples}
    elsewhere = {
        (cell.embodiment, cell.task)
        for peer in peers
        if peer.policy == row.policy
        for cell in peer.cells
        if cell not in row.cells
    }
    robots = dict.fromkeys(cell.embodiment for cell in cells)
    tasks = dict.fromkeys(cell.task for cell in cells)
    return [
        f"{name} {task}" + (f" in run {run or '(unnamed)'}" if len(runs) > 1 else "")
        for name, task, run in product(robots, tasks, runs)
        if (name, task, run) not in present and (name, task) not in elsewhere
    ]


def omissions(row: Row, rows: Sequence[Row]) -> list[str]:
    found = []
    if missing := _missing_cells(row, rows):
        found.append(f"no score for {', '.join(missing)}")
    sizes = Counter(
        len(records)
        for cell in row.cells
        for sample in cell.samples
        if sample.counts
        for records in grouped(sample.records, lambda record: record.session_id).values()
    )
    usual = max(sizes, key=lambda size: (sizes[size], size), default=0)
    for cell in row.cells:
        if remarks := list(_remarks(cell, usual)):
            found.append(f"{cell.embodiment} {cell.task}: {'; '.join(remarks)}")
    return found


def _policy_faults(cell: Cell) -> Iterator[str]:
    """A low score alone would pass these for misses. Voids and unexplained stops are told apart."""
    ended = [
        record
        for record in cell.records
        if record.cause_code in POLICY_FAULTS
        if record.status is not Status.VOID and record.unexplained_stop is None
    ]
    for code, records in grouped(ended, lambda record: record.cause_code).items():
        first = min(records, key=lambda record: record.started)
        cause = textwrap.shorten(first.cause, MAX_CAUSE_LENGTH).removesuffix(".")
        which = "the first: " * (len(records) > 1)
        quoted = f" ({which}{cause})" if cause else ""
        yield f"{POLICY_FAULTS[code]} ended {counted(len(records), 'trial')}{quoted}"


def _remarks(cell: Cell, usual: int) -> Iterator[str]:
    yield from _policy_faults(cell)
    for records in grouped(cell.records, lambda record: (record.run, record.session_id)).values():
        scored = sum(record.status is Status.SCORED for record in records)
        # A sheet states no plan, so it is held to the size that most of its cells have.
        planned = records[0].planned_trials or usual
        if scored < planned and cell.trials is not None:
            yield f"{scored} of {counted(planned, 'trial')} scored"
    if unscored := cell.count(Status.UNSCORED):
        yield f"{unscored} unscored"
    voids = Counter(record.reason for record in cell.records if record.status is Status.VOID)
    for reason, count in voids.items():
        yield f"{count} void ({reason or 'no reason given'})"
    stops = Counter(record.unexplained_stop for record in cell.records)
    if answers := [f"{stops[key]} {words}" for key, words in _ANSWERS.items() if stops[key]]:
        yield f"stops that the driver could not explain: {', '.join(answers)}"
    pooled = [record for sample in cell.samples for record in sample.records]
    for camera, distance in moved_cameras(pooled, pooled).items():
        yield f"pools trials between which the {camera} camera moved by {distance}"
    if changed := sum(bool(record.after_reveal) for record in cell.records):
        yield f"{changed} changed after the blind reveal"
    seeded = [s for s in cell.samples if all(r.session_id and r.trial for r in s.records)]
    if repeats := sum(len(sample.records) - len(sample.scenes) for sample in seeded):
        yield f"{repeats} on a scene already used, so the interval may be too narrow"
