"""Runs a parser on damaged input, under a cap on time and memory.

The examples are the same in every run. ZETA_FUZZ=N tries N times as many, and other ones.
"""

import os
import resource
import signal
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from hypothesis import HealthCheck, Phase, given, seed, settings

from zeta_ros.errors import ZetaError

STORED = Path(__file__).parents[1] / "data/stored/v1"
FACTOR = int(os.environ.get("ZETA_FUZZ", "1"))
CPU_SECONDS, MEMORY_BYTES = 20, 2**30


class Runaway(BaseException):
    """No `except Exception` in a parser can swallow it."""


@contextmanager
def capped():
    def interrupt(*_):
        raise Runaway(f"still running after {CPU_SECONDS} s of CPU")

    handler = signal.signal(signal.SIGPROF, interrupt)
    limits = resource.getrlimit(resource.RLIMIT_DATA)
    in_use = psutil.Process().memory_info().data
    resource.setrlimit(resource.RLIMIT_DATA, (in_use + MEMORY_BYTES, limits[1]))
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)
        resource.setrlimit(resource.RLIMIT_DATA, limits)


def fuzz(parse, sample, damaged, examples=20):
    """`parse` must accept the sample, and either accept or refuse each of `damaged(sample)`."""
    parse(sample)

    @seed(FACTOR)
    @settings(
        max_examples=examples * FACTOR,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(damaged(sample))
    def attempt(example):
        with capped(), suppress(ZetaError):
            parse(example)

    attempt()


def fuzz_file(path, use, damaged, examples):
    def parse(content):
        path.write_bytes(content)
        use(path)

    fuzz(parse, path.read_bytes(), damaged, examples)
