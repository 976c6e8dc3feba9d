"""The policy node: asks a policy for a chunk whenever the bridge wants one."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
from diagnostic_msgs.msg import DiagnosticStatus
from diagnostic_msgs.srv import SelfTest

from zeta_ros.bringup.policies import admitted, open_policy, stays_warm, workcell
from zeta_ros.drivers.cameras.base import LONGEST_GAP_SECONDS
from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.blinding import HIDDEN, REVEALING
from zeta_ros.interface.cause import Blame, Cause, Code, Failure
from zeta_ros.interface.observation import Snapshot
from zeta_ros.interface.status import Phase
from zeta_ros.policy.asking import PreparedPolicy
from zeta_ros.policy.base import Endpoint, Policy
from zeta_ros.policy.warming import TrialSetup, Warmer
from zeta_ros.ros import chunks, messages, topics
from zeta_ros.ros.current_task import CurrentTask
from zeta_ros.ros.ground_truth import GroundTruth
from zeta_ros.ros.node import BEAT_SECONDS, ZetaNode
from zeta_ros.ros.observer import Observer
from zeta_ros.ros.services import add_trigger
from zeta_ros.ros.watchdog import Watchdog
from zeta_ros.twin.reference import ReferencePolicy


class PolicyNode(ZetaNode):
    """Takes an observation from the `Observer`, and publishes the policy's answer on `chunk`."""

    def __init__(self) -> None:
        super().__init__("policy")
        cv2.setNumThreads(1)  # Waking its other threads takes longer than they save on a crop.
        self._current = CurrentTask(self, self._change_task)
        self._prompt, self._blind = self._current.task.instruction, self.settings.blind
        self._truth: GroundTruth | None = None
        self._chunks = topics.CHUNK.publisher(self)
        patience = max(self.deployment.patience, LONGEST_GAP_SECONDS)
        self._watchdog = Watchdog(self, patience, self._on_silent_camera)
        self._observer = Observer(
            self, self._ask_if_due, self._watchdog.feed, self.deployment.cameras
        )
        self._policies = [self._open(name) for name in self.settings.policies]
        self._ready: PreparedPolicy | None = None
        self._scripted = False
        self._worker, self._warmer = ThreadPoolExecutor(1), Warmer()
        self._in_trial = False
        self._waiting_since: float | None = None
        topics.BRIDGE_STATE.subscribe(self, self._on_bridge)
        self.every(BEAT_SECONDS, self._check_delay)
        self.every(BEAT_SECONDS, self._check_server)
        self.declare_parameter("choice", 0)
        self.declare_parameter("scene", 1)
        self.create_service(SelfTest, "~/prepare", self._on_prepare)
        add_trigger(self, "~/warm_up", self._warm_up_ahead)

    # From an observation to a chunk.

    def _ask_if_due(self) -> None:
        if (stamp_ns := self._observer.stamp_ns()) is None:
            return
        if self._ready is None:
            self._observer.due_ns = None
            self.halt(Code.NOT_PREPARED())
            return
        if self._scripted and self._truth is not None and stamp_ns not in self._truth:
            return
        try:
            seen = self._observer.take(stamp_ns, self._prompt)
        except ZetaError as error:
            self.halt(Code.CAMERA_FAILED(error))
        else:
            self._worker.submit(self._ask, self._ready, seen)

    def _ask(self, ready: PreparedPolicy, seen: Snapshot) -> None:
        try:
            chunk = ready.ask(seen)
        except Failure as failure:
            if ready is self._ready:  # Otherwise that trial is over, and the next is not to blame.
                self._halt_blindly(failure.cause)
        else:
            self._chunks.publish(chunks.write(chunk, self._observer.base_frame))

    # Before a trial.

    def _open(self, name: str) -> Endpoint | Policy:
        if name != "reference":
            return open_policy(name, self.settings)
        return self._script(self._current.file)

    def _script(self, task: str) -> ReferencePolicy:
        self._truth = self._truth or GroundTruth(self, self._ask_if_due)
        return ReferencePolicy(task, self._truth.at)

    def _change_task(self, task: str) -> None:
        if self._in_trial:
            raise ZetaError("A trial is running.")
        self._ready = None
        self._policies = [
            self._script(task) if isinstance(it, ReferencePolicy) else it for it in self._policies
        ]

    def _on_prepare(self, _: SelfTest.Request, response: SelfTest.Response) -> SelfTest.Response:
        """Replies with the policy's card, or with why no trial can run."""
        self._ready = self._observer.due_ns = None
        try:
            self._ready = self._prepare()
            response.passed, response.status = b"\1", [messages.card(self._ready.card)]
        except ZetaError as error:
            cause = error.cause if isinstance(error, Failure) else Code.NOT_READY(error)
            response.status = [messages.cause("policy", cause)]
        return response

    def _warm_up_ahead(self) -> None:
        """Replies at once, since the node's heartbeat must go on while the arm is reset."""
        setup = self._setup()
        if self._ready is None and stays_warm(self.settings.policies[self._choice()]):
            self._worker.submit(self._warmer.warm_up_ahead, setup)

    def _choice(self) -> int:
        if not 0 <= (choice := self.get_parameter("choice").value) < len(self._policies):
            raise ZetaError("No policy was given. Launch with policy:=.")
        return int(choice)

    def _setup(self) -> TrialSetup:
        """For the trial that the parameters name."""
        if self._in_trial:
            raise ZetaError("A trial is running.")
        policy, task = self._policies[self._choice()], self._current.task
        prompt = task.instruction_for(self.get_parameter("scene").value)
        cell = workcell(self.deployment)
        return TrialSetup(policy, cell, prompt, task.start_pose.pose, task.seconds)

    def _prepare(self) -> PreparedPolicy:
        """Connects, warms up, and checks the reply and the cameras."""
        blame, problem = self.health()
        if blame:
            raise ZetaError(problem)
        setup = self._setup()
        self._scripted, self._prompt = isinstance(setup.policy, ReferencePolicy), setup.prompt
        ready = self._worker.submit(self._warmer.prepared, setup).result()
        admitted(ready.card, self.settings)
        self._observer.cameras.want(ready.codec.convention.pictures)
        return ready

    # Faults.

    def _on_bridge(self, message: DiagnosticStatus) -> None:
        phase = messages.read_bridge_state(message).phase
        if self._in_trial and not phase.in_trial:
            self._ready = self._observer.due_ns = None
        self._in_trial = phase.in_trial
        self._waiting_since = time.monotonic() if phase is Phase.WAITING else None

    def _check_delay(self) -> None:
        limit = self.settings.policy_timeout + self.deployment.patience
        if self._waiting_since is not None and time.monotonic() - self._waiting_since > limit:
            self._waiting_since, asked = None, self._observer.due_ns is None
            self.halt(Code.POLICY_SLOW(limit) if asked else Code.UNMATCHED_IMAGES())

    def _check_server(self) -> None:
        """While a chunk is awaited, the request itself fails, and knows more of the cause."""
        executing = self._in_trial and self._waiting_since is None
        if executing and self._ready and (problem := self._ready.endpoint.lost()):
            self._halt_blindly(Code.POLICY_FAILED(problem))

    def _on_silent_camera(self, camera: str) -> None:
        if self._in_trial:
            self.halt(Code.CAMERA_STOPPED(camera))

    def _halt_blindly(self, cause: Cause) -> None:
        """The bridge repeats a cause to all, so in a comparison only the record gets its words."""
        if cause.code in REVEALING and self._blind:
            self.halt(replace(cause, text=HIDDEN), hidden=cause.text)
        else:
            self.halt(cause)

    def health(self) -> tuple[Blame, str]:
        for camera in filter(self._watchdog.silent, self.deployment.cameras):
            return Blame.RIG, f"The {camera} camera sends no images."
        return super().health()

    def finish(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)
        for policy in self._policies:
            policy.close()
