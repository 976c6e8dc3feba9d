import csv
import io
import shutil
import sqlite3
from contextlib import closing

import pytest
from evaluation.sample_sessions import card, info, write_session

from zeta_ros.evaluation.ending import Ending
from zeta_ros.evaluation.store import SessionStore
from zeta_ros.interface.cause import Code


def rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_an_export_has_every_started_trial_of_a_running_session(zeta, tmp_path):
    with SessionStore.create(tmp_path, info()) as store:
        assert rows(zeta("export", tmp_path)) == []
        assert "No trial has started" in zeta.refusal("report", tmp_path)
        store.void(store.start_trial(1, {}), "No camera.")
        attempt = store.start_trial(1, {})
        details = {"latency_ms": {"p50": 4.5, "max": 9}, "limit_events": {"speed": 2, "floor": 1}}
        store.end_trial(attempt, Ending(Code.HALTED("Done."), details))
        store.score(attempt, 0.5)
        store.start_trial(2, {})
        found = rows(zeta("export", tmp_path))
    assert [(row["trial"], row["status"], row["score"]) for row in found] == [
        ("1", "void", ""),
        ("1", "scored", "0.5"),
        ("2", "unscored", ""),
    ]
    assert (found[1]["latency_p50_ms"], found[1]["limit_events"]) == ("4.5", "3")


def test_an_export_reads_back_to_the_same_report(zeta, tmp_path, sheet):
    own = card(posttrain_embodiments=["franka_umi"])
    write_session(tmp_path / "s/a", [1, "void", 0.5, None], card=own, run="1", trials=5, seed=-3)
    write_session(tmp_path / "s/b", [0, 1], card=own, run="2")
    write_session(tmp_path / "s/c", [1], card=own, embodiment="franka_umi", platform="twin")
    inputs = tmp_path / "s", sheet("policy,embodiment,task,progress", "old,humanoid,a,12.5")
    export = sheet(zeta("export", *inputs), name="export.csv")
    for kind in ("json", "table"):
        assert zeta("report", export, "--format", kind) == zeta("report", *inputs, "--format", kind)
    assert zeta("export", export).encode() == export.read_bytes()


def test_a_session_counts_once_and_by_its_latest_copy(zeta, tmp_path, sheet):
    session = write_session(tmp_path / "a", [1, 1], trials=3)
    early = shutil.copytree(session, tmp_path / "b")
    export = sheet(zeta("export", session))
    with SessionStore.open(session) as store:
        store.score(1, 0, reason="Wrong pedal.")
        store.score(store.start_trial(3, {}), 0.5)
    for paths in ([session, session], [early, session, export], [export, tmp_path]):
        (cell,) = zeta.report(*paths)["cells"]
        assert (cell["trials"], cell["mean"]) == (3, 50)
    with SessionStore.open(early) as store:
        store.score(1, 0.5, reason="Seen again.")
    assert "disagree on trial 1" in zeta.refusal("report", early, session)


def test_a_copied_sheet_counts_once(zeta, sheet):
    copies = [sheet("policy,embodiment,task,score", "pi,humanoid,a,1", name=n) for n in "ab"]
    assert zeta.report(*copies)["cells"][0]["trials"] == 1


TYPED = "policy,embodiment,task,platform,protocol,run,seed,trial,score,status,session_id"


@pytest.mark.parametrize(
    ("row", "trials"),
    [
        ("pi,ur5e_umi,open_fryer,real,strict,a,7,1,1", [2]),
        ("PI,ur5e_umi,open_fryer,real,,a,7,1,1", [2]),
        ("pi,ur5e_umi,open_fryer,real,strict,a,7,2,,void", [2]),
        ("pi,ur5e_umi,open_fryer,real,strict,a,,3,1", [3]),
        ("pi,ur5e_umi,open_fryer,real,strict,a,8,1,1", [3]),
        ("pi,ur5e_umi,open_fryer,real,strict,b,7,1,1", [3]),
        ("pi,ur5e_umi,open_fryer,real,strict,a,7,1,1,,on paper", [3]),
        ("pi,ur5e_umi,open_fryer,,strict,a,7,1,1", [1, 2]),
    ],
)
def test_a_typed_trial_counts_only_if_no_session_holds_it(zeta, tmp_path, sheet, row, trials):
    session = write_session(tmp_path / "a", [1, "void", 0], run="a", seed=7)
    typed = sheet(TYPED, row)
    export = sheet(zeta("export", session), name="export.csv")
    for logged in (session, export):
        cells = zeta.report(typed, logged)["cells"]
        assert [cell["trials"] for cell in cells] == trials
        assert sum(cell["void"] for cell in cells) == 1


