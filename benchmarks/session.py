"""Time and memory of `zeta demo`, beside the time that its trials simulate.

Arguments are passed on to it.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from ratios import ZETA, ratio

from zeta_ros.evaluation.store import find_sessions, read_session


def main():
    with tempfile.TemporaryDirectory() as out:
        began, peak = time.monotonic(), 0
        demo = psutil.Popen([ZETA, "demo", *sys.argv[1:], "--out", out], stderr=subprocess.DEVNULL)
        while demo.poll() is None:
            with suppress(psutil.Error):
                # Proportional sizes count a page that processes share once.
                processes = [demo, *demo.children(recursive=True)]
                peak = max(peak, sum(process.memory_full_info().pss for process in processes))
            time.sleep(0.5)
        seconds, times = time.monotonic() - began, os.times()
        if demo.returncode:
            return "The demo failed. Run it by itself to see why."
        sessions = map(read_session, find_sessions([Path(out)]))
        simulated = sum(trial.details["seconds"] for each in sessions for trial in each.trials)
    print(
        f"{seconds:.1f} s, {times.children_user + times.children_system:.1f} s of "
        f"CPU, at most {peak / 1e9:.2f} GB; load {os.getloadavg()[0]:.1f}"
    )
    ratio("zeta demo, with start-up and report", seconds, "real time", simulated, "{:.1f} s")
    return 0


if __name__ == "__main__":
    sys.exit(main())
