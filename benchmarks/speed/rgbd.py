"""Fusion, tracking and stereo matching, on real images that are already on the device."""

import statistics
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from any3d import fusion, image, stereo, tracking
from speed.bench import Bench, Call, Peer, Row, installed

VOXEL, TRUNCATION_VOXELS, MAX_DEPTH = 0.01, 4.0, 4.0
OPEN3D = "Open3D's block grid"
# A float of depth and three bytes of colour for each pixel.
FRAME_BYTES = 7 * 640 * 480


class Recording:
    """The frames of 7-Scenes."""

    def __init__(self, bench: Bench) -> None:
        folder, self.device = bench.path("data/cloud/rgbd_7scenes"), bench.device
        self.camera = image.Intrinsics.from_matrix(np.loadtxt(folder / "camera-intrinsics.txt"), 640, 480)
        depths, colors = sorted(folder.glob("*.depth.png")), sorted(folder.glob("*.color.jpg"))
        self.files = list(zip(depths, colors, strict=True))
        self.frames = [image.read_rgbd(*pair, max_depth=MAX_DEPTH, device=self.device) for pair in self.files]
        self.poses = [np.loadtxt(path) for path in sorted(folder.glob("*.pose.txt"))]

    def new_volume(self) -> fusion.TsdfVolume:
        return fusion.TsdfVolume(VOXEL, TRUNCATION_VOXELS * VOXEL, color="rgb", device=self.device)


def over_frames(bench: Bench, calls: Iterable[Call]) -> float:
    return statistics.median(map(bench.time, calls))


def open3d_integration(open3d: Any, grid: Any, recording: Recording, number: int) -> Call:
    images = [open3d.t.io.read_image(str(path)) for path in recording.files[number]]
    matrices = map(open3d.core.Tensor, (recording.camera.matrix, np.linalg.inv(recording.poses[number])))
    view = *matrices, 1000.0, MAX_DEPTH, TRUNCATION_VOXELS
    return lambda: grid.integrate(grid.compute_unique_block_coordinates(images[0], *view), *images, *view)


def fusing(bench: Bench) -> Iterator[Row]:
    recording, open3d, grid = Recording(bench), bench.on_cpu and installed("open3d"), None
    if open3d:
        names, types = ("tsdf", "weight", "color"), [open3d.core.float32] * 3
        grid = open3d.t.geometry.VoxelBlockGrid(names, types, (1, 1, 3), VOXEL, 8, 20_000)
    volume, camera, ours, theirs = recording.new_volume(), recording.camera, [], []
    for number, (frame, pose) in enumerate(zip(recording.frames, recording.poses, strict=True)):
        ours.append(bench.time(partial(volume.integrate, frame, camera, pose)))
        if open3d:
            theirs.append(bench.time(open3d_integration(open3d, grid, recording, number)))
    peers = [Peer(OPEN3D, statistics.median(theirs) if open3d else None)] if bench.on_cpu else []
    yield Row(
        "7-Scenes: allocate and integrate a frame",
        statistics.median(ours),
        peers,
        bench.moving(FRAME_BYTES, "the frame read"),
    )

    casts = (partial(volume.ray_cast, camera, pose) for pose in recording.poses)
    yield Row(
        "7-Scenes: cast a frame's rays",
        over_frames(bench, casts),
        limit=bench.moving(FRAME_BYTES, "a frame written"),
    )
    extraction = {OPEN3D: partial(grid.extract_triangle_mesh, 0.5) if open3d else None}
    work = f"7-Scenes: extract the mesh of {len(ours)} frames"
    written = bench.moving(18 * len(volume.extract_mesh().faces), "the mesh written")
    yield bench.row(work, volume.extract_mesh, extraction if bench.on_cpu else {}, limit=written)


def following(bench: Bench) -> Iterator[Row]:
    recording = Recording(bench)
    frames, camera = recording.frames, recording.camera
    tracker = tracking.KinectFusion(recording.new_volume(), camera)
    tracker.add(frames[0])
    additions = (partial(tracker.add, frame) for frame in frames[1:])
    read = bench.moving(2 * FRAME_BYTES, "two frames read")
    yield Row("7-Scenes: track and fuse a frame", over_frames(bench, additions), limit=read)
    align = tracking.Odometry(term="hybrid").align
    alignments = (partial(align, source, target, camera) for target, source in pairwise(frames))
    yield Row("7-Scenes: hybrid odometry", over_frames(bench, alignments), limit=read)


def matching(bench: Bench) -> Iterator[Row]:
    paths = (bench.path(f"data/cloud/stereo/motorcycle_{side}.png") for side in ("left", "right"))
    left, right = (image.read(path, device=bench.device).to_rgb() for path in paths)
    for disparities, directions in [(128, 8), (128, 4), (64, 8), (256, 8)]:
        costs = left.width * left.height * disparities * directions
        yield bench.row(
            f"stereo: {disparities} disparities, {directions} paths",
            partial(stereo.semi_global_matching, left, right, disparities, paths=directions),
            limit=bench.moving(2 * costs, "each path's costs written and read, at a byte each"),
        )
