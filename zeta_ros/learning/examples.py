"""Episodes of absolute poses into batches, in any of the four representations."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from zeta_ros.interface.card import PolicyCard
from zeta_ros.interface.chunk import CHANNELS, CHUNK_STEPS, GripperCommand
from zeta_ros.interface.observation import CAMERAS, HISTORY_STEPS, EefState, Image
from zeta_ros.interface.pose import Array
from zeta_ros.learning.augmentation import Augmentation, augmented
from zeta_ros.learning.dataset.layout import pose_of
from zeta_ros.learning.dataset.reader import Episode
from zeta_ros.learning.model.encoder import Encoder
from zeta_ros.learning.model.network import Inputs

# Images are held decoded up to this size. Those of further episodes are decoded when drawn.
MEMORY_BYTES = 4 * 1024**3


class Batch(NamedTuple):
    inputs: Inputs
    actions: Tensor
    noise: Tensor
    times: Tensor

    def to(self, device: torch.device) -> "Batch":
        inputs = Inputs(*(tensor.to(device) for tensor in self.inputs))
        return Batch(inputs, *(tensor.to(device) for tensor in self[1:]))


class Examples:
    """One example for each frame."""

    def __init__(self, episodes: Sequence[Episode], card: PolicyCard, encoder: Encoder) -> None:
        self.episodes, self._card, self._encoder = episodes, card, encoder
        self._starts = np.cumsum([0, *map(len, episodes)])
        self._held: list[Image] = []
        self.numbers = lru_cache(maxsize=200_000)(self._numbers)

    def __len__(self) -> int:
        return int(self._starts[-1])

    def hold(self, episodes: Iterable[Episode], memory_bytes: int) -> None:
        """Decodes `episodes`, which are this object's own (perhaps behind a progress bar)."""
        for episode in episodes:
            images = self._decode(episode, 0, len(episode))
            if (memory_bytes := memory_bytes - images.nbytes) < 0:
                return
            self._held.append(images)

    def batch(
        self, indices: Sequence[int], seeds: Sequence[int], draws: int, amounts: Augmentation | None
    ) -> Batch:
        """Each example depends on its index and seed alone, whichever process makes it."""
        examples = []
        for index, seed in zip(indices, seeds, strict=True):
            random, (number, frame) = np.random.default_rng(seed), self._locate(index)
            episode, (state, still, actions) = self.episodes[number], self.numbers(index)
            held = number < len(self._held)
            images = list(self._held[number][frame] if held else self._decode(episode, frame, 1)[0])
            if amounts is not None:
                images = [
                    augmented(camera, image, amounts, random)
                    for camera, image in zip(CAMERAS, images, strict=True)
                ]
                # A policy that can extrapolate its last steps never learns to look.
                state = still if random.random() < amounts.still_history else state
            noise = random.standard_normal((draws, CHUNK_STEPS, len(CHANNELS)))
            # Most is learnt where the noise hides the chunk.
            times = random.beta(2.5, 1, draws)
            examples.append((episode.instruction, images, state, actions, noise, times))
        prompts, pictures, states, *rest = zip(*examples, strict=True)
        tensors = (torch.from_numpy(np.array(values, np.float32)) for values in rest)
        return Batch(self._encoder.inputs(prompts, pictures, states), *tensors)

    def _numbers(self, index: int) -> tuple[Array, Array, Array]:
        """The state, the state had the gripper been at rest, and the chunk."""
        number, frame = self._locate(index)
        episode = self.episodes[number]
        past = episode.states[np.maximum(frame - np.arange(HISTORY_STEPS), 0)]
        history = [EefState(0, pose_of(row), float(row[7])) for row in past]
        ahead = np.minimum(frame + np.arange(CHUNK_STEPS), len(episode) - 1)
        steps = episode.actions[ahead] if episode.plans is None else episode.plans[frame]
        motion = self._card.action.to_rows(history[0].pose, [pose_of(row) for row in steps])
        grips = _in_force(np.concatenate((episode.actions[:frame, 7], steps[:, 7])))[frame:]
        state = self._card.state.to_rows(history)
        still = np.repeat(state[:1], HISTORY_STEPS, 0)
        return state, still, np.column_stack((motion, grips)).astype(np.float32)

    def _locate(self, index: int) -> tuple[int, int]:
        number = int(np.searchsorted(self._starts, index, side="right")) - 1
        return number, index - int(self._starts[number])

    def _decode(self, episode: Episode, first: int, count: int) -> Image:
        clips = (episode.clips[camera].frames(first, count) for camera in CAMERAS)
        return np.stack([[self._encoder.resized(image) for image in clip] for clip in clips], 1)


def _in_force(values: Array) -> list[GripperCommand]:
    """Repeating the last command does what "leave" does, and is easier to learn than one pulse."""
    commands = [GripperCommand.OPEN]
    for value in values.tolist():
        commands.append(GripperCommand.quantise(value) or commands[-1])
    return commands[1:]
