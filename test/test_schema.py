"""What every file that people type has in common."""

import copy
from typing import Literal

import pytest

from zeta_ros.errors import ZetaError
from zeta_ros.interface.representation import StateEncoding
from zeta_ros.schema import Schema, validate


class Picture(Schema):
    channels: Literal["rgb", "bgr"] | int
    name: str = ""


class File(Schema):
    state: StateEncoding
    pictures: dict[str, tuple[Picture, ...]] | None = None
    scales: dict[Literal["small"], int] | None = None


def test_a_choice_may_be_in_any_letter_case_and_other_text_keeps_its_own():
    pictures = {"Wrist": [{"channels": "rgb"}, {"channels": "BGR", "name": "BGR"}]}
    typed = {"state": "EEF_Delta", "pictures": pictures}
    before, file = copy.deepcopy(typed), validate(File, typed, "a.yaml")
    assert file.state == "eef_delta" and typed == before
    assert file.pictures == {
        "Wrist": (Picture(channels="rgb"), Picture(channels="bgr", name="BGR"))
    }


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"state": "Absolut"}, "state: Input should be 'eef_delta' or 'absolute'$"),
        ({"state": "Absolute", "scales": {"Small": 1}}, "yaml: scales.Small: .* 'small'$"),
    ],
)
def test_another_word_or_a_key_in_another_case_is_named(typed, message):
    with pytest.raises(ZetaError, match=message):
        validate(File, typed, "a.yaml")
