"""One row of results, the same whether it came from a session or from a score sheet."""

import json
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

from pydantic import BaseModel, Field, TypeAdapter

from zeta_ros.evaluation.light import SURFACES
from zeta_ros.evaluation.results.causes import altered_text
from zeta_ros.evaluation.results.conditions import ALTERATIONS, Alterations, CalibrationFacts
from zeta_ros.evaluation.rubric import Scores
from zeta_ros.evaluation.task import identity
from zeta_ros.evaluation.trial import CAUSE_CODE, Explanation, Session, SessionInfo, Status
from zeta_ros.interface.card import Name, Protocol, canonical
from zeta_ros.interface.cause import Code
from zeta_ros.robot import exposure
from zeta_ros.robot.embodiment import Parts
from zeta_ros.schema import validate

PLATFORMS = {"real": "real", "twin": "twin (simulated)", "imported": "imported"}
SCRIPTED = "(scripted)"
MAX_SETTING_LENGTH = 40
ROBOTS = TypeAdapter(dict[Name, Parts])
# A trial that ends so has ended at its success: the twin saw it, or the evaluator pressed Stop.
_ENDS_AT_SUCCESS = (str(Code.TASK_DONE), str(Code.REQUESTED))

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


# Never changed, but not frozen either: that makes each of a report's many several times as dear.
@dataclass(slots=True, kw_only=True, unsafe_hash=True)
class Record:
    """A started trial, or a mean given as `progress`. Fields are the export's columns."""

    policy: str
    embodiment: str
    task: str
    run: str = ""
    trial: int | None = None
    score: float | None = None
    progress: float | None = None
    status: Status = Status.SCORED
    platform: str = "imported"
    protocol: Protocol = Protocol.UNDECLARED
    source_embodiment: str = ""
    seed: int | None = None
    planned_trials: int | None = None
    started: str = ""
    cause: str = ""
    reason: str = ""
    tag: str = ""
    note: str = ""
    steps: float | None = None
    seconds: float | None = None
    latency_p50_ms: float | None = None
    latency_max_ms: float | None = None
    limit_events: int | None = None
    dropped_frames: int | None = None
    video: str = ""
    recording: str = ""
    comparison: str = ""
    software: str = ""
    session_id: str = ""
    attempt: int | None = None
    # Grows with each entry in the trial's history, and so tells the later of two copies.
    revision: int | None = None
    # JSON: what must agree for results to merge.
    settings: str = ""
    unexplained_stop: Explanation | None = None
    # The scores above 0 that the task's stages give. If empty, they are the paper's.
    stages: Scores = ()
    instruction: str = ""
    seconds_to_success: float | None = None
    # JSON: each camera's mount, and its distance from the reference.
    camera_mounts: str = ""
    calibration_mm: float | None = None
    drift_mm: float | None = None
    drift_degrees: float | None = None
    # The checks before the trial that the operator waived, with spaces between them.
    waived: str = ""
    # JSON: for each limit, the steps that it altered, and how far.
    alterations: str = ""
    lag_degrees: float | None = None
    brightness: float | None = None
    # The colours of the table and the objects, which tell whether the light changed.
    surfaces: str = ""
    policy_joints: str = ""
    # 1 if the outcome was changed after a blind comparison was revealed.
    after_reveal: int | None = None
    # JSON: the parts of the robots, by name.
    robots: str = ""
    cause_code: str = ""
    # Sentences on how far the limits changed the policy's path.
    altered: str = ""
    # A second person's blind score, which enters no mean.
    review_score: float | None = None
    review_note: str = ""
    # The trials that a campaign planned for this cell before its first.
    trial_cap: int | None = None
    # These two are not exported: where the row was read, and its session's folder.
    origin: str = ""
    folder: Path | None = None


class _Details(BaseModel):
    """What a record takes from an attempt's details."""

    steps: float | None = None
    seconds: float | None = None
    latency_ms: dict[str, float] | None = None
    limit_events: dict[str, int] | None = None
    alterations: Alterations | None = None
    dropped_frames: dict[str, int] | None = None
    peak_lag_degrees: float | None = None
    brightness: float | None = None
    surfaces: str = Field(default="", pattern=SURFACES)
    video: Name | None = None
    recording: Name | None = None


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """The items under each key, in the order in which they came."""
    groups: dict[K, list[T]] = {}
    for name, run in groupby(items, key):  # Items mostly come in runs, as a session's trials do.
        groups.setdefault(name, []).extend(run)
    return groups


