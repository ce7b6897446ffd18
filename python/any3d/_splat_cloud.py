"""Trained splats as NumPy arrays, and their way to and from the native part."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from any3d._libraries import library_of

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    from any3d import _native


@dataclass(frozen=True, eq=False)
class SplatCloud:
    """Splats with their parameters as a trainer holds them, in the axes of a PLY file."""

    means: NDArray[float32]
    """(N, 3) centres."""
    quats: NDArray[float32]
    """(N, 4) rotations as w, x, y, z, of any length."""
    log_scales: NDArray[float32]
    """(N, 3) natural logarithms of the standard deviations."""
    opacity_logits: NDArray[float32]
    """(N,) values whose sigmoids are the opacities."""
    harmonics: NDArray[float32]
    """(N, (degree + 1)², 3) spherical harmonics, the constant term first."""
    kind: Literal["gaussians", "antialiased", "surfels", "unscented"] = "gaussians"
    """How they are drawn: 3DGS, 3DGS with opacity compensation, 2DGS or 3DGUT."""
    up: tuple[float, float, float] | None = None
    """Which way is up, if that is known."""

    @property
    def degree(self) -> int:
        """The degree of the harmonics, from 0 to 4."""
        return math.isqrt(self.harmonics.shape[1]) - 1

    def __len__(self) -> int:
        return len(self.means)


def from_native(fields: _native._SplatFields[_native.Array]) -> SplatCloud:
    import numpy

    means, quats, log_scales, opacity_logits, harmonics = map(numpy.asarray, fields[:5])
    kind, up = fields[5:]
    return SplatCloud(means, quats, log_scales, opacity_logits, harmonics, kind, up and tuple(up))


def to_native(splats: SplatCloud) -> _native._SplatFields[object]:
    import numpy

    if not isinstance(splats, SplatCloud):
        raise TypeError(f"`splats` must be a SplatCloud, not {type(splats).__name__}")

    def capsule(name: str) -> object:
        array: Any = getattr(splats, name)
        return numpy.require(library_of(name, array).to_numpy(array), "float32", ["C", "A", "W"]).__dlpack__()

    arrays = map(capsule, ["means", "quats", "log_scales", "opacity_logits", "harmonics"])
    means, quats, log_scales, opacity_logits, harmonics = arrays
    up = None if splats.up is None else [float(part) for part in splats.up]
    if up is not None and len(up) != 3:
        raise ValueError(f"`up` must have three numbers, not {len(up)}")
    return means, quats, log_scales, opacity_logits, harmonics, splats.kind, up
