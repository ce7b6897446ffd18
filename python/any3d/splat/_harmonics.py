"""Spherical harmonics on their own."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from any3d import _native
from any3d.splat._scene import take_degree
from any3d.splat._tensors import Tensors, first_order, shape_of


class _Harmonics(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, dirs: Tensor, coeffs: Tensor, tensors: Tensors, degree: int) -> Any:
        ctx.save_for_backward(dirs, coeffs)
        ctx.tensors, ctx.sizes = tensors, (coeffs.shape[-2], degree, dirs.shape[:-1])
        return tensors.call.wrap(
            _native.splat_harmonics(tensors.queue, tensors.export(dirs, coeffs), *ctx.sizes)
        )

    @staticmethod
    @first_order
    def backward(ctx: Any, by_sums: Tensor) -> Any:
        tensors = ctx.tensors
        arrays = *tensors.export(*ctx.saved_tensors), *tensors.export_rows(by_sums.numel() // 3, by_sums)
        return *tensors.wrap(_native.splat_harmonics_backward(tensors.queue, arrays, *ctx.sizes)), None, None


def spherical_harmonics(
    degrees_to_use: int, dirs: Tensor, coeffs: Tensor, masks: Tensor | None = None
) -> Tensor:
    """Sums real spherical harmonics up to a degree of at most 4, with no offset or clamp.

    Args:
        dirs: (..., 3) directions of any length.
        coeffs: (..., K, 3), of which the first (degree + 1)^2 count.
        masks: (...). Where it is false, the (..., 3) result and its gradients are zeros.
    """
    tensors, shape = Tensors("dirs", dirs), shape_of("dirs", dirs, "..., 3")[:-1]
    terms = shape_of("coeffs", coeffs, "..., K, 3")[-2]
    degree = take_degree("degrees_to_use", degrees_to_use, "coeffs", terms)
    dirs = tensors.take("dirs", dirs, (*shape, 3), "..., 3")
    coeffs = tensors.take("coeffs", coeffs, (*shape, terms, 3), "..., K, 3")
    apply: Any = _Harmonics.apply
    sums: Tensor = apply(dirs, coeffs, tensors, degree)
    if masks is None:
        return sums
    return torch.where(tensors.take("masks", masks, shape, "...", torch.bool)[..., None], sums, 0.0)
