"""What the scripted expert can be asked for. Commands check this without loading the twin."""

from typing import NamedTuple

MAX_EPISODES = 1_000_000
# How far the expert drifts in each chunk, in metres.
DEFAULT_NOISE, MAX_NOISE = 0.015, 0.05


class Order(NamedTuple):
    """One episode. It follows from these and the seed, whatever was recorded before it."""

    embodiment: str
    task: str
    number: int
