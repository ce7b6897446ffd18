"""Exact neighbour search, for many queries at a time."""

from __future__ import annotations

from typing import Any, NamedTuple

from any3d import _native
from any3d._home import Resident
from any3d.cloud._cloud import PointCloud, as_cloud


class NeighborRows(NamedTuple):
    """The same number of places for each query."""

    indices: Any
    """(Q, k) int32, and -1 in the places that are left."""
    squared_distances: Any
    """(Q, k) float32, and infinity in the places that are left."""
    counts: Any
    """(Q,) int32."""


class NeighborLists(NamedTuple):
    """All queries' neighbours, one list after the other. Query `i` has `starts[i]:starts[i + 1]`."""

    indices: Any
    squared_distances: Any
    starts: Any


class Index(Resident[_native.Index]):
    """A cloud, ready for searches.

    Queries are a cloud, a (Q, 3) array, or None for the indexed points. Neighbours come from the nearest
    on, the lower index wins a tie, and one at exactly the radius is outside it. Results are arrays like those
    of the indexed cloud.
    """

    def __init__(self, cloud: PointCloud | Any, *, device: Any = None) -> None:
        """Indexes a cloud or an (N, 3) array, on its own device or on `device`."""
        self._cloud = cloud.to(device) if isinstance(cloud, PointCloud) else PointCloud(cloud, device=device)
        self._native, self._home = _native.Index(self._cloud._native), self._cloud._home

    @property
    def cloud(self) -> PointCloud:
        """The indexed points."""
        return self._cloud

    def _queries(self, queries: Any) -> _native.Cloud:
        return (self._cloud if queries is None else as_cloud("queries", queries, self._home))._native

    def nearest(self, queries: Any = None, k: int = 1, radius: float | None = None) -> NeighborRows:
        """Each query's `k` nearest points, of those nearer than `radius` if there is one."""
        return NeighborRows(*map(self._home.give, self._native.nearest(self._queries(queries), k, radius)))

    def within(self, queries: Any, radius: float) -> NeighborLists:
        """All points nearer than `radius` to each query, up to 2^31 - 1 in all."""
        return NeighborLists(*map(self._home.give, self._native.within(self._queries(queries), radius)))

    def count_within(self, queries: Any, radius: float) -> Any:
        """The (Q,) int32 numbers of points nearer than `radius`."""
        return self._home.give(self._native.count_within(self._queries(queries), radius))
