"""The point cloud."""

from __future__ import annotations

import copy
from math import inf, sqrt
from typing import Any

import numpy

from any3d._home import check_type, numbers
from any3d._native import Cloud, Index, Selection, Table

from .._values import Floats, floats
from ..utility import BoolVector, IntVector, ULongVector, Vector3fVector
from ..utility._vectors import Member
from ._base import Doubles, Geometry3D, if_complete, or_empty, turned, uniform
from ._boxes import Box, OrientedBoundingBox
from ._search import KDTreeSearchParam, KDTreeSearchParamKNN, reach
from ._sensed import Sensed


class PointCloud(Geometry3D, Sensed):
    _type = Geometry3D.Type.PointCloud
    points, normals, colors = Member(Vector3fVector), Member(Vector3fVector), Member(Vector3fVector)
    to_points_dlpack, from_points_dlpack = points.to_dlpack(), points.from_dlpack()
    to_normals_dlpack, from_normals_dlpack = normals.to_dlpack(), normals.from_dlpack()
    to_colors_dlpack, from_colors_dlpack = colors.to_dlpack(), colors.from_dlpack()

    def __init__(self, points: Any = None) -> None:
        self._points = self._normals = self._colors = Vector3fVector._empty()
        if isinstance(points, PointCloud):
            self._assign(points)
        elif points is not None:
            self.points = points

    def _native(self) -> Cloud:
        points = self._points
        return Cloud(points, if_complete(self._normals, points), if_complete(self._colors, points))

    def _become(self, cloud: Cloud) -> PointCloud:
        self._points, self._normals = cloud.points, or_empty(cloud.normals)
        self._colors = or_empty(cloud.colors)
        return self

    def _selected(self, selection: Selection, invert: bool = False) -> PointCloud:
        return PointCloud()._become(self._native().select(selection.inverted() if invert else selection))

    def _positions(self) -> Table:
        return self._points

    def _move(self, matrix: Doubles, turns_normals: bool) -> None:
        self._points = Cloud(self._points).transformed(matrix.tolist()).points
        if turns_normals:
            self._normals = turned(self._normals, matrix)

    @staticmethod
    def create_from_occupancygrid(occgrid: Any) -> PointCloud:
        """The centres of the occupied voxels, in blue."""
        from ._dense import OccupancyGrid

        check_type("occgrid", occgrid, OccupancyGrid)
        return PointCloud()._become(occgrid._occupied().centers().with_precision(False).painted((0, 0, 1)))

    def __repr__(self) -> str:
        return f"geometry::PointCloud with {len(self._points)} points."

    def __add__(self, other: PointCloud) -> PointCloud:
        return copy.copy(self).__iadd__(other)

    def __iadd__(self, other: PointCloud) -> PointCloud:
        if not isinstance(other, PointCloud):
            return NotImplemented
        return self._become(self._native().merged(other._native()))

    def has_points(self) -> bool:
        return len(self._points) > 0

    def has_normals(self) -> bool:
        return len(self._normals) == len(self._points) > 0

    def has_colors(self) -> bool:
        return len(self._colors) == len(self._points) > 0

    def normalize_normals(self) -> PointCloud:
        self._normals = turned(self._normals, numpy.eye(4))
        return self

    def paint_uniform_color(self, color: Any) -> PointCloud:
        self._colors = uniform(color, self._points)
        return self

    def get_oriented_bounding_box(self) -> OrientedBoundingBox:
        return OrientedBoundingBox._around(Cloud(self._points))

    def select_by_index(self, indices: ULongVector | Any, invert: bool = False) -> PointCloud:
        table = ULongVector._take("indices", indices)
        return self._selected(Selection.from_indices(table, len(self._points)), invert)

    def select_by_mask(self, mask: BoolVector, invert: bool = False) -> PointCloud:
        return self._selected(Selection.from_mask(BoolVector._take("mask", mask)), invert)

    def crop(self, bounding_box: Box) -> PointCloud:
        check_type("bounding_box", bounding_box, Box)
        return self._selected(bounding_box._inside(Cloud(self._points)))

    def pass_through_filter(self, axis_no: int, min_bound: float, max_bound: float) -> PointCloud:
        if axis_no not in (0, 1, 2):
            raise ValueError(f"`axis_no` must be 0, 1 or 2, not {axis_no}")
        low, high = [-inf] * 3, [inf] * 3
        # Rounded as the points were, so that one on a bound is kept.
        low[axis_no], high[axis_no] = floats([min_bound, max_bound]).tolist()
        return self._selected(Cloud(self._points).inside(low, high))

    def voxel_down_sample(self, voxel_size: float) -> PointCloud:
        return PointCloud()._become(self._native().voxel_down_sample(voxel_size))

    def uniform_down_sample(self, every_k_points: int) -> PointCloud:
        return self._selected(Cloud(self._points).every(every_k_points))

    def gaussian_filter(
        self, search_radius: float, sigma2: float, num_max_search_points: int = 50
    ) -> PointCloud:
        if not sigma2 > 0:
            raise ValueError(f"`sigma2` must be positive, not {sigma2}")
        index = Index(self._native())
        return PointCloud()._become(
            index.gaussian_filtered((num_max_search_points, search_radius), sqrt(sigma2))
        )

    def remove_none_finite_points(self, remove_nan: bool = True, remove_infinite: bool = True) -> PointCloud:
        """Changes the cloud in place, unlike the other filters."""
        cloud = self._native()
        kept = cloud.finite(bool(remove_nan), bool(remove_infinite))
        return self if len(kept) == len(cloud) else self._become(cloud.select(kept))

    def remove_radius_outlier(self, nb_points: int, radius: float) -> tuple[PointCloud, ULongVector]:
        kept = Index(Cloud(self._points)).radius_inliers(nb_points, radius)
        return self._selected(kept), ULongVector._of(kept.indices)

    def remove_statistical_outlier(
        self, nb_neighbors: int, std_ratio: float
    ) -> tuple[PointCloud, ULongVector]:
        """It compares means of squared distances, as cupoch does."""
        kept = Index(Cloud(self._points)).statistical_inliers(nb_neighbors, std_ratio, True)
        return self._selected(kept), ULongVector._of(kept.indices)

    def estimate_normals(self, search_param: KDTreeSearchParam | None = None) -> bool:
        self._normals = Index(self._native()).normals(reach(search_param or KDTreeSearchParamKNN()))
        return True

    def orient_normals_to_align_with_direction(self, orientation_reference: Any = (0.0, 0.0, 1.0)) -> bool:
        """Returns whether there are normals."""
        direction = numbers("orientation_reference", orientation_reference, 3).tolist()
        if self.has_normals():
            self._normals = or_empty(self._native().with_normals_along(direction).normals)
        return self.has_normals()

    def cluster_dbscan(
        self, eps: float, min_points: int, print_progress: bool = False, max_edges: int = 100
    ) -> IntVector:
        """Each point's cluster, or -1. All neighbours count, whatever `max_edges` is."""
        # Unlike Open3D, cupoch does not count a point among its own neighbours.
        return IntVector._of(Index(Cloud(self._points)).dbscan(eps, min_points + 1)[0])

    def segment_plane(
        self, distance_threshold: float, ransac_n: int, num_iterations: int
    ) -> tuple[Floats, ULongVector]:
        """The plane's equation and its inliers, or zeros and none. Each trial is through three points."""
        if ransac_n < 3:
            raise ValueError(f"`ransac_n` must be at least 3, not {ransac_n}")
        found = Cloud(self._points).segment_plane(distance_threshold, num_iterations, 0)
        if found is None:
            return floats([0, 0, 0, 0]), ULongVector()
        return floats(found[0]), ULongVector._of(found[1].indices)
