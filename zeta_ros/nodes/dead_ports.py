"""Keeps a restarted node off the shared-memory port that its killed predecessor left behind.

The other nodes replace that port by name once they notice the death, which leaves a newcomer that
had taken it deaf. Fast DDS passes over a port whose lock is held.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

# By the RTPS standard.
_FIRST_PORT, _PORTS_IN_A_DOMAIN = 7400, 250


@contextmanager
def holding_dead_ports(domain: int) -> Iterator[None]:
    first = _FIRST_PORT + _PORTS_IN_A_DOMAIN * domain
    ports = (Path(f"/dev/shm/fastrtps_port{first + n}") for n in range(_PORTS_IN_A_DOMAIN))
    with ExitStack() as stack:
        for port in filter(Path.exists, ports):
            with suppress(OSError):  # A living node holds its own.
                lock = os.open(f"{port}_el", os.O_RDONLY | os.O_CREAT, 0o666)
                stack.callback(os.close, lock)
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
