"""3D computing on any GPU: NVIDIA, AMD or none.

Functions take NumPy, PyTorch, CuPy and JAX arrays without a copy, work where the arrays are,
and give back the same kind of array.

>>> import any3d, numpy
>>> vertices, faces = any3d.marching_cubes(numpy.ones((2, 2, 2)), 0.5, closed=True)
>>> vertices.shape, faces.shape
((24, 3), (44, 3))
"""

import importlib
from typing import TYPE_CHECKING, Any

from any3d import compat
from any3d._anari import anari_library_dir
from any3d._devices import Device, DeviceProblem, device_problems, devices, release_cached_memory
from any3d._files import read_splats, read_volume, write_mesh, write_splats
from any3d._geometry import Mesh, Volume
from any3d._native import VERSION as __version__
from any3d._native import Array, DeviceError
from any3d._splat_cloud import SplatCloud
from any3d._surface import marching_cubes, sample_grid
from any3d._training import TrainingProgress, TrainingResult, train_splats

if TYPE_CHECKING:
    from any3d.viewer import Viewer, view

__all__ = [
    "Array",
    "Device",
    "DeviceError",
    "DeviceProblem",
    "Mesh",
    "SplatCloud",
    "TrainingProgress",
    "TrainingResult",
    "Viewer",
    "Volume",
    "__version__",
    "anari_library_dir",
    "compat",
    "device_problems",
    "devices",
    "marching_cubes",
    "read_splats",
    "read_volume",
    "release_cached_memory",
    "sample_grid",
    "train_splats",
    "view",
    "write_mesh",
    "write_splats",
]

# These import NumPy or PyTorch, so they wait until they are used.
_LAZY_MODULES = (
    "cloud",
    "fusion",
    "image",
    "mesh",
    "ray",
    "register",
    "render",
    "robot",
    "splat",
    "stereo",
    "tracking",
    "train",
    "viewer",
    "voxel",
)


def __getattr__(name: str) -> Any:
    if name in ("Viewer", "view"):
        return getattr(importlib.import_module(f"{__name__}.viewer"), name)
    if name in _LAZY_MODULES:
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
