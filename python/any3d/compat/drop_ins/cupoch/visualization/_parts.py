"""What a window shows for each kind of geometry."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy

from any3d._home import on_host
from any3d._native import Cloud, Item, Lines, Table, Triangles
from any3d.viewer import Style
from any3d.viewer._items import distance_item
from any3d.voxel import Region

from .._device import home
from ..geometry import (
    DistanceTransform,
    Geometry,
    Graph,
    Image,
    LineSet,
    OccupancyGrid,
    PointCloud,
    TriangleMesh,
    VoxelGrid,
)
from ..geometry._base import if_complete
from ..geometry._boxes import Box
from ..geometry._lines import _edges
from ._options import MeshColorOption, MeshShadeOption, PointColorOption, RenderOption

DRAWN = PointCloud, TriangleMesh, LineSet, Box, VoxelGrid, OccupancyGrid, DistanceTransform, Image

Part: TypeAlias = tuple[str, Item, Style]
"""What the page adds to the geometry's name, and what it draws under that."""

_WHITE, _GREY = (1.0, 1.0, 1.0), (0.7, 0.7, 0.7)
# A 16-bit image is taken for millimetres, and is white from here on.
_MAX_DEPTH = 3000


def bounds_of(geometry: Any) -> Any:
    return [(0, 0, 0), (*geometry.get_max_bound(), 0)] if isinstance(geometry, Image) else geometry._bounds()


def _coloring(option: int, has_colors: bool, bounds: Any) -> Style:
    """Without colours of its own, it shows its z over the scene's."""
    if option == PointColorOption.Normal:
        return {"color_by": "normal"}
    if has_colors and option <= PointColorOption.Color:
        return {"color_by": "own"}
    axis = 2 if option <= PointColorOption.Color else option - PointColorOption.XCoordinate
    span = None if bounds is None else bounds[:, axis].tolist()
    return {"color_by": "xyz"[axis], "colormap": "turbo", "range": span}


def _sized(options: RenderOption) -> Style:
    return {
        "point_size": min(max(options.point_size, 1), 64),
        "line_width": min(max(options.line_width, 1), 64),
        "lit": bool(options.light_on),
    }


def _normals(points: Table, normals: Table, length: float) -> Lines:
    starts = on_host(points)
    ends = numpy.hstack([starts, starts + length * on_host(normals)]).reshape(-1, 3)
    return LineSet(ends, numpy.arange(len(ends)).reshape(-1, 2))._native()


def _cloud(geometry: PointCloud, options: RenderOption, bounds: Any) -> Iterator[Part]:
    cloud, style = geometry._native(), _sized(options)
    coloring = _coloring(options.point_color_option, cloud.colors is not None, bounds)
    yield "", Item.points(cloud, []), style | coloring | {"lit": style["lit"] and cloud.normals is not None}
    if options.point_show_normal and cloud.normals is not None:
        length = 0.01 * style["point_size"] * (1 if bounds is None else numpy.ptp(bounds, axis=0).max())
        lines = _normals(cloud.points, cloud.normals, length)
        yield " normals", Item.lines(lines, []), style | {"color": _GREY}


def _mesh(geometry: TriangleMesh, options: RenderOption, bounds: Any) -> Iterator[Part]:
    cloud, option, style = geometry._cloud(), options.mesh_color_option, _sized(options)
    is_smooth = options.mesh_shade_option == MeshShadeOption.SmoothShade or option == MeshColorOption.Normal
    mesh = Triangles(cloud if is_smooth else cloud.with_normals(None), geometry._triangles)
    is_plain = option == MeshColorOption.Default or (option == MeshColorOption.Color and cloud.colors is None)
    coloring: Style = {"color": _GREY} if is_plain else _coloring(option, True, bounds)
    yield "", Item.mesh(mesh, []), style | coloring
    if options.mesh_show_wireframe:
        edges = Lines(Cloud(cloud.points), mesh.edges())
        yield " wireframe", Item.lines(edges, []), style | {"color": (0.1, 0.1, 0.1)}


def _lines(geometry: LineSet, options: RenderOption) -> Iterator[Part]:
    # Lines without colours stand out from any background.
    plain = _WHITE if options.background_color.mean() < 0.5 else (0, 0, 0)
    style = _sized(options) | {"color": plain, "color_by": "own", "lit": False}
    yield "", Item.lines(geometry._native(), []), style
    if isinstance(geometry, Graph):
        nodes = Cloud(geometry._points, None, if_complete(geometry._node_colors, geometry._points))
        yield " nodes", Item.points(nodes, []), style


def _picture(image: Image) -> Item:
    samples = numpy.atleast_3d(numpy.asarray(image))
    white = {"uint8": 255, "uint16": _MAX_DEPTH}.get(samples.dtype.name, 1)
    colors = numpy.nan_to_num(samples[..., [0, 1, 2] if samples.shape[2] > 2 else [0, 0, 0]] / white)
    pixels = numpy.dstack([colors.clip(0, 1), numpy.ones(samples.shape[:2])]) * 255 + 0.5
    return Item.picture(home().take("image", pixels, "uint8"))


def parts(geometry: Geometry, options: RenderOption, bounds: Any) -> Iterator[Part]:
    """`bounds` are the scene's, if it has any."""
    match geometry:
        case PointCloud():
            yield from _cloud(geometry, options, bounds)
        case TriangleMesh():
            yield from _mesh(geometry, options, bounds)
        case LineSet():
            yield from _lines(geometry, options)
        case Box():
            edges = _edges(geometry)
            yield from _lines(edges if geometry.color.any() else LineSet(edges.points, edges.lines), options)
        case VoxelGrid():
            voxels = geometry._native()
            coloring = _coloring(options.mesh_color_option, voxels.colors is not None, bounds)
            yield "", Item.voxels(voxels), _sized(options) | coloring
        case OccupancyGrid() if geometry._stored is not None:
            coloring = _coloring(options.mesh_color_option, False, bounds)
            yield "", Item.voxels(geometry._occupied()), _sized(options) | coloring
            if geometry.visualize_free_area:
                free = geometry._native().voxels("free")[0].centers()
                yield (
                    " free",
                    Item.points(free, []),
                    {"color": (0.3, 0.5, 0.8), "point_size": 1, "lit": False},
                )
        case DistanceTransform() if geometry._stored is not None:
            (origin, voxel_size, shape), distances = geometry._stored
            yield "", distance_item(distances.distances(), Region(shape, voxel_size, origin)), {}
        case Image() if not geometry.is_empty():
            yield "", _picture(geometry), {"lit": False}


def coordinate_frame(bounds: Any) -> Part:
    """At the scene's lowest corner, and a fifth of its size."""
    size, corner = float(numpy.ptp(bounds, axis=0).max()) / 5, bounds[0]
    return "", Item.mesh(TriangleMesh.create_coordinate_frame(size or 1, corner)._native(), []), {}
