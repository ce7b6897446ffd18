"""Splats and their colours."""

from __future__ import annotations

from typing import Any, NamedTuple

from torch import Tensor

from any3d.splat._tensors import Tensors, integer, shape_of

MAX_DEGREE = 4


class Splats(NamedTuple):
    """Checked splats. Covariances are upper triangles or whole matrices."""

    means: Tensor
    quats: Tensor | None
    scales: Tensor | None
    covars: Tensor | None
    opacities: Tensor | None

    @property
    def batch(self) -> tuple[int, ...]:
        """The dimensions before N."""
        return tuple(self.means.shape[:-2])


class Colors(NamedTuple):
    """Checked colours."""

    values: Tensor | None = None
    width: int = 0
    """The number of channels, or of terms if there is a degree."""
    degree: int | None = None
    is_per_image: bool = False

    @property
    def channels(self) -> int:
        """The number of channels that are rendered."""
        return self.width if self.degree is None else 3


NO_COLORS = Colors()


def take_splats(
    tensors: Tensors,
    means: Tensor,
    quats: Tensor | None,
    scales: Tensor | None,
    opacities: Tensor | None,
    covars: Tensor | None = None,
    covar_shape: tuple[int, ...] = (6,),
) -> Splats:
    """Checks splats. Covariances stand in for quaternions and scales."""
    shape = shape_of("means", means, "..., N, 3")[:-1]
    means = tensors.take("means", means, (*shape, 3), "..., N, 3")
    opacities = tensors.take_optional("opacities", opacities, shape, "..., N")
    if covars is not None:
        pattern = ", ".join(["..., N", *map(str, covar_shape)])
        return Splats(
            means, None, None, tensors.take("covars", covars, shape + covar_shape, pattern), opacities
        )
    quats = tensors.take("quats", quats, (*shape, 4), "..., N, 4")
    return Splats(means, quats, tensors.take("scales", scales, (*shape, 3), "..., N, 3"), None, opacities)


def take_degree(name: str, degree: Any, terms_name: str, terms: int) -> int:
    """Checks the degree of harmonics of which there are so many terms."""
    checked = integer(name, degree)
    if checked > MAX_DEGREE:
        raise ValueError(f"`{name}` must be from 0 to {MAX_DEGREE}, not {checked}")
    if terms < (checked + 1) ** 2:
        raise ValueError(
            f"`{terms_name}` has {terms} terms, but `{name}` {checked} needs {(checked + 1) ** 2}"
        )
    return checked


def take_colors(
    tensors: Tensors, colors: Tensor, degree: int | None, images: tuple[int, ...], count: int
) -> Colors:
    """Checks the colours of `count` splats, for each batch or for each of the (..., C) images."""
    pattern = "..., N, D" if degree is None else "..., N, K, 3"
    shape = shape_of("colors", colors, pattern)
    inner = shape[-1:] if degree is None else (shape[-2], 3)
    is_per_image = len(shape) == len(images) + 1 + len(inner)
    values = tensors.take(
        "colors", colors, (*(images if is_per_image else images[:-1]), count, *inner), pattern
    )
    if degree is not None:
        degree = take_degree("sh_degree", degree, "colors", inner[0])
    return Colors(values, inner[0], degree, is_per_image)
