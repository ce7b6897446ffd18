"""The three projections on their own. Dense rows of splats that an image does not see are zeros."""

from __future__ import annotations

from typing import Any

from torch import Tensor

from any3d.splat._cameras import (
    CameraModel,
    FThetaCameraDistortionParameters,
    Lens,
    RollingShutterType,
    UnscentedTransformParameters,
    take_cameras,
)
from any3d.splat._project import Settings, project, sigma_points
from any3d.splat._scene import NO_COLORS, take_splats
from any3d.splat._tensors import Tensors


def fully_fused_projection(
    means: Tensor,
    covars: Tensor | None,
    quats: Tensor | None,
    scales: Tensor | None,
    viewmats: Tensor,
    Ks: Tensor,
    width: int,
    height: int,
    eps2d: float = 0.3,
    near_plane: float = 0.01,
    far_plane: float = 1e10,
    radius_clip: float = 0.0,
    packed: bool = False,
    sparse_grad: bool = False,
    calc_compensations: bool = False,
    camera_model: CameraModel = "pinhole",
    opacities: Tensor | None = None,
) -> tuple[Any, ...]:
    """Projects 3D Gaussians. See `rasterization`, but here `covars` are (..., N, 6) upper triangles.

    Returns:
        Radii, means2d, depths, conics, and compensations or None, each for (..., C, N) rows. Packed, they
        have (nnz,) rows and come after each row's batch, camera and splat. `opacities` only narrow the radii.
    """
    if camera_model == "ftheta":
        raise ValueError("`camera_model` 'ftheta' needs `fully_fused_projection_with_ut`")
    tensors = Tensors("means", means)
    splats = take_splats(
        tensors, means, quats, scales, None if opacities is None else opacities.detach(), covars
    )
    cameras = take_cameras(tensors, splats.batch, viewmats, Ks, (width, height), camera_model)
    limits = near_plane, far_plane, eps2d, radius_clip
    settings = Settings(False, None, *limits, bool(calc_compensations), bool(packed), False, False)
    rows, _ = project(tensors, splats, NO_COLORS, cameras, settings, sparse_grad)
    results = (
        rows.radii,
        rows.centres,
        rows.depths,
        rows.vectors,
        rows.opacities if calc_compensations else None,
    )
    return (*rows.ids(cameras.shape), *results) if packed else results


def fully_fused_projection_2dgs(
    means: Tensor,
    quats: Tensor,
    scales: Tensor,
    viewmats: Tensor,
    Ks: Tensor,
    width: int,
    height: int,
    eps2d: float = 0.3,
    near_plane: float = 0.01,
    far_plane: float = 1e10,
    radius_clip: float = 0.0,
    packed: bool = False,
    sparse_grad: bool = False,
) -> tuple[Any, ...]:
    """Projects flat Gaussians. See `rasterization_2dgs`.

    Returns:
        Radii, means2d, depths, ray transforms, and normals in the camera's frame, each for (..., C, N) rows.
        Packed, they have (nnz,) rows and come after each row's batch, camera and splat.
    """
    tensors = Tensors("means", means)
    splats = take_splats(tensors, means, quats, scales, None)
    cameras = take_cameras(tensors, splats.batch, viewmats, Ks, (width, height))
    settings = Settings(
        True, None, near_plane, far_plane, eps2d, radius_clip, False, bool(packed), False, False
    )
    rows, _ = project(tensors, splats, NO_COLORS, cameras, settings, sparse_grad)
    results = rows.radii, rows.centres, rows.depths, rows.maps, rows.vectors
    return (*rows.ids(cameras.shape), *results) if packed else results


def fully_fused_projection_with_ut(
    means: Tensor,
    quats: Tensor,
    scales: Tensor,
    opacities: Tensor | None,
    viewmats: Tensor,
    Ks: Tensor,
    width: int,
    height: int,
    eps2d: float = 0.3,
    near_plane: float = 0.01,
    far_plane: float = 1e10,
    radius_clip: float = 0.0,
    calc_compensations: bool = False,
    camera_model: CameraModel = "pinhole",
    ut_params: UnscentedTransformParameters | None = None,
    radial_coeffs: Tensor | None = None,
    tangential_coeffs: Tensor | None = None,
    thin_prism_coeffs: Tensor | None = None,
    ftheta_coeffs: FThetaCameraDistortionParameters | None = None,
    rolling_shutter: RollingShutterType = RollingShutterType.GLOBAL,
    viewmats_rs: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor | None]:
    """Like `fully_fused_projection`, by the unscented transform through any lens, with no gradient."""
    tensors = Tensors("means", means)
    splats = take_splats(tensors, means, quats, scales, opacities)
    lens = Lens(
        radial_coeffs, tangential_coeffs, thin_prism_coeffs, ftheta_coeffs, rolling_shutter, viewmats_rs
    )
    cameras = take_cameras(tensors, splats.batch, viewmats, Ks, (width, height), camera_model, lens)
    points = sigma_points(ut_params or UnscentedTransformParameters())
    limits = near_plane, far_plane, eps2d, radius_clip
    rows, _ = project(
        tensors,
        splats,
        NO_COLORS,
        cameras,
        Settings(False, points, *limits, bool(calc_compensations), False, False, False),
    )
    return (
        rows.radii,
        rows.centres,
        rows.depths,
        rows.vectors,
        rows.opacities.detach() if calc_compensations else None,
    )
