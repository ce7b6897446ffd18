"""Checks and converts the tensors of a call."""

from __future__ import annotations

import torch

from any3d._libraries import Call
from any3d._libraries.pytorch import check_tensor


def call_on(name: str, first: torch.Tensor) -> Call:
    """A call whose first argument must be a tensor. `Call.prepare` then holds the others to that."""
    check_tensor(name, first)
    return Call(name, first)


def export_floats(call: Call, name: str, tensor: torch.Tensor) -> object:
    """A capsule of the tensor as contiguous float32."""
    return call.export(call.prepare(name, tensor, float32=True))


def export_as(call: Call, name: str, tensor: torch.Tensor, dtype: torch.dtype) -> object:
    """A capsule of the tensor as contiguous values of `dtype`. The native code checks its device."""
    check_tensor(name, tensor)
    return call.export(tensor.to(dtype).contiguous())
