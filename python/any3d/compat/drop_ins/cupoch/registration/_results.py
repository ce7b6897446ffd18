"""What registration gives."""

from __future__ import annotations

from typing import Any

import numpy
from numpy.typing import NDArray

from any3d._home import on_host
from any3d._native import Registration, Table

from .._values import Copyable, Small, floats


class RegistrationResult(Copyable):
    transformation = Small(4, 4)

    def __init__(self, other: RegistrationResult | None = None) -> None:
        vars(self)["transformation"] = numpy.eye(4, dtype=numpy.float32)
        self.fitness = self.inlier_rmse = 0.0
        self._pairs: Table | NDArray[numpy.int32] = numpy.empty((0, 2), numpy.int32)
        if other is not None:
            self._assign(other)

    @staticmethod
    def _of(found: Registration) -> RegistrationResult:
        result = RegistrationResult()
        vars(result)["transformation"] = floats(found.transform)
        result.fitness, result.inlier_rmse, result._pairs = (
            found.fitness,
            found.inlier_rmse,
            found.correspondences,
        )
        return result

    @property
    def correspondence_set(self) -> NDArray[numpy.int32]:
        """(N, 2) indices into the source and the target. They stay on the device until they are asked for."""
        if isinstance(self._pairs, Table):
            matches = on_host(self._pairs)
            sources = numpy.flatnonzero(matches >= 0)
            self._pairs = numpy.stack([sources, matches[sources]], axis=1).astype(numpy.int32)
        return self._pairs

    @correspondence_set.setter
    def correspondence_set(self, pairs: Any) -> None:
        self._pairs = numpy.array(pairs, numpy.int32).reshape(-1, 2)

    def __repr__(self) -> str:
        return (
            f"registration::RegistrationResult with fitness = {self.fitness:f}, "
            f"inlier_rmse = {self.inlier_rmse:f}, "
            f"and correspondence_set size of {len(self.correspondence_set)}"
            "\nAccess transformation to get result."
        )


class FilterRegResult(Copyable):
    transformation = Small(4, 4)

    def __init__(self, other: FilterRegResult | None = None) -> None:
        self.transformation, self.likelihood = numpy.eye(4), 0.0
        if other is not None:
            self._assign(other)

    def __repr__(self) -> str:
        return (
            f"registration::FilterRegResult with likelihood = {self.likelihood:f}"
            "\nAccess transformation to get result."
        )
