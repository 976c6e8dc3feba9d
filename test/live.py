"""The real nodes in their own processes, and a ROS node that talks to them as a user would."""

import secrets
import threading
import time
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import rclpy
from rclpy.context import Context
from rclpy.experimental import EventsExecutor
from rclpy.task import Future
from std_srvs.srv import Trigger

from zeta_ros.bringup.settings import resolve
from zeta_ros.bringup.stack import Stack
from zeta_ros.evaluation.store import read_session
from zeta_ros.ros import messages, topics
from zeta_ros.ros.services import ServiceClient


def eventually(condition, timeout=60.0):
    """The condition's first true value. The time-out allows for a very busy machine."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition did not come true in time"
        time.sleep(0.01)
    return value


class Probe:
    def __init__(self, namespace):
        self._context = Context()
        self._context.init(args=[], initialize_logging=False)
        self.node = rclpy.create_node(
            f"probe_{secrets.token_hex(3)}",
            context=self._context,
            namespace=namespace,
            cli_args=[
                "--ros-args",
                *(f for t in ("tf", "tf_static", "diagnostics") for f in ("-r", f"/{t}:={t}")),
            ],
            enable_rosout=False,
        )
        self._executor = EventsExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._closed, self._callers = Future(), {}
        self._thread = threading.Thread(
            target=self._executor.spin_until_future_complete, args=(self._closed, 3600), daemon=True
        )
        self._thread.start()
        self._states = self.watch(topics.BRIDGE_STATE, messages.read_bridge_state, matched=False)

    def close(self):
        self._closed.set_result(None)
        self._executor.shutdown()
        self._thread.join()
        self.node.destroy_node()
        self._context.shutdown()

    def call(self, service, kind=Trigger):
        if service not in self._callers:
            self._callers[service] = ServiceClient(self.node, service, kind)
        eventually(self._callers[service].ready)
        return self._callers[service].call(60)

    def do(self, service):
        response = self.call(service)
        assert response.success, response.message
        return response.message

    def watch(self, topic, read=lambda message: message, matched=True):
        """A list that grows by each message."""
        seen = []
        subscription = topic.subscribe(self.node, lambda message: seen.append(read(message)))
        if matched:
            eventually(subscription.get_publisher_count)
            time.sleep(0.3)  # for the publisher to learn of it too
        return seen

    def publisher(self, topic):
        publisher = topic.publisher(self.node)
        eventually(publisher.get_subscription_count)
        return publisher

    @contextmanager
    def playing(self, topic, recorded):
        """Publishes these messages over and over, as a bag that is played in a loop does."""
        publisher, over = self.publisher(topic), threading.Event()

        def play():
            for message in cycle(recorded):
                publisher.publish(message)
                if over.wait(0.005):
                    return

        player = threading.Thread(target=play)
        player.start()
        try:
            yield
        finally:
            over.set()
            player.join()
            self.node.destroy_publisher(publisher)

    @property
    def status(self):
        return eventually(lambda: self._states)[-1]


class Live(Probe):
    def __init__(self, settings, stack, log):
        super().__init__(settings.ros_namespace)
        self.settings, self.stack, self._log = settings, stack, log

    def log(self):
        return self._log.read_text()

    def trials(self):
        return read_session(Path(self.settings.out)).trials

    def ended(self, attempts):
        """The last trial, once this many have ended."""
        eventually(lambda: sum(trial.cause is not None for trial in self.trials()) >= attempts)
        return self.trials()[-1]


@contextmanager
def launched(folder, embodiment="franka_robotiq", environment=None, only=None, **arguments):
    """`only` names the nodes to run. Without the logger, nothing is waited for."""
    defaults = {
        "rig": "twin",
        "namespace": f"test_{secrets.token_hex(4)}",
        "out": str(folder / "s"),
    }
    settings = resolve(defaults | arguments | {"embodiment": embodiment})
    log = folder / "nodes.log"
    with log.open("wb") as file, Stack(settings, file, environment, only) as stack:
        live = Live(settings, stack, log)
        try:
            eventually(lambda: stack.running() and (only or "Ready." in live.log()), 120)
            yield live
        finally:
            live.close()
            print(live.log())
