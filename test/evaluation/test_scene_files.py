"""A change to a file that a lab's scene refers to makes another task, on the twin."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import mujoco
import pytest
from evaluation.bench import Bench, evaluation_in, run_trial
from PIL import Image

from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.results.report import build_report
from zeta_ros.evaluation.scene_files import referred_files
from zeta_ros.evaluation.task import load_task

STORED = Path(__file__).parents[1] / "data/stored/tasks-v2"
CORNER = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
HEAD = """<mujoco>
  <compiler meshdir="meshes" texturedir='../shared'/>
  <include file="parts/parts.xml"/>
  <asset>
    <mesh file="a &amp; b.obj"/>
    <texture type="2d" file="wood.png"/>
    <model name="lid" file="lid/lid.xml"/>
  </asset>"""
FILES = {
    "parts/parts.xml": '<mujoco><include file="more.xml"/></mujoco>',
    "parts/more.xml": '<mujoco><asset><mesh file = "corner.obj"/></asset></mujoco>',
    "lid/lid.xml": '<mujoco><compiler assetdir="own" strippath="false"/>'
    '<asset><mesh file="lid.obj"/></asset></mujoco>',
    **dict.fromkeys(("meshes/a & b.obj", "meshes/corner.obj", "lid/own/lid.obj"), CORNER),
}


@pytest.fixture
def lab(tmp_path):
    lab = shutil.copytree(STORED, tmp_path / "lab")
    scene = (lab / "mug.xml").read_text().replace("<mujoco>", HEAD)
    for name, text in (FILES | {"mug.xml": scene, "meshes/unused.obj": CORNER}).items():
        (lab / name).parent.mkdir(parents=True, exist_ok=True)
        (lab / name).write_text(text)
    (tmp_path / "shared").mkdir()
    Image.new("RGB", (4, 4)).save(tmp_path / "shared/wood.png")
    return lab


def session(folder, lab, platform="twin"):
    task = load_task(str(lab / "mug.yaml"))
    return closing(evaluation_in(folder, Bench(), task=task, platform=platform))


def test_the_files_are_those_that_mujoco_needs(lab):
    def compiles_without(file):
        hidden = file.rename(file.with_name("hidden"))
        try:
            mujoco.mj_clearCache(mujoco.mj_getCache())
            model = mujoco.MjSpec.from_file(str(lab / "mug.xml"))
            model.compile()
            return bool(mujoco.MjModel.from_xml_path(str(lab / "lid/lid.xml")))
        except ValueError:
            return False
        finally:
            hidden.rename(file)

    files = [it for it in lab.parent.rglob("*.*") if it.name != "mug.xml"]
    needed = {file for file in files if not compiles_without(file)}
    assert set(referred_files(lab / "mug.xml")) == needed and len(needed) == 7


@pytest.mark.parametrize("name", ["meshes/corner.obj", "parts/more.xml"])
def test_after_a_change_a_twins_session_neither_resumes_nor_pools(lab, tmp_path, name):
    for platform in ("twin", "real"):
        with session(tmp_path / platform, lab, platform) as evaluation:
            run_trial(evaluation, 1)
    moved = shutil.copytree(lab, tmp_path / "moved")
    (moved / name).write_text(FILES[name], newline="\r\n")
    with session(tmp_path / "twin", moved):
        pass
    (lab / name).write_text(FILES[name].replace("v 1", "v 2").replace("/>", ' scale="2 2 2"/>'))
    with pytest.raises(ZetaError, match=r"another task definition \({'assets_digest': '\w+'}\)"):
        session(tmp_path / "twin", lab)
    with session(tmp_path / "real", lab, "real"), session(tmp_path / "new", lab) as evaluation:
        run_trial(evaluation, 1)
    with pytest.raises(ZetaError, match="differ in task definition: assets_digest"):
        build_report([tmp_path / "twin", tmp_path / "new"])


def test_a_session_without_that_record_resumes(lab, tmp_path):
    with session(tmp_path / "s", lab) as evaluation:
        run_trial(evaluation, 1)
    with closing(sqlite3.connect(tmp_path / "s/session.sqlite")) as database, database:
        info = json.loads(database.execute("SELECT info FROM session").fetchone()[0])
        del info["task_definition"]["assets_digest"]
        database.execute("UPDATE session SET info = ?", (json.dumps(info),))
    with session(tmp_path / "s", lab) as evaluation:
        assert evaluation.schedule.current().number == 2
