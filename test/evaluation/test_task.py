"""A lab's own task file: how it is found, read, refused and upgraded."""

import shutil
from itertools import combinations
from pathlib import Path

import pytest

from zeta_ros.bringup.settings import resolve
from zeta_ros.cli.main import main
from zeta_ros.editing import save_values
from zeta_ros.errors import ZetaError
from zeta_ros.evaluation.rubric import MAX_STAGES, keys
from zeta_ros.evaluation.task import Task, identity, load_task
from zeta_ros.paths import config_names

STORED = Path(__file__).parents[1] / "data/stored"
MUG = """\
version: 2
instructions: [put the mug on the rack, hang up the mug]
stages:  # none of these is a score of 0
  - {score: 0.33, rule: The mug is off the table.}
  - {score: 0.66, rule: The mug touches the rack.}
  - {score: 1, rule: The mug hangs on the rack.}
seconds: 30
objects:
  mug: {x: [-0.1, 0.1], y: [-0.2, 0], radius: 0.05}
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def launch(task, **arguments):
    return resolve({"embodiment": "franka_robotiq", "task": task} | arguments)


def test_a_short_file_is_a_task_by_path_and_by_name(zeta_home):
    (zeta_home / "tasks").mkdir(parents=True)
    for file in (Path("Hang mug.yaml"), zeta_home / "tasks/hang_mug.yaml"):
        file.write_text(MUG)
    for given in ("Hang mug.yaml", "hang_mug"):
        settings = launch(given)
        assert (settings.task_name, settings.policies) == ("hang_mug", [])
        assert Path(settings.task).is_absolute() and settings.out.endswith("_hang_mug")
    task = load_task("hang_mug")
    assert task.scores == (0, 0.33, 0.66, 1)
    assert task.start_pose == load_task("open_fryer").start_pose
    assert [task.instruction_for(number)[:3] for number in (1, 2, 3)] == ["put", "han", "put"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seconds:", "secs:", "unknown key secs. Did you mean seconds?"),
        ("seconds: 30", "", "the key seconds is missing. Add it"),
        ("version: 2", "version: 3", "version: this zeta_ros reads 1 and 2. Upgrade"),
        ("version: 2", "version: 1", "needs `version: 2`"),
        ("0.33", "33", "stages.0.score: 33 is not from 0 to 1"),
        ("0.33", "0,33", "stages.0: unknown key 33. Put quotes around text"),
        ("0.33", "0.66", "stages: two have the same score"),
        ("score: 1,", "score: 0.9,", "stages: none has the score 1"),
        ("table.}", "table., when: {lifted: mug}}", "give `when` to every stage"),
        ("table.}", "table., when: {raised: mug}}", "stages.0.when.0: write it as"),
        ("radius: 0.05", "radius: 50", "objects.mug.radius: 50 is over 2 m. Give metres"),
        ("[-0.1, 0.1]", "[-0.1, 0.9]", "objects.mug.x: it leaves the workspace"),
        ("[-0.2, 0]", "[-0,2, 0]", "objects.mug.y: write it as [from, to]"),
        ("0.05}", "0.05}\n  rack: {x: 0, y: 0, radius: 0.4}", "objects: they do not fit"),
        ("seconds:", "scene_file: mug.xml\nseconds:", "scene_file: there is no"),
        ("seconds:", "script: hang\nseconds:", "script: Unknown script 'hang'"),
        (
            "seconds:",
            "start_pose: {position: [0.44, 0.49, 0.79], euler_degrees: [180, 0, 0]}\nseconds:",
            "start_pose, on franka_robotiq: The start pose is out of reach. Move it",
        ),
        (
            "seconds:",
            "start_pose: {position: [-0.2, 0, 0], euler_degrees: [180, -40, 0]}\nseconds:",
            "start_pose, on franka_robotiq: The start pose breaks the table limit",
        ),
        (
            "seconds:",
            "start_pose: {position: [-0.2, 0, 0.2], euler_degrees: [3.14, -0.7, 0]}\nseconds:",
            "Give degrees, not radians",
        ),
        ("30", "30 s", "seconds: write a plain number"),
    ],
)
def test_the_doctor_names_a_wrong_file_with_its_key(capsys, old, new, message):
    Path("mug.yaml").write_text(MUG.replace(old, new))
    assert main(["doctor", "franka_robotiq", "task:=mug.yaml"]) == 1
    error = capsys.readouterr().err
    assert "mug.yaml: " in error and message in error


def test_what_the_twin_cannot_do_is_refused_before_it_starts():
    Path("mug.yaml").write_text(MUG)
    with pytest.raises(ZetaError, match="reference policy has no script"):
        launch("mug.yaml", policy="reference")
    with pytest.raises(ZetaError, match="cannot score this task unattended"):
        launch("mug.yaml", policy="ws://127.0.0.1:8000", unattended=True)


def test_a_new_task_is_written_once_and_never_hides_a_shipped_one(zeta_home, capsys):
    assert [main(["task", "new", name]) for name in ("Mug", "mug", "open_fryer")] == [0, 1, 1]
    assert not load_task("mug").scores_itself
    assert main(["task", "new", "mine", "--from", "open_fryer"]) == 0
    assert load_task("mine") == load_task("open_fryer")
    shutil.copy(zeta_home / "tasks/mug.yaml", zeta_home / "tasks/open_fryer.yaml")
    with pytest.raises(ZetaError, match="has the name of a shipped task"):
        launch("open_fryer")


def test_saving_a_start_pose_changes_no_other_line():
    assert main(["task", "new", "mug.yaml"]) == 0
    before = (file := Path("mug.yaml")).read_text()
    save_values(Task, file, {"start_pose.position": [-0.1, 0.1, 0.3]})
    assert file.read_text() == before.replace("[-0.2, 0, 0.22]", "[-0.1, 0.1, 0.3]")


@pytest.mark.parametrize("name", config_names("task", simulated=True))
def test_a_task_of_version_1_is_the_shipped_one(name):
    assert load_task(str(STORED / f"tasks-v1/{name}.yaml")) == load_task(name)


def test_the_twins_keys_tell_tasks_apart_only_on_the_twin():
    shutil.copytree(STORED / "tasks-v2", "own")
    whole = load_task("own/mug.yaml").model_dump(mode="json")
    scene = Path("own/mug.xml")
    scene.write_text(scene.read_text().replace('mass="0.1"', 'mass="0.5"'))
    heavier = load_task("own/mug.yaml").model_dump(mode="json")
    assert identity(whole, twin=False) == identity(heavier, twin=False)
    assert identity(whole, twin=True) != identity(heavier, twin=True)
    assert identity(whole, twin=False) != identity(whole | {"seconds": 21}, twin=False)


@pytest.mark.parametrize("name", [STORED / "tasks-v2/mug.yaml", "serve_sausages"])
def test_objects_in_another_order_have_other_scenes_and_so_are_another_task(name):
    task = load_task(str(name))
    turned = task.model_copy(update={"objects": dict(reversed(task.objects.items()))})
    assert task.scene(0, 1) != turned.scene(0, 1)
    assert task.identity(twin=False) != turned.identity(twin=False)


def test_every_score_has_its_own_key_and_1_always_means_done():
    assert "".join(keys((0, 0.5, 1))) == "051"
    assert "".join(keys((0, 0.25, 0.5, 0.75, 1))) == "02571"
    for count in range(MAX_STAGES):
        for between in combinations((0.01, 0.1, 0.15, 0.3, 0.33, 0.5, 0.9, 0.95, 0.99), count):
            found = keys((0, *between, 1))
            assert len(set("".join(found))) == count + 2 and found[-1] == "1"
