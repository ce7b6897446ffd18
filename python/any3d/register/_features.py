"""Descriptors of the shape around each point, and the search among them."""

from __future__ import annotations

from typing import Any

from any3d import _native
from any3d._home import Home, Resident, check_type
from any3d.cloud import NeighborRows, PointCloud
from any3d.cloud._selection import selected


class Features(Resident[_native.Features]):
    """A row of float32 numbers for each point, on a device. It never changes."""

    __iter__ = None

    def __init__(self, values: Any, *, device: Any = None) -> None:
        """Copies an (N, D) array, to the device that a `PointCloud` would choose."""
        self._home = Home("values", values, device)
        self._native = _native.Features(self._home.take("values", values, "float32"))

    @property
    def values(self) -> Any:
        """A copy of the (N, D) values."""
        return self._home.give(self._native.values)

    @property
    def dimension(self) -> int:
        """The number of values in a row."""
        return self._native.values.shape[1]

    def __len__(self) -> int:
        return len(self._native.values)

    def __getitem__(self, selection: Any) -> Features:
        """Some rows, such as those of keypoints. It takes what a cloud's indexing does."""
        return Features._of(self._native.select(selected(selection, len(self), self._home)), self._home)

    def __repr__(self) -> str:
        return f"<Features of {len(self)} by {self.dimension} on {self.device}>"

    def nearest(self, queries: Features | Any, k: int = 1) -> NeighborRows:
        """Each query's `k` nearest rows by Euclidean distance, exactly."""
        rows = self._native.nearest(as_features("queries", queries, self._home), k)
        return NeighborRows(*map(self._home.give, rows))


def as_features(name: str, values: Any, home: Home) -> _native.Features:
    if isinstance(values, Features):
        return values._native
    return _native.Features(home.take(name, values, "float32"))


def fpfh(cloud: PointCloud, k: int | None = None, radius: float | None = None) -> Features:
    """Each point's fast point feature histogram: 33 values, as Open3D's. The cloud must have normals.

    They come from the `k` nearest points, or those nearer than `radius`, or with both the nearest of those.
    """
    check_type("cloud", cloud, PointCloud)
    return Features._of(_native.Features.fpfh(cloud._index(), (k, radius)), cloud._home)


def shot(cloud: PointCloud, radius: float, k: int | None = None) -> Features:
    """Each point's signature of histograms of orientations: 352 values. The cloud must have normals.

    They come from the points nearer than `radius`, or the `k` nearest of those.
    """
    check_type("cloud", cloud, PointCloud)
    return Features._of(_native.Features.shot(cloud._index(), radius, k), cloud._home)


def match_features(source: Features | Any, target: Features | Any, *, mutual: bool = False) -> Any:
    """(M, 2) int32 pairs of a source row and its nearest target row. With `mutual`, each is the other's."""
    source = source if isinstance(source, Features) else Features(source)
    return source._home.give(source._native.matches(as_features("target", target, source._home), mutual))
