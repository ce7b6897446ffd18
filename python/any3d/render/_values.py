"""Checks of small arguments, and what the parts of a scene share."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any, Generic, Literal, TypeAlias, TypeVar, get_args

import numpy
from numpy.typing import NDArray

from any3d._home import Home, numbers
from any3d._libraries import library_of
from any3d._native import Queue, Table

_N = TypeVar("_N")

Color: TypeAlias = Any
"""Red, green and blue in linear light, or one number for all three."""

Stored: TypeAlias = Literal["color", "normal", "tangent", "uv"]
Derived: TypeAlias = Literal["world_position", "world_normal", "object_position", "object_normal"]


class PerDevice(Generic[_N]):
    """Something that is built once on each device that draws it."""

    def __init__(self, build: Callable[[Queue], _N]) -> None:
        self._build = build
        self.built: dict[str, tuple[Queue, _N]] = {}

    def on(self, queue: Queue) -> _N:
        if queue.device not in self.built:
            self.built[queue.device] = queue, self._build(queue)
        return self.built[queue.device][1]


def number(name: str, value: Any) -> float:
    return float(value if isinstance(value, Real) else numbers(name, value))


def vector(name: str, value: Any, length: int = 3) -> list[float]:
    """A number stands for all components."""
    if isinstance(value, Real):
        return [float(value)] * length
    return list(map(float, numbers(name, value, length)))


def point(name: str, value: Any) -> list[float]:
    return list(map(float, numbers(name, value, 3)))


def integer(name: str, value: Any, least: int = 0, most: int = 2**31 - 1) -> int:
    try:
        whole = operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` must be an integer, not {type(value).__name__}") from None
    if not least <= whole <= most:
        raise ValueError(f"`{name}` must be from {least} to {most}, not {whole}")
    return whole


def frame_size(size: Any) -> tuple[int, int]:
    if numpy.shape(size) != (2,):
        raise ValueError(f"`size` must be a width and a height, not {size!r}")
    return integer("size", size[0], 1), integer("size", size[1], 1)


def one_of(name: str, value: Any, choices: Iterable[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"`{name}` must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def attribute(name: str, value: Any, *, may_be_derived: bool) -> str | int:
    if isinstance(value, str):
        return one_of(name, value, get_args(Stored) + get_args(Derived) * may_be_derived)
    return integer(name, value, 1, 255)


def stored_type(name: str, array: Any) -> str:
    return library_of(name, array).type_name(name, array)


def to_numpy(name: str, array: Any) -> NDArray[Any]:
    """An array of any library, in its own type. It may share the caller's memory."""
    stored_type(name, array)
    return numpy.asarray(library_of(name, array).to_numpy(array))


def host_table(name: str, array: Any, dtype: str = "float32") -> Table:
    return Home(device="cpu").take(name, array, dtype)
