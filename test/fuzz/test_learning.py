"""A dataset or checkpoint with damaged metadata is refused, or can be used."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fuzz.damage import damaged_bytes, damaged_json, damaged_tree, damaged_yaml
from fuzz.harness import fuzz
from learning import samples

from zeta_ros.learning.dataset.reader import read_dataset
from zeta_ros.learning.dataset.writer import DatasetWriter
from zeta_ros.learning.policy import LocalPolicy

EPISODE = "meta/episodes/chunk-000/file-000.parquet"


@pytest.fixture
def dataset(stored):
    return stored / "datasets/scripted"


def read(folder):
    for episode in read_dataset(folder):
        next(episode.clips["wrist"].frames(0, 1))


@pytest.mark.parametrize(
    ("name", "damaged"),
    [
        ("meta/info.json", damaged_json),
        (EPISODE, damaged_bytes),
        ("data/chunk-000/file-000.parquet", damaged_bytes),
    ],
)
def test_dataset_files(dataset, name, damaged):
    def parse(content):
        (dataset / name).write_bytes(content)
        read(dataset)

    fuzz(parse, (dataset / name).read_bytes(), damaged, 15)


@pytest.mark.parametrize(
    "use",
    [read, lambda folder: DatasetWriter(folder, with_plans=True).close()],
    ids=["read", "add"],
)
def test_episode_record(dataset, use):
    (record,) = pq.read_table(dataset / EPISODE).to_pylist()
    fixed = {key: record.pop(key) for key in list(record) if key.startswith("stats/")}
    record["stats/index/mean"] = fixed.pop("stats/index/mean")

    def parse(record):
        try:
            pq.write_table(pa.Table.from_pylist([fixed | record]), dataset / EPISODE)
        except (pa.ArrowException, OverflowError):
            return  # No file can hold this record.
        use(dataset)

    fuzz(parse, record, damaged_tree, 10)


@pytest.mark.parametrize(
    "name", ["keypoints/model.yaml", "patches/model.yaml", "patches/tokenizer.json"]
)
def test_checkpoint(stored, name):
    path = stored / "checkpoints" / name

    def parse(content):
        path.write_bytes(content)
        LocalPolicy(str(path.parent), "float32").infer(samples.observation(1))

    fuzz(parse, path.read_bytes(), damaged_json if path.suffix == ".json" else damaged_yaml, 10)
