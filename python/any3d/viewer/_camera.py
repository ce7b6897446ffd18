"""Where a viewer looks from, and what it saw."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from any3d import _native
from any3d._home import Home
from any3d.image import Intrinsics
from any3d.image._image import raster


class Viewpoint(NamedTuple):
    """A camera that looks at a point. `viewer.set_camera(*viewpoint)` goes back to it."""

    eye: NDArray[numpy.float64]
    target: NDArray[numpy.float64]
    up: NDArray[numpy.float64]
    fov: float
    """From the bottom of the picture to its top, in degrees."""


@dataclass(frozen=True, eq=False)
class Capture:
    """A picture, by rows from the top, with its camera."""

    color: NDArray[numpy.uint8]
    """(H, W, 3) sRGB."""
    depth: NDArray[numpy.float32]
    """(H, W) along the camera's z through each pixel's middle, and 0 where there is nothing."""
    intrinsics: Intrinsics
    pose: NDArray[numpy.float64]
    """4 x 4, from the camera to the world."""

    def write(self, path: str | os.PathLike[str]) -> None:
        """Writes the colours as PNG or JPEG."""
        _native.write_image(path, raster("color", self.color, Home(device="cpu")), 90)
