"""Scores a checkpoint on the scenes of one stage."""

from contextlib import closing
from pathlib import Path

from zeta_ros.evaluation.task import load_task
from zeta_ros.learning.policy import LocalPolicy
from zeta_ros.learning.study.stages import Rollouts
from zeta_ros.learning.study.store import Scores
from zeta_ros.learning.trials import Trials
from zeta_ros.policy.base import Policy


class _LimitedTrials(Trials):
    def __init__(self, stage: Rollouts, policy: Policy) -> None:
        super().__init__(stage.robot, stage.task, policy)
        self._world.task = self._world.task.model_copy(update={"step_limit": stage.step_limit})
        self.card = self._card


def scores(stage: Rollouts, checkpoint: Path) -> Scores:
    with closing(_LimitedTrials(stage, LocalPolicy(str(checkpoint)))) as trials:
        scenes = (load_task(stage.task).scene(stage.seed, number) for number in stage.trials)
        return Scores(
            values=tuple(map(trials.score, scenes)),
            protocol=trials.card.protocol(stage.robot, stage.task),
            checkpoint=trials.card.checkpoint,
        )
