"""Turns files, arrays and the package's objects into what the native viewer shows."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from typing import Any

import numpy

from any3d._geometry import Mesh, Volume
from any3d._home import Home, Resident, on_host
from any3d._libraries import library_of
from any3d._libraries.base import STORED_TYPES
from any3d._native import Cloud, Item, Table
from any3d._placement import place
from any3d._splat_cloud import SplatCloud, to_native
from any3d.cloud import Box, OrientedBox, PointCloud
from any3d.fusion import TsdfVolume
from any3d.mesh import LineSet, TriangleMesh
from any3d.robot import Graph
from any3d.viewer._style import changes
from any3d.voxel import DistanceField, OccupancyGrid, Region, VoxelGrid

# An attribute with more, such as a feature vector, is left out.
_MAX_COMPONENTS = 4


def is_path(thing: object) -> bool:
    return isinstance(thing, str | os.PathLike)


def _is_array(thing: object) -> bool:
    return hasattr(thing, "__dlpack__") or hasattr(thing, "__array__")


def _shape(array: Any) -> tuple[int, ...]:
    return tuple(array.shape) if hasattr(array, "shape") else numpy.shape(array)


def _is_row(thing: object) -> bool:
    return isinstance(thing, list | tuple) or (_is_array(thing) and len(_shape(thing)) < 2)


def _is_mesh(thing: object) -> bool:
    """Whether it is vertices and faces, and perhaps normals."""
    if not isinstance(thing, tuple) or len(thing) not in (2, 3):
        return False
    return all((_is_array(part) or isinstance(part, list)) and len(_shape(part)) == 2 for part in thing)


def flattened(things: tuple[Any, ...]) -> Iterator[Any]:
    """With the members of each list in its place, unless they are the rows of an array."""
    for thing in things:
        is_list = isinstance(thing, list) and not any(_is_row(own) and not _is_mesh(own) for own in thing[:1])
        yield from thing if is_list else [thing]


def gpu_of(thing: Any) -> str | None:
    """The GPU that holds it, if one does."""
    if isinstance(thing, Volume):
        thing = thing.values
    elif isinstance(thing, Mesh) or _is_mesh(thing):
        thing = next(iter(thing))
    if isinstance(thing, Resident):
        device = thing.device
    else:
        device = library_of("object", thing).device("object", thing) if _is_array(thing) else "cpu"
    return None if device == "cpu" else device


def _attributes(cloud: Cloud, home: Home) -> list[tuple[str, Table]]:
    found = []
    for name, table in cloud.attributes:
        if table.dtype == "float32" and len(table.shape) == 1:
            found.append((name, table))
        elif len(table.shape) == 1:
            found.append((name, home.take(name, on_host(table), "float32")))
        elif table.shape[1] <= _MAX_COMPONENTS:
            columns = enumerate(on_host(table).T)
            found += [(f"{name}[{at}]", home.take(name, column, "float32")) for at, column in columns]
    return found


def _volume(volume: Any, home: Home) -> Item:
    values, placement = place(volume, None, None, None)
    stored = library_of("volume", values).type_name("volume", values)
    dtype = "uint8" if stored == "bool" else stored if stored in STORED_TYPES else "float32"
    return Item.volume(home.take("volume", values, dtype), placement).with_up([0, 0, 1])


def distance_item(distances: Table, region: Region) -> Item:
    """A haze that is densest at the sites, and ends an eighth of the region away from them."""
    size, reach = region.voxel_size, region.voxel_size * max(2, max(region.shape) / 8)
    affine = numpy.column_stack([size * numpy.eye(3), region.origin + size / 2]).tolist()
    knots = [(0, 1, 0.35, 0.2, 0.9), (size, 1, 0.8, 0.3, 0.04), (reach, 0.2, 0.5, 1, 0)]
    return Item.volume(distances, (affine, 1, 0)).styled(changes({"transfer": knots}))


def _shown_as(thing: Any, device: str) -> Any:
    """The kind of object that stands for it."""
    if isinstance(thing, Mesh) or _is_mesh(thing):
        return TriangleMesh(*thing, device=device)
    if isinstance(thing, Box | OrientedBox):
        return LineSet.from_box(thing, device=device)
    if isinstance(thing, Graph):
        return thing.lines
    if isinstance(thing, OccupancyGrid):
        return thing.voxels().grid
    if isinstance(thing, TsdfVolume):
        return thing.extract_mesh()
    if _is_array(thing) or isinstance(thing, list | tuple):
        shape = _shape(thing)
        if len(shape) == 3:
            return Volume(thing, numpy.eye(4))
        if shape[1:] != (3,) and shape != (0,):
            raise ValueError(f"an array must be (N, 3) points or a (D, H, W) volume, not {shape}")
        return PointCloud(thing, device=device)
    return thing


def item_of(thing: Any, home: Home) -> Item:
    if isinstance(thing, Item):
        return thing
    if is_path(thing):
        item = Item.read(thing, home.queue)
        for warning in item.warnings:
            warnings.warn(f"{os.fspath(thing)}: {warning}", stacklevel=3)
        return item
    device = home.queue.device
    thing = _shown_as(thing, device)
    if isinstance(thing, PointCloud | TriangleMesh | LineSet | VoxelGrid) and thing.device != device:
        thing = thing.to(device)
    match thing:
        case PointCloud():
            return Item.points(thing._native, _attributes(thing._native, home))
        case TriangleMesh():
            return Item.mesh(thing._native, _attributes(thing._native.vertices, home))
        case LineSet():
            return Item.lines(thing._native, _attributes(thing._native.points, home))
        case VoxelGrid():
            return Item.voxels(thing._native)
        case DistanceField():
            return distance_item(thing._native.distances().moved(home.queue), thing.region)
        case Volume():
            return _volume(thing, home)
        case SplatCloud():
            return Item.splats(to_native(thing), home.queue)
    known = "a path, an array, a cloud, a mesh, lines, a box, a graph, a grid, a volume or splats"
    raise TypeError(f"a viewer shows {known}, not {type(thing).__name__}")


def name_of(thing: Any) -> str:
    if is_path(thing):
        # A file's name need not be valid text.
        return os.path.basename(os.path.abspath(os.fsencode(thing))).decode(errors="replace")
    if _is_mesh(thing):
        return "Mesh"
    if _is_array(thing) or isinstance(thing, list | tuple):
        return "Volume" if len(_shape(thing)) == 3 else "Points"
    return type(thing).__name__
