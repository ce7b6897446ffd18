"""Cameras, and the settings of 3DGUT."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor

from any3d.splat._tensors import Tensors, choice, integer, shape_of

CameraModel = Literal["pinhole", "ortho", "fisheye", "ftheta"]
_MODELS = ("pinhole", "ortho", "fisheye", "ftheta")


class RollingShutterType(Enum):
    """The order in which a sensor is read, while its camera moves from `viewmats` to `viewmats_rs`."""

    ROLLING_TOP_TO_BOTTOM = 0
    ROLLING_LEFT_TO_RIGHT = 1
    ROLLING_BOTTOM_TO_TOP = 2
    ROLLING_RIGHT_TO_LEFT = 3
    GLOBAL = 4


@dataclass
class UnscentedTransformParameters:
    """The seven sigma points of the unscented projection, and how far outside the image they may fall."""

    alpha: float = 0.1
    beta: float = 2.0
    kappa: float = 0.0
    in_image_margin_factor: float = 0.1
    require_all_sigma_points_valid: bool = True


class FThetaPolynomialType(Enum):
    """Which polynomial defines an f-theta lens. The other only starts the search for an inverse."""

    PIXELDIST_TO_ANGLE = 0
    ANGLE_TO_PIXELDIST = 1


@dataclass
class FThetaCameraDistortionParameters:
    """An f-theta lens: six terms each way from the constant on, and the matrix [[c, d], [e, 1]] to pixels."""

    reference_poly: FThetaPolynomialType
    pixeldist_to_angle_poly: Sequence[float]
    angle_to_pixeldist_poly: Sequence[float]
    max_angle: float
    linear_cde: Sequence[float]


class Lens(NamedTuple):
    """What only 3DGUT follows."""

    radial: Tensor | None = None
    tangential: Tensor | None = None
    prism: Tensor | None = None
    ftheta: FThetaCameraDistortionParameters | None = None
    shutter: RollingShutterType = RollingShutterType.GLOBAL
    end_poses: Tensor | None = None


PLAIN_LENS = Lens()


class Cameras(NamedTuple):
    """Checked cameras, as the native code takes them."""

    size: tuple[int, int]
    optics: tuple[Any, ...]
    tensors: tuple[Any, ...]
    """Poses, end poses, intrinsics, and the radial, tangential and thin-prism coefficients."""

    @property
    def shape(self) -> tuple[int, ...]:
        """(..., C)."""
        return tuple(self.tensors[0].shape[:-2])


def _ftheta(lens: FThetaCameraDistortionParameters | None) -> tuple[Any, ...]:
    if lens is None:
        raise ValueError("the camera model 'ftheta' needs `ftheta_coeffs`")
    there, back, skew = (
        [float(term) for term in terms]
        for terms in (lens.pixeldist_to_angle_poly, lens.angle_to_pixeldist_poly, lens.linear_cde)
    )
    if (len(there), len(back), len(skew)) != (6, 6, 3):
        raise ValueError("`ftheta_coeffs` must have six terms in each polynomial, and three in `linear_cde`")
    return there, back, lens.reference_poly.name == "PIXELDIST_TO_ANGLE", float(lens.max_angle), skew


def take_cameras(
    tensors: Tensors,
    batch: tuple[int, ...],
    viewmats: Tensor,
    Ks: Tensor,
    size: tuple[int, int],
    model: str = "pinhole",
    lens: Lens = PLAIN_LENS,
) -> Cameras:
    """Checks the cameras of a batch of splats. Coefficients that the model lacks are ignored."""
    shape = (*batch, shape_of("viewmats", viewmats, "..., C, 4, 4")[-3])
    size = integer("width", size[0], 1), integer("height", size[1], 1)
    poses = tensors.take("viewmats", viewmats, (*shape, 4, 4), "..., C, 4, 4")
    intrinsics = tensors.take("Ks", Ks, (*shape, 3, 3), "..., C, 3, 3")
    model_index = choice("camera_model", model, _MODELS)
    if not isinstance(lens.shutter, RollingShutterType):
        raise TypeError(f"`rolling_shutter` must be a RollingShutterType, not {lens.shutter!r}")
    optics = size, model_index, lens.shutter.value, _ftheta(lens.ftheta) if model == "ftheta" else None
    if (lens.shutter is RollingShutterType.GLOBAL) != (lens.end_poses is None):
        raise ValueError("`viewmats_rs` must be given with a rolling shutter, and only then")

    def coefficients(name: str, values: Tensor | None, count: int) -> Tensor | None:
        if values is None or count == 0:
            return None
        return tensors.take(name, values, (*shape, count), f"..., C, {count}")

    radial, tangential, prism = {"pinhole": (6, 2, 4), "fisheye": (4, 0, 0)}.get(model, (0, 0, 0))
    given = lens.radial
    if radial == 6 and isinstance(given, Tensor) and given.shape == (*shape, 4):
        given = torch.nn.functional.pad(given, (0, 2))
    return Cameras(
        size,
        optics,
        (
            poses,
            tensors.take_optional("viewmats_rs", lens.end_poses, (*shape, 4, 4), "..., C, 4, 4"),
            intrinsics,
            coefficients("radial_coeffs", given, radial),
            coefficients("tangential_coeffs", lens.tangential, tangential),
            coefficients("thin_prism_coeffs", lens.prism, prism),
        ),
    )
