"""Vectors on the device, and the members of geometry that hold them."""

from __future__ import annotations

import functools
from typing import Any, ClassVar, Generic, TypeVar

import numpy
from numpy.typing import NDArray

from any3d._home import on_host
from any3d._native import Table

from .._device import home
from .._values import Copyable
from . import _host

_V = TypeVar("_V", bound="DeviceVector")


class DeviceVector(Copyable):
    """It holds a table that never changes, so passing it to or from a geometry copies nothing."""

    _on_host: ClassVar[type[_host.HostVector]]
    _stored: ClassVar[str]
    """The type on the device."""

    def __init__(self, values: Any = ()) -> None:
        self._table = self._take(type(self).__name__, values)

    @classmethod
    def _of(cls: type[_V], table: Table) -> _V:
        made = object.__new__(cls)
        made._table = table
        return made

    @classmethod
    def _take(cls, name: str, values: Any) -> Table:
        """The table of such a vector, or a copy of any array."""
        if isinstance(values, cls):
            return values._table
        row = cls._on_host._row
        values = list(values) if isinstance(values, range) else values
        if cls is ULongVector:
            table = home().indices(name, values)
        else:
            table = home().take(name, values, cls._stored, *row)
        if len(table.shape) != 1 + len(row):
            raise ValueError(f"`{name}` must have one axis, not the shape {table.shape}")
        return table

    @classmethod
    @functools.cache
    def _empty(cls) -> Table:
        return cls()._table

    def cpu(self) -> Any:
        """A copy on the host."""
        return self._on_host._of(on_host(self._table))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return numpy.asarray(self.cpu(), dtype)

    def __len__(self) -> int:
        return len(self._table)

    def __iadd__(self: _V, other: Any) -> _V:
        """Adds element by element."""
        values = numpy.asarray(self)
        self._table = self._take("other", values + numpy.asarray(other, values.dtype).reshape(values.shape))
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__} with {len(self)} elements.\nUse cpu() method to copy data to host."


class BoolVector(DeviceVector):
    _on_host, _stored = _host.HostBoolVector, "uint8"


class IntVector(DeviceVector):
    _on_host, _stored = _host.HostIntVector, "int32"


class ULongVector(DeviceVector):
    _on_host, _stored = _host.HostSizeTVector, "int32"


class FloatVector(DeviceVector):
    _on_host, _stored = _host.HostFloatVector, "float32"


class Vector2iVector(DeviceVector):
    _on_host, _stored = _host.HostVector2iVector, "int32"


class Vector3iVector(DeviceVector):
    _on_host, _stored = _host.HostVector3iVector, "int32"


class Vector2fVector(DeviceVector):
    _on_host, _stored = _host.HostVector2fVector, "float32"


class Vector3fVector(DeviceVector):
    _on_host, _stored = _host.HostVector3fVector, "float32"


class Member(Generic[_V]):
    """A property that gives and takes a vector. The table has its name after an underscore."""

    def __init__(self, vector: type[_V]) -> None:
        self._vector = vector

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> _V:
        if instance is None:
            return self  # type: ignore[return-value]
        return self._vector._of(getattr(instance, f"_{self._name}"))

    def __set__(self, instance: object, values: Any) -> None:
        setattr(instance, f"_{self._name}", self._vector._take(self._name, values))

    def to_dlpack(self) -> Any:
        """The method that gives a capsule with a copy of the member."""

        def to_dlpack(instance: object) -> Any:
            return getattr(instance, f"_{self._name}").export(home().queue).__dlpack__()

        return to_dlpack

    def from_dlpack(self) -> Any:
        """The method that copies a capsule, or an array that could make one, to the member."""

        def from_dlpack(instance: object, capsule: Any) -> None:
            if type(capsule).__name__ == "PyCapsule":
                table = Table(capsule, None, home().queue)
                is_ready = (table.dtype, table.shape[1:]) == (
                    self._vector._stored,
                    self._vector._on_host._row,
                )
                capsule = self._vector._of(table) if is_ready else on_host(table)
            self.__set__(instance, capsule)

        return from_dlpack
