"""Boxes, spheres and capsules at a pose, whose numbers are float64 on the host."""

from __future__ import annotations

import copy
from typing import Any, TypeVar

import numpy
from numpy.typing import NDArray

from any3d._home import Home, matrix, numbers
from any3d._native import Solid
from any3d.cloud import Box
from any3d.mesh import TriangleMesh
from any3d.voxel._grid import VoxelGrid
from any3d.voxel._region import lattice

_P = TypeVar("_P", bound="Primitive")


class Primitive:
    """A solid about its own origin, at a rigid 4 x 4 pose. It never changes."""

    _native: Solid

    def __init__(self) -> None:
        raise TypeError("a Primitive is a Cuboid, a Sphere or a Capsule")

    def __deepcopy__(self: _P, memo: object) -> _P:
        return self

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.pose[:3, 3].tolist()}>"

    @property
    def pose(self) -> NDArray[numpy.float64]:
        """From its frame to the world."""
        return numpy.array(self._native.pose)

    @property
    def volume(self) -> float:
        """The space inside it."""
        return self._native.volume

    def at(self: _P, pose: Any) -> _P:
        """The same shape at another pose."""
        made = copy.copy(self)
        made._native = self._native.at(matrix("pose", pose))
        return made

    def bounds(self) -> Box:
        """The least box along the axes that holds it."""
        return Box(*self._native.bounds())

    def to_mesh(self, resolution: int = 20, *, device: Any = None, like: Any = None) -> TriangleMesh:
        """Its surface. `device` and `like` are those of `any3d.cloud.read`."""
        home = Home("like", like, device)
        return TriangleMesh._of(self._native.mesh(home.queue, resolution), home)

    def to_voxels(
        self, voxel_size: float, origin: Any = (0, 0, 0), *, device: Any = None, like: Any = None
    ) -> VoxelGrid:
        """The voxels that it touches, which fill it. For a sweep's, see `Bodies.from_sweeps`."""
        home, cells = Home("like", like, device), lattice(origin, voxel_size)
        return VoxelGrid._of(self._native.swept_voxels(home.queue, cells, self._native.pose, 1), home)


class Cuboid(Primitive):
    """A box along its own axes."""

    def __init__(self, size: Any, pose: Any = None) -> None:
        self._size = numbers("size", size, 3)
        self._native = Solid.cuboid(self._size.tolist(), matrix("pose", pose))

    @property
    def size(self) -> NDArray[numpy.float64]:
        """Its three sides."""
        return self._size.copy()


class Sphere(Primitive):
    """A ball."""

    def __init__(self, radius: float, pose: Any = None) -> None:
        self._native, self._radius = Solid.sphere(radius, matrix("pose", pose)), float(radius)

    @property
    def radius(self) -> float:
        """Half its width."""
        return self._radius


class Capsule(Primitive):
    """All within a radius of a segment along its own z."""

    def __init__(self, radius: float, height: float, pose: Any = None) -> None:
        self._native = Solid.capsule(radius, height, matrix("pose", pose))
        self._radius, self._height = float(radius), float(height)

    @property
    def radius(self) -> float:
        """Half its width."""
        return self._radius

    @property
    def height(self) -> float:
        """The length of the segment, which leaves out the caps."""
        return self._height
