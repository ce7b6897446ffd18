"""The point cloud's filters, normals and segments."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from any3d import _native
from any3d._home import Home, checked_seed, numbers
from any3d.cloud._boxes import Box, OrientedBox
from any3d.cloud._points import Points
from any3d.cloud._selection import Selection


class Plane(NamedTuple):
    """A plane in a cloud."""

    equation: NDArray[numpy.float64]
    """(a, b, c, d) in ax + by + cz + d = 0, with a unit normal."""
    inliers: Selection


class PointCloud(Points):
    """Points on a device, with normals, colours and other attributes. It never changes.

    A neighbourhood is a point's `k` nearest, or all nearer than `radius`, or with both the `k` nearest of
    those. It holds the point itself. A point that is not finite has no neighbours and is none.
    """

    def _index(self) -> _native.Index:
        return _native.Index(self._native)

    def _chosen(self, selection: _native.Selection) -> Selection:
        return Selection._of(selection, self._home)

    def voxel_down_sample(self, voxel_size: float) -> PointCloud:
        """The mean of the points in each cube, on Open3D's grid. Integer attributes are the first point's."""
        return self._derived(self._native.voxel_down_sample(voxel_size), keeps_grid=False)

    def gaussian_filtered(
        self, sigma: float, k: int | None = None, radius: float | None = None
    ) -> PointCloud:
        """Each point, normal and colour as the mean of its neighbours', by a Gaussian of their distance.

        With neither `k` nor `radius`, the radius is three times `sigma`.
        """
        if not sigma > 0:
            raise ValueError(f"`sigma` must be positive, not {sigma}")
        reach = k, 3 * sigma if k is None and radius is None else radius
        return self._derived(self._index().gaussian_filtered(reach, sigma))

    def with_estimated_normals(self, k: int | None = None, radius: float | None = None) -> PointCloud:
        """The cloud with unit normals, each on the side of the one that it had, or else of +z.

        With neither `k` nor `radius`, they come from the 30 nearest points.
        """
        reach = 30 if k is None and radius is None else k, radius
        return self._derived(self._native.with_normals(self._index().normals(reach)))

    def with_normals_along(self, direction: Any) -> PointCloud:
        """The cloud with each normal on the side of a direction."""
        return self._derived(self._native.with_normals_along(numbers("direction", direction, 3).tolist()))

    def with_normals_toward(self, place: Any) -> PointCloud:
        """The cloud with each normal on the side of a place, such as the sensor's."""
        return self._derived(self._native.with_normals_toward(numbers("place", place, 3).tolist()))

    def with_consistent_normals(self, k: int = 10) -> PointCloud:
        """The cloud with normals that agree among the `k` nearest. Each connected part faces outward."""
        return self._derived(self._native.with_normals(self._index().consistent_normals(k)))

    def every(self, stride: int) -> Selection:
        """Every so many points, from the first."""
        return self._chosen(self._native.every(stride))

    def finite(self) -> Selection:
        """The points with no NaN and no infinite coordinate."""
        return self._chosen(self._native.finite(True, True))

    def inside(self, box: Box | OrientedBox) -> Selection:
        """The points in a box or on its faces. With infinite sides, this is a pass-through filter."""
        if isinstance(box, Box):
            return self._chosen(self._native.inside(box.min.tolist(), box.max.tolist()))
        if isinstance(box, OrientedBox):
            parts = box.center.tolist(), box.rotation.tolist(), box.extent.tolist()
            return self._chosen(self._native.inside_oriented(*parts))
        raise TypeError(f"`box` must be a Box or an OrientedBox, not {type(box).__name__}")

    def farthest_points(self, count: int, start: int = 0) -> Selection:
        """`count` points from `start` on, each the farthest from all before it, in that order."""
        return self._chosen(self._index().farthest_points(count, start))

    def radius_inliers(self, neighbors: int, radius: float) -> Selection:
        """The points that have at least `neighbors` others nearer than `radius`."""
        return self._chosen(self._index().radius_inliers(neighbors, radius))

    def statistical_inliers(self, k: int = 20, std_ratio: float = 2.0, *, squared: bool = False) -> Selection:
        """The points whose mean distance to the `k` nearest is at most `std_ratio` deviations above the mean.

        With `squared`, it is the mean of the squared distances, as in cupoch.
        """
        return self._chosen(self._index().statistical_inliers(k, std_ratio, squared))

    def iss_keypoints(
        self,
        salient_radius: float | None = None,
        non_max_radius: float | None = None,
        *,
        gamma_21: float = 0.975,
        gamma_32: float = 0.975,
        min_neighbors: int = 5,
        max_neighbors: int | None = None,
    ) -> Selection:
        """Intrinsic shape signature keypoints: where the cloud is thickest, and has three distinct axes.

        Args:
            salient_radius: The reach of the points whose spread is measured, by default 6 point spacings.
            non_max_radius: A keypoint is the most salient within this, by default 4 point spacings.
            gamma_21: The second variance must be under this share of the largest.
            gamma_32: The least variance must be under this share of the second.
            min_neighbors: The fewest points that must lie within each radius.
            max_neighbors: Only so many of the nearest count.
        """
        radii, gammas = (salient_radius, non_max_radius), (gamma_21, gamma_32)
        return self._chosen(self._index().iss_keypoints(radii, gammas, min_neighbors, max_neighbors))

    def dbscan(self, eps: float, min_points: int) -> Any:
        """Each point's cluster as (N,) int32, or -1 for noise.

        A core point has `min_points` nearer than `eps`, itself among them.
        """
        return self._home.give(self._index().dbscan(eps, min_points)[0])

    def segment_plane(self, distance: float, *, iterations: int = 1000, seed: int = 0) -> Plane | None:
        """The plane with the most points within `distance`, by RANSAC. There is none if all lie in a line."""
        found = self._native.segment_plane(distance, iterations, checked_seed(seed))
        return None if found is None else Plane(numpy.array(found[0]), self._chosen(found[1]))


def as_cloud(name: str, points: Any, home: Home | None = None) -> PointCloud:
    """The argument if it is a cloud, or else a cloud of that array, at `home` if there is one."""
    if isinstance(points, PointCloud):
        if home is not None and points.device != home.queue.device:
            raise ValueError(f"`{name}` is on {points.device}, but must be on {home.queue.device}: use `to`")
        return points
    home = home or Home(name, points)
    return PointCloud._of(_native.Cloud(home.points(name, points)), home)
