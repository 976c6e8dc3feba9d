"""A lab's own policy in a Python file: a function, or a class or object with `infer`."""

import sys
from collections import deque
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from zeta_ros.errors import ZetaError, unknown
from zeta_ros.policy.transports.base import DEFAULTS_KEY, USUAL_ENCODINGS, Message
from zeta_ros.policy.transports.python_code import code_digest

# The folders of the policies in this process.
_folders: set[Path] = set()
# A larger array is taken for weights, and is not searched for changes.
_SMALL_ARRAY_BYTES = 4096


class PythonFile:
    """The file may import its neighbours, as a script does. A class is made without arguments."""

    def __init__(self, file: Path, name: str) -> None:
        self._file, self._name = file, name
        self._policy: Any = None
        self._code = ""

    @property
    def stateful(self) -> bool:
        return hasattr(self._policy, "reset")

    def load(self) -> Message:
        self._refuse_shared_modules()
        if self._policy is None:
            self._code, self._policy = code_digest(self._file), self._made()
        name = f"{self._file.stem}:{self._name}"[-200:]
        return {DEFAULTS_KEY: {"name": name, "code": self._code, **USUAL_ENCODINGS}}

    def infer(self, request: Message) -> object:
        infer = getattr(self._policy, "infer", self._policy)
        if self.stateful:
            return infer(request)
        before, reply = _memory(self._policy), infer(request)
        for name, (value, contents) in _memory(self._policy).items():
            old, old_contents = before.get(name, (None, None))
            if contents != old_contents or (contents is None and value is not old):
                raise ZetaError(
                    f"it changes `{name}` when it answers, and has no `reset`, so one trial would "
                    "carry over into the next. Make it a class with `infer(request)` and "
                    f"`reset()`. If `{name}` does no harm, `reset` may be empty"
                )
        return reply

    def reset(self) -> None:
        if self.stateful:
            self._policy.reset()

    def _made(self) -> Any:
        if (folder := self._file.parent) not in _folders:
            _folders.add(folder)
            sys.path.insert(0, str(folder))
        # Two labs' files may both be called policy.py.
        spec = spec_from_file_location(f"policy_{uuid4().hex}", self._file)
        assert spec and spec.loader
        module = sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        if not hasattr(module, self._name):
            names = (k for k, v in vars(module).items() if callable(v) or hasattr(v, "infer"))
            raise unknown("function or class", self._name, names)
        found = getattr(module, self._name)
        policy = found() if isinstance(found, type) else found
        if not callable(getattr(policy, "infer", policy)):
            raise ZetaError(f"{self._name} is neither a function nor a class with `infer`")
        return policy

    def _refuse_shared_modules(self) -> None:
        """Python keeps one module of a name, so one policy would run the other's model."""
        if not (others := _folders - {self._file.parent}):
            return
        for name, module in list(sys.modules.items()):
            file = None if "." in name else getattr(module, "__dict__", {}).get("__file__")
            if file and (ours := PathFinder.find_spec(name, [str(self._file.parent)])):
                theirs = others.intersection(Path(file).parents[:2])
                if theirs and ours.origin not in (None, file):
                    raise ZetaError(
                        f"another policy has a module named {name} too. Put one of the two "
                        "behind zeta serve"
                    )


def _memory(policy: Any) -> dict[str, tuple[object, object]]:
    """An object's attributes, or a function's globals, each with what shows a change in it."""

    def contents(value: object) -> object:
        if isinstance(value, int | float | str | np.generic):
            return repr(value)
        if isinstance(value, list | dict | set | deque):
            return len(value)
        small = isinstance(value, np.ndarray) and value.nbytes <= _SMALL_ARRAY_BYTES
        return np.asarray(value).tobytes() if small else None

    names = getattr(policy, "__globals__", None) or getattr(policy, "__dict__", {})
    return {name: (it, contents(it)) for name, it in [*names.items()] if not name.startswith("__")}
