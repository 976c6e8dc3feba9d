"""Scores checkpoints in a worker, which keeps its last scene: building one outlasts a trial."""

from pathlib import Path

from zeta_ros.evaluation.task import load_task
from zeta_ros.interface.card import PolicyCard
from zeta_ros.learning.policy import LocalPolicy
from zeta_ros.learning.study.stages import Rollouts
from zeta_ros.learning.study.store import Scores
from zeta_ros.learning.trials import Trials
from zeta_ros.policy.base import Policy


class _SharedTrials(Trials):
    def hand_to(self, policy: Policy, step_limit: int) -> PolicyCard:
        world = self._world
        world.task = world.task.model_copy(update={"step_limit": step_limit})
        self._policy, self._card = policy, policy.prepare(world.task.instruction)
        return self._card


_kept: dict[tuple[str, str], _SharedTrials] = {}


def scores(stage: Rollouts, checkpoint: Path) -> Scores:
    policy, scene = LocalPolicy(str(checkpoint)), (stage.robot, stage.task)
    if scene not in _kept:
        forget_scene()
        _kept[scene] = _SharedTrials(*scene, policy)
    trials, task = _kept[scene], load_task(stage.task)
    card = trials.hand_to(policy, stage.step_limit)
    values = tuple(trials.score(task.scene(stage.seed, number)) for number in stage.trials)
    return Scores(values=values, protocol=card.protocol(*scene), checkpoint=card.checkpoint)


def forget_scene() -> None:
    while _kept:
        _kept.popitem()[1].close()
