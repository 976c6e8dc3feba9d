"""The robots that results may name, and the source that their shifts are measured from."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from zeta_ros.errors import ZetaError, unknown
from zeta_ros.evaluation.results.record import Record
from zeta_ros.interface.card import canonical
from zeta_ros.paths import config_names, share
from zeta_ros.robot.embodiment import Embodiment, load_embodiment, simulated_only_names
from zeta_ros.robot.pool import is_generated
from zeta_ros.schema import Schema, load


class PaperRobots(Schema):
    version: Literal[1]
    real_source: str
    simulated_source: str


@cache
def _paper() -> PaperRobots:
    return load(PaperRobots, share() / "config/paper_robots.yaml")


@cache
def _named() -> Sequence[str]:
    return config_names("embodiment", simulated=True)


def _is_known(name: str) -> bool:
    return name in _named() or is_generated(name)


def robot(name: str) -> Embodiment:
    if not _is_known(name):
        raise unknown("robot", name, _named())
    return load_embodiment(name)


def source_of(records: Sequence[Record], chosen: str | None) -> str:
    """One policy's source: the user's choice, else its card's, else the paper's."""
    if chosen is not None:
        return canonical(chosen)
    policy = records[0].policy
    declared = sorted({record.source_embodiment for record in records} - {""})
    if declared:
        if len(declared) > 1 or not _is_known(declared[0]):
            raise ZetaError(
                f"{policy} was post-trained on {' and '.join(declared)}, which is not one known "
                "robot. Name the robot to measure shifts from with --source."
            )
        return declared[0]
    paper = _paper()
    names = {record.embodiment for record in records}
    simulated = names.intersection(simulated_only_names()).union(filter(is_generated, names))
    if not simulated:
        return paper.real_source
    if paper.real_source in names:
        raise ZetaError(
            f"{policy} has results on {paper.real_source} and on the simulated "
            f"{min(simulated)}. Report them apart, add a platform column "
            "(twin or real), or name one source with --source."
        )
    return paper.simulated_source
