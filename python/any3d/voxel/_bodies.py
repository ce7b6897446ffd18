"""Collisions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from any3d import _native
from any3d._home import Home, Resident, check_type, matrix
from any3d.mesh import LineSet, TriangleMesh
from any3d.voxel._grid import VoxelGrid
from any3d.voxel._occupancy import OccupancyGrid
from any3d.voxel._primitives import Primitive
from any3d.voxel._region import lattice

Geometry: TypeAlias = VoxelGrid | OccupancyGrid | LineSet | TriangleMesh | Primitive | Sequence[Primitive]


class Bodies(Resident[_native.Bodies]):
    """A numbered set of convex bodies on a device, which collides with any other. It never changes.

    It keeps the tree that its first query builds, so keep it for as long as the obstacle stays.
    """

    def __init__(self, geometry: Geometry, *, device: Any = None, like: Any = None) -> None:
        """Makes a body of each voxel, voxel that is occupied now, line, face or primitive.

        `device` and `like` are those of `any3d.cloud.read`, and are for primitives. The rest stay in place.
        """
        is_placed = isinstance(geometry, VoxelGrid | OccupancyGrid | LineSet | TriangleMesh)
        if is_placed and not (device is None and like is None):
            raise TypeError(f"`device` and `like` are for primitives, not for a {type(geometry).__name__}")
        home = getattr(geometry, "_home", None) or Home("like", like, device)
        self._native, self._home = as_bodies("geometry", geometry, home), home

    @staticmethod
    def from_sweeps(
        moves: Iterable[tuple[Primitive, Any]], steps: int = 1, *, device: Any = None, like: Any = None
    ) -> Bodies:
        """The space that each primitive passes on its way to a 4 x 4 pose, as `steps` bodies each.

        With no turn, one step is exact. Else a step is thickened to cover its turn, so nothing is missed.
        """
        home = Home("like", like, device)
        parts = [(_solid(primitive), matrix("destination", pose)) for primitive, pose in moves]
        return Bodies._of(_native.Bodies.from_sweeps(home.queue, parts, steps), home)

    def __len__(self) -> int:
        return len(self._native)

    def __repr__(self) -> str:
        return f"<Bodies: {len(self)} on {self.device}>"

    def hits(self, others: Bodies | Geometry, margin: float = 0.0) -> Any:
        """(N,) bool: whether each of these bodies comes within `margin` of any of the others."""
        return self._home.give(self._native.hits(as_bodies("others", others, self._home), margin))

    def collisions(self, others: Bodies | Geometry, margin: float = 0.0) -> Any:
        """(K, 2) int32: each of these and of the others that come within `margin`, in ascending order."""
        return self._home.give(self._native.collisions(as_bodies("others", others, self._home), margin))

    def to_voxels(self, voxel_size: float, origin: Any = (0, 0, 0)) -> VoxelGrid:
        """The voxels that touch any of the bodies."""
        return VoxelGrid._of(self._native.voxels(lattice(origin, voxel_size)), self._home)


def _solid(primitive: Primitive) -> _native.Solid:
    check_type("primitive", primitive, Primitive)
    return primitive._native


def as_bodies(name: str, geometry: Bodies | Geometry, home: Home) -> _native.Bodies:
    """The bodies of an argument, which must be at `home`. Primitives are put there."""
    if isinstance(geometry, Primitive | list | tuple):
        primitives = [geometry] if isinstance(geometry, Primitive) else geometry
        return _native.Bodies.from_solids(home.queue, [_solid(primitive) for primitive in primitives])
    if not isinstance(geometry, Bodies | VoxelGrid | OccupancyGrid | LineSet | TriangleMesh):
        raise TypeError(
            f"`{name}` must be voxels, lines, a mesh or primitives, not {type(geometry).__name__}"
        )
    if geometry.device != home.queue.device:
        raise ValueError(f"`{name}` is on {geometry.device}, but must be on {home.queue.device}")
    if isinstance(geometry, Bodies):
        return geometry._native
    if isinstance(geometry, LineSet):
        return _native.Bodies.from_lines(geometry._native)
    if isinstance(geometry, TriangleMesh):
        return _native.Bodies.from_mesh(geometry._native)
    if isinstance(geometry, OccupancyGrid):
        return _native.Bodies.from_voxels(geometry._native.voxels("occupied")[0])
    return _native.Bodies.from_voxels(geometry._native)
