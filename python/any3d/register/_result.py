"""What a registration takes and gives."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy
from numpy.typing import NDArray

from any3d import _native
from any3d._home import Home
from any3d.cloud._cloud import PointCloud, as_cloud

Method: TypeAlias = Literal["point_to_point", "point_to_plane", "symmetric", "generalized", "colored"]
Loss: TypeAlias = Literal["l2", "l1", "huber", "cauchy", "geman_mcclure", "tukey"]


@dataclass(frozen=True, eq=False)
class Registration:
    """A pose, and how well it fits."""

    transform: NDArray[numpy.float64]
    """The 4 x 4 matrix that takes the source onto the target, on the host."""
    fitness: float
    """The share of the source's points that have a match."""
    inlier_rmse: float
    """The root mean squared distance of the pairs, or zero if there are none."""
    status: Literal["converged", "iteration limit", "no correspondences", "degenerate", "poor fit"]
    """It is degenerate if some motion hardly changes the error, as sliding along a plane does.

    Only `align` looks for a poor fit, in which the surfaces only cross or touch.
    """
    iterations: int
    constraint: float
    """How much the error sees of the motion that it sees least of, from 0 to 1."""
    _matches: _native.Table = field(repr=False)
    _home: Home = field(repr=False)

    @property
    def correspondences(self) -> Any:
        """Each source point's match in the target, or -1, as an int32 array like the source's."""
        return self._home.give(self._matches)


def result(found: _native.Registration, source: PointCloud) -> Registration:
    measures = found.fitness, found.inlier_rmse, found.status, found.iterations, found.constraint
    return Registration(numpy.array(found.transform), *measures, found.correspondences, source._home)


def clouds(source: Any, target: Any) -> tuple[PointCloud, PointCloud]:
    """Both on one device. An array goes to that of the other argument, if that is a cloud."""
    if isinstance(target, PointCloud) and not isinstance(source, PointCloud):
        source = as_cloud("source", source, Home("source", source, target.device))
    source = as_cloud("source", source)
    return source, as_cloud("target", target, source._home)
