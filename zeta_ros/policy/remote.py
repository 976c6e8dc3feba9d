"""A policy behind a WebSocket that speaks the openpi protocol."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import ceil
from socket import IPPROTO_TCP, TCP_USER_TIMEOUT
from typing import Any

import numpy as np
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.protocol import State
from websockets.sync.client import ClientConnection, connect

from zeta_ros.errors import ZetaError
from zeta_ros.interface.card import PolicyCard
from zeta_ros.interface.chunk import BadChunk, checked_rows
from zeta_ros.interface.observation import HISTORY_STEPS, IMAGE_SIZE, Observation
from zeta_ros.interface.pose import Array
from zeta_ros.policy import wire
from zeta_ros.schema import validate

KEY_VARIABLE = "ZETA_API_KEY"
_CONNECT_SECONDS = 5.0
# A server may compile its model on the first request.
WARM_UP_SECONDS = 120.0


class RemotePolicy:
    def __init__(self, address: str, timeout: float, card: PolicyCard | None = None) -> None:
        self._address, self._timeout, self._card = address, timeout, card
        self._connection: ClientConnection | None = None

    def prepare(self, prompt: str) -> PolicyCard:
        """Connects anew, so a restarted server is found and no earlier reply can be waiting."""
        card = self.connect()
        image = np.zeros((IMAGE_SIZE, IMAGE_SIZE, 3), np.uint8)
        state = np.zeros((HISTORY_STEPS, 7), np.float32)
        self._ask(Observation(0, prompt, image, image, state), WARM_UP_SECONDS)
        return card

    def connect(self) -> PolicyCard:
        self.close()
        key = os.environ.get(KEY_VARIABLE)
        with self._explained(_CONNECT_SECONDS):
            connection = connect(
                self._address,
                additional_headers={"Authorization": f"Api-Key {key}"} if key else None,
                compression=None,
                proxy=None,
                open_timeout=_CONNECT_SECONDS,
                close_timeout=0.1,
                # openpi's server answers no ping while it infers.
                ping_interval=None,
                max_size=wire.MAX_MESSAGE_BYTES,
            )
            self._connection = connection.__enter__()
            metadata = self._receive(_CONNECT_SECONDS)
        return self._card_from(metadata)

    def infer(self, observation: Observation) -> Array:
        reply = self._ask(observation, self._timeout)
        if "actions" not in reply:
            raise BadChunk("the reply holds no `actions`")
        return checked_rows(reply["actions"])

    def lost(self) -> str:
        """Says so once the server has hung up, without waiting for the next request."""
        connection = self._connection
        closed = connection is not None and connection.state is State.CLOSED
        return f"The policy server {self._address} failed: it hung up." if closed else ""

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            connection.close()

    def _ask(self, observation: Observation, timeout: float) -> dict[str, Any]:
        with self._explained(timeout):
            connection = self._connected()
            # `send` has no time-out. On a cut link it would block for as long as TCP tries.
            with suppress(OSError):  # If the socket is closed, `send` knows why.
                connection.socket.setsockopt(IPPROTO_TCP, TCP_USER_TIMEOUT, ceil(1000 * timeout))
            connection.send(wire.pack(wire.request(observation)))
            return self._receive(timeout)

    def _receive(self, timeout: float) -> dict[str, Any]:
        frame = self._connected().recv(timeout)
        if isinstance(frame, str):
            raise ZetaError(f"it reported an error: {frame[-500:].strip()}")
        return wire.unpack(frame)

    def _connected(self) -> ClientConnection:
        if self._connection is None:
            raise ZetaError("it is not connected")
        return self._connection

    def _card_from(self, metadata: dict[str, Any]) -> PolicyCard:
        """A card file may add to what the server says, but never overrides it."""
        given = self._card.model_dump(exclude_unset=True) if self._card else {}
        # A server's `version` is its own, and so is all its metadata unless that is a card.
        keys = PolicyCard.model_fields.keys() - {"version"}
        is_card = {"state", "action"} & metadata.keys()
        sent = {key: metadata[key] for key in keys if is_card and metadata.get(key) is not None}
        if not (sent or given):
            raise ZetaError(
                f"The policy server {self._address} sends no policy card, so the meaning of its "
                "numbers is unknown. Give a card file with card:=FILE."
            )
        card = validate(PolicyCard, given | sent, f"The card of {self._address}")
        for key, mine in given.items():
            if mine is not None and getattr(card, key) != mine:
                raise ZetaError(f"The card file says {key}: {mine}, but the server {sent[key]}.")
        return card

    @contextmanager
    def _explained(self, timeout: float) -> Iterator[None]:
        deadline = time.monotonic() + timeout
        try:
            yield
        except (OSError, WebSocketException, ZetaError, ValueError) as error:
            self.close()  # A late reply must not answer the next request.
            dropped = isinstance(error, ConnectionClosed) and time.monotonic() >= deadline
            late = dropped or isinstance(error, TimeoutError)
            cause = f"no answer within {timeout:g} s" if late else str(error)
            raise ZetaError(f"The policy server {self._address} failed: {cause}.") from None
