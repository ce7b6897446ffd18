"""Depth with its colour."""

from __future__ import annotations

from math import inf
from typing import Any

from any3d._home import Home, Resident, check_type, matrix
from any3d._native import Frame
from any3d.cloud import PointCloud
from any3d.image._camera import Intrinsics, checked
from any3d.image._image import Image, as_image, check_device


class Rgbd(Resident[Frame]):
    """A depth image, and perhaps a colour image of the same size from the same camera. It never changes."""

    def __init__(self, depth: Image | Any, color: Image | Any = None, *, device: Any = None) -> None:
        """Takes images, or copies arrays.

        Args:
            depth: Floats, in metres along the optical axis. One that is not positive and finite is a hole.
                `Image.to_depth` decodes a sensor's integers.
            color: One channel of floats is an intensity from 0 to 1. Anything else becomes 8-bit RGB.
            device: Where it lives. By default that is where an `Image` of the depths does.
        """
        image = depth.to(device) if isinstance(depth, Image) else None
        image = image or as_image("depth", depth, Home("depth", depth, device))
        if isinstance(color, Image):
            color = color.to(image.device)
        colors = None if color is None else as_image("color", color, image._home)._native
        self._native, self._home = Frame(image._native, colors), image._home

    def __repr__(self) -> str:
        depth, color = self.depth, self.color
        kind = "" if color is None else ", intensity" if color.channels == 1 else ", RGB"
        return f"<Rgbd of {depth.width} x {depth.height} on {self.device}{kind}>"

    @property
    def depth(self) -> Image:
        """The depths, in metres."""
        return Image._of(self._native.depth, self._home)

    @property
    def color(self) -> Image | None:
        """Three channels of uint8, one of float32, or None."""
        color = self._native.color
        return None if color is None else Image._of(color, self._home)

    def to(self, device: Any = None, *, like: Any = None) -> Rgbd:
        """The frame on another device, or giving arrays of the library and place of the array `like`."""
        return Rgbd(self.depth.to(device, like=like), self.color)

    def smoothed(self, radius: int, sigma_value: float, sigma_space: float) -> Rgbd:
        """The frame with its depths after a `Bilateral` filter that leaves holes as they are."""
        return Rgbd._of(self._native.smoothed((radius, sigma_value, sigma_space)), self._home)

    def halved(self, max_jump: float) -> Rgbd:
        """The frame of `Intrinsics.halved`. Depths are averaged only within `max_jump` of the nearest."""
        return self.pyramid(2, max_jump)[1]

    def pyramid(self, levels: int, max_jump: float) -> list[Rgbd]:
        """This frame and its halves, `levels` in all."""
        return [Rgbd._of(level, self._home) for level in self._native.pyramid(levels, max_jump)]

    def to_cloud(
        self,
        intrinsics: Intrinsics,
        pose: Any = None,
        *,
        stride: int = 1,
        max_depth: float = inf,
        keep_holes: bool = False,
        normals: bool = False,
    ) -> PointCloud:
        """The points that it sees, by rows, with its colours.

        Args:
            intrinsics: The camera.
            pose: The 4 x 4 matrix from the camera to the world.
            stride: Takes every so many pixels across and down.
            max_depth: Depths from this on count as none.
            keep_holes: Whether a pixel with no depth gives a point of NaN.
            normals: Whether to find normals from the neighbouring pixels. They face the camera.
        """
        view = checked(intrinsics), matrix("pose", pose)
        cloud = self._native.to_cloud(*view, stride, max_depth, keep_holes, normals)
        return PointCloud._of(cloud, self._home)


def frame_at(name: str, frame: Rgbd, home: Home) -> Frame:
    """The argument, which must be a frame on this device."""
    check_type(name, frame, Rgbd)
    check_device(name, frame, home)
    return frame._native
