"""The quick readers and writers, held to rclpy's own."""

from array import array
from functools import cache

import pytest
from builtin_interfaces.msg import Duration
from hypothesis import given, settings
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image, JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from zeta_ros.nodes import cdr, messages

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
# One for all examples, so that it must notice when the names change.
reader = cache(cdr.reader)
# Every length, for every padding.
texts = st.text("ab_é/", max_size=9)
names = st.lists(texts, max_size=4).map(tuple)
numbers = st.lists(st.floats(allow_nan=False), max_size=4).map(tuple)
stamps = st.integers(-(2**60), 2**60)


def quickly_read(message):
    view = reader(type(message))(serialize_message(message))
    assert view == reader(type(message))(serialize_message(message))
    assert not isinstance(view, type(message))
    assert view.header.frame_id == message.header.frame_id
    assert messages.nanoseconds(view.header.stamp) == messages.nanoseconds(message.header.stamp)
    return view


@seeded
@given(stamps, texts, names, numbers, numbers)
def test_joint_states(stamp_ns, frame, names, position, velocity):
    message = JointState(
        header=messages.header(stamp_ns, frame), name=list(names), position=position
    )
    written = cdr.joint_state(stamp_ns, frame, names, position)
    assert deserialize_message(written, JointState) == message
    message.velocity = message.effort = velocity
    assert quickly_read(message)[1:] == (names, position)


@seeded
@given(stamps, texts, names, st.lists(numbers, max_size=4), numbers)
def test_trajectories(stamp_ns, frame, names, rows, others):
    times = [divmod(600_000_000 * step, 10**9) for step in range(1, len(rows) + 1)]
    points = [
        JointTrajectoryPoint(positions=row, time_from_start=Duration(sec=sec, nanosec=rest))
        for row, (sec, rest) in zip(rows, times, strict=True)
    ]
    header = messages.header(stamp_ns, frame)
    message = JointTrajectory(header=header, joint_names=list(names), points=points)
    written = cdr.joint_trajectory(stamp_ns, frame, names, rows, 600_000_000)
    assert deserialize_message(written, JointTrajectory) == message
    for point in points:
        point.velocities = point.effort = others
    assert quickly_read(message)[1:] == (names, list(zip(rows, times, strict=True)))


@seeded
@given(stamps, texts, texts, st.binary(max_size=9))
def test_images(stamp_ns, frame, encoding, data):
    header, pixels = messages.header(stamp_ns, frame), array("B", data)
    message = Image(header=header, height=3, width=5, encoding=encoding, step=7, data=pixels)
    assert quickly_read(message)[1:] == (3, 5, encoding, data)


def test_a_big_endian_message_is_read_too():
    data = bytes.fromhex(
        "00000000 00000001 00000002 00000001 00000000 00000001 00000002 71000000"
        "00000001 3ff8000000000000 00000000 00000000"
    )
    message = cdr.reader(JointState)(data)
    assert messages.read_channels(message) == {"q": pytest.approx(1.5)}
    assert messages.nanoseconds(message.header.stamp) == messages.peek_stamp(data) == 10**9 + 2
