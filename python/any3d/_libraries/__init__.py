"""Carries arrays of any library to the native code, and its results back.

A library's module is imported only once one of its arrays arrives.
"""

from __future__ import annotations

import importlib
import os
from typing import Any

from any3d._libraries.base import Library, private_queue
from any3d._native import Array

_ADAPTERS = {"torch": "pytorch", "numpy": "numpy", "cupy": "cupy", "jax": "jax", "jaxlib": "jax"}
_by_type: dict[type, Library] = {}
_ANY_OTHER = Library()


def library_of(name: str, array: Any) -> Library:
    """The library of the argument `name`. Nested lists count as NumPy's."""
    kind = type(array)
    if kind not in _by_type:
        packages = (base.__module__.partition(".")[0] for base in kind.__mro__)
        adapter = next((_ADAPTERS[package] for package in packages if package in _ADAPTERS), None)
        if adapter is None and hasattr(array, "__dlpack__"):
            _by_type[kind] = _ANY_OTHER
        elif adapter or isinstance(array, list | tuple) or hasattr(array, "__array__"):
            _by_type[kind] = importlib.import_module(f"{__name__}.{adapter or 'numpy'}").LIBRARY
        else:
            raise TypeError(f"`{name}` must be an array, not {kind.__name__}")
    return _by_type[kind]


class Call:
    """One call's library, device and queue, which its first array decides."""

    __slots__ = ("first", "first_name", "library", "location", "queue")

    def __init__(self, name: str, first: Any, device: str | None = None) -> None:
        self.first_name, self.first, self.library = name, first, library_of(name, first)
        self.location = location = self.library.device(name, first)
        device = None if device is None else self.library.device_name(device)
        if location == "cpu":
            device = device or os.environ.get("ANY3D_DEVICE") or "cpu"
            if device != "cpu":
                self.queue = private_queue(device, arrays_on_host=True)
                return
        elif device is not None and device not in ("auto", location, location.partition(":")[0]):
            raise ValueError(f"`device` is {device!r}, but `{name}` is on {location}")
        self.queue = self.library.queue(first, location)

    def prepare(self, name: str, array: Any, *, float32: bool = False) -> Any:
        """The array, contiguous and of a type that the kernels read. It is copied unless it is both."""
        if array is not self.first:
            library = library_of(name, array)
            if (location := library.device(name, array)) != self.location:
                raise ValueError(f"`{name}` is on {location}, but `{self.first_name}` is on {self.location}")
            if library is not self.library:
                raise TypeError(
                    f"`{name}` is from {library.name}, but `{self.first_name}` is from {self.library.name}"
                )
        return self.library.prepare(name, array, float32)

    def export(self, array: Any) -> object:
        """A DLPack capsule of a prepared array, whose values are ready on the queue's stream."""
        return self.library.export(array, self.queue)

    def wrap(self, result: Array | None) -> Any:
        """A result as the library's own array."""
        return None if result is None else self.library.wrap(result, self.first)
