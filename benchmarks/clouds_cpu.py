"""Times the point-cloud operations on the CPU beside Open3D and small_gicp, on the same points and threads.

pip install . open3d-cpu small_gicp
OMP_NUM_THREADS=2 RAYON_NUM_THREADS=2 python benchmarks/clouds_cpu.py ../shared/data/cloud/lidar_pair
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import open3d
import small_gicp

from any3d import cloud, register

Points = npt.NDArray[np.float32]
REPEATS = 3
THREADS = int(os.environ["OMP_NUM_THREADS"])
pipeline = open3d.pipelines.registration


def compare(
    name: str, ours: Callable[[], object], theirs: Callable[[], object], peer: str = "Open3D"
) -> None:
    """The two take turns, so that a busy machine slows both."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(REPEATS):
        for call, own in zip((ours, theirs), times, strict=True):
            start = time.perf_counter()
            call()
            own.append((time.perf_counter() - start) * 1e3)
    mine, other = map(statistics.median, times)
    print(f"{name:44} any3d {mine:8.1f} ms  {peer} {other:8.1f} ms  {other / mine:5.1f}x", flush=True)


def hills(seed: int) -> Points:
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(-5, 5, (2, 1_000_000))
    z = 0.4 * np.sin(1.3 * x) * np.cos(1.7 * y) + rng.normal(0, 0.001, len(x))
    return np.stack([x, y, z], axis=1).astype("f4")


def scan(path: Path) -> Points:
    points = np.asarray(open3d.io.read_point_cloud(str(path)).points, "f4")
    return points[points.any(axis=1)]


def both(points: Points) -> tuple[cloud.PointCloud, Any]:
    theirs = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype("f8")))
    return cloud.PointCloud(points, device="cpu"), theirs


def filters(points: Points) -> None:
    ours, theirs = both(points)
    compare("hills: voxels", lambda: ours.voxel_down_sample(0.02), lambda: theirs.voxel_down_sample(0.02))
    compare(
        "hills: statistical filter",
        lambda: ours[ours.statistical_inliers(20, 2.0)],
        lambda: theirs.remove_statistical_outlier(20, 2.0),
    )
    compare(
        "hills: radius filter",
        lambda: ours[ours.radius_inliers(10, 0.02)],
        lambda: theirs.remove_radius_outlier(10, 0.02),
    )


def normals_and_icp(name: str, source: Points, target: Points, reach: float) -> None:
    (our_source, their_source), (our_target, their_target) = both(source), both(target)
    compare(f"{name}: normals", our_target.with_estimated_normals, their_target.estimate_normals)
    ours = partial(register.icp, our_source, our_target.with_estimated_normals(), reach)
    theirs = partial(pipeline.registration_icp, their_source, their_target, reach, np.eye(4))
    thirty_rounds = pipeline.ICPConvergenceCriteria(0.0, 0.0, 30)
    for method, estimation in [
        ("point_to_point", pipeline.TransformationEstimationPointToPoint()),
        ("point_to_plane", pipeline.TransformationEstimationPointToPlane()),
    ]:
        compare(
            f"{name}: ICP, {method}",
            partial(ours, method=method, fitness_change=0.0, rmse_change=0.0),
            partial(theirs, estimation, thirty_rounds),
        )


def gicp(name: str, source: Points, target: Points, reach: float) -> None:
    """Each builds its indices, fits 20 neighbours, and takes the number of steps that small_gicp needs."""

    def theirs() -> Any:
        clouds = [small_gicp.PointCloud(points) for points in (target, source)]
        trees = [small_gicp.KdTree(points, num_threads=THREADS) for points in clouds]
        for points, tree in zip(clouds, trees, strict=True):
            small_gicp.estimate_covariances(points, tree, num_neighbors=20, num_threads=THREADS)
        return small_gicp.align(*clouds, trees[0], max_correspondence_distance=reach, num_threads=THREADS)

    steps = theirs().iterations + 1
    ours = partial(register.icp, both(source)[0], both(target)[0], reach, method="generalized")
    exactly = partial(ours, max_iterations=steps, fitness_change=0.0, rmse_change=0.0)
    compare(f"{name}: generalised ICP, {steps} steps", exactly, theirs, "small_gicp")


def main() -> None:
    if os.environ.get("RAYON_NUM_THREADS") != str(THREADS):
        sys.exit("RAYON_NUM_THREADS must equal OMP_NUM_THREADS")
    print(f"{THREADS} threads, Open3D {open3d.__version__}")
    ground, moved = hills(0), (hills(1) - [0.03, -0.02, 0.01]).astype("f4")
    first, second = (scan(Path(sys.argv[1]) / name) for name in ("source.ply", "target.ply"))
    filters(ground)
    for workload in [("hills", moved, ground, 0.1), ("lidar", first, second, 1.0)]:
        normals_and_icp(*workload)
        gicp(*workload)
    ours, theirs = both(second)
    compare("lidar: DBSCAN", lambda: ours.dbscan(0.3, 10), lambda: theirs.cluster_dbscan(0.3, 10))


if __name__ == "__main__":
    main()
