"""Line sets and graphs in the plane, which are kept at z = 0."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy

from any3d._home import numbers, on_host

from .._values import Floats, floats
from ..utility import Vector2fVector, Vector3fVector
from ._base import Doubles, Geometry3D, affine
from ._graph import Graph
from ._lines import LineSet

_G = TypeVar("_G", bound="Geometry2D")


class Geometry2D(Geometry3D):
    def dimension(self) -> int:
        return 2

    def get_min_bound(self) -> Floats:
        return super().get_min_bound()[:2]

    def get_max_bound(self) -> Floats:
        return super().get_max_bound()[:2]

    def get_center(self) -> Floats:
        return super().get_center()[:2]

    def _move_in_plane(self: _G, linear: Doubles, shift: Doubles, center: bool = False) -> _G:
        pivot, matrix = self.get_center() if center else numpy.zeros(2), affine(numpy.eye(3))
        matrix[:2, :2], matrix[:2, 3] = linear, shift + pivot - linear @ pivot
        self._move(matrix, False)
        return self

    def transform(self: _G, transformation: Any) -> _G:
        matrix = numbers("transformation", transformation, 3, 3)
        if matrix[2].tolist() != [0, 0, 1]:
            raise ValueError(f"`transformation` must end in the row 0, 0, 1, not {matrix[2].tolist()}")
        return self._move_in_plane(matrix[:2, :2], matrix[:2, 2])

    def translate(self: _G, translation: Any, relative: bool = True) -> _G:
        shift = numbers("translation", translation, 2) - (0 if relative else self.get_center())
        return self._move_in_plane(numpy.eye(2), shift)

    def scale(self: _G, scale: float, center: bool = True) -> _G:
        return self._move_in_plane(scale * numpy.eye(2), numpy.zeros(2), center)

    def rotate(self: _G, R: Any, center: bool = True) -> _G:
        return self._move_in_plane(numbers("R", R, 2, 2), numpy.zeros(2), center)


class LineSet2D(Geometry2D, LineSet):
    @property  # type: ignore[override]
    def points(self) -> Vector2fVector:
        return Vector2fVector(on_host(self._points)[:, :2])

    @points.setter
    def points(self, points: Any) -> None:
        flat = on_host(Vector2fVector._take("points", points))
        self._points = Vector3fVector._take("points", numpy.pad(flat, ((0, 0), (0, 1))))

    def get_line_coordinate(self, line_index: int) -> tuple[Floats, Floats]:
        start, end = super().get_line_coordinate(line_index)
        return floats(start[:2]), floats(end[:2])


class Graph2D(LineSet2D, Graph):
    pass
