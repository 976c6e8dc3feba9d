import re
from html import unescape

import cv2
import numpy as np
import pytest
from browser import chromium
from evaluation.sample_sessions import info
from sensor_msgs.msg import CompressedImage

from zeta_ros.evaluation.ending import Ending
from zeta_ros.evaluation.results import stills
from zeta_ros.evaluation.results.causes import altered_text
from zeta_ros.evaluation.results.trace import read_trace
from zeta_ros.evaluation.store import SessionStore
from zeta_ros.evaluation.video import Video
from zeta_ros.interface.camera import Intrinsics
from zeta_ros.interface.cause import Code
from zeta_ros.interface.chunk import Chunk
from zeta_ros.interface.observation import EefState
from zeta_ros.interface.pose import from_euler
from zeta_ros.interface.representation import ActionEncoding
from zeta_ros.ros import chunks, messages, topics
from zeta_ros.ros.bag import Bag
from zeta_ros.ros.images import camera_info_message

TABLE = {"table": {"steps": 2, "seconds": 0.2, "mm": 20.4, "degrees": 0.0}}


def record(file):
    """The gripper points down, is asked 4 cm forward, and is held after 2."""
    with file.open("wb") as stream:
        bag = Bag(stream)
        for step, height in enumerate([0.1, 0.09, 0.08, 0.08, 0.08]):
            state = EefState(step * 10**8, from_euler((0.5, 0, height), (np.pi, 0, 0)), 1.0)
            message = messages.eef_state(state, "base")
            # The recorder keeps the wire's bytes. rclpy's serializer would pad the empty arrays.
            message.velocity = message.effort = message.position
            bag.write(topics.EXECUTED_STEP, state.stamp_ns, message)
            header = messages.header(state.stamp_ns)
            jpeg = cv2.imencode(".jpg", np.full((48, 64, 3), 200 - 40 * step, np.uint8))[1]
            image = CompressedImage(header=header, data=jpeg.tobytes())
            bag.write(topics.Topic("wrist/image/compressed", CompressedImage), step * 10**8, image)
        lens = camera_info_message(header, Intrinsics.pinhole(64, 48, 100))
        bag.write(topics.camera_info("wrist"), 0, lens)
        rows = np.tile([0, 0, 0.01, 0, 0, 0, 0], (4, 1))
        chunk = chunks.write(Chunk(0, rows, ActionEncoding.EEF_DELTA, 0.1), "base")
        bag.write(topics.CHUNK, 0, chunk)
        bag.finish()
    return file


def test_the_paths_and_the_image_that_the_policy_saw(tmp_path):
    trace = read_trace(record(tmp_path / "t.mcap"), cropped=True)
    assert trace.asked[0][-1] == pytest.approx([0.5, 0, 0.06])
    assert trace.taken[-1] == pytest.approx([0.5, 0, 0.08])
    (glimpse,) = trace.glimpses
    image = cv2.imdecode(np.frombuffer(glimpse.jpeg, np.uint8), cv2.IMREAD_COLOR)
    assert image.shape == (224, 224, 3) and image.mean() == pytest.approx(200, abs=2)


def cards(zeta, folder, *more):
    zeta("report", folder, "--html", page := folder / "r.html", *more)
    return re.findall('<article class="failure">.*?</article>', unescape(page.read_text()), re.S)


def test_a_trial_that_a_limit_ruined_says_so_beside_the_source(zeta, tmp_path):
    for robot, score, altered in (("franka_robotiq", 1, {}), ("ur5e_umi", 0, TABLE)):
        with SessionStore.create(tmp_path / robot, info(embodiment=robot)) as store:
            details = {"video": "t.mp4", "recording": "t.mcap", "alterations": altered}
            store.end_trial(attempt := store.start_trial(1, {}), Ending(Code.STEP_LIMIT(), details))
            store.score(attempt, score)
        (store.folder / "t.mp4").write_bytes(b"video")
    recording = record(store.folder / "t.mcap")
    (card,) = cards(zeta, tmp_path)
    assert card.index("The table limit altered 2 steps, by up to 20 mm.") < card.index("step limit")
    assert "The same scene on the source, franka_robotiq: score 1" in card
    assert [card.count(tag) for tag in ("<video", "<img")] == [2, 2]
    assert 'class="altered"' in card and "does not show whether that changed the score" in card
    assert "rerun ./ur5e_umi/t.mcap" in card and "poster" not in card
    assert "pip install rerun-sdk" in (tmp_path / "r.html").read_text()
    recording.write_bytes(recording.read_bytes()[:500])
    assert "damaged or incomplete" in cards(zeta, tmp_path)[0]


