"""Whole sessions on the twin, over real ROS 2."""

import json
import signal
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import psutil
import pytest
import yaml
from diagnostic_msgs.srv import SelfTest
from live import Probe, eventually, launched
from servers import CARD, policy_server, rows

from zeta_ros.bringup.description import processes
from zeta_ros.evaluation.store import read_session
from zeta_ros.interface.cause import Blame
from zeta_ros.interface.chunk import Chunk
from zeta_ros.interface.pose import distance, from_vector
from zeta_ros.interface.representation import ActionEncoding, StateEncoding
from zeta_ros.interface.status import Phase
from zeta_ros.ros import chunks, messages, topics
from zeta_ros.ros.services import ServiceClient

ZETA = str(Path(sys.executable).with_name("zeta"))
SWAY = rows((0, 0.004, 0, 0, 0, 0, 0)) * np.repeat([1, -1], 6)[:, None]


def zeta(*words):
    return subprocess.run([ZETA, *map(str, words)], capture_output=True, text=True, timeout=240)


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    """A twin in real time, as a person would watch it, with a policy behind a server."""
    folder = tmp_path_factory.mktemp("twin")
    with (
        policy_server() as server,
        launched(folder, policy=server.address, trials=50) as live,
    ):
        yield live, server


@pytest.fixture
def live(watched):
    live, server = watched
    server.answer = lambda request: SWAY
    yield live
    live.do("logger/stop")
    eventually(lambda: live.call("logger/clear").success)
    live.call("logger/void")


def test_the_demo_scores_reports_and_films(tmp_path):
    result = zeta(
        "demo", "piper_quadruped", "--task", "water_flower", "--trials", 2, "--out", tmp_path
    )
    assert result.returncode == 0, result.stderr
    assert "reference (scripted)" in result.stdout
    (cell,) = json.loads(zeta("report", tmp_path, "--json").stdout)["cells"]
    assert (cell["platform"], cell["trials"], cell["mean"]) == ("twin", 2, 100)
    with av.open(result.stdout.split("Video:")[1].strip()) as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode()]
    with policy_server() as server:
        other = zeta(*result.args[1:], "--policy", server.address)
    assert other.returncode == 1
    assert "not the one that this session began with" in other.stderr
    assert len(frames) > 20
    assert np.abs(frames[-1].astype(int) - frames[0]).mean() > 5


def test_the_demo_shows_what_a_policy_prints_and_notices_that_it_was_edited(tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "import sys\ndef act(request):\n"
        "    print('[out]'); print('[err]', file=sys.stderr)\n"
        "    return {'actions': [[0] * 6 + [9e9 * request['observation/image'].any()]] * 12}\n"
    )
    command = "demo", "--policy", f"{file}:act", "--trials", 1, "--out", tmp_path / "out"
    first = zeta(*command)
    assert first.returncode == 0, first.stderr
    assert first.stderr.count("[out]\n[err]\n") == 2  # the warm-up, and the trial's one request
    file.write_text(file.read_text().replace("9e9", "0"))
    second = zeta(*command)
    assert second.returncode == 1
    assert "its code changed" in second.stderr


def test_a_demo_like_a_rig_has_its_limits_and_tool_and_touches_no_device(tmp_path):
    stored = Path(__file__).parents[1] / "data/stored/v1/home/rigs/ur5e_robotiq.yaml"
    rig = yaml.safe_load(stored.read_text())
    wall = {"lower": [-0.2, -0.5, 0], "upper": [0.4, 0.5, 0.2]}
    rig |= {"tool": {"added_length": 0.02}, "limits": {"speed": 0.1, "keep_out": [wall]}}
    (file := tmp_path / "lab.yaml").write_text(yaml.safe_dump(rig))
    result = zeta("demo", "--like", file, "--trials", 1, "--out", tmp_path / "out")
    assert result.returncode == 0, result.stderr
    session = read_session(tmp_path / "out/ur5e_robotiq_open_fryer")
    execution, (trial,) = session.info.execution, session.trials
    assert (session.info.platform, execution["tool.added_length"]) == ("twin", 0.02)
    assert trial.score == 0 and trial.details["limit_events"]["keep_out"]


