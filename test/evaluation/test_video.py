import threading

import numpy as np

from zeta_ros.evaluation.video import Video


def test_a_video_that_fails_in_any_way_names_its_problem_and_lets_the_trial_end(tmp_path):
    video = Video(tmp_path / "trial.mp4", "caption")
    for second in range(100):
        video.add(second * 10**9, [np.zeros((48, 64), np.uint8)])
    closing = threading.Thread(target=video.close, daemon=True)
    closing.start()
    closing.join(20)
    assert not closing.is_alive() and video.problem
