"""From an episode's platform, through training and serving, to what hardware will run."""

import asyncio
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from learning import samples

from zeta_ros.bringup.policies import admitted, open_policy
from zeta_ros.bringup.settings import Settings
from zeta_ros.cli.main import main
from zeta_ros.errors import ZetaError
from zeta_ros.interface.card import Platform, PolicyCard
from zeta_ros.learning.checkpoint import load_checkpoint
from zeta_ros.learning.dataset.reader import read_dataset
from zeta_ros.learning.dataset.writer import DatasetWriter
from zeta_ros.learning.policy import LocalPolicy
from zeta_ros.learning.training.job import Job, starting_point
from zeta_ros.policy.server import serving
from zeta_ros.ros import messages

V1 = Path(__file__).parents[1] / "data/stored/v1"
OLD_CHECKPOINT = str(V1 / "checkpoints/keypoints")
HARDWARE = Settings(embodiment="ur5e_umi", rig="rig.yaml")
TWIN_ONLY, UNKNOWN = "knows only the twin", "does not say where its demonstrations"


def refusal(card, **changes):
    try:
        admitted(card, HARDWARE.model_copy(update=changes))
    except ZetaError as error:
        return str(error)
    return None


def card_behind_a_server(folder, settings=HARDWARE):
    def prepare(port):
        with closing(open_policy(f"ws://127.0.0.1:{port}", settings)) as remote:
            return remote.connect()

    async def serve():
        policy = LocalPolicy(str(folder), "float32")
        async with serving(policy.prepare("go"), policy.infer_batch) as port:
            return await asyncio.to_thread(prepare, port)

    return asyncio.run(serve())


def test_what_the_expert_taught_needs_consent_however_it_is_given(tmp_path):
    data, out = str(tmp_path / "data"), str(tmp_path / "mine")
    record = "record ur5e_umi --expert --task open_fryer --episodes 1 --out"
    assert main([*record.split(), data]) == 0
    train = "train --from tiny --steps 1 --batch 2 --platform real --out"
    assert main([*train.split(), out, data]) == 0
    for card in (open_policy(out, HARDWARE).prepare("go"), card_behind_a_server(out)):
        assert card.posttrain_platforms == ("twin",)
        assert f"The policy mine {TWIN_ONLY}" in refusal(card)
        assert "mine" not in refusal(card, policy="ws://127.0.0.1:1,ws://127.0.0.1:2")
        assert refusal(card, allow_twin_policy=True) is refusal(card, rig="twin") is None
        assert messages.read_card(messages.card(card)) == card


@pytest.mark.parametrize(
    ("recorded", "options", "platforms", "refused"),
    [
        ("twin", {}, ("twin",), TWIN_ONLY),
        ("real twin", {}, ("real", "twin"), None),
        ("real", {"parent": "tiny"}, ("real", "twin"), None),
        ("real", {"parent": "tiny", "stage": "pretrain"}, ("twin",), TWIN_ONLY),
        ("twin", {"stage": "pretrain"}, (), TWIN_ONLY),
        ("real", {"stage": "pretrain"}, (), None),
        ("twin unknown", {}, ("twin", "unknown"), UNKNOWN),
        ("twin unknown", {"platform": "real"}, ("real", "twin"), None),
        ("twin", {"parent": OLD_CHECKPOINT}, ("twin", "unknown"), UNKNOWN),
        ("real", {"parent": OLD_CHECKPOINT}, ("real", "unknown"), None),
    ],
)
def test_training_carries_the_platforms_on(dataset, preset, recorded, options, platforms, refused):
    episodes = [replace(read_dataset(dataset)[0], platform=Platform(it)) for it in recorded.split()]
    model = {} if "parent" in options else {"preset": preset}
    card = starting_point(Job(datasets=[dataset], out="mine", **model, **options), episodes).card
    assert card.posttrain_platforms == platforms
    assert refused in refusal(card) if refused else refusal(card) is None


def test_an_old_checkpoint_runs_on_hardware_once_its_owner_says_where_it_learnt(tmp_path):
    old = card_behind_a_server(OLD_CHECKPOINT)
    assert UNKNOWN in refusal(old)
    folder = shutil.copytree(OLD_CHECKPOINT, tmp_path / "old")
    with (folder / "card.yaml").open("a") as file:
        file.write("posttrain_platforms: [real]\n")
    settings = HARDWARE.model_copy(update={"card": str(folder / "card.yaml")})
    for card in (load_checkpoint(str(folder)).card, card_behind_a_server(OLD_CHECKPOINT, settings)):
        assert refusal(card) is None
        assert card.differences(old) == []


def test_another_programs_card_is_taken_at_its_word():
    facts = {"name": "pi", "state": "absolute", "action": "eef_delta", "checkpoint": "step 9"}
    assert refusal(PolicyCard(**facts)) is None
    assert TWIN_ONLY in refusal(PolicyCard(**facts, posttrain_platforms=["twin"]))


@pytest.mark.parametrize(
    ("name", "before"), [("scripted", ["twin"]), ("teleoperated", ["unknown", "unknown"])]
)
def test_an_old_dataset_takes_new_episodes_and_all_have_the_same_columns(tmp_path, name, before):
    folder, scripted = shutil.copytree(V1 / "datasets" / name, tmp_path / name), name == "scripted"
    assert [episode.platform for episode in read_dataset(folder)] == before
    with DatasetWriter(folder, with_plans=scripted) as writer:
        for frame in samples.frames(1):
            writer.add(replace(frame, plan=[(frame.target, frame.gripper)] * 12 * scripted))
        writer.keep("ur5e_umi", "reach", "reach the bar", "real")
    assert [episode.platform for episode in read_dataset(folder)] == [*before, "real"]
    schemas = map(pq.read_schema, folder.glob("meta/episodes/*/*"))
    assert len({frozenset(schema) for schema in schemas}) == 1
