"""The bytes of the three messages that lie between a camera frame and a joint command.

rclpy builds a checked Python object for every field, which costs about as much as the control
step itself. These readers give views with the messages' own attribute names, and the tests hold
them and the writers to rclpy.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from struct import Struct, pack, unpack_from
from typing import Any, NamedTuple

from rclpy.serialization import deserialize_message
from sensor_msgs import msg as sensor_msgs
from trajectory_msgs import msg as trajectory_msgs

from zeta_ros.interface.observation import SECOND_NS

# A message begins with four bytes on its format. Values are aligned from there.
_LITTLE_ENDIAN, _START = b"\0\1\0\0", 4
_COUNT, _TIME = Struct("<I"), Struct("<iI")
STAMP_END = _START + _TIME.size


class Time(NamedTuple):
    sec: int
    nanosec: int


class Header(NamedTuple):
    stamp: Time
    frame_id: str


class JointState(NamedTuple):
    header: Header
    name: tuple[str, ...]
    position: tuple[float, ...]


class JointTrajectoryPoint(NamedTuple):
    positions: tuple[float, ...]
    time_from_start: Time


class JointTrajectory(NamedTuple):
    header: Header
    joint_names: tuple[str, ...]
    points: list[JointTrajectoryPoint]


class Image(NamedTuple):
    header: Header
    height: int
    width: int
    encoding: str
    data: memoryview


def reader(kind: type) -> Callable[[bytes], Any]:
    """For one topic's messages, which mostly repeat their names."""
    return partial(_Reader().read, kind)


def joint_state(
    stamp_ns: int, frame: str, names: tuple[str, ...], position: Sequence[float]
) -> bytes:
    data = _opening(stamp_ns, frame, names)
    _add_doubles(data, position)
    return bytes(data + bytes(2 * _COUNT.size))  # no velocity or effort


def joint_trajectory(
    stamp_ns: int, frame: str, names: tuple[str, ...], rows: Sequence[Sequence[float]], step_ns: int
) -> bytes:
    data = _opening(stamp_ns, frame, names) + _COUNT.pack(len(rows))
    for step, row in enumerate(rows, 1):
        _add_doubles(data, row)
        data += pack("<12xiI", *divmod(step * step_ns, SECOND_NS))
    return bytes(data)


def _opening(stamp_ns: int, frame: str, names: tuple[str, ...]) -> bytearray:
    stamp = _TIME.pack(*divmod(stamp_ns, SECOND_NS))
    return bytearray(_LITTLE_ENDIAN + stamp + _labels(frame, names))


@lru_cache(maxsize=64)
def _labels(frame: str, names: tuple[str, ...]) -> bytes:
    return b"".join((_text(frame), _COUNT.pack(len(names)), *map(_text, names)))


def _text(text: str) -> bytes:
    ended = text.encode() + b"\0"
    return _COUNT.pack(len(ended)) + ended + bytes(-len(ended) % _COUNT.size)


def _add_doubles(data: bytearray, values: Sequence[float]) -> None:
    padding = -len(data) % 8 if values else 0
    data += pack(f"<I{padding}x{len(values)}d", len(values), *values)


class _Reader:
    def __init__(self) -> None:
        self._data, self._at = b"", _START
        self._last_labels: tuple[bytes, str, tuple[str, ...]] | None = None

    def read(self, kind: type, data: bytes) -> Any:
        if data[:2] != _LITTLE_ENDIAN[:2]:
            return deserialize_message(data, kind)
        self._data, self._at = data, _START
        return _READERS[kind](self)

    def joint_state(self) -> JointState:
        return JointState(*self._opening(), self._doubles())

    def joint_trajectory(self) -> JointTrajectory:
        header, names = self._opening()
        return JointTrajectory(header, names, [self._point() for _ in range(self._count())])

    def image(self) -> Image:
        header = Header(self._time(), self._text())
        height, width, encoding = self._count(), self._count(), self._text()
        self._at += 1  # is_bigendian
        _step, length = self._count(), self._count()
        pixels = memoryview(self._data)[self._at : self._at + length]
        return Image(header, height, width, encoding, pixels)

    def _point(self) -> JointTrajectoryPoint:
        positions = self._doubles()
        _velocities, _accelerations, _effort = self._doubles(), self._doubles(), self._doubles()
        return JointTrajectoryPoint(positions, self._time())

    def _opening(self) -> tuple[Header, tuple[str, ...]]:
        stamp, last = self._time(), self._last_labels
        if last is None or not self._data.startswith(last[0], STAMP_END):
            frame, names = self._text(), tuple(self._text() for _ in range(self._count()))
            self._last_labels = last = self._data[STAMP_END : self._at], frame, names
        self._at = STAMP_END + len(last[0])
        return Header(stamp, last[1]), last[2]

    def _time(self) -> Time:
        self._at += _TIME.size
        return Time(*_TIME.unpack_from(self._data, self._at - _TIME.size))

    def _count(self) -> int:
        self._at = at = self._at + -self._at % _COUNT.size + _COUNT.size
        return _COUNT.unpack_from(self._data, at - _COUNT.size)[0]

    def _text(self) -> str:
        length = self._count()
        self._at = end = self._at + length
        return self._data[end - length : end - 1].decode(errors="replace")

    def _doubles(self) -> tuple[float, ...]:
        if not (count := self._count()):
            return ()
        start = self._at + (_START - self._at) % 8
        self._at = start + 8 * count
        return unpack_from(f"<{count}d", self._data, start)


_READERS: dict[type, Callable[[_Reader], Any]] = {
    sensor_msgs.JointState: _Reader.joint_state,
    sensor_msgs.Image: _Reader.image,
    trajectory_msgs.JointTrajectory: _Reader.joint_trajectory,
}
