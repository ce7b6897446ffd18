"""Typed vectors on the device and on the host, and the verbosity."""

from __future__ import annotations

import enum

from .._device import home
from ._host import (
    HostFloatVector,
    HostIntVector,
    HostSizeTVector,
    HostVector2fVector,
    HostVector2iVector,
    HostVector3fVector,
    HostVector3iVector,
    HostVector4fVector,
    HostVector4iVector,
)
from ._occupancy import OccupancyVoxelVector
from ._vectors import (
    BoolVector,
    FloatVector,
    IntVector,
    ULongVector,
    Vector2fVector,
    Vector2iVector,
    Vector3fVector,
    Vector3iVector,
)

__all__ = [
    "BoolVector",
    "Debug",
    "Error",
    "FloatVector",
    "HostFloatVector",
    "HostIntVector",
    "HostSizeTVector",
    "HostVector2fVector",
    "HostVector2iVector",
    "HostVector3fVector",
    "HostVector3iVector",
    "HostVector4fVector",
    "HostVector4iVector",
    "Info",
    "IntVector",
    "OccupancyVoxelVector",
    "ULongVector",
    "Vector2fVector",
    "Vector2iVector",
    "Vector3fVector",
    "Vector3iVector",
    "VerbosityLevel",
    "Warning",
    "get_verbosity_level",
    "is_cuda_available",
    "set_verbosity_level",
]


class VerbosityLevel(enum.IntEnum):
    Debug = 1
    Info = 2
    Warning = 3
    Error = 4


Debug, Info, Warning, Error = VerbosityLevel
_verbosity = Info


def set_verbosity_level(verbosity_level: VerbosityLevel) -> None:
    """`Error` silences the warnings about files. Nothing else is logged."""
    global _verbosity
    _verbosity = VerbosityLevel(verbosity_level)


def get_verbosity_level() -> VerbosityLevel:
    return _verbosity


def is_cuda_available() -> bool:
    """Whether the work runs on a GPU, of either vendor."""
    return home().queue.device != "cpu"
