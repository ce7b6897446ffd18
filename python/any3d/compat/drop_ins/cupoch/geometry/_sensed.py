"""The clouds that cameras and laser scanners see."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING, Any

from any3d._home import check_type
from any3d._native import Cloud, Frame

from ..camera import PinholeCameraIntrinsic, _lens, _pose
from ._image import Image, RGBDImage, frame_of, pixels_of

if TYPE_CHECKING:
    from ._cloud import PointCloud
    from ._scans import LaserScanBuffer


def _made(cloud: Cloud) -> PointCloud:
    from ._cloud import PointCloud

    return PointCloud()._become(cloud)


class Sensed:
    @staticmethod
    def create_from_depth_image(
        depth: Image,
        intrinsic: PinholeCameraIntrinsic,
        extrinsic: Any = None,
        depth_scale: float = 1000.0,
        depth_trunc: float = 1000.0,
        stride: int = 1,
    ) -> PointCloud:
        """Floats are metres already, and are neither scaled nor cut off."""
        depths = pixels_of("depth", depth)
        if depth.bytes_per_channel < 4:
            depths = depths.to_depth(depth_scale, depth_trunc)
        view = _lens(intrinsic, depths), _pose(extrinsic)
        return _made(Frame(depths, None).to_cloud(*view, stride, inf, False, False))

    @staticmethod
    def create_from_rgbd_image(
        image: RGBDImage,
        intrinsic: PinholeCameraIntrinsic,
        extrinsic: Any = None,
        project_valid_depth_only: bool = True,
        depth_cutoff: float = -1.0,
        compute_normals: bool = False,
    ) -> PointCloud:
        frame, limit = frame_of("image", image), depth_cutoff if depth_cutoff > 0 else inf
        view = _lens(intrinsic, frame.depth), _pose(extrinsic)
        return _made(frame.to_cloud(*view, 1, limit, not project_valid_depth_only, bool(compute_normals)))

    @staticmethod
    def create_from_disparity(
        disp: Image,
        color: Image,
        left_intrinsic: PinholeCameraIntrinsic,
        right_intrinsic: PinholeCameraIntrinsic,
        baseline: float,
    ) -> PointCloud:
        """A point for each pixel, which is NaN where there is no disparity."""
        disparities = pixels_of("disp", disp)
        left, right = _lens(left_intrinsic, disparities), _lens(right_intrinsic, disparities)
        frame = Frame(disparities.disparity_to_depth(left, right, baseline), pixels_of("color", color))
        return _made(frame.to_cloud(left, _pose(None), 1, inf, True, False))

    @staticmethod
    def create_from_laserscanbuffer(scan: LaserScanBuffer, min_range: float, max_range: float) -> PointCloud:
        from ._scans import LaserScanBuffer

        check_type("scan", scan, LaserScanBuffer)
        return _made(scan._scans.within(min_range, max_range).to_cloud(True))
