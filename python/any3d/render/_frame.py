"""Pictures that gather samples."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy

from any3d import _native
from any3d._home import Home, check_type, on_host
from any3d.render._camera import Camera
from any3d.render._values import frame_size, host_table, integer, number, to_numpy

if TYPE_CHECKING:
    from any3d.render._scene import Scene

Channel: TypeAlias = Literal["depth", "normal", "albedo", "primitive_id", "object_id", "instance_id"]

# Ctrl-C is heard between two steps.
_SAMPLES_AT_ONCE = 64


def _background(color: Any) -> _native.Table:
    given = [0] * 4 if color is None else [color] * 3 if numpy.isscalar(color) else color
    pixels = to_numpy("background", given)
    pixels = pixels.reshape(1, 1, -1) if pixels.ndim == 1 else pixels
    if pixels.dtype == numpy.uint8:
        raise TypeError("`background` must hold linear floats, not uint8")
    if pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or not pixels.size:
        raise ValueError(f"`background` must be a colour or (H, W, 3 or 4), not of the shape {pixels.shape}")
    return host_table("background", numpy.dstack([pixels, numpy.ones(pixels.shape[:2])])[..., :4])


class Picture:
    """The colours of a frame, by rows from the top. Each array is a copy that is the caller's own."""

    def __init__(self, film: _native.Film, background: _native.Table, home: Home) -> None:
        self._film, self._background, self._home = film, background, home

    def _give(self, read: Any, argument: Any) -> Any:
        library, like = self._home.library, self._home.like
        return library.wrap(read(argument, library.queue(like, self._home.location)), like)

    @property
    def color(self) -> Any:
        """(H, W, 4) float32 radiance and opacity. The radiance is already times the opacity."""
        return self._give(self._film.color, self._background)

    @property
    def srgb(self) -> Any:
        """The same as (H, W, 4) uint8 in sRGB, with a linear opacity."""
        return self._give(self._film.srgb, self._background)

    def write(self, path: str | os.PathLike[str], *, exposure: float = 0.0) -> None:
        """Writes PNG, JPEG (black where transparent), or OpenEXR with all channels.

        Each stop of `exposure` doubles the light.
        """
        behind = on_host(self._background).reshape(-1, 4)
        if behind.any() and (len(behind) > 1 or behind[0, 3] != 1):
            raise ValueError(
                "`write` takes no background but an opaque colour: give `srgb` to `any3d.image.write`"
            )
        is_opaque = behind.any() or os.fspath(path).lower().endswith((".jpg", ".jpeg"))
        self._film.write(path, behind[0, :3].tolist() if is_opaque else None, number("exposure", exposure))


class Frame(Picture):
    """The mean of some samples of each pixel, to which more can be added.

    Depths and ids are those of the ray through the pixel's middle. Ids are int32, and -1 for a miss.
    """

    def __init__(
        self,
        scene: Scene | Sequence[Scene],
        camera: Camera | None = None,
        size: tuple[int, int] = (640, 480),
        *,
        channels: Iterable[Channel] = (),
        bounces: int = 8,
        background: Any = None,
        max_indirect: float = math.inf,
        seed: int = 0,
    ) -> None:
        """A frame with no samples.

        Args:
            scene: What it shows. With a list of the same scene on several devices, those share the pixels and
                give the picture of one.
            camera: By default, one that sees the whole scene.
            size: The width and the height.
            channels: What it records besides colour.
            bounces: How often light may scatter besides at the first hit. Zero gives direct light alone.
            background: A colour or an (H, W, 3 or 4) image for where the camera sees nothing, which by
                default is transparent. It lights nothing.
            max_indirect: The most radiance that light adds to a sample after a bounce. A limit darkens, but
                stops bright specks.
            seed: Sets all that is random.
        """
        self._size = frame_size(size)
        limit = number("max_indirect", max_indirect)
        self._settings = integer("bounces", bounces), integer("seed", seed, 0, 2**64 - 1), limit
        self._scenes = _checked(scene)
        names = [channels] if isinstance(channels, str) else list(channels)
        film, first = _native.Film(self._size, names, [s._home.queue for s in self._scenes]), self._scenes[0]
        super().__init__(film, _background(background), first._home)
        self.restart(camera=Camera.framing(first, aspect=size[0] / size[1]) if camera is None else camera)

    def __repr__(self) -> str:
        return f"<Frame of {self._size[0]} x {self._size[1]} with {self.samples} samples>"

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return self._size

    @property
    def samples(self) -> int:
        """The number of samples that each pixel has."""
        return self._film.samples

    def accumulate(self, samples: int = 1) -> Frame:
        """Adds samples to each pixel, and gives the frame itself. Powers of two in all spread best."""
        for left in range(integer("samples", samples), 0, -_SAMPLES_AT_ONCE):
            step = min(left, _SAMPLES_AT_ONCE)
            self._film.render([s._native for s in self._scenes], self._camera._fields, self._settings, step)
        return self

    def restart(self, scene: Scene | Sequence[Scene] | None = None, camera: Camera | None = None) -> Frame:
        """Lets the next samples replace those so far, perhaps of another scene or through another camera."""
        scenes = self._scenes if scene is None else _checked(scene)
        if _devices(scenes) != _devices(self._scenes):
            raise ValueError(
                f"`scene` is on {_devices(scenes)}, but the frame is on {_devices(self._scenes)}"
            )
        if camera is not None:
            check_type("camera", camera, Camera)
            self._camera = camera
        self._scenes = scenes
        self._film.restart()
        return self

    def denoised(self) -> Picture:
        """The colours after Open Image Denoise, which "albedo" and "normal" guide if the frame has both.

        Raises:
            ValueError: That library is not installed.
        """
        return Picture(self._film.denoised(), self._background, self._home)

    @property
    def depth(self) -> Any:
        """(H, W) float32 distances along the rays, and infinity for a miss."""
        return self._give(self._film.channel, "depth")

    @property
    def normal(self) -> Any:
        """(H, W, 3) mean shading normals in the world, turned to the camera. A miss adds zero."""
        return self._give(self._film.channel, "normal")

    @property
    def albedo(self) -> Any:
        """(H, W, 3) mean colours of the materials. A miss adds zero."""
        return self._give(self._film.channel, "albedo")

    @property
    def primitive_id(self) -> Any:
        """(H, W) numbers of the shapes in their geometry."""
        return self._give(self._film.channel, "primitive_id")

    @property
    def object_id(self) -> Any:
        """(H, W) ids of the surfaces, volumes and isosurfaces."""
        return self._give(self._film.channel, "object_id")

    @property
    def instance_id(self) -> Any:
        """(H, W) ids of the instances, and -1 for objects that are in none."""
        return self._give(self._film.channel, "instance_id")


def _checked(scene: Scene | Sequence[Scene]) -> list[Scene]:
    scenes = list(scene) if isinstance(scene, Sequence) else [scene]
    if not scenes:
        raise ValueError("`scene` is empty")
    for own in scenes:
        if not isinstance(getattr(own, "_native", None), _native.Scene):
            raise TypeError(f"`scene` must be a Scene, not {type(own).__name__}")
    return scenes


def _devices(scenes: list[Scene]) -> str:
    return " and ".join(str(scene.device) for scene in scenes)
