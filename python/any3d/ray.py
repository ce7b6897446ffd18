"""Ray and point queries on meshes, with the same results on every device.

>>> from any3d.ray import Bvh
>>> bvh = Bvh([[0, 0, 2], [1, 0, 2], [0, 1, 2]], [[0, 1, 2]])
>>> hits = bvh.intersect([[0.25, 0.5, 0], [1, 1, 0]], [0, 0, 1])
>>> hits.distance.tolist(), hits.face.tolist()
([2.0, inf], [0, -1])
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar

import numpy
from numpy.typing import NDArray

from any3d import _native
from any3d._batch import Batch
from any3d._home import Home, Resident, check_type, matrix

__all__ = ["Bvh", "ClosestPoints", "Hits", "InstanceHits", "World"]

_T = TypeVar("_T", _native.Bvh, _native.World)


class Hits(NamedTuple):
    """The first hit of each ray."""

    distance: Any
    """(...) float32, in lengths of the ray's direction, and infinity for a miss."""
    face: Any
    """(...) int32, and -1 for a miss."""
    barycentrics: Any
    """(..., 2) float32 weights of the face's second and third corners."""


class InstanceHits(NamedTuple):
    """As `Hits`, with the int32 number of the instance, which is -1 for a miss."""

    distance: Any
    face: Any
    barycentrics: Any
    instance: Any


class ClosestPoints(NamedTuple):
    """As `Hits`, with the (..., 3) point itself, which is NaN where there is none in reach."""

    distance: Any
    face: Any
    barycentrics: Any
    point: Any


class _Tree(Resident[_T]):
    @property
    def bounds(self) -> NDArray[numpy.float32] | None:
        """The lowest and the highest corner of a box around it, or None if it is empty."""
        corners = self._native.bounds
        return None if corners is None else numpy.array(corners, numpy.float32)

    def _rays(self, origins: Any, directions: Any, min_distance: Any, max_distance: Any) -> Batch:
        limits = {"min_distance": min_distance, "max_distance": max_distance}
        return Batch(self._home, {"origins": origins, "directions": directions}, limits)

    def occluded(
        self, origins: Any, directions: Any, *, min_distance: Any = 0.0, max_distance: Any = math.inf
    ) -> Any:
        """Whether each ray hits anything, which is quicker to tell than `intersect`."""
        rays = self._rays(origins, directions, min_distance, max_distance)
        return rays.wrap(self._native.occluded(rays.arrays, rays.results))


class Bvh(_Tree[_native.Bvh]):
    """A bounding volume hierarchy over triangles. It never changes.

    Queries have any batch shape and broadcast, and results are arrays like theirs.
    """

    def __init__(self, vertices: Any, faces: Any = None, *, device: Any = None) -> None:
        """Builds the tree.

        Args:
            vertices: (V, 3), which are rounded to float32. Or a mesh with `vertices` and `faces`.
            faces: (F, 3) vertex numbers.
            device: Where it lives. By default that is the vertices' GPU, or else `ANY3D_DEVICE` or the CPU.
        """
        if faces is None:
            if not hasattr(vertices, "faces"):
                raise TypeError("`faces` must be given, unless `vertices` is a mesh")
            device = vertices.device if device is None and isinstance(vertices, Resident) else device
            vertices, faces = vertices.vertices, vertices.faces
        self._home = home = Home("vertices", vertices, device)
        self._faces = home.indices("faces", faces, 3)
        self._native = _native.Bvh(home.take("vertices", vertices, "float32", 3), self._faces, None)

    def __repr__(self) -> str:
        return f"<Bvh of {len(self._faces)} faces on {self.device}>"

    def refitted(self, vertices: Any) -> Bvh:
        """The same tree around moved vertices. Queries stay exact, but slow down as neighbours part."""
        moved = self._home.take("vertices", vertices, "float32", 3)
        made = Bvh._of(_native.Bvh(moved, self._faces, self._native), self._home)
        made._faces = self._faces
        return made

    def intersect(
        self, origins: Any, directions: Any, *, min_distance: Any = 0.0, max_distance: Any = math.inf
    ) -> Hits:
        """The first hit of each ray, on either side of a face. Ties go to the lowest face.

        Args:
            origins: (..., 3).
            directions: (..., 3), of any length. A ray with a NaN or no direction hits nothing.
            min_distance: A number or (...), in lengths of the direction. Nearer hits are passed over.
            max_distance: The same for farther ones.
        """
        rays = self._rays(origins, directions, min_distance, max_distance)
        return Hits(*map(rays.wrap, self._native.intersect(rays.arrays, rays.results)))

    def closest_points(self, points: Any, *, max_distance: float = math.inf) -> ClosestPoints:
        """The mesh's closest point to each of (..., 3) points, if it lies within `max_distance`."""
        batch = Batch(self._home, {"points": points})
        found = self._native.closest_points(batch.arrays[0], max_distance, batch.results)
        return ClosestPoints(*map(batch.wrap, found))

    def contains(self, points: Any) -> Any:
        """Whether each of (..., 3) points is inside a closed mesh, however its faces are wound."""
        batch = Batch(self._home, {"points": points})
        return batch.wrap(self._native.contains(batch.arrays[0], batch.results))

    def signed_distance(self, points: Any) -> Any:
        """The distance of each of (..., 3) points, which is negative where the mesh `contains` it."""
        batch = Batch(self._home, {"points": points})
        return batch.wrap(self._native.signed_distance(batch.arrays[0], batch.results))


class World(_Tree[_native.World]):
    """Trees that are placed by transforms. Each is stored once, however many instances it has."""

    def __init__(self, instances: Iterable[tuple[Bvh, Any]]) -> None:
        """Takes pairs of a tree and a 4 x 4 matrix, or None. One with no inverse is never hit."""
        pairs = list(instances)
        for number, pair in enumerate(pairs):
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise TypeError(f"`instances[{number}]` must be a pair of a Bvh and a transform")
            check_type(f"instances[{number}][0]", pair[0], Bvh)
        self._home, self._count = pairs[0][0]._home if pairs else Home(), len(pairs)
        placed = [(bvh._native, matrix("transform", transform)) for bvh, transform in pairs]
        self._native = _native.World(placed, self._home.queue)

    def __repr__(self) -> str:
        return f"<World of {self._count} instances on {self.device}>"

    def intersect(
        self, origins: Any, directions: Any, *, min_distance: Any = 0.0, max_distance: Any = math.inf
    ) -> InstanceHits:
        """As `Bvh.intersect`. Ties go to the lowest instance."""
        rays = self._rays(origins, directions, min_distance, max_distance)
        return InstanceHits(*map(rays.wrap, self._native.intersect(rays.arrays, rays.results)))
