"""Projection and colours as one node of autograd's graph."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from any3d import _native
from any3d.splat._cameras import Cameras, UnscentedTransformParameters
from any3d.splat._scene import Colors, Splats
from any3d.splat._tensors import Tensors, direct, first_order, is_recorded

_UPPER_TRIANGLE = [0, 1, 2, 4, 5, 8]
_MEANS, _QUATS, _SCALES, _COVARS = range(4)
_GRADIENTS = 8


class Settings(NamedTuple):
    """The fields of the native projector."""

    is_surfel: bool
    sigma_points: tuple[float, float, float, float, bool] | None
    near: float
    far: float
    blur: float
    min_radius: float
    is_antialiased: bool
    is_packed: bool
    keeps_opacity: bool
    has_world_normals: bool


def sigma_points(it: UnscentedTransformParameters) -> tuple[float, float, float, float, bool]:
    """The parameters as `Settings` has them."""
    return it.alpha, it.beta, it.kappa, it.in_image_margin_factor, bool(it.require_all_sigma_points_valid)


class Rows(NamedTuple):
    """A row for each splat in each image: (..., C, N) of them, or (nnz,) if they are packed."""

    radii: Tensor
    centres: Tensor
    depths: Tensor
    opacities: Tensor
    vectors: Tensor
    """Conics, or the normals of surfels."""
    maps: Tensor | None
    colors: Tensor | None
    images: Tensor | None
    splats: Tensor | None

    def ids(self, images: tuple[int, ...]) -> tuple[Tensor, Tensor, Tensor]:
        """The batch, camera and splat of each packed row of the (..., C) images."""
        assert self.images is not None and self.splats is not None
        if len(images) == 1:
            return torch.zeros_like(self.images), self.images, self.splats
        return self.images // max(images[-1], 1), self.images % max(images[-1], 1), self.splats


class _Job(NamedTuple):
    """All of a projection but its tensors: the splats', the colours, and the cameras'."""

    tensors: Tensors
    settings: Settings
    shape: tuple[int, ...]
    colors: tuple[int, int | None, bool]
    optics: tuple[Any, ...]
    is_sparse: bool
    binning: tuple[int, bool] | None

    def has_matrices(self, inputs: Sequence[Any]) -> bool:
        return inputs[_COVARS] is not None and bool(inputs[_COVARS].ndim > inputs[_MEANS].ndim)

    def scene(self, inputs: Sequence[Any]) -> tuple[Any, ...]:
        if self.has_matrices(inputs):
            triangles = inputs[_COVARS].flatten(-2)[..., _UPPER_TRIANGLE].contiguous()
            inputs = [*inputs[:_COVARS], triangles, *inputs[_COVARS + 1 :]]
        capsules = self.tensors.export(*inputs)
        splats = math.prod(self.shape[:-2]), *capsules[:5]
        return splats, (capsules[5], *self.colors), (self.optics, *capsules[6:])

    def run(self, inputs: Sequence[Any]) -> list[Any]:
        scene = self.scene(inputs)
        return _native.splat_project(self.tensors.queue, scene, self.settings, self.shape, self.binning)


def _as_matrices(triangles: Tensor) -> Tensor:
    matrices = triangles.new_zeros(*triangles.shape[:-1], 9)
    matrices[..., _UPPER_TRIANGLE] = triangles
    return matrices.view(*triangles.shape[:-1], 3, 3)


class _Project(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, job: _Job, *inputs: Tensor | None) -> Any:
        *outputs, seen, starts = job.tensors.wrap(job.run(inputs))
        rows = Rows(*outputs[:-1])
        ctx.save_for_backward(seen, starts, rows.splats if job.is_sparse else None, *inputs)
        ctx.job, ctx.rows = job, rows.depths.numel()
        ctx.set_materialize_grads(False)
        if job.settings.sigma_points is not None:
            ctx.mark_non_differentiable(rows.centres, rows.depths, rows.vectors)
        return tuple(outputs)

    @staticmethod
    @first_order
    def backward(ctx: Any, _radii: None, *by_rows: Tensor | None) -> Any:
        job, (seen, starts, splat_ids, *inputs) = ctx.job, ctx.saved_tensors
        needs = ctx.needs_input_grad[1 : 1 + _GRADIENTS]
        shapes = [it.shape if is_needed else None for it, is_needed in zip(inputs, needs, strict=False)]
        if job.settings.sigma_points is not None:
            shapes[_QUATS] = shapes[_SCALES] = None
        if shapes[_COVARS] is not None:
            shapes[_COVARS] = (*inputs[_MEANS].shape[:-1], 6)
        if job.is_sparse:
            shapes[:4] = [shape and (ctx.rows, shape[-1]) for shape in shapes[:4]]

        visibility = *job.tensors.export(seen, starts), ctx.rows
        by = job.tensors.export_rows(ctx.rows, *by_rows[:6])
        gradients = job.tensors.wrap(
            _native.splat_project_backward(
                job.tensors.queue, job.scene(inputs), job.settings, visibility, by, shapes, job.is_sparse
            )
        )
        if gradients[_COVARS] is not None and job.has_matrices(inputs):
            gradients[_COVARS] = _as_matrices(gradients[_COVARS])
        for index in range(4 if job.is_sparse else 0):
            if gradients[index] is not None:
                gradients[index] = torch.sparse_coo_tensor(
                    splat_ids[None],
                    gradients[index],
                    inputs[index].shape,
                    check_invariants=False,
                    is_coalesced=job.shape[-2] == 1,
                )
        return None, *gradients, *[None] * (len(inputs) - _GRADIENTS)


_apply = direct(_Project)


def project(
    tensors: Tensors,
    splats: Splats,
    colors: Colors,
    cameras: Cameras,
    settings: Settings,
    sparse_grad: bool = False,
    binning: tuple[int, bool] | None = None,
) -> tuple[Rows, Tensor | None]:
    """Each splat's footprint and colour in each image, and their order for blending if that is asked for.

    Args:
        binning: The side of a tile, and whether blending will evaluate the splats along rays.
    """
    if sparse_grad and (not settings.is_packed or splats.batch):
        raise ValueError("`sparse_grad` needs `packed=True`, and no batch dimensions")
    shape = (*cameras.shape, splats.means.shape[-2])
    job = _Job(tensors, settings, shape, colors[1:], cameras.optics, bool(sparse_grad), binning)
    inputs = (*splats, colors.values, *cameras.tensors)
    *rows, order = _apply(job, *inputs) if is_recorded(inputs) else tensors.wrap(job.run(inputs)[:-2])
    return Rows(*rows), order
