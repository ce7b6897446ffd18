"""Simple shapes, as float32 meshes that are wound outward. Sizes and places are those of Open3D and cupoch.

A `resolution` is the number of segments around, and a `split` the number along. `device` is that of a
`PointCloud`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from any3d._home import Home, numbers
from any3d._native import Triangles
from any3d.mesh._mesh import TriangleMesh


def _shape(name: str, sizes: Sequence[float], counts: Sequence[int], device: Any) -> TriangleMesh:
    home = Home(device=device)
    return TriangleMesh._of(Triangles.shape(name, sizes, counts, home.queue), home)


def cuboid(
    width: float = 1.0, height: float = 1.0, depth: float = 1.0, *, device: Any = None
) -> TriangleMesh:
    """A box from the origin to the corner at these x, y and z."""
    return _shape("cuboid", [width, height, depth], [], device)


def tetrahedron(radius: float = 1.0, *, device: Any = None) -> TriangleMesh:
    """A regular tetrahedron with its vertices at `radius` from the origin."""
    return _shape("tetrahedron", [radius], [], device)


def octahedron(radius: float = 1.0, *, device: Any = None) -> TriangleMesh:
    """A regular octahedron with its vertices on the axes, at `radius` from the origin."""
    return _shape("octahedron", [radius], [], device)


def icosahedron(radius: float = 1.0, *, device: Any = None) -> TriangleMesh:
    """A regular icosahedron about the origin, with edges of twice `radius`."""
    return _shape("icosahedron", [radius], [], device)


def sphere(radius: float = 1.0, resolution: int = 20, *, device: Any = None) -> TriangleMesh:
    """A sphere about the origin, with `resolution` segments from pole to pole and twice as many around."""
    return _shape("sphere", [radius], [resolution], device)


def half_sphere(radius: float = 1.0, resolution: int = 20, *, device: Any = None) -> TriangleMesh:
    """The half of a sphere above z = 0, which is open below."""
    return _shape("half_sphere", [radius], [resolution], device)


def cylinder(
    radius: float = 1.0, height: float = 2.0, resolution: int = 20, split: int = 4, *, device: Any = None
) -> TriangleMesh:
    """A closed cylinder along z, with its middle at the origin."""
    return _shape("cylinder", [radius, height], [resolution, split], device)


def tube(
    radius: float = 1.0, height: float = 2.0, resolution: int = 20, split: int = 4, *, device: Any = None
) -> TriangleMesh:
    """A cylinder with open ends."""
    return _shape("tube", [radius, height], [resolution, split], device)


def capsule(
    radius: float = 1.0, height: float = 2.0, resolution: int = 20, split: int = 4, *, device: Any = None
) -> TriangleMesh:
    """A tube with a half sphere on each end, as one closed surface."""
    return _shape("capsule", [radius, height], [resolution, split], device)


def cone(
    radius: float = 1.0, height: float = 2.0, resolution: int = 20, split: int = 1, *, device: Any = None
) -> TriangleMesh:
    """A closed cone with its base about the origin and its tip at z = `height`."""
    return _shape("cone", [radius, height], [resolution, split], device)


def torus(
    torus_radius: float = 1.0,
    tube_radius: float = 0.5,
    radial_resolution: int = 30,
    tubular_resolution: int = 20,
    *,
    device: Any = None,
) -> TriangleMesh:
    """A torus about the z axis."""
    return _shape("torus", [torus_radius, tube_radius], [radial_resolution, tubular_resolution], device)


def arrow(
    cylinder_radius: float = 1.0,
    cone_radius: float = 1.5,
    cylinder_height: float = 5.0,
    cone_height: float = 4.0,
    resolution: int = 20,
    cylinder_split: int = 4,
    cone_split: int = 1,
    *,
    device: Any = None,
) -> TriangleMesh:
    """An arrow from the origin along z."""
    return _shape(
        "arrow",
        [cylinder_radius, cone_radius, cylinder_height, cone_height],
        [resolution, cylinder_split, cone_split],
        device,
    )


def moebius(
    radius: float = 1.0,
    flatness: float = 1.0,
    width: float = 1.0,
    scale: float = 1.0,
    length_split: int = 70,
    width_split: int = 15,
    twists: int = 1,
    *,
    device: Any = None,
) -> TriangleMesh:
    """A band around the z axis with `twists` half turns. `flatness` multiplies z, and `scale` the whole."""
    return _shape("moebius", [radius, flatness, width, scale], [length_split, width_split, twists], device)


def coordinate_frame(size: float = 1.0, origin: Any = (0, 0, 0), *, device: Any = None) -> TriangleMesh:
    """A grey ball at `origin`, and red, green and blue arrows of length `size` along x, y and z."""
    return _shape("coordinate_frame", [size, *numbers("origin", origin, 3)], [], device)
