"""The plain pipeline that latency.py compares with: one node of rclpy, openpi-client and mink.

Like the stack, it asks with the first frames after a chunk's end, and answers each joint state
while it moves. It sends its first command the moment that the reply comes.
"""

import sys
from collections import deque
from functools import partial

import mink
import mujoco
import numpy as np
import rclpy
from openpi_client import image_tools
from openpi_client.websocket_client_policy import WebsocketClientPolicy
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, JointState

TICK_SECONDS = 0.005


def seconds(message):
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9


class Peer(Node):
    def __init__(self, urdf, address):
        super().__init__("peer")
        self.policy = WebsocketClientPolicy(address)
        self.ticks_per_row = round(1 / self.policy.get_server_metadata()["rate_hz"] / TICK_SECONDS)
        model = mujoco.MjModel.from_xml_path(urdf)
        self.configuration = mink.Configuration(model)
        self.task = mink.FrameTask("eef", "body", 1.0, 1.0, lm_damping=1.0)
        self.limits = [mink.ConfigurationLimit(model)]
        self.images, self.history = {}, deque(maxlen=4)
        self.state, self.rows, self.due = None, deque(), 0.0
        self.commands = self.create_publisher(JointState, "robot/joint_commands", 1)
        self.create_subscription(JointState, "robot/joint_states", self.on_state, 1)
        for camera in ("third", "wrist"):
            on_image = partial(self.on_image, camera)
            self.create_subscription(Image, f"{camera}/image", on_image, qos_profile_sensor_data)

    def on_state(self, message):
        self.state = message
        if self.rows:
            self.command()

    def on_image(self, camera, message):
        self.images[camera] = message
        fresh = [image for image in self.images.values() if seconds(image) >= self.due]
        if self.rows or self.state is None or len(fresh) < 2:
            return
        self.origin, self.tick = self.measured_pose(), 0
        past = [self.origin, *list(self.history)[1:]]
        past += past[-1:] * (4 - len(past))
        deltas = [self.origin.inverse() @ pose for pose in past]
        state = [[*it.translation(), *it.rotation().as_rpy_radians(), 1] for it in deltas]
        request = {
            "prompt": "open the air fryer",
            "observation/image": self.view("third"),
            "observation/wrist_image": self.view("wrist"),
            "observation/state": np.array(state, np.float32),
        }
        self.rows.extend(self.policy.infer(request)["actions"].astype(float))
        self.command()

    def view(self, camera):
        image = self.images[camera]
        pixels = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)
        return image_tools.resize_with_pad(pixels, 224, 224)

    def measured_pose(self):
        self.configuration.update(np.array(self.state.position))
        return self.configuration.get_transform_frame_to_world("eef", "body")

    def command(self):
        self.tick += 1
        part = self.rows[0] * self.tick / self.ticks_per_row
        turn = mink.SO3.from_rpy_radians(*part[3:6])
        target = self.origin @ mink.SE3.from_rotation_and_translation(turn, part[:3])
        self.task.set_target(target)
        self.configuration.update(np.array(self.state.position))
        velocity = mink.solve_ik(
            self.configuration, [self.task], TICK_SECONDS, "daqp", 1e-6, limits=self.limits
        )
        q = self.configuration.integrate(velocity, TICK_SECONDS)
        self.commands.publish(
            JointState(header=self.state.header, name=self.state.name, position=q.tolist())
        )
        if self.tick == self.ticks_per_row:
            self.rows.popleft()
            self.history.appendleft(self.measured_pose())
            self.origin, self.tick, self.due = target, 0, seconds(self.state)


if __name__ == "__main__":
    rclpy.init()
    rclpy.spin(Peer(*sys.argv[1:3]))
