import cv2
import numpy as np
import pytest

from zeta_ros.errors import ZetaError
from zeta_ros.interface.camera import Intrinsics, policy_image

POINT = np.array([[0.2, -0.15, 1.0]])


@pytest.mark.parametrize(
    "lens",
    [
        Intrinsics.pinhole(1280, 720, 42),
        Intrinsics.pinhole(640, 480, 70),
        Intrinsics(
            width=848, height=480, fx=430, fy=428, cx=440, cy=230, distortion=(-0.2, 0.1, 0, 0)
        ),
    ],
)
def test_a_point_falls_on_the_same_pixel_through_any_lens(lens):
    still = np.zeros(3)
    pixel = cv2.projectPoints(POINT, still, still, lens.matrix, np.array(lens.distortion))[
        0
    ].ravel()
    image = np.zeros((lens.height, lens.width, 3), np.uint8)
    cv2.circle(image, np.round(pixel * 16).astype(int), 100, (255, 255, 255), -1, cv2.LINE_AA, 4)
    moments = cv2.moments(policy_image("third", image, lens)[..., 0])
    expected = (Intrinsics.pinhole(224, 224, 40).matrix @ POINT[0])[:2]
    assert np.array([moments["m10"], moments["m01"]]) / moments["m00"] == pytest.approx(
        expected, abs=0.5
    )


@pytest.mark.parametrize("height", [480, 720, 2160])
def test_stripes_finer_than_a_policys_pixels_do_not_alias(height):
    image = np.zeros((height, height, 3), np.uint8)
    image[:, ::2] = 254
    seen = policy_image("third", image, Intrinsics.pinhole(height, height, 42))
    assert seen.mean() == pytest.approx(127, abs=3)
    assert seen.std() < 40


def test_a_lens_that_sees_too_little_is_refused():
    with pytest.raises(ZetaError, match="wrist camera's lens is too narrow"):
        policy_image("wrist", np.zeros((720, 1280, 3), np.uint8), Intrinsics.pinhole(1280, 720, 42))
