"""What a study file plans, shares and refuses. Nothing is run."""

import csv
import re
import shutil
import socket
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from learning.study.running import runs_of, write_study
from scipy import stats

from zeta_ros.cli.main import main
from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.results.table import bracket
from zeta_ros.learning.study import stages
from zeta_ros.learning.study.claims import check_claims
from zeta_ros.learning.study.design import load_design, shipped_studies
from zeta_ros.learning.study.estimate import STAGE_SECONDS, estimate
from zeta_ros.learning.study.hardware import Hardware
from zeta_ros.learning.study.plan import plan
from zeta_ros.learning.study.rates import Rate, known_rates
from zeta_ros.learning.study.results import write_results
from zeta_ros.learning.study.store import Cost, Receipt, Scores, Store
from zeta_ros.paths import config_file

EQUAL = "comparisons: {c: {budget: %s}}\nvariants: {a: {}, b: %s}"
EXPOSED = "targets: [google]\nexposure: {google: 5}"


def episodes(shards):
    return [(robot, n) for shard in shards for robot, numbers in shard.turns for n in numbers]


def only_run(folder, text, scale="small"):
    return runs_of(write_study(folder, text), scale)["mine"]


@pytest.mark.parametrize("scale", ["smoke", "small", "paper"])
@pytest.mark.parametrize("study", shipped_studies())
def test_the_shipped_studies_keep_their_claims(study, scale):
    design = load_design(study, scale)
    check_claims(design)
    assert design.variants


def test_the_paper_scale_has_the_papers_counts():
    runs = plan(load_design("representation", "paper"))[-3:]
    assert sum(stage.size for r in runs for stage in r.rollouts if stage.robot != "franka") == 6300
    assert len({run.model.parent for run in runs}) == 3
    pool = episodes(runs[0].model.parent.shards)
    assert [number for _, number in pool] == list(range(640_000))
    assert Counter(Counter(robot for robot, _ in pool).values()) == {1250: 512}
    assert sum(shard.size for shard in runs[0].model.shards) == 3 * 40_000


def test_the_four_studies_share_their_baseline():
    baselines = [
        runs_of(study, "small")[name]
        for study, name in (
            ("representation", "eef_delta/eef_delta"),
            ("diversity", "512 sources"),
            ("cotraining", "imitation alone"),
            ("exposure", "0%"),
        )
    ]
    assert len({run.model for run in baselines}) == 1
    assert set(baselines[-1].rollouts) < set(baselines[0].rollouts)


def test_the_two_budgets_of_diversity():
    counts = {
        name: Counter(robot for robot, _ in episodes(run.model.parent.shards))
        for name, run in runs_of("diversity", "small").items()
    }
    assert [len(count) for count in counts.values()] == [1, 8, 32, 128, 512]
    assert len({counts[name].total() for name in ("1 source", "8 sources", "512 sources")}) == 1
    assert len({counts[f"{n} sources"].total() / n for n in (32, 128, 512)}) == 1


def test_exposure_replaces_episodes_and_the_oracle_shares_the_pretraining():
    runs = runs_of("exposure", "small")
    before = episodes(runs["0%"].model.parent.shards)
    for percent in (5, 30, 100):
        after = episodes(runs[f"{percent}% google"].model.parent.shards)
        assert [number for _, number in after] == [number for _, number in before]
        replaced = [new[0] for old, new in zip(before, after, strict=True) if old != new]
        assert set(replaced) == {"google"}
        assert 0 <= len(replaced) - len(before) * percent / 100 < 1
    oracle = runs["oracle google"].model
    assert oracle.parent == runs["0%"].model.parent
    assert {robot for robot, _ in episodes(oracle.shards)} == {"google"}


def test_more_episodes_and_rollouts_reuse_what_exists(tmp_path):
    sizes = "shard: 10\npretrain: {sources: 4, episodes: %d}\nposttrain: {episodes: %d}\n"
    few, more = (only_run(tmp_path, sizes % (n, n)).model for n in (20, 35))
    assert set(few.shards) < set(more.shards) and set(few.parent.shards) < set(more.parent.shards)
    few, more = (only_run(tmp_path, f"rollouts: {n}") for n in (10, 25))
    assert set(few.goals) < set(more.goals)


