import fcntl
from pathlib import Path

import pytest

from zeta_ros.nodes.dead_ports import holding_dead_ports

# Above the domains that any test's nodes use.
DOMAIN = 230
DEAD, UNUSED = (Path(f"/dev/shm/fastrtps_port{7400 + 250 * DOMAIN + n}") for n in (11, 13))


def take(port):
    """As Fast DDS does, before it listens on a port."""
    with Path(f"{port}_el").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_only_a_port_that_was_left_behind_is_held_and_only_for_the_while():
    DEAD.touch()
    try:
        with holding_dead_ports(DOMAIN):
            take(UNUSED)
            with pytest.raises(BlockingIOError):
                take(DEAD)
        take(DEAD)
    finally:
        for file in (DEAD, Path(f"{DEAD}_el"), Path(f"{UNUSED}_el")):
            file.unlink(missing_ok=True)
