"""The error that users see as a message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class ZetaError(Exception):
    """A problem that the user can put right. The message names the cause."""


def unknown(kind: str, name: str, known: Iterable[str]) -> ZetaError:
    """The error for a wrong name, with the right ones."""
    names = sorted(known)
    close = get_close_matches(name.lower(), names, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    return ZetaError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}.")


def too_large(file: object, max_bytes: int) -> ZetaError:
    limit = f"{max_bytes // 10**6} MB" if max_bytes >= 10**6 else f"{max_bytes // 1024} kB"
    return ZetaError(f"{file} is larger than the limit of {limit}.")
