"""Clouds, meshes, line sets, their boxes and neighbour search."""

from .. import _absent
from . import keypoint
from ._base import Geometry, Geometry3D
from ._boxes import AxisAlignedBoundingBox, OrientedBoundingBox
from ._cloud import PointCloud
from ._lines import LineSet
from ._mesh import FilterScope, MeshBase, SimplificationContraction, TriangleMesh
from ._rotations import (
    get_rotation_matrix_from_axis_angle,
    get_rotation_matrix_from_quaternion,
    get_rotation_matrix_from_xyz,
    get_rotation_matrix_from_xzy,
    get_rotation_matrix_from_yxz,
    get_rotation_matrix_from_yzx,
    get_rotation_matrix_from_zxy,
    get_rotation_matrix_from_zyx,
)
from ._search import KDTreeFlann, KDTreeSearchParam, KDTreeSearchParamKNN, KDTreeSearchParamRadius

All, Color, Normal, Vertex = FilterScope
Average, Quadric = SimplificationContraction

__all__ = [
    "All",
    "Average",
    "AxisAlignedBoundingBox",
    "Color",
    "FilterScope",
    "Geometry",
    "Geometry3D",
    "KDTreeFlann",
    "KDTreeSearchParam",
    "KDTreeSearchParamKNN",
    "KDTreeSearchParamRadius",
    "LineSet",
    "MeshBase",
    "Normal",
    "OrientedBoundingBox",
    "PointCloud",
    "Quadric",
    "SimplificationContraction",
    "TriangleMesh",
    "Vertex",
    "get_rotation_matrix_from_axis_angle",
    "get_rotation_matrix_from_quaternion",
    "get_rotation_matrix_from_xyz",
    "get_rotation_matrix_from_xzy",
    "get_rotation_matrix_from_yxz",
    "get_rotation_matrix_from_yzx",
    "get_rotation_matrix_from_zxy",
    "get_rotation_matrix_from_zyx",
    "keypoint",
]

__getattr__ = _absent.names(
    __name__,
    """DeviceVoxelMap DistanceTransform DistanceVoxel Geometry2D GeometryNoTrans2D Graph Graph2D Image
    ImageFilterType LaserScanBuffer LineSet2D OccupancyGrid OccupancyVoxel RGBDImage Voxel VoxelGrid""",
)
