"""What a scene holds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy

from any3d import _native
from any3d._home import Home, check_type, matrix, numbers
from any3d.render._field import Field
from any3d.render._geometry import Geometry
from any3d.render._material import Material
from any3d.render._values import PerDevice, integer, number, to_numpy


def _table(name: str, values: Any) -> Any:
    """A copy that may be of one number."""
    return numpy.array(values if numpy.isscalar(values) else to_numpy(name, values), float)


def id_or(id: int | None, place: int) -> int:
    return place if id is None else integer("id", id)


@dataclass(frozen=True, eq=False)
class Surface:
    """Shapes with a material. Without one, they are matte, in their own colours or in grey."""

    geometry: Geometry
    material: Material | None = None
    _: KW_ONLY
    id: int | None = None
    """For the channel "object_id". By default it is the place in the list of its scene or group."""

    def __post_init__(self) -> None:
        check_type("geometry", self.geometry, Geometry)
        if self.material is not None:
            check_type("material", self.material, Material)

    def _on(self, queue: _native.Queue, place: int) -> dict[str, Any]:
        material = self.material or Material(1.0 if "color" in self.geometry._attributes else 0.8)
        return self.geometry._on(queue) | {"material": material._on(queue), "id": id_or(self.id, place)}


@dataclass(frozen=True, eq=False)
class Isosurface:
    """One level of a field as a surface, whose front is toward the lower values."""

    field: Field
    level: float
    material: Material | None = None
    _: KW_ONLY
    id: int | None = None

    def __post_init__(self) -> None:
        check_type("field", self.field, Field)
        if self.material is not None:
            check_type("material", self.material, Material)

    def _on(self, queue: _native.Queue, place: int) -> tuple[Any, ...]:
        level, material = number("level", self.level), self.material or Material()
        return self.field._built.on(queue), level, material._on(queue), id_or(self.id, place)


@dataclass(frozen=True, eq=False)
class Volume:
    """A field as a medium that absorbs, scatters and emits. Its two tables are spread evenly over `range`."""

    field: Field
    colors: Any = 0.8
    """(N, 3), or one colour."""
    extinctions: Any = (0.0, 1.0)
    """(N,) numbers of collisions in a unit of length of the world, or one."""
    _: KW_ONLY
    range: Any = None
    """The values of the tables' first and last entries: by default the field's least and greatest."""
    albedo: float = 1.0
    """A collision scatters this times the colour, and absorbs the rest."""
    emission: float = 0.0
    """A collision gives a radiance of this times the colour."""
    anisotropy: float = 0.0
    """The mean cosine of scattering, from -0.99 (back) to 0.99 (on)."""
    id: int | None = None

    def __post_init__(self) -> None:
        check_type("field", self.field, Field)
        colors, extinctions = _table("colors", self.colors), _table("extinctions", self.extinctions)
        colors = numpy.atleast_2d(colors.repeat(3) if colors.ndim == 0 else colors)
        if colors.shape[1:] != (3,):
            raise ValueError(f"`colors` must have the shape (N, 3), not {colors.shape}")
        if extinctions.ndim > 1:
            raise ValueError(f"`extinctions` must have the shape (N,), not {extinctions.shape}")
        object.__setattr__(self, "colors", colors)
        object.__setattr__(self, "extinctions", extinctions.reshape(-1))

    def _on(self, queue: _native.Queue, place: int) -> dict[str, Any]:
        field = self.field._built.on(queue)
        ends = field.value_range() if self.range is None else numbers("range", self.range, 2).tolist()
        return {
            **{name: number(name, getattr(self, name)) for name in ("albedo", "emission", "anisotropy")},
            "field": field,
            "range": ends or [0.0, 1.0],
            "colors": self.colors.tolist(),
            "extinctions": self.extinctions.tolist(),
            "id": id_or(self.id, place),
        }


Object: TypeAlias = Surface | Volume | Isosurface | Geometry
_Placed: TypeAlias = list[tuple[int, Surface | Volume | Isosurface]]


def _build(objects: _Placed, before: _native.Group | None, queue: _native.Queue) -> _native.Group:
    surfaces, volumes, isosurfaces = (
        [own._on(queue, place) for place, own in objects if isinstance(own, kind)]
        for kind in (Surface, Volume, Isosurface)
    )
    return _native.Group(surfaces, volumes, isosurfaces, before, queue)


class Group:
    """Objects that move as one. Their tree is built once, however many instances and scenes it is in."""

    def __init__(self, objects: Iterable[Object]) -> None:
        self._fill(enumerate(objects))

    def _fill(self, objects: Iterable[tuple[int, object]]) -> None:
        self._objects: _Placed = []
        for place, own in objects:
            if not isinstance(own, Surface | Volume | Isosurface | Geometry):
                kinds = "a Surface, a Volume, an Isosurface or a Geometry"
                raise TypeError(f"`objects[{place}]` must be {kinds}, not {type(own).__name__}")
            self._objects.append((place, Surface(own) if isinstance(own, Geometry) else own))
        self._native = PerDevice(partial(_build, self._objects, None))

    def _homes(self) -> list[Home]:
        return [(own.geometry if isinstance(own, Surface) else own.field)._home for _, own in self._objects]

    def __repr__(self) -> str:
        return f"<Group of {len(self._objects)} objects>"

    def refitted(self, objects: Iterable[Object]) -> Group:
        """A group of as many shapes, moved or with other materials, that takes this one's tree if it has one.

        That is quicker than a new tree, but rays slow down as neighbours part.
        """
        made = Group(objects)
        for device, (queue, before) in self._native.built.items():
            made._native.built[device] = queue, _build(made._objects, before, queue)
        return made


@dataclass(frozen=True, eq=False)
class Instance:
    """A group at a place in the world."""

    group: Group
    transform: Any = None
    """A 4 x 4 matrix from the group to the world. Without an inverse, the instance does not show."""
    _: KW_ONLY
    id: int | None = None
    """For the channel "instance_id". By default it is the place in its scene's list."""

    def __post_init__(self) -> None:
        check_type("group", self.group, Group)
        object.__setattr__(self, "transform", matrix("transform", self.transform))
