"""Tracking against a fused model."""

from __future__ import annotations

import copy
from math import inf
from typing import Any

import numpy

from any3d._home import check_type, matrix
from any3d._native import Tracker
from any3d.image import Bilateral
from any3d.tracking import Odometry

from ._values import Copyable, Floats, Small, floats
from .camera import PinholeCameraIntrinsic, _lens
from .geometry import PointCloud, RGBDImage, TriangleMesh
from .geometry._image import frame_of
from .integration import RGB8, UniformTSDFVolume
from .registration import ColoredICP, PointToPlane

__all__ = ["KinfuOption", "KinfuPipeline"]


class KinfuOption(Copyable):
    tsdf_origin = Small(3)

    def __init__(self) -> None:
        self.num_pyramid_levels, self.icp_iterations = 4, [20, 20, 20, 20]
        self.diameter, self.sigma_depth, self.sigma_space = 1, 0.1, 5.0
        self.depth_cutoff, self.distance_threshold, self.tf_type = 3.0, 0.5, PointToPlane
        self.tsdf_length, self.tsdf_resolution, self.sdf_trunc = 8.0, 512, 0.05
        self.tsdf_color_type, self.tsdf_origin = RGB8, (0, 0, 0)


def _odometry(option: KinfuOption) -> Odometry:
    levels, steps = option.num_pyramid_levels, list(option.icp_iterations)
    if not 1 <= levels <= len(steps):
        raise ValueError(f"`num_pyramid_levels` is {levels}, but `icp_iterations` has {len(steps)} levels")
    if option.tf_type not in (PointToPlane, ColoredICP):
        raise ValueError(f"`tf_type` must be PointToPlane or ColoredICP, not {option.tf_type!r}")
    return Odometry.for_model(
        term="hybrid" if option.tf_type == ColoredICP else "depth",
        iterations=steps[:levels][::-1],
        max_depth_difference=option.distance_threshold,
        depth_range=(0, option.depth_cutoff if option.depth_cutoff > 0 else inf),
        smoothing=Bilateral(option.diameter, option.sigma_depth, option.sigma_space),
    )


class KinfuPipeline(Copyable):
    def __init__(self, intrinsic: PinholeCameraIntrinsic, option: KinfuOption | None = None) -> None:
        option = option or KinfuOption()
        check_type("option", option, KinfuOption)
        self._camera, self._odometry = _lens(intrinsic), _odometry(option)
        cube = option.tsdf_length, option.tsdf_resolution
        self._model = UniformTSDFVolume(*cube, option.sdf_trunc, option.tsdf_color_type, option.tsdf_origin)
        self._tracker = Tracker(self._model._volume, self._camera, self._odometry)

    def _assign(self, other: Copyable) -> None:
        super()._assign(other)
        pose, self._model = self._tracker.pose, copy.copy(self._model)
        self._tracker = Tracker(self._model._volume, self._camera, self._odometry)
        self._tracker.set_pose(pose)

    @property
    def cur_pose(self) -> Floats:
        """From the camera to the world."""
        return floats(self._tracker.pose)

    @cur_pose.setter
    def cur_pose(self, pose: Any) -> None:
        self._tracker.set_pose(matrix("cur_pose", pose))

    @property
    def model_pyramid(self) -> list[PointCloud]:
        """What the camera sees of the model on each level. The rays are cast when it is asked for."""
        clouds, camera = [], self._camera
        for _ in self._odometry.iterations:
            hits = self._model._volume.ray_cast_cloud(camera, self._tracker.pose, (0, inf, True, False))
            clouds.append(PointCloud()._become(hits).remove_none_finite_points())
            camera = camera.halved()
        return clouds

    def reset(self) -> None:
        self._model.reset()
        self._tracker.set_pose(numpy.eye(4).tolist())

    def process_frame(self, image: RGBDImage) -> bool:
        """Whether the frame was tracked. If not, the pose and the model are as they were."""
        check_type("image", image, RGBDImage)
        if image.depth.is_empty():
            return False
        return bool(self._tracker.track(frame_of("image", image), True).status == "tracked")

    def extract_point_cloud(self) -> PointCloud:
        return self._model.extract_point_cloud()

    def extract_triangle_mesh(self) -> TriangleMesh:
        return self._model.extract_triangle_mesh()
