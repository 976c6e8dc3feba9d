"""What a session holds: its facts, its trials, and the verdicts on each trial."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal
from uuid import UUID, uuid4

from pydantic import AwareDatetime, Field, field_validator

from zeta_ros.evaluation.rubric import PAPER_SCORES, Scores
from zeta_ros.evaluation.task import Task
from zeta_ros.interface.card import Name, PolicyCard
from zeta_ros.robot.embodiment import Parts
from zeta_ros.schema import Schema

MAX_TRIALS = 10_000
# The files that an attempt keeps, by their keys in its details.
FILE_SUFFIXES = {"video": ".mp4", "recording": ".mcap", "picture": ".jpg"}
# The detail that says that the driver could not tell why the arm stopped.
UNEXPLAINED = "unexplained"
# The detail that holds the code of the trial's cause. Trials of 0.2.0 have none.
CAUSE_CODE = "cause_code"
# Opens the reason or note of a verdict that was given once a blind comparison had ended.
AFTER_REVEAL = "After the policies were revealed"


def files_of(record: Path) -> dict[str, str]:
    """The names of an attempt's files, for its details."""
    files = {kind: record.with_suffix(suffix) for kind, suffix in FILE_SUFFIXES.items()}
    return {kind: file.name for kind, file in files.items() if file.exists()}


class Status(StrEnum):
    """Whether an attempt counts."""

    SCORED = "scored"
    UNSCORED = "unscored"
    VOID = "void"


class Explanation(StrEnum):
    """The evaluator's answer, where the arm stopped and its driver could not tell why."""

    COLLISION = "collision"
    RIG_FAULT = "rig_fault"
    UNANSWERED = "unanswered"


class SessionInfo(Schema):
    """The facts of one policy on one embodiment and task. Only a campaign's plan changes any."""

    id: UUID = Field(default_factory=uuid4)
    created: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    policy: Name
    card: PolicyCard
    embodiment: Name
    task: Name
    task_definition: dict[str, Any]
    platform: Literal["twin", "real"]
    run: Name | None = None
    seed: int
    trials: int = Field(ge=1, le=MAX_TRIALS)
    execution: dict[str, bool | int | float | str | None] = Field(default_factory=dict)
    calibration: dict[str, Any] | None = None
    software: str = Field(default_factory=lambda: version("zeta_ros"))
    comparison: Name | None = None
    # The parts of the robot, and of those that the card names. Sessions of 0.2.0 have none.
    robots: dict[Name, Parts] = Field(default_factory=dict)
    # A campaign's `trials` when the session began. A comparison aims at it, so it never changes.
    trial_cap: int | None = Field(default=None, ge=1, le=MAX_TRIALS)

    @field_validator("task_definition")
    @classmethod
    def _has_sound_stages(cls, definition: dict[str, Any]) -> dict[str, Any]:
        if "stages" in definition:
            Task.model_validate(definition)
        return definition

    @cached_property
    def _task(self) -> Task | None:
        """A definition of version 1 has no stages."""
        staged = "stages" in self.task_definition
        return Task.model_validate(self.task_definition) if staged else None

    @cached_property
    def scores(self) -> Scores:
        return self._task.scores if self._task else PAPER_SCORES

    @property
    def rules(self) -> dict[float, str]:
        """What earns each score."""
        if self._task:
            stated = {stage.score: stage.rule for stage in self._task.stages}
        else:
            criteria = self.task_definition.get("criteria", {})
            stated = {
                0.5: criteria.get("partial", "Partly done."),
                1: criteria.get("done", "Done."),
            }
        return {score: str(stated.get(score, "No stage was reached.")) for score in self.scores}

    def instruction_for(self, number: int) -> str:
        """What the policy was told in this trial."""
        only = str(self.task_definition.get("instruction", ""))
        return self._task.instruction_for(number) if self._task else only


def first_cap(sessions: Iterable[SessionInfo]) -> int | None:
    """Only the earliest session's was chosen before any score of theirs was known."""
    first = min(sessions, key=lambda info: info.created, default=None)
    return first.trial_cap if first else None


@dataclass(frozen=True, slots=True)
class Verdict:
    """One entry of a trial's history. Entries are added, and never changed."""

    kind: Literal["score", "tag", "void", "collision", "rig_fault"]
    time: datetime
    score: float | None
    reason: str | None
    tag: str | None
    note: str | None

    def __post_init__(self) -> None:
        if (self.kind == "score") == (self.score is None) or not 0 <= (self.score or 0) <= 1:
            raise ValueError(f"a {self.kind} cannot have the score {self.score}")


@dataclass(frozen=True, slots=True)
class SecondScore:
    """A reviewer's score, from the video. It is kept beside the first, which still counts."""

    time: datetime
    score: float
    note: str


@dataclass(frozen=True, slots=True)
class Trial:
    """One attempt at a numbered trial. `cause` is None while it runs, and after a crash."""

    attempt: int
    number: int
    scene: dict[str, Any]
    started: datetime
    cause: str | None
    details: dict[str, Any]
    history: tuple[Verdict, ...]
    review: SecondScore | None = None

    @property
    def status(self) -> Status:
        status = Status.UNSCORED
        for verdict in self.history:
            if verdict.kind == "void":
                return Status.VOID
            if verdict.kind == "score":
                status = Status.SCORED
        return status

    @property
    def score(self) -> float | None:
        return self._latest("score") if self.status is Status.SCORED else None

    @property
    def reason(self) -> str | None:
        """Why the trial was voided, or its score corrected."""
        return self._latest("reason")

    @property
    def unexplained_stop(self) -> Explanation | None:
        """None where the evaluator was not asked."""
        if not self.details.get(UNEXPLAINED):
            return None
        kinds = {verdict.kind for verdict in self.history}
        return next((answer for answer in Explanation if answer in kinds), Explanation.UNANSWERED)

    @property
    def changed_after_reveal(self) -> bool:
        texts = (text for verdict in self.history for text in (verdict.reason, verdict.note))
        return any(text and text.startswith(AFTER_REVEAL) for text in texts)

    @property
    def tag(self) -> str | None:
        return self._latest("tag") or None

    @property
    def note(self) -> str | None:
        return self._latest("note") or None

    def _latest(self, field: str) -> Any:
        for verdict in reversed(self.history):
            if (value := getattr(verdict, field)) is not None:
                return value
        return None


@dataclass(frozen=True, slots=True)
class Session:
    """A session's folder, as it was read."""

    folder: Path
    info: SessionInfo
    trials: tuple[Trial, ...]


@dataclass(frozen=True, slots=True)
class Tally:
    """How far a session has got."""

    folder: Path
    info: SessionInfo
    scores: dict[int, float]  # by the scene's number
