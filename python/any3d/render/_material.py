"""Textures and materials."""

from __future__ import annotations

import copy
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal, TypeAlias, get_args

import numpy

from any3d import _native
from any3d._home import check_type, matrix
from any3d.render import _values
from any3d.render._values import Color, Derived, PerDevice, Stored, integer, number, one_of, vector

Wrap: TypeAlias = Literal["repeat", "mirror", "clamp", "border"]

_COLORS = ("color", "emission", "specular_color")
_SHARES = ("opacity", "metallic", "roughness", "transmission", "specular")
_GREY = numpy.array([[1, 1, 1, 0], [0] * 4, [0] * 4, [0] * 4, [0, 0, 0, 1]], float)


class Texture:
    """An attribute of a surface, looked up in an image. It never changes."""

    def __init__(
        self,
        image: Any,
        coordinates: Stored | Derived | int = "uv",
        *,
        dimensions: int = 2,
        transform: Any = None,
        wrap: Wrap | tuple[Wrap, ...] = "repeat",
        border: Any = 0.0,
        nearest: bool = False,
        srgb: bool | None = None,
    ) -> None:
        """Copies an image.

        Args:
            image: (H, W) for grey, or (H, W, 1 to 4). uint8 and uint16 count from zero to one. With None, the
                texture is the attribute itself.
            coordinates: The attribute. From zero to one, its first component runs along the last axis before
                the channels, and its second from the first row on.
            dimensions: With 1 the image is (W, C), and with 3 it is (D, H, W, C).
            transform: A 4 x 4 matrix that is applied to the coordinates first, as to a point.
            wrap: What lies past the image, for all coordinates or for each.
            border: Four components, for "border".
            nearest: Whether to take the nearest texel, and not to blend.
            srgb: Whether uint8 is sRGB. By default it is where the texture gives a colour.
        """
        dimensions = integer("dimensions", dimensions, 1, 3)
        wraps = [wrap] * 3 if isinstance(wrap, str) else [*wrap, *["repeat"] * 3][:3]
        self._fields = {
            "coordinates": _values.attribute("coordinates", coordinates, may_be_derived=True),
            "before": numpy.eye(5, 4).tolist(),
            "wrap": [one_of("wrap", name, get_args(Wrap)) for name in wraps],
            "border": vector("border", border, 4),
            "nearest": bool(nearest),
        }
        if transform is not None:
            self._fields["before"] = numpy.insert(
                numpy.transpose(matrix("transform", transform)), 3, 0, 0
            ).tolist()
        self._after, self._srgb = numpy.eye(5, 4), srgb
        self._images: dict[bool, PerDevice[_native.Bitmap]] = {}
        if image is not None:
            self._take(_values.to_numpy("image", image), dimensions)

    def _take(self, texels: Any, dimensions: int) -> None:
        size, (channels, *more) = texels.shape[:dimensions], texels.shape[dimensions:] or (1,)
        if len(size) != dimensions or more or not 1 <= channels <= 4 or not texels.size:
            raise ValueError(f"`image` must have {dimensions} sides and 1 to 4 channels, not {texels.shape}")
        is_bytes = texels.dtype == numpy.uint8
        if self._srgb and not is_bytes:
            raise ValueError(f"`srgb` is for uint8, but `image` holds {texels.dtype}")
        texels = texels / numpy.float32(65535) if texels.dtype == numpy.uint16 else texels
        table = _values.host_table("image", texels, "uint8" if is_bytes else "float32")
        build = partial(_native.Bitmap, table, size[::-1], channels)
        linear = PerDevice(partial(build, False))
        self._images = {False: linear, True: PerDevice(partial(build, True)) if is_bytes else linear}
        self._after = _GREY if channels == 1 else self._after

    def _changed(self, after: Any) -> Texture:
        made = copy.copy(self)
        made._after = after
        return made

    def scaled(self, scale: Any, offset: Any = 0.0) -> Texture:
        """Its first three components times `scale` plus `offset`, each a number or three."""
        after = self._after * [*vector("scale", scale), 1]
        after[4, :3] += vector("offset", offset)
        return self._changed(after)

    def channel(self, index: int) -> Texture:
        """One of its four components in all. An input of one number otherwise takes the first."""
        return self._changed(self._after[:, [integer("index", index, 0, 3)] * 4])

    def _on(self, queue: _native.Queue, *, is_color: bool) -> dict[str, Any]:
        image = self._images.get(is_color if self._srgb is None else bool(self._srgb))
        return self._fields | {"image": image and image.on(queue), "after": self._after.tolist()}


