"""RGB-D odometry and tracking against a fused model, with the same results on every device."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy
from numpy.typing import NDArray

from any3d import _native
from any3d._home import check_type, matrix
from any3d.fusion import TsdfVolume
from any3d.image._camera import Intrinsics, checked
from any3d.image._image import Bilateral
from any3d.image._rgbd import Rgbd, frame_at

__all__ = ["Alignment", "KinectFusion", "Odometry"]

_SMOOTHING = Bilateral(2, 0.04, 2.0)


@dataclass(frozen=True, eq=False)
class Alignment:
    """A motion, and how well it fits. A pair is a source pixel and the target's that it falls on."""

    status: Literal["tracked", "no depth", "lost", "degenerate"]
    """Whether the rest can be trusted. It is degenerate if some motion hardly changes the error."""
    transform: NDArray[numpy.float64]
    """The 4 x 4 matrix from the source's camera to the target's."""
    twist: NDArray[numpy.float64]
    """The motion that follows the initial pose: a rotation vector, and then a translation."""
    information: NDArray[numpy.float64]
    """The 6 x 6 matrix for pose graphs. Its last entry is the number of pairs."""
    overlap: float
    """The number of pairs for each usable pixel of the frame that has fewer."""
    agreement: float
    """The share of pairs among the pixels that fall on a usable one."""
    rmse: float
    """The pairs' root mean squared distance along the target's normals."""
    constraint: float
    """How much the error sees of the motion that it sees least of, from 0 to 1."""
    iterations: int


def _alignment(found: _native.Alignment) -> Alignment:
    transform, twist, information = map(numpy.array, (found.transform, found.twist, found.information))
    measures = found.overlap, found.agreement, found.rmse, found.constraint, found.iterations
    return Alignment(found.status, transform, twist, information, *measures)


@dataclass(frozen=True, kw_only=True)
class Odometry:
    """Finds the motion between two RGB-D frames of one camera, from coarse to fine."""

    term: Literal["depth", "color", "hybrid"] = "hybrid"
    """A pair's error: the distance to the target's surface, the difference in intensity, or both."""
    color_share: float = 0.032
    """The intensity's share of the hybrid term."""
    iterations: Sequence[int] = (20, 10, 5)
    """The most steps on each level, from the coarsest to the whole image."""
    tolerance: float = 0.01
    """A level ends with a step that moves the image by less than so many of its pixels."""
    max_depth_difference: float = 0.03
    """A pair's depths differ by at most this, or somewhat more on a coarse level."""
    depth_range: tuple[float, float] = (0.0, 4.0)
    """The least and the greatest depth that counts."""
    noisy_depth: float = 1.0
    """Distances count half at this depth, and ever less beyond. With infinity all count alike."""
    smoothing: Bilateral | None = _SMOOTHING
    """A filter for the depths that are aligned."""
    nu: float | None = None
    """The degrees of freedom of a t-distribution, by which large errors count less. None weighs all alike."""
    initial_variance: float = 1.0
    """The square of that distribution's scale in the first round."""
    prior_twist: Sequence[float] = (0.0,) * 6
    """A belief about the twist, such as that it is the last frame's."""
    prior_weights: Sequence[float] = (0.0,) * 6
    """The weight of each part's squared difference from it, where each pair's squared error has about 1."""
    min_overlap: float = 0.3
    """With a lower overlap, tracking is lost."""
    min_agreement: float = 0.7
    """So it is with a lower agreement."""

    @classmethod
    def for_model(cls, **changes: Any) -> Odometry:
        """The options that suit `KinectFusion`: depth alone, with robust weights, on four levels."""
        usual = cls(term="depth", iterations=(10, 10, 6, 4), max_depth_difference=0.1, nu=5.0)
        return replace(usual, **changes)

    def align(self, source: Rgbd, target: Rgbd, intrinsics: Intrinsics, initial: Any = None) -> Alignment:
        """Finds the pose that takes points from the source's camera to the target's, from `initial` on."""
        check_type("source", source, Rgbd)
        frames = source._native, frame_at("target", target, source._home)
        return _alignment(_native.Alignment(*frames, checked(intrinsics), matrix("initial", initial), self))


class KinectFusion:
    """A camera that finds its way in a volume, and adds what it sees."""

    def __init__(
        self,
        volume: TsdfVolume,
        intrinsics: Intrinsics,
        odometry: Odometry | None = None,
        *,
        pose: Any = None,
    ) -> None:
        """The volume may hold a model already. The options are by default `Odometry.for_model()`."""
        check_type("volume", volume, TsdfVolume)
        odometry = Odometry.for_model() if odometry is None else odometry
        check_type("odometry", odometry, Odometry)
        self._volume, self._native = volume, _native.Tracker(volume._native, checked(intrinsics), odometry)
        self.pose = pose

    @property
    def volume(self) -> TsdfVolume:
        """The model."""
        return self._volume

    @property
    def pose(self) -> NDArray[numpy.float64]:
        """From the camera to the world at the last tracked frame. Setting it says where the next is."""
        return numpy.array(self._native.pose)

    @pose.setter
    def pose(self, pose: Any) -> None:
        self._native.set_pose(matrix("pose", pose))

    def locate(self, frame: Rgbd) -> Alignment:
        """Aligns a frame with the model, and changes nothing. Its pose is `pose @ transform`."""
        return _alignment(self._native.track(frame_at("frame", frame, self._volume._home), False))

    def add(self, frame: Rgbd) -> Alignment:
        """Locates a frame and, only if it is tracked, moves the camera and fuses it."""
        return _alignment(self._native.track(frame_at("frame", frame, self._volume._home), True))
