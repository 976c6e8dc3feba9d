"""The twin's table, as another node lays it out."""

from collections.abc import Callable

from rclpy.node import Node

from zeta_ros.errors import ZetaError
from zeta_ros.nodes.caller import Caller, Setter, came_true


class TwinClient:
    """`heard_ns` gives the stamp of the latest state that came through the bridge."""

    def __init__(self, node: Node, heard_ns: Callable[[], int]) -> None:
        self._heard_ns = heard_ns
        self._scene, self._reset = Setter(node, "twin"), Caller(node, "twin/reset")
        self.callers = [self._scene, self._reset]

    def lay_out(self, scene: int, timeout: float) -> int:
        """Returns the twin's new time, once the bridge knows the arm's new pose."""
        self._scene.set("scene", scene, timeout)
        reset_ns = int(self._reset.trigger(timeout))
        if not came_true(lambda: self._heard_ns() >= reset_ns, timeout):
            raise ZetaError("The twin's state does not reach the bridge.")
        return reset_ns
