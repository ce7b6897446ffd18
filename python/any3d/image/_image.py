"""The image, and its filters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from any3d._home import Home, Resident
from any3d._libraries import library_of
from any3d._native import Raster
from any3d.image._camera import Intrinsics, checked

SampleType: TypeAlias = Literal["uint8", "uint16", "float32"]
Filter: TypeAlias = Literal["gaussian3", "gaussian5", "gaussian7", "sobel_x", "sobel_y"]
DepthEncoding: TypeAlias = Literal["redwood", "tum", "sun", "nyu"] | float


class Bilateral(NamedTuple):
    """A blur that stops at edges."""

    radius: int
    """The number of pixels to each side, up to 64."""
    sigma_value: float
    """The standard deviation of the weights by difference in value."""
    sigma_space: float
    """That by distance, in pixels."""


def raster(name: str, samples: Any, home: Home) -> Raster:
    stored = library_of(name, samples).type_name(name, samples)
    if stored not in ("uint8", "uint16") and "float" not in stored:
        raise TypeError(f"`{name}` must hold uint8, uint16 or floats, not {stored}")
    return Raster(home.take(name, samples, "float32" if "float" in stored else stored))


class Image(Resident[Raster]):
    """Pixels on a device, by rows from the top. It never changes.

    Integer results are rounded and saturate. Past an edge, filters repeat the outermost pixels.
    """

    def __init__(self, samples: Any, *, device: Any = None) -> None:
        """Copies an array to a device.

        Args:
            samples: (H, W) or (H, W, C), with up to 4 channels of uint8, uint16 or floats, which become
                float32. Arrays that the image gives are of their library, and in their place.
            device: Where it lives. By default that is the samples' GPU, or else `ANY3D_DEVICE` or the CPU.
        """
        self._home = Home("samples", samples, device)
        self._native = raster("samples", samples, self._home)

    def _derived(self, image: Raster) -> Image:
        return Image._of(image, self._home)

    def __repr__(self) -> str:
        return f"<Image of {self.width} x {self.height} x {self.channels} {self.dtype} on {self.device}>"

    @property
    def samples(self) -> Any:
        """A copy of the samples: (H, W) for one channel, and else (H, W, C)."""
        return self._home.give(self._native.samples)

    @property
    def width(self) -> int:
        """The number of pixels in a row."""
        return self._native.samples.shape[1]

    @property
    def height(self) -> int:
        """The number of rows."""
        return self._native.samples.shape[0]

    @property
    def channels(self) -> int:
        """The number of samples in a pixel."""
        return (*self._native.samples.shape, 1)[2]

    @property
    def dtype(self) -> str:
        """The type of the samples: "uint8", "uint16" or "float32"."""
        return self._native.samples.dtype

    def to(self, device: Any = None, *, like: Any = None) -> Image:
        """The image on another device, or giving arrays of the library and place of the array `like`."""
        home = self._home.changed(device, like)
        return Image._of(Raster(self._native.samples.moved(home.queue)), home)

    def converted(self, dtype: SampleType, scale: float = 1.0, offset: float = 0.0) -> Image:
        """Each sample times `scale` plus `offset`, in any type. NaN becomes the integer 0."""
        return self._derived(self._native.converted(dtype, scale, offset))

    def clamped(self, min: float, max: float) -> Image:
        """Each sample, or the nearer bound if it is not between them."""
        return self._derived(self._native.clamped(min, max))

    def to_rgb(self) -> Image:
        """Three channels: grey is repeated, and alpha is left out."""
        return self._derived(self._native.to_rgb())

    def to_intensity(self, weights: Literal["luma", "equal"] = "luma") -> Image:
        """Each pixel's brightness as a float, with the type's white as 1."""
        return self._derived(self._native.to_intensity(weights))

    def flipped_horizontally(self) -> Image:
        """Left for right."""
        return self._derived(self._native.flipped_horizontally())

    def flipped_vertically(self) -> Image:
        """Top for bottom."""
        return self._derived(self._native.flipped_vertically())

    def transposed(self) -> Image:
        """Rows for columns."""
        return self._derived(self._native.transposed())

    def filtered(self, filter: Filter) -> Image:
        """Each channel after a filter, as floats. Sobel's gives eight times the slope."""
        return self._derived(self._native.filtered(filter))

    def filtered_by(self, across: Sequence[float], down: Sequence[float]) -> Image:
        """The same for any separable filter: an odd number of weights from the left, and from the top."""
        return self._derived(self._native.filtered_by(across, down))

    def bilateral(self, radius: int, sigma_value: float, sigma_space: float) -> Image:
        """Each channel after a `Bilateral` filter, as floats. What is not finite stays, and affects none."""
        return self._derived(self._native.bilateral((radius, sigma_value, sigma_space)))

    def halved(self, *, blur: bool = False) -> Image:
        """The mean of each two by two pixels, perhaps after a blur. An odd last row or column is lost."""
        return self.pyramid(2, blur=blur)[1]

    def pyramid(self, levels: int, *, blur: bool = True) -> list[Image]:
        """This image and its halves, `levels` in all."""
        return [self._derived(level) for level in self._native.pyramid(levels, blur)]

    def to_depth(self, encoding: DepthEncoding, max_depth: float | None = None) -> Image:
        """The depths that it stores, in metres, and 0 where there is none.

        Args:
            encoding: The steps to a metre, or the name of a data set.
            max_depth: Depths from this on are dropped. A data set has a default: 4, or 7 for SUN and NYU.
        """
        return self._derived(self._native.to_depth(encoding, max_depth))

    def disparity_to_depth(self, left: Intrinsics, right: Intrinsics, baseline: float) -> Image:
        """The depths of a rectified pair's disparities, in the baseline's unit. A hole gives 0."""
        cameras = checked(left, "left"), checked(right, "right")
        return self._derived(self._native.disparity_to_depth(*cameras, baseline))


def as_image(name: str, samples: Any, home: Home | None = None) -> Image:
    """The argument if it is an image, or else an image of that array, at `home` if there is one."""
    if isinstance(samples, Image):
        if home is not None:
            check_device(name, samples, home)
        return samples
    home = home or Home(name, samples)
    return Image._of(raster(name, samples, home), home)


def check_device(name: str, value: Resident[Any], home: Home) -> None:
    if value.device != home.queue.device:
        raise ValueError(f"`{name}` is on {value.device}, but must be on {home.queue.device}: use `to`")
