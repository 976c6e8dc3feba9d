"""Scores a policy on the twin, without ROS. The policy sees only what a request holds."""

import numpy as np

from zeta_ros.control.status import Phase
from zeta_ros.evaluation.task import Scene
from zeta_ros.interface.observation import EefState, Observation, StepHistory
from zeta_ros.policy.base import Policy
from zeta_ros.twin.rollout import Rollout
from zeta_ros.twin.views import PolicyViews


class Trials:
    def __init__(
        self, embodiment: str, task: str, policy: Policy, step_limit: int | None = None
    ) -> None:
        self._rollout = Rollout(embodiment, task, self._on_step, calibrated=False)
        self._rollout.use_true_base()
        self._world, self._policy = self._rollout.world, policy
        self._step_limit = step_limit
        self.card = policy.prepare(self._world.task.instruction)
        self._views = PolicyViews(self._world)

    def score(self, scene: Scene, blank: bool = False) -> float:
        """With `blank`, both images are black: a policy that then succeeds does not look."""
        rollout = self._rollout
        rollout.start(scene, self._step_limit)
        while rollout.controller.status.phase is Phase.WAITING and self._world.score < 1:
            rows = self._policy.infer(self._observe(blank))
            rollout.execute(rows, self.card.action, self.card.rate_hz)
        return self._world.score

    def close(self) -> None:
        self._views.close()

    def _on_step(self, step: int, state: EefState, _: bool) -> None:
        if step == 0:
            self._history = StepHistory(state)
        self._history.add(state)
        self._state = state

    def _observe(self, blank: bool) -> Observation:
        third, wrist = self._views.images()
        if blank:
            third = wrist = np.zeros_like(third)
        state = self.card.state.to_rows(self._history.seen_from(self._state))
        return Observation(self._state.stamp_ns, self._world.task.instruction, third, wrist, state)
