"""Compares two policies, or one policy on two robots, on the scenes that both have met."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.results.betting import LEVEL, p_values
from zeta_ros.evaluation.results.controls import confounds
from zeta_ros.evaluation.results.difference import Difference, difference
from zeta_ros.evaluation.results.phrases import counted
from zeta_ros.evaluation.results.record import PLATFORMS, K, grouped
from zeta_ros.evaluation.results.table import (
    PROTOCOLS,
    Cell,
    Row,
    Sample,
    bracket,
    mean_progress,
    percent,
    shares,
)
from zeta_ros.interface.card import Protocol
from zeta_ros.robot.embodiment import Shift

MAX_ROWS = 30

# The two policies' samples of one cell and run, and their scores' differences scene by scene.
Pairs = dict[tuple[Sample, Sample], list[float]]


@dataclass(frozen=True)
class OnRobot:
    """Two policies' progress on one robot, and by how much the one in front leads."""

    embodiment: str
    shift: Shift
    progress: dict[str, float]
    ahead: str
    lead: Difference

    def __str__(self) -> str:
        progress = ", ".join(f"{name} {percent(mean)}" for name, mean in self.progress.items())
        finding = f"{self.ahead} leads by" if self.lead.sign else "unclear, a difference of"
        return f"On {self.embodiment}: {progress}; {finding} {self.lead}."


@dataclass(frozen=True)
class Comparison:
    """`difference` is the first's progress less the second's, in points, weighted as the table.

    It and its interval are from all the trials of the cells that have pairs. Where two robots are
    compared, `first` and `second` name them, and `policy` is the one that both ran.
    """

    first: str
    second: str
    platform: str
    protocols: tuple[Protocol, Protocol]
    embodiments: tuple[str, ...]
    tasks: tuple[str, ...]
    pairs: int
    unused_trials: int
    difference: float
    p_value: float
    winner: str | None
    decided_after: int | None
    low: float | None
    high: float | None
    # The cell that has the fewest pairs, if that keeps the test from using the others' all.
    limited_by: str | None
    policy: str | None = None
    confounds: tuple[str, ...] = ()
    # The most trials that were planned for each policy in each cell.
    cap: int | None = None
    # Robot by robot, the source included, where only these two policies are compared.
    robots: tuple[OnRobot, ...] = ()
    # The source, if it has pairs that the test does not use.
    left_out: str | None = None

    @property
    def loser(self) -> str | None:
        return self.winner and (self.second if self.winner == self.first else self.first)

    @property
    def headline(self) -> str:
        if self.winner is None:
            return "No winner yet"
        return f"{self.winner} is better, decided after {counted(self.decided_after or 0, 'pair')}"

    @property
    def lead(self) -> str:
        chance = "p < 0.0001" if self.p_value < 1e-4 else f"p = {self.p_value:.2g}"
        ahead, behind = self.first, self.second
        if (lead := Difference(self.difference, self.low, self.high)).mean < 0:
            ahead, behind, lead = behind, ahead, -lead
        points = f"{percent(lead.mean)} points {bracket(lead.low, lead.high)}".strip()
        if not self.difference:
            return f"{ahead} and {behind} are level: {points}, {chance}."
        return f"{ahead} leads {behind} by {points}, {chance}."

    @property
    def scope(self) -> str:
        unused = f", with {counted(self.unused_trials, 'trial')} unused" * bool(self.unused_trials)
        limit = f", as {self.limited_by} limits the others" if self.limited_by else ""
        early = (self.decided_after or self.pairs) < self.pairs
        enough = f" The first {self.decided_after} were enough to decide it." if early else ""
        protocols = " against ".join(PROTOCOLS[name] for name in dict.fromkeys(self.protocols))
        cap = f" The plan was at most {self.cap} for each robot and task." if self.cap else ""
        source = f" {left_out_text(self.left_out)}" if self.left_out else ""
        return (
            f"The test has {counted(self.pairs, 'pair')} (two trials on the same scene)"
            f"{unused}{limit}.{enough}{cap} "
            f"Covers {self.policy or ', '.join(self.embodiments)}; {', '.join(self.tasks)}; "
            f"{PLATFORMS[self.platform]}; {protocols}.{source}"
        )

    def __str__(self) -> str:
        marks = ["CONFOUNDED.", *self.confounds] if self.confounds else []
        return " ".join([f"{self.headline}.", self.lead, *marks, self.scope])

    def lines(self) -> list[str]:
        return [str(self), *(map(str, self.robots) if len(self.robots) > 1 else ())]


def left_out_text(source: str) -> str:
    return f"The test is of transfer, so it leaves out the trials on the source, {source}."


def compare(rows: Sequence[Row], cap: int | None = None) -> list[Comparison]:
    """Every two policies that share scenes. The 5% risk of a false winner is for all together."""
    if len(rows) > MAX_ROWS:
        raise ZetaError(f"At most {MAX_ROWS} rows are compared at once. Name two with --policies.")
    # Keyed by their samples, since a source's cell may stand beside several rows.
    matches = {
        frozenset(pairs): (first, second, pairs, first.source if len(pairs) < len(met) else None)
        for first, second in combinations(rows, 2)
        if first.policy != second.policy and first.platform == second.platform
        if (pairs := _on_targets(met := _pairs(first, second)))
    }
    policies = Counter(platform for platform, _ in {(row.platform, row.policy) for row in rows})
    return [
        replace(
            _test((first.policy, second.policy), first, second, pairs, len(matches), cap),
            robots=tuple(_by_robot(first, second)) if policies[first.platform] == 2 else (),
            left_out=source,
        )
        for first, second, pairs, source in matches.values()
    ]


