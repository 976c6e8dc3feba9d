"""Turns the rows of a score sheet, or of an export, into records."""

import re
from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from pydantic import JsonValue, TypeAdapter, ValidationError

from zeta_ros.errors import ZetaError, unknown
from zeta_ros.evaluation.light import SURFACES
from zeta_ros.evaluation.results.conditions import ALTERATIONS, CAMERAS
from zeta_ros.evaluation.results.export import unguarded
from zeta_ros.evaluation.results.record import PLATFORMS, ROBOTS, Record
from zeta_ros.evaluation.results.sheet import EXPORTED, REQUIRED, read_sheet
from zeta_ros.evaluation.rubric import MAX_STAGES, Scores, spelt
from zeta_ros.evaluation.task import is_shipped, load_task
from zeta_ros.evaluation.trial import MAX_TRIALS, Explanation, Status
from zeta_ros.interface.card import Name, Protocol, canonical

MAX_PROBLEMS = 10

_NUMBER = re.compile(r"[+-]?(\d{1,30}[.,]?\d{0,30}|[.,]\d{1,30})(e[+-]?\d{1,2})?", re.IGNORECASE)
_WORDS = dict.fromkeys(("true", "yes", "success", "pass"), 1.0)
_WORDS |= dict.fromkeys(("false", "no", "fail", "failed", "failure"), 0.0)
_DITTO = ('"', "''", "\u201c", "\u201d", "\u3003", "ditto")
_NAME: TypeAdapter[str] = TypeAdapter(Name)
SETTINGS = TypeAdapter(dict[str, dict[str, JsonValue]])


def sheet_records(path: Path) -> list[Record]:
    """Names several wrong rows at once, so that a sheet is put right in one go."""
    records, problems = [], []
    # For each table, the rows with a progress above 0, and whether that may be a fraction.
    means: dict[str, dict[str, bool]] = {}
    for where, cells in read_sheet(path):
        try:
            records.append(record := _record(where, cells))
            if record.progress:
                bare = "%" not in cells["progress"] and not EXPORTED.issubset(cells)
                table = means.setdefault(where.rpartition(", row")[0], {})
                table[where] = bare and record.progress <= 1
        except ZetaError as error:
            problems.append(f"{where}: {error}")
            if len(problems) == MAX_PROBLEMS:
                problems.append("Later rows were not checked.")
                break
    problems += [
        f"{next(iter(table))}: no progress is above 1, so these may be fractions and not percent. "
        "Write 95 for 0.95, or add the sign, as in 0.95%."
        for table in means.values()
        if all(table.values())
    ]
    if problems:
        raise ZetaError("\n".join(problems))
    return records


def _record(where: str, cells: dict[str, str]) -> Record:
    for column in REQUIRED:
        if column not in cells:
            raise ZetaError(f"the {column} is empty. Every row needs its own.")
    for column in (*REQUIRED, "run"):
        if cells.get(column, "").strip().lower() in _DITTO and not EXPORTED.issubset(cells):
            raise ZetaError(f"the {column} is a ditto mark. Every row needs its own.")
    values = {column: _value(column, text) for column, text in cells.items()}
    scored = "score" in values or "progress" in values
    status = values.setdefault("status", Status.SCORED if scored else Status.UNSCORED)
    if "score" in values and "progress" in values:
        raise ZetaError("give a score or a progress, not both.")
    if status is Status.VOID:
        values.update(score=None, progress=None, seconds_to_success=None)
    elif scored != (status is Status.SCORED):
        raise ZetaError(f"the status is {status}, but there is {'a' if scored else 'no'} score.")
    record = Record(**values, origin=where)
    record.stages = record.stages or _shipped_stages(record.task)
    if record.stages and record.score not in (None, 0, *record.stages):
        raise ZetaError(f"the score {cells['score'][:60]!r} is not {spelt((0, *record.stages))}.")
    return record