def median_of(values: Iterable[float | None]) -> float | None:
    """Of those that are known."""
    known = [value for value in values if value is not None]
    return round(median(known), 2) if known else None


def policy_name(info: SessionInfo) -> str:
    """The session's name for its policy, or the card's where that adds a label to it."""
    name = info.card.name if info.card.name.startswith(f"{info.policy} (") else info.policy
    # In the name, the label reaches every table and figure, and survives an export.
    return f"{name[:189]} {SCRIPTED}" if info.card.scripted and SCRIPTED not in name else name


def session_records(session: Session) -> Iterator[Record]:
    info = session.info
    embodiment, task = canonical(info.embodiment), canonical(info.task)
    shared: dict[str, Any] = {
        "policy": policy_name(info),
        "embodiment": embodiment,
        "task": task,
        "run": info.run or "",
        "platform": info.platform,
        "protocol": exposure.protocol(info.card, embodiment, task, info.robots),
        "source_embodiment": exposure.source(info.card) or "",
        "seed": info.seed,
        "planned_trials": info.trials,
        "trial_cap": info.trial_cap,
        "comparison": info.comparison or "",
        "software": info.software,
        "session_id": str(info.id),
        "settings": _settings(info),
        "stages": info.scores[1:],
        "robots": ROBOTS.dump_json(info.robots).decode() if info.robots else "",
        "policy_joints": info.card.convention_joints or "",
        "origin": str(session.folder),
        "folder": session.folder,
    }
    calibration, conditions = None, {}
    for trial in session.trials:
        where = f"{session.folder}, attempt {trial.attempt}"
        details = validate(_Details, trial.details, where)
        # These are slow to check, and a long unattended session repeats them in every trial.
        if (facts := trial.details.get("calibration") or info.calibration or {}) != calibration:
            calibration, conditions = facts, validate(CalibrationFacts, facts, where).fields()
        latency = details.latency_ms or {}
        timed = trial.score == 1 and trial.details.get(CAUSE_CODE) in _ENDS_AT_SUCCESS
        yield Record(
            **shared,
            **conditions,
            alterations=_alterations(details.alterations),
            lag_degrees=details.peak_lag_degrees,
            brightness=details.brightness,
            surfaces=details.surfaces,
            after_reveal=1 if trial.changed_after_reveal else None,
            trial=trial.number,
            score=trial.score,
            status=trial.status,
            started=trial.started.isoformat(timespec="milliseconds"),
            cause=trial.cause or "",
            reason=trial.reason or "",
            tag=trial.tag or "",
            note=trial.note or "",
            unexplained_stop=trial.unexplained_stop,
            steps=details.steps,
            seconds=details.seconds,
            seconds_to_success=details.seconds if timed else None,
            instruction=info.instruction_for(trial.number),
            latency_p50_ms=latency.get("p50"),
            latency_max_ms=latency.get("max"),
            limit_events=_total(details.limit_events),
            dropped_frames=_total(details.dropped_frames),
            video=details.video or "",
            recording=details.recording or "",
            cause_code=str(trial.details.get(CAUSE_CODE, "")),
            altered=altered_text(details.alterations, details.limit_events),
            review_score=trial.review.score if trial.review else None,
            review_note=trial.review.note if trial.review else "",
            attempt=trial.attempt,
            revision=len(trial.history) + (trial.cause is not None),
        )


def _alterations(limits: Alterations | None) -> str:
    return "" if limits is None else ALTERATIONS.dump_json(limits).decode()


def _total(counts: dict[str, int] | None) -> int | None:
    return None if counts is None else sum(counts.values())


def _settings(info: SessionInfo) -> str:
    """Long values are replaced by a digest, since every exported row repeats them."""

    def brief(value: Any) -> Any:
        text = json.dumps(value, sort_keys=True)
        if len(text) <= MAX_SETTING_LENGTH:
            return value
        return f"#{sha256(text.encode()).hexdigest()[:12]}"

    card = info.card.model_dump(mode="json", include={"checkpoint", "state", "action", "rate_hz"})
    if definition := info.card.layout:
        card = {"checkpoint": card["checkpoint"], "convention": brief(definition)}
    if info.card.code:
        card["code"] = info.card.code
    known_by = identity(info.task_definition, info.platform == "twin")
    task = {key: brief(value) for key, value in known_by.items()}
    parts = {"card": card, "task": task, "execution": info.execution}
    return json.dumps(parts, sort_keys=True, separators=(",", ":"))
