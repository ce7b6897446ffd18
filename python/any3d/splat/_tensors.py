"""Checks tensors and hands them to the native code, in few steps, since a call takes under a millisecond."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad
from torch.autograd.function import once_differentiable

from any3d._libraries import Call
from any3d._libraries.pytorch import check_tensor
from any3d.splat._algebra import require_shape

_PLAIN = (Tensor, torch.nn.Parameter)
_MAX_INTEGER = 2**31 - 1


class Tensors:
    """The tensors of one call, which the first decides the device of."""

    __slots__ = ("call", "device", "queue")

    def __init__(self, name: str, first: Tensor) -> None:
        check_tensor(name, first)
        self.call, self.device = Call(name, first), first.device
        self.queue = self.call.queue
        self.call.library.check_call(name)

    def take(
        self, name: str, tensor: Any, shape: Sequence[int], pattern: str, dtype: torch.dtype = torch.float32
    ) -> Tensor:
        """The argument as a contiguous tensor of `dtype`. It must have `shape`, which `pattern` explains."""
        is_plain = type(tensor) in _PLAIN and tensor.layout is torch.strided and tensor.device == self.device
        if not is_plain:
            check_tensor(name, tensor)
            self.call.prepare(name, tensor.detach())
        if tensor.shape != shape:
            require_shape(name, tensor, shape, pattern)
        if tensor.dtype is not dtype:
            if tensor.is_complex():
                raise TypeError(f"`{name}` must hold real numbers, not {tensor.dtype}")
            tensor = tensor.to(dtype)
        return tensor.contiguous()  # type: ignore[no-any-return]

    def take_optional(
        self, name: str, tensor: Any, shape: Sequence[int], pattern: str, dtype: torch.dtype = torch.float32
    ) -> Tensor | None:
        """The same for an argument that may be None."""
        return None if tensor is None else self.take(name, tensor, shape, pattern, dtype)

    def export(self, *tensors: Tensor | None) -> tuple[object, ...]:
        """A capsule for each contiguous tensor."""
        export, queue = self.call.library.export, self.queue
        return tuple([None if tensor is None else export(tensor, queue) for tensor in tensors])

    def export_rows(self, rows: int, *tensors: Tensor | None) -> tuple[object, ...]:
        """A capsule for each tensor as a matrix, with no copy of one that is columns of a wider table."""
        matrices = [None if it is None or rows == 0 else it.reshape(rows, -1) for it in tensors]
        return self.export(
            *[it if it is None or 1 in (it.stride(1), it.shape[1]) else it.contiguous() for it in matrices]
        )

    def wrap(self, results: Iterable[Any]) -> list[Any]:
        """The native code's results as tensors."""
        wrap, first = self.call.library.wrap, self.call.first
        return [None if result is None else wrap(result, first) for result in results]


def shape_of(name: str, tensor: Any, pattern: str) -> tuple[int, ...]:
    """The shape of a tensor that has at least the axes which `pattern` names."""
    check_tensor(name, tensor)
    if tensor.ndim < pattern.count(",") + ("..." not in pattern):
        require_shape(name, tensor, (), pattern)
    return tuple(tensor.shape)


def integer(name: str, value: Any, least: int = 0) -> int:
    """A count, which programs also pass as a NumPy scalar, a tensor or a whole float."""
    try:
        number = int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` must be an integer, not {value!r}") from None
    if not least <= number <= _MAX_INTEGER:
        raise ValueError(f"`{name}` must be from {least} to 2^31 - 1, not {number}")
    return number


def choice(name: str, value: object, choices: Sequence[str]) -> int:
    """The place of a value among the choices."""
    if value not in choices:
        raise ValueError(f"`{name}` must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices.index(value)


def is_recorded(tensors: Iterable[Tensor | None]) -> bool:
    """Whether autograd must see a call on these. That includes forward mode, which it refuses clearly."""
    if torch.is_grad_enabled():
        for tensor in tensors:
            if tensor is not None and tensor.requires_grad:
                return True
    return bool(forward_ad._current_level >= 0)


def direct(function: type[torch.autograd.Function]) -> Any:
    """A node's `apply`, without the steps for functorch, which takes none of these nodes."""
    apply, wrapped = vars(torch._C._FunctionBase)["apply"].__get__(None, function), function.apply
    return lambda *inputs: (wrapped if torch._C._are_functorch_transforms_active() else apply)(*inputs)


def first_order(backward: Callable[..., Any]) -> Any:
    """`once_differentiable`, which costs nothing unless a graph of the gradients is asked for."""
    guarded = once_differentiable(backward)
    return lambda ctx, *gradients: (guarded if torch.is_grad_enabled() else backward)(ctx, *gradients)
