"""Files of volumes, meshes and splats."""

from __future__ import annotations

import warnings
from os import PathLike
from typing import TYPE_CHECKING, Any

from any3d import _native
from any3d._geometry import Mesh, Volume
from any3d._libraries import library_of
from any3d._splat_cloud import SplatCloud, from_native, to_native

if TYPE_CHECKING:
    from numpy.typing import NDArray


def read_volume(path: str | PathLike[str]) -> Volume[NDArray[Any]]:
    """Reads a NIfTI, NRRD, .npy or VTI file.

    The values keep the file's order, so their last axis is the one that it stores fastest. Their type is
    uint8, int16, uint16, float16 or float32, to which others are converted.

    Raises:
        OSError: The file cannot be opened.
        ValueError: It is truncated, mislabelled or past a limit.
    """
    import numpy

    values, (rows, slope, intercept) = _native.read_volume(path)
    return Volume(numpy.asarray(values), numpy.array([*rows, (0, 0, 0, 1)]), slope, intercept)


def write_mesh(path: str | PathLike[str], mesh: Mesh[Any] | tuple[Any, ...]) -> None:
    """Writes a `Mesh` or (vertices, faces), from any device, as PLY, OBJ, STL or GLB.

    A failure leaves the path as it was.
    """
    import numpy

    if isinstance(mesh, tuple | list) and len(mesh) in (2, 3):
        mesh = Mesh(*mesh)
    if not isinstance(mesh, Mesh):
        raise TypeError(f"`mesh` must be a Mesh or (vertices, faces), not {type(mesh).__name__}")

    def on_host(array: Any) -> NDArray[Any]:
        return numpy.asarray(library_of("mesh", array).to_numpy(array))

    def capsule(array: NDArray[Any], dtype: str) -> object:
        return numpy.require(array, dtype, ["C", "A", "W"]).__dlpack__()

    vertices, faces = on_host(mesh.vertices), on_host(mesh.faces)
    if faces.size and faces.dtype.kind not in "iu":
        raise TypeError(f"`faces` must hold integers, not {faces.dtype}")
    if faces.size and not 0 <= faces.min() <= faces.max() < 2**31:
        raise ValueError(f"`faces` must hold vertex numbers, but runs from {faces.min()} to {faces.max()}")
    normals = None if mesh.normals is None else capsule(on_host(mesh.normals), "float32")
    _native.write_mesh(path, capsule(vertices, "float32"), capsule(faces, "int32"), normals)


def read_splats(path: str | PathLike[str]) -> SplatCloud:
    """Reads a PLY, compressed PLY, .splat or SPZ file, or a SOG archive or folder.

    Raises:
        OSError: The file cannot be opened.
        ValueError: It is damaged, past a limit, or holds no splats.
    """
    return from_native(_native.read_splats(path))


def write_splats(path: str | PathLike[str], splats: SplatCloud) -> None:
    """Writes splats, whose arrays may be of any library and device, as .ply, .compressed.ply, .splat or .spz.

    What the format loses, other than by rounding, is told as a warning. A failure leaves the path as it was.
    """
    for loss in _native.write_splats(path, to_native(splats)):
        warnings.warn(f"{path}: {loss}", stacklevel=2)