def test_another_source_and_recipe_share_the_pretrained_model(tmp_path):
    text = """
source: Franka Robotiq
tasks: [open_fryer, water_flower]
targets: []
held_out: 12
posttrain: {noise: 0.02, recipe: {learning_rate: 0.001, augmentation: {spots: 0}}}
"""
    mine, usual = only_run(tmp_path, text), only_run(tmp_path, "")
    assert mine.model.parent == usual.model.parent and mine.model != usual.model
    assert len(mine.variant.evaluated) == 13
    before, after = mine.model.parent.recipe.augmentation, mine.model.recipe.augmentation
    assert after == before.model_copy(update={"spots": 0}) != before


@pytest.mark.parametrize(
    "text",
    ["seed: 1", "state: absolute", "recipe: {weight_decay: 0}", "pretrain: {noise: 0}"],
)
def test_a_setting_that_changes_the_result_changes_the_keys(tmp_path, text):
    assert set(only_run(tmp_path, text).goals).isdisjoint(only_run(tmp_path, "").goals)


def test_an_offset_base_needs_new_rollouts_and_no_new_training(tmp_path):
    usual, none, frame, whole, again = (
        only_run(tmp_path, f"base: {{{base}}}")
        for base in (
            "",
            "shift: [0, -0.0, 0], frame_only: true",
            "shift: [0, 0.1, 0], frame_only: true",
            "shift: [0, 0.1, 0]",
            "shift: [-0.0, 0.1, 0.0], turn_degrees: 0",
        )
    )
    assert usual.goals == none.goals and whole.goals == again.goals
    assert usual.model == frame.model == whole.model
    assert len({*usual.rollouts, *frame.rollouts, *whole.rollouts}) == 3 * len(usual.rollouts)


def test_assets_count_by_content_and_lie_beside_the_file(tmp_path):
    keys = []
    for name, content in (("a", "wood"), ("b", "wood"), ("c", "stone")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "texture.png").write_text(content)
        for stray in (".DS_Store", "notes.txt"):
            (tmp_path / name / stray).write_text(name)
        keys.append(only_run(tmp_path, f"pretrain: {{assets: {name}}}", "smoke").model.key)
    assert keys[0] == keys[1] != keys[2]


@pytest.mark.parametrize(
    ("file", "changes_keys"), [("arm.urdf", True), ("arm.yaml", True), ("notes.txt", False)]
)
def test_a_labs_own_robot_counts_by_its_files(tmp_path, zeta_home, file, changes_keys):
    def keys():
        stages._robot.cache_clear()  # A command reads each robot once.
        run = only_run(tmp_path, "targets: [awkward]", "smoke")
        return run.model.key, run.rollouts[-1].key

    shutil.copytree(Path(__file__).parents[2] / "data/stored/robot-v1", zeta_home / "robots")
    model, rollouts = keys()
    with (zeta_home / "robots/awkward" / file).open("a") as stream:
        stream.write("\n")
    assert keys()[0] == model
    assert (keys()[1] != rollouts) == changes_keys


