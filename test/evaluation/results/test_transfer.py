"""The verdict: gaps, their controls and confounds, and policies side by side."""

import json

import numpy as np
import pytest
from evaluation.sample_sessions import card, info, write_session
from scipy.stats import beta

from zeta_ros.calibration.records import twin_records
from zeta_ros.calibration.solution import Transform
from zeta_ros.evaluation.ending import Ending
from zeta_ros.evaluation.results.difference import paired_interval
from zeta_ros.evaluation.results.formats import FORMATS
from zeta_ros.evaluation.store import SessionStore
from zeta_ros.evaluation.trial import AFTER_REVEAL
from zeta_ros.interface.cause import Code
from zeta_ros.robot.embodiment import embodiment_names
from zeta_ros.twin.mounting import bumped

SOURCE = "franka_robotiq"
EXECUTION = {"speed": 0.25, "workspace": "wide", "keep_out": "[]"}


def calibration(robot, bump=(0,) * 6):
    solution = twin_records(robot).in_use()[1].solution
    facts = solution.model_dump(mode="json")
    moved = Transform.of(bumped(solution.mounts["wrist"], np.array(bump, float)))
    facts["eef_T_wrist_camera"] |= moved.model_dump(mode="json")
    return {"solution": facts, "calibration_held_out_mm": "0.25"}


def run(folder, robot, execution=None, bump=(0,) * 6, seed=0, **changes):
    facts = info(embodiment=robot, execution=EXECUTION | (execution or {}), trials=2, seed=seed)
    details = {"steps": 50, "seconds": 10, "latency_ms": {"p50": 80}, "brightness": 120}
    details["surfaces"] = "500,400,70000,140,140,140 600,350,1800,60,100,90"
    details |= {"calibration": calibration(robot, bump), "alterations": {}} | changes
    with SessionStore.create(folder / f"{robot}{seed}", facts) as store:
        for number in (1, 2):
            attempt = store.start_trial(number, {})
            store.end_trial(attempt, Ending(Code.TASK_DONE(), details))
            store.score(attempt, 1)


def test_the_gap_is_source_less_target_on_the_tasks_that_both_have(zeta, tmp_path):
    write_session(tmp_path / "a", [1] * 10, embodiment=SOURCE)
    write_session(tmp_path / "b", [0] * 10, embodiment=SOURCE, task="water_flower")
    write_session(tmp_path / "c", [0] * 8 + [1] * 2)
    write_session(tmp_path / "d", [1], embodiment="humanoid", task="other")
    found = {entry["embodiment"]: entry for entry in zeta.report(tmp_path)["transfer"]}
    gap = found["ur5e_umi"]["gap"]
    assert 0 < gap["low"] < gap["mean"] == 80 < gap["high"] and found["humanoid"]["gap"] is None
    assert zeta("report", tmp_path).splitlines()[1].startswith("pi on ur5e_umi: worse. Gap 80.0")


def test_pairing_shows_a_small_gap_between_scenes_of_unlike_difficulty(zeta, tmp_path):
    write_session(tmp_path / "a", [0, 1] * 10, embodiment=SOURCE)
    write_session(tmp_path / "b", [0, 1] * 10)
    write_session(tmp_path / "c", [0, 1] * 10, embodiment="humanoid", seed=1)
    found = {entry["embodiment"]: entry for entry in zeta.report(tmp_path)["transfer"]}
    # No loss in 20 scenes bounds the chance of one as Clopper and Pearson do.
    assert found["ur5e_umi"]["gap"]["high"] == pytest.approx(100 * beta.ppf(0.975, 1, 20), abs=0.3)
    assert (found["ur5e_umi"]["within"], found["humanoid"]["within"]) == (18, None)


@pytest.mark.parametrize("met", [20, 5])
def test_the_gaps_interval_covers(met):
    rng = np.random.default_rng(0)
    weights = np.array([np.full(20, 1 / 20), (np.arange(20) < met) / met])
    ease = rng.beta(1.2, 0.3, (200, 1, 20))
    draws = rng.random((200, 2, 20)) < ease * [[1], [0.75]]
    low, high = np.array([paired_interval(weights, weights * scores) for scores in draws]).T
    assert ((low <= 0.2) & (high >= 0.2)).mean() >= 0.95


def test_the_shipped_twins_are_not_confounded(zeta, tmp_path):
    for robot in embodiment_names():
        run(tmp_path, robot, {"tool.added_length": len(robot), "keep_out": robot})
    found = zeta.report(tmp_path)["transfer"]
    assert len(found) >= 7 and not any(entry["confounds"] for entry in found)
    assert found[0]["target"]["seconds_to_success"] == 10
    assert found[0]["target"]["controls"]["steps_per_second"] == 5


@pytest.mark.parametrize(
    ("plant", "words"),
    [
        ({"bump": (55, 0, 0, 0, 15, 0)}, "The wrist camera"),
        ({"execution": {"workspace": "tight"}}, "workspace (m) is tight"),
        ({"execution": {"speed": 0.1}}, "speed limit"),
        ({"execution": {"keep_out": "[a]"}, "alterations": {"keep_out": {"steps": 3}}}, "keep"),
        ({"latency_ms": {"p50": 400}}, "delay is 400 ms"),
        ({"brightness": 80}, "The light"),
        (
            {"surfaces": "500,400,70000,140,140,140 600,350,1800,78,130,117"},
            "shading changed by 30",
        ),
        ({"surfaces": "500,400,70000,165,140,110"}, "colour changed by 50"),
    ],
)
def test_a_confound_is_named_in_every_format_and_only_on_its_target(
    zeta, tmp_path, sheet, plant, words
):
    for robot in (SOURCE, "franka_umi", "ur5e_umi"):
        run(tmp_path / "s", robot, **(plant if robot == "ur5e_umi" else {}))
    report = zeta.report(tmp_path / "s")
    clean, planted = report["transfer"]
    assert not clean["confounds"] and [words in text for text in planted["confounds"]] == [True]
    export = sheet(zeta("export", tmp_path / "s"))
    assert zeta.report(export) == report
    for kind in FORMATS.keys() - {"comparisons"}:
        assert words in " ".join(zeta("report", export, "--format", kind).split()), kind
    zeta("report", export, "--html", page := tmp_path / "new/report.html")
    assert words in page.read_text("utf-8")
    (match,) = json.loads(zeta("compare", export, "--robots", SOURCE, "UR5e UMI", "--json"))
    assert match["confounds"] == planted["confounds"]


