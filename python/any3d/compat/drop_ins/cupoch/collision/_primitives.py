"""Boxes, spheres and capsules."""

from __future__ import annotations

import enum
from typing import Any

import numpy

from any3d._home import check_type, numbers
from any3d._native import Solid

from .._device import home
from .._values import Copyable, Small
from ..geometry import AxisAlignedBoundingBox, TriangleMesh, VoxelGrid
from ..geometry._base import affine


class Primitive(Copyable):
    class Type(enum.IntEnum):
        Unspecified = 0
        Box = 1
        Sphere = 2
        Capsule = 3

    Unspecified, Box, Sphere, Capsule = Type
    transform = Small(4, 4)

    def __init__(self, transform: Any = None) -> None:
        if isinstance(transform, Primitive):
            self._assign(transform)
        else:
            self.transform = numpy.eye(4) if transform is None else transform

    def _native(self) -> Solid:
        raise TypeError("a Primitive has no shape: make a Box, a Sphere or a Capsule")

    def get_axis_aligned_bounding_box(self) -> AxisAlignedBoundingBox:
        return AxisAlignedBoundingBox(*self._native().bounds())


class Box(Primitive):
    lengths = Small(3)

    def __init__(self, lengths: Any = (0, 0, 0), transform: Any = None) -> None:
        super().__init__(lengths if isinstance(lengths, Box) else transform)
        self.lengths = getattr(lengths, "lengths", lengths)

    def _native(self) -> Solid:
        return Solid.cuboid(self.lengths.tolist(), self.transform.tolist())


class Sphere(Primitive):
    def __init__(self, radius: Any = 0.0, center: Any = (0, 0, 0)) -> None:
        is_copy = isinstance(radius, Sphere)
        super().__init__(radius if is_copy else affine(numpy.eye(3), numbers("center", center, 3)))
        self.radius = float(getattr(radius, "radius", radius))

    def _native(self) -> Solid:
        return Solid.sphere(self.radius, self.transform.tolist())


class Capsule(Primitive):
    def __init__(self, radius: Any = 0.0, height: float = 0.0, transform: Any = None) -> None:
        super().__init__(radius if isinstance(radius, Capsule) else transform)
        self.radius = float(getattr(radius, "radius", radius))
        self.height = float(getattr(radius, "height", height))

    def _native(self) -> Solid:
        return Solid.capsule(self.radius, self.height, self.transform.tolist())


class PrimitiveArray(list[Primitive]):
    """Any list of primitives does as well."""


def solid(primitive: Primitive) -> Solid:
    check_type("primitive", primitive, Primitive)
    return primitive._native()


def create_triangle_mesh(primitive: Primitive) -> TriangleMesh:
    return TriangleMesh()._become(solid(primitive).mesh(home().queue, 20))


def create_voxel_grid(primitive: Primitive, voxel_size: float) -> VoxelGrid:
    """The voxels that it touches, in a lattice whose origin is its centre."""
    return create_voxel_grid_with_sweeping(primitive, voxel_size, numpy.eye(4), 1)


def create_voxel_grid_with_sweeping(
    primitive: Primitive, voxel_size: float, dst: Any, sampling: int = 100
) -> VoxelGrid:
    """The same on its way to `dst`, which turns it about its centre and then shifts it."""
    start, move, pose = solid(primitive), numbers("dst", dst, 4, 4), primitive.transform
    end = affine(move[:3, :3] @ pose[:3, :3], pose[:3, 3] + move[:3, 3])
    lattice = pose[:3, 3].tolist(), voxel_size
    return VoxelGrid._of(start.swept_voxels(home().queue, lattice, end.tolist(), sampling))