def test_a_variant_beats_the_scales_section_which_beats_the_file(tmp_path):
    text = "rollouts: 2\nscales: {small: {rollouts: 3}}\nvariants:\n  8:\n  b: {rollouts: 4}"
    for scale, expected in (("smoke", {"8": 2, "b": 4}), ("small", {"8": 3, "b": 4})):
        variants = load_design(write_study(tmp_path, text), scale).variants
        assert {name: v.settings.rollouts for name, v in variants.items()} == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (EXPOSED, "claims strict, but the target google is in pretraining"),
        ("targets: [pool_002]", "the target pool_002 is in pretraining"),
        ("pretrain: {task: Stack Cubes}", "the evaluated task stack_cubes is in pretraining"),
        ("posttrain: {robot: google}", "the target google is in post-training"),
        ("targets: [franka]", "the target franka is in post-training"),
        (f"{EXPOSED}\nprotocol: pretrain_exposed\nposttrain: {{robot: google}}", "post-training"),
        ("exposure: {google: 5}\nprotocol: pretrain_exposed", "franka_umi is in neither"),
        ("pretrain: {sources: 5}", "claims 5 sources"),
        (EQUAL % ("total", "{pretrain: {episodes: 8}}"), "4 pretraining episodes and b 8"),
        (EQUAL % ("per_source", "{pretrain: {sources: 2}}"), "1 episodes for each source and b 2"),
        (EQUAL % ("total", "{recipe: {steps: 3}}"), "8 examples in pretraining and b 12"),
        (EQUAL % ("total", "{posttrain: {episodes: 2}}"), "1 post-training episodes and b 2"),
        ("targets: [gogle]", "Did you mean google?"),
        ("targets: [google, Google]", "google is listed twice"),
        ("tasks: [juggle]", "Unknown task"),
        ("variants: {a: {stat: absolute}}", "variant a: stat: unknown key"),
        ("variants: {a: {}, A: {}}", "differ only in case"),
        ("posttrain: {recipe: {step: 1}}", "post-training recipe: step: unknown key"),
        ("comparisons: {c: {variants: [x]}}", "Unknown variant 'x'"),
        ("comparisons: {c: {target: ur5e_umi}}", "no variant is evaluated on ur5e_umi"),
        ("pretrain: {assets: nowhere}", "not a folder"),
        ("pretrain: {assets: .}", "not a folder with textures or meshes"),
        ("pretrain: {episodes: 1000000}", "over the limit"),
        ("base: {shift: [-1, 0, 0]}", "moves franka out of reach of the start pose of stack_cubes"),
        ("base: {shift: [0, 20, 0]}", "less than or equal to 2"),
        ("scales: {huge: {}}", "scales.huge"),
    ],
)
def test_a_wrong_design_is_refused_before_anything_is_written(tmp_path, capsys, text, message):
    assert main(["study", write_study(tmp_path, text), "--out", str(tmp_path / "work")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "work").exists()


def test_a_presets_wrong_sizes_are_refused_before_any_data_is_generated(tmp_path):
    text = config_file("preset", "tiny").read_text()
    (tmp_path / "odd.yaml").write_text(text.replace("image_size: 64", "image_size: 100"))
    with pytest.raises(ZetaError, match=r"odd\.yaml.*multiple of 16"):
        load_design(write_study(tmp_path, "preset: odd.yaml"), "smoke")


def test_any_file_name_lasts_into_the_report(tmp_path):
    text = "targets: []\ncomparisons: {c: {sweep: sources, target: franka}}"
    design, store = load_design(write_study(tmp_path, text, " $a_$"), "smoke"), Store(tmp_path)
    (run,) = plan(design)
    scores = Scores(values=[1], protocol="strict", checkpoint=None)
    receipt = Receipt(version=1, software="", content={}, cost=None, scores=scores)
    store.finish(*run.rollouts, receipt)
    assert re.search(r"\$a_\$ +strict zero-shot +100", write_results(design, [run], store))


def test_a_sweep_of_the_base_has_intervals_over_runs_as_scipy_gives_them(tmp_path):
    text = """
targets: []
runs: 3
rollouts: 10
variants:
  near:
  a: {base: {turn_degrees: 90}}
  b: {base: {turn_degrees: 90}, state: absolute}
comparisons: {c: {sweep: base_turn, target: franka}}
"""
    done = {"near": [10, 10, 10], "a": [5, 6, 7], "b": [1, 4, 3]}
    design, store = load_design(write_study(tmp_path, text), "smoke"), Store(tmp_path)
    for run in (runs := plan(design)):
        values = [trial < done[run.variant.name][run.number - 1] for trial in range(10)]
        scores = Scores(values=values, protocol="not_zero_shot", checkpoint=None)
        receipt = Receipt(version=1, software="", content={}, cost=None, scores=scores)
        store.finish(*run.rollouts, receipt)
    write_results(design, runs, store)
    report = (tmp_path / "reports/mine-smoke/report.md").read_text()
    a, b = (10 * np.array(done[name]) for name in "ab")
    alone, gain = (
        bracket(*test.confidence_interval())
        for test in (stats.ttest_1samp(a, 0), stats.ttest_rel(b, a))
    )
    assert f"| {alone} | - |" in report and f"| -33.3 {gain} |" in report
    assert "(sweeps.png)" in report


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["diversty"], "Did you mean diversity?"),
        (["missing.yaml"], "Cannot read"),
        (["diversity", "diversity"], "one name"),
        (["diversity", "--workers", "0"], "--workers must be"),
        (["diversity", "--workers", "1", "--processes", "2"], "--processes must be"),
        (["diversity", "--estimate", "--workers", "3", "--processes", "3"], "A batch of 4"),
        (["diversity", "--cluster", "auto"], "HOST:PORT"),
    ],
)
def test_wrong_options_are_refused(capsys, words, message):
    assert main(["study", *words]) == 1
    assert message in capsys.readouterr().err


