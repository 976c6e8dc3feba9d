import numpy as np
import pytest

from zeta_ros.errors import ZetaError
from zeta_ros.interface.card import PolicyCard
from zeta_ros.interface.chunk import BadChunk, GripperCommand, checked_rows
from zeta_ros.schema import load


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        (np.zeros((257, 7)), "shape"),
        (np.zeros((1, 12, 7)), "shape"),
        ([[0] * 7] * 11 + [[0] * 6], "differ in length"),
        ([["0"] * 7] * 12, "numbers"),
        (None, "numbers"),
        (np.full((12, 7), np.nan), "not finite"),
        (np.full((12, 7), 1e30), "metres and radians"),
        (np.full((12, 7), 10.0), "m long"),
    ],
)
def test_a_bad_chunk_is_named(actions, cause):
    with pytest.raises(BadChunk, match=cause):
        checked_rows(actions)


def test_the_gripper_command_has_three_values():
    values = (-1, -0.51, -0.5, 0, 0.5, 0.51, 7)
    assert [GripperCommand.quantise(value) for value in values] == [-1, -1, 0, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name: p\nstate: absolute\n", "action: Field required"),
        (
            "name: p\nstate: absolute\naction: eef_delta\nrate: 5\n",
            "rate: unknown key. Did you mean rate_hz",
        ),
        ("name: p\nname: q\n", "line 2 repeats the key name"),
        ("name: " + "[" * 100, "nested more than"),
        ("a: &a [1]\nb: *a\n", "aliases"),
        ("", "key: value"),
    ],
)
def test_a_bad_card_file_is_named_with_its_key(tmp_path, text, cause):
    (file := tmp_path / "card.yaml").write_text(text)
    with pytest.raises(ZetaError, match=f"(?s)card.yaml.*{cause}"):
        load(PolicyCard, file)