@pytest.mark.parametrize(
    ("run", "typed"), [("a", "a,7,1,0"), ("a", "a,,1,1"), ("a", ",7,1,1"), (None, "a,7,,1")]
)
def test_a_typed_trial_that_may_be_a_sessions_is_refused(zeta, tmp_path, sheet, run, typed):
    session = write_session(tmp_path / "a", [1], run=run, seed=7)
    refusal = zeta.refusal("report", session, sheet(TYPED, f"Pi,ur5e_umi,open_fryer,real,,{typed}"))
    assert "scores.csv, row 2 may repeat" in refusal and f"{session} holds (trial 1" in refusal


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"card": card(checkpoint="step-9")}, "checkpoint is None and 'step-9'"),
        ({"card": card(checkpoint="step-9"), "embodiment": "humanoid"}, "checkpoint"),
        ({"card": card(action="world_delta")}, "action is 'eef_delta' and 'world_delta'"),
        ({"task_definition": {"instruction": "x" * 99}}, "task definition: instruction"),
        ({"execution": {"speed": 0.5}}, "execution settings: speed is 0.25 and 0.5"),
    ],
)
def test_sessions_that_differ_do_not_merge_unnoticed(zeta, tmp_path, sheet, change, message):
    write_session(tmp_path / "a", [1], execution={"speed": 0.25})
    write_session(tmp_path / "b", [0], seed=1, **change)
    assert message in zeta.refusal("report", tmp_path)
    assert message in zeta.refusal("report", sheet(zeta("export", tmp_path)))
    assert zeta.report(tmp_path, "--merge")["summary"][0]["full"]["mean"] == 50
    assert message in " ".join(zeta.errors.split())


def test_runs_have_their_own_checkpoints_and_other_differences_are_noted(zeta, tmp_path):
    for run in "12":
        write_session(
            tmp_path / run, [1], run=run, card=card(checkpoint=run), execution={"speed": 1}
        )
    write_session(tmp_path / "3", [1], policy="other", execution={"speed": 0.5})
    assert zeta.report(tmp_path)["summary"][0]["full"]["std"] == 0
    assert "speed is 1 and 0.5" in " ".join(zeta.errors.split())


def test_a_setting_that_only_newer_sessions_record_must_agree_only_among_those(zeta, tmp_path):
    for seed, newer in enumerate([{}, {"tolerance": 1}]):
        write_session(tmp_path / str(seed), [1], seed=seed, execution={"speed": 1} | newer)
    assert zeta.report(tmp_path)["cells"][0]["trials"] == 2
    write_session(tmp_path / "2", [1], seed=2, execution={"speed": 1, "tolerance": 2})
    assert "tolerance is 1 and 2" in zeta.refusal("report", tmp_path)


def test_a_wrong_path_is_named(zeta, tmp_path):
    assert "does not exist" in zeta.refusal("report", tmp_path / "nothing.csv")
    assert "holds no session" in zeta.refusal("export", tmp_path)


def test_sessions_behind_links_are_found_and_count_once(zeta, tmp_path):
    write_session(tmp_path / "campaign/here", [1])
    write_session(tmp_path / "disk/there", [0], seed=1)
    write_session(tmp_path / "neighbour", [0], seed=2)
    for name, target in {"more": "../disk", "latest": "here", "loop": ".", "up": ".."}.items():
        (tmp_path / "campaign" / name).symlink_to(target)
    (cell,) = zeta.report(tmp_path / "campaign")["cells"]
    assert (cell["trials"], cell["mean"]) == (2, 50)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("UPDATE verdicts SET score = NULL", "cannot have the score None"),
        ("UPDATE attempts SET number = 'one'", "number"),
        ("UPDATE attempts SET details = '[]'", "details"),
        ("""UPDATE attempts SET details = '{"latency_ms": 5}'""", "attempt 1: latency_ms"),
    ],
)
def test_a_session_that_was_edited_wrongly_is_refused(zeta, tmp_path, edit, message):
    file = write_session(tmp_path, [1]) / "session.sqlite"
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute(edit)
    assert message in zeta.refusal("report", tmp_path)


def test_a_longer_history_does_not_overrule_a_copy_that_was_scored_apart(zeta, tmp_path):
    first = write_session(tmp_path / "a", [None])
    second = shutil.copytree(first, tmp_path / "b")
    with SessionStore.open(first) as one, SessionStore.open(second) as other:
        one.score(1, 1)
        other.score(1, 0)
        other.tag(1, "slipped")
    for paths in ((first, second), (second, first)):
        assert "disagree on trial 1" in zeta.refusal("report", *paths)


def test_a_csv_line_has_only_its_own_policys_differences(zeta, tmp_path):
    for place, (policy, speed) in enumerate((("pi", 1), ("openpi", 1), ("other", 2))):
        write_session(tmp_path / str(2 - place), [1], policy=policy, execution={"speed": speed})
    lines = zeta("report", tmp_path, "--format", "cells").splitlines()[1:]
    assert [line.partition(",")[0] for line in lines if "differ in" in line] == ["other", "openpi"]
