"""Real spherical harmonics, from the recurrence of the associated Legendre functions."""

import math

import torch


def basis(degree, directions):
    """[..., (degree + 1)^2] values, ordered by band and then by order, with the Condon-Shortley sign."""
    x, y, z = (directions / directions.norm(dim=-1, keepdim=True)).unbind(-1)
    values = {}
    # The two parts of (x + iy)^m carry the factor sin^m that the Legendre functions below leave out.
    real, imaginary = torch.ones_like(x), torch.zeros_like(x)
    for m in range(degree + 1):
        below, legendre = 0, (-1) ** m * math.prod(range(1, 2 * m, 2))
        for band in range(m, degree + 1):
            norm = math.sqrt((2 * band + 1) / (4 * math.pi) / math.perm(band + m, 2 * m))
            if m == 0:
                values[band, 0] = norm * legendre * real
            else:
                values[band, m] = math.sqrt(2) * norm * legendre * real
                values[band, -m] = math.sqrt(2) * norm * legendre * imaginary
            below, legendre = legendre, ((2 * band + 1) * z * legendre - (band + m) * below) / (band + 1 - m)
        real, imaginary = real * x - imaginary * y, real * y + imaginary * x
    return torch.stack([values[key] for key in sorted(values)], -1)


def spherical_harmonics(degrees_to_use, dirs, coeffs, masks=None):
    used = basis(degrees_to_use, dirs)
    colors = (used[..., None] * coeffs[..., : used.shape[-1], :]).sum(-2)
    return colors if masks is None else torch.where(masks[..., None], colors, 0)
