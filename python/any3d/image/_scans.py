"""The latest scans of a planar laser range finder."""

from __future__ import annotations

from math import inf, pi
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from any3d._home import Changing, Home, check_type, matrix
from any3d._native import Scans, Table
from any3d.cloud._cloud import PointCloud, as_cloud
from any3d.image._camera import Intrinsics, checked
from any3d.image._image import Image, as_image, check_device


class Scan(NamedTuple):
    """One sweep of the beam."""

    ranges: Any
    intensities: Any
    pose: NDArray[numpy.float64]


class Slicing(NamedTuple):
    """How points become scans: each beam takes the nearest point in its wedge and layer."""

    angle_increment: float
    """The angle of a wedge."""
    heights: tuple[float, float]
    """The least and the greatest z of a point, in the scanner's frame."""
    layers: int = 1
    """The number of equal layers between those, each of which gives a scan."""
    angles: tuple[float, float] = (-pi, pi)
    """Where the wedges start and end."""
    ranges: tuple[float, float] = (0.0, inf)
    """The least and the greatest distance of a point from the scanner's z axis."""


def slices(slicing: Slicing) -> tuple[Any, ...]:
    check_type("slicing", slicing, Slicing)
    return slicing.angle_increment, slicing.angles, slicing.heights, slicing.layers, slicing.ranges


class LaserScans(Changing[Scans]):
    """A ring of scans on a device, in which a new one displaces the oldest.

    A scanner sweeps its plane z = 0 in equal steps, at angles in radians from x toward y. A range that is not
    finite is no return.
    """

    def __init__(
        self,
        steps: int,
        capacity: int = 10,
        angles: tuple[float, float] = (-pi, pi),
        *,
        device: Any = None,
        like: Any = None,
    ) -> None:
        """Room for `capacity` scans of `steps` beams, of which the first and the last have these angles."""
        self._home = Home("like", like, device)
        self._native = Scans(steps, capacity, angles, self._home.queue)

    @classmethod
    def from_cloud(cls, cloud: PointCloud | Any, slicing: Slicing, pose: Any = None) -> LaserScans:
        """What a scanner with this pose sees. Each beam lies in the middle of its wedge and layer."""
        cloud = as_cloud("cloud", cloud)
        return cls._of(Scans.from_cloud(cloud._native, matrix("pose", pose), slices(slicing)), cloud._home)

    @classmethod
    def from_depth(cls, depth: Image | Any, intrinsics: Intrinsics, slicing: Slicing) -> LaserScans:
        """What a scanner at the camera sees, with x ahead and z up. Poses are in the camera's frame."""
        depth = as_image("depth", depth)
        return cls._of(Scans.from_depth(depth._native, checked(intrinsics), slices(slicing)), depth._home)

    def __len__(self) -> int:
        return self._native.counts[0]

    def __repr__(self) -> str:
        return f"<LaserScans of {len(self)} x {self.steps} ranges on {self.device}>"

    def _rows(self, values: Table | None) -> Any:
        if values is None:
            return None
        return self._home.give(values).reshape(len(values) // self.steps, self.steps)

    @property
    def capacity(self) -> int:
        """The most scans that it holds."""
        return self._native.counts[1]

    @property
    def steps(self) -> int:
        """The number of beams in a scan."""
        return self._native.counts[2]

    @property
    def angles(self) -> tuple[float, float]:
        """The angles of the first and the last beam."""
        return self._native.angles

    @property
    def ranges(self) -> Any:
        """A copy of the (N, steps) ranges, from the oldest."""
        return self._rows(self._native.ranges())

    @property
    def intensities(self) -> Any:
        """A copy of their intensities, or None."""
        return self._rows(self._native.intensities())

    @property
    def poses(self) -> NDArray[numpy.float64]:
        """The (N, 4, 4) matrices from the scanner to the world, on the host."""
        return numpy.array(self._native.poses()).reshape(-1, 4, 4)

    def push(self, ranges: Any, intensities: Any = None, pose: Any = None) -> None:
        """Adds a scan. Either all scans have intensities or none."""
        strengths = None if intensities is None else self._home.take("intensities", intensities, "float32")
        self._native.push(self._home.take("ranges", ranges, "float32"), strengths, matrix("pose", pose))

    def pop(self) -> Scan | None:
        """Takes the oldest scan out, if there is one."""
        if (scan := self._native.pop()) is None:
            return None
        return Scan(self._home.give(scan[0]), self._home.give(scan[1]), numpy.array(scan[2]))

    def extend(self, other: LaserScans) -> None:
        """Adds each scan of a ring with the same beams."""
        check_type("other", other, LaserScans)
        check_device("other", other, self._home)
        self._native.extend(other._native)

    def clear(self) -> None:
        """Takes all scans out."""
        self._native.clear()

    def within(self, min_range: float, max_range: float) -> LaserScans:
        """The same scans with NaN for the ranges outside an interval."""
        return LaserScans._of(self._native.within(min_range, max_range), self._home)

    def without_shadows(
        self, min_angle: float, max_angle: float, window: int, neighbors: int = 0, *, drop_start: bool = False
    ) -> LaserScans:
        """The same scans with NaN for the false returns of beams that graze an edge.

        A return starts a shadow if its angle between the scanner and another within `window` beams is outside
        the bounds. Those within `neighbors` beams that lie behind it are dropped.
        """
        scans = self._native.without_shadows((min_angle, max_angle), window, neighbors, drop_start)
        return LaserScans._of(scans, self._home)

    def to_cloud(self) -> PointCloud:
        """The returns in the world, from the oldest, with any intensities as the attribute "intensity"."""
        return PointCloud._of(self._native.to_cloud(False), self._home)
