"""Why a trial fell short, with the policy's doing and the safety limits' kept apart."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from zeta_ros.evaluation.results.phrases import counted
from zeta_ros.evaluation.trial import Explanation
from zeta_ros.interface.cause import Code

# Less than this is within what a robot's tracking and calibration leave anyway.
NOTABLE_MM, NOTABLE_DEGREES = 2.0, 2.0
_SPEED = "speed"
# The endings that cut a trial short and leave it its score, by their codes.
POLICY_FAULTS = {
    str(Code.BAD_CHUNK): "a bad chunk",
    str(Code.COLLISION): "a collision",
    str(Code.BLOCKED): "a blocked arm",
}


def altered_text(
    alterations: Mapping[str, Mapping[str, float]] | None, events: Mapping[str, int] | None
) -> str:
    """How the limits changed the path. The speed limit only slows it, which costs no steps."""
    if alterations is None:  # Trials of 0.2.0 have only the counts.
        changes = {limit: counted(n, "step") for limit, n in (events or {}).items() if n}
    else:
        changes = {
            limit: f"{counted(it.get('steps', 0), 'step')}, by up to {_extent(it)}"
            for limit, it in alterations.items()
            if _extent(it)
        }
    return " ".join(
        f"The {limit.replace('_', '-')} limit altered {change}."
        for limit, change in changes.items()
        if limit != _SPEED
    )


def _extent(alteration: Mapping[str, float]) -> str:
    mm, degrees = alteration.get("mm", 0), alteration.get("degrees", 0)
    parts = ((f"{mm:.0f} mm", mm >= NOTABLE_MM), (f"{degrees:.0f}°", degrees >= NOTABLE_DEGREES))
    return " and ".join(text for text, notable in parts if notable)


@dataclass(frozen=True)
class Doing:
    """What each side did in a scored trial that fell short. A fault of the rig would be void."""

    policy: str
    limits: str
    # Whether a limit changed the path as it did in no trial that got the full score.
    suspect: bool

    @classmethod
    def of(
        cls, cause: str, code: str, stop: Explanation | None, altered: str, successes: int
    ) -> Self:
        """`successes` counts the cell's trials that were altered alike, and got the full score."""
        if code in POLICY_FAULTS:
            policy = cause
        elif stop is Explanation.COLLISION:
            policy = "It ran into something, by the evaluator's account."
        elif code == str(Code.STEP_LIMIT):
            policy = "It used all its steps, and did not finish the task."
        else:
            policy = "It had not finished the task when the trial ended."
        if not altered:
            limits = "No limit is recorded as changing the path."
        elif successes:
            alike = counted(successes, "trial")
            limits = f"{altered} The same happened in {alike} where this policy got the full score."
        else:
            limits = f"{altered} The record does not show whether that changed the score."
        return cls(policy, limits, bool(altered) and not successes)
