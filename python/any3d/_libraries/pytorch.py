"""PyTorch's tensors, with work on its current stream and memory from its allocator."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.utils.dlpack import from_dlpack, to_dlpack  # type: ignore[attr-defined,unused-ignore]

from any3d._libraries.base import STORED_TYPES, Allocate, Library
from any3d._native import Array, Queue

_STORED = {getattr(torch, name) for name in STORED_TYPES if hasattr(torch, name)}
_unpack_dual: Any = forward_ad.unpack_dual

# The public call builds a Stream object, which takes as long as a kernel launch.
_current_stream: Callable[[int], int] = getattr(
    torch._C, "_cuda_getCurrentRawStream", lambda index: torch.cuda.current_stream(index).cuda_stream
)


def check_tensor(name: str, value: object) -> None:
    """Raises unless the argument `name`, of a function that takes no other library's arrays, is a tensor."""
    if not isinstance(value, torch.Tensor):
        raise TypeError(f"`{name}` must be a tensor, not {type(value).__name__}")


def _allocator(device: torch.device) -> Allocate:
    def allocate(shape: tuple[int, ...], dtype: str) -> tuple[object, int]:
        block = torch.empty(shape, dtype=getattr(torch, dtype), device=device)
        return block, block.data_ptr()

    return allocate


def _is_tracing() -> bool:
    """Whether `jit.trace` or `make_fx` is at work. Either would record the allocations, and nothing else."""
    if torch._C._len_torch_dispatch_stack():
        from torch.fx.experimental.proxy_tensor import get_innermost_proxy_mode

        if get_innermost_proxy_mode() is not None:
            return True
    return bool(torch._C._get_tracing_state())


class _PyTorch(Library):
    name = "PyTorch"

    def device(self, name: str, array: Any) -> str:
        if array.is_cuda:
            # A ROCm build calls its GPUs "cuda" too.
            return f"{'hip' if torch.version.hip else 'cuda'}:{array.get_device()}"
        if not array.is_cpu:
            raise ValueError(f"`{name}` is on {array.device}, but any3d runs on cpu, cuda and hip")
        return "cpu"

    def device_name(self, device: Any) -> str:
        is_rocm = isinstance(device, torch.device) and torch.version.hip
        return str(device).replace("cuda", "hip") if is_rocm else str(device)

    def queue(self, array: Any, device: str) -> Queue:
        stream = 0 if device == "cpu" else _current_stream(array.get_device())
        return self.adopt(device, stream, lambda: _allocator(array.device))

    def check_call(self, name: str) -> None:
        if _is_tracing():
            raise TypeError(f"`{name}` is being traced, but a trace cannot record any3d's work")

    def _check_plain(self, name: str, array: Any) -> None:
        if array.layout is not torch.strided:
            raise TypeError(f"`{name}` must be dense, not {array.layout}")
        if type(array).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
            raise TypeError(f"`{name}` must be a plain tensor, not a {type(array).__name__}")
        self.check_call(name)

    def prepare(self, name: str, array: Any, float32: bool) -> Any:
        self._check_plain(name, array)
        dtype = array.dtype
        if dtype is not torch.float32 and (float32 or dtype not in _STORED):
            if dtype.is_complex:
                raise TypeError(f"`{name}` must hold real numbers, not {dtype}")
            array = array.to(torch.float32, memory_format=torch.contiguous_format)
        return array.contiguous()

    def type_name(self, name: str, array: Any) -> str:
        self._check_plain(name, array)
        if array.dtype.is_complex:
            raise TypeError(f"`{name}` must hold real numbers, not {array.dtype}")
        return super().type_name(name, array)

    def converted(self, array: Any, dtype: str) -> Any:
        return array.detach().to(getattr(torch, dtype)).contiguous()

    def stand_in(self, array: Any) -> Any:
        return array.new_empty(0)

    def needs_gradient(self, array: Any) -> bool:
        # Autograd refuses forward mode with a clear error, if it gets to see the call.
        is_dual = forward_ad._current_level >= 0 and _unpack_dual(array).tangent is not None
        return is_dual or (bool(array.requires_grad) and torch.is_grad_enabled())

    def export(self, array: Any, queue: Queue) -> object:
        # The queue is on PyTorch's own stream, so there is nothing to wait for.
        return to_dlpack(array)

    def wrap(self, result: Array, like: Any) -> Any:
        block, dtype = result._allocation, getattr(torch, result.dtype)
        if block is not None:
            # Unlike a tensor from DLPack, this one is known to the allocator, so `record_stream` works on it.
            if block.dtype is dtype:
                return block.resize_(result.shape)
            # Autograd limits what may be done to a view in place.
            return block.view(dtype).view(result.shape).detach()
        if 0 in result.shape:
            return torch.empty(result.shape, dtype=dtype, device=like.device)
        return from_dlpack(result)

    def to_numpy(self, array: Any) -> Any:
        array = array.detach().cpu()
        return (array.float() if array.is_floating_point() else array).numpy()


LIBRARY = _PyTorch()
