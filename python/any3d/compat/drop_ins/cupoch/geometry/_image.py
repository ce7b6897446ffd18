"""Images and RGB-D frames."""

from __future__ import annotations

import copy
import enum
from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import NDArray

from any3d._home import check_type, on_host
from any3d._native import Frame, Raster
from any3d.image._image import DepthEncoding, raster

from .._device import home
from .._values import Copyable, Floats, floats
from ._base import Geometry

_FILTERS = ("gaussian3", "gaussian5", "gaussian7", "sobel_x", "sobel_y")
_UNSIGNED = {"int8": "uint8", "int16": "uint16"}


class ImageFilterType(enum.IntEnum):
    Gaussian3 = 0
    Gaussian5 = 1
    Gaussian7 = 2
    Sobel3dx = 3
    Sobel3dy = 4


class GeometryNoTrans2D(Geometry):
    def dimension(self) -> int:
        return 2

    def get_min_bound(self) -> Floats:
        return floats([0, 0])

    def get_max_bound(self) -> Floats:
        raise NotImplementedError

    def get_center(self) -> Floats:
        return floats(self.get_max_bound() // 2)


class Image(GeometryNoTrans2D):
    """`clip_intensity` and `linear_transform` work in place. All else gives a new image."""

    _type = Geometry.Type.Image

    def __init__(self, buffer: Any = None) -> None:
        self._raster: Raster | None = None
        if isinstance(buffer, Image):
            self._assign(buffer)
        elif buffer is not None:
            if isinstance(buffer, numpy.ndarray) and buffer.dtype.name in _UNSIGNED:
                buffer = buffer.astype(_UNSIGNED[buffer.dtype.name])
            self._raster = raster("buffer", buffer, home())

    @staticmethod
    def _of(pixels: Raster) -> Image:
        return Image()._become(pixels)

    def _become(self, pixels: Raster) -> Image:
        self._raster = pixels
        return self

    def _native(self, name: str = "image") -> Raster:
        if self._raster is None:
            raise ValueError(f"`{name}` is empty")
        return self._raster

    def _shape(self) -> tuple[int, ...]:
        return (0, 0, 0) if self._raster is None else (*self._raster.samples.shape, 1)

    def _intensity(self) -> Raster:
        """One channel of floats. Only bytes are scaled."""
        pixels = self._native()
        if self.bytes_per_channel == 2:
            pixels = pixels.converted("float32", 1, 0)
        return (
            pixels
            if self.bytes_per_channel > 1 and self.num_of_channels == 1
            else pixels.to_intensity("luma")
        )

    def __repr__(self) -> str:
        return f"Image of size {self.width}x{self.height}, with {self.num_of_channels} channels."

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        values = numpy.zeros((0, 0), "uint8") if self._raster is None else on_host(self._raster.samples)
        return numpy.asarray(values, dtype)

    @property
    def height(self) -> int:
        return self._shape()[0]

    @property
    def width(self) -> int:
        return self._shape()[1]

    @property
    def num_of_channels(self) -> int:
        return self._shape()[2]

    @property
    def bytes_per_channel(self) -> int:
        return 0 if self._raster is None else numpy.dtype(self._raster.samples.dtype).itemsize

    def is_empty(self) -> bool:
        return 0 in self._shape()

    def get_max_bound(self) -> Floats:
        return floats([self.width, self.height])

    def flip_vertical(self) -> Image:
        return Image._of(self._native().flipped_vertically())

    def flip_horizontal(self) -> Image:
        return Image._of(self._native().flipped_horizontally())

    def clip_intensity(self, min: float = 0.0, max: float = 1.0) -> Image:
        return self._become(self._native().clamped(min, max))

    def linear_transform(self, scale: float = 1.0, offset: float = 0.0) -> Image:
        pixels = self._native()
        return self._become(pixels.converted(pixels.samples.dtype, scale, offset))

    def create_float_image(self) -> Image:
        return Image._of(self._intensity())

    def create_gray_image(self) -> Image:
        return Image._of(self._native().to_intensity("luma").converted("uint8", 255, 0))

    def downsample(self) -> Image:
        return Image._of(self._native().pyramid(2, False)[1])

    def filter(self, filter_type: ImageFilterType) -> Image:
        return Image._of(self._intensity().filtered(_FILTERS[ImageFilterType(filter_type)]))

    def bilateral_filter(self, diameter: int, sigma_color: float, sigma_space: float) -> Image:
        """As in cupoch, it looks `diameter` pixels to each side."""
        return Image._of(self._intensity().bilateral((diameter, sigma_color, sigma_space)))

    def create_pyramid(self, num_of_levels: int, with_gaussian_filter: bool) -> list[Image]:
        levels = self._intensity().pyramid(num_of_levels, bool(with_gaussian_filter))
        return [Image._of(level) for level in levels]

    @staticmethod
    def filter_pyramid(image_pyramid: Sequence[Image], filter_type: ImageFilterType) -> list[Image]:
        return [level.filter(filter_type) for level in image_pyramid]

    @staticmethod
    def bilateral_filter_pyramid(
        image_pyramid: Sequence[Image], diameter: int, sigma_color: float, sigma_space: float
    ) -> list[Image]:
        return [level.bilateral_filter(diameter, sigma_color, sigma_space) for level in image_pyramid]


def pixels_of(name: str, image: Image) -> Raster:
    check_type(name, image, Image)
    return image._native(name)


class _Layer:
    """A member that takes a copy of an image."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> Image:
        image: Image = self if instance is None else vars(instance)[self._name]  # type: ignore[assignment]
        return image

    def __set__(self, instance: object, image: Image) -> None:
        check_type(self._name, image, Image)
        vars(instance)[self._name] = copy.copy(image)


class RGBDImage(GeometryNoTrans2D):
    _type = Geometry.Type.RGBDImage
    color, depth = _Layer(), _Layer()

    def __init__(self) -> None:
        self.color = self.depth = Image()

    def _assign(self, other: Copyable) -> None:
        self.color, self.depth = vars(other)["color"], vars(other)["depth"]

    def __repr__(self) -> str:
        color, depth = (repr(image).removeprefix("Image of size ") for image in (self.color, self.depth))
        return f"RGBDImage of size \nColor image : {color}\nDepth image : {depth}"

    def is_empty(self) -> bool:
        return self.color.is_empty() or self.depth.is_empty()

    def get_max_bound(self) -> Floats:
        return floats([self.color.width + self.depth.width, self.color.height])

    @staticmethod
    def create_from_color_and_depth(
        color: Image,
        depth: Image,
        depth_scale: float = 1000.0,
        depth_trunc: float = 3.0,
        convert_rgb_to_intensity: bool = True,
    ) -> RGBDImage:
        return _decoded(color, depth, convert_rgb_to_intensity, depth_scale, depth_trunc)

    @staticmethod
    def create_from_redwood_format(
        color: Image, depth: Image, convert_rgb_to_intensity: bool = True
    ) -> RGBDImage:
        return _decoded(color, depth, convert_rgb_to_intensity, "redwood")

    @staticmethod
    def create_from_tum_format(
        color: Image, depth: Image, convert_rgb_to_intensity: bool = True
    ) -> RGBDImage:
        return _decoded(color, depth, convert_rgb_to_intensity, "tum")

    @staticmethod
    def create_from_sun_format(
        color: Image, depth: Image, convert_rgb_to_intensity: bool = True
    ) -> RGBDImage:
        return _decoded(color, depth, convert_rgb_to_intensity, "sun")

    @staticmethod
    def create_from_nyu_format(
        color: Image, depth: Image, convert_rgb_to_intensity: bool = True
    ) -> RGBDImage:
        return _decoded(color, depth, convert_rgb_to_intensity, "nyu")


def _decoded(
    color: Image, depth: Image, is_grey: bool, encoding: DepthEncoding, max_depth: float | None = None
) -> RGBDImage:
    stored = pixels_of("depth", depth)
    if pixels_of("color", color).samples.shape[:2] != stored.samples.shape[:2]:
        sizes = f"{color.width} x {color.height} pixels, but `depth` has {depth.width} x {depth.height}"
        raise ValueError(f"`color` has {sizes}")
    made = RGBDImage()
    made.depth = Image._of(stored.to_depth(encoding, max_depth))
    made.color = color.create_float_image() if is_grey else color
    return made


def frame_of(name: str, image: RGBDImage) -> Frame:
    check_type(name, image, RGBDImage)
    return Frame(image.depth._native(f"{name}.depth"), image.color._raster)
