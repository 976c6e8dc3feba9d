"""Clears a fault: first in the driver, if there is one, and then in the bridge."""

import time
from collections.abc import Callable

from zeta_ros.control.status import Phase, Status
from zeta_ros.errors import ZetaError
from zeta_ros.nodes.base import ZetaNode
from zeta_ros.nodes.caller import POLL_SECONDS, SLOW_SECONDS, Caller, came_true

_NEWS_SECONDS = 2.0


class Recovery:
    """`status` gives the bridge's latest."""

    def __init__(self, node: ZetaNode, status: Callable[[], Status]) -> None:
        self._status, self._clear = status, Caller(node, "bridge/clear")
        self._drivers = [] if node.settings.twin else [Caller(node, "driver/recover")]
        self.callers = [*self._drivers, self._clear]

    def clear(self) -> None:
        for driver in self._drivers:
            driver.trigger(SLOW_SECONDS)
        deadline = time.monotonic() + _NEWS_SECONDS
        while True:
            try:
                self._clear.trigger(SLOW_SECONDS)
                break
            except ZetaError:
                # At rest, the bridge refuses only until the driver's news has reached it.
                if self._status().phase is not Phase.IDLE or time.monotonic() > deadline:
                    raise
                time.sleep(POLL_SECONDS)
        if not came_true(lambda: not self._status().blame, _NEWS_SECONDS):
            raise ZetaError(self._status().cause)