def test_the_demo_names_a_server_that_is_down(tmp_path):
    with policy_server() as server:
        pass
    result = zeta("demo", "--policy", server.address, "--out", tmp_path)
    assert result.returncode == 1
    assert f"The policy server {server.address} failed" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_trial_is_started_stopped_and_scored_once_through_services(live):
    assert "No trial is waiting" in live.call("logger/score_1").message
    live.do("logger/start")
    assert "is running" in live.call("logger/start").message
    assert "is running" in live.call("logger/reset").message
    eventually(lambda: live.status.steps > 3)
    live.do("logger/score_half")
    trial = live.trials()[-1]
    assert (trial.score, trial.cause) == (0.5, "Stopped on request.")
    assert not live.call("logger/score_1").success
    moves = live.status.moves
    live.do("logger/reset")
    eventually(lambda: live.status.moves > moves)
    live.do("logger/stop")
    eventually(lambda: live.status.phase.at_rest)


@pytest.mark.parametrize("state", StateEncoding)
@pytest.mark.parametrize("action", ActionEncoding)
def test_all_four_representations_reach_the_policy_and_the_arm(watched, live, state, action):
    """Through policy/prepare and the bridge's own services, as a session has one card."""
    _, server = watched
    chunk = rows((0.003, -0.003, 0.003, 0.006, 0.008, -0.008, 0))
    server.answer, server.card = lambda request: chunk, CARD | {"state": state, "action": action}
    steps, prepare = (
        live.watch(topics.EXECUTED_STEP),
        ServiceClient(live.node, "policy/prepare", SelfTest),
    )
    try:
        live.do("twin/reset")
        eventually(prepare.ready)
        assert prepare.call(60).passed == b"\1"
        eventually(lambda: live.call("bridge/arm").success)
        server.requests.clear()
        live.do("bridge/start")
        eventually(lambda: len(server.requests) >= 2 and len(steps) > 12)
    finally:
        server.card = CARD
    states = [messages.read_eef_state(message) for message in steps[:13]]
    metres, radians = distance(states[12].pose, action.to_targets(states[0].pose, chunk)[-1])
    assert metres < 0.002
    assert radians < np.radians(0.5)
    sent = server.requests[1]["observation/state"]
    for row, expected in zip(sent, state.to_rows(states[:8:-1]), strict=True):
        assert max(distance(from_vector(row), from_vector(expected))) < 0.003


def test_a_chunk_that_is_not_finite_ends_the_trial_and_keeps_its_score(watched, live):
    watched[1].answer = lambda request: rows() * np.nan
    live.do("logger/start")
    trial = live.ended(len(live.trials()))
    assert (trial.status, trial.cause) == (
        "unscored",
        "Bad chunk: the chunk holds a value that is not finite.",
    )
    live.do("logger/score_0")
    assert "Clear the fault first" in live.call("logger/start").message


def test_a_failed_server_voids_the_trial_and_its_scene_is_repeated(watched, live):
    watched[1].answer = lambda request: "out of memory"
    live.do("logger/start")
    void = live.ended(len(live.trials()))
    assert void.status == "void"
    assert "out of memory" in void.reason
    live.do("logger/clear")
    live.do("logger/start")
    assert (live.trials()[-1].number, live.trials()[-1].scene) == (void.number, void.scene)


def test_the_bridge_refuses_chunks_from_its_topic(watched, live):
    publisher, states = live.publisher(topics.CHUNK), live.watch(topics.EEF_STATE)
    old = messages.read_eef_state(eventually(lambda: states)[-1]).stamp_ns
    released = []
    watched[1].answer = lambda request: eventually(lambda: released) and rows()
    live.do("logger/start")
    eventually(lambda: live.status.phase is Phase.WAITING)
    stale = chunks.write(Chunk(old, SWAY, ActionEncoding.EEF_DELTA, 0.1), "")
    eventually(lambda: publisher.publish(stale) or "earlier trial" in live.log())
    now = eventually(
        lambda: (s := messages.read_eef_state(states[-1]).stamp_ns) > old + 10**9 and s
    )
    malformed = chunks.write(Chunk(now, SWAY, ActionEncoding.WORLD_DELTA, 0.1), "map")
    publisher.publish(malformed)
    eventually(lambda: live.status.blame is Blame.POLICY)
    released.append(True)
    assert "frame_id" in live.status.cause
    assert live.status.steps == 0


def test_the_bridge_holds_when_joint_states_stop(live):
    live.do("logger/start")
    eventually(lambda: live.status.steps > 1)
    live.stack.children["twin"].send_signal(signal.SIGSTOP)
    try:
        trial = live.ended(len(live.trials()))
        commands = live.watch(topics.ROBOT_COMMANDS)
    finally:
        live.stack.children["twin"].send_signal(signal.SIGCONT)
    assert trial.status == "void"
    assert "stopped" in trial.reason
    states = live.watch(topics.ROBOT_STATES)
    eventually(lambda: len(states) > 30)
    assert not commands


