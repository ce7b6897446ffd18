"""Voxel grids, occupancy grids, distance fields and collisions, with the same results on every device.

>>> from any3d.voxel import Bodies, Sphere, VoxelGrid
>>> wall = VoxelGrid([[0, 0, 0], [0, 1, 0], [0, 5, 0]], voxel_size=1)
>>> Bodies(wall).hits(Sphere(1), margin=0.1)
array([ True,  True, False])
"""

from any3d.voxel._bodies import Bodies
from any3d.voxel._distance import DistanceField
from any3d.voxel._grid import VoxelGrid, read, write
from any3d.voxel._occupancy import KnownVoxels, OccupancyGrid, SensorModel, State
from any3d.voxel._primitives import Capsule, Cuboid, Primitive, Sphere
from any3d.voxel._region import Region

__all__ = [
    "Bodies",
    "Capsule",
    "Cuboid",
    "DistanceField",
    "KnownVoxels",
    "OccupancyGrid",
    "Primitive",
    "Region",
    "SensorModel",
    "Sphere",
    "State",
    "VoxelGrid",
    "read",
    "write",
]
