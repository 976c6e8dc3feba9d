"""Runs the nodes where there is no `ros2 launch`."""

import os
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Collection, Mapping
from typing import IO, Self

from zeta_ros.bringup.description import GRACE_SECONDS, Process, processes, viewers
from zeta_ros.bringup.settings import Settings
from zeta_ros.bringup.standalone import require_ros

_EXIT_SECONDS = 10.0


def interrupt_on_signals(*others: signal.Signals) -> None:
    """They then act as Ctrl-C does. A script's background job would otherwise ignore SIGINT."""
    for number in (signal.SIGINT, signal.SIGTERM, *others):
        signal.signal(number, signal.default_int_handler)


class Stack:
    """The processes of one launch, which run while it is entered. `only` names the nodes.

    What they print goes to `log` too, unless `printed` is given. Only a lab's policy prints.
    """

    def __init__(
        self,
        settings: Settings,
        log: IO[bytes] | None = None,
        environment: Mapping[str, str] | None = None,
        only: Collection[str] | None = None,
        printed: IO[bytes] | None = None,
    ) -> None:
        require_ros()
        self._processes = [it for it in processes(settings) if only is None or it.name in only]
        self._viewers, self._restarts = viewers(settings), Counter[str]()
        self._log, self._environment = log, {**os.environ, **(environment or {})}
        self._printed = printed or log
        self.children: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        for process in (*self._processes, *self._viewers):
            self._start(process)
        return self

    def __exit__(self, *_: object) -> None:
        for child in self.children.values():
            child.send_signal(signal.SIGINT)
        deadline = time.monotonic() + _EXIT_SECONDS
        for child in self.children.values():
            try:
                child.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()

    def running(self) -> bool:
        """False once a node has finished; an error if one has failed."""
        for process in self._processes:
            code = self.children[process.name].poll()
            if code is None:
                continue
            if code == 0:
                return False
            restarts = self._restarts[process.name]
            if not process.should_restart(code, restarts):
                time.sleep(GRACE_SECONDS)
                raise process.failure(code, restarts)
            self._restarts[process.name] += 1
            self._start(process)
        return True

    def _start(self, process: Process) -> None:
        self.children[process.name] = subprocess.Popen(
            process.command,
            env=self._environment | process.environment,
            stdin=subprocess.DEVNULL,
            stdout=self._printed,
            stderr=self._log,
        )
