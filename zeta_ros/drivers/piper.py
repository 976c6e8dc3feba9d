"""The AgileX Piper and its gripper, through piper_sdk, on one CAN bus.

Nothing here sends the SDK's disable, reset or emergency stop: each of them lets the arm fall.
"""

import math
import re
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from zeta_ros.drivers.link import (
    ArmLink,
    ArmSettings,
    GripperLink,
    GripperSettings,
    Joints,
    Reading,
)
from zeta_ros.drivers.vendor import require
from zeta_ros.errors import ZetaError
from zeta_ros.interface.pose import Array

PER_RADIAN = 1000 * 180 / math.pi
PER_METRE = 1_000_000
RATED_LOAD = 1.5
OLDEST_FIRMWARE = (1, 6, 3)  # Older ones have other zeros for joints 2 and 3.
# Up to this firmware, joints 1 to 3 report a quarter of their torque (piper_sdk's Q&A).
LAST_QUARTERING_FIRMWARE, QUARTERED = (1, 8, 2), (4, 4, 4, 1, 1, 1)
# The arm gives its version in eight characters, such as S-V1.8-2, and a date straight after them.
_VERSION_LENGTH, _VERSION = 8, re.compile(r"S-V(\d+)\.(\d+)\D?(\d*)")
STANDBY, CAN_CONTROL, MOVE_J, APPLY = 0, 1, 1, 0xAE
COLLISION, ASK_STROKE = 7, 4
GRIPPER_ON, GRIPPER_ON_AND_CLEAR, GRIPPER_ERRORS = 1, 3, 0b111111
# A folded arm rests a little beyond its limits, where the controller accepts no target.
MAX_OVERHANG = 0.06

REMEDY = "Check the arm's power, the CAN cable, and that the interface is up at 1 Mbit/s."
RESET = "Support the arm, since it will drop, and switch it off and on."


class PiperSettings(ArmSettings):
    """A rig's `arm` section for a Piper."""

    driver: Literal["piper"]
    channel: str = Field(min_length=1, description="The arm's CAN interface, as `ip link` has it.")
    interface: Literal["socketcan", "socketcand"] = Field(
        default="socketcan", description="python-can's way to that interface."
    )
    speed_percent: int = Field(
        default=40, ge=1, le=100, description="The controller's own cap on joint speed."
    )
    tool_mass: float = Field(
        default=0.6, ge=0, le=RATED_LOAD, description="Kilograms on the flange, gripper included."
    )
    collision_level: int = Field(
        default=4, ge=0, le=8, description="Collision detection: 0 is off, 8 the most sensitive."
    )


class PiperGripperSettings(GripperSettings):
    """A rig's `gripper` section for a Piper."""

    driver: Literal["piper"]
    torque: float = Field(default=1, ge=0.1, le=5, description="Grip motor torque, in N m.")
    stroke: float = Field(
        default=0.1, ge=0.05, le=0.1, description="Widest opening, in metres: 0.1 or 0.07."
    )


class _Bus:
    """The SDK keeps one object for each channel, and builds every frame in one shared buffer.

    Its own reading thread is not used: a reconnection that finds the old one still ending starts
    no new one, and then hears nothing.
    """

    lock = threading.RLock()
    _users: ClassVar[Counter[str]] = Counter()

    def __init__(self, settings: PiperSettings) -> None:
        self._channel = channel = settings.channel
        self.sdk: Any = require("piper_sdk", "piper").C_PiperInterface_V2(
            channel, can_auto_init=False
        )
        with self.lock:
            if not (self._users[channel] and self._hears()):
                self.sdk.DisconnectPort()
                self.sdk.CreateCanBus(channel, settings.interface)
                self.sdk.ConnectPort(start_thread=False)
                threading.Thread(target=_listen, args=(self.sdk.GetCanBus(),), daemon=True).start()
            self._users[channel] += 1

    def _hears(self) -> bool:
        before = self.sdk.GetArmStatus().time_stamp
        for _ in range(30):
            time.sleep(0.01)
            if self.sdk.GetArmStatus().time_stamp != before:
                return True
        return False

    def close(self) -> None:
        with self.lock:
            self._users[self._channel] -= 1
            if not self._users[self._channel]:
                self.sdk.DisconnectPort()