@dataclass(frozen=True, eq=False)
class Material:
    """How a surface scatters and emits light. By default it is matte. `dataclasses.replace` changes one."""

    color: Color | Texture = 0.8
    """The albedo, the colour of a metal, or the tint of glass. A geometry's colours multiply it."""
    _: KW_ONLY
    metallic: float | Texture = 0.0
    """The share of metal."""
    roughness: float | Texture = 0.5
    """From a mirror at zero to one. Its square is the width of the facets' slopes."""
    specular: float | Texture = 0.0
    """The strength of the reflection of what is not metal. Plastic and glass have one."""
    specular_color: Color | Texture = 1.0
    """Its tint."""
    transmission: float | Texture = 0.0
    """The share of what is not metal that is clear."""
    ior: float = 1.5
    """The index of refraction behind the surface's front."""
    thin: bool = False
    """Whether a clear surface is a sheet, which does not bend light."""
    emission: Color | Texture = 0.0
    """The radiance that it gives."""
    one_sided: bool = False
    """Whether only the front gives it."""
    opacity: float | Texture = 1.0
    """The share of the rays that do not pass as if it were not there."""
    color_has_opacity: bool = False
    """Whether the fourth component of the colour's texture and attribute multiplies the opacity."""
    cutoff: float | None = None
    """An opacity from here on counts as one, and any less as zero."""
    normal_map: Texture | None = None
    """Normals in the tangent's frame, stored from zero to one as image files have them."""

    def __post_init__(self) -> None:
        for name in (*_COLORS, *_SHARES):
            if not isinstance(value := getattr(self, name), Texture):
                plain = tuple(vector(name, value)) if name in _COLORS else number(name, value)
                object.__setattr__(self, name, plain)
        if self.normal_map is not None:
            check_type("normal_map", self.normal_map, Texture)

    @staticmethod
    def matte(color: Color | Texture = 0.8) -> Material:
        """A Lambertian surface."""
        return Material(color)

    @staticmethod
    def plastic(color: Color | Texture = 0.8, roughness: float | Texture = 0.3) -> Material:
        """A dielectric over a diffuse base."""
        return Material(color, roughness=roughness, specular=1)

    @staticmethod
    def metal(color: Color | Texture = 0.9, roughness: float | Texture = 0.3) -> Material:
        """A metal."""
        return Material(color, roughness=roughness, specular=1, metallic=1)

    @staticmethod
    def glass(ior: float = 1.5, roughness: float | Texture = 0.0, color: Color | Texture = 1.0) -> Material:
        """A clear solid."""
        return Material(color, roughness=roughness, specular=1, transmission=1, ior=ior)

    @staticmethod
    def emitter(radiance: Color | Texture, *, one_sided: bool = False) -> Material:
        """A black surface that gives light."""
        return Material(0, emission=radiance, one_sided=one_sided)

    def _on(self, queue: _native.Queue) -> dict[str, Any]:
        def part(name: str) -> tuple[Any, Any]:
            if not isinstance(value := getattr(self, name), Texture):
                return value, None
            return [1.0] * 3 if name in _COLORS else 1.0, value._on(queue, is_color=name in _COLORS)

        return {
            **{name: part(name) for name in (*_COLORS, *_SHARES)},
            **{name: bool(getattr(self, name)) for name in ("color_has_opacity", "one_sided", "thin")},
            "normal_map": self.normal_map and self.normal_map.scaled(2, -1)._on(queue, is_color=False),
            "cutoff": None if self.cutoff is None else number("cutoff", self.cutoff),
            "ior": number("ior", self.ior),
        }
