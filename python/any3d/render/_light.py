"""Lights."""

from __future__ import annotations

from os import PathLike
from typing import Any, Literal

import numpy

from any3d import _native
from any3d._home import numbers
from any3d.render._values import Color, PerDevice, host_table, number, one_of, point, to_numpy, vector


class Light:
    """A source of light, apart from surfaces and volumes that emit. Its static methods make one."""

    _kind: str
    _fields: dict[str, Any]

    def __init__(self) -> None:
        raise TypeError("a Light is made by one of its methods, such as `Light.ambient`")

    @staticmethod
    def _of(kind: str, **fields: Any) -> Light:
        made = object.__new__(Light)
        made._kind, made._fields = kind, fields
        return made

    def _on(self, queue: _native.Queue) -> dict[str, Any]:
        image = self._fields.get("image")
        return self._fields if image is None else self._fields | {"image": image.on(queue)}

    def __repr__(self) -> str:
        return f"<{self._kind} Light>"

    @staticmethod
    def ambient(radiance: Color = 1.0) -> Light:
        """The same from all directions. The camera does not see it."""
        return Light._of("ambient", radiance=vector("radiance", radiance))

    @staticmethod
    def directional(direction: Any, irradiance: Color = 1.0, *, angular_diameter: float = 0.0) -> Light:
        """A sun, whose light travels along `direction`. The irradiance is that of a surface that faces it."""
        return Light._of(
            "directional",
            direction=point("direction", direction),
            irradiance=vector("irradiance", irradiance),
            angular_diameter=number("angular_diameter", angular_diameter),
        )

    @staticmethod
    def point(position: Any, intensity: Color = 1.0) -> Light:
        """A point. Its intensity is the irradiance at a distance of one."""
        position, intensity = point("position", position), vector("intensity", intensity)
        return Light._of("point", position=position, intensity=intensity)

    @staticmethod
    def spot(
        position: Any, direction: Any, intensity: Color = 1.0, *, opening: float = 1.0, falloff: float = 0.1
    ) -> Light:
        """A point that lights a cone whose whole angle is `opening`, and fades over the last `falloff`."""
        return Light._of(
            "spot",
            position=point("position", position),
            direction=point("direction", direction),
            intensity=vector("intensity", intensity),
            opening=number("opening", opening),
            falloff=number("falloff", falloff),
        )

    @staticmethod
    def quad(
        corner: Any,
        edges: Any,
        radiance: Color = 1.0,
        *,
        side: Literal["front", "back", "both"] = "front",
        visible: bool = True,
    ) -> Light:
        """A parallelogram that casts no shadow. Its front is along the cross product of its (2, 3) edges."""
        one_of("side", side, ("front", "back", "both"))
        return Light._of(
            "quad",
            corner=point("corner", corner),
            edges=numbers("edges", edges, 2, 3).tolist(),
            radiance=vector("radiance", radiance),
            sides=[side != "back", side != "front"],
            is_visible=bool(visible),
        )

    @staticmethod
    def sky(
        image: Any,
        scale: Color = 1.0,
        *,
        up: Any = (0, 1, 0),
        direction: Any = (0, 0, -1),
        visible: bool = True,
    ) -> Light:
        """Radiance by longitude and latitude: (H, W, 3) floats, or the path of an image such as HDR or EXR.

        Its first row lies toward `up`, and its middle toward `direction`.
        """
        is_path = isinstance(image, str | PathLike)
        pixels = numpy.asarray(_native.read_radiance(image)) if is_path else to_numpy("image", image)
        if pixels.dtype == numpy.uint8:
            raise TypeError("`image` must hold radiance as floats, not uint8")
        if pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or not pixels.size:
            raise ValueError(f"`image` must have the shape (H, W, 3), not {pixels.shape}")
        table = host_table("image", pixels[..., :3])
        return Light._of(
            "sky",
            image=PerDevice(lambda queue: _native.Sky(table, queue)),
            scale=vector("scale", scale),
            up=point("up", up),
            direction=point("direction", direction),
            is_visible=bool(visible),
        )