def _listen(port: Any) -> None:
    """Feeds the SDK until this port is closed."""
    while port.recv_bus is not None:
        if port.ReadCanMessage() != port.CAN_STATUS.READ_CAN_MSG_OK:
            time.sleep(0.005)  # A bus that is down fails at once.


def _supported(version: str) -> tuple[int, ...]:
    """The firmware's three numbers. Of S-V1.10-0, the SDK gives only S-V1.10-."""
    if not (found := _VERSION.match(version)):
        raise ZetaError(f"The Piper gives its firmware as {version!r}, which is no version.")
    if (numbers := tuple(int(part or 0) for part in found.groups())) < OLDEST_FIRMWARE:
        oldest = "S-V{}.{}-{}".format(*OLDEST_FIRMWARE)
        raise ZetaError(
            f"The Piper's firmware {version} has other kinematics than this project's model."
            f" Update it to {oldest} or later."
        )
    return numbers


class PiperLink(ArmLink):
    """The connection to a Piper's arm."""

    remedy = REMEDY
    guiding = (
        "Hold the Piper and press the button on top of it once. It takes no commands after that"
        " until it is switched off and on, and IT DROPS when you do: support it first. Then clear"
        " the fault, which powers it where you hold it."
    )

    def __init__(self, settings: PiperSettings, joints: Joints) -> None:
        self._settings, self._joints = settings, joints
        self.reports_collisions = settings.collision_level > 0
        self._bus = _Bus(settings)
        self._sdk = self._bus.sdk
        self._asked_at = -math.inf
        self._firmware: tuple[int, ...] = ()

    def prepare(self) -> None:
        load = math.ceil(2 * self._settings.tool_mass / RATED_LOAD)  # None, half or full.
        with self._bus.lock:
            self._sdk.ArmParamEnquiryAndConfig(0, 0, 0, APPLY, load)
            self._sdk.CrashProtectionConfig(*[self._settings.collision_level] * 6)

    def poll(self) -> Reading[Array] | None:
        if not self._firmware and not self._ask_firmware():
            return None
        tick, problem = self._sdk.GetArmJointMsgs().time_stamp, self._problem()
        collision = bool(problem) and self._sdk.GetArmStatus().arm_status.arm_status == COLLISION
        q, efforts = self._positions(), self._efforts()
        return Reading(q, tick, problem, collision=collision, clock=tick, efforts=efforts)

    def send(self, target: Array) -> None:
        self._move(target, self._settings.speed_percent)

    def clear(self) -> None:
        """Switches the motors on, to hold the arm where it is."""
        status = self._sdk.GetArmStatus().arm_status
        if not self._problem() or status.arm_status or status.ctrl_mode > CAN_CONTROL:
            return
        deadline = time.monotonic() + 3
        while self._problem() and time.monotonic() < deadline:
            with self._bus.lock:
                self._sdk.EnablePiper()
            # At a crawl, in case the controller still has a target from before.
            self._move(self._positions(), speed_percent=1)
            time.sleep(0.02)

    def close(self) -> None:
        self._bus.close()

    def _ask_firmware(self) -> bool:
        """The answer also shows that the joints are no longer the SDK's initial zeros."""
        waited = time.monotonic() - self._asked_at
        version = self._sdk.GetPiperFirmwareVersion()
        if waited > 0.5:
            with self._bus.lock:
                self._sdk.SearchPiperFirmwareVersion()
            self._asked_at = time.monotonic()
        elif waited > 0.15 and isinstance(version, str) and len(version) >= _VERSION_LENGTH:
            self._firmware = _supported(version)
        return bool(self._firmware)

    def _positions(self) -> Array:
        state = self._sdk.GetArmJointMsgs().joint_state
        return np.array([getattr(state, f"joint_{i}") for i in range(1, 7)]) / PER_RADIAN

    def _efforts(self) -> Array:
        motors = self._sdk.GetArmHighSpdInfoMsgs()
        efforts = np.array([getattr(motors, f"motor_{i}").effort for i in range(1, 7)]) / 1000
        return efforts * (QUARTERED if self._firmware <= LAST_QUARTERING_FIRMWARE else 1)

    def _problem(self) -> str | None:
        status = self._sdk.GetArmStatus().arm_status
        if status.ctrl_mode > CAN_CONTROL:
            return f"The Piper is in {status.ctrl_mode}, not under CAN control. {RESET}"
        if status.arm_status:
            return f"The Piper reports {status.arm_status}. Free it. If that stays: {RESET}"
        if status.ctrl_mode == STANDBY or not all(self._sdk.GetArmEnableStatus()):
            return "The Piper's motors are off. Clear the fault to switch them on."
        return None

    def _move(self, target: Array, speed_percent: int) -> None:
        within = np.clip(target, self._joints.lower, self._joints.upper)
        if np.abs(within - target).max() > MAX_OVERHANG:
            raise ZetaError("A joint of the Piper is far beyond its limit. Turn it back by hand.")
        with self._bus.lock:
            self._sdk.MotionCtrl_2(CAN_CONTROL, MOVE_J, speed_percent)
            self._sdk.JointCtrl(*(int(angle * PER_RADIAN) for angle in within))


