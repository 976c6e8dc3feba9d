"""The page shows what is true, and no press means what was not intended. Chromium, without ROS."""

from contextlib import closing
from dataclasses import replace
from itertools import combinations

import pytest
from browser import in_sight, reach
from evaluation.bench import Hold, fail, run_trial

from zeta_ros.calibration.figures import figures
from zeta_ros.calibration.records import twin_records
from zeta_ros.evaluation.console.access import Access
from zeta_ros.evaluation.console.rig import CalibrationState
from zeta_ros.evaluation.console.server import Console
from zeta_ros.evaluation.console.view import ConsoleView
from zeta_ros.evaluation.ending import Ending
from zeta_ros.evaluation.task import Task
from zeta_ros.evaluation.trial import AFTER_REVEAL
from zeta_ros.interface.cause import Code

DOUBLE_TAP_SECONDS = 0.99
# The name and the box of each button in the header and the footer that shows.
BOXES = """() => [...document.querySelectorAll(":is(header, footer) button")]
  .filter((it) => it.checkVisibility({ visibilityProperty: true }))
  .map((it) => [it.name || it.id || "tag", it.getBoundingClientRect().toJSON()])"""


def overlap(one, other):
    sides = ("left", "right"), ("top", "bottom")
    return all(one[low] < other[high] and other[low] < one[high] for low, high in sides)


SIX_STAGES = Task(
    version=2,
    instructions=["first phrasing", "second phrasing"],
    stages=[{"score": score, "rule": "Reached."} for score in (0.17, 0.33, 0.5, 0.67, 0.83, 1)],
    seconds=10,
)


@pytest.mark.parametrize(("evaluator", "task"), [("phone", SIX_STAGES)], indirect=["evaluator"])
def test_each_stage_has_a_button_and_a_key_that_count_once(evaluator, evaluation, task):
    page = evaluator.page
    run_trial(evaluation)
    reach(page, "scoring")
    boxes = [box for _, box in page.evaluate(BOXES)]
    assert not any(overlap(*pair) for pair in combinations(boxes, 2))
    evaluator.key("6")
    reach(page, "ready")
    run_trial(evaluation)
    reach(page, "scoring")
    assert page.text_content("#instruction") == "first phrasing"
    evaluator.key("6", after=DOUBLE_TAP_SECONDS)
    evaluator.press("[data-score='0.17']")
    reach(page, "ready")
    assert page.text_content("#instruction") == "second phrasing"
    schedule = evaluation.schedule
    assert [schedule.trial(slot).score for slot in schedule.slots[:2]] == [0.67, 0.17]


@pytest.mark.parametrize(("score", "phase"), [(0, "ready"), (None, "scoring")])
def test_while_a_form_is_open_only_stops_keys_act(evaluator, evaluation, score, phase):
    run_trial(evaluation, score)
    evaluator.press("#history button")
    reach(evaluator.page, phase)
    for focus in ("body", "#start", "#score-1", "#moves button", "#reason"):
        evaluator.page.locator(focus).first.focus()
        for key in ("1", "5", "0", "r", "Enter"):
            evaluator.key(key)
    evaluator.key(" ")
    assert (evaluator.asked(), evaluator.page.input_value("#reason")) == ([], "150r ")
    evaluator.key("Escape")
    evaluator.page.focus("#close")
    evaluator.key(" ")
    assert evaluator.asked() == ["stop", "stop"]

    # A pedal that bounces closes the form, and no more.
    evaluator.key("Enter")
    evaluator.page.wait_for_selector("#editor", state="hidden")
    evaluator.key("Enter", after=DOUBLE_TAP_SECONDS)
    assert evaluator.asked() == ["stop", "stop"]
    evaluator.key("1" if score is None else "Enter")
    assert evaluator.asked()[2:] == ["score" if score is None else "start"]


def test_stop_is_never_dropped(evaluator):
    for _ in range(2):
        evaluator.press("#stop", after=0.05)
    for key in ("Escape", "Escape", " ", " "):
        evaluator.key(key, after=0.05)
    assert evaluator.asked() == ["stop"] * 6


