"""The one way to read and command any gripper: the gap between its fingers, in metres."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from zeta_ros.drivers.device import Device
from zeta_ros.drivers.link import GripperLink, Reading
from zeta_ros.errors import ZetaError

# A gripper takes up to this long to report that it has begun to move.
START_DELAY = 0.15
# The URDF's stroke may exceed the vendor's by this much.
STROKE_TOLERANCE = 0.03


@dataclass(frozen=True)
class GripperFeedback:
    width: float
    moving: bool
    """True from a command until the fingers stop, at their target or on an object."""
    age: float
    fault: str | None
    """The first cause since the last `recover`. While there is one, commands are dropped."""


class Gripper(Device[float, GripperLink]):
    """Moves to a width at the rig's speed and force. Width 0 grasps whatever is in the way."""

    period = 0.02
    _goal: float | None = None
    _stops = 0

    @property
    def stroke(self) -> float:
        """The widest opening, in metres."""
        return self._link.stroke

    def read(self) -> GripperFeedback:
        with self._lock:
            age = self._age()
            return GripperFeedback(self._reading.position, self._moving(), age, self._fault)

    def command(self, width: float) -> None:
        """Repeats are not sent again, as that would make some grippers loosen their grasp."""
        stroke = self.stroke
        with self._lock:
            if not 0 <= width <= stroke + STROKE_TOLERANCE:
                self._latch(f"The {self.name} refused a width of {width} m: it opens {stroke} m.")
            elif width != self._goal and self._offer(min(float(width), stroke)):
                self._goal = width

    def stop(self) -> None:
        with self._lock:
            self._stops += 1
            if self._moving():
                self._goal = None
            super().stop()

    def activate(self, unwanted: Callable[[], bool] = lambda: False) -> None:
        """Activates or homes the gripper, and clears its fault. THE FINGERS MOVE, and let go.

        A `stop`, or `unwanted` coming true, halts them and leaves a fault.
        """
        stops = self._stops

        def stopped() -> bool:
            return self._stops != stops or unwanted()

        def move(link: GripperLink) -> None:
            self._goal = None
            if not stopped():
                link.activate(stopped)
            if stopped():
                self._poll()  # The time that it took is no silence.
                raise ZetaError(f"The {self.name}'s activation was stopped. Activate it again.")

        self._act(lambda: self._restore(move))

    def recover(self) -> None:
        if self._fault:
            super().recover()
            self._goal = None

    def _take(self, reading: Reading[float]) -> None:
        if not math.isfinite(reading.position):
            raise ZetaError(
                f"The {self.name} reports a width of {reading.position}. {self._remedy}"
            )
        super()._take(reading)

    def _moving(self) -> bool:
        starting = self._target is not None or self._read_at < self._sent_at + START_DELAY
        return starting or self._reading.moving

    def _halt(self) -> None:
        if (wait := self._sent_at + START_DELAY - time.monotonic()) > 0:
            time.sleep(wait)
            self._poll()
        # Fingers that have stopped are left alone: halting them would take their force away.
        if self._reading.moving:
            self._link.halt(self._measured())
