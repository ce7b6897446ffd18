"""Times first hits on the CPU beside Embree, on the same rays and threads, and checks that they agree.

pip install . embreex
RAYON_NUM_THREADS=2 python benchmarks/rays_cpu.py ../shared/data/meshes

Embree gets embreex's quickest call, which traces ray by ray without the GIL and writes distances alone, on
slices that a pool of threads takes in turn. It is timed in its default mode and in its watertight one. any3d
is always watertight, and writes faces and barycentrics too.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

import any3d
from any3d.ray import Bvh

Vectors: TypeAlias = npt.NDArray[np.float32]
Faces: TypeAlias = npt.NDArray[np.int32]
SIDE, SLICE, REPEATS = 1024, 1 << 15, 5
THREADS = int(os.environ["RAYON_NUM_THREADS"])


def meshes(folder: Path) -> Iterator[tuple[str, Vectors, Faces]]:
    for name in "spot_triangulated.obj", "fandisk.obj", "knot.ply":
        mesh = any3d.mesh.read(folder / name, device="cpu")
        yield Path(name).stem, mesh.vertices.astype(np.float32), mesh.faces
    x, y, z = np.ogrid[-12:12:232j, -12:12:232j, -12:12:232j]
    gyroid = np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)
    vertices, faces = any3d.marching_cubes(gyroid, 0.0, device="cpu")
    yield "gyroid", vertices, faces


def ray_sets(vertices: Vectors) -> Iterator[tuple[str, Vectors, Vectors]]:
    """A camera's rays row by row, and rays from anywhere in the mesh's box in any direction."""
    low, high = vertices.min(0), vertices.max(0)
    forward = -np.array([2, 1, 2]) / 3
    right = np.array([1, 0, -1]) / np.sqrt(2)
    across, down = np.meshgrid(*[np.linspace(-0.3, 0.3, SIDE)] * 2)
    directions = forward + across.reshape(-1, 1) * right + down.reshape(-1, 1) * np.cross(forward, right)
    origins = np.tile((low + high) / 2 - 1.2 * np.linalg.norm(high - low) * forward, (SIDE**2, 1))
    yield "coherent", origins.astype(np.float32), directions.astype(np.float32)
    rng = np.random.default_rng(0)
    origins, directions = rng.uniform(low, high, (SIDE**2, 3)), rng.normal(size=(SIDE**2, 3))
    yield "incoherent", origins.astype(np.float32), directions.astype(np.float32)


def embree_scene(vertices: Vectors, faces: Faces, *, robust: bool) -> Any:
    scene = EmbreeScene(robust=robust)
    TriangleMesh(scene, vertices, faces)
    # The first query builds the tree.
    scene.run(vertices[:1], np.ones((1, 3), np.float32))
    return scene


def trace(pool: ThreadPoolExecutor, scene: Any, origins: Vectors, directions: Vectors) -> list[Vectors]:
    def distances(first: int) -> Any:
        return scene.run(origins[first : first + SLICE], directions[first : first + SLICE], query="DISTANCE")

    return list(pool.map(distances, range(0, len(origins), SLICE)))


def medians(*calls: Callable[[], object]) -> list[float]:
    """In milliseconds. The calls take turns, so that a busy machine slows all."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(REPEATS):
        for call, own in zip(calls, times, strict=True):
            start = time.perf_counter()
            call()
            own.append((time.perf_counter() - start) * 1e3)
    return list(map(statistics.median, times))


def compare(bvh: Bvh, scene: Any, origins: Vectors, directions: Vectors, size: float) -> str:
    ours, theirs = bvh.intersect(origins, directions), scene.run(origins, directions, output=True)
    distances = np.where(theirs["primID"] >= 0, theirs["tfar"], np.inf)
    apart = np.count_nonzero(~np.isclose(ours.distance, distances, rtol=1e-3, atol=1e-5 * size))
    other_faces = np.count_nonzero(ours.face != theirs["primID"])
    # Rounding decides for a ray that grazes an outline or meets an edge.
    if max(apart, other_faces) > len(origins) / 5000:
        sys.exit(f"the hits disagree: {apart} distances and {other_faces} faces")
    return f"{np.mean(ours.face >= 0):4.0%} hit; {apart} distances and {other_faces} faces differ"


def main(folder: Path) -> None:
    print(f"{SIDE**2} rays on {THREADS} threads, in milliseconds, with any3d's time over each of Embree's")
    with ThreadPoolExecutor(THREADS) as pool:
        for name, vertices, faces in meshes(folder):
            print(f"{name}, {len(faces)} triangles")
            bvh = Bvh(vertices, faces, device="cpu")
            scenes = [embree_scene(vertices, faces, robust=robust) for robust in (False, True)]
            for kind, *rays in ray_sets(vertices):
                agreement = compare(bvh, scenes[1], rays[0], rays[1], float(np.abs(vertices).max()))
                peers = (partial(trace, pool, scene, *rays) for scene in scenes)
                ours, default, robust = medians(partial(bvh.intersect, *rays), *peers)
                print(
                    f"  {kind:10}  any3d {ours:7.1f}  Embree {default:7.1f} ({ours / default:.2f}x)  "
                    f"watertight {robust:7.1f} ({ours / robust:.2f}x)  {agreement}",
                    flush=True,
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
