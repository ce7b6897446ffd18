"""Scenes and measures for the tests of clouds."""

import numpy as np
from scipy.spatial.transform import Rotation

SURVEY = np.array([500_000.0, 5_000_000.0, 300.0])


def hills(count, seed=0, noise=0.0):
    """float32 points in random order on 4 x 4 units of ground, which has no symmetry."""
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(-2, 2, (2, count))
    z = 0.3 * np.sin(1.3 * x + 0.4) * np.cos(1.7 * y) + rng.normal(0, noise, count)
    for a, b, height, width in np.random.default_rng(99).uniform(
        [-2, -2, -0.4, 0.2], [2, 2, 0.4, 0.4], (25, 4)
    ):
        z += height * np.exp(-((x - a) ** 2 + (y - b) ** 2) / (2 * width**2))
    return np.stack([x, y, z], axis=1).astype("float32")


def littered(count, seed=0):
    """Hills, with a stray point in the air for every 20."""
    strays = np.random.default_rng(seed).uniform(-2, 2, (count // 20, 3))
    return np.concatenate([hills(count, seed, 0.002), strays], dtype="float32")


def paint(points):
    return (0.5 + 0.4 * np.sin(3 * points + 2 * points[:, [1, 0, 0]])).astype("float32")


def pose(degrees, shift):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_rotvec(degrees, degrees=True).as_matrix(), shift
    return matrix


NEAR = pose([1, -1.5, 2], [0.03, -0.02, 0.01])
FAR = pose([40, -70, 100], [3, -2, 1])


def moved(points, matrix):
    return (points @ matrix[:3, :3].T + matrix[:3, 3]).astype(points.dtype)


def undone(points, matrix):
    """The points that the matrix takes onto these."""
    return moved(points, np.linalg.inv(matrix))


def assert_near(found, wanted, distance=1e-4, degrees=0.01):
    gap = np.linalg.inv(wanted) @ found
    assert np.linalg.norm(gap[:3, 3]) < distance
    assert np.degrees(Rotation.from_matrix(gap[:3, :3]).magnitude()) < degrees


def peer(points):
    """Open3D's cloud."""
    import open3d

    return open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
