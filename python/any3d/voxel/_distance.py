"""The exact Euclidean distance transform."""

from __future__ import annotations

from typing import Any

from any3d._home import Home, Resident, check_type
from any3d._native import Distances
from any3d.cloud import PointCloud
from any3d.cloud._cloud import as_cloud
from any3d.voxel._grid import VoxelGrid
from any3d.voxel._occupancy import OccupancyGrid
from any3d.voxel._region import Region, extent


class DistanceField(Resident[Distances]):
    """For each voxel of a region, the nearest of some voxels, the sites. It never changes.

    Distances are exact, and between centres. Ties go to the lowest index.
    """

    def __init__(
        self, sites: Any, voxel_size: float = 1.0, origin: Any = (0, 0, 0), *, device: Any = None
    ) -> None:
        """Computes the field of a mask.

        Args:
            sites: (X, Y, Z), which is not zero at the sites. SciPy's transform takes the inverse.
            voxel_size: The side of a cube.
            origin: The lowest corner of the cell (0, 0, 0).
            device: Where it lives, as for a `PointCloud`.
        """
        self._home = home = Home("sites", sites, device)
        mask = home.flags("sites", sites)
        if len(mask.shape) != 3:
            raise ValueError(f"`sites` must have the shape (X, Y, Z), not {mask.shape}")
        self._region = Region(mask.shape, voxel_size, origin)
        self._native = Distances.from_mask(extent(self._region), mask)

    @staticmethod
    def _over(region: Region, distances: Distances, home: Home) -> DistanceField:
        made = DistanceField._of(distances, home)
        made._region = region
        return made

    @staticmethod
    def from_cloud(cloud: PointCloud | Any, region: Region) -> DistanceField:
        """The field of the region's voxels that hold a point."""
        cloud = as_cloud("cloud", cloud)
        return DistanceField._over(region, Distances.from_cloud(extent(region), cloud._native), cloud._home)

    @staticmethod
    def from_voxels(voxels: VoxelGrid, region: Region) -> DistanceField:
        """The field of the region's voxels that hold the centre of one of a grid's, which are as large."""
        check_type("voxels", voxels, VoxelGrid)
        distances = Distances.from_voxels(extent(region), voxels._native)
        return DistanceField._over(region, distances, voxels._home)

    @staticmethod
    def from_occupancy(grid: OccupancyGrid) -> DistanceField:
        """The field of the voxels that are occupied now, over the grid's region."""
        check_type("grid", grid, OccupancyGrid)
        return DistanceField._over(grid.region, grid._native.distances(), grid._home)

    def __repr__(self) -> str:
        return f"<DistanceField of {self._region.shape} voxels on {self.device}>"

    @property
    def region(self) -> Region:
        """Its voxels."""
        return self._region

    @property
    def distances(self) -> Any:
        """(X, Y, Z) float32, which are infinite with no sites."""
        return self._home.give(self._native.distances())

    @property
    def squared_distances(self) -> Any:
        """(X, Y, Z) int32: their exact squares in voxels, or -1 with no sites."""
        return self._home.give(self._native.squared_distances())

    @property
    def nearest(self) -> Any:
        """(X, Y, Z) int32: each voxel's site, as `numpy.unravel_index` takes it, or -1 with no sites."""
        return self._home.give(self._native.nearest)

    def distances_at(self, points: PointCloud | Any) -> Any:
        """(N,) float32: the distance of the voxel that holds each point, or NaN outside the region."""
        return self._home.give(self._native.distances_at(as_cloud("points", points, self._home)._native))

    def nearest_at(self, points: PointCloud | Any) -> Any:
        """(N,) int32: the site of the voxel that holds each point, or -1 outside the region."""
        return self._home.give(self._native.nearest_at(as_cloud("points", points, self._home)._native))
