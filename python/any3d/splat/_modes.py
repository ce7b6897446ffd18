"""What a render mode blends."""

from __future__ import annotations

from typing import Literal

from torch import Tensor

from any3d.splat._blend import Canvas
from any3d.splat._scene import NO_COLORS, Colors
from any3d.splat._tensors import Tensors, choice

RenderMode = Literal["RGB", "D", "ED", "RGB+D", "RGB+ED"]
_MODES = ("RGB", "D", "ED", "RGB+D", "RGB+ED")


def take_backgrounds(
    tensors: Tensors, backgrounds: Tensor | None, images: tuple[int, ...], channels: int
) -> Tensor | None:
    """A colour for each image, from those or from one for all, which is all that gsplat takes when packed."""
    if isinstance(backgrounds, Tensor) and backgrounds.shape == (channels,):
        backgrounds = backgrounds.expand(*images, channels)
    return tensors.take_optional("backgrounds", backgrounds, (*images, channels), "..., C, D")


def take_mode(
    tensors: Tensors,
    mode: str,
    colors: Colors,
    backgrounds: Tensor | None,
    images: tuple[int, ...],
    size: tuple[int, int],
) -> tuple[Canvas, Colors, Tensor | None]:
    """The canvas of a mode, and the colours and backgrounds that it shows."""
    choice("render_mode", mode, _MODES)
    if mode[0] != "R":
        colors, backgrounds = NO_COLORS, None
    backgrounds = take_backgrounds(tensors, backgrounds, images, colors.channels)
    return Canvas(images, size, colors.channels, mode[-1] == "D", mode[-2:] == "ED"), colors, backgrounds
