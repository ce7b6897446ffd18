"""Clouds, meshes, line sets, their boxes and neighbour search."""

from .. import _absent
from . import keypoint
from ._base import Geometry, Geometry3D
from ._boxes import AxisAlignedBoundingBox, OrientedBoundingBox
from ._cloud import PointCloud
from ._image import GeometryNoTrans2D, Image, ImageFilterType, RGBDImage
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
from ._scans import LaserScanBuffer
from ._search import KDTreeFlann, KDTreeSearchParam, KDTreeSearchParamKNN, KDTreeSearchParamRadius

All, Color, Normal, Vertex = FilterScope
Average, Quadric = SimplificationContraction
Gaussian3, Gaussian5, Gaussian7, Sobel3dx, Sobel3dy = ImageFilterType

__all__ = [
    "All",
    "Average",
    "AxisAlignedBoundingBox",
    "Color",
    "FilterScope",
    "Gaussian3",
    "Gaussian5",
    "Gaussian7",
    "Geometry",
    "Geometry3D",
    "GeometryNoTrans2D",
    "Image",
    "ImageFilterType",
    "KDTreeFlann",
    "KDTreeSearchParam",
    "KDTreeSearchParamKNN",
    "KDTreeSearchParamRadius",
    "LaserScanBuffer",
    "LineSet",
    "MeshBase",
    "Normal",
    "OrientedBoundingBox",
    "PointCloud",
    "Quadric",
    "RGBDImage",
    "SimplificationContraction",
    "Sobel3dx",
    "Sobel3dy",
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
    """DeviceVoxelMap DistanceTransform DistanceVoxel Geometry2D Graph Graph2D
    LineSet2D OccupancyGrid OccupancyVoxel Voxel VoxelGrid""",
)
