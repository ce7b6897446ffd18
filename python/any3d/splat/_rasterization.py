"""Renders 3D Gaussians: 3DGS and 3DGUT."""

from __future__ import annotations

import math
from typing import Any, Literal

from torch import Tensor

from any3d.splat._blend import Binned, Boxes, Layers, blend
from any3d.splat._cameras import (
    CameraModel,
    FThetaCameraDistortionParameters,
    Lens,
    RollingShutterType,
    UnscentedTransformParameters,
    take_cameras,
)
from any3d.splat._distributed import exchange_dense, exchange_packed, gather_cameras
from any3d.splat._meta import Later, describe
from any3d.splat._modes import RenderMode, take_mode
from any3d.splat._project import Rows, Settings, project, sigma_points
from any3d.splat._scene import take_colors, take_splats
from any3d.splat._tensors import Tensors, choice, integer

_SIGMA_POINTS = sigma_points(UnscentedTransformParameters())


def rasterization(
    means: Tensor,
    quats: Tensor | None,
    scales: Tensor | None,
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
    packed: bool = True,
    tile_size: int = 16,
    backgrounds: Tensor | None = None,
    render_mode: RenderMode = "RGB",
    sparse_grad: bool = False,
    absgrad: bool = False,
    rasterize_mode: Literal["classic", "antialiased"] = "classic",
    channel_chunk: int = 32,
    distributed: bool = False,
    camera_model: CameraModel = "pinhole",
    segmented: bool = False,
    covars: Tensor | None = None,
    with_ut: bool = False,
    with_eval3d: bool = False,
    radial_coeffs: Tensor | None = None,
    tangential_coeffs: Tensor | None = None,
    thin_prism_coeffs: Tensor | None = None,
    ftheta_coeffs: FThetaCameraDistortionParameters | None = None,
    rolling_shutter: RollingShutterType = RollingShutterType.GLOBAL,
    viewmats_rs: Tensor | None = None,
) -> tuple[Tensor, Tensor, dict[str, Any]]:
    """Renders N Gaussians for C cameras, differentiably. The arguments and results are those of gsplat 1.5.3.

    Args:
        means: (..., N, 3), where "..." are any batch dimensions.
        quats: (..., N, 4) rotations as w, x, y, z, of any length.
        scales: (..., N, 3) standard deviations.
        opacities: (..., N).
        colors: (..., [C,] N, D), or with `sh_degree` (..., [C,] N, K, 3) spherical harmonics.
        viewmats: (..., C, 4, 4), from the world to cameras that look along +z.
        Ks: (..., C, 3, 3). Pixel centres lie at +0.5.
        radius_clip: Splats are dropped unless a radius is greater, in pixels.
        eps2d: The variance that is added in the image, which "antialiased" makes up for in the opacity.
        packed: Whether `meta` has rows only for the splats that each camera sees. That saves memory.
        tile_size: A multiple of 8. It decides `meta`'s tiles, and where a footprint may be cut off.
        backgrounds: (..., C, D), or (D,) for all images.
        render_mode: "D" is the blended depth, and "ED" that over the alpha. Either is the last channel.
        sparse_grad: Whether means, rotations and scales get sparse gradients. It needs `packed`.
        absgrad: Whether backward gives `meta["means2d"]` an `absgrad`: the pixels' absolute gradients.
        channel_chunk: Ignored, as is `segmented`. Neither would change the result.
        distributed: Whether each rank has a share of the splats, and renders all for its own C cameras.
        covars: (..., N, 3, 3), in place of `quats` and `scales`.
        with_ut: Projects by the unscented transform, which distortion, "ftheta" and a rolling shutter need.
        with_eval3d: Evaluates each Gaussian in space, along each pixel's ray. With `with_ut`, that is 3DGUT.
        radial_coeffs: OpenCV's, (..., C, 6) or the first 4 for "pinhole", and (..., C, 4) for "fisheye".
        tangential_coeffs: (..., C, 2).
        thin_prism_coeffs: (..., C, 4).
        viewmats_rs: The poses when a rolling shutter closes.

    Returns:
        (..., C, H, W, D) colours, (..., C, H, W, 1) alphas, and a dictionary of what was projected.
    """
    lens = Lens(
        radial_coeffs, tangential_coeffs, thin_prism_coeffs, ftheta_coeffs, rolling_shutter, viewmats_rs
    )
    is_bent = any(part is not None for part in lens[:4]) or camera_model == "ftheta"
    if not with_ut and (is_bent or rolling_shutter is not RollingShutterType.GLOBAL):
        raise ValueError("distortion, the camera model 'ftheta' and a rolling shutter need `with_ut=True`")
    if (with_ut or with_eval3d) and (packed or covars is not None):
        raise ValueError(
            "`with_ut` and `with_eval3d` need `packed=False`, and `quats` and `scales`, not `covars`"
        )
    is_antialiased = choice("rasterize_mode", rasterize_mode, ("classic", "antialiased")) == 1
    tile = integer("tile_size", tile_size, 1)

    tensors = Tensors("means", means)
    splats = take_splats(tensors, means, quats, scales, opacities, covars, (3, 3))
    cameras = take_cameras(tensors, splats.batch, viewmats, Ks, (width, height), camera_model, lens)
    images, count = cameras.shape, means.shape[-2]
    given = take_colors(tensors, colors, sh_degree, images, count)
    canvas, shown, backgrounds = take_mode(tensors, render_mode, given, backgrounds, images, cameras.size)
    if distributed:
        if absgrad or with_eval3d or given.is_per_image or splats.batch:
            raise ValueError(
                "`distributed` allows no `absgrad`, `with_eval3d`, `colors` for each camera or batches"
            )
        gathered = [it if it is None else it.contiguous() for it in gather_cameras(*cameras.tensors)]
        cameras = cameras._replace(tensors=tuple(gathered))

    points, limits = _SIGMA_POINTS if with_ut else None, (near_plane, far_plane, eps2d, radius_clip)
    settings = Settings(False, points, *limits, is_antialiased, bool(packed), True, False)
    binning = None if distributed else (tile, bool(with_eval3d))
    rows, lists = project(tensors, splats, shown, cameras, settings, sparse_grad, binning)
    own = _exchange(rows, images[-1], count) if distributed else rows
    results = blend(
        tensors,
        canvas,
        Layers(
            own.centres,
            None if with_eval3d else own.vectors,
            None,
            own.opacities,
            own.colors,
            own.depths,
            backgrounds,
        ),
        Boxes(own.radii, own.images, tile, not with_ut) if lists is None else Binned(lists),
        space=(splats, cameras) if with_eval3d else None,
        absgrad=rows.centres if absgrad else None,
    )
    meta = describe(rows, own, images, cameras.size, tile)
    batch_ids = Later(lambda: rows.ids(images)[0]) if packed else None
    meta.update(batch_ids=batch_ids, conics=rows.vectors, n_batches=math.prod(images[:-1]))
    return results[0], results[1], meta


def _exchange(rows: Rows, cameras: int, splats: int) -> Rows:
    """All ranks' rows for this rank's cameras."""
    sent = [*rows[:5], *([] if rows.colors is None else [rows.colors])]
    image_ids = splat_ids = None
    if rows.images is None or rows.splats is None:
        received = exchange_dense(sent)
    else:
        received, image_ids, splat_ids = exchange_packed(sent, rows.images, rows.splats, cameras, splats)
        image_ids = image_ids.contiguous()
    radii, centres, depths, opacities, conics, *colors = (tensor.contiguous() for tensor in received)
    return Rows(
        radii, centres, depths, opacities, conics, None, colors[0] if colors else None, image_ids, splat_ids
    )
