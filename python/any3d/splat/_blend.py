"""Binning and blending as one node of autograd's graph."""

from __future__ import annotations

import math
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from any3d import _native
from any3d.splat._cameras import Cameras
from any3d.splat._scene import Splats
from any3d.splat._tensors import Tensors, direct, first_order, is_recorded

# Where the node's inputs start that come after the layers.
_SHIFTS, _TILES, _SPLATS, _POSES = 7, 8, 11, 14
# Of a row that is a number, a vector or a 3x3 matrix.
_INNER_STRIDES = (), (1,), (3, 1)


class Layers(NamedTuple):
    """What is blended. Surfels have maps, and their vectors are normals."""

    centres: Tensor | None
    vectors: Tensor | None
    maps: Tensor | None
    opacities: Tensor
    colors: Tensor | None
    depths: Tensor | None
    backgrounds: Tensor | None


class Canvas(NamedTuple):
    """The images."""

    shape: tuple[int, ...]
    """(..., C)."""
    size: tuple[int, int]
    color_channels: int
    has_depth: bool = False
    is_depth_expected: bool = False


class Boxes(NamedTuple):
    """Rows that are still to be put in order."""

    radii: Tensor
    images: Tensor | None
    tile: int
    are_tight: bool


class Binned(NamedTuple):
    """The order that came with the rows' projection."""

    lists: Tensor


class Tiles(NamedTuple):
    """A caller's list of rows for each tile."""

    tile: int
    grid: tuple[int, int]
    starts: Tensor
    rows: Tensor
    enabled: Tensor | None


Order = Boxes | Binned | Tiles


class _Job(NamedTuple):
    """All of a blend but its tensors."""

    tensors: Tensors
    canvas: Canvas
    tiling: tuple[int, tuple[int, int]] | None
    optics: tuple[Any, ...] | None
    absgrad_holder: weakref.ref[Tensor] | None

    def layers(self, inputs: Sequence[Tensor | None]) -> tuple[Any, ...]:
        export = self.tensors.export
        tiles = space = None
        if self.tiling is not None:
            tiles = *self.tiling, *export(*inputs[_TILES:_SPLATS])
        if self.optics is not None:
            splats = math.prod(self.canvas.shape[:-1]), *export(*inputs[_SPLATS:_POSES]), None, None
            space = splats, (self.optics, *export(*inputs[_POSES:]))
        return self.canvas, export(*inputs[:_SHIFTS]), space, tiles

    def run(self, inputs: Sequence[Tensor | None], order: Order, keeps_trace: bool) -> list[Any]:
        export, boxes, binned = self.tensors.export, None, None
        if isinstance(order, Binned):
            (binned,) = export(order.lists)
        elif isinstance(order, Boxes):
            boxes = *export(order.radii, order.images), order.tile, order.are_tight
        return self.tensors.wrap(
            _native.splat_blend(self.tensors.queue, self.layers(inputs), boxes, binned, keeps_trace)
        )


class _Blend(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, job: _Job, order: Order, *inputs: Tensor | None) -> Any:
        *images, trace, lists = job.run(inputs, order, True)
        # No image is kept, so callers may edit them in place.
        ctx.save_for_backward(trace, order.lists if isinstance(order, Binned) else lists, *inputs)
        ctx.job = job
        ctx.set_materialize_grads(False)
        return tuple(images)

    @staticmethod
    @first_order
    def backward(ctx: Any, *by_images: Tensor | None) -> Any:
        job, (trace, order, *inputs), needs = ctx.job, ctx.saved_tensors, ctx.needs_input_grad[2:]
        tensors, layers, is_in_space = job.tensors, Layers(*inputs[:_SHIFTS]), job.optics is not None
        wants_poses = is_in_space and needs[_POSES]
        if is_in_space and inputs[_POSES + 1] is not None and (wants_poses or needs[_POSES + 1]):
            raise NotImplementedError("`viewmats` has no gradient under a rolling shutter with `with_eval3d`")
        by = tensors.export(*[it if it is None else it.contiguous() for it in by_images])
        holder = job.absgrad_holder and job.absgrad_holder()
        wants = needs[_SHIFTS - 1], wants_poses, holder is not None
        summed, spans, others = _native.splat_blend_backward(
            tensors.queue, job.layers(inputs), tensors.export(trace, order), by, wants, layers.opacities.shape
        )
        table, backgrounds, means, quats, scales, poses = tensors.wrap([summed, *others])

        # The gradients stay columns of one table, which projection's backward pass reads as they are.
        *parts, sizes, shifts = spans
        gradients: list[Any] = [None] * len(inputs)
        strides = table.stride()[:-1]
        for index, span in [*enumerate(parts), (_SHIFTS, shifts)]:
            if span is not None and needs[index]:
                shape = inputs[index].shape
                inner = _INNER_STRIDES[len(shape) - len(strides)]
                gradients[index] = table.as_strided(shape, strides + inner, span[0])
        whole = {
            _SHIFTS - 1: backgrounds,
            _SPLATS: means,
            _SPLATS + 1: quats,
            _SPLATS + 2: scales,
            _POSES: poses,
        }
        for index, gradient in whole.items():
            if gradient is not None and needs[index]:
                gradients[index] = gradient.resize_(inputs[index].shape)
        if holder is not None and sizes is not None:
            holder.absgrad = table[..., sizes[0] : sizes[1]].contiguous()
        return None, None, *gradients


_apply = direct(_Blend)


def _job(
    tensors: Tensors, canvas: Canvas, order: Order, optics: Any = None, absgrad: Tensor | None = None
) -> tuple[_Job, tuple[Tensor | None, ...]]:
    holder = None if absgrad is None else weakref.ref(absgrad)
    if not isinstance(order, Tiles):
        return _Job(tensors, canvas, None, optics, holder), (None, None, None)
    return _Job(tensors, canvas, order[:2], optics, holder), order[2:]


def blend(
    tensors: Tensors,
    canvas: Canvas,
    layers: Layers,
    order: Order,
    *,
    space: tuple[Splats, Cameras] | None = None,
    shifts: Tensor | None = None,
    absgrad: Tensor | None = None,
) -> Sequence[Any]:
    """Colours and alphas, and for surfels normals, distortions and medians.

    Args:
        space: What to evaluate along each pixel's ray, in place of the layers' footprints.
        shifts: Gets the gradient by which 2DGS densifies. Its values are not read.
        absgrad: Gets that attribute in the backward pass.
    """
    job, lists = _job(tensors, canvas, order, space and space[1].optics, absgrad)
    inputs = (*layers, shifts, *lists, *(() if space is None else (*space[0][:3], *space[1].tensors)))
    return _apply(job, order, *inputs) if is_recorded(inputs) else job.run(inputs, order, False)[:5]


def list_hits(
    tensors: Tensors, canvas: Canvas, layers: Layers, tiles: Tiles, part: tuple[int, int], lights: Tensor
) -> list[Tensor]:
    """The splat and the pixel of each hit within a part of each tile's list."""
    job, lists = _job(tensors, canvas, tiles)
    return tensors.wrap(
        _native.splat_hits(tensors.queue, job.layers((*layers, None, *lists)), part, *tensors.export(lights))
    )
