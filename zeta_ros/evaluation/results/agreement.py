"""How well the blind second scores agree with the first, and where they do not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Self

from zeta_ros.evaluation.results.phrases import counted
from zeta_ros.evaluation.results.record import PLATFORMS, Record, grouped
from zeta_ros.evaluation.results.table import Cell

MAX_LISTED = 50
_NAMED = ("embodiment", "task", "run", "seed", "trial", "score", "review_score", "review_note")


@dataclass(frozen=True)
class Agreement:
    """Of one policy on one platform. `shift` is the second score less the first, in points."""

    policy: str
    platform: str
    scored: int
    reviewed: int
    kappa: float | None
    shift: float
    disputes: Sequence[Record]

    @classmethod
    def of(cls, scored: Sequence[Record]) -> Self:
        both = [record for record in scored if record.review_score is not None]
        pairs = [(record.score or 0, record.review_score or 0) for record in both]
        shift = 100 * fmean(second - first for first, second in pairs)
        disputes = [record for record in both if record.review_score != record.score]
        policy, platform = scored[0].policy, scored[0].platform
        return cls(policy, platform, len(scored), len(both), kappa(pairs), shift, disputes)

    def as_json(self) -> dict[str, Any]:
        disputes = [{key: getattr(record, key) for key in _NAMED} for record in self.disputes]
        return vars(self) | {"disputes": disputes}

    def __str__(self) -> str:
        figure = "" if self.kappa is None else f" (weighted kappa {self.kappa:.2f})"
        return (
            f"{self.policy}, {PLATFORMS[self.platform]}: a blind review of {self.reviewed} of "
            f"{counted(self.scored, 'trial')} gave the same score to "
            f"{self.reviewed - len(self.disputes)}"
            f"{figure}. Its mean differs by {self.shift:+.1f} points. The first scores count."
        )


def kappa(pairs: Sequence[tuple[float, float]]) -> float | None:
    """Cohen's, with each dispute weighted by its size. None if only one score was ever given."""
    firsts, seconds = (Counter(scores) for scores in zip(*pairs, strict=True))
    by_chance = sum(m * n * abs(a - b) for a, m in firsts.items() for b, n in seconds.items())
    return 1 - len(pairs) * sum(abs(a - b) for a, b in pairs) / by_chance if by_chance else None


def agreements(cells: Sequence[Cell]) -> list[Agreement]:
    """Each policy has its own, since a scorer's bias may favour one."""
    found = []
    for own in grouped(cells, lambda cell: (cell.policy, cell.platform)).values():
        scored = [r for cell in own for r in cell.records if r.score is not None]
        if any(record.review_score is not None for record in scored):
            found.append(Agreement.of(scored))
    return found


def review_notes(found: Sequence[Agreement]) -> list[str]:
    """The agreements, and then the widest disputes."""
    disputes = [record for agreement in found for record in agreement.disputes]
    disputes.sort(key=lambda record: -abs((record.score or 0) - (record.review_score or 0)))
    notes = [*map(str, found), *map(_dispute, disputes[:MAX_LISTED])]
    if len(disputes) > MAX_LISTED:
        notes.append(f"{len(disputes) - MAX_LISTED} more disputes are in zeta report --json.")
    return notes


def _dispute(record: Record) -> str:
    run = f" of run {record.run}" if record.run else ""
    note = f" Note: {record.review_note}" if record.review_note else ""
    return (
        f"Disputed: {record.policy} on {record.embodiment}, {record.task}, trial {record.trial}"
        f"{run}: scored {record.score:g}, and {record.review_score:g} in review.{note}"
    )
