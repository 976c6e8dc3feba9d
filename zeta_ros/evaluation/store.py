"""Writes a session. Whatever a call records is on disk when the call returns."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from zeta_ros.durable import flush, writer_lock
from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.database import (
    BUSY_SECONDS,
    FILE_NAME,
    LAYOUT,
    REVIEWS,
    UPGRADE_FROM_1,
    find_sessions,
    read_session,
    select_trials,
)
from zeta_ros.evaluation.ending import Ending
from zeta_ros.evaluation.rubric import spelt
from zeta_ros.evaluation.trial import Explanation, Session, SessionInfo, Status, Trial

__all__ = [
    "Session",
    "SessionInfo",
    "SessionStore",
    "Status",
    "Trial",
    "find_sessions",
    "read_session",
]

MAX_TEXT = 10_000
RIG_FAULT = "The evaluator saw a fault of the rig."
# Enough for a trial's ending, and for the verdicts that follow it.
_RESERVE_BYTES = 128 * 1024


class WriteFailed(ZetaError):
    """The disk refused, and nothing was changed."""


class SessionStore:
    """The one writer of a session folder, from `create` or `open`. Threads may share it."""

    def __init__(self, folder: Path, new: SessionInfo | None = None) -> None:
        self.folder = self._shown_folder = folder
        self._mutex = threading.Lock()
        with ExitStack() as stack, self._explained():
            stack.enter_context(writer_lock(folder / "writer.lock", "session"))
            if new is not None:
                _initialise(folder, new)
            session = read_session(folder)
            self.info = session.info
            if self.info.comparison:  # Its own folder would tell whose turn it is.
                self._shown_folder = folder.parent
            # The file has no index of numbers, and a search through it grows with the session.
            self._attempts: dict[int, list[int]] = {}
            for trial in session.trials:
                self._attempts.setdefault(trial.number, []).append(trial.attempt)
            self._connection = stack.enter_context(closing(_connect(folder / FILE_NAME)))
            if self._connection.execute("PRAGMA user_version").fetchone() == (1,):
                self._connection.executescript(f"BEGIN; {UPGRADE_FROM_1} COMMIT;")
            self._resources = stack.pop_all()

    @classmethod
    def create(cls, folder: Path, info: SessionInfo) -> Self:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ZetaError(f"Cannot create the session {folder}: {error.strerror}.") from None
        return cls(folder, info)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Resumes a session, also one whose writer was killed."""
        read_session(folder)  # A wrong folder is refused before a lock file is put into it.
        return cls(folder)

    def close(self) -> None:
        with self._mutex:
            with suppress(sqlite3.Error):  # A journal that is left behind is empty.
                self._connection.execute("PRAGMA journal_mode = DELETE")
            self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def trials(self, number: int | None = None) -> list[Trial]:
        """Every attempt, or those at one trial, void ones included, in the order of starting."""
        with self._transaction() as connection:
            return select_trials(connection, self.folder) if number is None else self._at(number)

    def replan(self, **facts: Any) -> None:
        """For a campaign whose plan has changed, and which keeps the record of that."""
        info = self.info.model_copy(update=facts)
        with self._transaction() as connection:
            connection.execute("UPDATE session SET info = ?", (info.model_dump_json(),))
        self.info = info

    def start_trial(self, number: int, scene: Mapping[str, Any]) -> int:
        """Returns the attempt's id. A number is taken again only after it was voided."""
        if not 1 <= number <= self.info.trials:
            raise ZetaError(f"This session has trials 1 to {self.info.trials}, not {number}.")
        self._reserve_room()
        with self._transaction() as connection:
            if any(trial.status is not Status.VOID for trial in self._at(number)):
                raise ZetaError(f"Trial {number} was already started. Void it to repeat it.")
            cursor = connection.execute(
                "INSERT INTO attempts (number, scene, started) VALUES (?, ?, ?)",
                (number, json.dumps(dict(scene)), _now()),
            )
            assert cursor.lastrowid is not None
            self._attempts.setdefault(number, []).append(cursor.lastrowid)
            return cursor.lastrowid

    def end_trial(self, attempt: int, ending: Ending) -> None:
        """Records the cause and, if that voids the trial, the void: both or neither."""
        cause = ending.cause.text.strip()[:MAX_TEXT] or "No cause was given."
        with self._transaction() as connection:
            trial = self._trial(attempt)
            if trial.cause is not None:
                raise ZetaError(f"Trial {trial.number} has already ended.")
            connection.execute(
                "UPDATE attempts SET cause = ?, details = ? WHERE attempt = ?",
                (cause, json.dumps(ending.recorded_details), attempt),
            )
            if ending.void and trial.status is Status.UNSCORED:
                self._append(attempt, "void", reason=cause)

    def score(
        self,
        attempt: int,
        score: float,
        reason: str | None = None,
        tag: str | None = None,
        note: str | None = None,
    ) -> None:
        """A second score is a correction and needs a reason, so a double click scores once."""
        self._require_stage(score)
        reason = (reason or "").strip() or None
        with self._transaction():
            trial = self._trial(attempt)
            if trial.status is Status.VOID:
                raise ZetaError(f"This attempt at trial {trial.number} is void. Repeat the trial.")
            require_explained(trial)
            if trial.status is Status.SCORED and reason is None:
                raise ZetaError(
                    f"Trial {trial.number} already has the score {trial.score:g}. "
                    "Give a reason to correct it."
                )
            self._append(attempt, "score", float(score), reason, tag, note)

    def review(self, attempt: int, score: float, note: str = "") -> None:
        """Adds a second person's score. The trial's own score and history stay as they are."""
        self._require_stage(score)
        if len(note) > MAX_TEXT:
            raise ZetaError(f"A note holds at most {MAX_TEXT:,} characters.")
        with self._transaction() as connection:
            if self._trial(attempt).status is not Status.SCORED:
                raise ZetaError("Only a scored trial can be reviewed.")
            connection.execute(REVIEWS)
            connection.execute(
                "INSERT INTO reviews (attempt, time, score, note) VALUES (?, ?, ?, ?)",
                (attempt, _now(), float(score), note.strip()),
            )

    def tag(self, attempt: int, tag: str) -> None:
        """Names the kind of failure. An empty tag takes the last one back."""
        with self._transaction():
            self._trial(attempt)
            self._append(attempt, "tag", tag=tag)

    def void(self, attempt: int, reason: str) -> None:
        if not reason.strip():
            raise ZetaError("Give a reason for voiding the trial.")
        with self._transaction():
            trial = self._trial(attempt)
            if trial.status is Status.VOID:
                raise ZetaError(f"This attempt at trial {trial.number} is already void.")
            require_explained(trial)
            self._append(attempt, "void", reason=reason.strip())

    def explain(self, attempt: int, rig_fault: bool) -> None:
        """Records why the arm stopped: a fault of the rig, which voids, or else a collision."""
        with self._transaction():
            trial = self._trial(attempt)
            if trial.unexplained_stop is not Explanation.UNANSWERED:
                raise ZetaError(f"Trial {trial.number} has no stop that awaits an explanation.")
            self._append(attempt, Explanation.RIG_FAULT if rig_fault else Explanation.COLLISION)
            if rig_fault:
                self._append(attempt, "void", reason=RIG_FAULT)

    def _require_stage(self, score: float) -> None:
        if score not in self.info.scores:
            raise ZetaError(f"A score is {spelt(self.info.scores)}, not {score}.")

    def _reserve_room(self) -> None:
        """Takes now the disk space that later writes need, so that a full disk cannot refuse them.

        They need free pages in the file, and a journal, which is kept until the store is closed.
        """
        with self._transaction() as connection:
            connection.execute("PRAGMA journal_mode = PERSIST")
            free = "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
            if connection.execute(free).fetchone()[0] < _RESERVE_BYTES / 2:
                connection.executescript(
                    f"CREATE TABLE IF NOT EXISTS room AS SELECT zeroblob({_RESERVE_BYTES});"
                    "DROP TABLE room;"
                )
            with (self.folder / f"{FILE_NAME}-journal").open("ab") as journal:
                os.posix_fallocate(journal.fileno(), 0, _RESERVE_BYTES)

    def _at(self, number: int) -> list[Trial]:
        # After a commit that failed, the id may have gone to another trial.
        ids = self._attempts.get(number, [])
        where = f"number = ? AND attempt IN ({', '.join('?' * len(ids))})"
        return select_trials(self._connection, self.folder, where, number, *ids)

    def _trial(self, attempt: int) -> Trial:
        for trial in select_trials(self._connection, self.folder, "attempt = ?", attempt):
            return trial
        raise ZetaError(f"The session has no attempt {attempt}.")

    def _append(
        self,
        attempt: int,
        kind: str,
        score: float | None = None,
        reason: str | None = None,
        tag: str | None = None,
        note: str | None = None,
    ) -> None:
        if any(len(text or "") > MAX_TEXT for text in (reason, tag, note)):
            raise ZetaError(f"A reason, tag or note holds at most {MAX_TEXT:,} characters.")
        self._connection.execute(
            "INSERT INTO verdicts (attempt, kind, time, score, reason, tag, note) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            (attempt, kind, _now(), score, reason, tag, note),
        )

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._mutex, self._explained(), self._connection:
            yield self._connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            why = getattr(error, "strerror", None) or error
            raise WriteFailed(f"Cannot write the session {self._shown_folder}: {why}.") from None


