"""fused-bilagrid's interface for grids of affine matrices, on any3d."""

from __future__ import annotations

import torch
from torch import Tensor

from any3d import train

__all__ = ["BilateralGrid", "color_correct", "fused_bilagrid_sample", "slice", "total_variation_loss"]


def _positions(
    xy: Tensor | None,
    rgb: Tensor,
    wants_gradient: bool,
    height: int | None,
    width: int | None,
    offsets: Tensor | None,
) -> Tensor | None:
    """The positions of patches with their first pixels at `offsets` in a larger image, or else `xy`."""
    if height is None or width is None or offsets is None:
        return xy if xy is None or wants_gradient else xy.detach()
    if rgb.ndim < 3 or offsets.numel() != 2 * rgb.shape[:-3].numel():
        raise ValueError(f"`patch_offsets` must hold an x and a y for each patch of `rgb` {tuple(rgb.shape)}")
    columns, rows = (torch.arange(rgb.shape[axis], device=rgb.device) for axis in (-2, -3))
    pixels = torch.stack(torch.meshgrid(columns, rows, indexing="xy"), dim=-1)
    spans = torch.tensor([max(width - 1, 1), max(height - 1, 1)], device=rgb.device)
    return (pixels + offsets.reshape(*rgb.shape[:-3], 1, 1, 2)) / spans


def fused_bilagrid_sample(
    bilagrid: Tensor,
    coords: Tensor | None,
    rgb: Tensor,
    compute_coords_grad: bool = False,
    actual_height: int | None = None,
    actual_width: int | None = None,
    patch_offsets: Tensor | None = None,
) -> Tensor:
    """Transforms (N, m, h, w, 3) colours by (N, 12, L, H, W) grids."""
    xy = _positions(coords, rgb, compute_coords_grad, actual_height, actual_width, patch_offsets)
    return train.bilateral_slice(bilagrid, rgb, xy)


def total_variation_loss(x: Tensor) -> Tensor:
    """The smoothness penalty of (N, C, L, H, W) grids."""
    return train.total_variation(x)


def color_correct(img: Tensor, ref: Tensor, num_iters: int = 5, eps: float = 0.5 / 255) -> Tensor:
    """`img` with its colours fitted to those of `ref`."""
    return train.match_colors(img, ref, num_iters, eps)


class BilateralGrid(torch.nn.Module):
    """`num` learnable grids of `grid_X` columns, `grid_Y` rows and `grid_W` levels, at first the identity."""

    def __init__(self, num: int, grid_X: int = 16, grid_Y: int = 16, grid_W: int = 8) -> None:
        super().__init__()
        self.grid_width, self.grid_height, self.grid_guidance = grid_X, grid_Y, grid_W
        self.grids = torch.nn.Parameter(train.identity_grids(num, grid_W, grid_Y, grid_X))

    def tv_loss(self) -> Tensor:
        """The smoothness penalty of all the grids."""
        return train.total_variation(self.grids)

    def forward(
        self,
        grid_xy: Tensor | None,
        rgb: Tensor,
        idx: Tensor | None = None,
        compute_coords_grad: bool = False,
        actual_height: int | None = None,
        actual_width: int | None = None,
        patch_offsets: Tensor | None = None,
    ) -> Tensor:
        """Transforms (B, ..., 3) colours by the B grids that `idx` names, or else by all grids in turn."""
        xy = _positions(grid_xy, rgb, compute_coords_grad, actual_height, actual_width, patch_offsets)
        return train.bilateral_slice(self.grids, rgb, xy, None if idx is None else torch.as_tensor(idx))


def slice(
    bil_grids: BilateralGrid,
    xy: Tensor | None,
    rgb: Tensor,
    grid_idx: Tensor,
    compute_coords_grad: bool = False,
    actual_height: int | None = None,
    actual_width: int | None = None,
    patch_offsets: Tensor | None = None,
) -> dict[str, Tensor]:
    """Transforms (B, ..., 3) colours, and gives them as "rgb".

    `grid_idx` names one grid for all of them, or is (B, ...) with each image's grid in its first element.
    """
    options = compute_coords_grad, actual_height, actual_width, patch_offsets
    if grid_idx.numel() == 1:
        result = bil_grids(None if xy is None else xy[None], rgb[None], grid_idx.view(1), *options)
        return {"rgb": result.squeeze(0)}
    indices = grid_idx if grid_idx.ndim == 1 else grid_idx.flatten(1)[:, 0]
    return {"rgb": bil_grids(xy, rgb, indices, *options)}
