"""Runs one node: `zeta-node NAME --ros-args ...`, or `python -m zeta_ros.nodes NAME ...`."""

import gc
import os
import signal
import sys
from importlib import import_module

from zeta_ros.errors import ZetaError
from zeta_ros.ros import ENDING


def main() -> int:
    if len(sys.argv) < 2 or not sys.argv[1].isidentifier():
        print("A launch starts this, with a node's name. See zeta up --help.", file=sys.stderr)
        return 2
    name, parent = sys.argv[1], os.getppid()
    # Before the slow imports, so that an early Ctrl-C is orderly too.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: ENDING.put(None))
    try:
        gc.disable()  # until the node runs: it would take a fifth of the time to start
        node_class = getattr(import_module(f"zeta_ros.nodes.{name}"), f"{name.title()}Node")
        node_class.main(parent)
    except (ZetaError, OSError) as error:
        print(f"[FATAL] {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