def test_the_report_says_what_matched_and_explains_only_what_appears(zeta, tmp_path):
    def texts():
        zeta("report", tmp_path, "--html", page := tmp_path / "report.html")
        kinds = ("table", "markdown", "latex")
        printed = [zeta("report", tmp_path, "--format", kind) for kind in kinds]
        return [" ".join(text.split()) for text in (*printed, page.read_text("utf-8"))]

    run(tmp_path, SOURCE)
    run(tmp_path, "ur5e_umi")
    for text in texts():
        assert "matched, within tolerance, in camera poses" in text and "and brightness." in text
        assert "marked confounded" not in text and "deviation over" not in text
    run(tmp_path, "franka_umi", brightness=None, calibration={})
    for text in texts():
        assert "within tolerance, in execution settings" in text and "and brightness" not in text
    run(tmp_path, "humanoid", brightness=20)
    for text in texts():
        assert "marked confounded" in text and "within tolerance" not in text


@pytest.mark.parametrize("policies", ["AB", "ABC"])
def test_the_verdict_says_that_it_leaves_the_source_out(zeta, sheet, policies):
    def verdict(*robots):
        cells = [(policy, robot) for policy in policies for robot in robots]
        lines = [f"{p},{robot},a,{n},{int(p == 'A')}" for p, robot in cells for n in range(10)]
        file = sheet("policy,embodiment,task,trial,score", *lines)
        return " ".join(zeta("report", file).split())

    both = verdict(SOURCE, "ur5e_umi")
    assert (
        both.count(f"leaves out the trials on the source, {SOURCE}") == 1 and "matched" not in both
    )
    assert ("The first 7 were enough" in both) == (policies == "AB")
    assert "leaves out" not in verdict(SOURCE) + verdict("ur5e_umi")


def test_sessions_with_different_mounts_are_not_pooled_unnoticed(zeta, tmp_path):
    run(tmp_path, "ur5e_umi")
    run(tmp_path, "ur5e_umi", bump=(30, 0, 0, 0, 0, 0), seed=1)
    assert "the wrist camera moved by 30 mm" in " ".join(zeta("report", tmp_path).split())


def test_two_robots_are_compared_as_two_policies_are(zeta, tmp_path):
    write_session(tmp_path / "a", [1] * 10, embodiment=SOURCE)
    write_session(tmp_path / "b", [0] * 10)
    assert zeta("compare", tmp_path).startswith(f"{SOURCE} is better, decided after 7 pairs")
    assert "ur5e_umi" in zeta.refusal("compare", tmp_path, "--robots", SOURCE, "ur5e_um")


def test_a_short_cell_is_named_and_the_lead_is_the_tables(zeta, tmp_path):
    write_session(tmp_path / "a", [0] + [1] * 9, policy="A")
    write_session(tmp_path / "b", [1] + [0] * 9, policy="B")
    write_session(tmp_path / "c", [1] * 10, policy="A", embodiment="humanoid")
    write_session(tmp_path / "d", [1], policy="B", embodiment="humanoid")
    text = " ".join(zeta("report", tmp_path).split())
    assert "A leads B by 40.0 points" in text and "humanoid open_fryer (1 paired) limits" in text


def test_two_policies_are_set_side_by_side_on_each_robot(zeta, sheet):
    scores = {"A,franka_umi": 1, "B,franka_umi": 1, "A,humanoid": 0, "B,humanoid": 1}
    lines = [f"{cell},a,{n},{score}" for cell, score in scores.items() for n in range(10)]
    text = zeta("report", sheet("policy,embodiment,task,trial,score", *lines))
    assert "On franka_umi: A 100.0, B 100.0; unclear, a difference of 0.0 [-32, 32]." in text
    assert "On humanoid: A 0.0, B 100.0; B leads by 100.0 [37, 100]." in text


def test_a_card_that_says_scripted_is_labelled_so(zeta, tmp_path):
    write_session(tmp_path, [1], card=card(scripted=True))
    assert zeta.report(tmp_path)["cells"][0]["policy"] == "pi (scripted)"


def test_many_policies_are_ranked(zeta, sheet):
    scores = {"low": 0, "high": 1, "also high": 1}
    lines = [f"{name},humanoid,a,{n},{score}" for name, score in scores.items() for n in range(12)]
    text = zeta("report", sheet("policy,embodiment,task,trial,score", *lines))
    assert "1. high: 50.0 points above the others; shown better than low." in text
    assert "3. low: 100.0 points below the others; shown better than none." in text


def test_a_change_after_the_reveal_confounds(zeta, tmp_path):
    write_session(tmp_path / "a", [1], embodiment=SOURCE)
    with SessionStore.open(write_session(tmp_path / "b", [0])) as store:
        store.score(1, 1, reason=f"{AFTER_REVEAL}: it did open.")
    (found,) = zeta.report(tmp_path)["transfer"]
    assert found["confounds"] == ["On ur5e_umi, 1 of the trials changed after the blind reveal."]
