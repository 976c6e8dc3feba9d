"""Puts a report's failures in order, and gathers what the page shows of each."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.results import stills
from zeta_ros.evaluation.results.causes import Doing
from zeta_ros.evaluation.results.media import TYPES, Media, MediaBudget, data_url
from zeta_ros.evaluation.results.record import Record, grouped
from zeta_ros.evaluation.results.settings import parsed
from zeta_ros.evaluation.results.table import Cell
from zeta_ros.robot.embodiment import Shift

# These stand open, and the others in a section for each cell.
FIRST = 6
# Of trials whose session kept no stills, a report draws this many unless it is asked for more.
DRAWN = 12


@dataclass(slots=True)
class FailedTrial:
    """One trial below the full score, beside the same scene on the policy's source robot."""

    cell: Cell
    record: Record
    video: Media | None
    on_source: Record | None
    source_video: Media | None
    doing: Doing
    replay: str = ""
    # What the policy saw, and the paths.
    stills: Sequence[Media] = ()
    problem: str = ""

    @property
    def cropped(self) -> bool:
        """A policy with a convention may crop its images in any way."""
        return "convention" not in parsed(self.record.settings)["card"]


@dataclass(frozen=True)
class Failures:
    """`altered` counts those whose path a limit changed."""

    total: int
    altered: int
    first: Sequence[FailedTrial]
    others: dict[Cell, list[FailedTrial]]

    @property
    def replayable(self) -> bool:
        return any(failure.replay for failure in chain(self.first, *self.others.values()))


def is_explained(record: Record) -> bool:
    """Whether it is a failure of which its session has something to show."""
    failed = record.score is not None and record.score < 1
    return failed and bool(record.folder and (record.video or record.recording or record.altered))


def find_failures(cells: Sequence[Cell], budget: MediaBudget, drawn: int) -> Failures:
    """The worst cells' worst trials come first, with the cells taking turns."""
    at_home = {
        (cell.policy, cell.platform, cell.task, sample.run): sample.scenes
        for cell in cells
        if cell.shift is Shift.SOURCE
        for sample in cell.samples
    }
    failed = [
        [
            (cell, it)
            for it in sorted(filter(is_explained, cell.records), key=lambda r: r.score or 0)
        ]
        for cell in sorted(cells, key=lambda cell: cell.estimate.mean if cell.estimate else 0)
    ]
    successes = Counter((cell, r.altered) for cell in cells for r in cell.records if r.score == 1)
    found = []
    for cell, record in filter(None, chain.from_iterable(zip_longest(*failed))):
        scenes = at_home.get((cell.policy, cell.platform, cell.task, record.run), {})
        source = (
            None if cell.shift is Shift.SOURCE else scenes.get((record.seed, record.trial or 0))
        )
        video = budget.take(record.folder, record.video)
        beside = budget.take(source.folder, source.video) if source else None
        ending = record.cause, record.cause_code, record.unexplained_stop
        doing = Doing.of(*ending, record.altered, successes[cell, record.altered])
        found.append(failure := FailedTrial(cell, record, video, source, beside, doing))
        drawn -= _add_stills(failure, budget, may_draw=drawn > 0)
    altered = sum(bool(failure.record.altered) for failure in found)
    return Failures(len(found), altered, found[:FIRST], grouped(found[FIRST:], lambda it: it.cell))


def _add_stills(failure: FailedTrial, budget: MediaBudget, may_draw: bool) -> bool:
    """Returns whether the recording had to be read."""
    folder, name = failure.record.folder, failure.record.recording
    if path := budget.path(folder, name):
        failure.replay = f"rerun {shlex.quote(path)}"
    kept = [still for each in stills.names(name) if (still := budget.take(folder, each))]
    if len(kept) == len(stills.ENDINGS):
        failure.stills = kept
    elif not (folder and path):
        failure.problem = "It has no recording to draw from."
    elif not may_draw:
        failure.problem = "Its session kept no pictures of it. A higher --draw makes them."
    else:
        try:
            seen, paths = stills.draw(folder / name, failure.cropped)
            addresses = data_url(TYPES["jpg"], seen), data_url(TYPES["svg"], paths)
            failure.stills = [Media("", address, 0) for address in addresses]
        except ZetaError as error:
            failure.problem = str(error)
        return True
    return False