def require_explained(trial: Trial) -> None:
    if trial.unexplained_stop is Explanation.UNANSWERED:
        raise ZetaError(
            f"The arm stopped in trial {trial.number}. Say first whether that was a collision or "
            "a fault of the rig, in the console or with logger/rig_fault."
        )


def _connect(file: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(file, timeout=BUSY_SECONDS, check_same_thread=False)
    # Not WAL: a session stays one file, which can be copied or read from a read-only disk.
    connection.execute("PRAGMA journal_mode = DELETE")
    # EXTRA is FULL and a sync of the folder, without which a power cut can undo the last commit.
    connection.execute("PRAGMA synchronous = EXTRA")
    # In kilobytes. Only the latest attempts are read again, and the default would keep hundreds.
    connection.execute("PRAGMA cache_size = -200")
    return connection


def _initialise(folder: Path, info: SessionInfo) -> None:
    """Builds the file under another name, so that no reader ever finds half a session."""
    file, draft = folder / FILE_NAME, folder / f"{FILE_NAME}.new"
    if file.exists():
        raise ZetaError(f"{folder} already holds a session. Resume it, or choose another folder.")
    draft.unlink(missing_ok=True)
    with closing(_connect(draft)) as connection, connection:
        connection.executescript(f"BEGIN; {LAYOUT}")
        connection.execute("INSERT INTO session VALUES (?)", (info.model_dump_json(),))
    draft.rename(file)
    flush(folder, folder.parent)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
