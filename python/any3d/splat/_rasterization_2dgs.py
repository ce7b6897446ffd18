"""Renders flat Gaussians: 2DGS."""

from __future__ import annotations

from functools import partial
from typing import Any, Literal

import torch
from torch import Tensor

from any3d.splat._blend import Binned, Layers, blend
from any3d.splat._cameras import take_cameras
from any3d.splat._depth import depth_to_normal
from any3d.splat._meta import Later, describe
from any3d.splat._modes import RenderMode, take_mode
from any3d.splat._project import Rows, Settings, project
from any3d.splat._scene import take_colors, take_splats
from any3d.splat._tensors import Tensors, choice, integer


def rasterization_2dgs(
    means: Tensor,
    quats: Tensor,
    scales: Tensor,
    opacities: Tensor,
    colors: Tensor,
    viewmats: Tensor,
    Ks: Tensor,
    width: int,
    height: int,
    near_plane: float = 0.01,
    far_plane: float = 1e10,
    radius_clip: float = 0.0,
    eps2d: float = 0.3,
    sh_degree: int | None = None,
    packed: bool = False,
    tile_size: int = 16,
    backgrounds: Tensor | None = None,
    render_mode: RenderMode = "RGB",
    sparse_grad: bool = False,
    absgrad: bool = False,
    distloss: bool = False,
    depth_mode: Literal["expected", "median"] = "expected",
) -> tuple[Tensor, Tensor, Tensor, Tensor | None, Tensor, Tensor, dict[str, Any]]:
    """Renders Gaussians that lie flat along their first two axes. See `rasterization` for most arguments.

    Args:
        eps2d: Ignored. A splat is never thinner in the image than a Gaussian of variance 1/2.
        distloss: Only asks that the mode has a depth. The distortion is there in any case.
        depth_mode: Which depth the normals from depth are made of.

    Returns:
        Colours, alphas, normals in the world, normals from depth if the mode has both colours and depth,
        distortions, median depths, and a dictionary of what was projected.
    """
    tensors, tile = Tensors("means", means), integer("tile_size", tile_size, 1)
    splats = take_splats(tensors, means, quats, scales, opacities)
    cameras = take_cameras(tensors, splats.batch, viewmats, Ks, (width, height))
    images, (poses, _, intrinsics, *_) = cameras.shape, cameras.tensors
    given = take_colors(tensors, colors, sh_degree, images, means.shape[-2])
    canvas, shown, backgrounds = take_mode(tensors, render_mode, given, backgrounds, images, cameras.size)
    uses_median = choice("depth_mode", depth_mode, ("expected", "median")) == 1
    if distloss and not canvas.has_depth:
        raise ValueError(f"`distloss` needs a `render_mode` with depth, not {render_mode!r}")

    # Blending normals in the world's frame saves turning an image of them.
    settings = Settings(
        True, None, near_plane, far_plane, eps2d, radius_clip, False, bool(packed), True, True
    )
    rows, lists = project(tensors, splats, shown, cameras, settings, sparse_grad, (tile, False))
    assert lists is not None
    shifts = _shifts(rows) if torch.is_grad_enabled() else None
    image, alphas, normals, distortions, medians = blend(
        tensors,
        canvas,
        Layers(rows.centres, rows.vectors, rows.maps, rows.opacities, rows.colors, rows.depths, backgrounds),
        Binned(lists),
        shifts=shifts,
        absgrad=rows.centres if absgrad else None,
    )
    from_depth = None
    if "+" in render_mode:
        depths = medians if uses_median else image[..., -1:]
        from_depth = depth_to_normal(depths, torch.linalg.inv_ex(poses).inverse, intrinsics).squeeze(0)

    meta = describe(rows, rows, images, cameras.size, tile)
    meta.update(
        ray_transforms=rows.maps,
        normals=Later(partial(_camera_normals, rows, poses.clone(), torch.is_grad_enabled())),
        render_distort=distortions,
        gradient_2dgs=Later(partial(_shifts, rows)) if shifts is None else shifts,
    )
    return image, alphas, normals, from_depth, distortions, medians, meta


def _shifts(rows: Rows) -> Tensor:
    return torch.zeros_like(rows.centres, requires_grad=True)


def _camera_normals(rows: Rows, poses: Tensor, is_recorded: bool) -> Tensor:
    """Works in the mode of the rendering, whatever the reader's is."""
    with torch.inference_mode(False), torch.set_grad_enabled(is_recorded):
        poses = poses[..., None, :, :] if rows.images is None else poses.view(-1, 4, 4)[rows.images]
        # The world's normals count as the inverse pose's work, so the last row takes part. It adds zero.
        turns = poses[..., :3, :3] - poses[..., :3, 3:] * poses[..., 3:, :3]
        return (turns * rows.vectors[..., None, :]).sum(-1)
