"""Point clouds and exact neighbour search, with the same results on every device.

>>> import numpy
>>> from any3d.cloud import PointCloud
>>> floor = PointCloud(numpy.mgrid[:20, :20, :1].reshape(3, -1).T)
>>> floor.voxel_down_sample(2).with_estimated_normals().normals[0]
array([0., 0., 1.], dtype=float32)
"""

from any3d.cloud._boxes import Box, OrientedBox
from any3d.cloud._cloud import Plane, PointCloud
from any3d.cloud._files import from_ros, read, to_ros, write
from any3d.cloud._index import Index, NeighborLists, NeighborRows
from any3d.cloud._selection import Selection

__all__ = [
    "Box",
    "Index",
    "NeighborLists",
    "NeighborRows",
    "OrientedBox",
    "Plane",
    "PointCloud",
    "Selection",
    "from_ros",
    "read",
    "to_ros",
    "write",
]
