"""Files. As in cupoch, a failure gives empty geometry or False, with a warning that says why."""

from __future__ import annotations

import os
import warnings
from typing import TypeAlias

from any3d._home import check_type
from any3d._native import Cloud, Contents, Triangles

from .. import utility
from .._device import home
from ..geometry import PointCloud, TriangleMesh

_Path: TypeAlias = str | os.PathLike[str]


def _warn(problem: object) -> None:
    if utility.get_verbosity_level() <= utility.Warning:
        warnings.warn(str(problem), RuntimeWarning, stacklevel=4)


def _read(filename: _Path) -> Contents | None:
    try:
        return Contents.read(filename)
    except (OSError, ValueError) as error:
        _warn(error)
        return None


def _write(filename: _Path, contents: Contents, write_ascii: bool, compressed: bool) -> bool:
    suffix = os.path.splitext(filename)[1].lower()
    encoding = "ascii" if write_ascii and suffix in (".ply", ".pcd", ".stl") else None
    try:
        contents.write(filename, encoding or ("compressed" if compressed and suffix == ".pcd" else None))
    except (OSError, ValueError) as error:
        _warn(error)
        return False
    return True


def vertices(contents: Contents) -> Cloud:
    return contents.vertices(home().queue).with_precision(False)


def read_point_cloud(
    filename: _Path,
    format: str = "auto",
    remove_nan_points: bool = True,
    remove_infinite_points: bool = True,
    print_progress: bool = False,
) -> PointCloud:
    if format != "auto" and not os.fspath(filename).lower().endswith(f".{format.lower()}"):
        raise ValueError(f"`format` is {format!r}, but the file's name must say so too, and it is {filename}")
    if (contents := _read(filename)) is None:
        return PointCloud()
    cloud = PointCloud()._become(vertices(contents))
    return cloud.remove_none_finite_points(remove_nan_points, remove_infinite_points)


def write_point_cloud(
    filename: _Path,
    pointcloud: PointCloud,
    write_ascii: bool = False,
    compressed: bool = False,
    print_progress: bool = False,
) -> bool:
    check_type("pointcloud", pointcloud, PointCloud)
    return _write(filename, Contents(pointcloud._native()), write_ascii, compressed)


def read_triangle_mesh(filename: _Path, print_progress: bool = False) -> TriangleMesh:
    if (contents := _read(filename)) is None:
        return TriangleMesh()
    return TriangleMesh()._become(Triangles(vertices(contents), contents.faces(home().queue)))


def write_triangle_mesh(
    filename: _Path,
    mesh: TriangleMesh,
    write_ascii: bool = False,
    compressed: bool = False,
    write_vertex_normals: bool = True,
    write_vertex_colors: bool = True,
    write_triangle_uvs: bool = True,
    print_progress: bool = False,
) -> bool:
    check_type("mesh", mesh, TriangleMesh)
    cloud = mesh._cloud()
    cloud = cloud if write_vertex_normals else cloud.with_normals(None)
    cloud = cloud if write_vertex_colors else cloud.with_colors(None)
    return _write(filename, Contents(cloud, faces=mesh._triangles), write_ascii, compressed)
