"""Clouds, meshes, line sets, images, voxels, graphs, boxes and neighbour search."""

from ..utility._occupancy import OccupancyVoxel
from . import keypoint
from ._base import Geometry, Geometry3D
from ._boxes import AxisAlignedBoundingBox, OrientedBoundingBox
from ._cloud import PointCloud
from ._dense import DistanceTransform, DistanceVoxel, OccupancyGrid
from ._graph import Graph
from ._image import GeometryNoTrans2D, Image, ImageFilterType, RGBDImage
from ._lines import LineSet
from ._mesh import FilterScope, MeshBase, SimplificationContraction, TriangleMesh
from ._planar import Geometry2D, Graph2D, LineSet2D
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
from ._voxels import DeviceVoxelMap, Voxel, VoxelGrid

All, Color, Normal, Vertex = FilterScope
Average, Quadric = SimplificationContraction
Gaussian3, Gaussian5, Gaussian7, Sobel3dx, Sobel3dy = ImageFilterType

__all__ = [
    "All",
    "Average",
    "AxisAlignedBoundingBox",
    "Color",
    "DeviceVoxelMap",
    "DistanceTransform",
    "DistanceVoxel",
    "FilterScope",
    "Gaussian3",
    "Gaussian5",
    "Gaussian7",
    "Geometry",
    "Geometry2D",
    "Geometry3D",
    "GeometryNoTrans2D",
    "Graph",
    "Graph2D",
    "Image",
    "ImageFilterType",
    "KDTreeFlann",
    "KDTreeSearchParam",
    "KDTreeSearchParamKNN",
    "KDTreeSearchParamRadius",
    "LaserScanBuffer",
    "LineSet",
    "LineSet2D",
    "MeshBase",
    "Normal",
    "OccupancyGrid",
    "OccupancyVoxel",
    "OrientedBoundingBox",
    "PointCloud",
    "Quadric",
    "RGBDImage",
    "SimplificationContraction",
    "Sobel3dx",
    "Sobel3dy",
    "TriangleMesh",
    "Vertex",
    "Voxel",
    "VoxelGrid",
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
