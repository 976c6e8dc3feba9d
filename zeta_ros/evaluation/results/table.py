"""The paper's table: means over tasks, then robots, then categories, for each run alone."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from math import ceil, floor
from operator import attrgetter
from statistics import fmean, pstdev

import numpy as np

from zeta_ros.evaluation.results.intervals import Array, interval
from zeta_ros.evaluation.results.record import Record, grouped, median_of
from zeta_ros.evaluation.results.robots import Robots
from zeta_ros.evaluation.rubric import PAPER_SCORES
from zeta_ros.evaluation.trial import Status
from zeta_ros.interface.card import Protocol
from zeta_ros.robot.embodiment import Shift

TARGETS = (Shift.APPEARANCE, Shift.GRIPPER, Shift.ARM, Shift.FULL)
HEADINGS = (Shift.SOURCE, *TARGETS, "average")
PROTOCOLS = {
    Protocol.STRICT: "strict zero-shot",
    Protocol.PRETRAIN_EXPOSED: "pretrain-exposed zero-shot",
    Protocol.NOT_ZERO_SHOT: "not zero-shot",
    Protocol.UNDECLARED: "training data undeclared",
}


@dataclass(frozen=True)
class MeanProgress:
    """In percent. `std` is over training runs; the interval needs single trials' scores."""

    mean: float
    std: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, eq=False)
class Sample:
    """The scored records of one training run in one cell."""

    run: str
    embodiment: str
    task: str
    shift: Shift
    records: Sequence[Record]

    @cached_property
    def counts(self) -> Counter[float | None] | None:
        scores = Counter(record.score for record in self.records)
        return None if None in scores else scores

    @cached_property
    def scores(self) -> Array:
        return np.array([record.score for record in self.records], float)

    @cached_property
    def rubric(self) -> set[float]:
        """Every score that a trial could have had."""
        rubrics = {record.stages or PAPER_SCORES for record in self.records}
        return {0.0}.union(*rubrics)

    @cached_property
    def scenes(self) -> dict[tuple[int | None, int], Record]:
        """The first trial on each scene, which is a seed and a trial's number."""
        return {
            (record.seed, record.trial): record
            for record in sorted(self.records, key=attrgetter("started"), reverse=True)
            if record.trial is not None and record.score is not None
        }

    @cached_property
    def first(self) -> Record:
        return min(self.records, key=attrgetter("started"))

    @cached_property
    def mean(self) -> float:
        return fmean(r.progress or 100 * (r.score or 0) for r in self.records)


@dataclass(frozen=True, eq=False)
class Cell:
    """One policy on one robot and task."""

    policy: str
    platform: str
    protocol: Protocol
    embodiment: str
    task: str
    shift: Shift
    records: Sequence[Record]

    @cached_property
    def samples(self) -> list[Sample]:
        scored = (record for record in self.records if record.status is Status.SCORED)
        return [
            Sample(run, self.embodiment, self.task, self.shift, records)
            for run, records in grouped(scored, lambda record: record.run).items()
        ]

    @cached_property
    def estimate(self) -> MeanProgress | None:
        return estimate([self])

    @property
    def seconds_to_success(self) -> float | None:
        """The median, over the successes whose time is known."""
        return median_of(record.seconds_to_success for record in self.records)

    @property
    def trials(self) -> int | None:
        """How many were scored, which a `progress` does not say."""
        known = all(sample.counts for sample in self.samples)
        return self.count(Status.SCORED) if known else None

    def count(self, status: Status) -> int:
        return self._statuses[status]

    @cached_property
    def _statuses(self) -> Counter[Status]:
        return Counter(record.status for record in self.records)


@dataclass(frozen=True, eq=False)
class Row:
    """One policy's targets under one protocol, with its source beside them."""

    policy: str
    platform: str
    protocol: Protocol
    source: str
    cells: Sequence[Cell]

    def cells_under(self, heading: str) -> list[Cell]:
        shifts = TARGETS if heading == "average" else (heading,)
        return [cell for cell in self.cells if cell.shift in shifts]

    @cached_property
    def estimates(self) -> dict[str, MeanProgress | None]:
        found = {heading: estimate(self.cells_under(heading)) for heading in HEADINGS}
        return found if all(found[shift] for shift in TARGETS) else found | {"average": None}

    def count(self, status: Status) -> int:
        return sum(cell.count(status) for cell in self.cells)


