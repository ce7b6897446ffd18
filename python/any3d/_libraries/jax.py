"""JAX's arrays. JAX lends neither its stream nor its allocator, so the work runs on any3d's own."""

from __future__ import annotations

from typing import Any

import jax
import jax.dlpack

from any3d._libraries.base import Library, real_type, type_to_read
from any3d._native import Array


class _Jax(Library):
    name = "JAX"

    def device(self, name: str, array: Any) -> str:
        if isinstance(array, jax.core.Tracer):
            raise TypeError(f"`{name}` is being traced, but any3d runs outside jit, grad and vmap")
        return super().device(name, array)

    def prepare(self, name: str, array: Any, float32: bool) -> Any:
        wanted = type_to_read(name, array.dtype, float32)
        return array if array.dtype == wanted else array.astype(wanted)

    def type_name(self, name: str, array: Any) -> str:
        return real_type(name, array.dtype)

    def converted(self, array: Any, dtype: str) -> Any:
        wanted = jax.dtypes.canonicalize_dtype(dtype)
        return array if array.dtype == wanted else array.astype(wanted)

    def stand_in(self, array: Any) -> Any:
        return jax.numpy.zeros_like(array, shape=1)

    def wrap(self, result: Array, like: Any) -> Any:
        if 0 in result.shape:
            return jax.numpy.zeros_like(like, result.dtype, result.shape)
        return jax.dlpack.from_dlpack(result)


LIBRARY = _Jax()
