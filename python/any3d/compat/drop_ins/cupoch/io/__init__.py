"""Files and ROS messages."""

from ._files import read_point_cloud, read_triangle_mesh, write_point_cloud, write_triangle_mesh
from ._images import (
    ImageMsgInfo,
    create_from_image_msg,
    create_to_image_msg,
    read_image,
    read_pinhole_camera_intrinsic,
    read_pinhole_camera_parameters,
    write_image,
    write_pinhole_camera_intrinsic,
    write_pinhole_camera_parameters,
)
from ._ros import PointCloud2MsgInfo, PointField, create_from_pointcloud2_msg, create_to_pointcloud2_msg
from ._voxels import read_voxel_grid, write_voxel_grid

__all__ = [
    "ImageMsgInfo",
    "PointCloud2MsgInfo",
    "PointField",
    "create_from_image_msg",
    "create_from_pointcloud2_msg",
    "create_to_image_msg",
    "create_to_pointcloud2_msg",
    "read_image",
    "read_pinhole_camera_intrinsic",
    "read_pinhole_camera_parameters",
    "read_point_cloud",
    "read_triangle_mesh",
    "read_voxel_grid",
    "write_image",
    "write_pinhole_camera_intrinsic",
    "write_pinhole_camera_parameters",
    "write_point_cloud",
    "write_triangle_mesh",
    "write_voxel_grid",
]
