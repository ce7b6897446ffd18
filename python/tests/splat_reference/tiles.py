"""Which tiles a splat reaches, found by trying every tile."""

import math

import torch


def overlaps(means2d, radii, tile_size, tile_width, tile_height):
    """[..., tile_height, tile_width]: whether each splat's box and each tile share some area."""
    low, high = (means2d - radii) / tile_size, (means2d + radii) / tile_size
    across, down = (
        (low[..., axis, None] < torch.arange(count) + 1) & (high[..., axis, None] > torch.arange(count))
        for axis, count in enumerate((tile_width, tile_height))
    )
    return down[..., :, None] & across[..., None, :] & (radii > 0).all(-1)[..., None, None]


def tile_lists(means2d, radii, depths, tile_size, tile_width, tile_height, image_ids=None, n_images=None):
    """gsplat's tiles_per_gauss, isect_ids, flatten_ids and isect_offsets. Packed rows need `image_ids`."""
    if image_ids is None:
        n_images = math.prod(depths.shape[:-1])
        image_ids = torch.arange(n_images).repeat_interleave(depths.shape[-1])
    hits = overlaps(means2d.detach(), radii, tile_size, tile_width, tile_height).flatten(-2)
    tiles = tile_width * tile_height
    rows, tile_ids = hits.reshape(-1, tiles).nonzero().unbind(-1)
    depth_bits = depths.detach().float().flatten().view(torch.int32).long() % 2**32
    keys = (image_ids[rows] << tiles.bit_length() | tile_ids) << 32 | depth_bits[rows]
    keys, order = keys.sort(stable=True)
    counts = torch.bincount(image_ids[rows] * tiles + tile_ids, minlength=n_images * tiles)
    offsets = (counts.cumsum(0) - counts).reshape(n_images, tile_height, tile_width)
    return hits.sum(-1).int(), keys, rows[order].int(), offsets.int()
