"""Fusion of RGB-D frames into volumes."""

from __future__ import annotations

import enum
from math import inf
from typing import Any

from any3d._home import numbers
from any3d._native import Tsdf, Voxels

from ._device import home
from ._values import Copyable
from .camera import PinholeCameraIntrinsic, _lens, _pose
from .geometry import PointCloud, RGBDImage, TriangleMesh, VoxelGrid
from .geometry._image import frame_of

__all__ = [
    "RGB8",
    "Gray32",
    "NoColor",
    "ScalableTSDFVolume",
    "TSDFVolume",
    "TSDFVolumeColorType",
    "UniformTSDFVolume",
]


class TSDFVolumeColorType(enum.IntEnum):
    NoColor = 0
    RGB8 = 1
    Gray32 = 2


NoColor, RGB8, Gray32 = TSDFVolumeColorType


class TSDFVolume(Copyable):
    """Its settings cannot change."""

    def __init__(
        self,
        voxel_length: float,
        sdf_trunc: float,
        color_type: TSDFVolumeColorType,
        corner: Any = (0, 0, 0),
        sides: tuple[int, int, int] | None = None,
    ) -> None:
        self._voxel_length, self._sdf_trunc = voxel_length, sdf_trunc
        self._color_type, self._corner = TSDFVolumeColorType(color_type), corner
        color = (None, "rgb", "gray")[self._color_type]
        self._volume = Tsdf(home().queue, voxel_length, sdf_trunc, color, corner, sides)

    def _assign(self, other: Copyable) -> None:
        super()._assign(other)
        self._volume = self._volume.copy()

    def __repr__(self) -> str:
        return f"integration::{type(self).__name__} {'with' if self._color_type else 'without'} color."

    @property
    def voxel_length(self) -> float:
        return self._voxel_length

    @property
    def sdf_trunc(self) -> float:
        return self._sdf_trunc

    @property
    def color_type(self) -> TSDFVolumeColorType:
        return self._color_type

    def reset(self) -> None:
        self._volume.clear()

    def integrate(self, image: RGBDImage, intrinsic: PinholeCameraIntrinsic, extrinsic: Any) -> None:
        self._volume.integrate(frame_of("image", image), _lens(intrinsic), _pose(extrinsic))

    def extract_point_cloud(self) -> PointCloud:
        return PointCloud()._become(self._volume.extract_cloud())

    def extract_triangle_mesh(self) -> TriangleMesh:
        return TriangleMesh()._become(self._volume.extract_mesh())


class UniformTSDFVolume(TSDFVolume):
    """A cube around `origin`. Open3D's has a corner there."""

    def __init__(
        self,
        length: float,
        resolution: int,
        sdf_trunc: float,
        color_type: TSDFVolumeColorType,
        origin: Any = (0, 0, 0),
    ) -> None:
        if resolution < 1:
            raise ValueError(f"`resolution` must be at least 1, not {resolution}")
        self._length, self._resolution, voxel = length, resolution, length / resolution
        corner = numbers("origin", origin, 3) - resolution // 2 * voxel
        super().__init__(voxel, sdf_trunc, color_type, corner.tolist(), (resolution,) * 3)

    @property
    def length(self) -> float:
        return self._length

    @property
    def resolution(self) -> int:
        return self._resolution

    def extract_voxel_point_cloud(self) -> PointCloud:
        return PointCloud()._become(self._volume.extract_voxel_cloud())

    def extract_voxel_grid(self) -> VoxelGrid:
        centres = self._volume.extract_voxel_cloud()
        return VoxelGrid._of(Voxels.from_cloud(centres, self.voxel_length, self._corner))

    def raycast(
        self,
        intrinsic: PinholeCameraIntrinsic,
        extrinsic: Any,
        sdf_trunc: float,
        project_valid_depth_only: bool = True,
    ) -> PointCloud:
        """The steps follow the volume's own truncation, whatever `sdf_trunc` is."""
        hits = self._volume.ray_cast_cloud(_lens(intrinsic), _pose(extrinsic), (0, inf, True, False))
        cloud = PointCloud()._become(hits)
        return cloud.remove_none_finite_points() if project_valid_depth_only else cloud


class ScalableTSDFVolume(TSDFVolume):
    """It grows as needed. Every pixel claims its blocks, whatever `depth_sampling_stride` is."""

    def __init__(
        self,
        voxel_length: float,
        sdf_trunc: float,
        color_type: TSDFVolumeColorType,
        depth_sampling_stride: int = 4,
    ) -> None:
        super().__init__(voxel_length, sdf_trunc, color_type)
