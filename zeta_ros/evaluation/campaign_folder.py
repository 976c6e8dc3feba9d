"""Where a campaign's sessions lie, how far they have got, and the record of its plan.

A launch writes only beneath its own robot's name, so several computers' folders can be copied
into one.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, Field

from zeta_ros.durable import flush
from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.campaign import Campaign
from zeta_ros.evaluation.database import FILE_NAME, find_sessions, read_session, read_tally
from zeta_ros.evaluation.trial import Tally, first_cap
from zeta_ros.schema import Schema, load

PLANS = "plans.json"


class RecordedPlan(Schema):
    """The plan that a robot worked to from `time` on. `scored` trials had been run by then."""

    time: AwareDatetime
    scored: int = Field(ge=0)
    plan: Campaign


class PlanHistory(Schema):
    """A robot's `plans.json`. Entries are added, and never changed."""

    version: Literal[1] = 1
    campaign: str
    platform: Literal["twin", "real"]
    plans: tuple[RecordedPlan, ...] = Field(min_length=1)


def read_history(robot_folder: Path) -> PlanHistory | None:
    file = robot_folder / PLANS
    return load(PlanHistory, file) if file.exists() else None


def robot_folder_of(session: Path) -> Path | None:
    """If the session is a campaign's. Any other may lie below somebody's own plans.json."""
    session = session.resolve()
    above = session.parent.parent
    return above if session.name.startswith("policy_") and (above / PLANS).exists() else None


@dataclass(frozen=True)
class Progress:
    """One robot and task. A scene counts once every policy has a score on it."""

    robot: str
    task: str
    scenes: int
    needed: int
    planned: int
    # The policy for which it stopped early.
    better: str = ""

    @property
    def done(self) -> bool:
        return self.scenes == self.needed

    def __str__(self) -> str:
        count = f"{self.scenes} of {self.planned}"
        if not self.done:
            return count
        return f"done, {count}" if self.needed == self.planned else f"stopped early, {count}"


