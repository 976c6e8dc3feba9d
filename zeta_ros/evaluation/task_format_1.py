"""Converts between today's task files and those of version 1, which had only the paper's rubric.

Stored exports, studies and start pictures name a task by digests of its version 1 form. So a task
that has such a form is still known by it.
"""

from typing import Any, Literal

from pydantic import Field

from zeta_ros.schema import Schema

# Version 1 counted its time limit in steps, at the paper's rate.
STEPS_PER_SECOND = 10

# A value that begins with $ stands for the threshold of that name.
_Conditions = list[dict[str, Any]]


class _Criteria(Schema):
    done: str
    partial: str


class _File(Schema):
    version: Literal[1]
    instruction: str
    criteria: _Criteria
    thresholds: dict[str, float]
    step_limit: int = Field(ge=1, le=100_000)
    start_pose: dict[str, Any]
    objects: dict[str, dict[str, Any]]


def _placed(moved: str, below: str, *more: dict[str, Any]) -> _Conditions:
    return [
        {"released": moved},
        {"inside": "grip", "of": "seat", "radius": "$offset_metres", "height": "$height_metres"},
        *more,
        {"upright": below, "degrees": "$base_tilt_degrees"},
    ]


_OPENED: _Conditions = [
    {"touched": "handle"},
    {"joint": "drawer", "metres": "$drawer_metres"},
    {"upright": "fryer", "degrees": "$fryer_tilt_degrees"},
]
_WATERED: _Conditions = [
    {"touched": "can"},
    {"lifted": "can", "metres": 0.05},
    {"tilted": "can", "degrees": "$can_tilt_degrees"},
    {"near": "spout", "to": "pot", "metres": "$spout_offset_metres", "from_above": True},
    {"upright": "pot", "degrees": 18.2},
]
_NESTED = _placed("small_bowl", "large_bowl", {"upright": "small_bowl", "degrees": "$tilt_degrees"})
# The twin knew six tasks. By their objects: the scene, what scores 0.5 at a touch, and the goal.
_TWINS: dict[tuple[str, ...], tuple[str, str, _Conditions]] = {
    ("fryer",): ("open_fryer", "handle", _OPENED),
    ("can", "pot"): ("water_flower", "can", _WATERED),
    ("sausage", "plate"): ("serve_sausages", "sausage", _placed("sausage", "plate")),
    ("small_bowl", "large_bowl"): ("stack_bowls", "small_bowl", _NESTED),
    ("red_cube", "blue_cube"): ("stack_cubes", "red_cube", _placed("red_cube", "blue_cube")),
    ("item", "dish"): ("pick_and_place", "item", _placed("item", "dish")),
}


def upgraded(contents: dict[str, Any]) -> dict[str, Any]:
    old = _File.model_validate(contents)
    partial: dict[str, Any] = {"score": 0.5, "rule": old.criteria.partial}
    done: dict[str, Any] = {"score": 1, "rule": old.criteria.done}
    new = old.model_dump(include={"start_pose", "objects"}) | {
        "version": 2,
        "instructions": [old.instruction],
        "stages": [partial, done],
        "seconds": old.step_limit / STEPS_PER_SECOND,
    }
    name, target, goal = _TWINS.get(tuple(old.objects), ("", "", []))
    if name and all(threshold in old.thresholds for threshold, _, _ in _thresholds(goal)):
        values = {f"${key}": value for key, value in old.thresholds.items()}
        partial["when"] = [{"touched": target}]
        done["when"] = [{key: values.get(it, it) for key, it in each.items()} for each in goal]
        new |= {"scene_file": f"{name}.xml", "script": name}
    return new


def downgraded(task: dict[str, Any]) -> dict[str, Any]:
    """What version 1 could hold of a dumped task. It is the same task only if it upgrades to it."""
    partial, done = task["stages"][0], task["stages"][-1]
    goal = _TWINS.get(tuple(task["objects"]), ("", "", []))[2]
    return {
        "version": 1,
        "instruction": task["instructions"][0],
        "criteria": {"done": done["rule"], "partial": partial["rule"]},
        "thresholds": {
            threshold: value
            for threshold, index, key in _thresholds(goal)
            if index < len(done["when"]) and (value := done["when"][index].get(key)) is not None
        },
        "step_limit": max(round(task["seconds"] * STEPS_PER_SECOND), 1),
        "start_pose": task["start_pose"],
        "objects": {
            name: {key: value for key, value in region.items() if key != "z"}
            for name, region in task["objects"].items()
        },
    }


def usual_order(objects: list[str]) -> list[str]:
    """The order that a task's identity leaves unsaid: version 1's, or else the alphabet's."""
    return list(next((known for known in _TWINS if {*known} == {*objects}), sorted(objects)))


def _thresholds(goal: _Conditions) -> list[tuple[str, int, str]]:
    """Each threshold's name, with the condition and the key that it fills."""
    return [
        (value[1:], index, key)
        for index, condition in enumerate(goal)
        for key, value in condition.items()
        if isinstance(value, str) and value.startswith("$")
    ]
