"""Validation of settings and YAML files, once, into frozen typed objects."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from zeta_ros.errors import ZetaError, too_large

MAX_FILE_BYTES = 256 * 1024
MAX_NESTING = 16

Vector = tuple[float, float, float]


def in_metres(most: float) -> BeforeValidator:
    """Names the usual cause of a length beyond this."""

    def check(value: Any) -> Any:
        if isinstance(value, int | float) and abs(value) > most:
            raise ValueError(f"{value} is over {most:g} m. Give metres, not cm or mm")
        return value

    return BeforeValidator(check)


class Schema(BaseModel):
    """A misspelt key or a number that is not finite is an error, never a default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


S = TypeVar("S", bound=BaseModel)


def validate(schema: type[S], data: Any, origin: object) -> S:
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        if (respelt := reduce(_respelt, error.errors(), data)) is not data:
            return validate(schema, respelt, origin)
        problems = []
        for problem in error.errors()[:8]:
            key, message = _key(problem["loc"], data), _message(problem, schema)
            problems.append(f"{key}: {message}" if key else message)
        raise ZetaError(f"{origin}: {'; '.join(problems)}") from None


def _respelt(data: Any, problem: ErrorDetails) -> Any:
    """Mends a choice that is wrong only in its letter case, such as `RGB`, in a copy."""
    if problem["type"] in ("enum", "literal_error") and isinstance(typed := problem["input"], str):
        for choice in re.findall("'(.*?)'", problem["ctx"]["expected"]):
            if choice != typed and choice.casefold() == typed.casefold():
                return _replaced(data, problem["loc"], typed, choice)
    return data


def _replaced(data: Any, path: Sequence[int | str], old: str, new: str) -> Any:
    """The same object if `old` is not there. Parts that pydantic added are passed over."""
    if not path:
        return new if isinstance(data, str) and data == old else data
    places = data if isinstance(data, dict) else range(len(data) if isinstance(data, list) else 0)
    if path[0] not in places:
        return _replaced(data, path[1:], old, new)
    if (inner := _replaced(data[path[0]], path[1:], old, new)) is not data[path[0]]:
        data = data.copy()
        data[path[0]] = inner
    return data


def _message(problem: ErrorDetails, schema: type[BaseModel]) -> str:
    """With a remedy, where pydantic's own words give none."""
    kind, (*section, key), value = problem["type"], problem["loc"] or ("",), problem["input"]
    if kind == "extra_forbidden":
        close = get_close_matches(
            str(key).lower(), _keys_at(schema, section) - {key}, n=1, cutoff=0.7
        )
        return f"unknown key. Did you mean {close[0]}?" if close else "unknown key"
    if value is None:
        return "needs a value"
    if kind == "missing":
        return f"{problem['msg']}. Add {'it to the list' if isinstance(key, int) else 'this key'}"
    if kind == "float_parsing":
        return "write a plain number, such as 0.5, with a point and no unit"
    if kind == "string_type" and not isinstance(value, list):
        return f"{problem['msg']}. Put quotes around it"
    return problem["msg"].removeprefix("Value error, ")


def _keys_at(schema: type[BaseModel], section: Sequence[int | str]) -> set[str]:
    """The keys that this part of a file may have. Places in lists and maps are passed over."""
    models = [schema]
    for part in section:
        if fields := [it.model_fields[str(part)] for it in models if part in it.model_fields]:
            models = [model for field in fields for model in _models_in(field.annotation)]
    return {key for model in models for key in model.model_fields}


def _models_in(annotation: Any) -> list[type[BaseModel]]:
    """With their subclasses, such as each driver's settings."""
    if inner := get_args(annotation):
        return [model for each in inner for model in _models_in(each)]
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return []
    return [annotation, *(it for kind in annotation.__subclasses__() for it in _models_in(kind))]


def _key(path: tuple[int | str, ...], data: Any) -> str:
    """As the file spells it: pydantic adds the name of a section's driver."""
    parts = []
    for part in path:
        added = isinstance(data, dict) and part not in data and part == data.get("driver")
        if added or part == "[key]":
            continue
        parts.append(str(part))
        data = data.get(part) if isinstance(data, dict) else None
    return ".".join(parts)


class _Loader(yaml.SafeLoader):
    """Refuses repeated keys, of which PyYAML would silently keep the last, and runaway files."""

    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("aliases (*name) are not supported: write the value out")
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise yaml.YAMLError(f"nested more than {MAX_NESTING} levels deep")
        node = super().compose_node(parent, index)
        self.depth -= 1
        if isinstance(node, yaml.MappingNode):
            seen = set()
            for key, _ in node.value:
                if str(key.value) in seen:
                    line = key.start_mark.line + 1
                    raise yaml.YAMLError(f"line {line} repeats the key {key.value}")
                seen.add(str(key.value))
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        """PyYAML lets Python's own errors through, as for `!!bool maybe` or a 13th month."""
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, OverflowError):
            line, kind = node.start_mark.line + 1, node.tag.rpartition(":")[2]
            raise yaml.YAMLError(f"line {line} holds no valid {kind}") from None


def load(schema: type[S], path: Path, tidy: Callable[[bytes], bytes] | None = None) -> S:
    """`tidy` turns another program's dialect into plain YAML."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise too_large(path, MAX_FILE_BYTES)
        with path.open("rb") as file:
            data = yaml.load(tidy(file.read()) if tidy else file, _Loader)
    except OSError as error:
        raise ZetaError(f"Cannot read {path}: {error.strerror}.") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise ZetaError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(data, dict):
        raise ZetaError(f"{path} should hold `key: value` lines.")
    return validate(schema, data, path)
