"""torchmcubes' interface, with its axis order, winding and types, on any3d."""

from __future__ import annotations

import torch

import any3d
from any3d import _native
from any3d._libraries import Call

__all__ = ["grid_interp", "marching_cubes"]

_LAST_AXIS_IS_X = ((0.0, 0.0, 1.0, 0.0), (0.0, 1.0, 0.0, 0.0), (1.0, 0.0, 0.0, 0.0))


def _check(name: str, tensor: torch.Tensor, shape: str, dimensions: int) -> None:
    if not isinstance(tensor, torch.Tensor):
        raise TypeError(f"`{name}` must be a tensor, not {type(tensor).__name__}")
    if tensor.ndim != dimensions:
        raise ValueError(f"`{name}` must have the shape {shape}, not {tuple(tensor.shape)}")


def marching_cubes(vol: torch.Tensor, thresh: float) -> tuple[torch.Tensor, torch.Tensor]:
    """Extracts the surface at `thresh` from a volume indexed [z][y][x].

    Returns:
        (V, 3) float32 vertices as x, y, z in index units, and (F, 3) int32 faces that face the higher values.
    """
    _check("vol", vol, "(Nz, Ny, Nx)", 3)
    call = Call("vol", vol)
    volume = call.export(call.prepare("vol", vol))
    # A value equal to the threshold counts as high, so the inside stays above and the winding turns instead.
    settings = (float(thresh), False, False, True)
    [(vertices, faces, _, _)], _ = _native.marching_cubes(
        call.queue, volume, (_LAST_AXIS_IS_X, 1.0, 0.0), settings, False, False
    )
    return call.wrap(vertices), call.wrap(faces)


def grid_interp(vol: torch.Tensor, points: torch.Tensor) -> torch.Tensor:
    """Interpolates a (C, Nz, Ny, Nx) volume at (N, 3) points given as x, y, z in index units, to (N, C)."""
    _check("vol", vol, "(C, Nz, Ny, Nx)", 4)
    _check("points", points, "(N, 3)", 2)
    values: torch.Tensor = any3d.sample_grid(vol.detach(), points.detach(), affine=_LAST_AXIS_IS_X)
    return values
