"""The robots that results may name, and the source that their shifts are measured from."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from zeta_ros.errors import ZetaError, unknown
from zeta_ros.evaluation.results.record import ROBOTS, Record
from zeta_ros.interface.card import canonical
from zeta_ros.paths import config_names, share
from zeta_ros.robot.embodiment import Parts, Shift, load_embodiment, simulated_only_names
from zeta_ros.robot.pool import is_generated
from zeta_ros.schema import Schema, load


class UnknownSource(ZetaError):
    """The results do not settle which robot shifts are measured from, so the user must name it."""


class PaperRobots(Schema):
    """The paper's source robots."""

    version: Literal[1]
    real_source: str
    simulated_source: str


@cache
def _paper() -> PaperRobots:
    return load(PaperRobots, share() / "config/paper_robots.yaml")


class Robots:
    """The robots that these results describe, and else those that this install knows."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._named = config_names("embodiment", simulated=True)
        self._carried: dict[str, Parts] = {}
        origins: dict[str, str] = {}
        for text, origin in {r.robots: r.origin for r in records if r.robots}.items():
            for name, parts in ROBOTS.validate_json(text).items():
                if self._carried.setdefault(name, parts) != parts:
                    raise ZetaError(
                        f"{origins[name]} and {origin} give the robot {name} different parts. "
                        "Report them apart."
                    )
                origins.setdefault(name, origin)

    def parts(self, name: str) -> Parts:
        if name in self._carried:
            return self._carried[name]
        if not self._knows(name):
            raise unknown("robot", name, {*self._named, *self._carried})
        return load_embodiment(name).parts

    def shift(self, name: str, source: str) -> Shift:
        return self.parts(name).shift_from(self.parts(source))

    def source_of(self, records: Sequence[Record], chosen: str | None) -> str:
        """One policy's source: the user's choice, else its card's, else the paper's."""
        if chosen is not None:
            return canonical(chosen)
        policy = records[0].policy
        declared = sorted({record.source_embodiment for record in records} - {""})
        if declared:
            if len(declared) > 1 or not self._knows(declared[0]):
                raise UnknownSource(
                    f"{policy} was post-trained on {' and '.join(declared)}, which is not one "
                    "known robot. Name the robot to measure shifts from."
                )
            return declared[0]
        paper = _paper()
        names = {record.embodiment for record in records}
        simulated = names.intersection(simulated_only_names()).union(filter(is_generated, names))
        if not simulated:
            return paper.real_source
        if paper.real_source in names:
            raise UnknownSource(
                f"{policy} has results on {paper.real_source} and on the simulated "
                f"{min(simulated)}. Report them apart, add a platform column "
                "(twin or real), or name one source."
            )
        return paper.simulated_source

    def _knows(self, name: str) -> bool:
        return name in self._carried or name in self._named or is_generated(name)
