"""A campaign file, from the launch's arguments to the report, with a test double for the robot."""

import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import yaml
from evaluation.bench import POLICIES, Bench, evaluation_in, run_trial
from evaluation.sample_sessions import card, write_session

from zeta_ros.bringup.campaigns import campaign_of, load_campaign
from zeta_ros.bringup.inclusion import Inclusion
from zeta_ros.bringup.resuming import remember
from zeta_ros.bringup.settings import DEFAULTS, resolve
from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.campaign import Campaign
from zeta_ros.evaluation.console.overview import planned_overview
from zeta_ros.evaluation.outcome import closing_words, outcomes
from zeta_ros.evaluation.results.collect import collect
from zeta_ros.evaluation.results.export import export_csv
from zeta_ros.evaluation.results.methods import methods
from zeta_ros.evaluation.results.report import build_report, interval_text
from zeta_ros.evaluation.results.scored_trials import scored_trials
from zeta_ros.evaluation.schedule import Schedule
from zeta_ros.evaluation.session import Attempt, Evaluation
from zeta_ros.evaluation.store import read_session
from zeta_ros.evaluation.task import Task, load_task

STORED = Path(__file__).parents[1] / "data/stored/campaign-v1"
ROBOTS, TASKS = ["ur5e_umi", "franka_robotiq"], ["open_fryer", "water_flower"]
THIRD = "ws://127.0.0.1:7003"
NAMES = dict(zip([*POLICIES, THIRD], ("alpaca", "bison", "camel"), strict=True))


@pytest.fixture
def file(tmp_path):
    return write(tmp_path / "day.yaml")


def write(file, **changes):
    plan = {"policies": POLICIES, "robots": ROBOTS, "tasks": TASKS, "trials": 2} | changes
    file.write_text(yaml.safe_dump(plan))
    return file


def settings_for(file, robot=ROBOTS[0], **arguments):
    return resolve({"embodiment": robot, "campaign": str(file)} | arguments)


def launch(file, robot=ROBOTS[0], **arguments):
    """As the logger does."""
    settings, bench = settings_for(file, robot, **arguments), Bench()
    bench.cards = [card(name=NAMES.get(policy, "alpaca")) for policy in settings.policies]
    campaign = campaign_of(settings)
    schedule = Schedule(campaign, list(map(load_task, settings.tasks)), {})
    remember(campaign.robot_folder, settings.model_dump())
    return closing(Evaluation(schedule, bench))


def work(evaluation, trials=1000, scores=(1, 0, 0.5)):
    """Gives each policy its own score. Returns the number of trials."""
    for count in range(trials):
        if (slot := evaluation.schedule.current()) is None:
            return count
        run_trial(evaluation, scores[slot.choice])
    return trials


def panel(evaluation):
    found = planned_overview(evaluation.schedule.campaign)
    return dict(found["rows"]), found["next"]


def notes(*folders):
    """All but the first, which states the plan."""
    return " ".join(build_report(folders).plans[1:])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"robot": "ur5e_umi"}, "unknown key robot. Did you mean robots?"),
        ({"version": 2}, "Upgrade zeta_ros"),
        ({"policies": []}, "policies: name at least one"),
        ({"policies": POLICIES[:1] * 2}, "policies: ws://127.0.0.1:7001 is there twice"),
        ({"policies": ["lost.yaml"]}, "policies: Cannot read .*lost.yaml"),
        ({"policies": ["ws://me:secret@127.0.0.1:1"]}, "policies: .* holds a password"),
        ({"robots": ["ur5e_umi", "humanod"]}, "robots: .*Did you mean humanoid?"),
        ({"robots": ["humanoid"]}, "robots: ur5e_umi is not among them"),
        ({"tasks": ["open_fryer", "water_flowers"]}, "tasks: .*Did you mean water_flower?"),
        ({"tasks": ["open_fryer", "lost.yaml"]}, "tasks: Cannot read .*lost.yaml"),
        ({"trials": 0}, "trials: Input should be greater"),
        ({"trials": True}, "trials: give a whole number"),
        ({"trials": 6000}, "at most 10,000 scenes"),
        ({"stop_early": True, "policies": [THIRD]}, "stop_early: .* Name two"),
    ],
)
def test_a_mistake_is_named_before_any_node_starts(file, changes, message):
    with pytest.raises(ZetaError, match=f"day.yaml: .*{message}"):
        settings_for(write(file, **changes))


def test_the_file_settles_its_arguments_under_both_launchers(file, zeta_home):
    settings = settings_for(write(file, seed=3))
    assert (settings.policies, settings.tasks, settings.seed) == (POLICIES, TASKS, 3)
    assert Path(settings.out) == zeta_home / "sessions/twin/day"
    given = {"campaign": str(file)}
    assert Inclusion(DEFAULTS | given, given, {}, False).settings(ROBOTS[0]) == settings
    with pytest.raises(ZetaError, match=r"settles the trials\. Leave trials:= out"):
        settings_for(file, trials=10)


