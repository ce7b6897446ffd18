"""Which devices there are."""

from __future__ import annotations

from dataclasses import dataclass

from any3d import _native
from any3d._libraries.base import private_queues


@dataclass(frozen=True)
class Device:
    """A usable device. Its `id` is what `device=` takes."""

    id: str
    name: str
    architecture: str
    memory_bytes: int | None
    integrated: bool


@dataclass(frozen=True)
class DeviceProblem:
    """Why a GPU, or all of a vendor's, cannot be used."""

    id: str
    cause: str
    cure: str
    gpu_present: bool


def devices() -> list[Device]:
    """Lists the usable devices, the CPU first."""
    return [Device(*fields) for fields in _native.survey()[0]]


def device_problems() -> list[DeviceProblem]:
    """Gives the cause and the cure for each GPU or vendor that `devices` does not list."""
    return [DeviceProblem(*fields) for fields in _native.survey()[1]]


def release_cached_memory() -> None:
    """Frees the memory that any3d keeps for reuse. PyTorch and CuPy have caches of their own."""
    for queue in list(private_queues.values()):
        queue.release_cached_memory()
