"""Files that change whole or not at all, in folders that have one writer."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from zeta_ros.durable import flush, writer_lock
from zeta_ros.errors import ZetaError, too_large
from zeta_ros.schema import MAX_FILE_BYTES


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.part")


def new_draft(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return draft_of(path)


def publish(*paths: Path) -> None:
    """Puts each draft in its file's place, so that a power cut leaves one or the other."""
    drafts = [draft_of(path) for path in paths]
    flush(*drafts)
    for draft, path in zip(drafts, paths, strict=True):
        draft.replace(path)
    flush(*{path.parent for path in paths})


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    try:
        yield new_draft(path)
        publish(path)
    finally:
        draft_of(path).unlink(missing_ok=True)


def write_json(path: Path, content: object) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, indent=2) + "\n")


def read_json(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large(path, MAX_FILE_BYTES)
        return json.loads(path.read_bytes())
    except OSError as error:
        raise ZetaError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise ZetaError(f"{path} is not valid JSON: {error}.") from None


def claim(folder: Path, marker: str, kind: str) -> IO[str]:
    """Locks a folder that is new, or that holds `marker`, until the returned file is closed."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f".{kind.replace(' ', '-')}.lock"
    ours = (folder / marker).exists() or path.exists()
    if not ours and any(folder.iterdir()):
        raise ZetaError(f"{folder} holds other files and is not a {kind}. Choose a new folder.")
    return writer_lock(path, kind)
