"""The pinhole camera."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from any3d._home import check_type, numbers
from any3d._native import known_cameras


class Intrinsics(NamedTuple):
    """A camera that looks along z, with x to the right and y down. Pixel centres lie at whole numbers."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_matrix(cls, matrix: Any, width: int, height: int) -> Intrinsics:
        """The camera of a 3 x 3 matrix, which must have no skew."""
        (fx, _, cx), (_, fy, cy), _ = rows = numbers("matrix", matrix, 3, 3).tolist()
        camera = cls(width, height, fx, fy, cx, cy)
        if camera.matrix.tolist() != rows:
            raise ValueError(f"`matrix` must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], not {rows}")
        return camera

    @property
    def matrix(self) -> NDArray[numpy.float64]:
        """The 3 x 3 camera matrix."""
        return numpy.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], numpy.float64)

    def halved(self) -> Intrinsics:
        """The camera of an image in which each pixel covers two by two of this one's."""
        centre = (self.cx - 0.5) / 2, (self.cy - 0.5) / 2
        return Intrinsics(self.width // 2, self.height // 2, self.fx / 2, self.fy / 2, *centre)


PRIME_SENSE, KINECT2_DEPTH, KINECT2_COLOR = map(Intrinsics._make, known_cameras())


def checked(intrinsics: Intrinsics, name: str = "intrinsics") -> Intrinsics:
    check_type(name, intrinsics, Intrinsics)
    return intrinsics
