"""What any3d needs of an array library, and how it gets by with DLPack alone."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from any3d._native import Array, Queue

STORED_TYPES = ("bool", "uint8", "int16", "uint16", "float16", "float32")
"""The types that a volume may have without being converted."""

Allocate = Callable[[tuple[int, ...], str], tuple[object, int]]
"""From a shape and the name of a type to a new array and its address."""

private_queues: dict[tuple[str, bool], Queue] = {}


def private_queue(device: str, *, arrays_on_host: bool) -> Queue:
    """any3d's own stream and memory pool on a device. Each call on it waits for its work."""
    key = device, arrays_on_host
    if key not in private_queues:
        private_queues[key] = Queue.private(device, arrays_on_host)
    return private_queues[key]


def real_type(name: str, dtype: Any) -> str:
    """The name of NumPy's `dtype`, which must be a type of real numbers."""
    if dtype.kind not in "biuf" and "float" not in dtype.name:
        raise TypeError(f"`{name}` must hold real numbers, not {dtype}")
    return str(dtype.name)


def type_to_read(name: str, dtype: Any, float32: bool) -> str:
    """The name of the type in which the kernels are to read an array of NumPy's `dtype`."""
    stored = real_type(name, dtype)
    return stored if stored in STORED_TYPES and not float32 else "float32"


class Library:
    """Any producer of DLPack. Its arrays must be contiguous, and of a stored type."""

    name = "another library"

    def __init__(self) -> None:
        self._adopted: dict[tuple[str, int], Queue] = {}

    def device(self, name: str, array: Any) -> str:
        """any3d's name for the device that the argument `name` is on."""
        device = Queue.device_at(*array.__dlpack_device__())
        if not device.startswith(("cpu", "cuda:", "hip:")):
            raise ValueError(f"`{name}` is on {device}, but any3d runs on cpu, cuda and hip")
        return device

    def device_name(self, device: Any) -> str:
        """any3d's name for a device that the caller asked for."""
        return str(device)

    def queue(self, array: Any, device: str) -> Queue:
        """Where to work on an array of that device."""
        return private_queue(device, arrays_on_host=False)

    def adopt(self, device: str, stream: int, allocator: Callable[[], Allocate]) -> Queue:
        """A queue on the library's stream."""
        key = device, stream
        if key not in self._adopted:
            self._adopted[key] = Queue.adopted(device, stream, allocator())
        return self._adopted[key]

    def check_call(self, name: str) -> None:
        """Raises if the library is in a mode in which any3d cannot work on the argument `name`."""

    def prepare(self, name: str, array: Any, float32: bool) -> Any:
        """The array, contiguous and of a stored type or float32."""
        return array

    def type_name(self, name: str, array: Any) -> str:
        """NumPy's name for the type of the real numbers in the argument `name`."""
        return str(getattr(array, "dtype", "")).rpartition(".")[2]

    def converted(self, array: Any, dtype: str) -> Any:
        """The array's values, contiguous and of exactly this type."""
        return array

    def stand_in(self, array: Any) -> Any:
        """An array that does for `queue` and `wrap` in place of this one, and keeps little memory alive."""
        return array

    def needs_gradient(self, array: Any) -> bool:
        """Whether PyTorch's autograd follows the array."""
        return False

    def export(self, array: Any, queue: Queue) -> object:
        """A capsule, for which the producer makes the queue's stream wait."""
        try:
            return array.__dlpack__(stream=queue.stream, max_version=(1, 0))
        except TypeError:
            return array.__dlpack__(stream=queue.stream)

    def wrap(self, result: Array, like: Any) -> Any:
        """A result as an array like `like`, or as it is if that has no namespace to ask."""
        if hasattr(like, "__array_namespace__"):
            return like.__array_namespace__().from_dlpack(result)
        return result

    def to_numpy(self, array: Any) -> Any:
        """The array in the host's memory, as something that `numpy.asarray` takes."""
        import numpy

        return array if hasattr(array, "__array__") else numpy.from_dlpack(array)
