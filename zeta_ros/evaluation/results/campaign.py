"""Which of policies, robots and tasks are done, and what to run next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Literal

from zeta_ros.evaluation.results.record import grouped, policy_name
from zeta_ros.evaluation.trial import Tally

State = Literal["done", "started", "blind", "to_do"]


@dataclass(frozen=True)
class Entry:
    """A `blind` entry has no count and no folder, which would tell whose turn it just was."""

    policy: str
    embodiment: str
    task: str
    state: State
    scored: int | None = None
    resume: Path | None = None


@dataclass(frozen=True)
class Campaign:
    entries: tuple[Entry, ...]
    next: Entry | None


def campaign(
    sessions: Iterable[Tally],
    platform: str,
    policies: Sequence[str],
    embodiments: Sequence[str],
    tasks: Sequence[str],
    trials: int = 10,
) -> Campaign:
    """Entries go robot by robot and task by task, since those take longest to change.

    What was begun comes next, and else the first that is still to do.
    """
    copies = grouped((s for s in sessions if s.info.platform == platform), lambda s: s.info.id)
    latest = [max(same, key=lambda session: session.scored) for same in copies.values()]
    blind = {session.info.comparison for session in latest if _unfinished(session)} - {None}
    cells = grouped(latest, lambda session: (session.info.embodiment, session.info.task))

    def entry(embodiment: str, task: str, policy: str) -> Entry:
        own = [
            session
            for session in cells.get((embodiment, task), ())
            if policy in (session.info.policy, policy_name(session.info))
        ]
        if any(session.info.comparison in blind for session in own):
            return Entry(policy, embodiment, task, "blind")
        scored = sum(session.scored for session in own)
        if scored >= trials:
            return Entry(policy, embodiment, task, "done", scored)
        resume = next((session.folder for session in own if _unfinished(session)), None)
        return Entry(policy, embodiment, task, "started" if own else "to_do", scored, resume)

    entries = tuple(entry(*key) for key in product(embodiments, tasks, policies))
    waiting = (e for state in ("blind", "started", "to_do") for e in entries if e.state == state)
    return Campaign(entries, next(waiting, None))


def _unfinished(session: Tally) -> bool:
    return session.scored < session.info.trials
