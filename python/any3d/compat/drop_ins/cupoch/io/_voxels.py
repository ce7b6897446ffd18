"""Voxel grids in PLY files. A failure gives an empty grid or False, with a warning that says why."""

from __future__ import annotations

from any3d._home import check_type
from any3d._native import Voxels

from .._device import home
from ..geometry import VoxelGrid
from ._files import _Path
from ._images import _tried


def read_voxel_grid(filename: _Path, format: str = "auto", print_progress: bool = False) -> VoxelGrid:
    if format.lower() not in ("auto", "ply"):
        raise ValueError(f"`format` must be 'auto' or 'ply', not {format!r}")
    return _tried(lambda: VoxelGrid._of(Voxels.read(home().queue, filename)), VoxelGrid())


def write_voxel_grid(
    filename: _Path,
    voxel_grid: VoxelGrid,
    write_ascii: bool = False,
    compressed: bool = False,
    print_progress: bool = False,
) -> bool:
    check_type("voxel_grid", voxel_grid, VoxelGrid)

    def write() -> bool:
        voxel_grid._colored().write(filename, "ascii" if write_ascii else "binary")
        return True

    return _tried(write, False)
