"""Some of a cloud's points."""

from __future__ import annotations

from typing import Any

import numpy

from any3d import _native
from any3d._home import Home, Resident
from any3d._libraries import library_of


class Selection(Resident[_native.Selection]):
    """Points that a filter chose. `cloud[selection]` takes them, and `~selection` is the others."""

    def __init__(self) -> None:
        raise TypeError("a Selection comes from a cloud's filter; index the cloud with an array instead")

    @property
    def indices(self) -> Any:
        """(K,) int32."""
        return self._home.give(self._native.indices)

    @property
    def mask(self) -> Any:
        """(N,) bool."""
        return self._home.give(self._native.mask())

    def __len__(self) -> int:
        return len(self._native)

    def __invert__(self) -> Selection:
        return Selection._of(self._native.inverted(), self._home)

    def __repr__(self) -> str:
        return f"<Selection of {len(self)} on {self.device}>"


def selected(chosen: Any, among: int, home: Home) -> _native.Selection:
    """A `Selection`, a slice, an array of indices or a mask, of so many rows."""
    if isinstance(chosen, Selection):
        return chosen._native
    if isinstance(chosen, slice):
        chosen = numpy.arange(*chosen.indices(among), dtype=numpy.int32)
    if library_of("selection", chosen).type_name("selection", chosen) != "bool":
        return _native.Selection.from_indices(home.indices("indices", chosen), among)
    mask = home.take("mask", chosen, "uint8")
    if mask.shape != (among,):
        raise ValueError(f"`mask` must have the shape {(among,)}, not {mask.shape}")
    return _native.Selection.from_mask(mask)
