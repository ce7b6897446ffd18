"""The motion between two RGB-D frames."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy

from any3d._home import check_type, matrix, numbers
from any3d._native import Alignment
from any3d.tracking import Odometry

from ._values import Copyable, Floats, Small, floats
from .camera import PinholeCameraIntrinsic, _lens
from .geometry._image import RGBDImage, frame_of

__all__ = [
    "OdometryOption",
    "RGBDOdometryJacobian",
    "RGBDOdometryJacobianFromColorTerm",
    "RGBDOdometryJacobianFromHybridTerm",
    "compute_rgbd_odometry",
    "compute_weighted_rgbd_odometry",
]


class OdometryOption(Copyable):
    inv_sigma_mat_diag = Small(6)

    def __init__(
        self,
        iteration_number_per_pyramid_level: Sequence[int] = (20, 10, 5),
        max_depth_diff: float = 0.03,
        min_depth: float = 0.0,
        max_depth: float = 4.0,
    ) -> None:
        self.iteration_number_per_pyramid_level = list(iteration_number_per_pyramid_level)
        self.max_depth_diff, self.min_depth, self.max_depth = max_depth_diff, min_depth, max_depth
        self.nu, self.sigma2_init, self.inv_sigma_mat_diag = 5.0, 1.0, numpy.zeros(6)

    def __repr__(self) -> str:
        members = (f"{name} = {value}" for name, value in vars(self).items())
        return "\n".join(["odometry::OdometryOption class.", *members])


class RGBDOdometryJacobian(Copyable):
    _term: ClassVar[Literal["color", "hybrid"]]

    def __repr__(self) -> str:
        return type(self).__name__


class RGBDOdometryJacobianFromColorTerm(RGBDOdometryJacobian):
    _term = "color"


class RGBDOdometryJacobianFromHybridTerm(RGBDOdometryJacobian):
    _term = "hybrid"


def _odometry(jacobian: RGBDOdometryJacobian | None, option: OdometryOption) -> Odometry:
    jacobian = jacobian or RGBDOdometryJacobianFromHybridTerm()
    check_type("jacobian", jacobian, RGBDOdometryJacobian)
    check_type("option", option, OdometryOption)
    return Odometry(
        term=jacobian._term,
        iterations=option.iteration_number_per_pyramid_level,
        max_depth_difference=option.max_depth_diff,
        depth_range=(option.min_depth, option.max_depth),
    )


def _align(
    source: RGBDImage, target: RGBDImage, intrinsic: PinholeCameraIntrinsic, start: Any, odometry: Odometry
) -> tuple[bool, Floats, Floats, Floats]:
    frames = frame_of("rgbd_source", source), frame_of("rgbd_target", target)
    found = Alignment(*frames, _lens(intrinsic, frames[0].depth), matrix("odo_init", start), odometry)
    if found.status != "tracked":
        return False, floats(numpy.eye(4)), floats(numpy.zeros(6)), floats(numpy.eye(6))
    return True, floats(found.transform), floats(found.twist), floats(found.information)


def compute_rgbd_odometry(
    rgbd_source: RGBDImage,
    rgbd_target: RGBDImage,
    pinhole_camera_intrinsic: PinholeCameraIntrinsic,
    odo_init: Any = None,
    jacobian: RGBDOdometryJacobian | None = None,
    option: OdometryOption | None = None,
) -> tuple[bool, Floats, Floats]:
    """Whether it worked, the motion from the source's camera to the target's, and the information matrix."""
    odometry = _odometry(jacobian, option or OdometryOption())
    found = _align(rgbd_source, rgbd_target, pinhole_camera_intrinsic, odo_init, odometry)
    return found[0], found[1], found[3]


def compute_weighted_rgbd_odometry(
    rgbd_source: RGBDImage,
    rgbd_target: RGBDImage,
    pinhole_camera_intrinsic: PinholeCameraIntrinsic,
    odo_init: Any = None,
    prev_twist: Any = (0, 0, 0, 0, 0, 0),
    jacobian: RGBDOdometryJacobian | None = None,
    option: OdometryOption | None = None,
) -> tuple[bool, Floats, Floats, Floats]:
    """The same with robust weights and a prior, and with the twist before the information matrix."""
    option = option or OdometryOption()
    odometry = replace(
        _odometry(jacobian, option),
        nu=option.nu,
        initial_variance=option.sigma2_init,
        prior_twist=numbers("prev_twist", prev_twist, 6).tolist(),
        prior_weights=option.inv_sigma_mat_diag.tolist(),
    )
    return _align(rgbd_source, rgbd_target, pinhole_camera_intrinsic, odo_init, odometry)
