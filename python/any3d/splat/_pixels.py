"""Blending on its own, in the order of a caller's lists for each tile."""

from __future__ import annotations

import torch
from torch import Tensor

from any3d.splat._blend import Canvas, Layers, Tiles, blend, list_hits
from any3d.splat._cameras import (
    CameraModel,
    FThetaCameraDistortionParameters,
    Lens,
    RollingShutterType,
    UnscentedTransformParameters,
    take_cameras,
)
from any3d.splat._modes import take_backgrounds
from any3d.splat._scene import take_splats
from any3d.splat._tensors import Tensors, integer, shape_of


class _Arguments:
    """Checks what all the functions here take."""

    def __init__(
        self, name: str, first: Tensor, opacities: Tensor, offsets: Tensor, packed: bool = False
    ) -> None:
        self.tensors, self.offsets = Tensors(name, first), offsets
        self.pattern = "nnz" if packed else "..., N"
        self.tiles = shape_of("isect_offsets", offsets, "..., tile_height, tile_width")
        count = shape_of("opacities", opacities, self.pattern)[-1]
        # `isect_offset_encode` gives the images one dimension, however many they have.
        leading = opacities.shape[:-1]
        is_flattened = not packed and leading.numel() == torch.Size(self.tiles[:-2]).numel()
        self.images = tuple(leading) if is_flattened else self.tiles[:-2]
        self.rows = (count,) if packed else (*self.images, count)
        self.opacities = self.take("opacities", opacities)

    def take(self, name: str, tensor: Tensor, *inner: int) -> Tensor:
        return self.tensors.take(name, tensor, self.rows + inner, ", ".join([self.pattern, *map(str, inner)]))

    def colors(self, colors: Tensor, backgrounds: Tensor | None) -> tuple[Tensor, None, Tensor | None]:
        channels = shape_of("colors", colors, f"{self.pattern}, D")[-1]
        backgrounds = take_backgrounds(self.tensors, backgrounds, self.images, channels)
        return self.take("colors", colors, channels), None, backgrounds

    def canvas(self, width: int, height: int, channels: int = 0) -> Canvas:
        return Canvas(
            self.images, (integer("image_width", width, 1), integer("image_height", height, 1)), channels
        )

    def lists(self, tile_size: int, flatten_ids: Tensor, masks: Tensor | None = None) -> Tiles:
        take, pattern = self.tensors.take, "..., tile_height, tile_width"
        is_shaped = masks is not None and masks.shape == self.tiles
        mask_shape = self.tiles if is_shaped else (*self.images, *self.tiles[-2:])
        return Tiles(
            integer("tile_size", tile_size, 1),
            (self.tiles[-1], self.tiles[-2]),
            take("isect_offsets", self.offsets, self.tiles, pattern, torch.int32),
            take("flatten_ids", flatten_ids, shape_of("flatten_ids", flatten_ids, "n")[:1], "n", torch.int32),
            self.tensors.take_optional("masks", masks, mask_shape, pattern, torch.bool),
        )

    def hits(
        self, canvas: Canvas, layers: Layers, tiles: Tiles, batches: tuple[int, int], lights: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        (width, height), batch = canvas.size, tiles.tile**2
        lights = self.tensors.take(
            "transmittances", lights, (*self.images, height, width), "..., height, width"
        )
        if min(batches) < 0:
            raise ValueError("`range_start` and `range_end` must not be negative")
        start, end = (int(min(bound * batch, 2**32 - 1)) for bound in batches)
        splats, pixels = list_hits(self.tensors, canvas, layers, tiles, (start, end), lights)
        return splats, pixels % (width * height), pixels // (width * height)


def rasterize_to_pixels(
    means2d: Tensor,
    conics: Tensor,
    colors: Tensor,
    opacities: Tensor,
    image_width: int,
    image_height: int,
    tile_size: int,
    isect_offsets: Tensor,
    flatten_ids: Tensor,
    backgrounds: Tensor | None = None,
    masks: Tensor | None = None,
    packed: bool = False,
    absgrad: bool = False,
) -> tuple[Tensor, Tensor]:
    """Blends (..., N) projected Gaussians, or (nnz,) packed ones, into (..., H, W, D) colours and alphas.

    A tile whose entry in `masks` is false shows the background alone.
    """
    it = _Arguments("means2d", means2d, opacities, isect_offsets, packed)
    footprints = it.take("means2d", means2d, 2), it.take("conics", conics, 3), None
    layers = Layers(*footprints, it.opacities, *it.colors(colors, backgrounds))
    canvas, tiles = (
        it.canvas(image_width, image_height, colors.shape[-1]),
        it.lists(tile_size, flatten_ids, masks),
    )
    images = blend(it.tensors, canvas, layers, tiles, absgrad=means2d if absgrad else None)
    return images[0], images[1]


def rasterize_to_pixels_2dgs(
    means2d: Tensor,
    ray_transforms: Tensor,
    colors: Tensor,
    opacities: Tensor,
    normals: Tensor,
    densify: Tensor,
    image_width: int,
    image_height: int,
    tile_size: int,
    isect_offsets: Tensor,
    flatten_ids: Tensor,
    backgrounds: Tensor | None = None,
    masks: Tensor | None = None,
    packed: bool = False,
    absgrad: bool = False,
    distloss: bool = False,
) -> tuple[Tensor, ...]:
    """Blends flat Gaussians into colours, alphas, normals, and the last channel's distortions and medians.

    `densify` is shaped like `means2d`, and only receives a gradient. `distloss` is ignored.
    """
    it = _Arguments("means2d", means2d, opacities, isect_offsets, packed)
    centres, maps = it.take("means2d", means2d, 2), it.take("ray_transforms", ray_transforms, 3, 3)
    layers = Layers(
        centres, it.take("normals", normals, 3), maps, it.opacities, *it.colors(colors, backgrounds)
    )
    canvas, tiles = (
        it.canvas(image_width, image_height, colors.shape[-1]),
        it.lists(tile_size, flatten_ids, masks),
    )
    shifts = it.take("densify", densify, 2)
    return tuple(
        blend(it.tensors, canvas, layers, tiles, shifts=shifts, absgrad=means2d if absgrad else None)
    )


def rasterize_to_pixels_eval3d(
    means: Tensor,
    quats: Tensor,
    scales: Tensor,
    colors: Tensor,
    opacities: Tensor,
    viewmats: Tensor,
    Ks: Tensor,
    image_width: int,
    image_height: int,
    tile_size: int,
    isect_offsets: Tensor,
    flatten_ids: Tensor,
    backgrounds: Tensor | None = None,
    masks: Tensor | None = None,
    camera_model: CameraModel = "pinhole",
    ut_params: UnscentedTransformParameters | None = None,
    radial_coeffs: Tensor | None = None,
    tangential_coeffs: Tensor | None = None,
    thin_prism_coeffs: Tensor | None = None,
    ftheta_coeffs: FThetaCameraDistortionParameters | None = None,
    rolling_shutter: RollingShutterType = RollingShutterType.GLOBAL,
    viewmats_rs: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """Blends 3D Gaussians along each pixel's ray. Colours and opacities have (..., C, N) rows."""
    it = _Arguments("means", means, opacities, isect_offsets)
    splats = take_splats(it.tensors, means, quats, scales, None)
    lens = Lens(
        radial_coeffs, tangential_coeffs, thin_prism_coeffs, ftheta_coeffs, rolling_shutter, viewmats_rs
    )
    cameras = take_cameras(
        it.tensors, splats.batch, viewmats, Ks, (image_width, image_height), camera_model, lens
    )
    it.tensors.take("opacities", it.opacities, (*cameras.shape, means.shape[-2]), "..., C, N")
    layers = Layers(None, None, None, it.opacities, *it.colors(colors, backgrounds))
    canvas, tiles = (
        it.canvas(image_width, image_height, colors.shape[-1]),
        it.lists(tile_size, flatten_ids, masks),
    )
    images = blend(it.tensors, canvas, layers, tiles, space=(splats, cameras))
    return images[0], images[1]


def rasterize_to_indices_in_range(
    range_start: int,
    range_end: int,
    transmittances: Tensor,
    means2d: Tensor,
    conics: Tensor,
    opacities: Tensor,
    image_width: int,
    image_height: int,
    tile_size: int,
    isect_offsets: Tensor,
    flatten_ids: Tensor,
) -> tuple[Tensor, Tensor, Tensor]:
    """The splat, pixel and image of each hit in a range of each tile's list, in steps of `tile_size`^2.

    `transmittances` has the (..., H, W) light that reaches that range.
    """
    it = _Arguments("means2d", means2d, opacities, isect_offsets)
    footprints = it.take("means2d", means2d, 2), it.take("conics", conics, 3), None
    layers, canvas = Layers(*footprints, it.opacities, None, None, None), it.canvas(image_width, image_height)
    return it.hits(canvas, layers, it.lists(tile_size, flatten_ids), (range_start, range_end), transmittances)


def rasterize_to_indices_in_range_2dgs(
    range_start: int,
    range_end: int,
    transmittances: Tensor,
    means2d: Tensor,
    ray_transforms: Tensor,
    opacities: Tensor,
    image_width: int,
    image_height: int,
    tile_size: int,
    isect_offsets: Tensor,
    flatten_ids: Tensor,
) -> tuple[Tensor, Tensor, Tensor]:
    """Like `rasterize_to_indices_in_range`, for flat Gaussians."""
    it = _Arguments("means2d", means2d, opacities, isect_offsets)
    centres, maps = it.take("means2d", means2d, 2), it.take("ray_transforms", ray_transforms, 3, 3)
    layers = Layers(centres, centres.new_zeros(*it.rows, 3), maps, it.opacities, None, None, None)
    canvas = it.canvas(image_width, image_height)
    return it.hits(canvas, layers, it.lists(tile_size, flatten_ids), (range_start, range_end), transmittances)
