"""First hits of rays: on the CPU beside Embree, with which they must agree.

Embree gets embreex's quickest call, which traces ray by ray without the GIL and writes distances alone, on
slices that a pool of threads takes in turn. It is timed in its default mode and in its watertight one. any3d
is always watertight, and writes faces and barycentrics too.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

import any3d
from any3d.ray import Bvh
from harness import torch_device
from inputs import Floats, gyroid
from speed.bench import Bench, Row, installed

Faces: TypeAlias = npt.NDArray[np.int32]
SIDE, SLICE = 1024, 1 << 15


def meshes(bench: Bench) -> Iterator[tuple[str, Floats, Faces]]:
    yield "gyroid", *any3d.marching_cubes(gyroid(np.linspace(-12, 12, 232)).T, 0.0, device="cpu")
    mesh = any3d.mesh.read(bench.path("data/meshes/spot_triangulated.obj"), device="cpu")
    yield "spot", mesh.vertices.astype(np.float32), mesh.faces


def ray_sets(vertices: Floats) -> Iterator[tuple[str, Floats, Floats]]:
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


def embree_scene(vertices: Floats, faces: Faces, *, robust: bool) -> Any:
    from embreex.mesh_construction import TriangleMesh
    from embreex.rtcore_scene import EmbreeScene

    scene = EmbreeScene(robust=robust)
    TriangleMesh(scene, vertices, faces)
    # The first query builds the tree.
    scene.run(vertices[:1], np.ones((1, 3), np.float32))
    return scene


def trace(pool: ThreadPoolExecutor, scene: Any, origins: Floats, directions: Floats) -> list[Floats]:
    def distances(first: int) -> Any:
        return scene.run(origins[first : first + SLICE], directions[first : first + SLICE], query="DISTANCE")

    return list(pool.map(distances, range(0, len(origins), SLICE)))


def agreement(bvh: Bvh, scene: Any, origins: Floats, directions: Floats, size: float) -> str:
    ours, theirs = bvh.intersect(origins, directions), scene.run(origins, directions, output=True)
    distances = np.where(theirs["primID"] >= 0, theirs["tfar"], np.inf)
    apart = np.count_nonzero(~np.isclose(ours.distance, distances, rtol=1e-3, atol=1e-5 * size))
    other_faces = np.count_nonzero(ours.face != theirs["primID"])
    # Rounding decides for a ray that grazes an outline or meets an edge.
    if max(apart, other_faces) > len(origins) / 5000:
        raise RuntimeError(f"the hits disagree: {apart} distances and {other_faces} faces")
    return f"{np.mean(ours.face >= 0):.0%} hit, {apart} distances and {other_faces} faces differ"


def first_hits(bench: Bench) -> Iterator[Row]:
    modes = {"Embree": False, "Embree, watertight": True} if bench.on_cpu else {}
    has_embree = bench.on_cpu and installed("embreex")
    limit = bench.moving(40 * SIDE**2, "the rays read, and the hits written")
    with ThreadPoolExecutor(bench.threads if has_embree else 1) as pool:
        for name, vertices, faces in meshes(bench):
            bvh = Bvh(vertices, faces, device=bench.device)
            scenes = {it: embree_scene(vertices, faces, robust=modes[it]) for it in modes if has_embree}
            for kind, *rays in ray_sets(vertices):
                peers = {it: partial(trace, pool, scenes[it], *rays) if scenes else None for it in modes}
                result = f"{len(faces):,} triangles"
                if scenes:
                    size = float(np.abs(vertices).max())
                    result += ", " + agreement(bvh, scenes["Embree, watertight"], *rays, size)
                if not bench.on_cpu:
                    device = torch_device(bench.device)
                    rays = [installed("torch").tensor(part, device=device) for part in rays]
                work = f"first hits: {name}, {kind}"
                yield bench.row(work, partial(bvh.intersect, *rays), peers, limit=limit, result=result)
