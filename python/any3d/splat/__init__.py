"""Differentiable Gaussian splatting for PyTorch, with the interface of gsplat 1.5.3."""

from any3d.splat._accumulate import accumulate, accumulate_2dgs
from any3d.splat._algebra import proj, quat_scale_to_covar_preci, world_to_cam
from any3d.splat._cameras import (
    FThetaCameraDistortionParameters,
    FThetaPolynomialType,
    RollingShutterType,
    UnscentedTransformParameters,
)
from any3d.splat._depth import depth_to_normal, depth_to_points
from any3d.splat._harmonics import spherical_harmonics
from any3d.splat._pixels import (
    rasterize_to_indices_in_range,
    rasterize_to_indices_in_range_2dgs,
    rasterize_to_pixels,
    rasterize_to_pixels_2dgs,
    rasterize_to_pixels_eval3d,
)
from any3d.splat._projections import (
    fully_fused_projection,
    fully_fused_projection_2dgs,
    fully_fused_projection_with_ut,
)
from any3d.splat._rasterization import rasterization
from any3d.splat._rasterization_2dgs import rasterization_2dgs
from any3d.splat._tiles import isect_offset_encode, isect_tiles

__all__ = [
    "FThetaCameraDistortionParameters",
    "FThetaPolynomialType",
    "RollingShutterType",
    "UnscentedTransformParameters",
    "accumulate",
    "accumulate_2dgs",
    "depth_to_normal",
    "depth_to_points",
    "fully_fused_projection",
    "fully_fused_projection_2dgs",
    "fully_fused_projection_with_ut",
    "isect_offset_encode",
    "isect_tiles",
    "proj",
    "quat_scale_to_covar_preci",
    "rasterization",
    "rasterization_2dgs",
    "rasterize_to_indices_in_range",
    "rasterize_to_indices_in_range_2dgs",
    "rasterize_to_pixels",
    "rasterize_to_pixels_2dgs",
    "rasterize_to_pixels_eval3d",
    "spherical_harmonics",
    "world_to_cam",
]
