from contextlib import closing
from pathlib import Path

import pytest
from servers import CARD, policy_server

from zeta_ros.bringup.policies import open_policy
from zeta_ros.bringup.settings import resolve
from zeta_ros.errors import ZetaError
from zeta_ros.interface.card import PolicyCard
from zeta_ros.policy.card_file import joined, load_card
from zeta_ros.policy.conventions.loading import convention_files, convention_of, load_convention
from zeta_ros.policy.transports.python_code import code_digest
from zeta_ros.ros import messages

STOCK = "name: my pi0.5\naddress: ws://127.0.0.1:8000\nconvention: pi05_droid\n"


def written(folder, text, name="card.yaml"):
    (file := folder / name).write_text(text)
    return file


def card_of(**arguments):
    settings = resolve({"embodiment": "ur5e_umi"} | {k: str(v) for k, v in arguments.items()})
    with closing(open_policy(settings.policy, settings)) as policy:
        return policy.connect()


@pytest.mark.parametrize("name", sorted(convention_files().keys() - {"zeta"}))
def test_a_sessions_card_holds_the_whole_convention_and_no_address(tmp_path, name):
    file = load_card(written(tmp_path, STOCK.replace("pi05_droid", name)))
    card = messages.read_card(messages.card(joined(file, {}, "")))
    stored = card.model_dump_json()
    assert convention_of(PolicyCard.model_validate_json(stored)) == load_convention(name)
    assert card.rate_hz == load_convention(name).rate_hz and "127.0.0.1" not in stored


def test_the_stored_card_opens():
    file = load_card(Path(__file__).parents[1] / "data/stored/card-v1/pi05.yaml")
    assert (file.address, file.key_variable) == ("ws://127.0.0.1:8000", "PI05_KEY")
    assert joined(file, {}, "").posttrain_embodiments == ("droid",)


def test_a_policy_stays_the_same_until_its_conventions_contents_change(tmp_path):
    def card(port, convention, run):
        written(tmp_path, f"version: 1\nextends: pi05_droid\nactions: {{run: {run}}}", convention)
        text = f"name: p\naddress: ws://127.0.0.1:{port}\nconvention: {convention}"
        return joined(load_card(written(tmp_path, text)), {}, "")

    first = card(8000, "ours.yaml", 5)
    assert str(tmp_path) not in first.model_dump_json()
    assert first.differences(card(8001, "renamed.yaml", 5)) == []
    assert first.differences(card(8000, "ours.yaml", 6)) == ["convention"]


def test_a_server_picks_among_a_conventions_cases_and_the_card_sets_the_rate(tmp_path):
    file = load_card(written(tmp_path, "name: p\nconvention: roboarena\nrate_hz: 5"))
    convention = convention_of(joined(file, {"action_space": "cartesian_velocity"}, ""))
    assert (convention.actions.metres, convention.rate_hz) == (0.075, 5)


def test_no_server_names_a_file_or_an_address(tmp_path):
    named = {"convention": str(tmp_path / "missing.yaml"), "address": "other.py:act"}
    for metadata in (CARD | named, {"card_defaults": CARD | named}):
        assert joined(None, metadata, "") == PolicyCard(**CARD)


def test_a_card_with_an_address_may_rename_the_policy_that_a_server_describes(tmp_path):
    with policy_server() as server:
        file = written(tmp_path, f"name: mine\naddress: {server.address}")
        assert card_of(policy=file) == card_of(card=file) == PolicyCard(**CARD | {"name": "mine"})


def test_a_python_file_has_the_methods_layout_unless_a_card_says_otherwise(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    address = f"{written(tmp_path, 'def act(request): pass', 'mine.py')}:act"
    card = CARD | {"code": code_digest(tmp_path / "mine.py")}
    assert card_of(policy=address) == PolicyCard(**card | {"name": "mine:act"})
    file = written(tmp_path, "name: p\naddress: mine.py:act\nconvention: umi")
    assert card_of(policy=file).convention == card_of(policy=address, card=file).convention == "umi"
    file = written(tmp_path, "name: p\naddress: mine.py:act\npretrain_tasks: []")
    assert card_of(policy=file) == PolicyCard(**card | {"name": "p"}, pretrain_tasks=[])


@pytest.mark.parametrize(("line", "state"), [("", "eef_delta"), ("state: absolute", "absolute")])
def test_a_card_that_names_the_methods_convention_needs_no_encodings(tmp_path, line, state):
    card = joined(load_card(written(tmp_path, f"name: p\nconvention: zeta\n{line}")), {}, "")
    assert (card.state, card.action) == (state, "eef_delta")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("pi05_droid", "pi05-droid", "Did you mean pi05_droid?"),
        ("pi05_droid", "missing.yaml", "Cannot read"),
        ("pi05_droid", "pi05_droid\naction: eef_delta", "the convention says both"),
        ("ws://", "", "ws://HOST:PORT"),
        ("ws://127.0.0.1:8000", "tcp://127.0.0.1", "should look like"),
        ("ws://127.0.0.1:8000", "mine.py", "mine.py:NAME"),
        ("ws://127.0.0.1:8000", "mine.py:act", "does not exist"),
        ("address: ws://127.0.0.1:8000", "", "has no `address`"),
    ],
)
def test_a_mistake_in_a_card_stops_the_launch(tmp_path, old, new, cause):
    with pytest.raises(ZetaError, match=f"card.yaml.*{cause}"):
        card_of(policy=written(tmp_path, STOCK.replace(old, new)))


def test_a_secret_is_refused_among_the_arguments_which_a_comparison_keeps():
    with pytest.raises(ZetaError, match="ZETA_API_KEY") as caught:
        card_of(policy="reference,ws://me:hunter2@127.0.0.1:8000")
    assert "hunter2" not in str(caught.value)
