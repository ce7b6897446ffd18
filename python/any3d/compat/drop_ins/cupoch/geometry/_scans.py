"""The ring of laser scans."""

from __future__ import annotations

from math import inf, pi
from typing import Any

import numpy

from any3d._home import check_type, matrix, numbers
from any3d._native import Cloud, Scans, Table

from .._device import home
from .._values import Copyable
from ..camera import PinholeCameraIntrinsic
from ..utility import FloatVector
from ._base import Geometry3D, affine
from ._cloud import PointCloud
from ._image import Image

_STILL = numpy.eye(4).tolist()
# cupoch's scanner in a camera has the camera's x, and its z along the camera's y.
_IN_CAMERA = affine([[1, 0, 0], [0, 0, 1], [0, -1, 0]]).tolist()


def _vector(values: Table | None) -> FloatVector:
    return FloatVector() if values is None else FloatVector._of(values)


class LaserScanBuffer(Geometry3D):
    """Filters give a new buffer. As in cupoch, `transform` and `rotate` act in each scanner's own frame."""

    def __init__(
        self, num_steps: Any, num_max_scans: int = 10, min_angle: float = -pi, max_angle: float = pi
    ) -> None:
        if isinstance(num_steps, LaserScanBuffer):
            self._assign(num_steps)
        else:
            self._scans = Scans(num_steps, num_max_scans, (min_angle, max_angle), home().queue)

    @staticmethod
    def _of(scans: Scans) -> LaserScanBuffer:
        made = object.__new__(LaserScanBuffer)
        made._scans = scans
        return made

    def _assign(self, other: Copyable) -> None:
        self._scans = vars(other)["_scans"].copy()

    @property
    def num_scans(self) -> int:
        return self._scans.counts[0]

    @property
    def num_max_scans(self) -> int:
        return self._scans.counts[1]

    @property
    def num_steps(self) -> int:
        return self._scans.counts[2]

    @property
    def min_angle(self) -> float:
        return self._scans.angles[0]

    @min_angle.setter
    def min_angle(self, angle: float) -> None:
        self._scans.set_angles((angle, self.max_angle))

    @property
    def max_angle(self) -> float:
        return self._scans.angles[1]

    @max_angle.setter
    def max_angle(self, angle: float) -> None:
        self._scans.set_angles((self.min_angle, angle))

    @property
    def ranges(self) -> FloatVector:
        return _vector(self._scans.ranges())

    @property
    def intensities(self) -> FloatVector:
        return _vector(self._scans.intensities())

    def is_empty(self) -> bool:
        return self.num_scans == 0

    def is_full(self) -> bool:
        return self.num_scans == self.num_max_scans

    def clear(self) -> LaserScanBuffer:
        self._scans.clear()
        return self

    def transform(self, transformation: Any) -> LaserScanBuffer:
        self._scans.move_poses(_STILL, matrix("transformation", transformation))
        return self

    def translate(self, translation: Any, relative: bool = True) -> LaserScanBuffer:
        shift = affine(numpy.eye(3), numbers("translation", translation, 3))
        self._scans.move_poses(shift.tolist(), _STILL)
        return self

    def scale(self, scale: float, center: bool = True) -> LaserScanBuffer:
        self._scans = self._scans.scaled(scale)
        return self

    def rotate(self, R: Any, center: bool = True) -> LaserScanBuffer:
        return self.transform(affine(numbers("R", R, 3, 3)))

    def add_ranges(self, ranges: Any, transformation: Any = None, intensities: Any = ()) -> LaserScanBuffer:
        strengths = FloatVector._take("intensities", intensities) or None
        pose = matrix("transformation", transformation)
        self._scans.push(FloatVector._take("ranges", ranges), strengths, pose)
        return self

    add_host_ranges = add_ranges

    def merge(self, other: LaserScanBuffer) -> LaserScanBuffer:
        check_type("other", other, LaserScanBuffer)
        self._scans.extend(other._scans)
        return self

    def pop_one_scan(self) -> LaserScanBuffer:
        if (scan := self._scans.pop()) is None:
            raise IndexError("the buffer has no scan")
        made = LaserScanBuffer(self.num_steps, self.num_max_scans, *self._scans.angles)
        made._scans.push(*scan)
        return made

    def pop_host_one_scan(self) -> tuple[Any, Any]:
        """The ranges and the intensities of the oldest scan."""
        oldest = self.pop_one_scan()
        return oldest.ranges.cpu(), oldest.intensities.cpu()

    def range_filter(self, min_range: float, max_range: float) -> LaserScanBuffer:
        return self._of(self._scans.within(min_range, max_range))

    def scan_shadow_filter(
        self,
        min_angle: float,
        max_angle: float,
        window: int,
        neighbors: int = 0,
        remove_shadow_start_point: bool = False,
    ) -> LaserScanBuffer:
        drops_start = bool(remove_shadow_start_point)
        return self._of(self._scans.without_shadows((min_angle, max_angle), window, neighbors, drops_start))

    @staticmethod
    def create_from_point_cloud(
        pcd: PointCloud,
        angle_increment: float,
        min_height: float,
        max_height: float,
        num_vertical_divisions: int = 1,
        min_range: float = 0.0,
        max_range: float = inf,
        min_angle: float = -pi,
        max_angle: float = pi,
    ) -> LaserScanBuffer:
        check_type("pcd", pcd, PointCloud)
        angles, heights, ranges = (min_angle, max_angle), (min_height, max_height), (min_range, max_range)
        slices = angle_increment, angles, heights, num_vertical_divisions, ranges
        return LaserScanBuffer._of(Scans.from_cloud(Cloud(pcd._points), _STILL, slices))

    @staticmethod
    def create_from_depth_image(
        depth: Image,
        intrinsic: PinholeCameraIntrinsic,
        angle_increment: float,
        min_y: float,
        max_y: float,
        num_vertical_divisions: int = 1,
        min_range: float = 0.0,
        max_range: float = inf,
        min_angle: float = -pi,
        max_angle: float = pi,
        depth_scale: float = 1000.0,
        depth_trunc: float = 1000.0,
        stride: int = 1,
    ) -> LaserScanBuffer:
        seen = PointCloud.create_from_depth_image(depth, intrinsic, None, depth_scale, depth_trunc, stride)
        angles, ranges = (min_angle, max_angle), (min_range, max_range)
        slices = angle_increment, angles, (min_y, max_y), num_vertical_divisions, ranges
        return LaserScanBuffer._of(Scans.from_cloud(Cloud(seen._points), _IN_CAMERA, slices))
