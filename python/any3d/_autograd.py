"""Joins the native gradients to PyTorch's autograd."""

from __future__ import annotations

from typing import Any

import torch
from torch.autograd.function import once_differentiable

from any3d import _native
from any3d._geometry import Mesh
from any3d._libraries import Call
from any3d._placement import Placement

Settings = tuple[float, bool, bool, bool]


def _own(call: Call, result: _native.Array | None) -> Any:
    """A result that is no view, since autograd forbids changing a function's views in place."""
    return None if result is None else call.wrap(result).detach()


class _MarchingCubes(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, volume: torch.Tensor, call: Call, placement: Placement, settings: Settings, normals: bool
    ) -> Any:
        [parts], _ = _native.marching_cubes(
            call.queue, call.export(volume), placement, settings, normals, True
        )
        vertices, faces, vertex_normals, edges = (_own(call, part) for part in parts)
        ctx.save_for_backward(volume, edges)
        ctx.arguments = call.queue.device, placement, settings
        ctx.mark_non_differentiable(*(part for part in (faces, vertex_normals) if part is not None))
        ctx.set_materialize_grads(False)
        return vertices, faces, vertex_normals

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradients: torch.Tensor | None, *_: Any) -> Any:
        if gradients is None:
            return (None,) * 5
        (volume, edges), (device, placement, settings) = ctx.saved_tensors, ctx.arguments
        call = Call("volume", volume, device)
        capsules = call.export(edges), call.export(gradients.contiguous())
        result = _native.marching_cubes_backward(
            call.queue, call.export(volume), placement, settings, *capsules
        )
        return call.wrap(result), None, None, None, None


class _Sample(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        volume: torch.Tensor,
        points: torch.Tensor,
        call: Call,
        placement: Placement,
        channels_last: bool,
    ) -> Any:
        ctx.save_for_backward(volume, points)
        ctx.arguments = call.queue.device, placement, channels_last
        return _own(
            call,
            _native.sample(call.queue, call.export(volume), call.export(points), placement, channels_last),
        )

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradients: torch.Tensor) -> Any:
        (volume, points), (device, placement, channels_last) = ctx.saved_tensors, ctx.arguments
        call = Call("volume", volume, device)
        inputs = (
            call.export(volume),
            call.export(points),
            placement,
            channels_last,
            call.export(gradients.contiguous()),
        )
        by_volume, by_points = (
            call.wrap(_native.sample_backward(call.queue, *inputs, to_points)) if is_needed else None
            for to_points, is_needed in zip((False, True), ctx.needs_input_grad, strict=False)
        )
        return by_volume, by_points, None, None, None


def differentiable_meshes(
    call: Call, volume: torch.Tensor, placement: Placement, settings: Settings, normals: bool
) -> tuple[list[Mesh[Any]], bool]:
    """One mesh for each volume, and whether they came as a batch."""
    apply: Any = _MarchingCubes.apply
    volumes = volume.unbind() if volume.ndim == 4 else (volume,)
    return [Mesh(*apply(item, call, placement, settings, normals)) for item in volumes], volume.ndim == 4


def differentiable_samples(
    call: Call, volume: torch.Tensor, points: torch.Tensor, placement: Placement, channels_last: bool
) -> Any:
    """The interpolated values."""
    apply: Any = _Sample.apply
    return apply(volume, points, call, placement, channels_last)
