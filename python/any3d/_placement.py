"""Turns the ways to place a volume in the world into one affine map."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

from any3d._geometry import Volume

Placement: TypeAlias = tuple[Sequence[Sequence[float]], float, float]
"""The three rows of an affine map, and the slope and the intercept of the values."""

Triple: TypeAlias = float | Sequence[float]

_IDENTITY: Placement = (((1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0)), 1.0, 0.0)


def place(volume: Any, spacing: Triple | None, origin: Triple | None, affine: Any) -> tuple[Any, Placement]:
    """The volume's array, and where it lies."""
    is_spaced = spacing is not None or origin is not None
    if isinstance(volume, Volume):
        if is_spaced or affine is not None:
            raise ValueError("a `Volume` has its own place, so give no `spacing`, `origin` or `affine`")
        return volume.values, (_rows(volume.affine), volume.slope, volume.intercept)
    if affine is not None:
        if is_spaced:
            raise ValueError("give `affine`, or `spacing` and `origin`, but not both")
        return volume, (_rows(affine), 1.0, 0.0)
    if not is_spaced:
        return volume, _IDENTITY
    a, b, c = _triple("spacing", 1.0 if spacing is None else spacing)
    x, y, z = _triple("origin", 0.0 if origin is None else origin)
    if 0 in (a, b, c):
        raise ValueError(f"`spacing` must not be zero, but is {spacing!r}")
    return volume, (((a, 0, 0, x), (0, b, 0, y), (0, 0, c, z)), 1.0, 0.0)


def constant(name: str, value: Any) -> Any:
    """An argument that gets no gradient, as Python's own numbers and lists."""
    if getattr(value, "requires_grad", False):
        raise ValueError(
            f"`{name}` gets no gradient: detach it, or apply it to the volume or the result yourself"
        )
    return value.tolist() if hasattr(value, "tolist") else value


def _triple(name: str, value: Any) -> list[float]:
    value = constant(name, value)
    try:
        numbers = [float(number) for number in ([value] * 3 if isinstance(value, int | float) else value)]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) != 3 or not all(map(math.isfinite, numbers)):
        raise ValueError(f"`{name}` must be one finite number or three, not {value!r}")
    return numbers


def _rows(affine: Any) -> list[list[float]]:
    affine = constant("affine", affine)
    try:
        rows = [[float(number) for number in row] for row in affine]
    except (TypeError, ValueError):
        rows = []
    if [len(row) for row in rows[:3]] != [4, 4, 4] or rows[3:] not in ([], [[0, 0, 0, 1]]):
        raise ValueError("`affine` must be a 3 x 4 matrix, or 4 x 4 with a last row of 0, 0, 0, 1")
    return rows[:3]
