"""Shapes, with their attributes."""

from __future__ import annotations

import copy
import math
from numbers import Real
from typing import Any, Literal

import numpy

from any3d._home import Home, Resident
from any3d._native import Queue, Table
from any3d.render._values import Stored, attribute, one_of, stored_type, to_numpy

_CORNERS = {"triangles": 3, "quads": 4, "spheres": 1, "cylinders": 2, "cones": 2, "capsules": 2}


class Geometry:
    """Shapes of one kind, with copies of their arrays. Its static methods make one, and it never changes.

    Where `indices` or `faces` are None, the vertices of the shapes follow each other. `colors`, `normals` and
    `uvs` are as `with_attribute` takes them.
    """

    _shape: str
    _home: Home
    _vertices: Table
    _indices: Table | None
    _radius: float | Table = 1.0
    _caps = False
    _attributes: dict[str | int, tuple[str, Table]]

    def __init__(self) -> None:
        raise TypeError("a Geometry is made by one of its methods, such as `Geometry.mesh`")

    @staticmethod
    def _of(shape: str, vertices: Any, indices: Any, home: Home | None = None, **named: Any) -> Geometry:
        made, corners = object.__new__(Geometry), _CORNERS[shape]
        made._shape, made._attributes = shape, {}
        made._home = home = home or Home("vertices", vertices)
        made._vertices = home.take("vertices", vertices, "float32", 3)
        name = "faces" if corners > 2 else "indices"
        made._indices = None if indices is None else home.indices(name, indices, corners)
        if indices is None and len(made._vertices) % corners:
            raise ValueError(f"`vertices` has {len(made._vertices)} rows, but each shape takes {corners}")
        for name, values in named.items():
            made = made if values is None else made._with(name, values, None)
        return made

    def _rounded(self, radius: Any, *, caps: bool = False) -> Geometry:
        self._caps = bool(caps)
        if isinstance(radius, Real) or numpy.shape(radius) == ():
            self._radius = float(radius)
            if not 0 <= self._radius < math.inf:
                raise ValueError(f"`radius` must be finite and zero or more, not {radius}")
            return self
        self._radius = self._home.take("radius", radius, "float32")
        rows = len(self) if self._shape == "cylinders" else len(self._vertices)
        if self._radius.shape not in ((rows,), (rows, 1)):
            raise ValueError(f"`radius` must be a number or of the shape ({rows},), not {self._radius.shape}")
        return self

    def __len__(self) -> int:
        """The number of shapes."""
        return len(self._vertices) // _CORNERS[self._shape] if self._indices is None else len(self._indices)

    def __repr__(self) -> str:
        return f"<Geometry of {len(self)} {self._shape}>"

    @staticmethod
    def mesh(
        vertices: Any, faces: Any = None, normals: Any = None, *, colors: Any = None, uvs: Any = None
    ) -> Geometry:
        """(V, 3) vertices and (F, 3) faces. Or a `TriangleMesh` or a `Mesh`, with its normals and colours."""
        home = vertices._home if isinstance(vertices, Resident) else None
        if faces is None and hasattr(vertices, "faces"):
            normals = getattr(vertices, "normals", None) if normals is None else normals
            colors = getattr(vertices, "colors", None) if colors is None else colors
            vertices, faces = vertices.vertices, vertices.faces
        return Geometry._of("triangles", vertices, faces, home, normal=normals, color=colors, uv=uvs)

    @staticmethod
    def quads(
        vertices: Any, faces: Any = None, normals: Any = None, *, colors: Any = None, uvs: Any = None
    ) -> Geometry:
        """(V, 3) vertices and (F, 4) faces."""
        return Geometry._of("quads", vertices, faces, normal=normals, color=colors, uv=uvs)

    @staticmethod
    def spheres(centers: Any, radius: Any = 1.0, *, colors: Any = None) -> Geometry:
        """(N, 3) centres, or a `PointCloud` with its colours. The radius is one for all, or (N,)."""
        home = centers._home if isinstance(centers, Resident) else None
        if hasattr(centers, "points"):
            centers, colors = centers.points, getattr(centers, "colors", None) if colors is None else colors
        return Geometry._of("spheres", centers, None, home, color=colors)._rounded(radius)

    @staticmethod
    def cylinders(
        vertices: Any, indices: Any = None, radius: Any = 1.0, *, caps: bool = True, colors: Any = None
    ) -> Geometry:
        """(V, 3) vertices and (N, 2) indices of their ends. The radius is one for all, or (N,)."""
        return Geometry._of("cylinders", vertices, indices, color=colors)._rounded(radius, caps=caps)

    @staticmethod
    def cones(vertices: Any, indices: Any, radius: Any, *, caps: bool = True, colors: Any = None) -> Geometry:
        """As `cylinders`, with (V,) radii."""
        return Geometry._of("cones", vertices, indices, color=colors)._rounded(radius, caps=caps)

    @staticmethod
    def capsules(vertices: Any, indices: Any = None, radius: Any = 1.0, *, colors: Any = None) -> Geometry:
        """As `cones`, with round ends."""
        return Geometry._of("capsules", vertices, indices, color=colors)._rounded(radius)

    @staticmethod
    def curve(vertices: Any, radius: Any = 1.0, *, colors: Any = None) -> Geometry:
        """Capsules from each of (V, 3) vertices to the next."""
        indices = numpy.arange(len(vertices) - 1)[:, None] + [0, 1]
        return Geometry.capsules(vertices, indices, radius, colors=colors)

    def with_attribute(
        self, name: Stored | int, values: Any, per: Literal["vertex", "shape", "corner"] | None = None
    ) -> Geometry:
        """With values that a material or a texture can read.

        Args:
            name: "color", "normal", "tangent", "uv", or a number from 1 to 255 for anything else.
            values: (V, C) for each vertex, (N, C) for each shape, or (N, corners, C), where C is 1 to 4 or is
                left out. Colours are linear, and uint8 ones are sRGB.
            per: By default the shape of `values` tells, and "vertex" wins a tie.
        """
        return self._with(attribute("name", name, may_be_derived=False), values, per)

    def _with(self, name: str | int, values: Any, per: str | None) -> Geometry:
        label = f"{name}s" if isinstance(name, str) else "values"
        if name == "color" and stored_type(label, values) == "uint8":
            shares = to_numpy(label, values) / numpy.float32(255)
            values = numpy.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
            values[..., 3:4] = shares[..., 3:4]
        table = self._home.take(label, values, "float32")
        rows = table.shape[:-1] if len(table.shape) > 1 else table.shape
        rates = {"vertex": (len(self._vertices),), "shape": (len(self),)}
        wanted: dict[str, tuple[int, ...]] = {**rates, "corner": (len(self), _CORNERS[self._shape])}
        wanted = wanted if per is None else {one_of("per", per, wanted): wanted[per]}
        rate = next((rate for rate in wanted if wanted[rate] == rows), None)
        widths = {"color": (3, 4), "normal": (3,), "tangent": (3, 4)}.get(str(name), (1, 2, 3, 4))
        if rate is None or math.prod(table.shape[len(rows) :]) not in widths:
            shapes = " or ".join(f"({', '.join(map(str, rows))}, C)" for rows in wanted.values())
            raise ValueError(f"`{label}` must have the shape {shapes} with C in {widths}, not {table.shape}")
        made = copy.copy(self)
        made._attributes = self._attributes | {name: (rate, table)}
        return made

    def _on(self, queue: Queue) -> dict[str, Any]:
        return {
            "shape": self._shape,
            "vertices": self._vertices.moved(queue),
            "indices": None if self._indices is None else self._indices.moved(queue),
            "radius": 1.0 if isinstance(self._radius, Table) else self._radius,
            "radii": self._radius.moved(queue) if isinstance(self._radius, Table) else None,
            "caps": [self._caps] * 2,
            "attributes": [(name, per, rows.moved(queue)) for name, (per, rows) in self._attributes.items()],
        }
