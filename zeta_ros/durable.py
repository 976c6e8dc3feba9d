"""Keeps what was written safe from a power cut, and from a second writer."""

import fcntl
import os
from pathlib import Path
from typing import IO

from zeta_ros.errors import ZetaError


def flush(*paths: Path) -> None:
    """Files' contents, and folders' entries: a new or renamed file needs its folder flushed too."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def writer_lock(path: Path, kind: str) -> IO[str]:
    """Holds the folder of `path` until the returned file is closed, or the process dies."""
    lock = path.open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise ZetaError(f"Another process is writing the {kind} {path.parent}.") from None
    return lock
