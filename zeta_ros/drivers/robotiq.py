"""The Robotiq 2F-85 on its RS-485 adapter, through pyrobotiqgripper."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from pydantic import Field

from zeta_ros.drivers.link import GripperLink, GripperSettings, Reading
from zeta_ros.drivers.vendor import require
from zeta_ros.errors import ZetaError

FORCES, SPEEDS = (20, 235), (0.02, 0.15)
# The fingers meet before the position register's end, at 255.
CLOSED_COUNT, OPEN_COUNT = 228, 3
ACTIVATED, TRAVELLING = 3, 0
HARMLESS_FAULTS = (0, 9)  # 9 only says that nobody spoke to it for a second.


class RobotiqSettings(GripperSettings):
    driver: Literal["robotiq"]
    # The library takes the word "auto" as leave to write to every serial port.
    device: str = Field(pattern="^/", description="The adapter's path, under /dev/serial/by-id/.")
    force: float = Field(default=30, ge=FORCES[0], le=FORCES[1], description="Grip force, in N.")
    speed: float = Field(
        default=0.08, ge=SPEEDS[0], le=SPEEDS[1], description="Closing speed, in m/s."
    )


class _Stopped(Exception):
    pass


class RobotiqLink(GripperLink):
    remedy = "Check its 24 V supply and the device's path, and that you are in the group dialout."
    stroke = 0.085

    def __init__(self, settings: RobotiqSettings) -> None:
        self._library = require("pyrobotiqgripper", "robotiq")
        self._gripper = self._library.RobotiqGripper(com_port=settings.device)
        self._force = round(np.interp(settings.force, FORCES, (0, 255)))
        self._speed = round(np.interp(settings.speed, SPEEDS, (0, 255)))

    def poll(self) -> Reading[float]:
        self._gripper.readStatus(raiseOnFault=False)
        status, problem = self._gripper.status(refreshStatus=False), None
        if status["gSTA"] != ACTIVATED:
            problem = "The Robotiq gripper is not activated. Empty it, then activate it."
        elif (code := int(status["gFLT"])) not in HARMLESS_FAULTS:
            meaning = self._library.REGISTER_DIC["gFLT"][code]
            problem = f"The Robotiq gripper has fault {code}: {meaning} Empty it, then activate it."
        width = float(np.interp(status["gPO"], (OPEN_COUNT, CLOSED_COUNT), (self.stroke, 0)))
        moving = bool(status["gGTO"] and status["gOBJ"] == TRAVELLING)
        return Reading(width, status["time"], problem, moving=moving)

    def send(self, target: float) -> None:
        count = round(np.interp(target, (0, self.stroke), (CLOSED_COUNT, OPEN_COUNT)))
        count = 255 if count == CLOSED_COUNT else count
        self._gripper.move(
            count, self._speed, self._force, wait=False, readStatus=False, start=True
        )

    def halt(self, measured: float | None) -> None:
        self._gripper.stop(refreshStatus=False, readStatus=False)

    def activate(self, stopped: Callable[[], bool]) -> None:
        read_status = self._gripper.readStatus

        def read_unless_stopped(*arguments: object, **options: object) -> None:
            if stopped():
                self._gripper.readStatus = read_status
                raise _Stopped
            read_status(*arguments, **options)

        # The library waits in a loop of status reads, and offers no other way out of it.
        self._gripper.readStatus = read_unless_stopped
        try:
            self._gripper.activate(start=False)
        except _Stopped:
            self._gripper.reset()
        except (self._library.GripperFaultError, self._library.GripperTimeoutError) as error:
            raise ZetaError(
                f"The Robotiq gripper did not activate ({error}). Free its fingers and try again."
            ) from None
        finally:
            self._gripper.readStatus = read_status

    def close(self) -> None:
        self._gripper.disconnect()
