"""Pinhole cameras."""

from __future__ import annotations

import contextlib
import copy
import enum
from typing import Any

import numpy

from any3d import image
from any3d._home import check_type, matrix
from any3d._native import Raster, inverted

from ._values import Copyable, Small

__all__ = [
    "Kinect2ColorCameraDefault",
    "Kinect2DepthCameraDefault",
    "PinholeCameraIntrinsic",
    "PinholeCameraIntrinsicParameters",
    "PinholeCameraParameters",
    "PrimeSenseDefault",
]


class PinholeCameraIntrinsicParameters(enum.IntEnum):
    PrimeSenseDefault = 0
    Kinect2DepthCameraDefault = 1
    Kinect2ColorCameraDefault = 2


PrimeSenseDefault, Kinect2DepthCameraDefault, Kinect2ColorCameraDefault = PinholeCameraIntrinsicParameters
_KNOWN = image.PRIME_SENSE, image.KINECT2_DEPTH, image.KINECT2_COLOR


class PinholeCameraIntrinsic(Copyable):
    intrinsic_matrix = Small(3, 3)

    def __init__(self, *values: Any, param: Any = None, **named: Any) -> None:
        """Takes nothing, a camera, one of the known ones, or the arguments of `set_intrinsics`."""
        self.width = self.height = -1
        self.intrinsic_matrix = numpy.zeros((3, 3))
        if len(values) == 1 and not named:
            param = values[0]
        if isinstance(param, PinholeCameraIntrinsic):
            self._assign(param)
        elif param is not None:
            self.set_intrinsics(*_KNOWN[PinholeCameraIntrinsicParameters(param)])
        elif values or named:
            self.set_intrinsics(*values, **named)

    def __repr__(self) -> str:
        size = f"width = {self.width} and height = {self.height}"
        return f"camera::PinholeCameraIntrinsic with {size}.\nAccess intrinsics with intrinsic_matrix."

    def set_intrinsics(self, width: int, height: int, fx: float, fy: float, cx: float, cy: float) -> None:
        self.width, self.height = width, height
        self.intrinsic_matrix = [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]

    def get_focal_length(self) -> tuple[float, float]:
        return float(self.intrinsic_matrix[0, 0]), float(self.intrinsic_matrix[1, 1])

    def get_principal_point(self) -> tuple[float, float]:
        return float(self.intrinsic_matrix[0, 2]), float(self.intrinsic_matrix[1, 2])

    def get_skew(self) -> float:
        return float(self.intrinsic_matrix[0, 1])

    def is_valid(self) -> bool:
        return self.width > 0 and self.height > 0


class PinholeCameraParameters(Copyable):
    extrinsic = Small(4, 4)

    def __init__(self, other: PinholeCameraParameters | None = None) -> None:
        self.intrinsic, self.extrinsic = PinholeCameraIntrinsic(), numpy.eye(4)
        if other is not None:
            self._assign(other)

    def _assign(self, other: Copyable) -> None:
        super()._assign(other)
        self._intrinsic = copy.copy(self.intrinsic)

    @property
    def intrinsic(self) -> PinholeCameraIntrinsic:
        return self._intrinsic

    @intrinsic.setter
    def intrinsic(self, intrinsic: PinholeCameraIntrinsic) -> None:
        check_type("intrinsic", intrinsic, PinholeCameraIntrinsic)
        self._intrinsic = copy.copy(intrinsic)

    def __repr__(self) -> str:
        return "camera::PinholeCameraParameters class.\nAccess its data via intrinsic and extrinsic."


def _lens(intrinsic: PinholeCameraIntrinsic, sized_like: Raster | None = None) -> image.Intrinsics:
    """any3d's camera. Most of cupoch's calls ignore its size, so it can take that of an image."""
    check_type("intrinsic", intrinsic, PinholeCameraIntrinsic)
    height, width = (
        (intrinsic.height, intrinsic.width) if sized_like is None else sized_like.samples.shape[:2]
    )
    (fx, _, cx), (_, fy, cy), _ = intrinsic.intrinsic_matrix.tolist()
    return image.Intrinsics(width, height, fx, fy, cx, cy)


def _pose(extrinsic: Any) -> list[list[float]]:
    """From the camera to the world."""
    if isinstance(extrinsic, numpy.ndarray) and extrinsic.shape == (4, 4):
        # The general checks would be a good part of a GPU's time for a frame, so they only name a fault.
        with contextlib.suppress(TypeError, ValueError):
            return inverted(extrinsic.tolist())
    return inverted(matrix("extrinsic", extrinsic))
