import numpy as np
import pytest
import transforms3d
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from zeta_ros.interface import pose


def random_poses(count=200):
    generator = np.random.default_rng(0)
    for rotation in Rotation.random(count, generator):
        yield rotation, pose.from_quaternion(generator.normal(size=3), rotation.as_quat())


def test_euler_angles_are_those_of_transforms3d():
    for angles in np.random.default_rng(1).uniform(-3.1, 3.1, (200, 3)):
        matrix = pose.from_euler((0, 0, 0), angles)
        assert_allclose(matrix[:3, :3], transforms3d.euler.euler2mat(*angles, "sxyz"), atol=1e-12)
        expected = transforms3d.euler.mat2euler(matrix, "sxyz")
        assert_allclose(pose.to_vector(matrix)[3:], expected, atol=1e-9)


def test_conversions_agree_with_scipy_on_large_rotations_about_mixed_axes():
    for rotation, matrix in random_poses():
        assert_allclose(matrix[:3, :3], rotation.as_matrix(), atol=1e-12)
        assert_allclose(pose.quaternion(matrix), rotation.as_quat(canonical=True), atol=1e-12)
        assert_allclose(pose.rotation_vector(matrix), rotation.as_rotvec(), atol=1e-9)
        again = pose.from_rotation_vector(matrix[:3, 3], rotation.as_rotvec())
        assert_allclose(again @ pose.inverse(matrix), np.eye(4), atol=1e-9)


@pytest.mark.parametrize("offset", [0, 1e-12, 1e-9, 1e-7, 1e-4])
@pytest.mark.parametrize("sign", [1, -1])
def test_vectors_round_trip_at_gimbal_lock(offset, sign):
    matrix = pose.from_euler((1, 2, 3), (0.7, sign * (np.pi / 2 - offset), -2.1))
    assert_allclose(pose.from_vector(pose.to_vector(matrix)), matrix, atol=1e-7)


def test_angles_wrap_to_a_half_open_turn():
    assert_allclose(pose.wrap(np.array([np.pi, -np.pi, 1.5 * np.pi])), [np.pi, np.pi, -np.pi / 2])


def test_interpolation_divides_distance_evenly():
    poses = [matrix for _, matrix in random_poses(40)]
    for a, b in zip(poses[::2], poses[1::2], strict=True):
        part = pose.distance(a, pose.interpolate(a, b, 0.3))
        assert_allclose(part, 0.3 * np.array(pose.distance(a, b)), atol=1e-9)
