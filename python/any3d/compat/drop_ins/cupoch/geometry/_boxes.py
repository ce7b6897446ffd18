"""Bounding boxes."""

from __future__ import annotations

from typing import Any

import numpy

from any3d._native import Cloud, Selection

from .._values import Floats, Small, floats
from ..utility import ULongVector, Vector3fVector
from ._base import Doubles, Geometry3D

_CORNERS = numpy.array(
    [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1), (0, 1, 1), (1, 0, 1), (1, 1, 0)]
)


class Box(Geometry3D):
    color = Small(3)

    def _inside(self, cloud: Cloud) -> Selection:
        raise NotImplementedError

    def volume(self) -> float:
        raise NotImplementedError

    def get_box_points(self) -> list[Floats]:
        raise NotImplementedError

    def is_empty(self) -> bool:
        return self.volume() <= 0

    def get_point_indices_within_bounding_box(self, points: Vector3fVector) -> ULongVector:
        return ULongVector._of(self._inside(Cloud(Vector3fVector._take("points", points))).indices)

    def __repr__(self) -> str:
        return f"geometry::{type(self).__name__}"


class AxisAlignedBoundingBox(Box):
    min_bound, max_bound = Small(3), Small(3)

    def __init__(self, min_bound: Any = (0, 0, 0), max_bound: Any = (0, 0, 0)) -> None:
        if isinstance(min_bound, AxisAlignedBoundingBox):
            self._assign(min_bound)
        else:
            self.min_bound, self.max_bound, self.color = min_bound, max_bound, (0, 0, 0)

    @staticmethod
    def create_from_points(points: Vector3fVector) -> AxisAlignedBoundingBox:
        return AxisAlignedBoundingBox(*Cloud(Vector3fVector._take("points", points)).bounds() or ())

    def _bounds(self) -> Floats:
        return floats([self.min_bound, self.max_bound])

    def _inside(self, cloud: Cloud) -> Selection:
        return cloud.inside(self.min_bound.tolist(), self.max_bound.tolist())

    def _move(self, matrix: Doubles, turns_normals: bool) -> None:
        if turns_normals:
            raise ValueError("an AxisAlignedBoundingBox cannot turn: make an OrientedBoundingBox of it")
        self.min_bound, self.max_bound = self._bounds() @ matrix[:3, :3].T + matrix[:3, 3]

    def get_center(self) -> Floats:
        return floats((self.min_bound + self.max_bound) / 2)

    def get_extent(self) -> Floats:
        return floats(self.max_bound - self.min_bound)

    def get_half_extent(self) -> Floats:
        return floats(self.get_extent() / 2)

    def get_max_extent(self) -> float:
        return float(self.get_extent().max())

    def volume(self) -> float:
        return float(self.get_extent().prod())

    def get_box_points(self) -> list[Floats]:
        return list(numpy.where(_CORNERS, self.max_bound, self.min_bound))

    def get_print_info(self) -> str:
        low, high = (", ".join(f"{value:.4f}" for value in corner) for corner in self._bounds())
        return f"[({low}) - ({high})]"


class OrientedBoundingBox(Box):
    center, R, extent = Small(3), Small(3, 3), Small(3)

    def __init__(self, center: Any = (0, 0, 0), R: Any = None, extent: Any = (0, 0, 0)) -> None:
        if isinstance(center, OrientedBoundingBox):
            self._assign(center)
        else:
            self.center, self.extent, self.color = center, extent, (0, 0, 0)
            self.R = numpy.eye(3) if R is None else R

    @staticmethod
    def create_from_axis_aligned_bounding_box(aabox: AxisAlignedBoundingBox) -> OrientedBoundingBox:
        return OrientedBoundingBox(aabox.get_center(), None, aabox.get_extent())

    @staticmethod
    def _around(cloud: Cloud) -> OrientedBoundingBox:
        box = OrientedBoundingBox(*cloud.oriented_bounds() or ())
        # The outermost points must stay inside, though the box is rounded to float32.
        size = max(abs(box.center).max(), box.extent.max())
        box.extent = box.extent + 8 * numpy.finfo(numpy.float32).eps * size
        return box

    def _bounds(self) -> Floats:
        corners = floats(self.get_box_points())
        return floats([corners.min(axis=0), corners.max(axis=0)])

    def _inside(self, cloud: Cloud) -> Selection:
        return cloud.inside_oriented(self.center.tolist(), self.R.tolist(), self.extent.tolist())

    def _move(self, matrix: Doubles, turns_normals: bool) -> None:
        axes = matrix[:3, :3] @ self.R
        stretch = numpy.linalg.norm(axes, axis=0)
        self.center, self.extent = matrix[:3, :3] @ self.center + matrix[:3, 3], self.extent * stretch
        if turns_normals:
            self.R = axes / stretch

    def get_center(self) -> Floats:
        return floats(self.center)

    def volume(self) -> float:
        return float(self.extent.prod())

    def get_box_points(self) -> list[Floats]:
        return list(floats(self.center + (_CORNERS - 0.5) * self.extent @ self.R.T))
