"""A task's file, and its seeded start scenes, which are the same for every robot."""

import math
import random
from contextlib import suppress
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, ValidationError, model_validator

from zeta_ros.errors import ZetaError, unknown
from zeta_ros.evaluation.conditions import Degrees, Length, Metres, Section, listed
from zeta_ros.evaluation.rubric import Scores, Stages, Text, scores_of
from zeta_ros.evaluation.scene_files import assets_digest, scene_digest
from zeta_ros.evaluation.task_format_1 import STEPS_PER_SECOND, downgraded, upgraded, usual_order
from zeta_ros.interface.card import Name, canonical
from zeta_ros.interface.pose import Pose, from_euler
from zeta_ros.paths import config_file, config_names, expand, home, share
from zeta_ros.schema import Vector, load

SUFFIXES = (".yaml", ".yml")
# Objects are turned toward the point this far in front of the origin, where the robot stands.
ROBOT_DISTANCE = 0.6

# Each object's x and y in metres, and yaw in radians, in the task frame.
Scene = dict[str, Vector]


def _span(value: Any) -> Any:
    if isinstance(value, int | float):
        return value, value
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError("write it as [from, to] in metres, such as [-0.1, 0.1]")
    return value


Span = Annotated[tuple[Metres, Metres], BeforeValidator(_span)]


class StartPose(Section):
    """The open gripper, in the task frame."""

    position: tuple[Metres, Metres, Metres]
    euler_degrees: Vector

    @property
    def pose(self) -> Pose:
        return from_euler(self.position, np.radians(self.euler_degrees))


class Region(Section):
    """Where an object's middle may start. `z` is the height of what it stands on."""

    x: Span
    y: Span
    turn_degrees: Degrees = 0.0
    radius: Length
    z: Metres = 0.0


class Task(Section):
    """What the policy is told, where all starts, how long it has, and how it is scored."""

    version: Literal[2]
    instructions: Annotated[
        tuple[Text, ...], Field(min_length=1, max_length=100), BeforeValidator(listed)
    ]
    stages: Stages
    # Of the policy's time: its steps over its rate.
    seconds: float = Field(ge=0.1, le=10_000)
    start_pose: StartPose = StartPose(position=(-0.24, 0, 0.19), euler_degrees=(180, -60, 0))
    objects: dict[Name, Region] = Field(default={}, max_length=20)
    # For the twin: a MuJoCo scene, and the reference policy's script.
    scene_file: Name | None = None
    script: Name | None = None
    # Of a lab's scene file, and of those that it refers to. They are filled in on loading, so that
    # a session notices a change.
    scene_digest: str | None = None
    assets_digest: str | None = None

    @model_validator(mode="wrap")
    @classmethod
    def _of_any_version(cls, data: Any, validate: Any) -> Any:
        if isinstance(data, dict):
            if (version := str(data.get("version"))) not in ("1", "2"):
                newer = version.isdigit() and version != "0"
                remedy = "Upgrade zeta_ros" if newer else "Begin the file with `version: 2`"
                raise ValueError(f"version: this zeta_ros reads 1 and 2. {remedy}")
            data = data | {"version": int(version)}
            if version == "1":
                if "stages" in data:
                    raise ValueError("version: a file with stages needs `version: 2`")
                data = upgraded(data)
        return validate(data)

    @property
    def instruction(self) -> str:
        """The first phrasing, for where there is no scene."""
        return self.instructions[0]

    def instruction_for(self, number: int) -> str:
        """Scenes take the phrasings in turn."""
        return self.instructions[(number - 1) % len(self.instructions)]

    @property
    def scores(self) -> Scores:
        return scores_of(self.stages)

    @property
    def scores_itself(self) -> bool:
        return bool(self.stages[-1].when)

    @property
    def step_limit(self) -> int:
        """The time limit, for a policy of the paper's rate."""
        return round(self.seconds * STEPS_PER_SECOND)

    def scene(self, seed: int, number: int) -> Scene:
        # Python keeps this generator's stream the same in every version; NumPy does not.
        generator, regions = random.Random(f"{seed} {number}"), self.objects
        pairs = [(a, b) for a, b in combinations(regions, 2) if regions[a].z == regions[b].z]
        for _ in range(1000):
            scene = {name: _place(region, generator) for name, region in regions.items()}
            if all(
                math.dist(scene[a][:2], scene[b][:2]) >= regions[a].radius + regions[b].radius
                for a, b in pairs
            ):
                return scene
        raise ZetaError(
            "objects: they do not fit in their regions without overlapping. "
            "Widen x or y, or lessen a radius."
        )

    def identity(self, twin: bool) -> dict[str, Any]:
        """What results of one task have in common. On hardware, the twin's keys do not count."""
        task = self if twin or self._in_format_1() else self._without_twin()
        found = task._in_format_1() or task.model_dump(
            mode="json", exclude={"script"}, exclude_defaults=True
        )
        # Objects are placed in turn, so another order has other scenes.
        order = list(self.objects)
        return found if order == usual_order(order) else found | {"object_order": order}

    def _in_format_1(self) -> dict[str, Any] | None:
        old = downgraded(self.model_dump(mode="json"))
        with suppress(ValidationError):
            return old if Task.model_validate(old) == self else None
        return None

    def _without_twin(self) -> Self:
        stages = tuple(stage.model_copy(update={"when": ()}) for stage in self.stages)
        none = dict.fromkeys(("scene_file", "script", "scene_digest", "assets_digest"))
        return self.model_copy(update={"stages": stages, **none})