def shares(samples: Sequence[Sample]) -> dict[Sample, float]:
    """Each sample's share of the mean: equal for categories, their runs, robots and tasks."""
    weights = dict.fromkeys(samples, 1.0)
    groups = [list(samples)]
    for level in ("shift", "run", "embodiment", "task"):
        splits = [grouped(group, attrgetter(level)) for group in groups]
        for group, split in zip(groups, splits, strict=True):
            for sample in group:
                weights[sample] /= len(split)
        groups = [group for split in splits for group in split.values()]
    return weights


def estimate(cells: Sequence[Cell]) -> MeanProgress | None:
    samples = [sample for cell in cells for sample in cell.samples]
    if not samples:
        return None
    weights = shares(samples)
    shifts = {sample.shift for sample in samples}
    runs = [
        mean_progress(run)
        for run in grouped(samples, lambda sample: sample.run).values()
        if {sample.shift for sample in run} == shifts
    ]
    std = tidy(pstdev(runs)) if len(runs) > 1 else None
    total = sum(weights.values())
    strata = [(weight / total, it.counts) for it, weight in weights.items() if it.counts]
    if len(strata) < len(samples):
        return MeanProgress(_mean(weights), std, None, None)
    rubric = (score for sample in samples for score in sample.rubric)
    return MeanProgress(_mean(weights), std, *percent_interval(strata, rubric))


def percent_interval(
    strata: Sequence[tuple[float, Counter[float | None]]], rubric: Iterable[float]
) -> tuple[float, float]:
    """From each sample's share of the mean, and its scores."""
    # A rubric of only 0 and 1 is a case of the paper's, and so has its exact interval.
    scores = tuple(sorted({*PAPER_SCORES, *rubric}))
    low, high = interval([(share, tuple(n[it] for it in scores)) for share, n in strata], scores)
    return tidy(100 * low), tidy(100 * high)


def by_robot(rows: Sequence[Row]) -> list[dict[str, MeanProgress | None]]:
    """For each row, its mean on every robot that any of them has."""
    cells = sorted((c for row in rows for c in row.cells), key=lambda c: HEADINGS.index(c.shift))
    names = grouped(cells, lambda cell: cell.embodiment)
    return [
        {name: estimate([cell for cell in row.cells if cell.embodiment == name]) for name in names}
        for row in rows
    ]


def percent(value: float) -> str:
    """Halves round up, as in the paper: 21.25 is 21.3."""
    return str(Decimal(repr(value)).quantize(Decimal("0.1"), ROUND_HALF_UP))


def bracket(low: float | None, high: float | None) -> str:
    """An interval in whole points, rounded outward."""
    return "" if low is None or high is None else f"[{floor(low)}, {ceil(high)}]"


def mean_progress(samples: Sequence[Sample]) -> float:
    return _mean(shares(samples))


def _mean(weights: Mapping[Sample, float]) -> float:
    return tidy(fmean([sample.mean for sample in weights], list(weights.values())))


def tidy(percent: float) -> float:
    """Without the last bits' noise, so that 100 is 100 and the order of the rows leaves no mark."""
    return round(percent, 10)


def summarise(records: Sequence[Record], source: str | None = None) -> list[Row]:
    policies = grouped(records, lambda record: (record.policy, record.platform))
    robots = Robots(records)
    return [
        row
        for rows in policies.values()
        for row in _rows(rows, robots.source_of(rows, source), robots)
    ]


def _rows(records: Sequence[Record], source: str, robots: Robots) -> Iterator[Row]:
    policy, platform = records[0].policy, records[0].platform
    by_cell = grouped(records, lambda record: (record.protocol, record.embodiment, record.task))
    cells = [
        Cell(policy, platform, protocol, name, task, robots.shift(name, source), rows)
        for (protocol, name, task), rows in by_cell.items()
    ]
    cells.sort(key=lambda cell: (HEADINGS.index(cell.shift), cell.embodiment, cell.task))
    at_home = [cell for cell in cells if cell.shift is Shift.SOURCE]
    targets = [cell for cell in cells if cell.shift is not Shift.SOURCE]
    for protocol in Protocol:
        own = [cell for cell in targets or at_home if cell.protocol is protocol]
        if own:
            # A task that falls under another protocol takes its source cell there with it.
            elsewhere = {cell.task for cell in targets} - {cell.task for cell in own}
            beside = [cell for cell in at_home if targets and cell.task not in elsewhere]
            yield Row(policy, platform, protocol, source, beside + own)
