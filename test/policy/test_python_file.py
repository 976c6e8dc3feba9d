import asyncio
import sys
import threading
from contextlib import closing

import numpy as np
import pytest

from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.task import load_task
from zeta_ros.policy import served
from zeta_ros.policy.asking import PreparedPolicy
from zeta_ros.policy.connection import Connection, model_at
from zeta_ros.policy.conventions.source_arm import Workcell
from zeta_ros.policy.remote import RemotePolicy
from zeta_ros.policy.server import listening
from zeta_ros.policy.transports import python_file
from zeta_ros.robot.description import load_robot

SOURCE = """
import sys
import numpy as np

def double(request):
    print("my name")
    request["x"] *= 2
    return request["x"]

class Counter:
    calls = 0
    def infer(self, request):
        self.calls += 1
        request["x"] += self.calls
        return {"actions": request["x"], "score": np.float32(1)}
    def reset(self):
        self.calls = 0

class Stateful(Counter):
    def infer(self, request):
        self.calls += 1
        return {"actions": np.zeros((12, 7)), "calls": self.calls}

class Forgetful:
    def __init__(self):
        self.seen, self.weights = [], np.ones(3)
    def infer(self, request):
        self.seen.append(request)
        return request["x"]

class Steady(Forgetful):
    def infer(self, request):
        self.weights = self.weights
        return request["x"]

step, target = 0, np.zeros(3)

def advances(request):
    global step
    step += 1
    return request["x"]

def drifts(request):
    target[0] += 1
    return request["x"]

def late(request):
    sys.modules["gate"].wait(30)
    return request["x"]

def silent(request): pass
def leaves(request): sys.exit(3)
def divides(request): return 1 / 0
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(python_file, "_folders", set())
    (path := tmp_path / "policy.py").write_text(SOURCE)
    return path


def opened(address, **options):
    (connection := Connection(address, **options)).connect()
    return connection


def answer(connection, x=0.0, timeout=30):
    return connection.ask({"x": np.array([x])}, timeout)["actions"][0]


@pytest.mark.parametrize("blind", [False, True])
def test_a_function_gets_its_own_copy_and_prints_nothing_in_a_comparison(file, capsys, blind):
    request = {"x": np.ones(1)}
    assert opened(f"{file}:double", quiet=blind).ask(request, 30)["actions"] == 2
    assert request["x"] == 1
    assert ("my name" in capsys.readouterr().out) != blind


def test_a_class_remembers_until_it_is_reset_here_and_behind_the_server(file, monkeypatch):
    def counts(address):
        with closing(opened(address)) as connection:
            before = [answer(connection), answer(connection)]
            if "://" in address:
                with pytest.raises(ZetaError, match="another client is using this policy"):
                    opened(address)
            connection.reset(30)
            return [*before, answer(connection)]

    async def behind_the_server():
        async with listening(served.model(model_at(f"{file}:Counter"))) as port:
            return await asyncio.to_thread(counts, f"ws://127.0.0.1:{port}")

    monkeypatch.setattr("zeta_ros.policy.server._TURN_SECONDS", 0.05)
    assert counts(f"{file}:Counter") == asyncio.run(behind_the_server()) == [1, 2, 1]


def test_a_trial_begins_with_no_memory_of_the_warm_up_or_of_the_last_trial(file):
    policy = RemotePolicy(f"{file}:Stateful", 30)
    cell, task = Workcell.nominal(load_robot("ur5e_umi")), load_task("open_fryer")
    for _ in range(2):
        PreparedPolicy(policy, cell, "go", task.start_pose.pose)
        assert [policy.ask({})["calls"] for _ in range(2)] == [1, 2]


def test_a_late_answer_is_a_failure_and_answers_no_later_request(file, monkeypatch):
    monkeypatch.setitem(sys.modules, "gate", gate := threading.Event())
    connection = opened(f"{file}:late")
    with pytest.raises(ZetaError, match=r"no answer within 0\.01 s"):
        answer(connection, 0, timeout=0.01)
    gate.set()
    assert answer(connection, 5) == 5


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("silent", "its reply is empty"),
        ("leaves", "SystemExit: 3"),
        ("divides", r"ZeroDivisionError: division by zero \(policy.py:\d+\)"),
        ("Forgetful", "changes `seen` when it answers, and has no `reset`"),
        ("advances", "changes `step`"),
        ("drifts", "changes `target`"),
        ("Countr", "Did you mean Counter?"),
        ("np", "neither a function nor a class with `infer`"),
    ],
)
def test_a_failure_is_named(file, name, cause):
    with pytest.raises(ZetaError, match=cause):
        answer(opened(f"{file}:{name}"))


def test_a_class_that_remembers_nothing_needs_no_reset(file):
    assert answer(opened(f"{file}:Steady"), 3) == 3


@pytest.mark.parametrize(
    ("edited", "counts"),
    [
        ("policy.py", True),
        ("late_import.py", True),
        ("nets/__init__.py", True),
        ("nets/head.py", True),
        ("nets/layers/conv.py", True),
        ("plot.py", False),
    ],
)
def test_the_card_names_all_the_code_that_a_policy_imports(file, edited, counts):
    sources = {
        "policy.py": "def act(request):\n    import late_import, numpy\n    from nets import head",
        "late_import.py": "import policy",
        "nets/__init__.py": "",
        "nets/head.py": "from .layers.conv import *",
        "nets/layers/conv.py": "from .. import head",
        "plot.py": "import policy",
    }

    def code(sources, newline="\n"):
        for name, text in sources.items():
            (path := file.parent / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, newline=newline)
        return RemotePolicy(f"{file}:act", 30).connect().code

    before = code(sources)
    assert code(sources, newline="\r\n") == before
    assert (code({edited: f"{sources[edited]}\nGAIN = 2"}) != before) == counts


def test_one_policy_never_runs_the_module_of_another(file, tmp_path):
    for number in (1, 2):
        (folder := tmp_path / f"lab{number}").mkdir()
        (folder / "labs_model.py").write_text(f"ROWS = [{number}]")
        (folder / "policy.py").write_text("import labs_model\nact = lambda _: labs_model.ROWS")
    try:
        assert answer(opened(f"{tmp_path}/lab1/policy.py:act")) == 1
        with pytest.raises(ZetaError, match="another policy has a module named labs_model"):
            opened(f"{tmp_path}/lab2/policy.py:act")
    finally:
        del sys.modules["labs_model"]
