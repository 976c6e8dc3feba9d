"""The sessions of one robot and task, one for each policy: begins them, or resumes them."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.blinding import Blinding
from zeta_ros.evaluation.campaign_folder import CampaignFolder
from zeta_ros.evaluation.database import FILE_NAME
from zeta_ros.evaluation.ending import Ending
from zeta_ros.evaluation.store import SessionStore
from zeta_ros.evaluation.task import Task, identity
from zeta_ros.evaluation.trial import SessionInfo, files_of, first_cap
from zeta_ros.interface.card import PolicyCard, canonical
from zeta_ros.interface.cause import Code
from zeta_ros.robot.embodiment import Parts, load_embodiment
from zeta_ros.robot.pool import is_generated
from zeta_ros.schema import validate


class TaskSessions:
    """`facts` are the fields of `SessionInfo` that neither the plan nor a policy gives.

    `stores` has the sessions that have begun, by the policy's place in the plan.
    """

    def __init__(
        self, campaign: CampaignFolder, name: str, task: Task, facts: Mapping[str, Any]
    ) -> None:
        self.name, self.task, self._campaign = name, task, campaign
        self._folder, self._folders = campaign.task_folder(name), campaign.session_folders(name)
        self.stores: dict[int, SessionStore] = {}
        plan, found = campaign.plan, self._found(self._folders)
        self._blinding = None
        if found and self._folders != [self._folder]:
            # A campaign file may change its policies, since that is recorded.
            self._blinding = Blinding.resume(self._folder, None if campaign.name else plan.policies)
        elif self._folders != [self._folder]:
            self._blinding = Blinding.new(self._folder, plan.policies)
        self._facts = {
            **facts,
            "embodiment": campaign.robot,
            "platform": campaign.platform,
            "task": name,
            "task_definition": task.model_dump(mode="json"),
            "seed": plan.seed,
            "trials": plan.trials,
            "comparison": self._blinding.name if self._blinding and plan.hides_policies else None,
        }
        self._resumed = bool(found)
        self._to_resume = [n for n, folder in enumerate(self._folders) if folder in found]

    @property
    def cap(self) -> int | None:
        return first_cap(store.info for store in self.stores.values())

    def order(self, number: int) -> list[int]:
        """The policies' turns on this scene."""
        return self._blinding.order(number, len(self._folders)) if self._blinding else [0]

    def record(self, choice: int, number: int, attempt: int) -> Path:
        """An attempt's files have this path, and a suffix."""
        return self._folders[choice] / f"trial_{number:02}_attempt_{attempt}"

    def resume(self) -> None:
        """Opens the sessions that are there. A trial that a crash cut short becomes void."""
        for choice in self._to_resume:
            store = self.stores[choice] = SessionStore.open(self._folders[choice])
            self._hold_to_facts(store)
            for trial in store.trials():
                if trial.cause is None:
                    files = files_of(self.record(choice, trial.number, trial.attempt))
                    store.end_trial(trial.attempt, Ending(Code.INTERRUPTED(), files))

    def follow_plan(self) -> None:
        for store in self.stores.values():
            if store.info.trials != self._campaign.plan.trials:
                store.replan(trials=self._campaign.plan.trials)

    def begin(self, cards: Mapping[int, PolicyCard], calibration: dict[str, Any] | None) -> None:
        """Begins those of these policies' sessions that have not begun."""
        if not (self.stores or self._resumed):
            self._found([])
            if self._blinding:
                self._blinding.save(self._folder)
        for store in self.stores.values():
            # A report must not call a session blind that goes on in the open.
            if store.info.comparison and not self._campaign.plan.blind:
                store.replan(comparison=None)
        for choice in sorted(cards.keys() - self.stores.keys()):
            card = cards[choice]
            # A report would pool two policies of one name.
            taken = card.name in (store.info.policy for store in self.stores.values())
            name = f"{card.name[:190]} #{choice + 1}" if taken else card.name
            facts = self._facts | {"policy": name, "card": card, "calibration": calibration}
            facts["robots"] = _robots(self._campaign.robot, card)
            facts["trial_cap"] = self._campaign.plan.trials if self._campaign.name else None
            info = validate(SessionInfo, facts, "The session")
            self.stores[choice] = SessionStore.create(self._folders[choice], info)

    def _found(self, expected: list[Path]) -> set[Path]:
        files = (*self._folder.glob(FILE_NAME), *self._folder.glob(f"*/{FILE_NAME}"))
        found = {file.parent for file in files}
        # A campaign keeps the sessions of a policy that it has dropped.
        if (strangers := found - set(expected)) and not self._campaign.name:
            raise ZetaError(
                f"{self._folder} holds other sessions ({min(strangers)}). Choose another."
            )
        return found

    def _hold_to_facts(self, store: SessionStore) -> None:
        # A campaign's record has the changes to these.
        free = ("trials", "comparison") if self._campaign.name else ()
        for key, wanted in self._facts.items():
            stored = getattr(store.info, key)
            if key == "execution":  # A setting that is newer than the session was not yet a choice.
                wanted = {name: value for name, value in wanted.items() if name in stored}
            if key == "task_definition":
                if "assets_digest" not in stored:  # The session is older than this record.
                    wanted = wanted | {"assets_digest": None}
                stored, wanted = (
                    identity(it, store.info.platform == "twin") for it in (stored, wanted)
                )
            if stored != wanted and key not in free:
                raise ZetaError(
                    f"The session in {store.folder} has another {key.replace('_', ' ')} "
                    f"({_differing(stored, wanted)}). Launch as before, or choose another folder."
                )


def _differing(stored: Any, wanted: Any) -> Any:
    """Of a long record, only what it has otherwise."""
    if not isinstance(stored, dict):
        return stored
    return {key: stored.get(key) for key in stored | wanted if stored.get(key) != wanted.get(key)}


def _robots(embodiment: str, card: PolicyCard) -> dict[str, Parts]:
    """With these, a report needs none of the lab's robot files."""
    trained_on = (*(card.pretrain_embodiments or ()), *(card.posttrain_embodiments or ()))
    robots = {}
    for name in map(canonical, (embodiment, *trained_on)):
        if not is_generated(name):
            with suppress(ZetaError):  # A card may name a dataset, or another lab's robot.
                robots[name] = load_embodiment(name).parts
    return robots
