"""How an object is drawn."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypedDict

import numpy

from any3d._home import numbers


class Style(TypedDict, total=False):
    """The keywords that say how an object is drawn. Each kind ignores those that it has no use for."""

    visible: bool
    color: Any
    """One colour for all of it: red, green and blue from 0 to 1."""
    color_by: str
    """"own", "normal", "x", "y", "z", or the name of an attribute."""
    colormap: Literal["viridis", "turbo", "inferno", "coolwarm", "gray"]
    range: Any
    """The two values at the colour map's ends."""
    point_size: float
    """In pixels, up to 64."""
    line_width: float
    lit: bool
    """Without light, colours are exact."""
    level: float
    """Shows a volume as its surface at this value."""
    transfer: Any
    """Shows a volume as a medium, by rows of a value, red, green, blue and an opacity."""


def finite(name: str, values: Any, *shape: int) -> Any:
    """Numbers of a shape, as Python's own."""
    found = numbers(name, values if shape else [values], *shape)
    if not (abs(found) <= numpy.finfo("float32").max).all():
        raise ValueError(f"`{name}` must be finite, not {values!r}")
    return found.tolist()


def color(name: str, values: Any) -> list[float]:
    parts: list[float] = finite(name, values, 3)
    if not all(0 <= part <= 1 for part in parts):
        raise ValueError(f"`{name}` must be three numbers from 0 to 1, not {values!r}")
    return parts


def _size(name: str, value: Any) -> float:
    size: float = finite(name, value)
    if not 0 < size <= 64:
        raise ValueError(f"`{name}` must be above 0 and at most 64 pixels, not {value}")
    return size


def _checked(name: str, value: Any) -> object:
    match name:
        case "visible" | "lit":
            return bool(value)
        case "color_by" | "colormap":
            return str(value)
        case "point_size" | "line_width":
            return _size(name, value)
        case "color":
            return color(name, value)
        case "range":
            return finite(name, value, 2)
        case "transfer":
            return finite(name, value, len(value) if hasattr(value, "__len__") else 1, 5)
    return finite(name, value)


def changes(style: Mapping[str, object]) -> dict[str, object]:
    """What the native part takes: every keyword, with None for those that were left out."""
    known = Style.__annotations__
    for name in style.keys() - known.keys():
        raise TypeError(f"`{name}` is no keyword of a style, which has {', '.join(known)}")
    if style.get("level") is not None and style.get("transfer") is not None:
        raise ValueError("a volume is a surface or a medium, so give `level` or `transfer`, but not both")
    return {name: None if style.get(name) is None else _checked(name, style[name]) for name in known}
