"""Calls a node's services, and waits for the answer, from a thread other than its executor's."""

import threading
import time
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from zeta_ros.errors import ZetaError

POLL_SECONDS = 0.004
# For what waits on hardware, or on a solver.
SLOW_SECONDS = 35.0


def came_true(condition: Callable[[], object], timeout: float) -> bool:
    """Waits for what a call brings about, since that is told on a topic."""
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(POLL_SECONDS)
    return True


class Caller:
    def __init__(self, node: Node, name: str, kind: Any = Trigger) -> None:
        self._client, self.name, self._kind = node.create_client(kind, name), name, kind

    def ready(self) -> bool:
        return self._client.service_is_ready()

    def call(self, timeout: float, **fields: Any) -> Any:
        silent = ZetaError(f"The {self.name.split('/')[0]} node does not answer ({self.name}).")
        if not self.ready():
            raise silent
        done = threading.Event()
        future = self._client.call_async(self._kind.Request(**fields))
        future.add_done_callback(lambda _: done.set())
        if not (future.done() or done.wait(timeout)):
            self._client.remove_pending_request(future)
            raise silent
        return future.result()

    def trigger(self, timeout: float) -> str:
        response = self.call(timeout)
        if not response.success:
            raise ZetaError(response.message)
        return response.message

    def self_test(self, timeout: float) -> DiagnosticStatus:
        """The first status of a test that passed."""
        response = self.call(timeout)
        status = response.status[0] if response.status else DiagnosticStatus()
        if response.passed == b"\0":
            raise ZetaError(status.message or f"{self.name} failed.")
        return status


class Setter(Caller):
    def __init__(self, node: Node, other: str) -> None:
        super().__init__(node, f"{other}/set_parameters", SetParameters)

    def set(self, name: str, value: Any, timeout: float) -> None:
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        (result,) = self.call(timeout, parameters=parameters).results
        if not result.successful:
            raise ZetaError(result.reason)
