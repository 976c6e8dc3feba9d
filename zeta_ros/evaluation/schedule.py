"""One robot's part of a campaign: the order of its trials, and which of them comes next."""

import os
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.blinding import HIDDEN, REVEALING
from zeta_ros.evaluation.campaign_folder import CampaignFolder
from zeta_ros.evaluation.store import SessionStore
from zeta_ros.evaluation.task import Task
from zeta_ros.evaluation.task_sessions import TaskSessions
from zeta_ros.evaluation.trial import CAUSE_CODE, Status, Trial
from zeta_ros.interface.card import PolicyCard
from zeta_ros.interface.cause import Code, Failure

MIN_FREE_MB = 500


@dataclass(frozen=True)
class Slot:
    """One policy on one scene. `part` counts the tasks, and `choice` the policies, as planned.

    `turn` counts the scene's trials as they are run, and is all that an evaluator may see.
    """

    number: int
    turn: int
    choice: int
    part: int


class Schedule:
    """Goes task by task and scene by scene, and gives every policy a turn on each scene.

    `tasks` are the plan's. `facts` go into every session: see `TaskSessions`.
    """

    def __init__(
        self, campaign: CampaignFolder, tasks: Sequence[Task], facts: Mapping[str, Any]
    ) -> None:
        self.campaign, self.plan, self.folder = campaign, campaign.plan, campaign.path
        self.turns = max(len(self.plan.policies), 1)
        self._free_mb()
        self.parts = [
            TaskSessions(campaign, name, task, facts)
            for name, task in zip(self.plan.task_names, tasks, strict=True)
        ]
        self.slots = [
            Slot(number, turn, choice, part)
            for part, sessions in enumerate(self.parts)
            for number in range(1, self.plan.trials + 1)
            for turn, choice in enumerate(sessions.order(number), 1)
        ]
        self._places = {(it.part, it.choice, it.number): n for n, it in enumerate(self.slots)}
        self._attempts: dict[Slot, list[Trial]] = {}
        # Kept up to date, so that a trial costs no more in a long session than in a short one.
        self._scores: dict[Slot, float] = {}
        self._needed = [self.plan.trials] * len(self.parts)
        self._unscored: list[Slot] = []
        self._settled_up_to = 0
        self._current: Slot | None = self.slots[0]
        # Whether a blind campaign has ever been complete. A later void cannot make it blind again.
        self.revealed = False
        try:
            self._resume()
        except ZetaError:
            self.close()
            raise

    @property
    def stores(self) -> list[SessionStore]:
        """The sessions that have begun."""
        return [part.stores[n] for part in self.parts for n in sorted(part.stores)]

    @property
    def blind(self) -> bool:
        """Whether names are hidden, which they are until the last score on the last robot."""
        return self.plan.hides_policies and not self.revealed

    def shown_error(self, error: ZetaError) -> str:
        """The error's message, as the evaluator may see it."""
        names_policy = isinstance(error, Failure) and error.cause.code in REVEALING
        return HIDDEN if names_policy and self.blind else str(error)

    def shown(self, trial: Trial, text: str) -> str:
        """The trial's cause, or the reason for a verdict, as the evaluator may see it."""
        # A void of 0.2.0 has no code, and may be of that kind.
        unknown = str(Code.POLICY_FAILED) if trial.status is Status.VOID else None
        names_policy = trial.details.get(CAUSE_CODE, unknown) in set(map(str, REVEALING))
        return HIDDEN if names_policy and text == trial.cause and self.blind else text

    def slot(self, part: int, number: int, turn: int) -> Slot | None:
        places = (self._places.get((part, choice, number)) for choice in range(self.turns))
        slots = (self.slots[place] for place in places if place is not None)
        return next((slot for slot in slots if slot.turn == turn), None)

    def store(self, slot: Slot) -> SessionStore:
        return self.parts[slot.part].stores[slot.choice]

    def attempts(self, slot: Slot) -> list[Trial]:
        """All but the last are void. Their scenes and nested details are only in the store."""
        return self._attempts.get(slot, [])

    def trial(self, slot: Slot) -> Trial | None:
        """The slot's latest attempt."""
        return next(reversed(self.attempts(slot)), None)

    def status(self, slot: Slot) -> Status | None:
        trial = self.trial(slot)
        return trial.status if trial else None

    def scores(self, part: int) -> list[dict[int, float]]:
        """Each policy's, by the scene's number."""
        return self._by_policy(self._scores, part)

    def current(self) -> Slot | None:
        """The slot that runs or awaits its score, else the first to be run; None at the end."""
        return self._current

    def record(self, slot: Slot, attempt: int) -> Path:
        """An attempt's files have this path, and a suffix."""
        return self.parts[slot.part].record(slot.choice, slot.number, attempt)

    def check_room(self) -> None:
        if (free := self._free_mb()) < MIN_FREE_MB:
            raise ZetaError(
                f"The disk of {self.folder} has {free} MB free, and a trial needs {MIN_FREE_MB}. "
                "Make room, and start again."
            )

    def cards_wanted(self, slot: Slot) -> list[int]:
        """The slot's own policy comes last.

        A task's sessions begin together, so that no server can take another's place.
        """
        others = set(range(self.turns)) - set(self.parts[slot.part].stores) - {slot.choice}
        return [*sorted(others), slot.choice]

    def check_cards(self, cards: Mapping[int, PolicyCard]) -> None:
        """Holds each policy to the card that it first had, in whichever task."""
        for part in self.parts:
            for choice in cards.keys() & part.stores.keys():
                if keys := cards[choice].differences(part.stores[choice].info.card):
                    what = "card or code" if self.blind else " and its ".join(keys)
                    raise ZetaError(
                        f"A policy is not the one that this session began with: its {what} "
                        "changed. Use that policy again, or start a new session in another folder."
                    )

    def admit(
        self, slot: Slot, cards: Mapping[int, PolicyCard], calibration: dict[str, Any] | None
    ) -> None:
        """Before the slot's trial. The first fixes the plan, and begins its task's sessions."""
        self.check_cards(cards)
        if not self.stores:
            self.campaign.record()
        self.parts[slot.part].begin(cards, calibration)

    def refresh(self, slot: Slot) -> None:
        """Takes in what was written of this slot."""
        self._take_in(slot.part, slot.choice, self.store(slot).trials(slot.number))
        if self._current is None and self.blind:
            self.revealed = self.campaign.done_elsewhere()

    def close(self) -> None:
        for store in self.stores:
            store.close()

    def _resume(self) -> None:
        for part in self.parts:
            part.resume()
        self.campaign.check()
        self.campaign.record_change()
        for index, part in enumerate(self.parts):
            part.follow_plan()
            for choice, store in part.stores.items():
                self._take_in(index, choice, store.trials())
        self.revealed = self.blind and self._was_complete() and self.campaign.done_elsewhere()

    def _take_in(self, part: int, choice: int, trials: Iterable[Trial]) -> None:
        attempts: dict[Slot, list[Trial]] = {}
        # A void or a correction may have reopened an earlier slot.
        place = self._settled_up_to
        for trial in trials:
            own = self._places[part, choice, trial.number]
            attempts.setdefault(self.slots[own], []).append(_brief(trial))
            place = min(place, own)
        self._attempts.update(attempts)
        for slot, (*_, latest) in attempts.items():
            if latest.score is None:
                self._scores.pop(slot, None)
            else:
                self._scores[slot] = latest.score
        if self.plan.stop_early:
            self._needed[part] = self.plan.scenes_needed(self.scores(part), self.parts[part].cap)
        touched = dict.fromkeys([*self._unscored, *attempts])
        self._unscored = [slot for slot in touched if self.status(slot) is Status.UNSCORED]
        while place < len(self.slots) and self._settled(self.slots[place]):
            place += 1
        self._settled_up_to = place
        self._current = next(iter(self._unscored + self.slots[place : place + 1]), None)

    def _settled(self, slot: Slot) -> bool:
        return slot in self._scores or slot.number > self._needed[slot.part]

    def _by_policy(self, scores: Mapping[Slot, float], part: int) -> list[dict[int, float]]:
        found: list[dict[int, float]] = [{} for _ in range(self.turns)]
        for slot, score in scores.items():
            if slot.part == part:
                found[slot.choice][slot.number] = score
        return found

    def _was_complete(self) -> bool:
        """Plays the record through, for a moment at which no score was wanting."""
        verdicts = [
            (verdict, slot)
            for slot, trials in self._attempts.items()
            for trial in trials
            for verdict in trial.history
            if verdict.kind in ("score", "void")
        ]
        scores: dict[Slot, float] = {}
        for verdict, slot in sorted(verdicts, key=lambda entry: entry[0].time):
            # Only a change to a score that was given can have undone that.
            if slot in scores and self._complete(scores):
                return True
            scores.pop(slot, None)
            if verdict.score is not None:
                scores[slot] = verdict.score
        return self._current is None

    def _complete(self, scores: Mapping[Slot, float]) -> bool:
        counts = (
            self.plan.progress(self._by_policy(scores, index), part.cap)
            for index, part in enumerate(self.parts)
        )
        return all(scenes == needed for scenes, needed in counts)

    def _free_mb(self) -> int:
        """The folder itself is made with the first trial."""
        there = next(path for path in (self.folder, *self.folder.parents) if path.exists())
        if not (there.is_dir() and os.access(there, os.W_OK)):
            raise ZetaError(f"Cannot write the session: {there} is not a writable folder.")
        return shutil.disk_usage(there).free // 10**6


def _brief(trial: Trial) -> Trial:
    """Every attempt stays in memory, and its calibration alone has some 200 values."""
    details = {key: value for key, value in trial.details.items() if not isinstance(value, dict)}
    return replace(trial, scene={}, details=details)
