"""The layout of session.sqlite, and reading it without changing it."""

import os
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from pydantic_core import from_json

from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.trial import Session, SessionInfo, Tally, Trial
from zeta_ros.schema import Schema, validate

FILE_NAME = "session.sqlite"
FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"ZETA")
# SQLite's own locks last for one commit or one read, so this only runs out on a failing disk.
BUSY_SECONDS = 20.0

_VERDICTS = """
CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts,
    kind TEXT NOT NULL CHECK (kind IN ('score', 'tag', 'void', 'collision', 'rig_fault')),
    time TEXT NOT NULL,
    score REAL CHECK (score BETWEEN 0 AND 1),
    reason TEXT,
    tag TEXT,
    note TEXT
);
"""
# A session gets this table with its first review.
REVIEWS = """
CREATE TABLE IF NOT EXISTS reviews (
    id INTEGER PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts,
    time TEXT NOT NULL,
    score REAL NOT NULL CHECK (score BETWEEN 0 AND 1),
    note TEXT NOT NULL
);
"""
LAYOUT = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE session (info TEXT NOT NULL);
CREATE TABLE attempts (
    attempt INTEGER PRIMARY KEY,
    number INTEGER NOT NULL,
    scene TEXT NOT NULL,
    started TEXT NOT NULL,
    cause TEXT,
    details TEXT NOT NULL DEFAULT '{{}}'
);
{_VERDICTS}
"""
# Format 1 allows fewer verdicts and scores, and SQLite changes a constraint only with a new table.
UPGRADE_FROM_1 = f"""
ALTER TABLE verdicts RENAME TO verdicts_1;
{_VERDICTS}
INSERT INTO verdicts SELECT * FROM verdicts_1;
DROP TABLE verdicts_1;
PRAGMA user_version = 2;
"""

T = TypeVar("T")
_Select = Callable[[sqlite3.Connection, Path], T]


class _Attempts(Schema):
    attempts: list[Trial]


def find_sessions(paths: Iterable[Path]) -> list[Path]:
    """The session folders at or below these paths, each once."""
    folders: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise ZetaError(f"{path} does not exist.")
        for file in [path] if path.name == FILE_NAME else sorted(_session_files(path)):
            folders.setdefault(file.parent.resolve(), file.parent)
    return list(folders.values())


def _session_files(top: Path) -> Iterator[Path]:
    """Also those behind links, which `rglob` would pass over without a word."""
    seen = set(top.resolve().parents)  # A link that leads up would bring in all the neighbours.
    for folder, below, files in os.walk(top, followlinks=True):
        if (place := Path(folder).resolve()) in seen:
            below.clear()
            continue
        seen.add(place)
        below.sort()
        if FILE_NAME in files:
            yield Path(folder, FILE_NAME)


def session_file(folder: Path, name: object) -> Path | None:
    """A file that a trial names. A session may come from anyone, and names none outside itself."""
    if not isinstance(name, str) or "\0" in name:
        return None
    home = folder.resolve()
    file = (home / name).resolve()
    return file if file.is_relative_to(home) and file.is_file() else None


def read_session(folder: Path) -> Session:
    """The session as it stands, whether it is finished, running or was killed."""
    return _read_safely(folder, _select_session)


def read_tally(folder: Path) -> Tally:
    """Takes little longer for a long session than for a short one."""
    return _read_safely(folder, _select_tally)


def _read_safely(folder: Path, select: _Select[T]) -> T:
    file = folder / FILE_NAME
    if not file.is_file():
        raise ZetaError(f"{folder} is not a session: it holds no {FILE_NAME}.")
    try:
        while True:
            try:
                return _read(f"{file.resolve().as_uri()}?mode=ro", folder, select)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
                    raise
            if recovered := _read_recovered(file, select):
                return recovered
    except (sqlite3.Error, ValueError, TypeError, RecursionError) as error:
        raise ZetaError(f"{file} cannot be read as a session: {error}.") from None


def _read_recovered(file: Path, select: _Select[T]) -> T | None:
    """A writer died in mid-commit. Undoing that takes a write, so it is done on a copy.

    None means that a new writer undid it meanwhile, and the copy cannot be trusted.
    """
    journal = Path(f"{file.resolve()}-journal")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            undo = journal.read_bytes()
            copy = shutil.copyfile(file, Path(scratch, file.name))
            if journal.read_bytes() != undo:
                return None
        except FileNotFoundError:
            return None
        Path(f"{copy}-journal").write_bytes(undo)
        return _read(copy.as_uri(), file.parent, select)


def _read(uri: str, folder: Path, select: _Select[T]) -> T:
    with closing(sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS)) as connection:
        connection.execute("BEGIN")  # One snapshot for all the queries.
        return select(connection, folder)


def _select_session(connection: sqlite3.Connection, folder: Path) -> Session:
    info = _select_info(connection, folder)
    trials = tuple(select_trials(connection, folder))
    for trial in trials:
        for score in (trial.score, trial.review and trial.review.score):
            if score not in (None, *info.scores):
                raise ValueError(f"its task has no stage with the score {score}")
    return Session(folder, info, trials)


def _select_tally(connection: sqlite3.Connection, folder: Path) -> Tally:
    info = _select_info(connection, folder)
    scored = connection.execute(
        "SELECT number, score FROM verdicts JOIN attempts USING (attempt) WHERE kind = 'score' "
        "AND attempt NOT IN (SELECT attempt FROM verdicts WHERE kind = 'void') ORDER BY id"
    )
    return Tally(folder, info, dict(scored))


def _select_info(connection: sqlite3.Connection, folder: Path) -> SessionInfo:
    file = folder / FILE_NAME
    if connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        raise ZetaError(f"{file} was not written by zeta_ros.")
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise ZetaError(
            f"{file} has format {version}, and this zeta_ros reads up to {FORMAT_VERSION}. "
            "Upgrade zeta_ros."
        )
    (info,) = connection.execute("SELECT info FROM session").fetchone()
    return validate(SessionInfo, from_json(info), file)


def select_trials(
    connection: sqlite3.Connection, folder: Path, where: str = "1", *values: int
) -> list[Trial]:
    """The attempts that meet an SQL condition, in the order in which they started."""

    def select(columns: str, tables: str, order: str) -> Iterator[dict[str, Any]]:
        query = f"SELECT {columns} FROM {tables} WHERE {where} ORDER BY {order}"
        names = columns.split(", ")
        return (dict(zip(names, row, strict=True)) for row in connection.execute(query, values))

    history = defaultdict(list)
    verdicts = "verdicts JOIN attempts USING (attempt)"
    for verdict in select("attempt, kind, time, score, reason, tag, note", verdicts, "id"):
        history[verdict.pop("attempt")].append(verdict)
    reviews = {}
    if connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'reviews'").fetchone():
        found = select("attempt, time, score, note", "reviews JOIN attempts USING (attempt)", "id")
        reviews = {review.pop("attempt"): review for review in found}
    attempts = [*select("attempt, number, scene, started, cause, details", "attempts", "attempt")]
    for row in attempts:
        # Most of the details are a calibration's numbers, on which `json` takes thrice as long.
        row["scene"], row["details"] = from_json(row["scene"]), from_json(row["details"])
        row["history"], row["review"] = history[row["attempt"]], reviews.get(row["attempt"])
    return validate(_Attempts, {"attempts": attempts}, folder / FILE_NAME).attempts
