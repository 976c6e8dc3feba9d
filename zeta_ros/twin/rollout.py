"""The twin and the bridge's controller in one process, without ROS."""

from collections.abc import Callable

from zeta_ros.calibration.records import twin_records
from zeta_ros.control.controller import Controller
from zeta_ros.control.status import Phase
from zeta_ros.evaluation.task import Scene
from zeta_ros.interface.chunk import Chunk
from zeta_ros.interface.observation import EefState
from zeta_ros.interface.pose import Array, Pose, inverse
from zeta_ros.interface.representation import ActionEncoding
from zeta_ros.robot.kinematics import Kinematics
from zeta_ros.robot.limits import SafetyLimits
from zeta_ros.twin.mounting import BASE
from zeta_ros.twin.randomisation.variation import Variation
from zeta_ros.twin.world import FINE, Steps, World


class Rollout:
    def __init__(
        self,
        embodiment: str,
        task: str,
        on_step: Callable[[int, EefState, bool], None] = lambda *_: None,
        calibrated: bool = True,
        steps: Steps = FINE,
    ) -> None:
        """With `calibrated`, control takes the twin's calibration or, lacking one, the truth."""
        self.world = World(embodiment, task, steps)
        self.controller = Controller(Kinematics(self.world.robot), SafetyLimits(), on_step)
        if calibrated and (found := twin_records(embodiment).find()):
            self.use(found[1].solution.base_T_task.pose)
        elif calibrated:
            self.use_true_base()

    def use(self, base_T_task: Pose) -> None:
        self.controller.set_task_frame(base_T_task)
        self.world.start_by(base_T_task)

    def use_true_base(self) -> None:
        """So that no calibration on this computer changes a dataset or a study's score."""
        self.use(inverse(self.world.mounts[BASE]))

    def vary(self, variation: Variation) -> None:
        self._halt()
        self.world.build(variation)
        self.controller.set_task_frame(inverse(self.world.mounts[BASE]))

    def start(self, scene: Scene, step_limit: int | None = None) -> None:
        task = self.world.task
        self._halt()
        self.world.reset(scene)
        self.controller.measure(self.world.measure())
        self.controller.arm(task.start_pose.pose)
        self.controller.start(task.start_pose.pose, step_limit or task.step_limit)

    def execute(
        self, rows: Array, encoding: ActionEncoding = ActionEncoding.EEF_DELTA, rate_hz: float = 10
    ) -> None:
        self.controller.accept(Chunk(self.world.stamp_ns, rows, encoding, 1 / rate_hz))
        self.run_to_rest()

    def run_to_rest(self) -> None:
        while command := self.controller.command():
            self.world.step(command)
            self.controller.measure(self.world.measure())

    def trial(self, scene: Scene, policy: Callable[[World], Array]) -> float:
        self.start(scene)
        while self.controller.status.phase is Phase.WAITING and self.world.score < 1:
            self.execute(policy(self.world))
        return self.world.score

    def _halt(self) -> None:
        self.controller.stop("A new trial begins.", brake=False)
        self.controller.clear()
