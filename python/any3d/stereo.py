"""Disparities from a rectified pair of images, with the same results on every device."""

from __future__ import annotations

from typing import Any, Literal

from any3d._home import Home
from any3d.image._image import Image, as_image

__all__ = ["semi_global_matching"]


def semi_global_matching(
    left: Image | Any,
    right: Image | Any,
    disparities: int = 128,
    *,
    min_disparity: int = 0,
    paths: Literal[4, 8] = 8,
    penalties: tuple[int, int] = (10, 120),
    uniqueness: float = 0.95,
    left_right_tolerance: int | None = 1,
    subpixel: bool = True,
) -> Image:
    """How far each left pixel's match lies to the left in the right image, or NaN if it has no sure one.

    Args:
        left: An image or an array. Colour is matched by its brightness.
        right: The same, of the same size and channels.
        disparities: How many to try: a multiple of 16, up to 256.
        min_disparity: The lowest to try, which may be negative.
        paths: 4 follows the rows and columns, and 8 the diagonals too.
        penalties: What a path pays when the disparity changes by one, and by more. At most 255.
        uniqueness: The best disparity may cost this share of any that is not next to it. 1 checks nothing.
        left_right_tolerance: By how much the match's own best disparity may differ. None checks nothing.
        subpixel: Whether to refine each disparity by up to half a pixel.
    """
    is_led_by_right = isinstance(right, Image) and not isinstance(left, Image)
    left = as_image("left", left, Home("left", left, right.device) if is_led_by_right else None)
    options = {
        "disparities": disparities,
        "min_disparity": min_disparity,
        "paths": paths,
        "penalties": penalties,
        "uniqueness": uniqueness,
        "left_right_tolerance": left_right_tolerance,
        "subpixel": subpixel,
    }
    return left._derived(left._native.disparities(as_image("right", right, left._home)._native, options))
