"""Fusion of depth images into a truncated signed distance field, with the same results on every device.

>>> import numpy
>>> from any3d.fusion import TsdfVolume
>>> from any3d.image import Intrinsics, Rgbd
>>> camera, volume = Intrinsics(64, 48, 60, 60, 31.5, 23.5), TsdfVolume(0.02, 0.08)
>>> volume.integrate(Rgbd(numpy.full((48, 64), 1.5)), camera).pixels
3072
>>> round(float(volume.ray_cast(camera).depth.samples[24, 32]), 2)
1.5
"""

from __future__ import annotations

from math import inf
from typing import Any, Literal, NamedTuple

import numpy

from any3d._home import Changing, Home, matrix, numbers
from any3d._libraries import library_of
from any3d._native import Tsdf
from any3d.cloud import PointCloud
from any3d.image._camera import Intrinsics, checked
from any3d.image._image import Image
from any3d.image._rgbd import Rgbd, frame_at
from any3d.mesh import TriangleMesh

__all__ = ["Integration", "SurfaceMaps", "TsdfVolume", "Voxels"]


class Integration(NamedTuple):
    """What a frame did to a volume."""

    pixels: int
    """Its pixels with a valid depth."""
    blocks: int
    """The blocks in its view. There are none if it looks past a uniform volume."""
    new_blocks: int


class SurfaceMaps(NamedTuple):
    """The first front of a surface along each pixel's ray."""

    depth: Image
    """Its depth along the camera's axis, or 0 where the ray meets none."""
    points: Image
    """Its x, y and z, or NaN."""
    normals: Image
    """Its unit normal, which points to the free side, or NaN."""
    colors: Image | None = None
    """Its red, green and blue from 0 to 1, or zeros."""


class Voxels(NamedTuple):
    """The values of some voxels. One that no frame has reached has zeros."""

    distances: Any
    """(N,) mean signed distances as a share of the truncation, which are positive in front of surfaces."""
    weights: Any
    """(N,) numbers of frames in each mean."""
    colors: Any
    """(N, 3) mean colours, or None."""


class TsdfVolume(Changing[Tsdf]):
    """A truncated signed distance field on a device. Poses are 4 x 4, from the camera to the world."""

    def __init__(
        self,
        voxel_size: float,
        truncation: float,
        *,
        color: Literal["rgb", "gray"] | None = None,
        resolution: int | tuple[int, int, int] | None = None,
        origin: Any = (0, 0, 0),
        max_depth: float = inf,
        max_weight: float = inf,
        max_blocks: int | None = None,
        device: Any = None,
        like: Any = None,
    ) -> None:
        """An empty volume.

        Args:
            voxel_size: The side of a voxel.
            truncation: How far before and behind a surface distances are kept: three to five voxels.
            color: What a voxel keeps, which each frame must then have.
            resolution: The voxels along each axis of a uniform box, which keeps free space too. Without it,
                the volume has no bounds, and has voxels only near surfaces.
            origin: The lowest corner of the voxel 0, 0, 0.
            max_depth: Greater depths count as none.
            max_weight: The most frames that a voxel's mean counts. A low one follows a changing scene.
            max_blocks: A frame that needs more blocks of 8 x 8 x 8 voxels is refused.
            device: Where it lives. By default that is the GPU of `like`, or else `ANY3D_DEVICE` or the CPU.
            like: Results give arrays of this one's library and place, and else NumPy's.
        """
        if resolution is not None and numpy.shape(resolution) not in ((), (3,)):
            raise ValueError(f"`resolution` must be one number or three, not {resolution}")
        sides = None if resolution is None else numpy.broadcast_to(resolution, 3).tolist()
        corner, limits = numbers("origin", origin, 3).tolist(), (max_depth, max_weight, max_blocks)
        self._home = Home("like", like, device)
        self._native = Tsdf(self._home.queue, voxel_size, truncation, color, corner, sides, *limits)

    def __repr__(self) -> str:
        return f"<TsdfVolume of {self.block_count} blocks on {self.device}>"

    @property
    def block_count(self) -> int:
        """The number of blocks of 8 x 8 x 8 voxels in use."""
        return self._native.block_count

    @property
    def memory_bytes(self) -> int:
        """The device memory that it holds, room for more blocks included."""
        return self._native.memory_bytes

    def clear(self) -> None:
        """Forgets all frames, and frees their memory."""
        self._native.clear()

    def integrate(self, frame: Rgbd, intrinsics: Intrinsics, pose: Any = None) -> Integration | None:
        """Adds a frame. One with no valid depth gives None. After that or an error, the volume is as it was.

        Raises:
            MemoryError: The device is full.
        """
        view = checked(intrinsics), matrix("pose", pose)
        counts = self._native.integrate(frame_at("frame", frame, self._home), *view)
        return None if counts is None else Integration(*counts)

    def extract_mesh(self) -> TriangleMesh:
        """The surface in all cells whose eight voxels were seen, with normals and any colours."""
        return TriangleMesh._of(self._native.extract_mesh(), self._home)

    def extract_cloud(self) -> PointCloud:
        """A point, with its normal and any colour, wherever the sign changes near a surface."""
        return PointCloud._of(self._native.extract_cloud(), self._home)

    def extract_voxel_cloud(self) -> PointCloud:
        """The centres of the voxels near a surface, in greys from black behind it to white in front."""
        return PointCloud._of(self._native.extract_voxel_cloud(), self._home)

    def ray_cast(
        self,
        intrinsics: Intrinsics,
        pose: Any = None,
        *,
        min_depth: float = 0.0,
        max_depth: float = inf,
        colors: bool = True,
        in_camera_frame: bool = False,
    ) -> SurfaceMaps:
        """What a camera would see between two depths. Points and normals are by default in the world."""
        rays = min_depth, max_depth, colors, in_camera_frame
        maps = self._native.ray_cast(checked(intrinsics), matrix("pose", pose), rays)
        return SurfaceMaps(*(Image._of(image, self._home) for image in maps))

    def ray_cast_cloud(
        self, intrinsics: Intrinsics, pose: Any = None, *, min_depth: float = 0.0, max_depth: float = inf
    ) -> PointCloud:
        """The same as a cloud in the world, with a point for each pixel, which is NaN for a miss."""
        rays = min_depth, max_depth, True, False
        cloud = self._native.ray_cast_cloud(checked(intrinsics), matrix("pose", pose), rays)
        return PointCloud._of(cloud, self._home)

    def voxels_at(self, indices: Any) -> Voxels:
        """The values at (N, 3) integers. A voxel's centre is `origin + (index + 0.5) * voxel_size`."""
        stored = library_of("indices", indices).type_name("indices", indices)
        if "int" not in stored and 0 not in numpy.shape(indices):
            raise TypeError(f"`indices` must hold integers, not {stored}")
        values = self._native.voxels_at(self._home.take("indices", indices, "int32", 3))
        return Voxels(*map(self._home.give, values))
