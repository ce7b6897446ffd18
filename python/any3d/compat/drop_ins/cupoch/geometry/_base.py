"""What all geometry has in common."""

from __future__ import annotations

import enum
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy
from numpy.typing import NDArray

from any3d._home import numbers
from any3d._native import Cloud, Table

from .._values import Copyable, Floats, floats
from ..utility import Vector3fVector

if TYPE_CHECKING:
    from ._boxes import AxisAlignedBoundingBox

_G = TypeVar("_G", bound="Geometry3D")
Doubles = NDArray[numpy.float64]


def affine(linear: Any, translation: Any = 0) -> Doubles:
    matrix = numpy.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, translation
    return matrix


def or_empty(vectors: Table | None) -> Table:
    return Vector3fVector._empty() if vectors is None else vectors


def if_complete(vectors: Table, rows: Table) -> Table | None:
    """Members may have any length, and count only with one element for each row."""
    return vectors if len(vectors) == len(rows) > 0 else None


def turned(normals: Table, matrix: Doubles) -> Table:
    """Unit normals after a map."""
    return normals.turned(matrix.tolist()) if normals else normals


def uniform(color: Any, points: Table) -> Table:
    return or_empty(Cloud(points).painted(numbers("color", color, 3).tolist()).colors)


class Geometry(Copyable):
    class Type(enum.IntEnum):
        Unspecified = 0
        PointCloud = 1
        VoxelGrid = 2
        OccupancyGrid = 3
        LineSet = 5
        TriangleMesh = 8
        Image = 9
        RGBDImage = 10

    Unspecified, PointCloud, VoxelGrid, OccupancyGrid, LineSet, TriangleMesh, Image, RGBDImage = Type
    _type: ClassVar[Type] = Type.Unspecified

    def clear(self: Any) -> Any:
        self._assign(type(self)())
        return self

    def is_empty(self) -> bool:
        raise NotImplementedError

    def get_geometry_type(self) -> Type:
        return self._type

    def dimension(self) -> int:
        return 3


class Geometry3D(Geometry):
    """Its moves change it in place, and return it."""

    def _positions(self) -> Table:
        raise TypeError(f"a {type(self).__name__} has no points")

    def _move(self, matrix: Doubles, turns_normals: bool) -> None:
        raise NotImplementedError

    def _bounds(self) -> Floats:
        return floats(Cloud(self._positions()).bounds() or numpy.zeros((2, 3)))

    def is_empty(self) -> bool:
        return len(self._positions()) == 0

    def get_min_bound(self) -> Floats:
        return floats(self._bounds()[0])

    def get_max_bound(self) -> Floats:
        return floats(self._bounds()[1])

    def get_center(self) -> Floats:
        """The mean of the points."""
        spread = Cloud(self._positions()).spread()
        return floats(spread[0] if spread else (0, 0, 0))

    def get_axis_aligned_bounding_box(self) -> AxisAlignedBoundingBox:
        from ._boxes import AxisAlignedBoundingBox

        return AxisAlignedBoundingBox(*self._bounds())

    def transform(self: _G, transformation: Any) -> _G:
        self._move(numbers("transformation", transformation, 4, 4), True)
        return self

    def translate(self: _G, translation: Any, relative: bool = True) -> _G:
        """Moves by the translation, or else moves the centre to it."""
        shift = numbers("translation", translation, 3) - (0 if relative else self.get_center())
        self._move(affine(numpy.eye(3), shift), False)
        return self

    def scale(self: _G, scale: float, center: bool = True) -> _G:
        """Scales about the centre, or else about the origin."""
        self._move(self._about(scale * numpy.eye(3), center), False)
        return self

    def rotate(self: _G, R: Any, center: bool = True) -> _G:
        """Turns about the centre, or else about the origin."""
        self._move(self._about(numbers("R", R, 3, 3), center), True)
        return self

    def _about(self, linear: Doubles, center: bool) -> Doubles:
        pivot = self.get_center() if center else numpy.zeros(3)
        return affine(linear, pivot - linear @ pivot)
