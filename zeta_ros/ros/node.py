"""What every node has: the launch's settings, a heartbeat, health reports and an orderly end."""

import faulthandler
import gc
import os
import threading
import time
from collections.abc import Callable
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.serialization import serialize_message
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future
from std_msgs.msg import Header

from zeta_ros.bringup.deployment import Deployment
from zeta_ros.bringup.settings import Settings
from zeta_ros.interface.cause import Blame, Cause
from zeta_ros.ros import ENDING, messages, topics
from zeta_ros.ros.claims import claim_node
from zeta_ros.schema import validate

try:
    from rclpy.experimental import EventsExecutor as Executor  # a quarter of the CPU
except ImportError:  # early patch releases of Jazzy
    Executor = SingleThreadedExecutor

BEAT_SECONDS = 0.02
HEARTBEAT_SECONDS = 2 * BEAT_SECONDS
_OVERDUE_SECONDS = 6


def new_executor(context: Context | None = None) -> Any:
    return Executor(context=context)


def side_node(node: Node, job: str) -> Node:
    """For callbacks that must run apart from the node's own."""
    name, where = f"{node.get_name()}_{job}", node.get_namespace()
    return Node(name, context=node.context, namespace=where, start_parameter_services=False)


def spin_apart(node: Node) -> SingleThreadedExecutor:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    threading.Thread(target=executor.spin, daemon=True).start()
    return executor


class ZetaNode(Node):
    """The base of each process's node. `main` runs one until the launch ends."""

    # Other nodes take the heartbeat as a sign that the arm may move.
    has_heartbeat = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.settings = self._read_settings()
        self.deployment = Deployment(self.settings)
        self._claim = claim_node(self, name)
        self._outcome: list[Exception | None] = []
        self._periodic: list[tuple[int, Callable[[], None]]] = []
        self._beats, self._first_beat_at = 0, 0.0
        self._timer(BEAT_SECONDS, self._beat)
        heartbeat, beat = topics.HEARTBEAT.publisher(self), serialize_message(Header(frame_id=name))
        self.every(
            HEARTBEAT_SECONDS, lambda: heartbeat.publish(beat) if self.has_heartbeat else None
        )
        self._diagnostics = topics.DIAGNOSTICS.publisher(self)
        self.every(1.0, self._report_health)
        self._halts = topics.HALT.publisher(self)

    def every(self, seconds: float, action: Callable[[], None]) -> None:
        """By the steady clock, which neither the twin nor a change of the date affects."""
        if seconds < BEAT_SECONDS:
            self._timer(seconds, action)
        else:  # Waking up costs more than most actions do, so these share one timer.
            self._periodic.append((round(seconds / BEAT_SECONDS), action))

    def health(self) -> tuple[Blame, str]:
        return Blame.NOBODY, "running"

    def halt(self, cause: Cause, **values: str) -> None:
        """Tells the bridge to stop the arm, if it is in use."""
        self._halts.publish(messages.cause(self.get_name(), cause, **values))

    def on_second_publisher(self, cause: Cause) -> None:
        self.get_logger().error(cause.text, throttle_duration_sec=5.0)
        self.halt(cause)

    def finish(self) -> None:
        """Runs at the end, in another thread, while callbacks still do."""

    def end(self, error: Exception | None = None) -> None:
        """Ends this node, and so the launch. Any thread may call it."""
        self._outcome.append(error)
        ENDING.put(None)

    @classmethod
    def main(cls, parent: int) -> None:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = cls()  # type: ignore[call-arg]
        executor = new_executor()
        executor.add_node(node)
        # A full collection over all that was imported takes tens of milliseconds.
        gc.freeze()
        gc.enable()

        finished = Future()
        node.every(0.2, lambda: None if os.getppid() == parent else node.end())

        def supervise() -> None:
            # A thread that polled would take the interpreter's lock in the midst of a tick.
            ENDING.get()
            try:
                node.finish()
            finally:
                # Should the rest hang, the log shows where, before the launcher kills the node.
                faulthandler.dump_traceback_later(_OVERDUE_SECONDS)
                finished.set_result(None)
                executor.wake()

        supervisor = threading.Thread(target=supervise)
        supervisor.start()
        try:
            # Without a time-out, the PyPI build of the events executor spins and does nothing.
            # A short one also bounds the wait, should the executor miss its wake-up.
            while not finished.done():
                executor.spin_until_future_complete(finished, timeout_sec=1)
        finally:
            node.end()
            supervisor.join()
            executor.shutdown()
            node.destroy_node()
            rclpy.shutdown()
            faulthandler.cancel_dump_traceback_later()
        if node._outcome[0] is not None:
            raise node._outcome[0]

    def _timer(self, seconds: float, action: Callable[[], None]) -> None:
        self.create_timer(seconds, action, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _beat(self) -> None:
        """A busy node's timer skips beats. They count all the same, or it would seem silent."""
        before, now = self._beats, time.monotonic()
        self._first_beat_at = self._first_beat_at or now
        self._beats = 1 + max(before, int((now - self._first_beat_at) / BEAT_SECONDS))
        for beats, action in self._periodic:
            if self._beats // beats > before // beats:
                action()

    def _read_settings(self) -> Settings:
        values = {}
        for name, field in Settings.model_fields.items():
            descriptor = ParameterDescriptor(description=field.description, read_only=True)
            values[name] = self.declare_parameter(name, field.default, descriptor).value
        return validate(Settings, values, "Parameters")

    def _report_health(self) -> None:
        status = messages.diagnostic(self.get_fully_qualified_name(), *self.health())
        status.hardware_id = self.settings.embodiment + (" (twin)" if self.settings.twin else "")
        header = Header(stamp=self.get_clock().now().to_msg())
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))
