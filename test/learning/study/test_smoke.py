"""The four shipped studies, through every stage, in one command and one work folder."""

import csv
import json
import re
import shutil
from contextlib import suppress
from ipaddress import ip_address
from types import SimpleNamespace

import cv2
import psutil
import pytest
import yaml
from learning.study.running import runs_of, started

from zeta_ros.cli.main import main
from zeta_ros.learning.study.store import Store

STUDIES = ("representation", "diversity", "cotraining", "exposure")


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    log, store, listeners, peers, commands = (
        folder / "log",
        Store(folder / "work"),
        {},
        set(),
        set(),
    )
    with started(log, *STUDIES, "--out", store.root, "--workers", 1) as study:
        while study.poll() is None:
            with suppress(psutil.Error):
                for process in (study, *study.children(recursive=True)):
                    commands.update(word.rpartition("/")[2] for word in process.cmdline())
                    for link in process.net_connections():
                        peers.update(link.raddr[:1])
                        if not link.raddr:
                            listeners[link.laddr] = process.name()
                study.wait(2)
    text = log.read_text()
    assert text.count("The report is in") == len(STUDIES), text
    return SimpleNamespace(
        store=store, text=text, listeners=listeners, peers=peers, commands=commands
    )


def report_of(smoke, study):
    return smoke.store.root / "reports" / f"{study}-smoke"


def stored(smoke, stage, name):
    return yaml.safe_load((smoke.store.folder(stage) / name).read_text())


def test_every_socket_is_on_loopback(smoke):
    assert {"gcs_server", "raylet"} <= set(smoke.listeners.values())
    for host in {address.ip for address in smoke.listeners} | smoke.peers:
        assert ip_address(host.removeprefix("::ffff:")).is_loopback


def test_the_ray_process_that_asks_clouds_for_metadata_never_starts(smoke):
    assert "gcs_server" in smoke.commands
    assert "dashboard.py" not in smoke.commands


@pytest.mark.parametrize("study", STUDIES)
def test_each_variant_is_scored_once_under_the_protocol_that_it_claims(smoke, study):
    with (report_of(smoke, study) / "scores.csv").open() as file:
        rows = [(r["policy"], r["embodiment"], r["protocol"]) for r in csv.DictReader(file)]
    assert rows == [
        (name, robot, "not_zero_shot" if robot == "franka" else run.variant.settings.protocol)
        for name, run in runs_of(study).items()
        for robot in run.variant.evaluated
    ]


@pytest.mark.parametrize("study", STUDIES)
def test_each_checkpoint_is_what_its_variant_asked_for(smoke, study):
    weights = set()
    for name, run in runs_of(study).items():
        card, settings = stored(smoke, run.model, "card.yaml"), run.variant.settings
        assert (card["state"], card["action"]) == (settings.state, settings.action)
        assert len(card["pretrain_embodiments"]) == run.variant.sources + len(settings.exposure)
        assert card["posttrain_embodiments"] == [run.variant.teacher]
        for stage in (run.model.parent, run.model):
            recipe = stored(smoke, stage, "model.yaml")["recipe"]
            assert recipe.get("cotrain") == settings.recipe.get("cotrain")
        assert f"{name}, run 1: {smoke.store.folder(run.model)}" in smoke.text
        weights.add(card["checkpoint"])
    assert len(weights) == len(runs_of(study))


def test_shared_stages_ran_once(smoke):
    done = [line.split()[-1] for line in smoke.text.splitlines() if line.count("/") == 1]
    parents = [run.model.parent for study in STUDIES for run in runs_of(study).values()]
    assert len(set(parents)) < len(parents)
    assert all(done.count(stage.key) == 1 for stage in parents)


def test_zeta_report_reads_the_scores_and_keeps_the_protocols_apart(smoke, capsys):
    assert main(["report", str(report_of(smoke, "exposure") / "scores.csv"), "--json"]) == 0
    rows = {row["policy"]: row for row in json.loads(capsys.readouterr().out)["summary"]}
    assert {row["platform"] for row in rows.values()} == {"twin"}
    assert [rows[name]["protocol"] for name in ("0%", "5% google", "oracle google")] == [
        "strict",
        "pretrain_exposed",
        "not_zero_shot",
    ]


def test_the_papers_figures_stand_beside_ours(smoke):
    text = (report_of(smoke, "representation") / "report.md").read_text()
    assert "| paper | 91.5 | 90.0 | 78.3 | 74.3 | 60.4 | 75.7 |" in text
    assert "Rollouts were cut short" in text


def test_the_sweeps_are_plotted(smoke):
    for study in ("diversity", "exposure"):
        assert cv2.imread(str(report_of(smoke, study) / "sweeps.png")).std() > 10
    assert not (report_of(smoke, "representation") / "sweeps.png").exists()


def test_the_diversity_study_inspects_each_variant(smoke):
    folder = report_of(smoke, "diversity")
    links = re.findall(r"\]\((\w+/\w+\.png)\)", (folder / "report.md").read_text())
    assert len(set(links)) == 2 * len(runs_of("diversity"))
    assert all(cv2.imread(str(folder / link)).std() > 10 for link in links)


def test_a_finished_study_only_reports_even_with_its_data_deleted(smoke, tmp_path, capsys):
    copy = tmp_path / "work"
    ignored = shutil.ignore_patterns("generate", "pretrain", "reports", "*.safetensors")
    shutil.copytree(smoke.store.root, copy, ignore=ignored)
    assert main(["study", "cotraining", "--out", str(copy)]) == 0
    assert "To do" not in capsys.readouterr().out
    again = copy / "reports/cotraining-smoke/scores.csv"
    assert again.read_text() == (report_of(smoke, "cotraining") / "scores.csv").read_text()
