"""A damaged study file or receipt is refused, or can be planned and reported."""

import pytest
from fuzz.damage import damaged_json, damaged_yaml
from fuzz.harness import fuzz_file

from zeta_ros.errors import ZetaError
from zeta_ros.learning.study import results
from zeta_ros.learning.study.claims import check_claims
from zeta_ros.learning.study.design import load_design
from zeta_ros.learning.study.estimate import estimate
from zeta_ros.learning.study.hardware import Hardware
from zeta_ros.learning.study.plan import plan
from zeta_ros.learning.study.rates import known_rates
from zeta_ros.learning.study.store import Cost, Receipt, Scores, Store

STUDY = """
version: 1
finding: More is better.
source: franka
tasks: [stack_cubes]
targets: [google]
held_out: 1
preset: tiny
recipe: {steps: 3, learning_rate: 0.001, cotrain: subgoal, augmentation: {spots: 0}}
pretrain: {task: pick_and_place, sources: 2, episodes: 8, turn: 2, noise: 0.01, assets: assets}
posttrain: {episodes: 2, robot: franka}
inspect: {robots: [franka, google], scenes: 2}
variants:
  one: {pretrain: {sources: 1}, budget: per_source, paper: {average: 57.8}}
  two: {state: absolute, seed: 3}
  exposed: {exposure: {google: 5}, protocol: pretrain_exposed, held_out: 0}
comparisons:
  Sources: {budget: per_source, sweep: sources, variants: [one, two], target: google}
scales:
  smoke: {runs: 2, rollouts: 3, step_limit: 5, shard: 4}
"""


def forecast(design, store):
    check_claims(design)
    stages = store.pending(goal for run in plan(design) for goal in run.goals)
    estimate(stages, known_rates(store), Hardware()).text(2, store.root)


def test_study_file(tmp_path):
    def use(path):
        forecast(load_design(str(path), "smoke"), Store(tmp_path / "work"))

    (tmp_path / "assets").mkdir()
    (tmp_path / "assets/wood.png").touch()
    (path := tmp_path / "study.yaml").write_text(STUDY)
    fuzz_file(path, use, damaged_yaml, 40)


@pytest.fixture
def receipt(tmp_path, monkeypatch):
    """Its path, and a function that does all that a study does with it."""
    (study := tmp_path / "study.yaml").write_text("{version: 1, targets: [], rollouts: 2}")
    design, store = load_design(str(study), "smoke"), Store(tmp_path)
    (run,) = plan(design)
    (stage,) = run.rollouts
    cost = Cost(rate="train tiny", amount=20_000, seconds=30, bytes=4096)
    scores = Scores(values=(1, 0.5), protocol="strict", checkpoint="sha256:0")
    store.finish(stage, Receipt(version=1, software="", content={}, cost=cost, scores=scores))
    # The page takes most of a report's time, and reads no receipt.
    monkeypatch.setattr(results, "write_page", lambda *_, **__: None)

    def use(_):
        forecast(design, store)
        results.write_results(design, [run], store)

    return store.folder(stage).with_suffix(".json"), use


def test_receipt(receipt):
    fuzz_file(*receipt, damaged_json, 20)


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.5", "0.7"), ("4096", "9" * 400), ("train tiny", "")],
    ids=["score", "bytes", "rate"],
)
def test_a_wrong_value_in_a_receipt_is_named_with_the_remedy(receipt, old, new):
    path, use = receipt
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ZetaError, match=rf"{path.name}: .*\. Delete it"):
        use(path)
