"""The grids that store every voxel of a cube."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy

from any3d._home import check_type, on_host
from any3d._native import Cloud, Distances, Occupancy, Voxels
from any3d.voxel import Region, SensorModel
from any3d.voxel._region import extent

from .._device import home
from .._values import Copyable, Floats, floats
from ..utility import FloatVector, OccupancyVoxelVector, Vector3fVector
from ._base import Geometry3D
from ._cloud import PointCloud
from ._voxels import OnLattice, VoxelGrid, listed

_D = TypeVar("_D", bound="DenseGrid")
_Extent = tuple[list[float], float, tuple[int, int, int]]


class DenseGrid(OnLattice):
    """A cube about its origin. It takes its memory at its first use."""

    def __init__(self, voxel_size: Any = 0.05, resolution: int = 512, origin: Any = (0, 0, 0)) -> None:
        self._forget()
        if isinstance(voxel_size, type(self)):
            self._assign(voxel_size)
        else:
            self.voxel_size, self.resolution, self.origin = float(voxel_size), resolution, origin

    def _forget(self) -> None:
        raise NotImplementedError

    def _extent(self) -> _Extent:
        return extent(Region.centered(self.resolution, self.voxel_size, self.origin))

    def clear(self: _D) -> _D:
        self._forget()
        return self

    def reconstruct(self: _D, voxel_size: float, resolution: int) -> _D:
        self.voxel_size, self.resolution = voxel_size, resolution
        return self.clear()

    def get_center(self) -> Floats:
        return floats(self.origin)


class OccupancyGrid(DenseGrid):
    _type = Geometry3D.Type.OccupancyGrid
    prob_hit_log, prob_miss_log = SensorModel.hit, SensorModel.miss
    clamping_thres_min, clamping_thres_max = SensorModel.min, SensorModel.max
    occ_prob_thres_log, visualize_free_area = SensorModel.threshold, True

    def _forget(self) -> None:
        self._stored: tuple[_Extent, Occupancy] | None = None

    def _assign(self, other: Copyable) -> None:
        super()._assign(other)
        if self._stored is not None:
            self._stored = self._stored[0], self._stored[1].copy()

    def _native(self) -> Occupancy:
        """The grid as its members now describe it."""
        wanted = self._extent()
        if self._stored is None or self._stored[0][2] != wanted[2]:
            self._stored = wanted, Occupancy(home().queue, wanted)
        elif self._stored[0] != wanted:
            self._stored = wanted, Occupancy.from_log_odds(wanted, self._stored[1].log_odds())
        grid, limits = self._stored[1], (self.clamping_thres_min, self.clamping_thres_max)
        grid.set_model((self.prob_hit_log, self.prob_miss_log, *limits, self.occ_prob_thres_log))
        return grid

    def _occupied(self) -> Voxels:
        return self._native().voxels("occupied")[0]

    def _bounds(self) -> Floats:
        """Around the voxels that are known."""
        return floats(self._native().voxels(None)[0].bounds() or [self.origin, self.origin])

    @property
    def voxels(self) -> OccupancyVoxelVector:
        """Those that are free or occupied."""
        made = OccupancyVoxelVector()
        if self._stored is not None:
            voxels, log_odds = self._native().voxels(None)
            made._cells, made._log_odds = voxels.cells, log_odds
        return made

    def __repr__(self) -> str:
        return f"geometry::OccupancyGrid with {len(self.voxels)} voxels."

    def is_empty(self) -> bool:
        return len(self.voxels) == 0

    def insert(self, pointcloud: PointCloud, viewpoint: Any, max_range: float = -1.0) -> OccupancyGrid:
        check_type("pointcloud", pointcloud, PointCloud)
        reach = None if max_range < 0 else max_range
        self._native().insert(Cloud(pointcloud._points), listed("viewpoint", viewpoint), reach)
        return self

    def set_free_area(self, min_bound: Any, max_bound: Any) -> OccupancyGrid:
        self._native().insert_free_box(listed("min_bound", min_bound), listed("max_bound", max_bound))
        return self

    @staticmethod
    def create_from_voxel_grid(input: VoxelGrid) -> OccupancyGrid:
        """A grid about the other's origin, with one hit in each of its voxels."""
        check_type("input", input, VoxelGrid)
        made = OccupancyGrid(input.voxel_size, origin=input.origin)
        cells = on_host(input._voxels.cells) + made.resolution // 2
        inside = cells[((cells >= 0) & (cells < made.resolution)).all(axis=1)]
        log_odds = numpy.full((made.resolution,) * 3, numpy.nan, numpy.float32)
        log_odds[tuple(inside.T)] = made.prob_hit_log
        values = home().take("log_odds", log_odds, "float32")
        made._stored = made._extent(), Occupancy.from_log_odds(made._extent(), values)
        return made


class DistanceVoxel(Copyable):
    def __init__(self, other: DistanceVoxel | None = None) -> None:
        self.nearest_index, self.distance = numpy.zeros(3, numpy.uint16), 0.0
        if other is not None:
            self._assign(other)

    def __repr__(self) -> str:
        index = tuple(numpy.asarray(self.nearest_index).tolist())
        return f"geometry::DistanceVoxel with nearest_index: {index}, distance: {self.distance}"


class DistanceTransform(DenseGrid):
    def _forget(self) -> None:
        self._stored: tuple[_Extent, Distances] | None = None

    def _bounds(self) -> Floats:
        box = Region.centered(self.resolution, self.voxel_size, self.origin).bounds()
        return floats([box.min, box.max])

    def __repr__(self) -> str:
        return f"geometry::DistanceTransform with {self.resolution} resolution."

    def is_empty(self) -> bool:
        return self._stored is None

    def compute_edt(self, voxelgrid: VoxelGrid) -> DistanceTransform:
        check_type("voxelgrid", voxelgrid, VoxelGrid)
        voxels = voxelgrid._native()
        # In cupoch a voxel's lowest corner decides its cell.
        origin = voxelgrid.origin.astype(float) - 0.499 * voxels.lattice[1]
        voxel_size = voxels.lattice[1] if voxels else self.voxel_size
        sites = voxels.with_lattice((origin.tolist(), voxel_size))
        self._stored = self._extent(), Distances.from_voxels(self._extent(), sites)
        return self

    def get_distances(self, points: Vector3fVector) -> FloatVector:
        """NaN outside the grid."""
        if self._stored is None or self._stored[0] != self._extent():
            raise ValueError("a DistanceTransform that is new or was changed needs `compute_edt` first")
        return FloatVector._of(self._stored[1].distances_at(Cloud(Vector3fVector._take("points", points))))

    def get_distance(self, query: Any) -> float:
        return float(on_host(self.get_distances(Vector3fVector([listed("query", query)]))._table)[0])

    @staticmethod
    def create_from_occupancy_grid(input: OccupancyGrid) -> DistanceTransform:
        check_type("input", input, OccupancyGrid)
        made = DistanceTransform(input.voxel_size, input.resolution, input.origin)
        made._stored = made._extent(), input._native().distances()
        return made
