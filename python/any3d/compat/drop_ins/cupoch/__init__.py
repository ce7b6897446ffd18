"""cupoch 0.2.11's interface on any3d."""

from __future__ import annotations

import enum
from collections.abc import Sequence

from . import (
    camera,
    collision,
    geometry,
    imageproc,
    integration,
    io,
    kinematics,
    kinfu,
    odometry,
    planning,
    registration,
    utility,
    visualization,
)

__all__ = [
    "AllocationMode",
    "CudaDefaultAllocation",
    "CudaManagedMemory",
    "PoolAllocation",
    "camera",
    "collision",
    "geometry",
    "imageproc",
    "initialize_allocator",
    "integration",
    "io",
    "kinematics",
    "kinfu",
    "odometry",
    "planning",
    "registration",
    "utility",
    "visualization",
]
__version__ = "0.2.11.0"


class AllocationMode(enum.IntEnum):
    CudaDefaultAllocation = 0
    PoolAllocation = 1
    CudaManagedMemory = 2


CudaDefaultAllocation, PoolAllocation, CudaManagedMemory = AllocationMode


def initialize_allocator(
    mode: AllocationMode = CudaDefaultAllocation, initial_pool_size: int = 0, devices: Sequence[int] = ()
) -> None:
    """Changes nothing: any3d always has a pool, which grows as it is used."""
