"""Front-to-back blending, with every pixel of an image against every splat in view."""

import math

import numpy as np
import torch

from .lenses import cameras, pixel_centres, with_z
from .projection import FAINTEST, rotations
from .tiles import overlaps

MOST_OPAQUE = 0.999
DARKEST = 1e-4


def blend_weights(alphas):
    """For alphas [pixels, splats]: each splat's share of each pixel, and the light that reaches it."""
    alphas = torch.where(alphas >= FAINTEST, alphas.clamp(max=MOST_OPAQUE), 0)
    left = (1 - alphas).cumprod(-1)
    reaching = left / (1 - alphas)
    # The splat that would leave too little light is itself left out.
    return torch.where(left > DARKEST, alphas * reaching, 0), reaching


def composite(falloff, extras, view, colors, opacities, width, height, tile_size, backgrounds, masks):
    """Colours, alphas and further images, [..., C, H, W, channels].

    `view` holds radii, means2d and depths. `falloff(image, splats, pixels)` gives exp(-sigma), and
    `extras(image, splats, weights, reaching)` the further images.
    """
    radii, means2d, depths = (values.detach() for values in view)
    pixels = pixel_centres(width, height, colors.dtype)
    column, row = (pixels // tile_size).long().unbind(-1)
    grid = math.ceil(width / tile_size), math.ceil(height / tile_size)
    results = []
    for at in np.ndindex(depths.shape[:-1]):
        order = depths[at].float().argsort(stable=True)
        order = order[(radii[at][order] > 0).all(-1)]
        tiles = overlaps(means2d[at][order], radii[at][order], tile_size, *grid)
        reached = (tiles if masks is None else tiles & masks[at])[:, row, column].T
        alphas = torch.where(reached, opacities[at][order] * falloff(at, order, pixels), 0)
        weights, reaching = blend_weights(alphas)
        image, alpha = weights @ colors[at][order], weights.sum(-1, keepdim=True)
        if backgrounds is not None:
            image = image + (1 - alpha) * backgrounds[at]
        results.append((image, alpha, *(extras(at, order, weights, reaching) if extras else ())))
    shape = (*depths.shape[:-1], height, width, -1)
    return tuple(torch.stack(part).reshape(shape) for part in zip(*results, strict=True))


def offsets_from(means2d, absgrad):
    """A function giving x and y offsets [pixels, splats]. Their gradients add up to `means2d.absgrad`."""
    if absgrad:
        means2d.absgrad = torch.zeros_like(means2d)

    def offsets(at, order, pixels):
        for axis in range(2):
            offset = means2d[at][order, axis] - pixels[:, axis, None]

            def record(gradient, axis=axis):
                means2d.absgrad[at][order, axis] = gradient.abs().sum(0)

            if absgrad and offset.requires_grad:
                offset.register_hook(record)
            yield offset

    return offsets


def blend(view, conics, colors, opacities, *size, backgrounds=None, masks=None, absgrad=False):
    """3DGS. `size` is the width, the height and the tile size."""
    offsets = offsets_from(view[1], absgrad)

    def falloff(at, order, pixels):
        (x, y), (xx, xy, yy) = offsets(at, order, pixels), conics[at][order].unbind(-1)
        sigma = x * (xx / 2 * x + xy * y) + yy / 2 * y * y
        return torch.where(sigma >= 0, (-sigma.clamp(min=0, max=30)).exp(), 0)

    return composite(falloff, None, view, colors, opacities, *size, backgrounds, masks)


def blend_2dgs(
    view, ray_transforms, colors, opacities, normals, *size, backgrounds=None, masks=None, absgrad=False
):
    """2DGS. Also gives normals, and the distortion and median of the last channel."""
    offsets = offsets_from(view[1], absgrad)

    def falloff(at, order, pixels):
        # The adjugate takes a pixel back to homogeneous coordinates on the disc.
        a, b, c = ray_transforms[at][order].unbind(-1)
        u, v, w = (with_z(pixels, 1) @ torch.linalg.cross(*pair).T for pair in ((b, c), (c, a), (a, b)))
        on_disc = (u * u + v * v) / torch.where(w == 0, 1, w * w)
        x, y = offsets(at, order, pixels)
        squared = torch.minimum(on_disc, 2 * (x * x + y * y))
        return torch.where(w == 0, 0, (-squared.clamp(max=60) / 2).exp())

    def extras(at, order, weights, reaching):
        depths = colors[at][order, -1]
        # Twice the sum, over pairs, of both weights times how far the later splat lies behind the earlier.
        gaps = (depths[:, None] - depths).tril()
        distortion = 2 * (weights @ gaps * weights).sum(-1)
        eligible = (weights > 0) & (reaching > 0.5)
        last = eligible & (eligible.cumsum(-1) == eligible.sum(-1, keepdim=True))
        return weights @ normals[at][order], distortion, last.to(depths.dtype) @ depths

    return composite(falloff, extras, view, colors, opacities, *size, backgrounds, masks)


def blend_eval3d(
    view, means, quats, scales, colors, opacities, viewmats, Ks, *size, backgrounds=None, masks=None, **lens
):
    """3DGUT: each splat counts with its greatest density along the whole line of a pixel's ray."""
    rig = cameras(viewmats, Ks, *size[:2], **lens)

    def falloff(at, order, pixels):
        origins, directions, valid = rig[at].rays(pixels)
        centres, turns, sizes = (values[at[:-1]][order] for values in (means, quats, scales))
        whiten = (rotations(turns) / sizes[:, None]).unbind(-1)
        ox, oy, oz = (origins @ axis.T - (centres * axis).sum(-1) for axis in whiten)
        dx, dy, dz = (directions @ axis.T for axis in whiten)
        area = (oy * dz - oz * dy) ** 2 + (oz * dx - ox * dz) ** 2 + (ox * dy - oy * dx) ** 2
        squared = area / (dx * dx + dy * dy + dz * dz)
        return torch.where(valid[:, None], (-squared.clamp(max=60) / 2).exp(), 0)

    return composite(falloff, None, view, colors, opacities, *size, backgrounds, masks)
