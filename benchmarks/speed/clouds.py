"""Point clouds: on a GPU beside cupoch, and on the CPU beside Open3D and small_gicp."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from any3d import cloud, register
from inputs import Floats, hills, moved_hills
from speed.bench import Bench, Limit, Peer, Row, installed, matches

HILLS = 1_000_000
icp_to_the_end = partial(register.icp, fitness_change=0.0, rmse_change=0.0)


def limit(bench: Bench, work: str, count: int) -> Limit | None:
    if "integrate" in work:
        return bench.moving(7 * 640 * 480, "the frame read")
    if "extract" in work:
        return bench.moving(18 * count, "the mesh written")
    if "ICP" in work:
        return bench.moving(30 * 24 * count, "both clouds read in each round")
    if "normals" in work:
        return bench.moving(24 * count, "the points read, and the normals written")
    return bench.moving(12 * count, "the points read")


def scans(bench: Bench) -> list[Floats]:
    """The source and the target, without the beams that gave no echo."""
    paths = (bench.path(f"data/cloud/lidar_pair/{name}.ply") for name in ("source", "target"))
    clouds = (cloud.read(path, device="cpu").points.astype("f4") for path in paths)
    return [points[points.any(axis=1)] for points in clouds]


def beside_cupoch(bench: Bench) -> Iterator[Row]:
    script, line = bench.script("clouds.py"), r"^(\w+.*?) +([\d.]+) ms +(.*)$"
    counts = {"hills": HILLS, "lidar": len(scans(bench)[1])}
    bench.path("data/cloud/rgbd_3dmatch")
    ours = matches(line, bench.python("-m", "any3d.compat", script))
    theirs = matches(line, bench.python(script)) if find_spec("cupoch") else []
    times = {work: float(ms) for work, ms, _ in theirs}
    for work, ms, result in ours:
        least = limit(bench, work, counts.get(work.split()[0]) or int(result.split()[0] if result else 0))
        yield Row(work, float(ms), [Peer("cupoch", times.get(work))], least, result)


def both(points: Floats) -> tuple[cloud.PointCloud, Any]:
    open3d = installed("open3d")
    theirs = open3d and open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype("f8")))
    return cloud.PointCloud(points, device="cpu"), theirs


def open3d_icp(source: Any, target: Any, reach: float, estimation: str) -> Any:
    pipeline = installed("open3d").pipelines.registration
    method = getattr(pipeline, f"TransformationEstimation{estimation}")()
    thirty_rounds = pipeline.ICPConvergenceCriteria(0.0, 0.0, 30)
    return pipeline.registration_icp(source, target, reach, np.eye(4), method, thirty_rounds)


def beside_open3d(bench: Bench, name: str, source: Floats, target: Floats, reach: float) -> Iterator[Row]:
    (our_source, their_source), (ours, theirs) = both(source), both(target)

    def row(work: str, our_call: Any, their_call: Any) -> Row:
        peers = {"Open3D": None if theirs is None else their_call}
        return bench.row(f"{name}: {work}", our_call, peers, limit=limit(bench, work, len(target)))

    if name == "hills":
        yield row("voxels", lambda: ours.voxel_down_sample(0.02), lambda: theirs.voxel_down_sample(0.02))
        yield row(
            "statistical filter",
            lambda: ours[ours.statistical_inliers(20, 2.0)],
            lambda: theirs.remove_statistical_outlier(20, 2.0),
        )
        yield row(
            "radius filter",
            lambda: ours[ours.radius_inliers(10, 0.02)],
            lambda: theirs.remove_radius_outlier(10, 0.02),
        )
    else:
        yield row("DBSCAN", lambda: ours.dbscan(0.3, 10), lambda: theirs.cluster_dbscan(0.3, 10))
    yield row("normals", ours.with_estimated_normals, lambda: theirs.estimate_normals())
    align = partial(icp_to_the_end, our_source, ours.with_estimated_normals(), reach)
    for kind in ("point", "plane"):
        their_call = partial(open3d_icp, their_source, theirs, reach, f"PointTo{kind.title()}")
        yield row(f"point-to-{kind} ICP", partial(align, method=f"point_to_{kind}"), their_call)


def beside_small_gicp(bench: Bench, name: str, source: Floats, target: Floats, reach: float) -> Row:
    """Each builds its indices, fits 20 neighbours, and takes the number of steps that small_gicp needs."""
    peer, threads = installed("small_gicp"), bench.threads

    def theirs() -> Any:
        clouds = [peer.PointCloud(points) for points in (target, source)]
        trees = [peer.KdTree(points, num_threads=threads) for points in clouds]
        for points, tree in zip(clouds, trees, strict=True):
            peer.estimate_covariances(points, tree, num_neighbors=20, num_threads=threads)
        return peer.align(*clouds, trees[0], max_correspondence_distance=reach, num_threads=threads)

    # Without it, the steps are those that its version 1.0.1 took.
    steps = theirs().iterations + 1 if peer else {"hills": 3, "lidar": 5}[name]
    clouds = [cloud.PointCloud(points, device="cpu") for points in (source, target)]
    ours = partial(icp_to_the_end, *clouds, reach, method="generalized", max_iterations=steps)
    least = bench.moving(steps * 12 * (len(source) + len(target)), "both clouds read in each round")
    return bench.row(
        f"{name}: generalised ICP, {steps} steps", ours, {"small_gicp": peer and theirs}, limit=least
    )


def operations(bench: Bench) -> Iterator[Row]:
    def pairs() -> Iterator[tuple[str, Floats, Floats, float]]:
        yield "hills", moved_hills(HILLS), hills(HILLS, 0), 0.1
        yield "lidar", *scans(bench), 1.0

    if not bench.on_cpu:
        yield from beside_cupoch(bench)
        return
    for pair in pairs():
        yield from beside_open3d(bench, *pair)
        yield beside_small_gicp(bench, *pair)
