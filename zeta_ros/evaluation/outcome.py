"""What a complete session came to, for the evaluator who has just given its last score."""

import shlex
from collections import Counter
from dataclasses import dataclass
from math import ceil, floor
from statistics import fmean

from zeta_ros.evaluation.results.campaign import what_remains
from zeta_ros.evaluation.results.phrases import counted
from zeta_ros.evaluation.rubric import Scores
from zeta_ros.evaluation.schedule import Schedule


@dataclass(frozen=True)
class Outcome:
    """One policy's scores. `rubric` has all that a trial could have had."""

    policy: str
    rubric: Scores
    scores: tuple[float, ...]

    @property
    def text(self) -> str:
        """With the report's own figures."""
        from zeta_ros.evaluation.results import table  # SciPy would delay a launch.

        mean = table.percent(table.tidy(100 * fmean(self.scores)))
        low, high = table.percent_interval([(1.0, Counter(self.scores))], self.rubric)
        return (
            f"Mean score {mean} of 100 (95% interval {floor(low)} to {ceil(high)}). "
            f"Full marks in {self.scores.count(1)} of {counted(len(self.scores), 'trial')}."
        )


def outcomes(schedule: Schedule) -> list[Outcome]:
    """Empty until the last score, and while it is blind. Call it under the evaluation's lock."""
    if schedule.current() or schedule.blind:
        return []
    found = []
    for index, part in enumerate(schedule.parts):
        for choice, given in enumerate(schedule.scores(index)):
            info = part.stores[choice].info
            name = f"{info.policy}, {part.name}" if len(schedule.parts) > 1 else info.policy
            found.append(Outcome(name, info.scores, tuple(given.values())))
    return found


def closing_words(schedule: Schedule) -> str:
    """For the terminal. Empty until the last score."""
    if schedule.current():
        return ""
    campaign, folder = schedule.campaign, shlex.quote(str(schedule.folder))
    lines = [f"The part of {campaign.robot} is complete." if campaign.name else "Session complete."]
    lines += [f"{each.policy}: {each.text}" for each in outcomes(schedule)]
    if campaign.name:
        lines.append(what_remains(campaign.progress()))
    when = "Once every robot's part is done" if schedule.blind else "For the report"
    return "\n".join([*lines, f"{when}, run: zeta report {folder}"])
