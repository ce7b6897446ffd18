"""Scenes and recordings for the tests of RGB-D."""

import numpy as np
from scipy.spatial.transform import Rotation

from any3d.image import Intrinsics

CAMERA = Intrinsics(80, 60, 70.0, 72.0, 39.5, 29.0)
# The room's walls, as the points x with normal @ x = 1.
_WALLS = np.array([[0.45, 0.3, 0.6], [-0.5, 0.25, 0.6], [0.05, -0.55, 0.6]])


def rays(camera=CAMERA):
    """The (H, W, 3) points at a depth of 1."""
    v, u = np.mgrid[: camera.height, : camera.width]
    return np.stack([(u - camera.cx) / camera.fx, (v - camera.cy) / camera.fy, np.ones(u.shape)], axis=-1)


def corner(pose=None):
    """The depths and the colours that a camera sees of a room's corner."""
    pose = np.eye(4) if pose is None else pose
    directions, eye = rays() @ pose[:3, :3].T, pose[:3, 3]
    depth = 1 / (directions @ _WALLS.T / (1 - _WALLS @ eye)).max(axis=-1)
    return depth.astype("f4"), np.rint(255 * wallpaper(eye + directions * depth[..., None])).astype("u1")


def wallpaper(points):
    return 0.5 + 0.2 * np.sin(6 * points[..., :1] + np.arange(3)) + 0.2 * np.cos(7 * points[..., 1:2])


def off_the_walls(points):
    """How far points lie from the corner."""
    return np.abs(((points @ _WALLS.T - 1) / np.linalg.norm(_WALLS, axis=1)).max(axis=-1))


def stereo_pair(disparity):
    """Two views of a noisy wall."""
    texture = np.random.default_rng(0).integers(0, 256, (40, 96 + disparity), "u1")
    return texture[:, :96].copy(), texture[:, disparity:].copy()


def redwood(data):
    """The paths of the colours and of the depths, and the poses."""
    folder = data / "cloud" / "rgbd_redwood"
    records = np.array((folder / "trajectory.log").read_text().split(), float).reshape(-1, 19)
    return sorted(folder.glob("color/*")), sorted(folder.glob("depth/*")), records[:, 3:].reshape(-1, 4, 4)


def drift(found, given):
    """The mean distance and angle between two trajectories."""
    gaps = np.linalg.inv(given) @ np.array(found)
    angles = Rotation.from_matrix(gaps[:, :3, :3]).magnitude()
    return np.array([np.linalg.norm(gaps[:, :3, 3], axis=1).mean(), angles.mean()])


def peer_frame(color, depth, is_grey):
    """Open3D's frame of two files."""
    import open3d

    images = open3d.io.read_image(color), open3d.io.read_image(depth)
    return open3d.geometry.RGBDImage.create_from_color_and_depth(*images, 1000, 4, is_grey)
