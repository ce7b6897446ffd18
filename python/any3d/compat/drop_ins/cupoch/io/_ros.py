"""The bytes of ROS PointCloud2 messages."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy

from any3d._home import on_host
from any3d._native import Contents

from ..geometry import PointCloud
from ._files import vertices

_FLOAT32 = 7
_OFFSETS = {"x": 0, "y": 4, "z": 8, "rgb": 16}


@dataclass
class PointField:
    name: str
    offset: int
    datatype: int
    count: int


@dataclass
class PointCloud2MsgInfo:
    width: int
    height: int
    fields: list[PointField]
    is_bigendian: bool
    point_step: int
    row_step: int
    is_dense: bool = False

    @staticmethod
    def default(size: int, point_step: int = 20) -> PointCloud2MsgInfo:
        """One row of float32 positions, with a packed colour at byte 16."""
        fields = [PointField(name, offset, _FLOAT32, 1) for name, offset in _OFFSETS.items()]
        return PointCloud2MsgInfo(size, 1, fields, False, point_step, point_step * size)

    @staticmethod
    def default_dense(width: int, height: int, point_step: int = 32) -> PointCloud2MsgInfo:
        info = PointCloud2MsgInfo.default(width, point_step)
        info.height, info.is_dense = height, True
        return info


def create_from_pointcloud2_msg(data: Any, info: PointCloud2MsgInfo) -> PointCloud:
    """With `is_dense`, points that are not finite are dropped."""
    fields = [(field.name, field.offset, field.datatype, field.count) for field in info.fields]
    # cupoch ignores `row_step`, so programs may leave it too small.
    row_step = max(info.row_step, info.width * info.point_step)
    layout = info.height, info.width, fields, bool(info.is_bigendian), info.point_step, row_step, False
    cloud = PointCloud()._become(vertices(Contents.from_message(layout, bytes(data))))
    return cloud.remove_none_finite_points() if info.is_dense else cloud


def create_to_pointcloud2_msg(pointcloud: PointCloud) -> tuple[bytes, PointCloud2MsgInfo]:
    """The bytes in the default layout. Points without colours are black."""
    words = numpy.zeros((len(pointcloud._points), 5), "<f4")
    words[:, :3], words[:, 3] = on_host(pointcloud._points), 1
    if pointcloud.has_colors():
        colors = numpy.nan_to_num(on_host(pointcloud._colors)).clip(0, 1)
        words.view(numpy.uint8)[:, 16:19] = numpy.rint(colors[:, ::-1] * 255)
    return words.tobytes(), PointCloud2MsgInfo.default(len(words))
