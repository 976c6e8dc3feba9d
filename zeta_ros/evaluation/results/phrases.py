"""Counts and lists, as a sentence has them."""

from collections.abc import Sequence


def counted(count: float, noun: str) -> str:
    """As in "1 step" and "2 steps"."""
    return f"{count:.10g} {noun}{'s' * (count != 1)}"


def listed(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
