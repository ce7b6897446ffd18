"""Times TSDF fusion on the CPU beside Open3D's voxel block grid, on the same frames and threads.

pip install . open3d-cpu
OMP_NUM_THREADS=2 RAYON_NUM_THREADS=2 python benchmarks/fusion_cpu.py ../shared/data/cloud/rgbd_7scenes
"""

import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import open3d

from any3d import fusion, image

VOXEL, TRUNCATION_VOXELS, MAX_DEPTH = 0.01, 4.0, 4.0
times = defaultdict(list)


@contextmanager
def timed(work: str, who: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    times[work, who].append((time.perf_counter() - start) * 1e3)


def main() -> None:
    folder, tensor = Path(sys.argv[1]), open3d.core.Tensor
    camera = image.Intrinsics.from_matrix(np.loadtxt(folder / "camera-intrinsics.txt"), 640, 480)
    ours = fusion.TsdfVolume(VOXEL, TRUNCATION_VOXELS * VOXEL, color="rgb", device="cpu")
    names, types = ("tsdf", "weight", "color"), [open3d.core.float32] * 3
    theirs = open3d.t.geometry.VoxelBlockGrid(names, types, (1, 1, 3), VOXEL, 8, 20_000)
    # The two take turns, so that a busy machine slows both.
    files = (sorted(folder.glob(f"*.{kind}")) for kind in ("depth.png", "color.jpg", "pose.txt"))
    for depth, color, pose_file in zip(*files, strict=True):
        pose, frame = np.loadtxt(pose_file), image.read_rgbd(depth, color, max_depth=MAX_DEPTH, device="cpu")
        images = [open3d.t.io.read_image(str(path)) for path in (depth, color)]
        view = tensor(camera.matrix), tensor(np.linalg.inv(pose)), 1000.0, MAX_DEPTH, TRUNCATION_VOXELS
        with timed("integrate a frame", "any3d"):
            ours.integrate(frame, camera, pose)
        with timed("integrate a frame", "Open3D"):
            theirs.integrate(theirs.compute_unique_block_coordinates(images[0], *view), *images, *view)
    for _ in range(5):
        with timed("extract the mesh", "any3d"):
            ours.extract_mesh()
        with timed("extract the mesh", "Open3D"):
            theirs.extract_triangle_mesh(0.5)
    for work in ("integrate a frame", "extract the mesh"):
        mine, other = (statistics.median(times[work, who]) for who in ("any3d", "Open3D"))
        print(f"{work:20} any3d {mine:7.1f} ms  Open3D {other:7.1f} ms  {other / mine:5.1f}x")


if __name__ == "__main__":
    main()
