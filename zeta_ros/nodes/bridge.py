"""The bridge: chunks in, and one joint command out for each joint state while the arm moves."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool

from zeta_ros.bringup.description import partners
from zeta_ros.control import moves
from zeta_ros.control.controller import Controller, Pace, continues
from zeta_ros.errors import ZetaError
from zeta_ros.interface.cause import Blame, Cause, Code
from zeta_ros.interface.chunk import BadChunk
from zeta_ros.interface.pose import Pose
from zeta_ros.interface.status import Phase
from zeta_ros.robot.kinematics import Kinematics
from zeta_ros.ros import chunks, joints, messages, topics
from zeta_ros.ros.bridge_reports import BridgeReports
from zeta_ros.ros.calibration_moves import CalibrationMoves
from zeta_ros.ros.current_task import CurrentTask
from zeta_ros.ros.node import BEAT_SECONDS, ZetaNode
from zeta_ros.ros.services import add_trigger
from zeta_ros.ros.watchdog import PauseMeter, Watchdog

_ARM, _NO_STATES = "arm", "The arm sends no joint states."
_DEMONSTRATION_SECONDS = 600
# While the arm rests, a shorter pause of this process does no harm.
_HARMLESS_PAUSE_SECONDS = 0.5
# After a break, the states and requests that had queued up are worked off in this time.
_BACKLOG_SECONDS = 0.25


class BridgeNode(ZetaNode):
    """Puts the `Controller`, which holds every rule of motion, behind topics and services."""

    def __init__(self) -> None:
        super().__init__("bridge")
        settings, limits = self.settings, self.deployment.limits
        self._robot, self._current = self.deployment.robot, CurrentTask(self, self._require_rest)
        self._reports = BridgeReports(self, self._robot)
        pace = Pace(settings.overlap, settings.policy_timeout + 1, settings.teleoperated)
        self._controller = Controller(Kinematics(self._robot), limits, self._reports.step, pace)
        self._partners = partners(settings)
        self._uncalibrated = self._robot_fault = ""
        self._reload()

        self._last_command: JointState | None = None
        self._exiting = self._fingers_moving = False
        self._pauses, self._current_from = PauseMeter(), 0.0
        self._watchdog = Watchdog(self, self.deployment.patience, self._on_silence)
        self._watchdog.hear_heartbeats()
        self._commands = topics.ROBOT_COMMANDS.publisher(self)
        topics.CHUNK.subscribe(self, self._on_chunk, raw=True)
        topics.ROBOT_STATES.subscribe(self, self._on_joints)
        topics.FINGERS_MOVING.subscribe(self, self._on_fingers)
        topics.ROBOT_FAULT.subscribe(self, self._on_robot_fault)
        topics.HALT.subscribe(self, self._on_halt)
        self.every(BEAT_SECONDS, self._stop_if_exiting)
        self.every(BEAT_SECONDS, self._notice_pause)
        self._offer_services()
        self._reports.status(self._controller.status)
        if not settings.twin:
            # Otherwise the nodes that a tick's messages wake interrupt it.
            with suppress(PermissionError):
                os.sched_setscheduler(0, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(10))

    # From a chunk to joint commands.

    def _on_chunk(self, data: bytes) -> None:
        try:
            self._controller.expect(chunks.stamp_ns(data))
            self._controller.accept(chunks.read(data, self._robot.base_frame))
        except BadChunk as error:
            self._stop(Code.BAD_CHUNK(error))
        except ZetaError as error:
            self.get_logger().warning(f"Refused a chunk: {error}.", throttle_duration_sec=1.0)
        else:
            if self._last_command is None:
                self._command()
            # Otherwise the next joint state tells, so that its listeners do not delay the driver.
            if self._last_command is None:
                self._reports.status(self._controller.status)

    def _on_joints(self, message: JointState) -> None:
        try:
            measured = joints.read_measurement(self._robot, message)
        except ZetaError as error:
            self._let_go(Code.DEVICE(error))
            return
        self._watchdog.feed(_ARM)
        before = self._controller.measured
        if before and before.stamp_ns == measured.stamp_ns and self._last_command is not None:
            # A slow arm repeats its state, and so does a twin until it hears the answer.
            self._commands.publish(self._last_command)
            return
        if before and not continues(before, measured):
            self._current_from = time.monotonic() + _BACKLOG_SECONDS
        state = self._controller.measure(replace(measured, fingers_moving=self._fingers_moving))
        self._command()
        self._reports.measurement(measured, state, self._controller.chunk_running)
        self._reports.status(self._controller.status)

    def _command(self) -> None:
        self._notice_pause()
        command, measured = self._controller.command(), self._controller.measured
        self._last_command = None
        if command is not None and measured is not None:
            self._last_command = joints.command(self._robot, measured.stamp_ns, command)
            self._commands.publish(self._last_command)

    def _carry_on(self) -> None:
        """Follows a change of plan. In motion, the next joint state is about to do that."""
        if self._last_command is None:
            self._command()
        self._reports.status(self._controller.status)

    def _on_fingers(self, message: Bool) -> None:
        self._fingers_moving = message.data

    # What a person may ask for.

    def _offer_services(self) -> None:
        controller, start_pose = self._controller, self._start_pose
        motions: dict[str, Callable[[], None]] = {
            "arm": lambda: controller.arm(start_pose()),
            "start": self._start,
            "reset": lambda: moves.reset(controller, start_pose()),
            "release": partial(moves.release, controller),
            "retreat": partial(moves.retreat, controller),
            "go_to_start": lambda: moves.go_to(controller, start_pose()),
            "park": partial(moves.park, controller),
        }
        for name, motion in motions.items():
            add_trigger(self, f"~/{name}", partial(self._begin_calibrated, motion))
        self._calibration = CalibrationMoves(self, controller, start_pose, self._begin, self._stop)
        add_trigger(self, "~/stop", partial(self._stop, Code.REQUESTED()))
        add_trigger(self, "~/reload", self._reload)
        add_trigger(self, "~/clear", self._clear)

    def _start_pose(self) -> Pose:
        return self._current.task.start_pose.pose

    def _require_rest(self, _: str) -> None:
        if self._calibration.reserved or self._controller.status.phase is not Phase.IDLE:
            raise ZetaError("The arm is in use. Stop it first.")

    def _begin_calibrated(self, motion: Callable[[], None]) -> None:
        if self._calibration.reserved:
            raise ZetaError("A calibration is in progress. Finish or cancel it first.")
        if self._uncalibrated:
            raise ZetaError(self._uncalibrated)
        self._begin(motion)

    def _begin(self, motion: Callable[[], None]) -> None:
        if self._watchdog.silent(_ARM) or self._exiting:
            raise ZetaError(_NO_STATES)
        self._notice_pause()
        if time.monotonic() < self._current_from:
            raise ZetaError("The arm's joint state is not current. Try again.")
        if self._calibration.reserved:
            self._watchdog.feed("calibration")
        try:
            motion()
        finally:
            self._carry_on()

    def _start(self) -> None:
        # The policy node has no heartbeat while it warms up.
        for name in self._partners:
            self._watchdog.feed(name)
        seconds = (
            _DEMONSTRATION_SECONDS if self.settings.teleoperated else self._current.task.seconds
        )
        self._controller.start(self._start_pose(), seconds)

    def _reload(self) -> None:
        """Limits rest on the saved calibration, never on live TF."""
        try:
            solution, self._uncalibrated = self.deployment.records.in_use()[1].solution, ""
        except ZetaError as error:
            self._uncalibrated = str(error)
            return
        self._controller.set_task_frame(solution.base_T_task.pose)
        self._reports.calibration(solution)

    def _clear(self) -> None:
        if self._robot_fault:
            raise ZetaError(self._robot_fault)
        self._controller.clear()
        self._reports.status(self._controller.status)

    # Stops and faults.

    def _stop(self, cause: Cause) -> None:
        self._controller.stop(cause)
        self._carry_on()

    def _let_go(self, cause: Cause) -> None:
        """Ends the commands at once, which leaves it to the driver to bring the arm to rest."""
        self._last_command = None
        self._controller.stop(cause, brake=False)
        self._reports.status(self._controller.status)

    def _on_halt(self, message: DiagnosticStatus) -> None:
        cause = messages.read_cause(message)
        self._controller.stops.give(cause)
        if self._controller.status.phase is not Phase.IDLE:
            self._stop(cause)

    def _on_robot_fault(self, message: DiagnosticStatus) -> None:
        cause = messages.read_cause(message)
        self._robot_fault = cause.text if cause.blame else ""
        if messages.read_values(message).get("reports_collisions") == "0":
            self._controller.blame_if_blocked = Blame.UNKNOWN
        if cause.blame:
            self._controller.arm_failed(cause)
            self._carry_on()

    def _on_silence(self, name: str) -> None:
        phase = self._controller.status.phase
        if name == _ARM and phase is not Phase.IDLE:
            self._let_go(Code.NO_JOINT_STATES())
        elif name in self._partners and (phase.in_trial or phase is Phase.MOVING):
            self._stop(Code.NODE_STOPPED(name))

    def _notice_pause(self) -> None:
        """The driver has brought the arm to rest meanwhile, and there it must stay."""
        harmless = max(
            self.deployment.patience, 0 if self._last_command else _HARMLESS_PAUSE_SECONDS
        )
        if (seconds := self._pauses.lap()) > harmless:
            self._current_from = time.monotonic() + _BACKLOG_SECONDS
            if self._controller.status.phase is not Phase.IDLE:
                self._let_go(Code.NODE_PAUSED("bridge", seconds))

    def _stop_if_exiting(self) -> None:
        if self._exiting and self._controller.status.phase not in (Phase.IDLE, Phase.BRAKING):
            self._stop(Code.SHUT_DOWN())

    def on_second_publisher(self, cause: Cause) -> None:
        self._current_from = time.monotonic() + _BACKLOG_SECONDS
        self._let_go(cause)

    def health(self) -> tuple[Blame, str]:
        status = self._controller.status
        if self._watchdog.silent(_ARM):
            return Blame.RIG, _NO_STATES
        return status.blame, status.fault or status.phase

    def finish(self) -> None:
        self._exiting = True
        deadline = time.monotonic() + 2
        while self._controller.status.phase is not Phase.IDLE and time.monotonic() < deadline:
            time.sleep(0.01)
        time.sleep(0.1)  # for the last state to be delivered
