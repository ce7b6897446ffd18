"""What pybind11 gives cupoch's classes: copies, and float32 members."""

from __future__ import annotations

import copy
from typing import Any, TypeAlias, TypeVar

import numpy
from numpy.typing import NDArray

from any3d._home import numbers

Floats: TypeAlias = NDArray[numpy.float32]
_T = TypeVar("_T", bound="Copyable")


def floats(values: Any) -> Floats:
    return numpy.array(values, numpy.float32)


class Copyable:
    """Every copy is independent. It shares the tables on the device, which never change."""

    def _assign(self, other: Copyable) -> None:
        for name, value in vars(other).items():
            vars(self)[name] = copy.copy(value) if isinstance(value, numpy.ndarray | list) else value

    def __copy__(self: _T) -> _T:
        made = object.__new__(type(self))
        made._assign(self)
        return made

    def __deepcopy__(self: _T, memo: object) -> _T:
        return self.__copy__()


class Small:
    """A member that is a float32 array of a fixed shape."""

    def __init__(self, *shape: int) -> None:
        self._shape = shape

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> Floats:
        value: Floats = self if instance is None else vars(instance)[self._name]  # type: ignore[assignment]
        return value

    def __set__(self, instance: object, value: Any) -> None:
        vars(instance)[self._name] = floats(numbers(self._name, value, *self._shape))
