"""The plain containers that functions take and give."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

ArrayT = TypeVar("ArrayT")


@dataclass(frozen=True, eq=False)
class Mesh(Generic[ArrayT]):
    """A triangle mesh. It unpacks as `vertices, faces`, with `normals` after them if it has any."""

    vertices: ArrayT
    """(V, 3) float32 positions."""
    faces: ArrayT
    """(F, 3) int32 vertex numbers, anticlockwise as seen from outside."""
    normals: ArrayT | None = None
    """(V, 3) float32 outward unit normals."""

    def __iter__(self) -> Iterator[ArrayT]:
        yield self.vertices
        yield self.faces
        if self.normals is not None:
            yield self.normals


@dataclass(frozen=True, eq=False)
class Volume(Generic[ArrayT]):
    """Stored values with their place in the world and their scaling."""

    values: ArrayT
    """The stored values, of which `slope * values + intercept` are the real ones."""
    affine: Any
    """A 4 x 4 matrix from an index into `values`, with a 1 after it, to the world."""
    slope: float = 1.0
    intercept: float = 0.0
