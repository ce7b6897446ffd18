"""The rasterizers, and gsplat's wrappers of Inria's, which any3d's serve too."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from any3d.splat import rasterization, rasterization_2dgs
from any3d.splat._depth import depth_to_normal

__all__ = [
    "rasterization",
    "rasterization_2dgs",
    "rasterization_2dgs_inria_wrapper",
    "rasterization_inria_wrapper",
]


def rasterization_inria_wrapper(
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
    far_plane: float = 100.0,
    eps2d: float = 0.3,
    sh_degree: int | None = None,
    backgrounds: Tensor | None = None,
    **kwargs: Any,
) -> tuple[Tensor, None, dict[str, Any]]:
    """Renders with `rasterization`. As in Inria's rasterizer, `far_plane` culls nothing.

    Returns:
        The colours, None and an empty dictionary. The colours are (..., H, W, D) for one camera, as in
        gsplat, and (..., C, H, W, D) for several.
    """
    images, _, _ = rasterization(
        means, quats, scales, opacities, colors, viewmats, Ks, width, height,
        near_plane=near_plane, eps2d=eps2d, sh_degree=sh_degree, packed=False, backgrounds=backgrounds,
    )  # fmt: skip
    return images.squeeze(-4), None, {}


def rasterization_2dgs_inria_wrapper(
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
    far_plane: float = 100.0,
    eps2d: float = 0.3,
    sh_degree: int | None = None,
    backgrounds: Tensor | None = None,
    depth_ratio: float = 0,
    **kwargs: Any,
) -> tuple[tuple[Tensor, Tensor], dict[str, Any]]:
    """Renders with `rasterization_2dgs`. `scales` may have two columns, and `far_plane` culls nothing.

    Returns:
        A pair of the (C, H, W, D + 1) colours and depth, and the (C, H, W, 1) alphas; and a dictionary with
        "normals_rend", "normals_surf", "render_distloss" and what `DefaultStrategy` reads. The depth goes
        from the expected one at a `depth_ratio` of 0 to the median at 1.
    """
    if scales.shape[-1] == 2:
        scales = torch.nn.functional.pad(scales, (0, 1), value=1.0)
    images, alphas, normals, _, distortion, median, meta = rasterization_2dgs(
        means, quats, scales, opacities, colors, viewmats, Ks, width, height,
        near_plane=near_plane, eps2d=eps2d, sh_degree=sh_degree, packed=False, backgrounds=backgrounds,
        render_mode="RGB+ED", distloss=True,
    )  # fmt: skip
    depths = torch.lerp(images[..., -1:], median, float(depth_ratio))
    surface_normals = depth_to_normal(depths, torch.linalg.inv_ex(viewmats).inverse, Ks)
    return (torch.cat([images[..., :-1], depths], dim=-1), alphas), {
        "normals_rend": normals,
        "normals_surf": surface_normals * alphas.detach(),
        "render_distloss": distortion,
        "means2d": meta["gradient_2dgs"],
        **{key: meta[key] for key in ("width", "height", "radii", "n_cameras", "gaussian_ids")},
    }
