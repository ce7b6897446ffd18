"""The lists of splats for each tile, with gsplat's keys."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from any3d import _native
from any3d.splat._tensors import Tensors, integer, shape_of


def isect_tiles(
    means2d: Tensor,
    radii: Tensor,
    depths: Tensor,
    tile_size: int,
    tile_width: int,
    tile_height: int,
    sort: bool = True,
    segmented: bool = False,
    packed: bool = False,
    n_images: int | None = None,
    image_ids: Tensor | None = None,
    gaussian_ids: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Lists the tiles that each projected splat's box touches, up to 2^31 - 1 in all.

    Args:
        means2d: (..., N, 2), or (nnz, 2) if `packed`, which needs `n_images` and `image_ids`.
        radii: The boxes' half-sizes, of the same shape.
        depths: (..., N) or (nnz,).
        segmented: Changes nothing in the result, and is ignored, as is `gaussian_ids`.

    Returns:
        Each splat's number of tiles, and for each entry its key and its splat among all. From its highest
        bits a key has the image, the tile, and the depth's 32 bits. With `sort`, the keys are in order.
    """
    tensors, pattern = Tensors("means2d", means2d), "nnz" if packed else "..., N"
    shape = shape_of("means2d", means2d, f"{pattern}, 2")[: 1 if packed else -1]
    boxes = tensors.export(
        tensors.take("radii", radii, (*shape, 2), f"{pattern}, 2", torch.int32),
        tensors.take("means2d", means2d, (*shape, 2), f"{pattern}, 2"),
        tensors.take("depths", depths, shape, pattern),
        tensors.take("image_ids", image_ids, shape, pattern, torch.int64) if packed else None,
    )
    images = integer("n_images", n_images) if packed else math.prod(shape[:-1])
    grid = images, (integer("tile_width", tile_width), integer("tile_height", tile_height))
    settings = integer("tile_size", tile_size, 1), bool(sort)
    counts, keys, rows = tensors.wrap(_native.splat_intersect(tensors.queue, boxes, *grid, settings, shape))
    return counts, keys, rows


def isect_offset_encode(isect_ids: Tensor, n_images: int, tile_width: int, tile_height: int) -> Tensor:
    """The place of each tile's first entry among sorted keys, as (n_images, tile_height, tile_width)."""
    tensors = Tensors("isect_ids", isect_ids)
    [keys] = tensors.export(
        tensors.take("isect_ids", isect_ids, (isect_ids.numel(),), "n_isects", torch.int64)
    )
    grid = (
        integer("n_images", n_images),
        (integer("tile_width", tile_width), integer("tile_height", tile_height)),
    )
    starts: Tensor = tensors.call.wrap(_native.splat_tile_starts(tensors.queue, keys, *grid))
    return starts
