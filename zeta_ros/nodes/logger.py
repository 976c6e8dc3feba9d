"""The logger node: runs a session from the console and services or, unattended, by itself."""

import shlex
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from zeta_ros.bringup.campaigns import campaign_of
from zeta_ros.bringup.resuming import remember
from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.schedule import Schedule
from zeta_ros.evaluation.session import Evaluation
from zeta_ros.evaluation.task import load_task
from zeta_ros.evaluation.unattended import run_unattended
from zeta_ros.interface.status import Phase
from zeta_ros.ros.node import ZetaNode
from zeta_ros.ros.session_services import SessionServices
from zeta_ros.ros.trial_runner import RosTrialRunner

# How long a page may be silent before the arm that it set moving is stopped.
_PAGE_SECONDS = {"real": 1.0, "twin": 5.0}


class LoggerNode(ZetaNode):
    """Joins an `Evaluation`, which holds every rule of a session, to the robot and to people."""

    # Until it has come up, it would take any motion for one that its predecessor left.
    has_heartbeat = False

    def __init__(self) -> None:
        super().__init__("logger")
        settings, campaign = self.settings, campaign_of(self.settings)
        facts = {"run": settings.run or None, "execution": self.deployment.execution_settings()}
        schedule = Schedule(campaign, list(map(load_task, settings.tasks)), facts)
        remember(campaign.robot_folder, settings.model_dump())
        self._runner = RosTrialRunner(self)
        self._evaluation = Evaluation(schedule, self._runner, pictures=not settings.unattended)
        self._finishing = threading.Event()
        self._closers: list[Callable[[], object]] = []
        session = partial(run_unattended, self._evaluation, self._finishing)
        threading.Thread(
            target=self._run,
            args=(session if settings.unattended else self._attend(),),
            daemon=True,
        ).start()

    def _attend(self) -> Callable[[], None]:
        """Opens the console and the services, and returns what serves those."""
        # An unattended session starts sooner without these.
        from zeta_ros.evaluation.console.access import Access
        from zeta_ros.evaluation.console.server import Console
        from zeta_ros.evaluation.console.view import ConsoleView
        from zeta_ros.ros.monitor import RosMonitor

        settings, platform = self.settings, self.deployment.platform
        access = Access(self.get_namespace(), settings.out, settings.port, settings.phone)
        view = ConsoleView(
            self._evaluation, RosMonitor(self, self._runner), settings.embodiment, platform
        )
        services = SessionServices(self, self._evaluation)
        self._closers += [Console(access, view, _PAGE_SECONDS[platform]).close, services.close]
        self.get_logger().info(access.announcement())
        threading.Thread(target=self._announce_results, daemon=True).start()
        return services.spin

    def _announce_results(self) -> None:
        from zeta_ros.evaluation.outcome import closing_words

        evaluation, told, revision = self._evaluation, "", -1
        while not self._finishing.wait(0.5):
            with evaluation.lock:
                if revision == evaluation.revision:
                    continue
                revision, words = evaluation.revision, closing_words(evaluation.schedule)
            if words and words != told:
                self.get_logger().info(words)
            told = words

    def _run(self, session: Callable[[], None]) -> None:
        began = time.monotonic()
        while missing := self._runner.startup.missing():
            if time.monotonic() - began > 10:
                self.get_logger().warning(f"Waiting for {missing[0]}.", throttle_duration_sec=10)
            if self._finishing.wait(0.02):
                return
        if self._runner.robot.status.phase is not Phase.IDLE:
            # The last logger died, and nobody is recording or watching this motion.
            with suppress(ZetaError):
                self._runner.stop()
        self.has_heartbeat = True
        try:
            if not self.settings.unattended:
                self._evaluation.show_scene()
            self.get_logger().info("Ready.")
            session()
            self.end()
        except Exception as error:
            self.end(None if self._finishing.is_set() else error)

    def finish(self) -> None:
        self._finishing.set()
        self._runner.close()
        try:
            self._evaluation.wait(5)
        except ZetaError as error:
            self.get_logger().error(str(error))
        for close in self._closers:
            close()
        self._evaluation.close()
        schedule = self._evaluation.schedule
        if schedule.stores and schedule.current() and not self.settings.unattended:
            again = f"zeta up {self.settings.embodiment} out:={shlex.quote(self.settings.out)}"
            self.get_logger().info(f"The session is unfinished. To resume it, run: {again}")