def test_a_cluster_that_does_not_answer_is_refused(capsys):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert main(["study", "diversity", "--cluster", f"127.0.0.1:{deaf.getsockname()[1]}"]) == 1
    assert "No Ray cluster answers" in capsys.readouterr().err


def test_a_disk_that_is_too_small_is_refused(zeta_home, capsys, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**8))
    assert main(["study", "representation", "--scale", "small"]) == 1
    assert "has 100.0 MB free" in capsys.readouterr().err
    assert not zeta_home.exists()


@pytest.mark.parametrize("study", shipped_studies())
def test_an_estimate_knows_every_rate_and_writes_nothing(study, zeta_home, capsys):
    assert main(["study", study, "--scale", "small", "--estimate"]) == 0
    text = capsys.readouterr().out
    assert "About" in text and "unknown" not in text
    assert not zeta_home.exists()


def test_an_estimate_admits_what_was_never_measured(capsys):
    assert main(["study", "representation", "--gpu", "--estimate"]) == 0
    text = capsys.readouterr().out
    assert "At least" in text and "train tiny on a GPU" in text


def test_more_cores_cannot_shorten_a_chain_of_stages(tmp_path):
    stages = Store(tmp_path).pending([only_run(tmp_path, "", "smoke").model])
    names = ("generate pick_and_place", "generate stack_cubes", "train tiny")
    rates = dict.fromkeys(names, Rate(seconds=1, origin="made up"))
    forecast = estimate(stages, rates, Hardware())
    assert forecast.wall_seconds(1) == pytest.approx(4 + 1 + 8 + 8 + 5 * STAGE_SECONDS)
    assert forecast.wall_seconds(100) == pytest.approx(2 + 8 + 8 + 3 * STAGE_SECONDS)


def test_the_work_folders_own_measurements_replace_the_shipped_rates(tmp_path):
    store, name = Store(tmp_path), "generate pick_and_place"
    shards = only_run(tmp_path, "").model.parent.shards
    for shard, amount in zip(shards, (50, 1), strict=False):
        cost = Cost(rate=name, amount=amount, seconds=100, bytes=5000)
        store.finish(shard, Receipt(version=1, software="", content={}, cost=cost))
    rate = known_rates(store)[name]
    assert (rate.seconds, rate.bytes) == (2, 100)


def test_the_papers_figures_in_the_study_follow_from_its_tables(capsys):
    sheet = Path(__file__).parents[2] / "data/paper_sim_representations.csv"
    assert main(["report", str(sheet), "--format", "csv"]) == 0
    variants = load_design("representation", "paper").variants
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert len(rows) == 24
    for row in rows:
        ours = variants[row["policy"]].paper[row["category"]]
        assert ours == pytest.approx(float(row["mean"]), abs=0.1)
