"""Small conversions."""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Mapping

import torch
from torch import Tensor

from any3d import _native
from any3d.splat._algebra import normalized_quat_to_rotmat
from any3d.splat._depth import depth_to_normal, depth_to_points

from . import _ply

__all__ = [
    "depth_to_normal",
    "depth_to_points",
    "get_projection_matrix",
    "inverse_log_transform",
    "log_transform",
    "normalized_quat_to_rotmat",
    "save_ply",
]


def log_transform(x: Tensor) -> Tensor:
    """Draws large values of either sign toward 0, and leaves small ones nearly alone."""
    return x.abs().log1p() * x.sign()


def inverse_log_transform(y: Tensor) -> Tensor:
    """Undoes `log_transform`."""
    return y.abs().expm1() * y.sign()


def _default_device() -> str:
    """The GPU if PyTorch has one. A ROCm PyTorch calls it "cuda" too."""
    return "cuda" if torch.cuda.is_available() else "cpu"


def get_projection_matrix(
    znear: float, zfar: float, fovX: float, fovY: float, device: torch.device | str | None = None
) -> Tensor:
    """The (4, 4) matrix from a camera that looks along +z to clip space, with depths from 0 to 1.

    The fields of view are in radians. Without a `device`, the matrix is on the GPU if there is one.
    """
    stretch = zfar / (zfar - znear)
    rows = [
        [1 / math.tan(fovX / 2), 0, 0, 0],
        [0, 1 / math.tan(fovY / 2), 0, 0],
        [0, 0, stretch, -znear * stretch],
        [0, 0, 1, 0],
    ]
    return torch.tensor(rows, device=_default_device() if device is None else device)


def save_ply(
    splats: Mapping[str, Tensor] | torch.nn.ParameterDict,
    dir: str | os.PathLike[str],
    colors: Tensor | None = None,
) -> None:
    """Writes the file `dir` like `export_splats`, but with normals of zero. gsplat has deprecated it.

    (N, 3) `colors` from 0 to 1 take the place of the spherical harmonics.
    """
    warnings.warn("save_ply is deprecated: use gsplat.export_splats", DeprecationWarning, stacklevel=2)
    means = splats["means"]
    if colors is None:
        shading = {"f_dc_": _ply.channel_major(splats["sh0"]), "f_rest_": _ply.channel_major(splats["shN"])}
    else:
        shading = {"f_dc_": (colors.to(means.device) - 0.5) / _ply.SH_CONSTANT}
    columns = {
        "x y z": means,
        "nx ny nz": torch.zeros_like(means),
        **shading,
        "opacity": splats["opacities"].reshape(len(means), 1),
        "scale_": splats["scales"],
        "rot_": splats["quats"],
    }
    contents = _ply.float_file(dict(zip(columns, _ply.finite_rows(*columns.values()), strict=True)))
    _native.write_bytes(dir, contents)
