"""CuPy's arrays, with work on its current stream and memory from its allocator."""

from __future__ import annotations

from typing import Any

import cupy

from any3d._libraries.base import Allocate, Library, real_type, type_to_read
from any3d._native import Array, Queue

_NO_WAIT = -1


def _allocator(device: Any) -> Allocate:
    def allocate(shape: tuple[int, ...], dtype: str) -> tuple[object, int]:
        with cupy.cuda.Device(device.id):
            block = cupy.empty(shape, dtype).data
        return block, block.ptr

    return allocate


class _CuPy(Library):
    name = "CuPy"

    def queue(self, array: Any, device: str) -> Queue:
        with array.device:
            return self.adopt(device, cupy.cuda.get_current_stream().ptr, lambda: _allocator(array.device))

    def prepare(self, name: str, array: Any, float32: bool) -> Any:
        with array.device:
            return array.astype(type_to_read(name, array.dtype, float32), order="C", copy=False)

    def type_name(self, name: str, array: Any) -> str:
        return real_type(name, array.dtype)

    def converted(self, array: Any, dtype: str) -> Any:
        with array.device:
            return array.astype(dtype, order="C", copy=False)

    def stand_in(self, array: Any) -> Any:
        with array.device:
            return cupy.empty(1)

    def export(self, array: Any, queue: Queue) -> object:
        with array.device:
            return array.__dlpack__(stream=_NO_WAIT)

    def wrap(self, result: Array, like: Any) -> Any:
        with like.device:
            return cupy.ndarray(result.shape, result.dtype, memptr=result._allocation)

    def to_numpy(self, array: Any) -> Any:
        return array.get()


LIBRARY = _CuPy()
