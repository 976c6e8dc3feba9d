import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from servers import CARD, policy_server, rows
from websockets.server import ServerProtocol

from zeta_ros.errors import ZetaError
from zeta_ros.interface.card import PolicyCard
from zeta_ros.interface.chunk import BadChunk
from zeta_ros.interface.observation import Observation
from zeta_ros.policy import wire
from zeta_ros.policy.remote import RemotePolicy

IMAGE = np.full((224, 224, 3), 9, np.uint8)
SEEN = Observation(0, "open it", IMAGE, IMAGE + 1, np.zeros((4, 7), np.float32))


def test_the_warm_up_comes_before_the_first_request():
    with policy_server() as server, closing(RemotePolicy(server.address, 10)) as policy:
        assert policy.prepare("open it") == PolicyCard(**CARD)
        assert len(server.requests) == 1
        assert policy.infer(SEEN).shape == (12, 7)
    assert server.requests[1]["prompt"] == "open it"
    assert (server.requests[1]["observation/wrist_image"] == 10).all()


def test_a_late_reply_never_answers_a_later_request():
    def late(request):
        time.sleep(0.6)
        return rows((0.1, 0, 0, 0, 0, 0, 0))

    with policy_server(late) as server, closing(RemotePolicy(server.address, 0.5)) as policy:
        policy.prepare("")
        with pytest.raises(ZetaError, match=r"no answer within 0\.5 s"):
            policy.infer(SEEN)
        server.answer = lambda request: rows()
        policy.prepare("")
        assert not policy.infer(SEEN).any()


def test_a_restarted_server_is_found_again():
    with policy_server() as server, closing(RemotePolicy(server.address, 10)) as policy:
        policy.prepare("")
        server.kill()
        with pytest.raises(ZetaError, match=f"{server.address} failed"):
            policy.infer(SEEN)
        server.start()
        policy.prepare("")
        assert policy.infer(SEEN).shape == (12, 7)


@pytest.mark.parametrize(
    ("answer", "is_policys_doing", "cause"),
    [
        ("Traceback: out of memory", False, "out of memory"),
        (b"\xc1", False, "not in the openpi format"),
        (
            wire.pack({"actions": {b"__ndarray__": 1, b"dtype": "O", b"data": b"0" * 8}}),
            False,
            "format",
        ),
        (wire.pack({}), True, "no `actions`"),
        (np.zeros((50, 32)), True, "shape"),
    ],
)
def test_a_bad_reply_is_named(answer, is_policys_doing, cause):
    with policy_server(lambda _: answer) as server, closing(RemotePolicy(server.address, 10)) as p:
        p.prepare("")
        with pytest.raises(ZetaError, match=cause) as caught:
            p.infer(SEEN)
    assert isinstance(caught.value, BadChunk) == is_policys_doing


def test_a_card_file_adds_to_a_servers_card_and_never_overrides_it():
    file = PolicyCard(**CARD, pretrain_tasks=[], posttrain_embodiments=["franka_robotiq"])
    with (
        policy_server(card=CARD | {"checkpoint": "step 9", "version": "0.3.1"}) as server,
        closing(RemotePolicy(server.address, 10, file)) as policy,
    ):
        assert policy.prepare("") == file.model_copy(update={"checkpoint": "step 9"})
        server.card = CARD | {"posttrain_embodiments": ["humanoid"]}
        with pytest.raises(ZetaError, match="says posttrain_embodiments"):
            policy.prepare("")


def test_the_representation_is_never_guessed():
    card = PolicyCard(**CARD)
    with policy_server(card={"reset_pose": [0, 1]}) as server:
        refused = pytest.raises(ZetaError, match="sends no policy card")
        with closing(RemotePolicy(server.address, 10)) as policy, refused:
            policy.prepare("")
        with closing(RemotePolicy(server.address, 10, card)) as policy:
            assert policy.prepare("") == card
            server.card = CARD | {"action": "world_delta"}
            with pytest.raises(ZetaError, match="says action: eef_delta, but the server"):
                policy.prepare("")


def test_a_request_that_cannot_even_be_sent_times_out():
    """As on a cut link: the far end takes nothing, and the request does not fit the buffers."""
    large = replace(SEEN, prompt="x" * 20_000_000)
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        policy = RemotePolicy(f"ws://127.0.0.1:{listener.getsockname()[1]}", 0.3)
        connecting, protocol = pool.submit(policy.connect), ServerProtocol()
        with listener.accept()[0] as far_end:
            protocol.receive_data(far_end.recv(4096))
            protocol.send_response(protocol.accept(*protocol.events_received()))
            protocol.send_binary(wire.pack(CARD))
            far_end.sendall(b"".join(protocol.data_to_send()))
            connecting.result()
            error = pool.submit(policy.infer, large).exception(timeout=20)
    assert "no answer within 0.3 s" in str(error)