@pytest.mark.parametrize("evaluator", ["phone"], indirect=True)
def test_an_unexplained_stop_is_asked_about_before_all_else(evaluator, evaluation, rig):
    rig.ending = Ending(Code.UNEXPLAINED("The controller went inactive."))
    run_trial(evaluation)
    evaluator.reads("did the rig fail? Its driver cannot tell. The controller went inactive.")
    for key in ("Enter", "1"):
        evaluator.key(key)
    assert evaluator.asked() == []
    evaluator.press("#rig_fault")
    evaluator.reads("Repeat of a void trial: The evaluator saw a fault of the rig.")
    assert not any(name in evaluator.page.content() for name in ("alpaca", "bison"))


@pytest.mark.parametrize("evaluator", ["small phone", "short phone", "split screen"], indirect=True)
def test_three_keys_make_a_trial_and_the_last_gives_the_result(evaluator, evaluation, rig):
    page = evaluator.page
    page.wait_for_selector("#overview[style*=aspect]")
    page.wait_for_selector("#other-cameras img[src]")
    for score in "1105":
        rig.changes = {"reset_due": True}
        evaluator.reads("Press Reset.")
        evaluator.key("r")
        evaluator.key("R", after=DOUBLE_TAP_SECONDS)
        page.wait_for_selector("#moves button:not(.pressed)")
        rig.changes = {}
        evaluator.reads("press Start")
        assert in_sight(page, "#overview", "#places")
        evaluator.key("Enter")
        reach(page, "running")
        assert in_sight(page, "#overview", "#other-cameras", "#task dl")
        evaluator.key(score)
    reach(page, "complete")
    assert evaluator.asked()[:12] == ["bridge/reset", "start", "score"] * 4
    rows = sorted(page.locator("#results td").all_inner_texts())
    assert [row.partition(" of 100 (95% interval ")[0][-4:] for row in rows] == ["50.0", "75.0"]
    assert all(row.endswith("Full marks in 1 of 2 trials.") for row in rows)
    assert page.inner_text("#folder") == str(evaluation.schedule.folder)
    assert in_sight(page, "#results table", "#report")
    with page.expect_popup() as report:
        evaluator.press("#report")
    report.value.wait_for_selector("text=alpaca", state="attached")


def test_a_trial_shows_its_video_and_history_and_takes_its_own_tags(evaluator, evaluation):
    page = evaluator.page
    run_trial(evaluation, 1)
    run_trial(evaluation, 0)
    page.wait_for_selector("#tagged >> text=turn 2")
    reasons = [f"Reason {number}. " + "Many words. " * 20 for number in range(2)]
    for reason, score in zip(reasons, (0, 0.5), strict=True):
        evaluator.press("#history li:last-child button")
        page.fill("#reason", reason)
        evaluator.press(f"[data-correct='{score}']")
        page.wait_for_selector("#editor", state="hidden")
    evaluator.press("#tags button:first-child")
    page.wait_for_selector("#history li:last-child >> text=Missed grasp")
    evaluator.press("#history li:last-child button")
    evaluator.press("#editor-tags [aria-pressed=true]")
    page.wait_for_selector("#verdicts >> text=Tag removed")
    assert all(reason.strip() in page.inner_text("#verdicts") for reason in reasons)
    page.wait_for_function("() => document.querySelector('#editor-video').currentTime > 0")
    assert "policy_" not in page.content()

    # A success keeps no tag.
    evaluator.press("#editor-tags button:text-is('Dropped')")
    page.wait_for_selector("#history li:last-child >> text=Dropped")
    page.fill("#reason", "It was a success.")
    evaluator.press("[data-correct='1']")
    page.wait_for_selector("#history li:last-child b:text-is('1')")
    assert "Dropped" not in page.inner_text("#history")
    assert not page.is_visible("#tagging")


@pytest.mark.parametrize("evaluator", ["small phone"], indirect=True)
def test_a_form_keeps_its_trials_name_in_sight_and_closes_onto_the_scene(evaluator, evaluation):
    run_trial(evaluation, 0)
    evaluator.press("#history button")
    evaluator.press("#reasons button")
    assert in_sight(evaluator.page, "#editor-title", "#close", "#reasons")
    evaluator.press("#void")
    evaluator.page.wait_for_selector("#editor", state="hidden")
    assert in_sight(evaluator.page, "#overview")


