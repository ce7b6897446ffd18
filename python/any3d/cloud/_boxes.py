"""Boxes, whose numbers are float64 on the host."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy
from numpy.typing import NDArray

from any3d._home import numbers


@dataclass(frozen=True, eq=False, init=False)
class Box:
    """A box along the axes. With infinite sides, it is a slab or a half-space."""

    min: NDArray[numpy.float64]
    max: NDArray[numpy.float64]

    def __init__(self, min: Any, max: Any) -> None:
        vars(self).update(min=numbers("min", min, 3), max=numbers("max", max, 3))

    @property
    def center(self) -> NDArray[numpy.float64]:
        """The middle."""
        return self.min / 2 + self.max / 2

    @property
    def extent(self) -> NDArray[numpy.float64]:
        """The sides."""
        return self.max - self.min


@dataclass(frozen=True, eq=False, init=False)
class OrientedBox:
    """A box that is turned."""

    center: NDArray[numpy.float64]
    rotation: NDArray[numpy.float64]
    """(3, 3), whose columns are the box's axes."""
    extent: NDArray[numpy.float64]
    """The sides along those axes."""

    def __init__(self, center: Any, rotation: Any, extent: Any) -> None:
        vars(self).update(
            center=numbers("center", center, 3),
            rotation=numbers("rotation", rotation, 3, 3),
            extent=numbers("extent", extent, 3),
        )
