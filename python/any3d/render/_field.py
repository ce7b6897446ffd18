"""Scalar fields."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Literal

import numpy

from any3d import _native
from any3d._home import Home, matrix
from any3d._placement import Triple, place
from any3d.render._values import PerDevice, host_table, integer, number, one_of, stored_type, to_numpy


def _index(name: str, index: Any) -> list[int]:
    parts = to_numpy(name, index)
    if parts.shape != (3,):
        raise ValueError(f"`{name}` must have three components, not the shape {parts.shape}")
    return [integer(name, part, -(2**31)) for part in parts]


def _first_axis_fastest(name: str, values: Any, dimensions: int) -> _native.Table:
    grids = to_numpy(name, values)
    if grids.ndim != dimensions:
        raise ValueError(f"`{name}` must have {dimensions} axes, not the shape {grids.shape}")
    return host_table(name, grids.swapaxes(-1, -3))


class Field:
    """A value at each point of some region. Its static methods make one, and it never changes."""

    _home: Home
    _built: PerDevice[_native.Field]

    def __init__(self) -> None:
        raise TypeError("a Field is made by one of its methods, such as `Field.regular`")

    @staticmethod
    def _of(home: Home, build: Callable[[_native.Queue], _native.Field]) -> Field:
        made = object.__new__(Field)
        made._home, made._built = home, PerDevice(build)
        return made

    @staticmethod
    def regular(
        values: Any,
        *,
        spacing: Triple | None = None,
        origin: Triple | None = None,
        affine: Any = None,
        nearest: bool = False,
    ) -> Field:
        """A grid, which is placed as for `marching_cubes`: by default `values[i, j, k]` lies at i, j, k.

        It takes an array with three axes or an `any3d.Volume`, and is trilinear unless `nearest`. A NaN
        leaves a hole. uint8 and uint16 are stored as they are.
        """
        values, (rows, slope, intercept) = place(values, spacing, origin, affine)
        home, stored = Home("values", values), stored_type("values", values)
        if (slope, intercept) != (1, 0):
            values, stored = to_numpy("values", values).astype("float32") * slope + intercept, "float32"
        table = home.take("values", values, stored if stored in ("uint8", "uint16") else "float32")
        if len(table.shape) != 3 or min(table.shape) < 2:
            raise ValueError(f"`values` must have three axes of two or more, not the shape {table.shape}")
        to_world = [[k, j, i, offset] for i, j, k, offset in rows] + [[0, 0, 0, 1]]
        grid = Field._of(home, lambda queue: _native.Field.regular(table.moved(queue), bool(nearest)))
        return grid.transformed(to_world)

    @staticmethod
    def unstructured(
        vertices: Any, cells: Any, values: Any, per: Literal["vertex", "cell"] | None = None
    ) -> Field:
        """Tetrahedra, pyramids, wedges and hexahedra.

        Args:
            vertices: (V, 3).
            cells: (C, 4, 5, 6 or 8) vertex numbers in VTK's order, or a list of such arrays.
            values: (V,), which are interpolated, or one for each cell.
            per: By default the length of `values` tells, and "vertex" wins a tie.
        """
        host = Home(device="cpu")
        is_mixed = isinstance(cells, list | tuple) and (not cells or numpy.ndim(cells[0]) == 2)
        kinds = [host.indices("cells", kind) for kind in (cells if is_mixed else [cells])]
        points, table = host.take("vertices", vertices, "float32", 3), host_table("values", values)
        if per is None:
            per = "cell" if len(points) != len(table) == sum(map(len, kinds)) else "vertex"
        is_per_cell = one_of("per", per, ("vertex", "cell")) == "cell"
        return Field._of(
            Home("vertices", vertices),
            lambda queue: _native.Field.unstructured(points, kinds, table, is_per_cell, queue),
        )

    @staticmethod
    def amr(blocks: Iterable[tuple[Any, float, Any]]) -> Field:
        """Boxes of cubic cells, of which finer ones hide coarser ones.

        Each block is its lowest corner, counted in its own cells, the width of a cell, and (X, Y, Z) values
        for the middles of the cells.
        """
        rows = [
            (_index("origin", origin), number("cell_width", width), _first_axis_fastest("values", values, 3))
            for origin, width, values in blocks
        ]
        return Field._of(Home(), lambda queue: _native.Field.amr(rows, queue))

    @staticmethod
    def sparse(
        origins: Any, bricks: Any, *, tiles: Iterable[tuple[Any, int, float]] = (), background: float = 0.0
    ) -> Field:
        """Samples at their indices, as VDB keeps them.

        Args:
            origins: (B, 3) indices of the bricks' first samples, in multiples of 8.
            bricks: (B, 8, 8, 8).
            tiles: Cubes of one value: an origin, a side of 8, 128 or 4096 that divides it, and the value.
            background: The value between them.
        """
        starts = [_index("origins", origin) for origin in to_numpy("origins", origins)]
        table, background = _first_axis_fastest("bricks", bricks, 4), number("background", background)
        cubes = [
            (_index("tiles", at), integer("tiles", side), number("tiles", own)) for at, side, own in tiles
        ]
        return Field._of(
            Home("bricks", bricks),
            lambda queue: _native.Field.sparse(starts, table, cubes, background, queue),
        )

    def transformed(self, transform: Any) -> Field:
        """The same values, moved by a 4 x 4 matrix."""
        rows = matrix("transform", transform)
        return Field._of(self._home, lambda queue: self._built.on(queue).transformed(rows))

    @property
    def value_range(self) -> tuple[float, float] | None:
        """The least and the greatest value, if it has any."""
        found = self._built.on(self._home.queue).value_range()
        return None if found is None else (found[0], found[1])
