"""Blending in differentiable PyTorch, from a list of which splat covers which pixel."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from any3d.splat._algebra import require_shape

_MAX_ALPHA = 0.999
# The inverse variance, in pixels, of the blur that keeps a surfel seen edge-on from vanishing.
_SCREEN_FILTER = 2.0


def accumulate(
    means2d: Tensor,
    conics: Tensor,
    opacities: Tensor,
    colors: Tensor,
    gaussian_ids: Tensor,
    pixel_ids: Tensor,
    image_ids: Tensor,
    image_width: int,
    image_height: int,
) -> tuple[Tensor, Tensor]:
    """Blends the hits that `rasterize_to_indices_in_range` lists. Slow, but easy to change.

    Args:
        means2d: (..., N, 2) centres in pixels.
        conics: (..., N, 3) inverse covariances as xx, xy, yy.
        opacities: (..., N).
        colors: (..., N, D).
        gaussian_ids: (M,) each hit's splat. The hits of one pixel come front to back.
        pixel_ids: (M,) its pixel, counted row by row.
        image_ids: (M,) its image, counted over the leading axes.
        image_width: The images' width in pixels.
        image_height: Their height.

    Returns:
        (..., H, W, D) colours and (..., H, W, 1) alphas.
    """
    hits = _Hits(means2d, gaussian_ids, pixel_ids, image_ids, image_width, image_height)
    dx, dy = hits.offsets.unbind(-1)
    xx, xy, yy = hits.pick("conics", conics, 3).unbind(-1)
    weights = hits.weights(opacities, xx * dx * dx + 2 * xy * dx * dy + yy * dy * dy)
    return hits.total(weights * hits.pick("colors", colors, *colors.shape[-1:])), hits.total(weights)


def accumulate_2dgs(
    means2d: Tensor,
    ray_transforms: Tensor,
    opacities: Tensor,
    colors: Tensor,
    normals: Tensor,
    gaussian_ids: Tensor,
    pixel_ids: Tensor,
    image_ids: Tensor,
    image_width: int,
    image_height: int,
) -> tuple[Tensor, Tensor, Tensor]:
    """As `accumulate`, for surfels with (..., N, 3, 3) `ray_transforms` and (..., N, 3) `normals`.

    Returns:
        (..., H, W, D) colours, (..., H, W, 1) alphas and (..., H, W, 3) normals.
    """
    hits = _Hits(means2d, gaussian_ids, pixel_ids, image_ids, image_width, image_height)
    to_pixels = hits.pick("ray_transforms", ray_transforms, 3, 3)
    # The pixel's column and its row are two lines in the surfel's plane, and the ray meets it where they do.
    lines = hits.centres.unsqueeze(-1) * to_pixels[:, 2:] - to_pixels[:, :2]
    meeting = torch.linalg.cross(lines[:, 0], lines[:, 1])
    uv, w = meeting[:, :2], meeting[:, 2]
    on_screen = _SCREEN_FILTER * hits.offsets.square().sum(-1)
    # Compared before dividing, since w is 0 for a ray along the surfel.
    plane_is_nearer = uv.square().sum(-1) < on_screen * w.square()
    in_plane = (uv / torch.where(plane_is_nearer, w, 1.0).unsqueeze(-1)).square().sum(-1)
    weights = hits.weights(opacities, torch.where(plane_is_nearer, in_plane, on_screen))
    return (
        hits.total(weights * hits.pick("colors", colors, *colors.shape[-1:])),
        hits.total(weights),
        hits.total(weights * hits.pick("normals", normals, 3)),
    )


class _Hits:
    """Pairs of a splat and a pixel, grouped by pixel."""

    def __init__(
        self,
        means2d: Tensor,
        gaussian_ids: Tensor,
        pixel_ids: Tensor,
        image_ids: Tensor,
        width: int,
        height: int,
    ) -> None:
        require_shape("means2d", means2d, (*means2d.shape[:-1], 2), "..., N, 2")
        self._splats_shape = means2d.shape[:-1]
        *images, count = self._splats_shape
        self._images_shape = (*images, height, width)
        for name, ids, limit in [
            ("gaussian_ids", gaussian_ids, count),
            ("pixel_ids", pixel_ids, width * height),
            ("image_ids", image_ids, math.prod(images)),
        ]:
            require_shape(name, ids, (gaussian_ids.numel(),), "M")
            if ((ids < 0) | (ids >= limit)).any():
                raise ValueError(f"`{name}` must be at least 0 and below {limit}")
        self._pixels, order = (image_ids.long() * (width * height) + pixel_ids).sort(stable=True)
        self._splats = (image_ids.long() * count + gaussian_ids)[order]
        places = torch.stack([self._pixels % width, self._pixels // width % height], dim=-1)
        self.centres = places.to(means2d.dtype) + 0.5
        self.offsets = self.centres - self.pick("means2d", means2d, 2)

    def pick(self, name: str, values: Tensor, *each: int) -> Tensor:
        """Each hit's row of `values`, which has the shape `each` for every splat."""
        require_shape(name, values, (*self._splats_shape, *each), ", ".join(["...", "N", *map(str, each)]))
        return values.flatten(0, len(self._splats_shape) - 1)[self._splats]

    def weights(self, opacities: Tensor, distances_squared: Tensor) -> Tensor:
        """(M, 1): each hit's alpha times the light that the hits before it let through."""
        alphas = (self.pick("opacities", opacities) * (-0.5 * distances_squared).exp()).clamp_max(_MAX_ALPHA)
        ahead = torch.arange(len(alphas), device=alphas.device) - torch.searchsorted(
            self._pixels, self._pixels
        )
        # A product over a span that doubles. One running sum of logarithms would lose digits as it grew.
        light = torch.where(ahead > 0, 1 - alphas.roll(1), 1.0)
        for doubling in range(int(ahead.max()).bit_length() if len(ahead) else 0):
            span = 1 << doubling
            light = light * torch.where(ahead >= span, light.roll(span), 1.0)
        return (alphas * light).unsqueeze(-1)

    def total(self, values: Tensor) -> Tensor:
        """Sums (M, D) values into (..., H, W, D) images."""
        sums = values.new_zeros(math.prod(self._images_shape), values.shape[1])
        return sums.index_add(0, self._pixels, values).view(*self._images_shape, values.shape[1])
