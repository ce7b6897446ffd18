"""Broadcasts the arrays of a batch of queries, and lends them to the native code where they lie."""

from __future__ import annotations

import math
from typing import Any

import numpy

from any3d._home import Home
from any3d._libraries import library_of
from any3d._native import Array


def _is_plain(values: Any) -> bool:
    return isinstance(values, list | tuple | int | float | numpy.generic)


def _broadcast(array: Any, shape: tuple[int, ...]) -> Any:
    if hasattr(array, "broadcast_to"):
        return array.broadcast_to(shape)
    library = array.__array_namespace__() if hasattr(array, "__array_namespace__") else numpy
    return library.broadcast_to(array, shape)


class Batch:
    """Results are like the largest array. If there are only lists and numbers, they are the home's."""

    def __init__(self, home: Home, vectors: dict[str, Any], numbers: dict[str, Any] | None = None) -> None:
        given = vectors | (numbers or {})
        arrays, shapes = {}, {}
        for name, array in given.items():
            if _is_plain(array) or library_of(name, array).name == "NumPy":
                array = numpy.asanyarray(array)
                array = array.reshape(0, 3) if name in vectors and array.shape == (0,) else array
            library_of(name, array).type_name(name, array)
            shape = tuple(array.shape)
            if name in vectors and shape[-1:] != (3,):
                raise ValueError(f"`{name}` must have the shape (..., 3), not {shape}")
            arrays[name], shapes[name] = array, shape[:-1] if name in vectors else shape
        try:
            batch = numpy.broadcast_shapes(*shapes.values())
        except ValueError:
            sizes = ", ".join(f"`{name}` has {shape}" for name, shape in shapes.items() if shape)
            raise ValueError(f"the batches do not broadcast: {sizes}") from None

        self.arrays = []
        for name, array in arrays.items():
            library = library_of(name, array)
            queue = library.queue(array, library.device(name, array))
            if math.prod(shapes[name]) not in (1, math.prod(batch)):
                array = _broadcast(array, batch + (3,) * (name in vectors))
            self.arrays.append((library.export(library.converted(array, "float32"), queue), queue))

        self._library, self._like, location = home.library, home.like, home.location
        if candidates := [name for name in given if not _is_plain(given[name])]:
            name = max(candidates, key=lambda name: (shapes[name] == batch, math.prod(shapes[name])))
            self._library, self._like = library_of(name, arrays[name]), arrays[name]
            location = self._library.device(name, self._like)
        self.results = batch, self._library.queue(self._like, location)

    def wrap(self, result: Array) -> Any:
        return self._library.wrap(result, self._like)