@dataclass(frozen=True)
class CampaignFolder:
    """A campaign in the folder `path`, as the launch of one `robot` sees it.

    A launch with no campaign file has no `name`. The folder is then its one task's own, and its
    sessions are all the record that its plan needs.
    """

    path: Path
    plan: Campaign
    robot: str
    platform: Literal["twin", "real"]
    name: str = ""

    @property
    def robot_folder(self) -> Path:
        return self.path / self.robot if self.name else self.path

    def task_folder(self, task: str) -> Path:
        return self.robot_folder / task if self.name else self.path

    def session_folders(self, task: str) -> list[Path]:
        """One for each policy, in the plan's order."""
        if self.name:
            return self._session_folders(self.robot, task)
        count = len(self.plan.policies)
        return [self.path / f"policy_{n + 1}" for n in range(count)] if count > 1 else [self.path]

    def progress(self, robots: Iterable[str] | None = None) -> list[Progress]:
        """Of every robot, unless some are named. What cannot be read is not done."""
        robots = self.plan.robots if robots is None else robots
        return [self._progress(robot, task) for robot in robots for task in self.plan.task_names]

    def done_elsewhere(self) -> bool:
        others = [robot for robot in self.plan.robots if robot != self.robot]
        return all(each.done for each in self.progress(others))

    def check(self) -> None:
        """Raises if the plan cannot go on from what the folder holds."""
        if self.name and any((self.path / it / FILE_NAME).exists() for it in ("", "policy_1")):
            raise ZetaError(f"{self.path} holds a session that is no campaign's. Choose another.")
        for folder in self._robot_folders():
            history = load(PlanHistory, folder / PLANS)
            if history.platform != self.platform:
                kind = "the twin" if history.platform == "twin" else "hardware"
                raise ZetaError(f"{folder} holds trials on {kind}. Choose another out:=.")
            if (seed := history.plans[0].plan.seed) != self.plan.seed:
                raise ZetaError(
                    f"seed: the campaign in {self.path} began with {seed}, and another seed has "
                    "other scenes. Put it back, or copy the file to a new name for a new campaign."
                )
        if any(self.plan.trials < before.trials for before in self._plans(self.robot)):
            tasks = filter(Path.exists, map(self.task_folder, self.plan.task_names))
            sessions = map(read_session, find_sessions(tasks))
            reached = max((trial.number for it in sessions for trial in it.trials), default=0)
            if reached > self.plan.trials:
                raise ZetaError(
                    f"trials: {self.robot} has already run scene {reached}, and no trial is ever "
                    f"left out. Give {reached} or more."
                )

    def record_change(self) -> None:
        """At a launch. Until the campaign's first trial, its plan is free to change."""
        if any(self._plans(folder.name)[-1] != self.plan for folder in self._robot_folders()):
            self.record()

    def record(self) -> None:
        """Fixes the plan, or adds it to this robot's history if it has changed."""
        if not self.name or self._plans(self.robot)[-1:] == [self.plan]:
            return
        before = read_history(self.robot_folder)
        entry = RecordedPlan(time=datetime.now(UTC), scored=self._scored(), plan=self.plan)
        plans = (*(before.plans if before else ()), entry)
        history = PlanHistory(campaign=self.name, platform=self.platform, plans=plans)
        draft = self.robot_folder / f"{PLANS}.new"
        try:
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(history.model_dump_json(indent=2), encoding="utf-8")
            flush(draft)
            draft.rename(draft.with_name(PLANS))
            flush(draft.parent, self.path, self.path.parent)
        except OSError as error:
            raise ZetaError(f"Cannot record the plan in {self.path}: {error.strerror}.") from None

    def _robot_folders(self) -> list[Path]:
        return sorted(file.parent for file in self.path.glob(f"*/{PLANS}")) if self.name else []

    def _plans(self, robot: str) -> list[Campaign]:
        history = read_history(self.path / robot)
        return [entry.plan for entry in history.plans] if history else []

    def _session_folders(self, robot: str, task: str) -> list[Path]:
        places = _places([*self._plans(robot), self.plan])
        return [self.path / robot / task / f"policy_{place + 1}" for place in places]

    def _progress(self, robot: str, task: str) -> Progress:
        planned, folders = self.plan.trials, []
        with suppress(ZetaError):
            own = robot == self.robot
            folders = self.session_folders(task) if own else self._session_folders(robot, task)
        if not (tallies := self._tallies(folders)) or len(tallies) < len(folders):
            return Progress(robot, task, 0, planned, planned)
        cap = first_cap(tally.info for tally in tallies)
        scenes, needed = self.plan.progress([tally.scores for tally in tallies], cap)
        if needed == planned:
            return Progress(robot, task, scenes, needed, planned)
        better = max(tallies, key=lambda it: sum(it.scores[n + 1] for n in range(needed)))
        return Progress(robot, task, scenes, needed, planned, better.info.policy)

    def _tallies(self, folders: Iterable[Path]) -> list[Tally]:
        """Of those that can be read, and have this campaign's scenes."""
        found = []
        for folder in folders:
            with suppress(ZetaError):
                found.append(read_tally(folder))
        ours = self.platform, self.plan.seed
        return [it for it in found if (it.info.platform, it.info.seed) == ours]

    def _scored(self) -> int:
        return sum(len(it.scores) for it in self._tallies(find_sessions(self._robot_folders())))


def _places(plans: Sequence[Campaign]) -> list[int]:
    """A policy keeps its folder, whichever others were added or dropped since.

    An entry that was only spelt anew, as when a server moved, keeps its folder too. Its session
    then holds it to the same card.
    """
    known: dict[str, int] = {}
    before: tuple[str, ...] = ()
    for plan in plans:
        now = plan.policies
        if len(before) == len(now):
            for old, new in zip(before, now, strict=True):
                if old not in now and new not in known:
                    known[new] = known.pop(old)
        for policy in now:
            known.setdefault(policy, len(known))
        before = now
    return [known[policy] for policy in before]
