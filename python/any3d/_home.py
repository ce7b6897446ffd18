"""Copies arrays to the device on which a cloud or mesh lives, and results back to their library."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy
from numpy.typing import NDArray

from any3d._libraries import library_of
from any3d._libraries.base import Library, private_queue
from any3d._native import Table

_N = TypeVar("_N")
_R = TypeVar("_R", bound="Resident[Any]")
_NUMPY = library_of("array", numpy.empty(0))
_NEED_FLOAT64 = ("float64", "float96", "float128", "int32", "uint32", "int64", "uint64")


def numbers(name: str, values: Any, *shape: int) -> NDArray[numpy.float64]:
    """A small array of any library as float64 on the host."""
    library = library_of(name, values)
    library.type_name(name, values)
    found = numpy.array(library.to_numpy(values), numpy.float64)
    if found.shape != shape and found.squeeze().shape != shape:
        raise ValueError(f"`{name}` must have the shape {shape}, not {found.shape}")
    return found.reshape(shape)


def on_host(table: Table) -> NDArray[Any]:
    """A table's values."""
    return numpy.asarray(table.export(private_queue("cpu", arrays_on_host=True)))


class Home:
    """A device, and the library and place of the arrays that results come back as."""

    __slots__ = ("library", "like", "location", "queue")

    def __init__(self, name: str = "", like: Any = None, device: Any = None) -> None:
        """`like` is the argument `name`. Without it, results are NumPy's."""
        self.library = _NUMPY if like is None else library_of(name, like)
        self.location = self.library.device(name, like)
        self.like = self.library.stand_in(like)
        device = None if device is None else self.library.device_name(device)
        if self.location == "cpu":
            device = device or os.environ.get("ANY3D_DEVICE") or "cpu"
        elif device in (None, "auto", self.location.partition(":")[0]):
            device = self.location
        self.queue = private_queue(device, arrays_on_host=False)

    def changed(self, device: Any, like: Any) -> Home:
        """With another device, or results like another array. One on a GPU brings its device."""
        home = copy.copy(self) if like is None else Home("like", like)
        if device is not None:
            home.queue = private_queue(home.library.device_name(device), arrays_on_host=False)
        elif like is None or home.location == "cpu":
            home.queue = self.queue
        return home

    def give(self, table: Table | None) -> Any:
        """A copy of the table that is the caller's own."""
        if table is None:
            return None
        return self.library.wrap(table.export(self.library.queue(self.like, self.location)), self.like)

    def take(self, name: str, array: Any, dtype: str, width: int | None = None) -> Table:
        """A copy of an array of any library and device. With a `width`, an empty list has rows of that."""
        return self._take(name, array, width, lambda library, array, _: library.converted(array, dtype))

    def points(self, name: str, array: Any) -> Table:
        """Coordinates, in float64 if float32 could round them."""

        def convert(library: Library, array: Any, stored: str) -> Any:
            return library.converted(array, "float64" if stored in _NEED_FLOAT64 else "float32")

        return self._take(name, array, 3, convert)

    def normals(self, array: Any) -> Table | None:
        return None if array is None else self.take("normals", array, "float32", 3)

    def colors(self, array: Any) -> Table | None:
        """Colours from 0 to 1, of which bytes are 255ths."""

        def convert(library: Library, array: Any, stored: str) -> Any:
            array = library.converted(array, "float32")
            return array / 255 if stored == "uint8" else array

        return None if array is None else self._take("colors", array, 3, convert)

    def values(self, name: str, array: Any) -> Table:
        """An attribute, in its own type if files have that."""

        def convert(library: Library, array: Any, stored: str) -> Any:
            is_kept = "int" in stored or stored == "float64"
            return library.converted(array, stored if is_kept else "uint8" if stored == "bool" else "float32")

        return self._take(name, array, None, convert)

    def flags(self, name: str, array: Any) -> Table:
        """A byte for each value, which says whether it is not zero."""

        def convert(library: Library, array: Any, stored: str) -> Any:
            return library.converted(library.converted(array, "bool"), "uint8")

        return self._take(name, array, None, convert)

    def indices(self, name: str, array: Any, width: int | None = None, lowest: int = -1) -> Table:
        """Integers as int32. One that does not fit stays out of range."""

        def convert(library: Library, array: Any, stored: str) -> Any:
            if "int" not in stored and 0 not in numpy.shape(array):
                raise TypeError(f"`{name}` must hold integers, not {stored}")
            if stored.endswith("64") and hasattr(wide := library.converted(array, "int64"), "clip"):
                array = wide.clip(lowest, 2**31 - 1)
            return library.converted(array, "int32")

        return self._take(name, array, width, convert)

    def _take(
        self, name: str, array: Any, width: int | None, convert: Callable[[Library, Any, str], Any]
    ) -> Table:
        library = library_of(name, array)
        location = library.device(name, array)
        if library is _NUMPY:
            array = numpy.asanyarray(array)
            if width and array.shape == (0,):
                array = array.reshape(0, width)
        array = convert(library, array, library.type_name(name, array))
        source = library.queue(array, location)
        table = Table(library.export(array, source), source, self.queue)
        if width and table.shape[1:] != (width,):
            raise ValueError(f"`{name}` must have the shape (N, {width}), not {table.shape}")
        return table


class Resident(Generic[_N]):
    """Something that lives on a device and never changes, so that a copy is the thing itself."""

    _native: _N
    _home: Home

    @classmethod
    def _of(cls: type[_R], native: Any, home: Home) -> _R:
        made = object.__new__(cls)
        made._native, made._home = native, home
        return made

    @property
    def device(self) -> str:
        """The device that holds it, such as "cuda:0"."""
        return self._home.queue.device

    def __deepcopy__(self: _R, memo: object) -> _R:
        return self


class Changing(Resident[_N]):
    """Something on a device that does change, so that each copy has values of its own."""

    def __copy__(self: _R) -> _R:
        return self._of(self._native.copy(), self._home)

    def __deepcopy__(self: _R, memo: object) -> _R:
        return copy.copy(self)


def matrix(name: str, transform: Any) -> Any:
    """The rows of a 4 x 4 matrix, which is the identity if it is None."""
    rows = numpy.eye(4) if transform is None else numbers(name, transform, 4, 4)
    if not numpy.isfinite(rows).all():
        raise ValueError(f"`{name}` must be finite")
    return rows.tolist()


def check_type(name: str, value: object, wanted: type) -> None:
    if not isinstance(value, wanted):
        raise TypeError(f"`{name}` must be a {wanted.__name__}, not {type(value).__name__}")


def checked_seed(seed: int) -> int:
    if not 0 <= seed < 2**64:
        raise ValueError(f"`seed` must be from 0 to 2^64 - 1, not {seed}")
    return seed