def test_paths_start_at_the_files_folder_and_the_stored_campaign_goes_on(tmp_path):
    shutil.copytree(STORED, here := tmp_path / "copy")
    assert load_campaign(here / "day.yaml") == Campaign(
        policies=["a.yaml", "ws://127.0.0.1:7002"],
        robots=ROBOTS,
        tasks=["open_fryer", "water_flower"],
        trials=2,
        seed=5,
    )
    assert settings_for(here / "day.yaml").policies[0] == str(here / "a.yaml")
    with launch(here / "day.yaml", out=str(here / "day")) as evaluation:
        assert panel(evaluation)[0][ROBOTS[0]] == ["done, 2 of 2", "0 of 2"]
        assert work(evaluation) == 3
    assert "trials from 1 to 2" in notes(here / "day")


def test_scenes_count_once_every_policy_has_a_score_and_names_wait_for_the_last_robot(file):
    with launch(file) as evaluation:
        work(evaluation, 3)
        assert panel(evaluation)[0][ROBOTS[0]] == ["1 of 2", "0 of 2"]
    with launch(file) as evaluation:
        assert work(evaluation) == 5
        rows, advice = panel(evaluation)
        assert rows == {ROBOTS[0]: ["done, 2 of 2"] * 2, ROBOTS[1]: ["0 of 2"] * 2}
        assert advice.startswith("Still to run: 4 scenes on franka_robotiq. End this launch")
        assert evaluation.schedule.blind and "alpaca" not in closing_words(evaluation.schedule)
        evaluation.void("The fryer stood wrongly.", Attempt(1, 2, 1, part=0))
        assert panel(evaluation)[0][ROBOTS[0]] == ["1 of 2", "done, 2 of 2"]
        assert evaluation.task == load_task("open_fryer") and work(evaluation) == 1
    with launch(file, ROBOTS[1]) as evaluation:
        work(evaluation)
        assert panel(evaluation)[1] == "The campaign is complete."
        assert [it.policy for it in outcomes(evaluation.schedule)][:2] == [
            "alpaca, open_fryer",
            "bison, open_fryer",
        ]
        evaluation.void("Too late.", Attempt(1, 1, 1, part=1))
    with launch(file, ROBOTS[1]) as evaluation:
        assert evaluation.schedule.revealed


def test_the_closing_words_have_the_reports_figures(tmp_path):
    task = Task(version=2, instructions="go", stages=[{"score": 1, "rule": "Done."}], seconds=5)
    with closing(evaluation_in(tmp_path, Bench(), task=task, trials=16)) as evaluation:
        for score in [1] + [0] * 15:
            run_trial(evaluation, score)
        words = closing_words(evaluation.schedule)
    (cell,) = build_report([tmp_path]).cells
    ends = interval_text(cell.estimate).strip("[]").replace(",", " to")
    assert f"Mean score 6.3 of 100 (95% interval {ends})" in words


def test_a_policy_is_the_same_one_in_every_task(file):
    with launch(file) as evaluation:
        work(evaluation, 4)
        evaluation._runner.cards.reverse()
        with pytest.raises(ZetaError, match="not the one that this session began with"):
            evaluation.start()


def test_the_plan_is_free_until_the_first_trial_and_then_each_change_is_reported(file):
    with launch(write(file, seed=9, trials=5)):
        pass
    with launch(write(file, trials=1, robots=ROBOTS[:1])) as evaluation:
        work(evaluation)
        folder = evaluation.schedule.folder
    assert notes(folder) == ""
    with launch(write(file, trials=2, robots=ROBOTS[:1], policies=[*POLICIES, THIRD])) as more:
        assert panel(more)[0][ROBOTS[0]] == ["0 of 2"] * 2
        assert work(more) == 8
    assert "7002] to [ws://127.0.0.1:7001, ws://127.0.0.1:7002, ws://127.0.0.1:7003]" in notes(
        folder
    )
    assert "trials from 1 to 2 (on ur5e_umi" in notes(folder)
    assert "with 4 scored" in notes(folder)
    with launch(write(file, robots=ROBOTS[:1], policies=[THIRD, POLICIES[1]])) as fewer:
        assert [it.policy for it in outcomes(fewer.schedule)][:2] == [
            "camel, open_fryer",
            "bison, open_fryer",
        ]
    assert read_session(folder / "ur5e_umi/open_fryer/policy_1").info.trials == 2
    with pytest.raises(ZetaError, match="has already run scene 2"):
        settings_for(write(file, trials=1))
    with pytest.raises(ZetaError, match=r"seed: the campaign .* began with 0"):
        settings_for(write(file, seed=1), ROBOTS[1])


def test_a_task_that_goes_on_in_the_open_is_not_reported_as_blind(file):
    with launch(file) as evaluation:
        work(evaluation, 5)
    with launch(write(file, blind=False)) as evaluation:
        work(evaluation)
    assert "4 were run in a blind comparison" in methods(build_report([evaluation.schedule.folder]))


