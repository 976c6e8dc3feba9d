"""The one way to read and command any arm: radians, in the URDF's joint order."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from math import dist, inf

import numpy as np
from numpy.typing import ArrayLike

from zeta_ros.drivers.continuity import Continuity
from zeta_ros.drivers.device import Device
from zeta_ros.drivers.follower import Follower
from zeta_ros.drivers.link import ArmLink, Joints, Reading
from zeta_ros.errors import ZetaError
from zeta_ros.interface.pose import Array

# The bridge keeps well within these. They stop what reaches the driver by another way.
MAX_GAP = 0.5
LIMIT_TOLERANCE = 0.005

# Seconds without a command that end a stream, unless the caller says otherwise.
PATIENCE = 0.15
REST_AFTER = 0.3
REST_SPEED = 0.02


@dataclass(frozen=True)
class ArmFeedback:
    """An arm's newest measurement, and its fault."""

    positions: Array
    velocities: Array
    age: float
    fault: str | None
    """The first cause since the last `recover`. While there is one, commands are dropped."""
    collision: bool | None
    """Whether the fault is a collision in a commanded motion. None if the driver cannot tell."""
    stamp_ns: int
    """When the joints were measured, as `time.time_ns` counts. It repeats until the next are."""
    force: Array | None
    """What acts on the tool, in N, if the arm estimates that. See `ArmSettings.force_frame`."""
    efforts: Array | None
    """Otherwise the joints' torques, in N m, if it reports those."""


