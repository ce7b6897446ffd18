"""The dictionary that comes with a rendering."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

from torch import Tensor

from any3d.splat._project import Rows
from any3d.splat._tiles import isect_offset_encode, isect_tiles


class Later:
    """A value that is worked out when it is first read."""

    __slots__ = ("make",)

    def __init__(self, make: Callable[[], Any]) -> None:
        self.make = make


class Meta(dict[str, Any]):
    """A dictionary in which the values that rendering does not need cost nothing until they are read."""

    def __getitem__(self, key: str) -> Any:
        value = super().__getitem__(key)
        if type(value) is Later:
            self[key] = value = value.make()
        return value

    def _finished(self) -> dict[str, Any]:
        return {key: self[key] for key in self}

    def __iter__(self) -> Iterator[str]:
        # Without this, `{**meta}` and `dict(meta)` would not ask `__getitem__`.
        return super().__iter__()

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def setdefault(self, key: str, default: Any = None) -> Any:
        super().setdefault(key, default)
        return self[key]

    def pop(self, key: str, *default: Any) -> Any:
        self.get(key)
        return super().pop(key, *default)

    def popitem(self) -> tuple[str, Any]:
        self.get(next(reversed(self), ""))
        return super().popitem()

    def items(self) -> Any:
        return self._finished().items()

    def values(self) -> Any:
        return self._finished().values()

    def copy(self) -> dict[str, Any]:
        return self._finished()

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self._finished(),)

    def __repr__(self) -> str:
        return repr(self._finished())


def describe(rows: Rows, blended: Rows, images: tuple[int, ...], size: tuple[int, int], tile: int) -> Meta:
    """What all methods tell: of the rows that were projected, and of the tiles of those that were blended."""
    columns, lines, count = -(-size[0] // tile), -(-size[1] // tile), math.prod(images)
    found: list[Tensor] = []

    def lists(index: int) -> Tensor:
        if not found:
            is_packed = blended.images is not None
            arguments = blended.centres, blended.radii, blended.depths, tile, columns, lines
            found.extend(isect_tiles(*arguments, packed=is_packed, n_images=count, image_ids=blended.images))
            found.append(isect_offset_encode(found[1], count, columns, lines).view(*images, lines, columns))
        return found[index]

    return Meta(
        camera_ids=rows.images
        if rows.images is None or len(images) == 1
        else Later(lambda: rows.ids(images)[1]),
        gaussian_ids=rows.splats,
        radii=rows.radii,
        means2d=rows.centres,
        depths=rows.depths,
        opacities=rows.opacities,
        tile_width=columns,
        tile_height=lines,
        tiles_per_gauss=Later(functools.partial(lists, 0)),
        isect_ids=Later(functools.partial(lists, 1)),
        flatten_ids=Later(functools.partial(lists, 2)),
        isect_offsets=Later(functools.partial(lists, 3)),
        width=size[0],
        height=size[1],
        tile_size=tile,
        n_cameras=images[-1],
    )
