"""torchmcubes' native module, which some programs call directly. The tensor decides the device."""

from __future__ import annotations

import torch

from any3d.compat.drop_ins.torchmcubes import grid_interp, marching_cubes

__all__ = ["grid_interp_cpu", "grid_interp_cuda", "mcubes_cpu", "mcubes_cuda"]


def mcubes_cpu(vol: torch.Tensor, threshold: float) -> list[torch.Tensor]:
    """The vertices and the faces, as `torchmcubes.marching_cubes` gives them."""
    return list(marching_cubes(vol, threshold))


mcubes_cuda = mcubes_cpu
grid_interp_cpu = grid_interp_cuda = grid_interp
