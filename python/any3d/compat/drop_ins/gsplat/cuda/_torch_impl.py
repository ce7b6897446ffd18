"""The functions in plain PyTorch that programs, gsplat's own trainers among them, import from here."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from any3d.splat._accumulate import accumulate
from any3d.splat._algebra import normalized_quat_to_rotmat
from any3d.splat._algebra import quat_scale_to_covar_preci as _quat_scale_to_covar_preci
from any3d.splat._algebra import world_to_cam as _world_to_cam

__all__ = [
    "_eval_sh_bases_fast",
    "_quat_scale_to_covar_preci",
    "_quat_scale_to_matrix",
    "_quat_to_rotmat",
    "_spherical_harmonics",
    "_world_to_cam",
    "accumulate",
]


def _quat_to_rotmat(quats: Tensor) -> Tensor:
    """Turns (..., 4) quaternions of any length into (..., 3, 3) rotations."""
    return normalized_quat_to_rotmat(torch.nn.functional.normalize(quats, dim=-1))


def _quat_scale_to_matrix(quats: Tensor, scales: Tensor) -> Tensor:
    """Gives (..., 3, 3) matrices whose columns are the Gaussians' scaled axes."""
    return _quat_to_rotmat(quats) * scales.unsqueeze(-2)


def _eval_sh_bases_fast(basis_dim: int, dirs: Tensor) -> Tensor:
    """Gives the first `basis_dim` real spherical harmonics of (..., 3) unit vectors, as (..., basis_dim)."""
    if basis_dim < 1:
        raise ValueError(f"`basis_dim` must be at least 1, not {basis_dim}")
    x, y, z = dirs.unbind(-1)
    degrees = math.isqrt(basis_dim - 1) + 1
    bases = {}
    # The real and imaginary parts of (x + iy) ** order.
    cosine, sine = torch.ones_like(x), torch.zeros_like(x)
    for order in range(degrees):
        # Associated Legendre polynomials without their factor sin ** order, which the parts above hold.
        previous: Tensor | float = 0.0
        legendre: Tensor | float = (-1) ** order * math.prod(range(1, 2 * order, 2))
        for degree in range(order, degrees):
            norm = math.sqrt((2 * degree + 1) / (4 * math.pi * math.perm(degree + order, 2 * order)))
            height = legendre * norm * (math.sqrt(2) if order else 1)
            middle = degree * (degree + 1)
            bases[middle - order] = sine * height
            bases[middle + order] = cosine * height
            following = ((2 * degree + 1) * z * legendre - (degree + order) * previous) / (degree - order + 1)
            previous, legendre = legendre, following
        cosine, sine = x * cosine - y * sine, x * sine + y * cosine
    return torch.stack([bases[index] for index in range(basis_dim)], dim=-1)


def _spherical_harmonics(degrees_to_use: int, dirs: Tensor, coeffs: Tensor) -> Tensor:
    """Gives (..., 3) colours for (..., 3) directions of any length and (..., K, 3) coefficients."""
    used = (degrees_to_use + 1) ** 2
    if coeffs.shape[-2] < used:
        raise ValueError(f"degree {degrees_to_use} needs {used} coefficients, not {coeffs.shape[-2]}")
    bases = _eval_sh_bases_fast(used, torch.nn.functional.normalize(dirs, dim=-1))
    return (bases.unsqueeze(-1) * coeffs[..., :used, :]).sum(-2)
