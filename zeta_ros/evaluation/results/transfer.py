"""Did the policy transfer? Each target's gap from the source, with the controls beside it."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from math import ceil
from typing import Any

from zeta_ros.evaluation.results.controls import Controls, compared, confounds
from zeta_ros.evaluation.results.difference import Difference, difference
from zeta_ros.evaluation.results.record import Record, grouped, median_of
from zeta_ros.evaluation.results.table import Cell, Row, Sample, mean_progress
from zeta_ros.robot.embodiment import Shift

# "Within X points" says nothing of use beyond this.
MOST_WITHIN = 25


@dataclass(frozen=True)
class Side:
    """One robot's part in a gap."""

    mean: float
    seconds_to_success: float | None
    controls: Controls


@dataclass(frozen=True, eq=False)
class Transfer:
    """One policy on one target, over the tasks and runs that the source has too.

    If there are none, it has no `gap` and is over all of the target's.
    """

    row: Row
    embodiment: str
    shift: Shift
    tasks: tuple[str, ...]
    pairs: int
    on_source: Side | None
    on_target: Side
    gap: Difference | None
    confounds: Sequence[str]
    # The conditions that both robots recorded, among which confounds were sought.
    compared: Sequence[str]

    @property
    def policy(self) -> str:
        return self.row.policy

    @property
    def platform(self) -> str:
        return self.row.platform

    @property
    def source(self) -> str:
        return self.row.source

    @property
    def source_mean(self) -> float | None:
        return self.on_source.mean if self.on_source else None

    @property
    def target_mean(self) -> float:
        return self.on_target.mean

    @property
    def within(self) -> int | None:
        """The whole points that the gap is shown not to exceed, either way."""
        if self.gap is None or self.gap.low is None or self.gap.high is None:
            return None
        points = ceil(max(-self.gap.low, self.gap.high))
        return points if points <= MOST_WITHIN else None

    @property
    def finding(self) -> str:
        if self.gap is None:
            return "no source trials"
        if self.gap.low is None or self.gap.high is None:
            return "no interval"
        shown = {1: ["worse"], -1: ["better"], 0: []}[self.gap.sign]
        shown += [] if self.within is None else [f"within {self.within} points"]
        return ", ".join(shown) or "undecided"

    def as_json(self) -> dict[str, Any]:
        return {
            "policy": self.policy,
            "embodiment": self.embodiment,
            "gap": self.gap and asdict(self.gap),
            "confounds": list(self.confounds),
            "within": self.within,
            "finding": self.finding,
            "platform": self.platform,
            "protocol": self.row.protocol,
            "source_embodiment": self.source,
            "tasks": list(self.tasks),
            "pairs": self.pairs,
            "source": self.on_source and asdict(self.on_source),
            "target": asdict(self.on_target),
        }


def transfers(row: Row) -> Iterator[Transfer]:
    at_home = row.cells_under(Shift.SOURCE)

    @cache  # Most targets share the same tasks and runs with the source.
    def on_source(*samples: Sample) -> Side:
        return _side(samples, _records(at_home, samples))

    for name, cells in grouped(row.cells_under("average"), lambda cell: cell.embodiment).items():
        source, target = _shared(at_home, cells), _shared(cells, at_home)
        if not (target := target or [sample for cell in cells for sample in cell.samples]):
            continue
        ours, theirs = _records(at_home, source), _records(cells, target)
        yield Transfer(
            row=row,
            embodiment=name,
            shift=cells[0].shift,
            tasks=tuple(dict.fromkeys(sample.task for sample in target)),
            pairs=len(_scenes(source) & _scenes(target)),
            on_source=on_source(*source) if source else None,
            on_target=_side(target, theirs),
            gap=difference(source, target, same_robot=False) if source else None,
            confounds=confounds(ours, theirs) if source else [],
            compared=compared([*ours, *theirs]) if source else [],
        )


def _shared(cells: Sequence[Cell], others: Sequence[Cell]) -> list[Sample]:
    met = {(sample.task, sample.run) for cell in others for sample in cell.samples}
    return [s for cell in cells for s in cell.samples if (s.task, s.run) in met]


def _records(cells: Sequence[Cell], samples: Sequence[Sample]) -> list[Record]:
    """Those of these samples, with the void and unscored ones beside them."""
    used = {(sample.task, sample.run) for sample in samples}
    return [r for cell in cells for r in cell.records if (r.task, r.run) in used]


def _scenes(samples: Sequence[Sample]) -> set[tuple[str, tuple[int | None, int]]]:
    return {(sample.task, scene) for sample in samples for scene in sample.scenes}


def _side(samples: Sequence[Sample], records: Sequence[Record]) -> Side:
    seconds = median_of(record.seconds_to_success for record in records)
    return Side(mean_progress(samples), seconds, Controls.of(records))
