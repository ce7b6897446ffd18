"""A box of voxels."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy
from numpy.typing import NDArray

from any3d._home import check_type, numbers
from any3d._native import fit_region
from any3d.cloud import Box


def lattice(origin: Any, voxel_size: float) -> tuple[list[float], float]:
    return numbers("origin", origin, 3).tolist(), voxel_size


def corners(name: str, box: Box) -> tuple[list[float], list[float]]:
    check_type(name, box, Box)
    return box.min.tolist(), box.max.tolist()


def three_counts(name: str, counts: Sequence[int]) -> tuple[int, int, int]:
    if numpy.shape(counts) != (3,):
        raise ValueError(f"`{name}` must be three integers, not {counts!r}")
    x, y, z = map(operator.index, counts)
    return x, y, z


@dataclass(frozen=True, eq=False, init=False)
class Region:
    """The cells from (0, 0, 0) up to a shape, whose arrays are indexed `[x, y, z]`.

    The cell (i, j, k) starts at `origin + voxel_size * (i, j, k)`.
    """

    shape: tuple[int, int, int]
    voxel_size: float
    origin: NDArray[numpy.float64]

    def __init__(self, shape: Sequence[int], voxel_size: float, origin: Any = (0, 0, 0)) -> None:
        vars(self).update(
            shape=three_counts("shape", shape),
            voxel_size=float(voxel_size),
            origin=numbers("origin", origin, 3),
        )

    @staticmethod
    def centered(resolution: int, voxel_size: float, center: Any = (0, 0, 0)) -> Region:
        """A cube, in which the cell of index `resolution // 2` starts at `center`."""
        origin = numbers("center", center, 3) - resolution // 2 * voxel_size
        return Region((resolution,) * 3, voxel_size, origin)

    @staticmethod
    def within(box: Box, voxel_size: float) -> Region:
        """From the lowest corner of a box, the whole numbers of voxels that are nearest to its sides."""
        return Region(fit_region(*corners("box", box), voxel_size), voxel_size, box.min)

    def bounds(self) -> Box:
        """The space that it takes."""
        return Box(self.origin, self.origin + numpy.multiply(self.shape, self.voxel_size))


def extent(region: Region) -> tuple[list[float], float, tuple[int, int, int]]:
    """A region as the native part takes it."""
    check_type("region", region, Region)
    if max(region.shape) >= 2**63:
        raise ValueError(f"`region` has {region.shape} voxels, which is over the limit")
    return region.origin.tolist(), region.voxel_size, region.shape
