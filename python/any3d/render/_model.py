"""Files, ready to be drawn."""

from __future__ import annotations

import os
import warnings
from typing import TYPE_CHECKING, Any, Literal

import numpy
from numpy.typing import NDArray

from any3d import _native
from any3d._home import Home, Resident, check_type, numbers
from any3d.render._camera import Camera
from any3d.render._values import Color, frame_size, number, vector

if TYPE_CHECKING:
    from any3d.render._frame import Frame
    from any3d.render._scene import Scene


class Model(Resident[_native.Model]):
    """Scenes, meshes, clouds and fields from files, on a device. It can be among the objects of a `Scene`."""

    def __init__(
        self,
        *paths: str | os.PathLike[str],
        color: Color | None = None,
        radius: float | None = None,
        flat: bool = False,
        level: float | None = None,
        range: tuple[float, float] | None = None,
        density: float | None = None,
        device: Any = None,
        like: Any = None,
    ) -> None:
        """Reads what `any3d render` reads, and warns of what it leaves out. It fits all that is not given.

        Args:
            paths: The files, which share one world.
            color: That of what has none of its own.
            radius: That of points and lines.
            flat: Whether triangles without normals stay flat. Else they are smooth, but for their creases.
            level: With this, a field is its surface at this value, and not a medium.
            range: The values at which a medium starts to show, and at which it is densest.
            density: What a medium's fitted density is multiplied by.
            device: Where it lives. By default that is the GPU of `like`, or else `ANY3D_DEVICE` or the CPU.
            like: Frames give arrays of its library and place, and by default NumPy's.

        Raises:
            OSError: A file cannot be opened.
            ValueError: It is damaged, or past a limit.
        """
        sizes = {"radius": radius, "level": level, "density": density}
        options = {
            **{name: None if value is None else number(name, value) for name, value in sizes.items()},
            "color": None if color is None else vector("color", color),
            "range": None if range is None else numbers("range", range, 2).tolist(),
            "flat": bool(flat),
        }
        self._home = Home("like", like, device)
        self._native = _native.Model(paths, options, self._home.queue)
        for place, warning in self._native.warnings:
            warnings.warn(f"{os.fspath(paths[place])}: {warning}", stacklevel=2)

    @property
    def origin(self) -> NDArray[numpy.float64]:
        """The files' point that lies at zero for cameras and lights. It is zero unless they lie far out."""
        return numpy.array(self._native.origin)

    @property
    def up(self) -> NDArray[numpy.float64]:
        """Which way is up, as the first file says or suggests."""
        return numpy.array(self._native.up)

    def camera(self, size: tuple[int, int] = (640, 480)) -> Camera:
        """The files' first camera, or else one that suits them, for a frame of this width and height."""
        made = object.__new__(Camera)
        made._fields = self._native.camera(frame_size(size))
        return made

    def scene(self, camera: Camera, lights: Literal["auto", "studio", "own"] = "auto") -> Scene:
        """With the files' own lights, or a studio's that follow the camera. "auto" takes their own if any."""
        from any3d.render._scene import Scene

        check_type("camera", camera, Camera)
        return Scene._of(self._native.scene(camera._fields, lights), self._home)

    def render(
        self,
        camera: Camera | None = None,
        size: tuple[int, int] = (640, 480),
        samples: int = 64,
        **options: Any,
    ) -> Frame:
        """As `Scene.render`, with the camera and the lights that suit the files."""
        camera = self.camera(size) if camera is None else camera
        return self.scene(camera).render(camera, size, samples, **options)