def test_somebodys_own_plans_json_above_a_session_is_no_campaign(tmp_path):
    (tmp_path / "plans.json").write_text("[]")
    assert not build_report([write_session(tmp_path / "runs/monday", [1])]).plans


def test_a_server_that_moved_keeps_its_sessions(file):
    with launch(file) as evaluation:
        work(evaluation, 2)
    with launch(write(file, policies=["ws://127.0.0.1:9001", POLICIES[1]])) as evaluation:
        assert work(evaluation) == 6


def test_two_computers_folders_combine_by_name_or_by_copying(file, tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    for robot, folder in zip(ROBOTS, (here, there), strict=True):
        with launch(file, robot, out=str(folder)) as evaluation:
            work(evaluation)
    assert "unfinished. Still to run: 4 scenes on franka_robotiq." in notes(here)
    assert notes(here, there) == ""
    shutil.copytree(there, here, dirs_exist_ok=True)
    assert notes(here) == notes(here, there) == ""
    assert sum(cell.trials for cell in build_report([here, there]).cells) == 16
    (here / "franka_robotiq/open_fryer/policy_2/session.sqlite").write_text("half copied")
    with launch(file, out=str(here)) as evaluation:
        assert panel(evaluation)[0][ROBOTS[1]] == ["0 of 2", "done, 2 of 2"]


def test_a_folder_resumes_its_own_campaign_and_takes_no_other(file, tmp_path):
    with launch(file) as evaluation:
        work(evaluation, 1)
    out = str(evaluation.schedule.folder)
    assert resolve({"embodiment": ROBOTS[0], "out": out}) == settings_for(file)
    with pytest.raises(ZetaError, match="Give its file too"):
        resolve({"embodiment": ROBOTS[1], "out": out})
    (tmp_path / "other").mkdir()
    with pytest.raises(ZetaError, match="holds the campaign of another file"):
        settings_for(shutil.copy(file, tmp_path / "other"))
    with pytest.raises(ZetaError, match="holds a session that is no campaign's"):
        settings_for(file, out=f"{out}/ur5e_umi/open_fryer")


def test_a_task_stops_early_once_a_policy_is_better_and_a_correction_reopens_it(file):
    write(file, robots=ROBOTS[:1], tasks=TASKS[:1], trials=30, stop_early=True, blind=False)
    with launch(file) as evaluation:
        schedule, trials = evaluation.schedule, work(evaluation)
        assert panel(evaluation)[0][ROBOTS[0]] == [f"stopped early, {trials // 2} of 30"]
        report = build_report([schedule.folder])
        assert report.comparisons[0].decided_after == trials // 2 < 10
        assert f"alpaca on ur5e_umi, open_fryer, after {trials // 2} of 30" in notes(
            schedule.folder
        )
        loser = next(slot for slot in schedule.slots if slot.choice == 1)
        evaluation.score(1, evaluation.attempt(loser), "It did open.")
        assert work(evaluation) == 2


def verdict(*paths):
    (found,) = build_report(paths).comparisons
    return found.winner, found.decided_after, found.cap


def test_the_stop_and_the_verdict_aim_at_the_cap_that_the_sessions_began_with(file, tmp_path):
    one_cell = {"robots": ROBOTS[:1], "tasks": TASKS[:1], "stop_early": True}
    with launch(write(file, trials=8, **one_cell)) as evaluation:
        work(evaluation, 2)
    with pytest.raises(ZetaError, match="is not finished"):
        scored_trials([evaluation.schedule.folder])
    with launch(write(file, trials=200, **one_cell)) as evaluation:
        assert work(evaluation) == 10  # With no cap, or one of 200, it takes 7 pairs or more.
        assert panel(evaluation)[0][ROBOTS[0]] == ["stopped early, 6 of 200"]
    folder, export = evaluation.schedule.folder, tmp_path / "export.csv"
    export.write_text(export_csv(collect([folder])), encoding="utf-8")
    assert verdict(folder) == verdict(export) == ("alpaca", 6, 8)
    assert len(scored_trials([folder])) == 12


def test_the_verdict_keeps_a_repeated_scene_in_its_place(file):
    write(file, robots=ROBOTS[:1], tasks=TASKS[:1], trials=30, stop_early=True)
    with launch(file) as evaluation:
        work(evaluation, 10)
        for turn in (1, 2):
            evaluation.void("The fryer stood wrongly.", Attempt(1, turn, 1))
        work(evaluation, 2, scores=(0, 1))
        scenes = 5 + work(evaluation) // 2
    assert verdict(evaluation.schedule.folder) == ("alpaca", scenes, 30)


def test_equal_policies_seldom_stop_early():
    plan = Campaign(policies=POLICIES, robots=ROBOTS, tasks=TASKS, trials=30, stop_early=True)
    draws = np.random.default_rng(0).integers(0, 2, (200, 4, 2, 30))
    stopped = [
        any(plan.scenes_needed([dict(enumerate(it, 1)) for it in cell], 30) < 30 for cell in cells)
        for cells in draws.tolist()
    ]
    assert np.mean(stopped) <= 0.05
