"""Meshes and line sets in files."""

from __future__ import annotations

import warnings
from typing import Any

from any3d._home import Home
from any3d._native import Contents, Lines, Triangles
from any3d.cloud._files import Encoding, Path, save
from any3d.mesh._lines import LineSet
from any3d.mesh._mesh import TriangleMesh


def read(path: Path, *, device: Any = None, like: Any = None) -> TriangleMesh:
    """Reads a PLY, OBJ or STL file, as `any3d.cloud.read` does. Polygons become triangles."""
    home, contents = Home("like", like, device), Contents.read(path)
    return TriangleMesh._of(Triangles(contents.vertices(home.queue), contents.faces(home.queue)), home)


def read_lines(path: Path, *, device: Any = None, like: Any = None) -> LineSet:
    """Reads the lines of a PLY or OBJ file, as `any3d.cloud.read` does."""
    home, contents = Home("like", like, device), Contents.read(path)
    return LineSet._of(Lines(contents.vertices(home.queue), contents.lines(home.queue)), home)


def write(path: Path, geometry: TriangleMesh | LineSet, *, encoding: Encoding | None = None) -> None:
    """Writes a mesh or a line set, as `any3d.cloud.write` does."""
    if isinstance(geometry, TriangleMesh):
        save(path, geometry.cloud, encoding, faces=geometry._native.faces)
    elif isinstance(geometry, LineSet):
        save(path, geometry.cloud, encoding, lines=geometry._native.lines)
        if geometry._native.colors is not None:
            warnings.warn(f"{path}: the colours of the lines are not written", stacklevel=2)
    else:
        raise TypeError(f"`geometry` must be a TriangleMesh or a LineSet, not {type(geometry).__name__}")