def test_a_limit_that_the_successes_met_too_is_not_blamed(zeta, tmp_path):
    details = {"alterations": {"table": {"steps": 1, "mm": 3.94}}}
    with SessionStore.create(tmp_path / "s", info()) as store:
        for number, score in enumerate([1, 0, 1], 1):
            attempt = store.start_trial(number, {})
            store.end_trial(attempt, Ending(Code.STEP_LIMIT(), details))
            store.score(attempt, score)
    (card,) = cards(zeta, tmp_path)
    assert "altered 1 step, by up to 4 mm. The same happened in 2 trials" in card
    assert "It used all its steps" in card and 'class="altered"' not in card


def test_endings_that_are_the_policys_doing_are_noted(zeta, tmp_path, sheet):
    causes = [Code.BAD_CHUNK("too short"), Code.STEP_LIMIT(), Code.BAD_CHUNK("not finite")]
    with SessionStore.create(tmp_path / "s", info(trials=5)) as store:
        for number, cause in enumerate([*causes, Code.COLLISION("A reflex."), Code.BLOCKED()], 1):
            store.end_trial(attempt := store.start_trial(number, {}), Ending(cause, {}))
            store.score(attempt, 0)
        store.void(attempt, "Somebody held it.")
    note = "a bad chunk ended 2 trials (the first: Bad chunk: too short); "
    note += "a collision ended 1 trial (A reflex)"
    for results in (tmp_path / "s", sheet(zeta("export", tmp_path / "s"))):
        for kind in ("table", "markdown", "latex", "csv"):
            text = " ".join(zeta("report", results, "--format", kind).replace(r"\par", "").split())
            assert note in text.replace("\\", "") and "blocked" not in text, kind


def filmed(folder, scores, frames=0, **changes):
    with SessionStore.create(folder, info(trials=len(scores), **changes)) as store:
        for number, score in enumerate(scores, 1):
            ending = Ending(Code.STEP_LIMIT(), {"video": "t.mp4", "recording": "t.mcap"})
            store.end_trial(attempt := store.start_trial(number, {}), ending)
            store.score(attempt, score)
    video = Video(folder / "t.mp4", "")
    for frame in range(frames):
        video.add(frame * 10**8, [np.full((36, 4, 3), frame, np.uint8)])
    video.close()
    return record(folder / "t.mcap")


def test_every_failure_has_its_pictures_and_each_cells_worst_comes_first(zeta, tmp_path):
    stills.save_soon(filmed(tmp_path / "a", [0] * 14), cropped=True).join()
    filmed(tmp_path / "b", [1, 0.5, 0], embodiment="franka_umi")
    found = cards(zeta, tmp_path)
    assert [card.count("<img") for card in found] == [2] * 16
    assert "franka_umi, open_fryer, trial 3: score 0" in found[1]
    assert sum("A higher --draw" in card for card in cards(zeta, tmp_path, "--draw", 0)) == 2


def test_the_source_and_the_target_play_as_one(zeta, tmp_path):
    filmed(tmp_path / "a", [1, 1], frames=20, embodiment="franka_robotiq")
    filmed(tmp_path / "b", [0, 0], frames=40)
    each = "[...document.querySelectorAll('.failure:last-of-type video')]"
    with chromium() as open_page:
        for megabytes in (0, 100):
            zeta("report", tmp_path, "--html", file := tmp_path / "r.html", "--video-mb", megabytes)
            assert file.read_text("utf-8").count("data:video") == (2 if megabytes else 0)
            if megabytes:  # It now needs nothing beside it.
                file = file.rename(tmp_path / "a/moved.html")
            page = open_page(file.as_uri())

            def wait(test, page=page):
                while not page.evaluate(f"{each}.every(video => {test})"):
                    page.wait_for_timeout(20)
                    assert page.evaluate("performance.now()") < 90_000, test

            wait("video.poster.startsWith('data:image/jpeg')")
            wait("video.readyState")
            page.evaluate(f"{each}[1].currentTime = 1")
            wait("video.currentTime == 1 && video.paused")
            page.evaluate(f"{each}[1].play()")
            wait("video.ended")


def test_slowing_is_no_change_of_path_and_old_trials_have_only_counts():
    assert altered_text({"speed": {"steps": 9, "seconds": 2, "mm": 0, "degrees": 0}}, {}) == ""
    assert altered_text(None, {"speed": 9, "keep_out": 3}) == "The keep-out limit altered 3 steps."
