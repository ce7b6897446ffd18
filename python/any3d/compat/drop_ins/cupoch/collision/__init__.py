"""Collisions between voxel grids, occupancy grids, line sets and primitives."""

from .. import _absent
from ._intersection import CollitionResult, compute_intersection
from ._primitives import (
    Box,
    Capsule,
    Primitive,
    PrimitiveArray,
    Sphere,
    create_triangle_mesh,
    create_voxel_grid,
    create_voxel_grid_with_sweeping,
)

__all__ = [
    "Box",
    "Capsule",
    "CollitionResult",
    "Primitive",
    "PrimitiveArray",
    "Sphere",
    "compute_intersection",
    "create_triangle_mesh",
    "create_voxel_grid",
    "create_voxel_grid_with_sweeping",
]

__getattr__ = _absent.names(__name__, "PrimitivePack")
