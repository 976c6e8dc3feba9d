"""A policy that is code in this process, held to the same time limits as a server."""

import io
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Protocol, TypeVar

from zeta_ros.errors import ZetaError
from zeta_ros.policy.transports.base import WARM_UP_SECONDS, Message, as_reply

T = TypeVar("T")


class Model(Protocol):
    """`load` comes first, and does its work only once."""

    @property
    def stateful(self) -> bool: ...

    def load(self) -> Message:
        """Returns the metadata."""

    def infer(self, request: Message) -> object: ...

    def reset(self) -> None: ...


class InProcessTransport:
    """All that the model prints goes to standard output, apart from the nodes' log.

    With `quiet` it is dropped, since it could tell whose turn it is.
    """

    def __init__(self, model: Model, quiet: bool = False) -> None:
        self._model, self._quiet = model, quiet
        # One thread runs every call, so the one after a late call waits for it. It is a daemon,
        # which an executor's is not, so a model that hangs cannot keep the process alive.
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    def connect(self) -> Message:
        return self._call(self._model.load, WARM_UP_SECONDS)

    def ask(self, request: Message, timeout: float) -> Message:
        # Models change their requests in place, and ours share memory with the cameras' images.
        return as_reply(self._call(lambda: self._model.infer(deepcopy(request)), timeout))

    def reset(self, timeout: float) -> None:
        self._call(self._model.reset, timeout)

    def lost(self) -> str:
        return ""

    def close(self) -> None:
        """The model stays loaded for the next trial."""

    def _call(self, function: Callable[[], T], timeout: float) -> T:
        future = Future[T]()
        printed = _Sink() if self._quiet else sys.stdout
        with redirect_stdout(printed), redirect_stderr(printed):
            self._calls.put((function, future))
            if not wait([future], timeout).done:
                future.cancel()
                raise TimeoutError
        return future.result()

    def _work(self) -> None:
        while True:
            function, future = self._calls.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function())
                except BaseException as error:  # A script may call `sys.exit`.
                    future.set_exception(explained(error))


class _Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def explained(error: BaseException) -> ZetaError:
    """One line for what a model raised, with the place where it did."""
    if isinstance(error, ZetaError):
        return error
    last = traceback.extract_tb(error.__traceback__)[-1]
    place = "" if isinstance(error, SyntaxError) else f" ({Path(last.filename).name}:{last.lineno})"
    return ZetaError(f"{type(error).__name__}: {error}{place}")
