"""Scenes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy
from numpy.typing import NDArray

from any3d import _native
from any3d._home import Home, Resident, check_type
from any3d.render._camera import Camera
from any3d.render._frame import Frame
from any3d.render._group import Group, Instance, Object, id_or
from any3d.render._light import Light
from any3d.render._model import Model

_NO_ID = 2**32 - 1


class Scene(Resident[_native.Scene]):
    """Objects and lights on a device. It never changes, but a new one of the same groups is quick to make."""

    def __init__(
        self,
        objects: Iterable[Object | Group | Instance | Model],
        lights: Iterable[Light],
        *,
        device: Any = None,
        like: Any = None,
    ) -> None:
        """Builds the trees and tables.

        Args:
            objects: Surfaces, geometry, volumes, isosurfaces, groups, instances, and models (unlit).
            lights: It may be empty if something emits.
            device: Where it lives. By default that is the objects' GPU, or else `ANY3D_DEVICE` or the CPU.
            like: Frames give arrays of its library and place. By default they are like the objects' own.
        """
        listed = list(enumerate(Instance(own) if isinstance(own, Group) else own for own in objects))
        placed = [(own, id_or(own.id, place)) for place, own in listed if isinstance(own, Instance)]
        models = [own for _, own in listed if isinstance(own, Model)]
        if loose := [(place, own) for place, own in listed if not isinstance(own, Instance | Model)]:
            group = Group([])
            group._fill(loose)
            placed.insert(0, (Instance(group), _NO_ID))
        homes = [home for group in dict.fromkeys(own.group for own, _ in placed) for home in group._homes()]
        homes = [model._home for model in models] + homes
        home = max(homes or [Home()], key=lambda home: (home.location != "cpu", home.queue.device != "cpu"))
        self._home = home.changed(device, like)
        queue, lights = self._home.queue, list(lights)
        for place, light in enumerate(lights):
            check_type(f"lights[{place}]", light, Light)
        if strays := [model.device for model in models if model.device != self.device]:
            raise ValueError(f"`objects` has a model on {strays[0]}, but the scene is on {self.device}")
        instances = [(own.group._native.on(queue), own.transform, id) for own, id in placed]
        self._native = _native.Scene(
            instances, [model._native for model in models], [light._on(queue) for light in lights], queue
        )

    def __repr__(self) -> str:
        return f"<Scene on {self.device}>"

    @property
    def bounds(self) -> NDArray[numpy.float32] | None:
        """The lowest and the highest corner of a box around its objects, or None if it has none."""
        corners = self._native.bounds
        return None if corners is None else numpy.array(corners, numpy.float32)

    def render(
        self,
        camera: Camera | None = None,
        size: tuple[int, int] = (640, 480),
        samples: int = 64,
        **options: Any,
    ) -> Frame:
        """A new `Frame` with these options, and with this many samples of each pixel."""
        return Frame(self, camera, size, **options).accumulate(samples)
