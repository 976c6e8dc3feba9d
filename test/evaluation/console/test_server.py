"""The console's server, as a page and as a stranger meet it."""

import json
import socket
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest
from evaluation.bench import POLICIES, TASK, Bench, Hold, evaluation_in, fail
from evaluation.sample_sessions import card, write_session
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from zeta_ros.bringup.settings import resolve
from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.blinding import HIDDEN
from zeta_ros.evaluation.console.access import Access
from zeta_ros.evaluation.console.overview import overview
from zeta_ros.evaluation.console.page import MAX_UNDER_WAY
from zeta_ros.evaluation.console.rig import Overview
from zeta_ros.evaluation.console.scene import outlines
from zeta_ros.evaluation.console.server import MAX_MESSAGE_BYTES, Console
from zeta_ros.evaluation.console.tallies import Tallies
from zeta_ros.evaluation.console.view import ConsoleView
from zeta_ros.interface.camera import Intrinsics
from zeta_ros.interface.cause import Code
from zeta_ros.interface.pose import from_euler

PHONE = "127.0.0.2"


class Tab:
    def __init__(self, address, origin=...):
        url = urlsplit(address)
        origin = f"http://{url.netloc}" if origin is ... else origin
        target = f"ws://{url.netloc}/socket?{url.query}"
        self.socket = connect(target, origin=origin, proxy=None, max_queue=None).__enter__()
        self.state, self.replies, self.heard, self.count = {}, {}, "", 0
        self.until(lambda: "trial" in self.state)

    def close(self):
        self.socket.close()

    def until(self, condition):
        for _ in range(2000):
            if condition():
                return
            if isinstance(text := self.socket.recv(60), str):
                self.heard += text
                message = json.loads(text)
                self.state |= message.get("state", {})
                if "reply" in message:
                    self.replies[message["reply"]] = message
                if "ping" in message:
                    self.socket.send("here")
        raise AssertionError(self.state)

    def send(self, do, **fields):
        self.count += 1
        named = {"session": self.state["session"]["id"], "attempt": self.state["trial"]["attempt"]}
        self.socket.send(json.dumps({"do": do, "id": self.count, **named, **fields}))
        return self.count

    def ask(self, do, **fields):
        number = self.send(do, **fields)
        self.until(lambda: number in self.replies)
        return self.replies[number]

    def reach(self, phase):
        self.until(lambda: self.state["trial"]["phase"] == phase)


@contextmanager
def served(folder, bench, patience=60):
    evaluation, access = (
        evaluation_in(folder, bench, POLICIES),
        Access(str(folder), "", phone=PHONE),
    )
    view = ConsoleView(evaluation, bench, "ur5e_umi", "real")
    with closing(evaluation.schedule), closing(Console(access, view, patience)):
        yield access
        bench.stop()
        evaluation.wait()


@pytest.fixture
def bench():
    return Bench()


@pytest.fixture
def access(tmp_path, bench):
    with served(tmp_path / "session", bench) as access:
        yield access


@pytest.fixture
def tab(access):
    with closing(Tab(access.address)) as tab:
        yield tab


def get(address, **headers):
    url = urlsplit(address)
    with closing(HTTPConnection(url.netloc)) as connection:
        connection.request("GET", f"{url.path}?{url.query}", headers=headers)
        return connection.getresponse()


def test_another_website_gets_no_socket_and_no_frame(access):
    for origin in ("http://site.invalid", "http://127.0.0.1:1", "null", None):
        with pytest.raises(InvalidStatus, match="403"):
            Tab(access.address, origin)
    rebound = f"site.invalid:{access.port}"
    for path in ("", "socket"):
        assert get(access.address + path, Host=rebound, Origin=f"http://{rebound}").status == 403
    assert get(access.address + "../server.py").status == 404
    assert "frame-ancestors 'none'" in get(access.address).headers["Content-Security-Policy"]


def test_a_phone_needs_the_token(access):
    bare = access.phone_address.partition("?")[0]
    for address in (bare, f"{bare}?token=%C3%A9", access.phone_address[:-1]):
        assert get(address).status == 403
        with pytest.raises(InvalidStatus, match="403"):
            Tab(address)
    assert get(f"{bare}session/1-1-1.mp4").status == 403
    assert get(f"{access.address}another/1-1-1.mp4").status == 404
    assert get(bare, Host=f"127.0.0.1:{access.port}").status == 403
    assert get(access.phone_address).status == 200
    with closing(Tab(access.phone_address)) as tab:
        assert tab.state["qr"].startswith("data:image/svg+xml")


@pytest.mark.parametrize("address", ["0.0.0.0", "127.0.0.1", "true", "::1"])
def test_the_phone_setting_takes_one_address(address):
    with pytest.raises(ZetaError, match="IPv4 address on the phone's network"):
        resolve({"embodiment": "humanoid", "phone": address})


def test_launches_share_no_port_and_a_successor_keeps_the_address():
    with ExitStack() as stack:
        one, other = Access("/robot", "one", phone=PHONE), Access("/robot", "other")
        for listener in (*one.sockets, *other.sockets):
            stack.enter_context(listener)
        assert one.port != other.port
        assert [each.getsockname()[0] for each in other.sockets] == ["127.0.0.1"]
        with pytest.raises(ZetaError, match="is in use"):
            Access("/robot", "third", one.port)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    addresses = []
    for given, orderly in ((port, False), (0, True), (port, True)):
        access = Access("/robot", "own", given, PHONE)
        addresses.append(access.phone_address)
        for listener in access.sockets:
            listener.close()
        if orderly:
            access.forget()
    assert addresses[0] == addresses[1] != addresses[2]


