"""What a policy would be asked while the expert drives, so that both robots do the same."""

from collections.abc import Iterator
from contextlib import closing

from zeta_ros.control.status import Phase
from zeta_ros.interface.observation import EefState, Observation, StepHistory
from zeta_ros.interface.representation import StateEncoding
from zeta_ros.twin.reference import scripted_rows
from zeta_ros.twin.rollout import Rollout
from zeta_ros.twin.tasks import twin_task
from zeta_ros.twin.views import PolicyViews

_STRIDE = 4


def expert_requests(
    embodiment: str, task: str, scenes: int, encoding: StateEncoding
) -> Iterator[list[Observation]]:
    """For each of an evaluation's first scenes, a request at every fourth step."""
    states: list[EefState] = []
    run: list[Observation] = []

    def on_step(step: int, state: EefState, _: bool) -> None:
        states.append(state)
        if step % _STRIDE == 0:
            history = StepHistory(states[0])
            for each in states:
                history.add(each)
            third, wrist = views.images()
            rows = encoding.to_rows(history.seen_from(state))
            run.append(Observation(state.stamp_ns, world.task.instruction, third, wrist, rows))

    rollout, rules = Rollout(embodiment, task, on_step, calibrated=False), twin_task(task)
    rollout.use_true_base()
    world = rollout.world
    with closing(PolicyViews(world)) as views:
        for number in range(1, scenes + 1):
            states, run = [], []
            rollout.start(world.task.scene(0, number))
            while rollout.controller.status.phase is Phase.WAITING and world.score < 1:
                rollout.execute(scripted_rows(rules, world.truth(), states[-1].opening))
            yield run
