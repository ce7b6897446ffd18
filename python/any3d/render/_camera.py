"""Cameras."""

from __future__ import annotations

import copy
import math
from typing import TYPE_CHECKING, Any

import numpy

from any3d._home import numbers
from any3d.render._values import number, point

if TYPE_CHECKING:
    from any3d.render._scene import Scene


class Camera:
    """Where a frame is seen from: by default through a pinhole. It never changes."""

    def __init__(
        self,
        position: Any,
        target: Any = (0, 0, 0),
        up: Any = (0, 1, 0),
        fov_y: float = 0.7,
        *,
        aperture_radius: float = 0.0,
        focus_distance: float | None = None,
    ) -> None:
        """A perspective camera.

        Args:
            position: Where it is.
            target: The point in the middle of the frame.
            up: What is up in the frame.
            fov_y: The angle from the bottom to the top, in radians.
            aperture_radius: The lens's. With zero, all is sharp.
            focus_distance: The depth that is sharp, which by default is the target's.
        """
        position = point("position", position)
        direction = numpy.subtract(point("target", target), position).tolist()
        if not any(direction):
            raise ValueError("`target` must differ from `position`")
        focus = math.hypot(*direction) if focus_distance is None else focus_distance
        self._fields: dict[str, Any] = {
            "position": position,
            "direction": direction,
            "up": point("up", up),
            "projection": "perspective",
            "fov_y": number("fov_y", fov_y),
            "aperture_radius": number("aperture_radius", aperture_radius),
            "focus_distance": number("focus_distance", focus),
            "height": 1.0,
            "aspect": None,
            "region": [0.0, 0.0, 1.0, 1.0],
        }

    def _changed(self, **fields: Any) -> Camera:
        made = copy.copy(self)
        made._fields = self._fields | fields
        return made

    def __repr__(self) -> str:
        return "<{projection} Camera at {position}, looking along {direction}>".format(**self._fields)

    @staticmethod
    def orthographic(
        position: Any, target: Any = (0, 0, 0), up: Any = (0, 1, 0), height: float = 2.0
    ) -> Camera:
        """Parallel rays from the plane through `position`, over `height` from the bottom to the top."""
        fields = {"projection": "orthographic", "height": number("height", height)}
        return Camera(position, target, up)._changed(**fields)

    @staticmethod
    def panoramic(position: Any, target: Any, up: Any = (0, 1, 0)) -> Camera:
        """The whole sphere, by longitude and latitude."""
        return Camera(position, target, up)._changed(projection="panoramic")

    @staticmethod
    def framing(
        scene: Scene,
        direction: Any = (-0.5, -0.4, -1),
        up: Any = (0, 1, 0),
        fov_y: float = 0.7,
        *,
        aspect: float = 1.0,
    ) -> Camera:
        """Looks along `direction`, and sees the whole scene in a frame `aspect` times as wide as high."""
        along, bounds = numbers("direction", direction, 3), scene.bounds
        if not along.any():
            raise ValueError("`direction` must not be zero")
        if not (0 < fov_y < math.pi and aspect > 0):
            raise ValueError(f"`fov_y` must be from 0 to pi and `aspect` positive, not {fov_y} and {aspect}")
        low, high = numpy.zeros((2, 3)) if bounds is None else bounds.astype(float)
        middle, radius = (low + high) / 2, math.dist(low, high) / 2 or 1.0
        distance = radius / math.sin(math.atan(math.tan(fov_y / 2) * min(aspect, 1)))
        return Camera(middle - distance * along / numpy.linalg.norm(along), middle, up, fov_y)

    def cropped(self, left: float, top: float, right: float, bottom: float) -> Camera:
        """With this part of the whole view filling the frame. Each edge is a share from zero to one."""
        return self._changed(region=numbers("region", [left, top, right, bottom], 4).tolist())

    def with_aspect(self, aspect: float) -> Camera:
        """With the whole view this many times as wide as high, where otherwise pixels are square."""
        return self._changed(aspect=number("aspect", aspect))
