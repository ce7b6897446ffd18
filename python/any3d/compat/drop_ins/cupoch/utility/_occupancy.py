"""The voxels of an occupancy grid."""

from __future__ import annotations

from math import nan
from typing import Any

import numpy

from any3d._home import on_host

from .._values import Copyable, Small
from ._vectors import FloatVector, Vector3iVector


class OccupancyVoxel(Copyable):
    color = Small(3)

    def __init__(self, grid_index: Any = (0, 0, 0), prob_log: float = nan, color: Any = (0, 0, 1)) -> None:
        if isinstance(grid_index, OccupancyVoxel):
            self._assign(grid_index)
        else:
            self.grid_index, self.prob_log, self.color = numpy.array(grid_index, numpy.int32), prob_log, color

    def __repr__(self) -> str:
        index, color = tuple(self.grid_index.tolist()), tuple(self.color.tolist())
        return f"geometry::OccupancyVoxel with grid_index: {index}, prob_log: {self.prob_log}, color: {color}"


class OccupancyVoxelVector(Copyable):
    def __init__(self) -> None:
        self._cells, self._log_odds = Vector3iVector._empty(), FloatVector._empty()

    def __len__(self) -> int:
        return len(self._cells)

    def cpu(self) -> list[OccupancyVoxel]:
        """A copy on the host."""
        return list(map(OccupancyVoxel, on_host(self._cells), on_host(self._log_odds).tolist()))