@lru_cache(maxsize=4096)
def _shipped_stages(task: str) -> Scores:
    return load_task(task).scores[1:] if is_shipped(task) else ()


# Most cells repeat an earlier one, and the records then share one copy.
@lru_cache(maxsize=4096)
def _value(column: str, text: str) -> Any:
    text = unguarded(text)
    if column not in _PARSERS:
        return text
    try:
        return _PARSERS[column](text.strip())
    except ValueError as error:
        raise ZetaError(f"the {column} {text[:60]!r} is not {error}.") from None


def _number(text: str, meaning: str = "a number") -> float:
    if not _NUMBER.fullmatch(text):
        raise ValueError(meaning)
    return float(text.replace(",", "."))


def _whole(text: str) -> int:
    if not (match := re.fullmatch(r"#?(-?\d{1,40})([.,]0{1,2})?", text)):
        raise ValueError("a whole number")
    return int(match[1])


def _cap(text: str) -> int:
    if not 1 <= (cap := _whole(text)) <= MAX_TRIALS:
        raise ValueError(f"from 1 to {MAX_TRIALS:,}")
    return cap


def _score(text: str) -> float:
    meaning = "a number from 0 to 1"
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    number = _number(text.removesuffix("%").strip(), meaning) / (100 if text[-1] == "%" else 1)
    if not 0 <= number <= 1:
        raise ValueError(meaning)
    return round(number, 4)


def _stages(text: str) -> Scores:
    try:
        stages = {_score(word.rstrip(",")) for word in text.replace(";", " ").split()} - {0}
    except (ValueError, IndexError):
        stages = set()
    if 1 not in stages or len(stages) > MAX_STAGES:
        raise ValueError("the stages' scores with spaces between them, such as 0.25 0.5 1")
    return tuple(sorted(stages))


def _progress(text: str) -> float:
    meaning = "a percentage from 0 to 100"
    if not 0 <= (number := _number(text.removesuffix("%").strip(), meaning)) <= 100:
        raise ValueError(meaning)
    return number


def _name(text: str) -> str:
    try:
        return _NAME.validate_python(text)
    except ValidationError:
        raise ValueError("one line of at most 200 characters") from None


def _exported(layout: TypeAdapter[Any], text: str) -> str:
    try:
        layout.validate_json(text)
    except ValidationError:
        raise ValueError("as zeta export wrote it") from None
    return text


def _choice(kind: str, options: Iterable[str]) -> Callable[[str], str]:
    by_name = {str(option): option for option in options}

    def parse(text: str) -> str:
        if (name := canonical(_name(text))) not in by_name:
            raise unknown(kind, text, by_name)
        return by_name[name]

    return parse


def _surfaces(text: str) -> str:
    if not re.fullmatch(SURFACES, text, re.ASCII):
        raise ValueError("as zeta export wrote it")
    return text


_BY_TYPE: dict[object, Callable[[str], Any]] = {int | None: _whole, float | None: _number}
_PARSERS: dict[str, Callable[[str], Any]] = {
    **{field.name: _BY_TYPE[field.type] for field in fields(Record) if field.type in _BY_TYPE},
    **dict.fromkeys(("policy", "run"), _name),
    **dict.fromkeys(("score", "review_score"), _score),
    **dict.fromkeys(
        ("embodiment", "task", "source_embodiment"), lambda text: _name(canonical(text))
    ),
    "progress": _progress,
    "stages": _stages,
    "trial_cap": _cap,
    "status": _choice("status", Status),
    "platform": _choice("platform", PLATFORMS),
    "protocol": _choice("protocol", Protocol),
    "unexplained_stop": _choice("explanation", Explanation),
    "settings": partial(_exported, SETTINGS),
    "robots": partial(_exported, ROBOTS),
    "camera_mounts": partial(_exported, CAMERAS),
    "alterations": partial(_exported, ALTERATIONS),
    "surfaces": _surfaces,
}