def test_tf_leads_from_the_base_to_the_gripper_and_both_cameras(live):
    static, moving = live.watch(topics.TF_STATIC), live.watch(topics.TF)
    poses, description = live.watch(topics.EEF_STATE), live.watch(topics.ROBOT_DESCRIPTION)
    eventually(lambda: static and len(moving) > 8 and poses and description)
    transforms = [*static[-1].transforms, *moving[-1].transforms]
    edges = {each.child_frame_id: each for each in transforms}
    assert len(edges) == len(transforms)

    def in_base(frame):
        if frame == "fr3_link0":
            return np.eye(4)
        return in_base(edges[frame].header.frame_id) @ messages.read_transform(edges[frame])

    assert max(distance(in_base("eef"), messages.read_eef_state(poses[-1]).pose)) < 1e-3
    assert edges["wrist_camera_optical"].header.frame_id == "eef"
    assert edges["third_camera_optical"].header.frame_id == "task"
    assert in_base("task")[0, 3] == pytest.approx(0.85, abs=0.02)
    assert 'name="fr3_joint7"' in description[0].data


def test_nothing_listens_beyond_loopback(live):
    children = [psutil.Process(child.pid) for child in live.stack.children.values()]
    addresses = {each.laddr.ip for child in children for each in child.net_connections()}
    assert addresses == {"127.0.0.1"}


def test_no_node_shares_a_lock_that_could_outlive_it(live):
    for child in live.stack.children.values():
        assert not any("/fastrtps_" in it.path for it in psutil.Process(child.pid).memory_maps())


def test_a_second_launch_in_one_namespace_is_refused(live):
    result = zeta("up", "franka_robotiq", f"namespace:={live.settings.namespace}")
    assert result.returncode == 1
    assert "is already running" in result.stderr


def test_an_operators_move_stops_when_the_logger_hangs(live):
    live.do("logger/start")
    eventually(lambda: live.status.steps > 4)
    live.do("logger/stop")
    live.stack.children["logger"].send_signal(signal.SIGSTOP)
    try:
        live.do("bridge/park")
        eventually(lambda: live.status.blame is Blame.RIG)
    finally:
        live.stack.children["logger"].send_signal(signal.SIGCONT)
    assert live.status.cause == "The logger node stopped."


def test_a_killed_logger_resumes_and_ctrl_c_in_mid_motion_is_recorded(tmp_path):
    with launched(tmp_path) as live:
        live.do("logger/start")
        live.do("logger/stop")
        live.do("logger/score_0")
        live.do("logger/start")
        live.stack.children["logger"].kill()
        eventually(lambda: live.stack.running() and live.log().count("Ready.") == 2)
        eventually(lambda: live.status.phase is Phase.IDLE)
        with closing(Probe(live.settings.ros_namespace)) as probe:
            probe.do("logger/clear")
            assert probe.do("logger/start") == "Trial 2 of 10 started."
        eventually(lambda: live.status.phase is Phase.EXECUTING)
    assert [child.returncode for child in live.stack.children.values()] == [0] * len(
        live.stack.children
    )
    assert [(t.number, t.score, t.reason) for t in read_session(tmp_path / "s").trials] == [
        (1, 0, None),
        (2, None, "The logger node stopped during the trial."),
        (2, None, "The launch was shut down."),
    ]


def test_an_unattended_trial_whose_twin_hears_no_commands_is_void(tmp_path, monkeypatch):
    def with_a_deaf_twin(settings):
        deaf = {"robot/joint_commands": "nowhere"}
        twin, *others = processes(settings)
        return [replace(twin, remappings=twin.remappings | deaf), *others]

    monkeypatch.setattr("zeta_ros.bringup.stack.processes", with_a_deaf_twin)
    # Otherwise the launch would wait a minute, as it does for a busy machine.
    hurried = tmp_path / "hurried"
    hurried.mkdir()
    (hurried / "sitecustomize.py").write_text(
        "from zeta_ros.bringup.deployment import Deployment\n"
        "Deployment.patience = property(lambda _: 5.0, lambda *_: None)"
    )
    environment = {"PYTHONPATH": str(hurried)}
    with launched(tmp_path, environment=environment, unattended=True, policy_timeout=1) as live:
        eventually((tmp_path / "s/session.sqlite").exists)
        trial = live.ended(1)
    assert (trial.score, trial.reason) == (None, "The twin's time stood still.")
