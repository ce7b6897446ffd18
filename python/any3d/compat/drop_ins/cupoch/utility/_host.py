"""Vectors on the host, which behave as lists and convert to NumPy's arrays with no copy."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, MutableSequence
from typing import Any, ClassVar

import numpy
from numpy.typing import NDArray


class HostVector(MutableSequence[Any]):
    _dtype: ClassVar[str]
    _row: ClassVar[tuple[int, ...]] = ()

    def __init__(self, values: Iterable[Any] = ()) -> None:
        self._storage = self._rows(values).copy()
        self._length = len(self._storage)

    @classmethod
    def _of(cls, array: NDArray[Any]) -> HostVector:
        made = cls()
        made._storage, made._length = array.astype(cls._dtype, copy=False), len(array)
        return made

    def _rows(self, values: Iterable[Any]) -> NDArray[Any]:
        rows = numpy.asarray(values if hasattr(values, "__array__") else list(values), self._dtype)
        if rows.shape[1:] != self._row and len(rows):
            raise ValueError(
                f"a {type(self).__name__} has elements of shape {self._row}, not {rows.shape[1:]}"
            )
        return rows.reshape(len(rows), *self._row)

    @property
    def _array(self) -> NDArray[Any]:
        return self._storage[: self._length]

    def _replace(self, rows: NDArray[Any]) -> None:
        self._storage, self._length = rows, len(rows)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self._array.astype(dtype or self._dtype, copy=bool(copy))

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return iter(self._array if self._row else self._array.tolist())

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return type(self)(self._array[index])
        value = self._array[operator.index(index)]
        return value if self._row else value.item()

    def __setitem__(self, index: Any, value: Any) -> None:
        self._array[index] = value

    def __delitem__(self, index: Any) -> None:
        self._replace(numpy.delete(self._array, index, axis=0))

    def insert(self, index: int, value: Any) -> None:
        self._replace(numpy.concatenate([self._array[:index], self._rows([value]), self._array[index:]]))

    def append(self, value: Any) -> None:
        self.extend([value])

    def extend(self, values: Iterable[Any]) -> None:
        rows = self._rows(values)
        end = self._length + len(rows)
        if end > len(self._storage):
            # Room to spare keeps a loop of appends linear.
            self._storage = numpy.resize(self._array, (2 * end, *self._row))
        self._storage[self._length : end], self._length = rows, end

    def clear(self) -> None:
        self._replace(self._rows(()))

    def _places(self, value: Any) -> NDArray[numpy.intp]:
        is_equal = self._array == self._rows([value])
        return numpy.flatnonzero(is_equal.all(axis=1) if self._row else is_equal)

    def __contains__(self, value: object) -> bool:
        return self.count(value) > 0

    def count(self, value: Any) -> int:
        return len(self._places(value))

    def remove(self, value: Any) -> None:
        if value not in self:
            raise ValueError(f"{value} is not in the vector")
        del self[self._places(value)[0]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and numpy.array_equal(self._array, other._array)

    def __copy__(self) -> HostVector:
        return type(self)(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({numpy.array2string(self._array, separator=', ')})"


class HostBoolVector(HostVector):
    _dtype = "bool"


class HostIntVector(HostVector):
    _dtype = "int32"


class HostSizeTVector(HostVector):
    _dtype = "uint64"


class HostFloatVector(HostVector):
    _dtype = "float32"


class HostVector2iVector(HostVector):
    _dtype, _row = "int32", (2,)


class HostVector3iVector(HostVector):
    _dtype, _row = "int32", (3,)


class HostVector4iVector(HostVector):
    _dtype, _row = "int32", (4,)


class HostVector2fVector(HostVector):
    _dtype, _row = "float32", (2,)


class HostVector3fVector(HostVector):
    _dtype, _row = "float32", (3,)


class HostVector4fVector(HostVector):
    _dtype, _row = "float32", (4,)
