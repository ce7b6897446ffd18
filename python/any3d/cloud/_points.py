"""What a cloud holds, and what changes it as a whole."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import numpy
from numpy.typing import NDArray

from any3d._home import Home, Resident, matrix, numbers
from any3d._native import Cloud, Survey, Table
from any3d.cloud._boxes import Box, OrientedBox
from any3d.cloud._selection import selected

_P = TypeVar("_P", bound="Points")


class _Attributes(Mapping[str, Any]):
    """Copies an attribute only when it is asked for."""

    def __init__(self, tables: dict[str, Table], home: Home) -> None:
        self._tables, self._home = tables, home

    def __getitem__(self, name: str) -> Any:
        return self._home.give(self._tables[name])

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __repr__(self) -> str:
        return f"<attributes {list(self)}>"


class Points(Resident[Cloud]):
    """The part of `PointCloud` that needs no neighbours."""

    _grid: tuple[int, int] | None = None
    _survey: Survey | None = None
    __iter__ = None

    def __init__(
        self,
        points: Any,
        normals: Any = None,
        colors: Any = None,
        attributes: Mapping[str, Any] | None = None,
        *,
        device: Any = None,
    ) -> None:
        """Copies arrays to a device.

        Args:
            points: (N, 3). They are kept as float64 if they are that or wide integers, and else as float32.
                Arrays that the cloud gives are of their library, and in their place.
            normals: (N, 3).
            colors: (N, 3), from 0 to 1, or uint8.
            attributes: (N,) or (N, C) numbers by name, which keep their type.
            device: Where it lives. By default that is the points' GPU, or else `ANY3D_DEVICE` or the CPU.
        """
        self._home = home = Home("points", points, device)
        self._native = Cloud(home.points("points", points), home.normals(normals), home.colors(colors))
        for name, values in (attributes or {}).items():
            self._native = self.with_attribute(name, values)._native

    def _derived(self: _P, cloud: Cloud, *, keeps_grid: bool = True) -> _P:
        made = self._of(cloud, self._home)
        made._grid, made._survey = self._grid if keeps_grid else None, self._survey
        return made

    def __len__(self) -> int:
        return len(self._native)

    def __repr__(self) -> str:
        parts = [name for name in ("normals", "colors") if getattr(self._native, name) is not None]
        extras = "".join(f", {name}" for name in [*parts, *self.attributes])
        return f"<{type(self).__name__} of {len(self)} {self.dtype} points on {self.device}{extras}>"

    @property
    def dtype(self) -> str:
        """The precision of the points: "float32" or "float64"."""
        return self._native.points.dtype

    @property
    def points(self) -> Any:
        """A copy of the (N, 3) points."""
        return self._home.give(self._native.points)

    @property
    def normals(self) -> Any:
        """A copy of the (N, 3) float32 normals, or None."""
        return self._home.give(self._native.normals)

    @property
    def colors(self) -> Any:
        """A copy of the (N, 3) float32 colours from 0 to 1, or None."""
        return self._home.give(self._native.colors)

    @property
    def attributes(self) -> Mapping[str, Any]:
        """Copies of the other values by name, which are (N,) or (N, C)."""
        return _Attributes(dict(self._native.attributes), self._home)

    @property
    def grid(self) -> tuple[int, int] | None:
        """The width and height of an organised cloud from a file or message, while it has all its points."""
        return self._grid

    def to(self: _P, device: Any = None, *, like: Any = None) -> _P:
        """The cloud on another device, or giving arrays of the library and place of the array `like`.

        With `like` on a GPU and no `device`, it moves to that GPU.
        """
        home, old = self._home.changed(device, like), self._native

        def moved(table: Table | None) -> Table | None:
            return None if table is None else table.moved(home.queue)

        cloud = old
        if home.queue.device != self.device:
            cloud = Cloud(old.points.moved(home.queue), moved(old.normals), moved(old.colors))
            for name, values in old.attributes:
                cloud = cloud.with_attribute(name, moved(values))
        made = self._derived(cloud)
        made._home = home
        return made

    def astype(self: _P, dtype: Any) -> _P:
        """The cloud with "float32" or "float64" points."""
        name = numpy.dtype(dtype).name
        if name not in ("float32", "float64"):
            raise ValueError(f"`dtype` must be float32 or float64, not {name}")
        return self._derived(self._native.with_precision(name == "float64"))

    def with_points(self: _P, points: Any) -> _P:
        """The same normals, colours and attributes at other points."""
        return self._derived(self._native.with_points_of(Cloud(self._home.points("points", points))))

    def with_normals(self: _P, normals: Any) -> _P:
        """The cloud with these (N, 3) normals, or with none."""
        return self._derived(self._native.with_normals(self._home.normals(normals)))

    def with_colors(self: _P, colors: Any) -> _P:
        """The cloud with these (N, 3) colours from 0 to 1 or as uint8, or with none."""
        return self._derived(self._native.with_colors(self._home.colors(colors)))

    def with_attribute(self: _P, name: str, values: Any) -> _P:
        """The cloud with these (N,) or (N, C) values under the name, or with none under it."""
        table = None if values is None else self._home.values(name, values)
        if table is not None and (table.shape[:1] != (len(self),) or len(table.shape) > 2):
            raise ValueError(f"`{name}` must have a row for each of {len(self)} points, but is {table.shape}")
        return self._derived(self._native.with_attribute(name, table))

    def painted(self: _P, color: Any) -> _P:
        """The cloud in one colour, from 0 to 1."""
        return self._derived(self._native.painted(numbers("color", color, 3).tolist()))

    def transformed(self: _P, transform: Any) -> _P:
        """The cloud after a 4 x 4 affine map, done in float64. Normals stay normal, and get unit length."""
        return self._derived(self._native.transformed(matrix("transform", transform)))

    def __getitem__(self: _P, selection: Any) -> _P:
        """The points of a `Selection`, a slice, a mask, or an array of indices that are not negative."""
        return self._derived(
            self._native.select(selected(selection, len(self), self._home)), keeps_grid=False
        )

    def __add__(self: _P, other: _P) -> _P:
        """These points and then the other's, with the normals, colours and attributes that both have."""
        if not isinstance(other, Points):
            return NotImplemented
        return self._derived(self._native.merged(other._native), keeps_grid=False)

    def bounds(self) -> Box | None:
        """The box around the finite points, if there are any."""
        found = self._native.bounds()
        return None if found is None else Box(*found)

    def oriented_bounds(self) -> OrientedBox | None:
        """The box along the principal axes of the finite points, the longest spread first."""
        found = self._native.oriented_bounds()
        return None if found is None else OrientedBox(*found)

    def mean_and_covariance(self) -> tuple[NDArray[numpy.float64], NDArray[numpy.float64]] | None:
        """Those of the finite points, if there are any."""
        found = self._native.spread()
        return None if found is None else (numpy.array(found[0]), numpy.array(found[1]))
