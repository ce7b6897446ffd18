"""Images and cameras in files and in ROS messages."""

from __future__ import annotations

from typing import Any

import numpy
from numpy.typing import NDArray

from any3d import _native
from any3d._home import Home, matrix
from any3d.cloud._files import Path, member
from any3d.image._camera import Intrinsics, checked
from any3d.image._image import DepthEncoding, Image, as_image
from any3d.image._rgbd import Rgbd

_LAYOUT = ("height", "width", "encoding", "is_bigendian", "step")


def read(path: Path, *, device: Any = None, like: Any = None) -> Image:
    """Reads a PNG, JPEG or WebP file, with its own channels and type of sample.

    The image gives NumPy's arrays, or arrays of the library and place of `like`. It lives on `device`, or
    else on the GPU of `like`, on `ANY3D_DEVICE` or on the CPU.

    Raises:
        OSError: The file cannot be opened.
        ValueError: It is damaged, or past a limit.
    """
    home = Home("like", like, device)
    return Image._of(_native.read_image(path, home.queue), home)


def write(path: Path, image: Image | Any, *, quality: int = 90) -> None:
    """Writes integers as PNG or JPEG, as the name says. A failure leaves the path alone."""
    if not 1 <= quality <= 100:
        raise ValueError(f"`quality` must be from 1 to 100, not {quality}")
    _native.write_image(path, as_image("image", image)._native, quality)


def read_depth(
    path: Path,
    encoding: DepthEncoding = 1000,
    max_depth: float | None = None,
    *,
    device: Any = None,
    like: Any = None,
) -> Image:
    """Reads a 16-bit grey PNG as depths in metres, as `Image.to_depth` decodes them."""
    home = Home("like", like, device)
    return Image._of(_native.read_depth(path, encoding, max_depth, home.queue), home)


def write_depth(path: Path, depth: Image | Any, depth_scale: float = 1000) -> None:
    """Writes metres as a 16-bit PNG with so many steps to each. A depth past its range becomes a hole."""
    depth = as_image("depth", depth)
    write(path, depth._derived(depth._native.to_depth_steps(depth_scale)))


def read_rgbd(
    depth: Path,
    color: Path | None = None,
    encoding: DepthEncoding = 1000,
    max_depth: float | None = None,
    *,
    device: Any = None,
    like: Any = None,
) -> Rgbd:
    """Reads a depth image, and perhaps a colour image of the same size."""
    depths = read_depth(depth, encoding, max_depth, device=device, like=like)
    return Rgbd(depths, None if color is None else read(color, device=depths.device))


def read_camera(path: Path) -> tuple[Intrinsics, NDArray[numpy.float64] | None]:
    """Reads Open3D's JSON for a camera, with its pose from the camera to the world if the file has one."""
    camera, pose = _native.read_camera(path)
    return Intrinsics(*camera), None if pose is None else numpy.array(pose)


def write_camera(path: Path, intrinsics: Intrinsics, pose: Any = None) -> None:
    """Writes what `read_camera` reads."""
    _native.write_camera(path, checked(intrinsics), None if pose is None else matrix("pose", pose))


def from_ros(message: Any, *, device: Any = None, like: Any = None) -> Image:
    """The pixels of a ROS 1 or 2 `Image`, or of a mapping with its members, with red before blue."""
    home = Home("like", like, device)
    height, width, encoding, is_big, step = (member(message, name, "an Image") for name in _LAYOUT)
    layout, data = (height, width, encoding, bool(is_big), step), bytes(member(message, "data", "an Image"))
    return Image._of(_native.image_from_message(layout, data, home.queue), home)


def to_ros(image: Image | Any, encoding: str | None = None) -> dict[str, Any]:
    """The members of a ROS `Image` but for its header, in an encoding such as "bgr8" or else the usual."""
    layout, data = _native.image_to_message(as_image("image", image)._native, encoding)
    return {**dict(zip(_LAYOUT, layout, strict=True)), "is_bigendian": int(layout[3]), "data": data}
