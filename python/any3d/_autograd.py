"""Joins the native gradients to PyTorch's autograd."""

from __future__ import annotations

from typing import Any

import torch

from any3d import _native
from any3d._geometry import Mesh
from any3d._libraries import Call
from any3d._placement import Placement

Settings = tuple[float, bool, bool, bool]


class _Final(torch.autograd.Function):
    """Ties a gradient to what it depends on, so that differentiating it fails instead of giving zero."""

    @staticmethod
    def forward(ctx: Any, gradient: torch.Tensor, *_: torch.Tensor) -> Any:
        return gradient.clone()

    @staticmethod
    def backward(ctx: Any, *_: Any) -> Any:
        raise RuntimeError("any3d has no second derivatives")


def _gradient(call: Call, result: _native.Array, *sources: torch.Tensor) -> Any:
    apply: Any = _Final.apply
    return apply(call.wrap(result), *sources) if torch.is_grad_enabled() else call.wrap(result)


class _MarchingCubes(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, volume: torch.Tensor, call: Call, placement: Placement, settings: Settings, normals: bool
    ) -> Any:
        [parts], _ = _native.marching_cubes(
            call.queue, call.export(volume), placement, settings, normals, True
        )
        vertices, faces, vertex_normals, edges = (call.wrap(part) for part in parts)
        ctx.save_for_backward(volume, edges)
        ctx.arguments = call.queue.device, placement, settings
        ctx.mark_non_differentiable(*(part for part in (faces, vertex_normals) if part is not None))
        ctx.set_materialize_grads(False)
        return vertices, faces, vertex_normals

    @staticmethod
    def backward(ctx: Any, gradients: torch.Tensor | None, *_: Any) -> Any:
        if gradients is None:
            return (None,) * 5
        (volume, edges), (device, placement, settings) = ctx.saved_tensors, ctx.arguments
        call = Call("volume", volume, device)
        capsules = call.export(edges), call.export(gradients.contiguous())
        result = _native.marching_cubes_backward(
            call.queue, call.export(volume), placement, settings, *capsules
        )
        return _gradient(call, result, volume, gradients), None, None, None, None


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
        return call.wrap(
            _native.sample(call.queue, call.export(volume), call.export(points), placement, channels_last),
        )

    @staticmethod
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
            _gradient(
                call, _native.sample_backward(call.queue, *inputs, to_points), volume, points, gradients
            )
            if is_needed
            else None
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


def edge_middles(
    call: Call, volume: torch.Tensor, placement: Placement, settings: Settings
) -> list[torch.Tensor]:
    """For each volume, the middle of each vertex's grid edge: where the mesh of the inside's mask has it."""
    (rows, slope, intercept), (level, below, closed, _) = placement, settings
    values, level = volume.detach().float(), (level - intercept) / slope
    mask = values <= level if below != (slope < 0) else values >= level
    meshes, _is_batch = _native.marching_cubes(
        call.queue, call.export(mask), (rows, 1, 0), (0.5, False, closed, False), False, False
    )
    return [call.wrap(parts[0]) for parts in meshes]
