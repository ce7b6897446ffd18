"""Descriptors of the shape around each point."""

from __future__ import annotations

from typing import ClassVar

import numpy

from any3d._home import on_host
from any3d._native import Features, Index, Table

from .._values import Copyable
from ..geometry import KDTreeSearchParam, PointCloud
from ..geometry._search import reach
from ..utility._host import HostVector
from ..utility._vectors import DeviceVector, Member
from ._icp import native


class HostVector33fVector(HostVector):
    _dtype, _row = "float32", (33,)


class HostVector352fVector(HostVector):
    _dtype, _row = "float32", (352,)


class Vector33fVector(DeviceVector):
    _on_host, _stored = HostVector33fVector, "float32"


class Vector352fVector(DeviceVector):
    _on_host, _stored = HostVector352fVector, "float32"


class Feature(Copyable):
    _vector: ClassVar[type[DeviceVector]]

    def __init__(self, other: Feature | None = None) -> None:
        self._data: Table = self._vector._empty() if other is None else other._data

    def dimension(self) -> int:
        return self._data.shape[1]

    def num(self) -> int:
        return len(self._data)

    def resize(self, n: int) -> None:
        """New rows are zero."""
        kept = on_host(self._data)[:n]
        self._data = self._vector._take("data", numpy.pad(kept, ((0, n - len(kept)), (0, 0))))

    def __repr__(self) -> str:
        return (
            f"registration::Feature class with dimension = {self.dimension()} and num = {self.num()}"
            "\nAccess its data via data member."
        )


class FeatureFPFH(Feature):
    _vector, data = Vector33fVector, Member(Vector33fVector)


class FeatureSHOT(Feature):
    _vector, data = Vector352fVector, Member(Vector352fVector)


def compute_fpfh_feature(input: PointCloud, search_param: KDTreeSearchParam) -> FeatureFPFH:
    feature = FeatureFPFH()
    feature._data = Features.fpfh(Index(native("input", input)), reach(search_param)).values
    return feature


def compute_shot_feature(input: PointCloud, radius: float, search_param: KDTreeSearchParam) -> FeatureSHOT:
    """The neighbours are those of `search_param` that are nearer than `radius`."""
    feature, (most, farthest) = FeatureSHOT(), reach(search_param)
    feature._data = Features.shot(Index(native("input", input)), min(radius, farthest or radius), most).values
    return feature