def compare_robots(rows: Sequence[Row], names: Sequence[str], cap: int | None) -> list[Comparison]:
    """Every two of these robots, under each policy that has met the same scenes on both."""
    cells = dict.fromkeys(cell for row in rows for cell in row.cells)
    matches = []
    for own in grouped(cells, lambda cell: (cell.policy, cell.platform)).values():
        robots = grouped(own, lambda cell: cell.embodiment)
        for both in combinations([name for name in names if name in robots], 2):
            first, second = (robots[name] for name in both)
            ours, theirs = (
                {(s.task, s.run): s for cell in side for s in cell.samples}
                for side in (first, second)
            )
            if pairs := _paired(ours, theirs):
                matches.append((both, first, second, pairs))
    return [
        replace(
            _test(both, first[0], second[0], pairs, len(matches), cap),
            embodiments=both,
            policy=first[0].policy,
            confounds=tuple(
                confounds(*([r for cell in side for r in cell.records] for side in (first, second)))
            ),
        )
        for both, first, second, pairs in matches
    ]


def _pairs(first: Row, second: Row) -> Pairs:
    ours, theirs = (
        {(s.embodiment, s.task, s.run): s for cell in row.cells for s in cell.samples}
        for row in (first, second)
    )
    return _paired(ours, theirs)


def _on_targets(pairs: Pairs) -> Pairs:
    """Or on the source, if the two have met no target."""
    return {key: value for key, value in pairs.items() if key[0].shift != Shift.SOURCE} or pairs


def _by_robot(first: Row, second: Row) -> Iterator[OnRobot]:
    for name, both in grouped(_pairs(first, second), lambda pair: pair[0].embodiment).items():
        ours, theirs = zip(*both, strict=True)
        lead = difference(ours, theirs, same_robot=True)
        progress = {first.policy: mean_progress(ours), second.policy: mean_progress(theirs)}
        ahead, lead = (second.policy, -lead) if lead.mean < 0 else (first.policy, lead)
        yield OnRobot(name, ours[0].shift, progress, ahead, lead)


def _paired(ours: Mapping[K, Sample], theirs: Mapping[K, Sample]) -> Pairs:
    return {
        (sample, theirs[key]): differences
        for key, sample in ours.items()
        if key in theirs and (differences := _differences(sample, theirs[key]))
    }


def _differences(first: Sample, second: Sample) -> list[float]:
    """In the order in which the pairs were completed, so that new trials only add to the end."""
    pairs = [(a, second.scenes[key]) for key, a in first.scenes.items() if key in second.scenes]
    if pairs and pairs[0][0].trial_cap and len({a.seed for a, _ in pairs}) == 1:
        # A campaign stops by this order, in which a void trial's repeat keeps its place.
        pairs.sort(key=lambda pair: pair[0].trial or 0)
    else:
        pairs.sort(key=lambda it: (max(it[0].started, it[1].started), it[0].seed or 0, it[0].trial))
    return [(a.score or 0) - (b.score or 0) for a, b in pairs]


def _first_cap(pairs: Pairs) -> int | None:
    """Only the earliest trial's was chosen before any of these scores was known."""
    return min(
        (sample.first for both in pairs for sample in both), key=lambda record: record.started
    ).trial_cap


def _test(
    names: tuple[str, str],
    first: Row | Cell,
    second: Row | Cell,
    pairs: Pairs,
    tests: int,
    cap: int | None,
) -> Comparison:
    samples = [sample for sample, _ in pairs]
    cap = cap or _first_cap(pairs)
    rounds = min(map(len, pairs.values()))
    differences = np.array([column[:rounds] for column in pairs.values()]).T
    weights = np.array(list(shares(samples).values()))
    lead = difference(samples, [sample for _, sample in pairs], same_robot=isinstance(first, Row))
    # A win in the first rounds is not named once all the trials together point the other way.
    ahead = int(lead.mean < 0)
    gains = (-differences if ahead else differences) * weights / weights.max()
    chances = tests * p_values(gains, LEVEL / tests, cap) if lead.mean else np.ones(1)
    decided = chances[-1] <= LEVEL
    shortest, _ = min(pairs, key=lambda both: len(pairs[both]))
    uneven = rounds < max(map(len, pairs.values()))
    trials = sum(len(sample.records) for both in pairs for sample in both)
    return Comparison(
        first=names[0],
        second=names[1],
        platform=first.platform,
        protocols=(first.protocol, second.protocol),
        embodiments=tuple(dict.fromkeys(sample.embodiment for sample in samples)),
        tasks=tuple(dict.fromkeys(sample.task for sample in samples)),
        pairs=differences.size,
        unused_trials=trials - 2 * differences.size,
        difference=lead.mean,
        p_value=min(1.0, float(chances[-1])),
        winner=names[ahead] if decided else None,
        decided_after=(int((chances > LEVEL).sum()) + 1) * len(samples) if decided else None,
        low=lead.low,
        high=lead.high,
        limited_by=f"{shortest.embodiment} {shortest.task} ({rounds} paired)" if uneven else None,
        cap=cap,
    )