def identity(definition: dict[str, Any], twin: bool) -> dict[str, Any]:
    """That of the task in a stored session, of any version."""
    with suppress(ValidationError):
        return Task.model_validate(definition).identity(twin)
    return definition


def facing(x: float, y: float) -> float:
    """The yaw that points away from the robot at this place."""
    return math.atan2(y, x + ROBOT_DISTANCE)


def _place(region: Region, generator: random.Random) -> Vector:
    x, y = generator.uniform(*region.x), generator.uniform(*region.y)
    yaw = facing(x, y) + math.radians(region.turn_degrees) * generator.uniform(-1, 1)
    return round(x, 3), round(y, 3), round(yaw, 3)


# A task is given by its name, or by its file's path.


def is_path(task: str) -> bool:
    return "/" in task or task.lower().endswith(SUFFIXES)


def task_name(task: str) -> str:
    """As sessions and reports have it."""
    return canonical(Path(task).stem if is_path(task) else task)


def lab_tasks() -> dict[str, Path]:
    """The files in ~/.zeta/tasks, by name."""
    files = sorted((home() / "tasks").glob("[!.]*"))
    return {canonical(file.stem): file for file in files if file.suffix.lower() in SUFFIXES}


def is_shipped(task: str) -> bool:
    return task in config_names("task", simulated=True)


def task_file(task: str) -> Path:
    if is_path(task):
        return expand(task).absolute()
    if is_shipped(task):
        return config_file("task", task)
    if canonical(task) not in (own := lab_tasks()):
        error = unknown("task", task, [*config_names("task", simulated=True), *own])
        raise ZetaError(f"{error} `zeta task new` writes one of your own.")
    return own[canonical(task)].absolute()


def scene_path(file: Path, scene_file: str) -> Path:
    """Beside the task's file, or else among the shipped scenes."""
    own, shipped = file.parent / expand(scene_file), share() / "config/scenes" / scene_file
    if not (own.is_file() or shipped.is_file()):
        raise ZetaError(f"{file}: scene_file: there is no {own}. Put it there, or correct the key.")
    return own if own.is_file() else shipped


def load_task(task: str) -> Task:
    return _shipped_task(task) if is_shipped(task) else _read(task_file(task))


@cache
def _shipped_task(name: str) -> Task:
    return _read(config_file("task", name))


def _read(file: Path) -> Task:
    task, digests = load(Task, file), dict.fromkeys(("scene_digest", "assets_digest"))
    if task.scene_file:
        scene = scene_path(file, task.scene_file)
        if scene.parent != share() / "config/scenes":
            digests = {"scene_digest": scene_digest(scene), "assets_digest": assets_digest(scene)}
    return task.model_copy(update=digests)