def test_what_is_changed_after_the_reveal_is_marked_and_stays_revealed(evaluator, evaluation):
    page = evaluator.page
    for _ in range(4):
        run_trial(evaluation, 1)
    reach(page, "complete")
    for choice in ("[data-correct='0']", "#void"):
        evaluator.press("#history li:first-child button")
        evaluator.choose("Someone interfered")
        evaluator.press(choice)
        page.wait_for_selector("#editor", state="hidden")
    reach(page, "ready")
    assert "alpaca" in page.inner_text("#policy")
    evaluator.press("#history li:first-child button")
    assert page.inner_text("#verdicts").count(f"{AFTER_REVEAL}: Someone interfered") == 2


def test_a_score_after_a_new_launch_is_given_from_the_video(open_page, evaluation, rig, tmp_path):
    run_trial(evaluation)
    access = Access(str(tmp_path), "")
    with (
        closing(Console(access, ConsoleView(evaluation, rig, "ur5e_umi", "real"), 60)),
        closing(open_page(access.address)) as page,
    ):
        page.wait_for_function("() => document.querySelector('#replay').currentTime > 0")
        assert not page.is_visible("#overview")


def test_an_unanswered_stop_says_so_until_the_arm_rests(evaluator, evaluation, rig):
    page, hold, stop = evaluator.page, Hold(), rig.stop
    evaluation.start()
    reach(page, "running")
    rig.stop = lambda: (hold(), stop())
    evaluator.key("Escape")
    evaluator.reads("use the emergency stop")
    assert page.inner_text("#title") == "Stop is unanswered"
    assert page.inner_text("#health-summary") == "No answer"
    hold.go.set()
    evaluator.reads("Give the score")


def test_after_a_cut_connection_the_advice_to_use_the_emergency_stop_stays(evaluator, evaluation):
    page, cut, sockets = evaluator.page, [], []

    def relay(socket):
        sockets.append(socket)
        if not cut:
            server = socket.connect_to_server()
            server.on_message(lambda message: cut or socket.send(message))
            socket.on_message(lambda message: cut or server.send(message))

    page.route_web_socket("**/socket*", relay)
    page.reload()
    evaluation.start()
    reach(page, "running")
    cut.append(True)
    evaluator.press("#stop")
    evaluator.shows("No answer", "use the emergency stop")
    sockets[0].close()
    evaluator.shows("Offline", "use the emergency stop")
    evaluator.press("#stop")
    evaluator.shows("Offline", "use the emergency stop")


@pytest.mark.parametrize("evaluator", ["small phone"], indirect=True)
def test_a_finished_calibration_leaves_a_result_that_is_found_again(evaluator, evaluation, rig):
    page, records = evaluator.page, twin_records("ur5e_umi")
    running = CalibrationState(
        running=True,
        actions={"calibration/calibrate": "Calibrate"},
        routine="Calibration",
        steps=("Lay the board", "Start images"),
        done=1,
    )
    rig.changes = {"calibration": running}
    page.wait_for_selector("#title:text-is('Step 2 of 2 · Start images')")
    rig.changes["calibration"] = replace(
        running,
        running=False,
        done=2,
        outcome="Saved.",
        figures=figures(records),
        details=records.in_use()[1].solution.summary(),
    )
    page.wait_for_selector("#outcome-title:text-is('Calibration is done')")
    assert in_sight(page, "#figures dd:nth-of-type(2)")
    assert page.evaluate("document.querySelector('main').scrollWidth") == 320
    evaluator.key("Enter")
    reach(page, "running")
    assert in_sight(page, "#overview")
    evaluator.key("1")
    reach(page, "ready")
    evaluator.press("#open-calibration")
    assert "over the objects' region" in page.inner_text("#figures")
    assert page.is_visible("#figures")


def test_what_stands_in_the_way_stays_on_the_page_with_its_remedy(evaluator, evaluation, rig):
    page, shows = evaluator.page, evaluator.shows

    rig.hooks["prepare"] = fail("The gripper is 80 mm from the start pose. Move it there first.")
    evaluator.key("Enter")
    shows("Not ready", "from the start pose. Press Reset.")
    page.wait_for_selector("body[data-step=reset]")
    rig.hooks.clear()
    evaluator.key("r")
    shows("Healthy", "press Start")

    rig.ending, rig.fault = Ending(Code.POLICY_FAILED("[Errno 111] alpaca")), "A fault."
    run_trial(evaluation)
    shows("Fault", "A fault.")
    rig.hooks["warm_up"] = fail("[Errno 111] alpaca", Code.POLICY_FAILED)
    evaluator.press("#clear")
    shows("Not ready", "Check every policy's server")
