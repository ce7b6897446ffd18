"""Neighbour search, one query at a time."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import Any, TypeAlias

from any3d._home import check_type, numbers, on_host
from any3d._native import Cloud, Index

from ..utility import HostFloatVector, HostIntVector, Vector3fVector
from ._base import Geometry3D

_Found: TypeAlias = tuple[int, Any, Any]


class KDTreeSearchParam:
    class Type(enum.IntEnum):
        KNNSearch = 0
        RadiusSearch = 1

    KNNSearch, RadiusSearch = Type

    def get_search_type(self) -> Type:
        return self.RadiusSearch if isinstance(self, KDTreeSearchParamRadius) else self.KNNSearch


@dataclass
class KDTreeSearchParamKNN(KDTreeSearchParam):
    knn: int = 30

    def __repr__(self) -> str:
        return f"geometry::KDTreeSearchParamKNN with knn = {self.knn}"


@dataclass
class KDTreeSearchParamRadius(KDTreeSearchParam):
    radius: float
    max_nn: int

    def __repr__(self) -> str:
        return f"geometry::KDTreeSearchParamRadius with radius = {self.radius:f} and max_nn = {self.max_nn}"


def reach(search_param: KDTreeSearchParam) -> tuple[int, float | None]:
    """The most neighbours, and their greatest distance."""
    if isinstance(search_param, KDTreeSearchParamKNN):
        return search_param.knn, None
    if isinstance(search_param, KDTreeSearchParamRadius):
        return search_param.max_nn, search_param.radius
    raise TypeError(f"`search_param` must be a KDTreeSearchParam, not {type(search_param).__name__}")


class KDTreeFlann:
    """A search gives the number of neighbours, their indices and their squared distances."""

    def __init__(self, geometry: Geometry3D | None = None) -> None:
        self._index: Index | None = None
        if geometry is not None:
            self.set_geometry(geometry)

    def set_geometry(self, geometry: Geometry3D) -> bool:
        check_type("geometry", geometry, Geometry3D)
        points = geometry._positions()
        self._index, self._count = Index(Cloud(points)) if points else None, len(points)
        return self._index is not None

    def search_vector_3f(self, query: Any, search_param: KDTreeSearchParam) -> _Found:
        if self._index is None:
            raise RuntimeError("the KDTreeFlann has no points to search")
        (most, radius), queries = reach(search_param), Vector3fVector([numbers("query", query, 3)])
        rows = self._index.nearest(Cloud(queries._table), min(most, self._count), radius)
        indices, squares, count = (on_host(table)[0] for table in rows)
        return int(count), HostIntVector._of(indices[:count]), HostFloatVector._of(squares[:count])

    def search_knn_vector_3f(self, query: Any, knn: int) -> _Found:
        return self.search_vector_3f(query, KDTreeSearchParamKNN(knn))

    def search_radius_vector_3f(self, query: Any, radius: float, max_nn: int) -> _Found:
        return self.search_vector_3f(query, KDTreeSearchParamRadius(radius, max_nn))
