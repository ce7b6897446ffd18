"""Rotation matrices. Euler angles come in the order of the name, whose first axis is applied last."""

from __future__ import annotations

from typing import Any

import numpy

from any3d._home import numbers

from .._values import Floats, floats
from ._base import Doubles


def _about(vector: Doubles) -> Doubles:
    angle, cross = numpy.linalg.norm(vector), numpy.cross(numpy.eye(3), vector)
    sine, half_sine = numpy.sinc([angle / numpy.pi, angle / numpy.pi / 2])
    return numpy.asarray(numpy.eye(3) + sine * cross + half_sine**2 / 2 * cross @ cross)


def _euler(order: str, rotation: Any) -> Floats:
    axes = numpy.eye(3)[["xyz".index(axis) for axis in order]]
    first, second, third = map(_about, axes * numbers("rotation", rotation, 3)[:, None])
    return floats(first @ second @ third)


def get_rotation_matrix_from_xyz(rotation: Any) -> Floats:
    return _euler("xyz", rotation)


def get_rotation_matrix_from_xzy(rotation: Any) -> Floats:
    return _euler("xzy", rotation)


def get_rotation_matrix_from_yxz(rotation: Any) -> Floats:
    return _euler("yxz", rotation)


def get_rotation_matrix_from_yzx(rotation: Any) -> Floats:
    return _euler("yzx", rotation)


def get_rotation_matrix_from_zxy(rotation: Any) -> Floats:
    return _euler("zxy", rotation)


def get_rotation_matrix_from_zyx(rotation: Any) -> Floats:
    return _euler("zyx", rotation)


def get_rotation_matrix_from_axis_angle(rotation: Any) -> Floats:
    return floats(_about(numbers("rotation", rotation, 3)))


def get_rotation_matrix_from_quaternion(rotation: Any) -> Floats:
    """The order is w, x, y, z, and the length does not count."""
    quaternion = numbers("rotation", rotation, 4)
    cross = numpy.cross(numpy.eye(3), quaternion[1:])
    return floats(numpy.eye(3) + 2 * (quaternion[0] * cross + cross @ cross) / (quaternion @ quaternion or 1))
