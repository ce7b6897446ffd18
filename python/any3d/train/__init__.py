"""The parts of Gaussian splat training other than rendering, on PyTorch's tensors."""

from any3d.train._bilateral import bilateral_slice, identity_grids, total_variation
from any3d.train._color_fit import match_colors
from any3d.train._ssim import ssim, ssim_map
from any3d.train._updates import adam, add_position_noise, compute_relocation

__all__ = [
    "adam",
    "add_position_noise",
    "bilateral_slice",
    "compute_relocation",
    "identity_grids",
    "match_colors",
    "ssim",
    "ssim_map",
    "total_variation",
]