def test_stop_passes_requests_that_hang(tab, bench):
    hold = bench.hooks["warm_up"] = Hold()
    start = tab.send("start")
    assert hold.reached.wait(60)
    for _ in range(3 * MAX_UNDER_WAY):
        tab.send("operate", text="bridge/park")
    assert "error" not in tab.ask("stop", session="of another launch")
    assert not bench.armed
    hold.go.set()
    tab.until(lambda: start in tab.replies)
    assert (tab.replies[start]["error"], bench.started) == ("Stopped before it began.", [])


@pytest.mark.parametrize("action", ["start", "operate"])
def test_closing_the_page_stops_what_it_started(tab, bench, action):
    assert "error" not in tab.ask(action, text="bridge/park")
    assert not bench.still.is_set()
    tab.close()
    assert bench.still.wait(60)


def test_a_page_that_hangs_stops_its_trial(tmp_path, bench):
    with served(tmp_path / "s", bench, patience=1.5) as access, closing(Tab(access.address)) as tab:
        assert "error" not in tab.ask("start")
        assert bench.still.wait(60)
        assert "came late" in tab.ask("operate", text="bridge/park")["error"]
        tab.until(lambda: tab.state["history"])
        assert tab.state["history"][0]["status"] == "void"


def test_two_tabs_start_and_score_once(access, tab, bench):
    with closing(Tab(access.address)) as second:
        for do, fields in (("start", {}), ("score", {"score": 1})):
            fields["attempt"] = {"number": 1, "turn": 1, "count": 1}
            sent = [(each, each.send(do, **fields)) for each in (tab, second, tab, second)]
            for each, number in sent:
                each.until(lambda each=each, number=number: number in each.replies)
            assert sum("error" not in each.replies[number] for each, number in sent) == 1
            if do == "start":
                tab.ask("stop")
                tab.reach("scoring")
    assert len(bench.started) == 1


def test_a_page_is_told_the_same_whichever_policy_runs(tmp_path):
    stories = {}
    for attempt in range(40):
        bench = Bench()
        with served(tmp_path / str(attempt), bench) as access, closing(Tab(access.address)) as tab:
            tab.ask("start")
            tab.ask("stop")
            tab.reach("scoring")
            tab.ask("score", score=0.5)
            tab.reach("ready")
            bench.hooks["warm_up"] = fail(f"{POLICIES[0]} failed: alpaca", Code.POLICY_FAILED)
            assert tab.ask("start")["error"] == HIDDEN
            tab.reach("ready")
            assert tab.ask("campaign")["result"]["columns"] == ["Hidden 1", "Hidden 2"]
        assert not any(word in tab.heard for word in ("alpaca", "bison", ":700", "policy_"))
        stories[bench.started[0][0]] = [tab.state[key] for key in ("trial", "history", "results")]
        if len(stories) == 2:
            break
    assert stories[0] == stories[1]


def test_bad_requests_are_refused_by_name(tab):
    assert "another session" in tab.ask("start", session="other")["error"]
    assert "names no attempt" in tab.ask("start", attempt=None)["error"]
    assert "moved on" in tab.ask("score", score=1)["error"]
    tab.ask("start")
    tab.ask("stop")
    tab.reach("scoring")
    assert "not 0.7" in tab.ask("score", score=0.7)["error"]
    assert "Give a reason" in tab.ask("void", text=" ")["error"]
    for junk in ("{", '{"do": "fly"}', "[" * 5000):
        tab.replies.clear()
        tab.socket.send(junk)
        tab.until(lambda: None in tab.replies)
    with pytest.raises(ConnectionClosed, match="too big"):
        tab.ask("void", text="x" * MAX_MESSAGE_BYTES)


def test_the_campaign_names_what_comes_next(tmp_path):
    write_session(tmp_path / "a", [1, 1], card=card(name="pi"))
    write_session(tmp_path / "b", [1, None], embodiment="franka_umi")
    write_session(tmp_path / "twin", [1, 1], platform="twin", policy="other")
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "session.sqlite").write_text("no database")
    plan = overview(Tallies(tmp_path), "real", blind=False)
    rows = dict(plan["rows"])
    assert plan["columns"] == ["pi"]
    assert (rows["ur5e_umi · open_fryer"], rows["franka_umi · open_fryer"]) == (
        ["2 of 2"],
        ["1 of 2"],
    )
    assert plan["next"] == (
        f"Next: pi on franka_umi, open_fryer. Resume it with out:={tmp_path / 'b'} "
        "Left out: 1 session."
    )


def test_an_object_is_drawn_where_the_camera_sees_it():
    lens = Intrinsics(width=1000, height=800, fx=1000, fy=1000, cx=499.5, cy=399.5)
    above = from_euler((0, 0, 1), (np.pi, 0, 0))
    (fryer,) = outlines(TASK, {"fryer": (0.1, 0.2, np.pi / 2)}, Overview("third", above, lens))[
        "objects"
    ]
    assert fryer["arrow"][:2] == [[600, 200], [600, 350]]
    assert np.linalg.norm(np.subtract(fryer["ring"], (600, 200)), axis=1) == pytest.approx(
        100, 0.01
    )
    away = Overview("third", from_euler((0, 0, 1)), lens)
    assert outlines(TASK, {"fryer": (0, 0, 0)}, away)["objects"] == []