class PiperGripperLink(GripperLink):
    """The connection to a Piper's gripper."""

    remedy = REMEDY

    def __init__(self, settings: PiperGripperSettings, arm: PiperSettings) -> None:
        self.stroke, self._torque = settings.stroke, round(settings.torque * 1000)
        self._bus = _Bus(arm)
        self._target: float | None = None
        self._mark = (0.0, -math.inf)
        # The SDK keeps the answer to an earlier connection.
        self._old_answer = self._bus.sdk.GetGripperTeachingPendantParamFeedback().time_stamp
        self._asked_at, self._stroke_is_set = -math.inf, False

    def poll(self) -> Reading[float] | None:
        if not self._stroke_is_set:
            return self._ask_stroke()
        message = self._bus.sdk.GetArmGripperMsgs()
        state, problem = message.gripper_state, None
        width = self._width()
        if state.status_code & GRIPPER_ERRORS:
            problem = (
                f"The Piper's gripper reports the status {state.status_code:#04x} (voltage, heat,"
                " current or sensor). Let it cool, then activate it."
            )
        # It has no flag for motion. Fingers that have travelled lately are moving.
        if abs(width - self._mark[0]) > 0.0005:
            self._mark = (width, time.monotonic())
        pressing = abs(state.grippers_effort) > 0.8 * self._torque  # They also do to speed up.
        lately = 0.06 if pressing else 0.2
        moving = self._target is not None and time.monotonic() - self._mark[1] < lately
        return Reading(width, message.time_stamp, problem, moving=moving, clock=message.time_stamp)

    def send(self, target: float, code: int = GRIPPER_ON) -> None:
        self._target, self._mark = target, (self._width(), -math.inf)
        with self._bus.lock:
            self._bus.sdk.GripperCtrl(round(target * PER_METRE), self._torque, code, 0)

    def activate(self, stopped: Callable[[], bool]) -> None:
        if self._stroke_is_set:
            self.send(self._width(), GRIPPER_ON_AND_CLEAR)

    def close(self) -> None:
        self._bus.close()

    def _width(self) -> float:
        micrometres: int = self._bus.sdk.GetArmGripperMsgs().gripper_state.grippers_angle
        return max(micrometres / PER_METRE, 0.0)

    def _ask_stroke(self) -> Reading[float] | None:
        """A gripper whose stroke was never set reads zero, and ignores every command."""
        if time.monotonic() - self._asked_at > 0.1:
            with self._bus.lock:
                self._bus.sdk.ArmParamEnquiryAndConfig(ASK_STROKE)
            self._asked_at = time.monotonic()
        answer = self._bus.sdk.GetGripperTeachingPendantParamFeedback()
        if answer.time_stamp == self._old_answer:
            return None
        set_mm = answer.arm_gripper_teaching_param_feedback.max_range_config
        if set_mm >= round(1000 * self.stroke):
            self._stroke_is_set = True
            return None
        problem = (
            f"The Piper's gripper has its stroke set to {set_mm} mm, and the rig's gripper.stroke"
            f" is {1000 * self.stroke:.0f} mm. A new one has 0, and does not move. To set it,"
            " support the arm, since it will drop, disable it, and call piper_sdk's"
            " GripperTeachingPendantParamConfig(100, STROKE_MM), with 70 or 100."
        )
        return Reading(self._width(), answer.time_stamp, problem)
