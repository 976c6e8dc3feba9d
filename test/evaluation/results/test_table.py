from pathlib import Path

import pytest
from evaluation.sample_sessions import card, write_session

from zeta_ros.cli.report import print_report

DATA = Path(__file__).parents[2] / "data"
HEADINGS = ("source", "appearance", "gripper", "arm", "full", "average")
# The paper's Tables 4 and 3.
TABLES = {
    "real": """
        absolute/world_delta  87.5  87.5 67.5 47.5 21.3 56.0
        absolute/eef_delta    90.0  90.0 80.0 60.0 16.3 61.6
        eef_delta/world_delta 85.0  77.5 60.0 62.5 43.1 60.8
        eef_delta/eef_delta   100.0 97.5 92.5 87.5 81.9 89.9""",
    "sim": """
        absolute/world_delta  87.7±2.1 86.3±1.3 82.6±1.7 38.5±0.8 33.9±2.3 60.3±1.1
        absolute/eef_delta    92.6±1.0 91.8±1.1 88.2±2.6 39.9±0.5 38.6±0.8 64.6±0.4
        eef_delta/world_delta 87.8±1.4 88.0±0.9 77.2±1.0 69.8±1.9 58.4±1.3 73.4±0.7
        eef_delta/eef_delta   91.5±0.6 90.0±1.1 78.3±2.4 74.3±0.9 60.4±0.9 75.7±1.3""",
}


def means(row):
    return [row[heading] and row[heading]["mean"] for heading in HEADINGS]


@pytest.mark.parametrize("kind", TABLES)
def test_the_papers_cells_give_the_papers_table(zeta, kind):
    summary = zeta.report(DATA / f"paper_{kind}_representations.csv")["summary"]
    for row, line in zip(summary, TABLES[kind].strip().splitlines(), strict=True):
        policy, *figures = line.split()
        assert (row["policy"], row["platform"]) == (policy, "imported")
        assert row["protocol"] == "undeclared"
        for heading, figure in zip(HEADINGS, figures, strict=True):
            mean, _, std = figure.partition("±")
            expected = {"mean": float(mean), "std": float(std) if std else None}
            assert row[heading] == pytest.approx(expected | {"low": None, "high": None}, abs=0.1)


def test_tasks_robots_and_categories_count_equally_whatever_their_trials(zeta, sheet):
    cells = {
        "franka_robotiq,a": [0],
        "franka_robotiq_logo,a": [1],
        "franka_umi,a": [0.5],
        "ur5e_robotiq,a": [0, 1],
        "ur5e_umi,a": [1] * 9,
        "ur5e_umi,b": [0],
        "humanoid,a": [0] * 3,
    }
    lines = [f"pi,{cell},{score}" for cell, scores in cells.items() for score in scores]
    (row,) = zeta.report(sheet("policy,embodiment,task,score", *lines))["summary"]
    assert means(row) == [0, 100, 50, 50, 25, 56.25]
    assert row["average"]["low"] < 56.25 < row["average"]["high"]
    assert "no score for franka_robotiq b" in zeta.errors


def test_protocols_and_platforms_are_never_pooled(zeta, tmp_path):
    exposed = card(pretrain_embodiments=["Humanoid"])
    for name, score in [("franka_robotiq", 1), ("ur5e_umi", 0), ("humanoid", 0.5)]:
        write_session(tmp_path / name, [score], embodiment=name, card=exposed)
    write_session(tmp_path / "twin", [1], platform="twin", card=exposed)
    report = zeta.report(tmp_path)
    assert {(row["platform"], row["protocol"]): means(row) for row in report["summary"]} == {
        ("real", "strict"): [100, None, None, None, 0, None],
        ("real", "pretrain_exposed"): [100, None, None, None, 50, None],
        ("twin", "strict"): [None, None, None, None, 100, None],
    }
    assert [cell["protocol"] for cell in report["cells"]].count("not_zero_shot") == 1
    assert zeta.errors == ""


def test_the_source_is_the_users_then_the_cards_then_the_papers(zeta, tmp_path):
    def category(*words):
        (row,) = zeta.report(*words)["summary"]
        return [heading for heading in HEADINGS if row[heading]]

    known = write_session(tmp_path / "a", [1], card=card(posttrain_embodiments=["UR5e Robotiq"]))
    silent = write_session(tmp_path / "b", [1], card=card(posttrain_embodiments=None))
    foreign = write_session(tmp_path / "c", [1], card=card(posttrain_embodiments=["widowx"]))
    assert category(known, "--source", "Franka UMI") == ["arm"]
    assert category(known) == ["gripper"]
    assert category(silent) == ["full"]
    assert f"zeta report {foreign} --source EMBODIMENT" in zeta.refusal("report", foreign)
    assert "Did you mean humanoid" in zeta.refusal("report", known, "--source", "humanod")


def test_the_papers_simulated_and_real_robots_are_not_pooled(zeta, sheet):
    file = sheet("policy,embodiment,task,score", "pi,franka,a,1", "pi,franka_robotiq,a,1")
    assert "Report them apart" in zeta.refusal("report", file)


def test_what_was_not_scored_is_shown(zeta, tmp_path):
    write_session(tmp_path / "a", [1, "void", 0, None], trials=10)
    write_session(tmp_path / "b", ["void"], trials=10, task="water_flower")
    first, second = zeta.report(tmp_path)["cells"]
    assert [first[key] for key in ("trials", "mean", "void", "unscored")] == [2, 50, 1, 1]
    assert [second[key] for key in ("trials", "mean", "low", "void")] == [0, None, None, 1]
    text = " ".join(zeta("report", tmp_path).split())
    assert "pi * (2 scored, 1 unscored, 2 void)" in text
    assert "ur5e_umi water_flower - 1 void" in text
    assert "2 of 10 trials scored; 1 unscored; 1 void (The wrist camera stopped.)" in text
    assert "no score for ur5e_umi water_flower" in text


def test_a_run_that_lacks_a_cell_is_named(zeta, sheet):
    lines = ["pi,ur5e_umi,a,1,40", "pi,ur5e_umi,b,1,60", "pi,ur5e_umi,a,2,70"]
    (row,) = zeta.report(sheet("policy,embodiment,task,run,progress", *lines))["summary"]
    assert (row["full"]["mean"], row["full"]["std"]) == (60, 10)
    assert "no score for ur5e_umi b in run 2" in zeta.errors


def test_scenes_that_were_run_twice_are_named(zeta, tmp_path):
    for name, seed in [("a", 0), ("b", 0), ("c", 1)]:
        write_session(tmp_path / name, [1, 1], seed=seed)
    assert zeta.report(tmp_path)["cells"][0]["trials"] == 6
    assert "2 on a scene already used" in zeta.errors


def test_the_table_fits_80_columns_carries_its_labels_and_writes_nothing(
    tmp_path, capsys, monkeypatch
):
    scripted = card(name="reference (scripted)")
    write_session(tmp_path / "a", ["void", 1], policy="reference", card=scripted, platform="twin")
    write_session(tmp_path / "b", [1], policy="x" * 200)
    monkeypatch.chdir(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    print_report([tmp_path, DATA / "paper_sim_representations.csv"])
    text = capsys.readouterr().out
    assert max(map(len, text.splitlines())) == 80
    assert "reference (scripted)" in text and "twin (simulated)" in text
    assert sorted(tmp_path.rglob("*")) == before
