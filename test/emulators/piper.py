"""A Piper and its gripper on a CAN bus, reached through python-can's socketcand client."""

import math
import socket
import struct
import threading
import time
from contextlib import suppress

from emulators.device import ArmEmulator, GripperEmulator, spawn

COLLISION, ENABLED = 7, 1 << 6
PER_RADIAN = 180_000 / math.pi


class Piper(ArmEmulator):
    def __init__(self, host, positions):
        super().__init__(positions)
        self.gripper, self._host = None, host
        self._firmware, self._powered, self._shoulder_factor = "S-V1.8-2", True, 4
        self._mode, self._pairs = 1, {}
        self._joined, self._listeners = [], []
        self._port = self.serve(host, 0, self._converse)
        spawn(self._report)

    def section(self):
        return {"driver": "piper", "channel": f"can-{self._host}", "interface": "socketcand"}

    def bus(self):
        return {"host": self._host, "port": self._port, "tcp_tune": True}

    def power_up(self, firmware="S-V1.8-2", shoulder_factor=4):
        """Leaves the arm as it is after being switched on: limp, and in standby.

        By piper_sdk's Q&A, the factor for joints 1 to 3 is 4 up to S-V1.8-2, and then 1.
        """
        self._firmware, self._shoulder_factor = firmware, shoulder_factor
        self._powered, self._mode = False, 0

    def powered(self):
        return self._powered

    def unplug(self):
        """A CAN bus has no connection to close."""
        self.unplugged = True

    def plug(self):
        self.unplugged = False

    def _converse(self, connection):
        for greeting in (b"< hi >", b"< ok >"):
            connection.sendall(greeting)
            connection.recv(256)
        connection.sendall(b"< ok >")
        self._joined.append(connection)
        text = ""
        while data := connection.recv(4096):
            *frames, text = (text + data.decode()).split(">")
            # The client takes no frame during its handshake, which is over once it sends one.
            while self._joined:
                listener = self._joined.pop()
                if listener is not connection:
                    self._listeners.append(listener)
            for frame in frames:
                _, _, identifier, _, *values = frame.split()
                if not self.unplugged:
                    self._obey(int(identifier, 16), bytes(int(value, 16) for value in values))

    def _obey(self, identifier, data):
        if identifier == 0x150 or (identifier == 0x471 and data[1] == 1):
            self._powered, self.told["dropped"] = False, True
        elif identifier == 0x471:
            self._powered = True
        elif identifier == 0x151:
            self._mode, self.told["speed_percent"] = data[0], data[2]
        elif identifier in (0x155, 0x156, 0x157):
            self._pairs[identifier] = struct.unpack(">2i", data)
            if identifier == 0x157 and self._powered and self._mode == 1:
                self.move([v / PER_RADIAN for _, pair in sorted(self._pairs.items()) for v in pair])
        elif identifier == 0x159 and self.gripper:
            self.gripper.obey(*struct.unpack(">iHBx", data))
        elif identifier == 0x477 and data[3] == 0xAE:
            self.told["load"] = data[4]
        elif identifier == 0x477 and data[0] == 4 and self.gripper:
            self._send([(0x47E, bytes([100, self.gripper.stroke_mm, 1, 0, 0, 0, 0, 0]))])
        elif identifier == 0x47A:
            self.told["collision_level"] = min(data[:6])
        elif identifier == 0x4AF:
            # The SDK empties its buffer after asking, and so loses an answer that takes no time.
            threading.Timer(0.05, self._send, [self._identity()]).start()

    def _identity(self):
        """Eleven frames, laid out as AgileX's pyAgxArm reads them. A date follows the version."""
        data = b"H-V1.2-1".ljust(60, b"\0") + f"{self._firmware}250925".encode().ljust(28, b"\0")
        return [(0x4AF, data[start : start + 8]) for start in range(0, len(data), 8)]

    def _report(self):
        for cycle in range(2**62):
            counts = [round(position * PER_RADIAN) for position in self.encoders()]
            frames = [(0x2A1, bytes([self._mode, COLLISION * self.tripped, 1, 0, 0, 0, 0, 0]))]
            if not self.frozen:
                frames += [(0x2A5 + i, struct.pack(">2i", *counts[2 * i :][:2])) for i in range(3)]
            for i, amperes in enumerate(self._currents()):
                frames.append((0x251 + i, struct.pack(">hhi", 0, round(1000 * amperes), 0)))
            if cycle % 5 == 0:
                motor = struct.pack(">HhbBH", 240, 30, 30, ENABLED * self._powered, 0)
                frames += [(0x261 + i, motor) for i in range(6)]
            if self.gripper and not (self.gripper.frozen or self.gripper.unplugged):
                frames.append((0x2A8, self.gripper.report()))
            self._send(frames)
            time.sleep(0.01)

    def _currents(self):
        """By piper_sdk's constants of torque."""
        shoulder = 1.18125 * self._shoulder_factor
        return [it / (shoulder if i < 3 else 0.95844) for i, it in enumerate(self.efforts)]

    def _send(self, frames):
        text = "".join(f"< frame {i:03X} {time.time():.6f} {data.hex()} >" for i, data in frames)
        for listener in [] if self.unplugged else self._listeners:
            with suppress(OSError):
                listener.send(text.encode(), socket.MSG_DONTWAIT)


class PiperGripper(GripperEmulator):
    def __init__(self, host, width, ready):
        super().__init__(width, 0.1)
        self.stroke_mm = 100

    def section(self):
        return {"driver": "piper"}

    def set_stroke(self, millimetres):
        """A new gripper has 0: it reads zero, and ignores commands."""
        self.stroke_mm = millimetres

    def obey(self, micrometres, effort, code):
        self.told["force"] = effort / 1000
        if not code & 1:
            self.told["dropped"] = True
        if self.stroke_mm and not self.unplugged:
            self.move(micrometres / 1e6, speed=0.1)

    def report(self):
        effort = round(1000 * self.told["force"]) if self.gripping() else 0
        micrometres = round(self.width() * 1e6) if self.stroke_mm else 0
        return struct.pack(">ihBx", micrometres, effort, ENABLED | 4 * self.tripped)
