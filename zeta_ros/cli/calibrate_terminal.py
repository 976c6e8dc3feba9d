"""The calibration node's routines in a terminal. It joins a launch, or starts its own."""

import os
import select
import signal
import sys
import termios
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from zeta_ros.bringup.description import banner
from zeta_ros.bringup.settings import Settings
from zeta_ros.bringup.stack import Stack, interrupt_on_signals
from zeta_ros.calibration.files import write_png
from zeta_ros.calibration.routine.dialogue import Level, Prompt
from zeta_ros.calibration.routine.workcell import Action
from zeta_ros.errors import ZetaError
from zeta_ros.ros.terminal_client import TerminalClient, terminal_client

# A launch of its own runs no policy and opens no session.
_NODES = ("twin", "driver", "cameras", "bridge", "calibration")
_POLL_SECONDS, _START_SECONDS, _DISCOVERY_SECONDS = 0.05, 120.0, 3.0
_READING_SECONDS, _MOST_ASSENTS = 1.5, 40


@contextmanager
def connection(settings: Settings, may_launch: bool = True) -> Iterator[TerminalClient]:
    interrupt_on_signals(signal.SIGHUP)
    print(banner(settings).splitlines()[0], flush=True)
    with ExitStack() as stack:
        client = stack.enter_context(terminal_client(settings))
        launch = None
        if client.launched_here() or (
            settings.network and _soon(client.connected, _DISCOVERY_SECONDS)
        ):
            print(f"Joining the launch in {settings.ros_namespace}.", flush=True)
        elif may_launch:
            launch = stack.enter_context(Stack(settings, only=_NODES))
        else:
            raise ZetaError(f"Nothing runs in {settings.ros_namespace}. Start it with zeta up.")
        if not _soon(lambda: (launch is None or launch.running()) and client.connected()):
            raise ZetaError(f"No calibration node answers in {settings.ros_namespace}.")
        yield client


class Terminal:
    """With `yes`, it makes the usual choice every time. `overlay` keeps the latest picture."""

    def __init__(self, client: TerminalClient, yes: bool, overlay: Path | None) -> None:
        self._client, self._yes, self._overlay = client, yes, overlay
        self._shown: Prompt | None = None
        self._step = ""
        self._assents = count()
        self._drawn: object = None
        self._answered, self._shown_at = 0, 0.0

    def run(self, routine: Action) -> None:
        self._press(routine)
        try:
            while (prompt := self._next()).level is Level.RUNNING:
                self._show(prompt)
                self._listen(prompt)
        except BaseException:
            self._client.abort()  # Whatever ends this terminal ends the motion too.
            raise
        if prompt.level is Level.FAILED:
            raise ZetaError(prompt.text)
        if routine is Action.CALIBRATE and prompt.in_use.details:
            print(f"\n{prompt.in_use.details}")
        print(f"\n{prompt.text}")

    def _press(self, action: Action) -> None:
        heard = self._client.heard
        self._client.press(action)
        self._answered, self._shown = heard, None

    def _answer(self, action: Action) -> None:
        try:
            self._press(action)
        except ZetaError as error:  # Another client has answered first.
            print(error)

    def _next(self) -> Prompt:
        """The latest prompt that came after the last answer."""
        client = self._client
        if not _soon(lambda: client.heard > self._answered) or not client.connected():
            raise ZetaError("The calibration node has gone.")
        if self._overlay and (picture := client.overlay) is not None and picture is not self._drawn:
            write_png(self._overlay, picture)
            self._drawn = picture
        return client.prompt

    def _show(self, prompt: Prompt) -> None:
        if prompt == self._shown:
            return
        if prompt.progress.heading != self._step:
            self._step = prompt.progress.heading
            print(f"\n{self._step}")
        anew = self._shown is None or prompt.choices != self._shown.choices
        keys = _keys(prompt)
        if keys and not anew and time.monotonic() < self._shown_at + _READING_SECONDS:
            return  # Live advice changes faster than anyone reads.
        self._shown, self._shown_at = prompt, time.monotonic()
        if not keys:
            print(prompt.text, flush=True)
            return
        if anew and sys.stdin.isatty():
            termios.tcflush(sys.stdin, termios.TCIFLUSH)  # What was typed ahead answers nothing.
        offers = (f"[{key or 'Enter'}] {prompt.choices[action]}" for key, action in keys.items())
        print(f"\n{prompt.text}\n  {'   '.join(offers)}", flush=True)

    def _listen(self, prompt: Prompt) -> None:
        keys = _keys(prompt)
        if keys and self._yes:
            if next(self._assents) == _MOST_ASSENTS:
                raise ZetaError(f"The usual choices lead nowhere. {prompt.text}")
            self._answer(next(iter(keys.values())))
        elif not (keys or sys.stdin.isatty()):
            time.sleep(_POLL_SECONDS)
        elif (line := _read_line()) is None:
            return
        elif not keys:
            self._client.robot.stop()
        elif action := (keys | {str(it): it for it in keys.values()}).get(line):
            self._answer(action)
        else:
            print(f"Type one of: {', '.join(keys.values())}.", flush=True)


def _keys(prompt: Prompt) -> dict[str, Action]:
    """Enter makes the usual choice, unless that moves the robot. Empty if nothing is asked."""
    if len(prompt.choices) < 2:
        return {}
    keys = {str(action): action for action in prompt.choices}
    if (usual := next(iter(prompt.choices))) is Action.MOVE:
        return keys
    return {"": keys.pop(usual)} | keys


def _read_line() -> str | None:
    """Byte by byte, so that no answer waits unseen in a buffer."""
    if not select.select([sys.stdin], [], [], _POLL_SECONDS)[0]:
        return None
    line = b""
    while (byte := os.read(sys.stdin.fileno(), 1)) not in (b"\n", b""):
        line += byte
    if not (byte or line):
        raise ZetaError("The input ended before the routine did. On the twin, --yes answers it.")
    return line.decode(errors="replace").strip().lower()


def _soon(condition: Callable[[], bool], seconds: float = _START_SECONDS) -> bool:
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return met
