"""Bilateral grids of colour transforms, joined to autograd."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from any3d import _native
from any3d._autograd import _gradient
from any3d._libraries import Call
from any3d._libraries.pytorch import check_tensor
from any3d.train._tensors import call_on


def _export(call: Call, *tensors: Tensor | None) -> Any:
    return tuple(None if tensor is None else call.export(tensor) for tensor in tensors)


class _Slice(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, grids: Tensor, rgb: Tensor, xy: Tensor | None, indices: Tensor | None, call: Call
    ) -> Any:
        ctx.save_for_backward(grids, rgb, xy, indices)
        ctx.device = call.queue.device
        return call.wrap(_native.bilateral_slice(call.queue, _export(call, grids, rgb, xy, indices)))

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Any:
        inputs = ctx.saved_tensors
        call = Call("grids", inputs[0], ctx.device)
        results = _native.bilateral_slice_backward(
            call.queue, _export(call, *inputs), call.export(upstream.contiguous()), ctx.needs_input_grad[:3]
        )
        return *(result and _gradient(call, result, *inputs, upstream) for result in results), None, None


class _TotalVariation(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, grids: Tensor, call: Call) -> Any:
        ctx.save_for_backward(grids)
        ctx.device = call.queue.device
        return call.wrap(_native.total_variation(call.queue, call.export(grids)))

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Any:
        (grids,) = ctx.saved_tensors
        call = Call("grids", grids, ctx.device)
        result = _native.total_variation_backward(call.queue, call.export(grids), call.export(upstream))
        return _gradient(call, result, grids, upstream), None


def _checked_indices(indices: Tensor, grids: Tensor) -> Tensor:
    check_tensor("indices", indices)
    if indices.is_floating_point() or indices.is_complex() or indices.dtype is torch.bool:
        raise TypeError(f"`indices` must hold integers, not {indices.dtype}")
    count = len(grids) if grids.ndim else 0
    on_host = indices.cpu().long()
    if len(missing := on_host[(on_host < -count) | (on_host >= count)]):
        raise IndexError(f"`indices` holds {int(missing[0])}, but there are {count} grids")
    return indices.to(grids.device, torch.int64).contiguous()


def identity_grids(count: int, levels: int = 8, height: int = 16, width: int = 16) -> Tensor:
    """Gives (count, 12, levels, height, width) bilateral grids that change no colour."""
    return torch.eye(3, 4).view(1, 12, 1, 1, 1).repeat(count, 1, levels, height, width)


def bilateral_slice(
    grids: Tensor, rgb: Tensor, xy: Tensor | None = None, indices: Tensor | None = None
) -> Tensor:
    """Transforms each colour by the affine matrix that a grid holds at its position and its grey value.

    Positions and grey values from 0 to 1 span a grid, and others count as its border.

    Args:
        grids: (G, 12, L, H, W) matrices of 3 rows and 4 columns, on L levels of grey.
        rgb: The (B, ..., 3) colours of B images.
        xy: Their (B, ..., 2) positions. Without them `rgb` is (B, ..., rows, columns, 3), and its outermost
            pixels lie on the grid's border.
        indices: The (B) grids of the images. Without them B is G. Checking indices on a GPU waits for it.

    Returns:
        The new colours as float32, which carry gradients back to `grids`, `rgb` and `xy`.
    """
    call = call_on("grids", grids)
    apply: Any = _Slice.apply
    result: Tensor = apply(
        call.prepare("grids", grids, float32=True),
        call.prepare("rgb", rgb, float32=True),
        None if xy is None else call.prepare("xy", xy, float32=True),
        None if indices is None else _checked_indices(indices, grids),
        call,
    )
    return result


def total_variation(grids: Tensor) -> Tensor:
    """Sums the mean squared differences of neighbours along the last three axes of (G, C, L, H, W) grids."""
    call = call_on("grids", grids)
    apply: Any = _TotalVariation.apply
    result: Tensor = apply(call.prepare("grids", grids, float32=True), call)
    return result
