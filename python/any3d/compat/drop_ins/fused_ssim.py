"""fused-ssim's interface for images, on any3d."""

from __future__ import annotations

from torch import Tensor

from any3d.train import ssim, ssim_map
from any3d.train._ssim import Padding

__all__ = ["FusedSSIMMap", "allowed_padding", "fused_ssim"]

allowed_padding = ["same", "valid"]


def fused_ssim(img1: Tensor, img2: Tensor, padding: Padding = "same", train: bool = True) -> Tensor:
    """The mean similarity of (N, C, H, W) images. It has a gradient for `img1`, unless `train` is off."""
    return ssim(img1 if train else img1.detach(), img2, padding)


class FusedSSIMMap:
    """Stands for fused-ssim's autograd function, of which callers use only `apply`."""

    @staticmethod
    def apply(
        C1: float,
        C2: float,
        img1: Tensor,
        img2: Tensor,
        padding: Padding = "same",
        train: bool = True,
        spatial_dims: int = 2,
    ) -> Tensor:
        """The similarity of each pixel, with these stabilising constants."""
        if spatial_dims != 2:
            raise ValueError(f"`spatial_dims` must be 2, not {spatial_dims}: any3d compares no volumes")
        return ssim_map(img1 if train else img1.detach(), img2, padding, (C1, C2))
