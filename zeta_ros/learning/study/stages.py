"""The pieces of work. Each is named by a digest of all that decides its result.

So equal stages are done once, whichever variant or study asks for them, and a changed setting
never meets a stale result.
"""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

from zeta_ros.evaluation.task import load_task
from zeta_ros.interface.representation import ActionEncoding, StateEncoding
from zeta_ros.learning.base_offset import BaseOffset
from zeta_ros.learning.orders import Order
from zeta_ros.learning.training.presets import Preset, Recipe
from zeta_ros.paths import is_own_robot, robot_folder
from zeta_ros.robot import pool
from zeta_ros.robot.embodiment import load_embodiment
from zeta_ros.twin.randomisation.assets import Assets

# Raise this when the same settings come to give other episodes, weights or scores.
VERSION = 1
_ROBOT_FILES = ("*.yaml", "*.urdf", "meshes/*")


class Stage(ABC):
    """A piece of work whose result is kept under its key."""

    unit: ClassVar[str]

    @property
    @abstractmethod
    def kind(self) -> str: ...

    @property
    @abstractmethod
    def content(self) -> dict[str, object]:
        """All that decides the result, as JSON. Defaults are left out, so new keys change none."""

    @property
    @abstractmethod
    def size(self) -> int:
        """In `unit`s."""

    @property
    def needs(self) -> tuple["Stage", ...]:
        return ()

    @cached_property
    def key(self) -> str:
        return _digest([VERSION, self.kind, self.content])

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stage) and self.key == other.key


class Turn(NamedTuple):
    """One robot's episodes within a shard of demonstrations."""

    robot: str
    numbers: range


@dataclass(frozen=True, eq=False)
class Shard(Stage):
    """A dataset of the expert's episodes."""

    task: str
    turns: tuple[Turn, ...]
    seed: int
    noise: float
    assets: Path | None = None

    unit = "episodes"

    @property
    def kind(self) -> str:
        return "generate"

    @property
    def content(self) -> dict[str, object]:
        return {
            "task": _task(self.task),
            "turns": [(_robot(robot), span.start, span.stop) for robot, span in self.turns],
            "seed": self.seed,
            "noise": self.noise,
            "assets": self.assets and _assets(self.assets),
        }

    @property
    def size(self) -> int:
        return sum(len(turn.numbers) for turn in self.turns)

    @property
    def orders(self) -> list[Order]:
        return [Order(robot, self.task, n) for robot, numbers in self.turns for n in numbers]


@dataclass(frozen=True, eq=False)
class Training(Stage):
    """The stage that makes a checkpoint."""

    pretraining: bool
    shards: tuple[Shard, ...]
    parent: "Training | None"
    preset_name: str
    preset: Preset
    recipe: Recipe
    state: StateEncoding
    action: ActionEncoding
    seed: int

    unit = "examples"

    @property
    def kind(self) -> str:
        return "pretrain" if self.pretraining else "posttrain"

    @property
    def content(self) -> dict[str, object]:
        return {
            "shards": [shard.key for shard in self.shards],
            "parent": self.parent and self.parent.key,
            "model": self.preset.model_dump(mode="json", include={"backbone", "architecture"}),
            "recipe": self.recipe.model_dump(mode="json", exclude_defaults=True),
            "state": self.state,
            "action": self.action,
            "seed": self.seed,
        }

    @property
    def size(self) -> int:
        return self.recipe.steps * self.recipe.batch

    @property
    def needs(self) -> tuple[Stage, ...]:
        return (self.parent, *self.shards) if self.parent else self.shards


@dataclass(frozen=True, eq=False)
class Rollouts(Stage):
    """The stage that scores a checkpoint on some scenes of one robot and task."""

    model: Training
    robot: str
    task: str
    seed: int
    trials: range
    step_limit: int
    base: BaseOffset

    unit = "rollouts"

    @property
    def kind(self) -> str:
        return "evaluate"

    @property
    def content(self) -> dict[str, object]:
        return {
            "model": self.model.key,
            "robot": _robot(self.robot),
            "task": _task(self.task),
            "seed": self.seed,
            "trials": (self.trials.start, self.trials.stop),
            "step_limit": self.step_limit,
            **({"base": self.base.model_dump(mode="json")} if self.base else {}),
        }

    @property
    def size(self) -> int:
        return len(self.trials)

    @property
    def needs(self) -> tuple[Stage, ...]:
        return (self.model,)


@dataclass(frozen=True, eq=False)
class Inspection(Stage):
    """Attention maps, and the overlap of two robots' features."""

    model: Training
    robots: tuple[str, str]
    task: str
    scenes: int
    umap: bool

    unit = "scenes"

    @property
    def kind(self) -> str:
        return "inspect"

    @property
    def content(self) -> dict[str, object]:
        return {
            "model": self.model.key,
            "robots": list(map(_robot, self.robots)),
            "task": _task(self.task),
            "scenes": self.scenes,
            "umap": self.umap,
        }

    @property
    def size(self) -> int:
        return self.scenes

    @property
    def needs(self) -> tuple[Stage, ...]:
        return (self.model,)


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


@cache
def _task(name: str) -> str:
    task = load_task(name).identity(twin=True)
    task.pop("criteria", None)
    return f"{name} {_digest(task)}"


@cache
def _robot(name: str) -> str:
    if is_own_robot(name):
        folder = robot_folder(name)
        paths = [path for kind in _ROBOT_FILES for path in folder.glob(kind)]
        return f"{name} {_files(folder, paths)}"
    robot = load_embodiment(name).model_dump(mode="json", exclude={"title"}, exclude_defaults=True)
    drawn = repr(pool.design(name)) if pool.is_generated(name) else None
    return f"{name} {_digest([robot, drawn])}"


@cache
def _assets(folder: Path) -> str:
    """Other files in the folder change no episode, so they must not change the key."""
    assets = Assets.in_folder(folder)
    return _files(folder, assets.textures + assets.meshes)


def _files(folder: Path, paths: Iterable[Path]) -> str:
    digests = {}
    for path in paths:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digests[str(path.relative_to(folder))] = digest.hexdigest()
    return _digest(digests)
