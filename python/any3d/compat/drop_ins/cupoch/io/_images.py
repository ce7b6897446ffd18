"""Images and cameras in files, and the bytes of ROS Image messages."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from any3d import _native
from any3d._home import check_type

from .._device import home
from ..camera import PinholeCameraIntrinsic, PinholeCameraParameters, _lens, _pose
from ..geometry._image import Image, pixels_of
from ._files import _Path, _warn

_T = TypeVar("_T")


def _tried(call: Callable[[], _T], otherwise: _T) -> _T:
    try:
        return call()
    except (OSError, ValueError) as error:
        _warn(error)
        return otherwise


def read_image(filename: _Path) -> Image:
    return _tried(lambda: Image._of(_native.read_image(filename, home().queue)), Image())


def write_image(filename: _Path, image: Image, quality: int = 90) -> bool:
    def write() -> bool:
        _native.write_image(filename, pixels_of("image", image), min(max(quality, 1), 100))
        return True

    return _tried(write, False)


def _read_camera(filename: _Path) -> PinholeCameraParameters:
    camera, pose = _native.read_camera(filename)
    found = PinholeCameraParameters()
    found.intrinsic = PinholeCameraIntrinsic(*camera)
    if pose is not None:
        found.extrinsic = _native.inverted(pose)
    return found


def _write_camera(filename: _Path, intrinsic: PinholeCameraIntrinsic, extrinsic: Any = None) -> bool:
    _native.write_camera(filename, _lens(intrinsic), None if extrinsic is None else _pose(extrinsic))
    return True


def read_pinhole_camera_intrinsic(filename: _Path) -> PinholeCameraIntrinsic:
    return _tried(lambda: _read_camera(filename).intrinsic, PinholeCameraIntrinsic())


def write_pinhole_camera_intrinsic(filename: _Path, intrinsic: PinholeCameraIntrinsic) -> bool:
    return _tried(lambda: _write_camera(filename, intrinsic), False)


def read_pinhole_camera_parameters(filename: _Path) -> PinholeCameraParameters:
    return _tried(lambda: _read_camera(filename), PinholeCameraParameters())


def write_pinhole_camera_parameters(filename: _Path, parameters: PinholeCameraParameters) -> bool:
    check_type("parameters", parameters, PinholeCameraParameters)
    return _tried(lambda: _write_camera(filename, parameters.intrinsic, parameters.extrinsic), False)


@dataclass
class ImageMsgInfo:
    width: int
    height: int
    encoding: str
    is_bigendian: bool
    step: int

    @staticmethod
    def default_cv_color(width: int, height: int) -> ImageMsgInfo:
        return ImageMsgInfo(width, height, "bgr8", False, 3 * width)


def create_from_image_msg(data: Any, info: ImageMsgInfo) -> Image:
    layout = info.height, info.width, info.encoding, bool(info.is_bigendian), info.step
    return Image._of(_native.image_from_message(layout, bytes(data), home().queue))


def create_to_image_msg(image: Image) -> tuple[bytes, ImageMsgInfo]:
    """Three channels of bytes are "bgr8". Any other image has its usual encoding."""
    pixels = pixels_of("image", image)
    is_cv_color = (image.num_of_channels, image.bytes_per_channel) == (3, 1)
    layout, data = _native.image_to_message(pixels, "bgr8" if is_cv_color else None)
    return data, ImageMsgInfo(layout[1], layout[0], *layout[2:])
