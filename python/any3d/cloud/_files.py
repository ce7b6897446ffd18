"""Clouds in files and in ROS messages."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from os import PathLike
from typing import Any, Literal, TypeAlias

from any3d._home import Home
from any3d._native import Contents, Table
from any3d.cloud._cloud import PointCloud, as_cloud

Path: TypeAlias = str | PathLike[str]
Encoding: TypeAlias = Literal["ascii", "binary", "big_endian", "compressed"]

_FIELD = ("name", "offset", "datatype", "count")
_LAYOUT = ("height", "width", "fields", "is_bigendian", "point_step", "row_step", "is_dense")


def vertices_of(contents: Contents, home: Home) -> PointCloud:
    cloud = PointCloud._of(contents.vertices(home.queue), home)
    cloud._grid, cloud._survey = contents.grid, contents.survey
    return cloud


def save(
    path: Path,
    cloud: PointCloud,
    encoding: Encoding | None,
    faces: Table | None = None,
    lines: Table | None = None,
) -> None:
    contents = Contents(cloud._native, faces=faces, lines=lines, grid=cloud._grid, survey=cloud._survey)
    for loss in contents.write(path, encoding):
        warnings.warn(f"{path}: {loss}", stacklevel=3)


def read(path: Path, *, device: Any = None, like: Any = None) -> PointCloud:
    """Reads the points of a PLY, PCD, LAS, LAZ, OBJ, STL or text file, in their own order and precision.

    The cloud gives NumPy's arrays, or arrays of the library and place of `like`. It lives on `device`, or
    else on the GPU of `like`, on `ANY3D_DEVICE` or on the CPU.

    Raises:
        OSError: The file cannot be opened.
        ValueError: It is damaged, or past a limit.
    """
    home = Home("like", like, device)
    return vertices_of(Contents.read(path), home)


def write(path: Path, cloud: PointCloud | Any, *, encoding: Encoding | None = None) -> None:
    """Writes a cloud or an (N, 3) array in the format that the name says. A failure leaves the path alone.

    What the format loses, other than by rounding, is told as a warning. A cloud that comes from a LAS file
    keeps its coordinate system.
    """
    save(path, as_cloud("cloud", cloud), encoding)


def member(owner: Any, name: str, kind: str = "a PointCloud2") -> Any:
    try:
        return owner[name] if isinstance(owner, Mapping) else getattr(owner, name)
    except (KeyError, AttributeError):
        raise TypeError(f"`message` must be {kind}, but lacks `{name}`") from None


def from_ros(message: Any, *, device: Any = None, like: Any = None) -> PointCloud:
    """The points of a ROS 1 or 2 `PointCloud2`, or of a mapping with its members. NaN points are kept."""
    height, width, fields, is_big, point_step, row_step = (member(message, name) for name in _LAYOUT[:-1])
    fields = [tuple(member(field, name) for name in _FIELD) for field in fields]
    layout = height, width, fields, bool(is_big), point_step, row_step, False
    contents = Contents.from_message(layout, bytes(member(message, "data")))
    return vertices_of(contents, Home("like", like, device))


def to_ros(cloud: PointCloud | Any) -> dict[str, Any]:
    """The members of a `PointCloud2` but for its header. Each of its `fields` has those of a `PointField`."""
    cloud = as_cloud("cloud", cloud)
    layout, data = Contents(cloud._native, grid=cloud._grid).to_message()
    fields = [dict(zip(_FIELD, field, strict=True)) for field in layout[2]]
    return {**dict(zip(_LAYOUT, layout, strict=True)), "fields": fields, "data": data}
