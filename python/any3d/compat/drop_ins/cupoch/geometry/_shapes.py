"""The simple shapes of `TriangleMesh`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from any3d._home import numbers
from any3d._native import Triangles

from .._device import home

_S = TypeVar("_S", bound="Shapes")


class Shapes:
    """`raidus` is spelled as cupoch spells it."""

    def _become(self: _S, mesh: Triangles) -> _S:
        raise NotImplementedError

    @classmethod
    def _shape(cls: type[_S], name: str, sizes: Sequence[float], counts: Sequence[int]) -> _S:
        return cls()._become(Triangles.shape(name, sizes, counts, home().queue))

    @classmethod
    def create_box(cls: type[_S], width: float = 1.0, height: float = 1.0, depth: float = 1.0) -> _S:
        return cls._shape("cuboid", [width, height, depth], [])

    @classmethod
    def create_tetrahedron(cls: type[_S], radius: float = 1.0) -> _S:
        return cls._shape("tetrahedron", [radius], [])

    @classmethod
    def create_octahedron(cls: type[_S], radius: float = 1.0) -> _S:
        return cls._shape("octahedron", [radius], [])

    @classmethod
    def create_icosahedron(cls: type[_S], radius: float = 1.0) -> _S:
        return cls._shape("icosahedron", [radius], [])

    @classmethod
    def create_sphere(cls: type[_S], radius: float = 1.0, resolution: int = 20) -> _S:
        return cls._shape("sphere", [radius], [resolution])

    @classmethod
    def create_cylinder(
        cls: type[_S], radius: float = 1.0, height: float = 2.0, resolution: int = 20, split: int = 4
    ) -> _S:
        return cls._shape("cylinder", [radius, height], [resolution, split])

    @classmethod
    def create_capsule(
        cls: type[_S], radius: float = 1.0, height: float = 2.0, resolution: int = 20, split: int = 4
    ) -> _S:
        return cls._shape("capsule", [radius, height], [resolution, split])

    @classmethod
    def create_cone(
        cls: type[_S], radius: float = 1.0, height: float = 2.0, resolution: int = 20, split: int = 1
    ) -> _S:
        return cls._shape("cone", [radius, height], [resolution, split])

    @classmethod
    def create_torus(
        cls: type[_S],
        torus_radius: float = 1.0,
        tube_radius: float = 0.5,
        radial_resolution: int = 30,
        tubular_resolution: int = 20,
    ) -> _S:
        return cls._shape("torus", [torus_radius, tube_radius], [radial_resolution, tubular_resolution])

    @classmethod
    def create_arrow(
        cls: type[_S],
        cylinder_radius: float = 1.0,
        cone_radius: float = 1.5,
        cylinder_height: float = 5.0,
        cone_height: float = 4.0,
        resolution: int = 20,
        cylinder_split: int = 4,
        cone_split: int = 1,
    ) -> _S:
        return cls._shape(
            "arrow",
            [cylinder_radius, cone_radius, cylinder_height, cone_height],
            [resolution, cylinder_split, cone_split],
        )

    @classmethod
    def create_moebius(
        cls: type[_S],
        length_split: int = 70,
        width_split: int = 15,
        twists: int = 1,
        raidus: float = 1.0,
        flatness: float = 1.0,
        width: float = 1.0,
        scale: float = 1.0,
    ) -> _S:
        return cls._shape("moebius", [raidus, flatness, width, scale], [length_split, width_split, twists])

    @classmethod
    def create_coordinate_frame(cls: type[_S], size: float = 1.0, origin: Any = (0.0, 0.0, 0.0)) -> _S:
        return cls._shape("coordinate_frame", [size, *numbers("origin", origin, 3)], [])
