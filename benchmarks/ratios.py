"""The lines by which a benchmark gives its results to `make bench`, and where its programs are."""

import sys
from pathlib import Path

ZETA = Path(sys.executable).with_name("zeta")
# fieldtrial and Inspect Robots have an environment of their own, which `make bench` fills.
PEERS = Path(sys.prefix, "peers")
RATIO, SKIPPED = "ratio: ", "skipped: "


def ratio(what, ours, peer, theirs, unit, more_is_better=False):
    """Above 1, ours is better. `unit` formats a value, as "{:.1f} s" does."""
    times = ours / theirs if more_is_better else theirs / ours
    print(f"{RATIO}{what} | {unit.format(ours)} | {peer} {unit.format(theirs)} | {times:.2f}x")


def skipped(what, reason):
    print(f"{SKIPPED}{what} | {reason}")
