"""How far Open3D's RGB-D odometry strays from the given poses: `python odometry_open3d.py DATA_FOLDER`.

The tests in crates/any3d-suite/tests/device/tracking/recordings.rs hold any3d to these figures.
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import open3d as o3d
from scipy.spatial.transform import Rotation

odometry = o3d.pipelines.odometry
TERMS = {
    "hybrid": odometry.RGBDOdometryJacobianFromHybridTerm(),
    "colour": odometry.RGBDOdometryJacobianFromColorTerm(),
}


def report(folder, colors, depths, poses, focal, centre):
    camera = o3d.camera.PinholeCameraIntrinsic(640, 480, focal, focal, *centre)
    frames = [
        o3d.geometry.RGBDImage.create_from_color_and_depth(*map(o3d.io.read_image, paths), depth_trunc=4.0)
        for paths in zip(sorted(folder.glob(colors)), sorted(folder.glob(depths)), strict=True)
    ]
    for name, term in TERMS.items():
        pose, errors = poses[0], []
        for (target, source), given in zip(pairwise(frames), poses[1:], strict=True):
            pose = pose @ odometry.compute_rgbd_odometry(source, target, camera, np.eye(4), term)[1]
            off = np.linalg.inv(given) @ pose
            angle = Rotation.from_matrix(off[:3, :3]).magnitude()
            errors.append([1e3 * np.linalg.norm(off[:3, 3]), np.degrees(angle)])
        mean, last = np.mean(errors, axis=0).round(4), np.round(errors[-1], 4)
        print(f"{folder.name}, {name}: mm and degrees {mean} on average, {last} at the end")


if __name__ == "__main__":
    redwood, scenes = (Path(sys.argv[1]) / "cloud" / name for name in ("rgbd_redwood", "rgbd_7scenes"))
    records = np.array((redwood / "trajectory.log").read_text().split(), float).reshape(-1, 19)
    report(redwood, "color/*", "depth/*", records[:, 3:].reshape(-1, 4, 4), 525, (319.5, 239.5))
    poses = [np.loadtxt(path) for path in sorted(scenes.glob("*.pose.txt"))]
    report(scenes, "*.color.*", "*.depth.png", poses, 585, (320, 240))
