"""Gaussian splatting in plain PyTorch, with gsplat 1.5.3's conventions: slow, dense and easy to read.

Only forward passes are written out, so every gradient comes from autograd. Results have the precision of
the inputs, which the tests give as float64, and are always laid out as gsplat's unpacked ones.
"""

from .blending import blend, blend_2dgs, blend_eval3d
from .harmonics import spherical_harmonics
from .lenses import cameras
from .projection import covariances, project, project_2dgs, project_unscented
from .rendering import rasterization, rasterization_2dgs
from .tiles import tile_lists

__all__ = [
    "blend",
    "blend_2dgs",
    "blend_eval3d",
    "cameras",
    "covariances",
    "project",
    "project_2dgs",
    "project_unscented",
    "rasterization",
    "rasterization_2dgs",
    "spherical_harmonics",
    "tile_lists",
]
