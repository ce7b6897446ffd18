"""Which parts of two things collide."""

from __future__ import annotations

import enum
from typing import Any

import numpy

from any3d._home import on_host
from any3d._native import Bodies, Voxels

from .._device import home
from .._values import Copyable
from ..geometry import LineSet, OccupancyGrid, VoxelGrid
from ..utility import ULongVector, Vector2iVector
from ..utility._vectors import Member
from ._primitives import solid

_NAMES = ("voxelgrid1", "voxelgrid2", "voxelgrid", "lineset", "linset", "occgrid", "primitives")


class CollitionResult(Copyable):
    class Type(enum.IntEnum):
        Unspecified = 0
        Primitives = 1
        VoxelGrid = 2
        OccupancyGrid = 3
        LineSet = 4

    Unspecified, Primitives, VoxelGrid, OccupancyGrid, LineSet = Type
    collision_index_pairs = Member(Vector2iVector)

    def __init__(self, other: CollitionResult | None = None) -> None:
        self.first = self.second = self.Type.Unspecified
        self._collision_index_pairs = Vector2iVector._empty()
        if other is not None:
            self._assign(other)

    def __repr__(self) -> str:
        return f"collision::CollisionResult with {len(self._collision_index_pairs)} collisions."

    def is_collided(self) -> bool:
        return len(self._collision_index_pairs) > 0

    def get_first_collision_indices(self) -> ULongVector:
        return ULongVector(on_host(self._collision_index_pairs)[:, 0])

    def get_second_collision_indices(self) -> ULongVector:
        return ULongVector(on_host(self._collision_index_pairs)[:, 1])


class Collider:
    """The bodies of an argument, as it is now."""

    def __init__(self, name: str, geometry: Any) -> None:
        kinds = CollitionResult.Type
        self._occupied: tuple[Voxels, int] | None = None
        if isinstance(geometry, VoxelGrid):
            self.kind, self.bodies = kinds.VoxelGrid, Bodies.from_voxels(geometry._native())
        elif isinstance(geometry, OccupancyGrid):
            self._occupied = geometry._occupied(), geometry.resolution
            self.kind, self.bodies = kinds.OccupancyGrid, Bodies.from_voxels(self._occupied[0])
        elif isinstance(geometry, LineSet):
            self.kind, self.bodies = kinds.LineSet, Bodies.from_lines(geometry._native())
        elif isinstance(geometry, list | tuple):
            solids = [solid(primitive) for primitive in geometry]
            self.kind, self.bodies = kinds.Primitives, Bodies.from_solids(home().queue, solids)
        else:
            wanted = "a VoxelGrid, an OccupancyGrid, a LineSet or a list of primitives"
            raise TypeError(f"`{name}` must be {wanted}, not {type(geometry).__name__}")

    def renumber(self, result: CollitionResult, column: int) -> None:
        """cupoch numbers an occupancy grid's voxels among all of them, and not among the occupied."""
        if self._occupied is not None:
            (voxels, side), pairs = self._occupied, on_host(result._collision_index_pairs).copy()
            cells = on_host(voxels.cells)[pairs[:, column]]
            pairs[:, column] = cells @ numpy.array([side * side, side, 1])
            result.collision_index_pairs = pairs


def compute_intersection(*arguments: Any, **named: Any) -> CollitionResult:
    """Takes two things and a `margin` of 0. Those that are passed by name count in the order written."""
    things = [*arguments[:2], *(named.pop(name) for name in list(named) if name in _NAMES)]
    margins = [*arguments[2:], *(named.pop(name) for name in list(named) if name == "margin")]
    if len(things) != 2 or len(margins) > 1 or named:
        raise TypeError("compute_intersection takes two things that can collide, and a `margin`")
    first, second, result = Collider("first", things[0]), Collider("second", things[1]), CollitionResult()
    result.first, result.second = first.kind, second.kind
    result._collision_index_pairs = first.bodies.collisions(second.bodies, margins[0] if margins else 0.0)
    first.renumber(result, 0)
    second.renumber(result, 1)
    return result
