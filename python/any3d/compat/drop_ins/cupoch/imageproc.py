"""Semi-global stereo matching."""

from __future__ import annotations

import copy
import enum

from any3d._home import check_type

from ._values import Copyable
from .geometry._image import Image, pixels_of

__all__ = [
    "DisparitySize64",
    "DisparitySize128",
    "DisparitySize256",
    "DisparitySizeType",
    "PathType",
    "SGMOption",
    "ScanPath4",
    "ScanPath8",
    "SemiGlobalMatching",
]


class DisparitySizeType(enum.IntEnum):
    DisparitySize64 = 64
    DisparitySize128 = 128
    DisparitySize256 = 256


class PathType(enum.IntEnum):
    ScanPath4 = 0
    ScanPath8 = 1


DisparitySize64, DisparitySize128, DisparitySize256 = DisparitySizeType
ScanPath4, ScanPath8 = PathType


class SGMOption(Copyable):
    def __init__(self) -> None:
        self.width = self.height = self.min_disp = 0
        self.p1, self.p2, self.uniqueness, self.lr_max_diff = 10, 120, 0.95, 1
        self.disp_size, self.path_type = DisparitySize128, ScanPath8


class SemiGlobalMatching:
    def __init__(self, option: SGMOption) -> None:
        check_type("option", option, SGMOption)
        self._option = copy.copy(option)

    def process_frame(self, left: Image, right: Image) -> Image:
        """Whole disparities as bytes, with 0 for no match. The images may have any size and type."""
        option = self._option
        settings = {
            "disparities": int(option.disp_size),
            "min_disparity": option.min_disp,
            "paths": 8 if PathType(option.path_type) == ScanPath8 else 4,
            "penalties": (option.p1, option.p2),
            "uniqueness": option.uniqueness,
            "left_right_tolerance": option.lr_max_diff if option.lr_max_diff >= 0 else None,
            "subpixel": False,
        }
        found = pixels_of("left", left).disparities(pixels_of("right", right), settings)
        return Image._of(found.converted("uint8", 1, 0))
