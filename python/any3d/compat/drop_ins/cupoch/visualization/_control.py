"""A window's camera."""

from __future__ import annotations

import math
from typing import Any

import numpy

from any3d._home import check_type
from any3d.image import Intrinsics
from any3d.viewer import Viewer, Viewpoint

from ..camera import PinholeCameraIntrinsic, PinholeCameraParameters, _lens, _pose
from ..geometry._base import Doubles, affine
from ..io._files import _warn

_RADIANS_PER_PIXEL = 0.003


def _unit(vector: Doubles) -> Doubles:
    return vector / float(numpy.linalg.norm(vector))


def _numbers(viewpoint: Viewpoint) -> Doubles:
    return numpy.hstack(viewpoint)


class ViewControl:
    """It looks at a point from the side `front`, and shows `zoom` times the scene's extent above that."""

    def __init__(self) -> None:
        self._viewer: Viewer | None = None
        self._size = 0, 0
        self._bounds: Doubles | None = None
        self._reset()

    def __repr__(self) -> str:
        return "ViewControl"

    def _extent(self) -> float:
        return 1.0 if self._bounds is None else float((self._bounds[1] - self._bounds[0]).max()) or 1.0

    def _centre(self) -> Doubles:
        return numpy.zeros(3) if self._bounds is None else (self._bounds[0] + self._bounds[1]) / 2

    def _include(self, bounds: Any) -> None:
        corners = numpy.array([*bounds, *(() if self._bounds is None else self._bounds)], numpy.float64)
        self._bounds = numpy.array([corners.min(axis=0), corners.max(axis=0)])

    def _reset(self, zoom: float = 0.7) -> None:
        self._fov, self._zoom, self._lookat = 60.0, zoom, self._centre()
        self._up, self._front = numpy.array([0.0, 1, 0]), numpy.array([0.0, 0, 1])
        self._exact: Intrinsics | None = None
        self._push()

    def _slope(self) -> float:
        return math.tan(math.radians(self._fov) / 2)

    def _right(self) -> Doubles:
        return _unit(numpy.cross(self._up, self._front))

    def _eye(self) -> Doubles:
        eye: Doubles = self._lookat + self._front * (self._zoom * self._extent() / self._slope())
        return eye

    def _look(self, eye: Doubles, front: Doubles, up: Doubles, distance: float) -> None:
        self._front, self._up = _unit(front), up
        self._up = numpy.cross(self._front, self._right())
        self._lookat, self._zoom = eye - distance * self._front, distance * self._slope() / self._extent()

    def _push(self) -> None:
        if self._viewer is not None:
            self._viewer.set_camera(self._eye(), self._lookat, self._up, self._fov)
            self._pushed = _numbers(self._viewer.camera)

    def _pull(self) -> None:
        """Follows a page that has moved the camera."""
        if self._viewer is None:
            return
        eye, target, up, fov = seen = self._viewer.camera
        if not numpy.allclose(_numbers(seen), self._pushed, rtol=1e-9, atol=1e-9 * self._extent()):
            self._fov, self._pushed = fov, _numbers(seen)
            self._look(eye, eye - target, up, float(numpy.linalg.norm(eye - target)))

    def _camera(self) -> tuple[Intrinsics, Doubles]:
        """The lens, and the map from the camera to the world."""
        self._pull()
        (width, height), axes = self._size, [self._right(), -self._up, -self._front]
        focal = height / 2 / self._slope()
        lens = self._exact or Intrinsics(width, height, focal, focal, width / 2 - 0.5, height / 2 - 0.5)
        return lens, affine(numpy.transpose(axes), self._eye())

    def convert_to_pinhole_camera_parameters(self) -> PinholeCameraParameters:
        parameters = PinholeCameraParameters()
        if self._size == (0, 0):
            _warn("a ViewControl without a window has no pinhole camera")
            return parameters
        lens, pose = self._camera()
        parameters.intrinsic, parameters.extrinsic = PinholeCameraIntrinsic(*lens), numpy.linalg.inv(pose)
        return parameters

    def convert_from_pinhole_camera_parameters(self, parameter: PinholeCameraParameters) -> bool:
        """Captures follow any focal lengths and principal point, where cupoch needs a centred camera."""
        check_type("parameter", parameter, PinholeCameraParameters)
        lens = _lens(parameter.intrinsic)
        if lens[:2] != self._size or not (lens.fx > 0 and lens.fy > 0 and numpy.isfinite(lens).all()):
            _warn(f"{lens} does not suit a window of {self._size[0]} x {self._size[1]}")
            return False
        _, down, forward, eye = numpy.array(_pose(parameter.extrinsic))[:3].T
        self._exact, self._fov = lens, math.degrees(2 * math.atan(lens.height / 2 / lens.fy))
        nearest = 0.02 * self._extent() / self._slope()
        self._look(eye, -forward, -down, max(float((self._centre() - eye) @ forward), nearest))
        self._push()
        return True

    def scale(self, scale: float) -> None:
        self._pull()
        self._zoom = min(max(self._zoom + 0.02 * scale, 0.02), 2.0)
        self._push()

    def rotate(self, x: float, y: float, xo: float = 0.0, yo: float = 0.0) -> None:
        """As a drag of so many pixels does."""
        self._pull()
        across, down = _RADIANS_PER_PIXEL * x, _RADIANS_PER_PIXEL * y
        front = _unit(self._front * math.cos(across) - self._right() * math.sin(across))
        self._front = _unit(front * math.cos(down) + self._up * math.sin(down))
        self._up = _unit(self._up * math.cos(down) - front * math.sin(down))
        self._push()

    def translate(self, x: float, y: float, xo: float = 0.0, yo: float = 0.0) -> None:
        """Moves what the camera looks at by so many pixels, to the right and down."""
        self._pull()
        pixel = 2 * self._zoom * self._extent() / max(self._size[1], 1)
        self._lookat = self._lookat + pixel * (y * self._up - x * self._right())
        self._push()

    def get_field_of_view(self) -> float:
        self._pull()
        return self._fov

    def change_field_of_view(self, step: float = 0.45) -> None:
        """By five degrees a step, from 5 to 90."""
        self._pull()
        self._fov, self._exact = min(max(self._fov + 5 * step, 5.0), 90.0), None
        self._push()

    def set_constant_z_near(self, z_near: float) -> None:
        """Changes nothing: there is no near plane."""

    def set_constant_z_far(self, z_far: float) -> None:
        """Changes nothing: there is no far plane."""

    def unset_constant_z_near(self) -> None:
        """Changes nothing."""

    def unset_constant_z_far(self) -> None:
        """Changes nothing."""
