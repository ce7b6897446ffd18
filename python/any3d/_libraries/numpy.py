"""NumPy's arrays, and whatever it can turn into one."""

from __future__ import annotations

from typing import Any

import numpy

from any3d._libraries.base import Library, real_type, type_to_read
from any3d._native import Array, Queue


class _NumPy(Library):
    name = "NumPy"

    def device(self, name: str, array: Any) -> str:
        return "cpu"

    def prepare(self, name: str, array: Any, float32: bool) -> Any:
        if isinstance(array, numpy.ma.MaskedArray):
            array = numpy.ma.filled(array.astype("float32"), numpy.nan)
        array = numpy.asarray(array)
        array = numpy.require(array, type_to_read(name, array.dtype, float32), ["C", "A"])
        # NumPy exports booleans only from 1.25 on.
        return array.view("uint8") if array.dtype.kind == "b" else array

    def type_name(self, name: str, array: Any) -> str:
        return real_type(name, numpy.asanyarray(array).dtype)

    def converted(self, array: Any, dtype: str) -> Any:
        if isinstance(array, numpy.ma.MaskedArray) and "float" in dtype:
            array = numpy.ma.filled(array.astype(dtype), numpy.nan)
        return numpy.require(array, dtype, ["C", "A", "E"])

    def stand_in(self, array: Any) -> Any:
        return None

    def export(self, array: Any, queue: Queue) -> object:
        try:
            return super().export(array, queue)
        except (BufferError, TypeError):
            # NumPy exports read-only arrays only from 2.1 on.
            return array.copy().__dlpack__()

    def wrap(self, result: Array, like: Any) -> Any:
        return numpy.asarray(result)

    def to_numpy(self, array: Any) -> Any:
        return array


LIBRARY = _NumPy()
