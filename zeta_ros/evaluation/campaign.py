"""A campaign's plan: which policies meet which scenes, on which robots and tasks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import takewhile
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from zeta_ros.evaluation.results.betting import LEVEL, p_values
from zeta_ros.evaluation.task import task_name
from zeta_ros.evaluation.trial import MAX_TRIALS
from zeta_ros.schema import Schema

MAX_ENTRIES = 30
_LISTS = ("policies", "robots", "tasks")

# One policy's scores on one robot and task, by the scene's number.
SceneScores = Mapping[int, float]


class Campaign(Schema):
    """Every launch has one. Without a campaign file, it is of one robot and one task.

    Policies and tasks are spelt as the user gave them, so that it is the same on every computer.
    """

    version: Literal[1] = 1
    policies: tuple[str, ...]
    robots: tuple[str, ...]
    tasks: tuple[str, ...]
    trials: int = Field(default=10, ge=1, le=MAX_TRIALS)
    seed: int = Field(default=0, ge=0, lt=2**63)
    blind: bool = True
    stop_early: bool = False

    @property
    def task_names(self) -> list[str]:
        return list(map(task_name, self.tasks))

    @property
    def hides_policies(self) -> bool:
        return self.blind and len(self.policies) > 1

    def scenes_needed(self, scores: Sequence[SceneScores], cap: int | None) -> int:
        """On one robot and task: `trials`, or those after which one policy was shown better.

        All robots and tasks share the risk of a stop where the policies are equal. `cap` is the
        sessions' own, since `trials` may have been changed in the light of their scores.
        """
        if not self.stop_early:
            return self.trials
        first, second = scores
        paired = takewhile(lambda n: n in first and n in second, range(1, self.trials + 1))
        leads = tuple(first[n] - second[n] for n in paired)
        level = LEVEL / (len(self.robots) * len(self.tasks))
        return (leads and _decided_after(leads, level, cap)) or self.trials

    def progress(self, scores: Sequence[SceneScores], cap: int | None) -> tuple[int, int]:
        """The scenes on which every policy has a score, and the number that are needed."""
        needed = self.scenes_needed(scores, cap)
        return sum(all(n in own for own in scores) for n in range(1, needed + 1)), needed

    def changes_since(self, before: "Campaign") -> Iterator[str]:
        for key in Campaign.model_fields:
            old, new = getattr(before, key), getattr(self, key)
            if old != new:
                yield f"{key} from {_spelt(old)} to {_spelt(new)}"


@lru_cache(maxsize=64)  # It is asked several times in each trial, and changes once in each scene.
def _decided_after(leads: tuple[float, ...], level: float, cap: int | None) -> int | None:
    """The first scene at which a report on this cell alone has a winner, with p at most `level`."""
    gains = np.outer([1, -1], leads)
    won = (p_values(gains[..., None], cap=cap) <= level) & (gains.cumsum(axis=1) > 1e-9)
    return int(won.any(axis=0).argmax()) + 1 if won.any() else None


def _spelt(value: object) -> str:
    return f"[{', '.join(value)}]" if isinstance(value, tuple) else str(value).lower()


def _listed(value: Any) -> Any:
    """As on a command line, the brackets may be left out."""
    return value.split(",") if isinstance(value, str) else value


_Entry = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=2000, pattern=r"^[^\x00]+$"),
]
_Entries = Annotated[tuple[_Entry, ...], BeforeValidator(_listed)]


class CampaignFile(Campaign):
    """A campaign as a person types it."""

    policies: _Entries
    robots: _Entries
    tasks: _Entries

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, data: dict[Any, Any]) -> dict[Any, Any]:
        if (version := str(data.get("version", 1))) != "1":
            newer = version.isdigit() and version != "0"
            remedy = "Upgrade zeta_ros" if newer else "Write `version: 1`"
            raise ValueError(f"version: this zeta_ros reads 1. {remedy}")
        for key in data:
            if key not in cls.model_fields:
                close = get_close_matches(str(key).lower(), cls.model_fields, n=1, cutoff=0.5)
                choices = f"Choose from: {', '.join(cls.model_fields)}"
                remedy = f"Did you mean {close[0]}?" if close else choices
                raise ValueError(f"unknown key {key}. {remedy}")
        for key in _LISTS:
            if not data.get(key):
                raise ValueError(f"{key}: name at least one, as in `{key}: [first, second]`")
        return data | {"version": 1}

    @field_validator("trials", "seed", mode="before")
    @classmethod
    def _is_no_switch(cls, value: Any) -> Any:
        if isinstance(value, bool):
            raise ValueError("give a whole number")
        return value

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        for key, names in zip(_LISTS, (self.policies, self.robots, self.task_names), strict=True):
            if len(names) > MAX_ENTRIES:
                raise ValueError(f"{key}: a campaign has at most {MAX_ENTRIES}")
            name, count = Counter(names).most_common(1)[0]
            if count > 1:
                raise ValueError(f"{key}: {name} is there twice")
        if self.trials * len(self.tasks) > MAX_TRIALS:
            raise ValueError(f"trials: a robot has at most {MAX_TRIALS:,} scenes, over all tasks")
        if self.stop_early and len(self.policies) != 2:
            raise ValueError("stop_early: it stops once one of two policies is better. Name two")
        return self

    @property
    def plan(self) -> Campaign:
        return Campaign(**dict(self))