class Arm(Device[Array, ArmLink]):
    """Follows a stream of joint commands, and comes to rest when it pauses.

    A motion that pauses for more than `patience` seconds before its end does not resume.
    """

    period = 0.005

    def __init__(
        self,
        name: str,
        connect: Callable[[], ArmLink],
        remedy: str,
        timeout: float,
        joints: Joints,
        patience: float | None = None,
    ) -> None:
        self._joints = joints
        self._patience = patience or max(timeout, PATIENCE)
        self._continuity = Continuity(joints, self._patience)
        self._recent: deque[tuple[float, Array]] = deque(maxlen=8)
        self._streaming = self._guided = False
        self._collision: bool | None = False
        self._follower: Follower | None = None
        self._stepped_at, self._efforts_at = 0.0, inf
        super().__init__(name, connect, remedy, timeout)

    @property
    def reports_collisions(self) -> bool:
        """Without this, a collision may show only as an arm that does not follow."""
        return self._link.reports_collisions

    def read(self) -> ArmFeedback:
        with self._lock:
            age, reading = self._age(), self._reading
            if (velocities := reading.velocity) is None:
                (start, first), (end, last) = self._recent[0], self._recent[-1]
                velocities = (last - first) / max(end - start, self.period)
            motion = reading.position.copy(), velocities.copy()
            fault = self._fault, self._fault is not None and self._collision
            return ArmFeedback(*motion, age, *fault, self._stamp_ns, reading.force, reading.efforts)

    def command(self, positions: ArrayLike, velocities: ArrayLike | None = None) -> None:
        """With `velocities` the arm does not trail, and brakes if no command follows.

        A command that is malformed, out of range, a leap or a broken motion's remainder is a fault.
        """
        target = np.array(positions, dtype=float)
        velocity = None if velocities is None else np.array(velocities, float)
        with self._lock:
            if self._fault:
                return
            if objection := self._objection(target, velocity):
                self._blame(f"The {self.name} refused a command: {objection}.", collision=False)
            elif (gaps := np.abs(target - self._reading.position)).max() > MAX_GAP:
                joint = self._joints.arm_joints[int(gaps.argmax())]
                self._latch(
                    f"The {self.name} does not follow: {joint} is {gaps.max():.2f} rad behind."
                )
            else:
                self._offer(np.array((target, 0 * target if velocity is None else velocity)))

    def stop(self) -> None:
        """Ends the motion. The next must begin from where the arm is."""
        with self._lock:
            self._continuity.forget()
            super().stop()

    def guide(self, enabled: bool) -> None:
        """Lets a person move the arm by hand. Where only a button can, the error names it."""
        if enabled and self._fault:
            raise ZetaError(self._fault)
        if enabled and self._link.guiding:
            raise ZetaError(self._link.guiding)

        def switch() -> None:
            self._halt()
            with self._lock:
                self._continuity.forget()
            if enabled:
                self._guided = True
                self._link.guide(True)
            self._poll()  # The time that switching took is no silence.

        if enabled != self._guided:
            self._act(switch)

    def _latch(self, cause: str) -> None:
        """An arm that reports no collisions may show one as a refusal, or by falling silent."""
        self._blame(cause, False if self.reports_collisions else None)

    def _blame(self, cause: str, collision: bool | None) -> None:
        with self._lock:
            if self._fault is None:
                self._collision = self._streaming and collision
            super()._latch(cause)

    def _objection(self, target: Array, velocity: Array | None) -> str | None:
        joints, measured = self._joints, self._reading.position
        parts = [part for part in (target, velocity) if part is not None]
        if any(part.shape != measured.shape for part in parts) or not np.isfinite(parts).all():
            return f"it is not {len(measured)} finite numbers"
        if self._guided:
            return "the arm is being guided by hand"
        # An arm that was left beyond a limit may come back.
        lower = np.minimum(joints.lower, measured) - LIMIT_TOLERANCE
        upper = np.maximum(joints.upper, measured) + LIMIT_TOLERANCE
        if (beyond := (target < lower) | (target > upper)).any():
            i = int(beyond.argmax())
            return f"{target[i]:.3f} rad is beyond the limits of {joints.arm_joints[i]}"
        readings = np.array([positions for _, positions in self._recent])
        return self._continuity.admit(target, velocity, readings, time.monotonic())

    def _take(self, reading: Reading[Array]) -> None:
        count = len(self._joints.arm_joints)
        if reading.position.shape != (count,) or not np.isfinite(reading.position).all():
            raise ZetaError(
                f"The {self.name} reports the joints {reading.position}, not {count} finite"
                " numbers. Check that the rig file names this robot's driver."
            )
        with self._lock:
            if reading.problem and self.reports_collisions:
                self._blame(reading.problem, reading.collision)
            super()._take(reading)
            self._recent.append((reading.clock or self._read_at, reading.position))
            self._watch_efforts(reading)

    def _watch_efforts(self, reading: Reading[Array]) -> None:
        """The force that is estimated from them would otherwise keep its last value."""
        if reading.force is not None:
            return
        if reading.efforts is not None and np.isfinite(reading.efforts).all():
            self._efforts_at = self._read_at
        elif self._read_at - self._efforts_at > self._timeout:
            cause = f"The {self.name} no longer reports its efforts, which limits.force needs."
            self._blame(f"{cause} Restore them, then clear the fault.", collision=False)

    def _send(self, command: Array) -> None:
        """The rows are the positions and the velocities."""
        self._streaming = True
        follower, measured = self._follower, self._reading.position
        target, velocity = command
        if follower is None or not follower.moving:
            self._stepped_at = time.monotonic() - self.period
            # A stream that resumes goes on from its last target, and a new one from the arm.
            if follower is None or (
                not follower.aims_at(target)
                and dist(target, measured) < dist(target, follower.position) / 2
            ):
                self._follower = follower = Follower(self._joints, measured)
        follower.aim(target, velocity)
        self._step(follower)

    def _step(self, follower: Follower) -> None:
        before, self._stepped_at = self._stepped_at, time.monotonic()
        # If this process was held up, the arm has stopped meanwhile, and there it must stay.
        if self._measured() is None:
            return
        if (seconds := self._stepped_at - before) > self._patience:
            cause = f"The {self.name}'s driver was held up for {seconds:.2f} s in mid-motion."
            self._blame(cause, collision=False)
            return
        follower.step(seconds)
        try:
            self._link.follow(follower.position, follower.velocity)
        except ZetaError:
            # The controller's own report tells a collision from other refusals.
            if (reading := self._link.poll()) and reading.collision is not False:
                self._take(reading)
            raise

    def _halt(self) -> None:
        self._follower = None
        if self._guided:
            self._guided = False
            self._link.guide(False)
        # Holding a resting arm again and again would let it sink by its sag each time.
        if self._streaming:
            self._streaming = False
            self._link.halt(self._measured())

    def _idle(self) -> None:
        follower = self._follower
        if follower and (follower.moving or not self._link.arrived) and not self._fault:
            self._step(follower)
            return
        paused = self._streaming and time.monotonic() - self._sent_at > REST_AFTER
        if paused and np.abs(self.read().velocities).max() < REST_SPEED:
            self._streaming = False
            self._link.rest()
