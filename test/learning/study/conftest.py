import os

# Ray's workers yield to all other processes by default, and would starve beside other tests.
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112
