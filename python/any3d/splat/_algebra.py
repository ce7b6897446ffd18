"""The steps of projecting a Gaussian, one at a time, in differentiable PyTorch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor

# A pinhole's Jacobian is taken at most this share of the image's size outside the image.
_MARGIN = 0.15
# Below this squared tangent of the angle from the axis, a fisheye's closed form cancels badly.
_NEAR_AXIS = 1e-3


def require_shape(name: str, tensor: Tensor, shape: Sequence[int], pattern: str) -> None:
    """Raises unless `tensor` has `shape` and at least the axes that `pattern`, such as "..., N, 3", names."""
    named_axes = sum(axis != "..." for axis in pattern.split(", "))
    if tensor.ndim < named_axes or tensor.shape != tuple(shape):
        expected = f", here {tuple(shape)}" if tensor.ndim >= named_axes else ""
        raise ValueError(f"`{name}` must have the shape ({pattern}){expected}, not {tuple(tensor.shape)}")


def _matrix(*rows: Sequence[Tensor]) -> Tensor:
    entries = torch.broadcast_tensors(*(entry for row in rows for entry in row))  # type: ignore[no-untyped-call]
    stacked = torch.stack(entries, dim=-1)
    return stacked.view(*stacked.shape[:-1], len(rows), len(rows[0]))


def normalized_quat_to_rotmat(quat: Tensor) -> Tensor:
    """Turns (..., 4) unit quaternions, as w, x, y, z, into (..., 3, 3) rotations. Zero gives the identity."""
    require_shape("quat", quat, (*quat.shape[:-1], 4), "..., 4")
    w, x, y, z = quat.unbind(-1)
    xx, yy, zz, xy, xz, yz, wx, wy, wz = x * x, y * y, z * z, x * y, x * z, y * z, w * x, w * y, w * z
    return 2 * _matrix(
        (0.5 - (yy + zz), xy - wz, xz + wy),
        (xy + wz, 0.5 - (xx + zz), yz - wx),
        (xz - wy, yz + wx, 0.5 - (xx + yy)),
    )


def quat_scale_to_covar_preci(
    quats: Tensor, scales: Tensor, compute_covar: bool = True, compute_preci: bool = True, triu: bool = False
) -> tuple[Tensor | None, Tensor | None]:
    """Gives the covariances of Gaussians and their inverses, or None for the one not asked for.

    Args:
        quats: (..., 4) rotations as w, x, y, z, of any length. Zero counts as no rotation.
        scales: (..., 3) standard deviations along the rotated axes.
        compute_covar: Whether to give the covariances.
        compute_preci: Whether to give their inverses.
        triu: Gives (..., 6) as xx, xy, xz, yy, yz, zz in place of (..., 3, 3).
    """
    require_shape("quats", quats, (*quats.shape[:-1], 4), "..., 4")
    require_shape("scales", scales, (*quats.shape[:-1], 3), "..., 3")
    rotations = normalized_quat_to_rotmat(torch.nn.functional.normalize(quats, dim=-1))

    def squared(axes: Tensor) -> Tensor:
        full = _product(axes, axes.mT)
        return torch.cat([full[..., row, row:] for row in range(3)], dim=-1) if triu else full

    return (
        squared(rotations * scales.unsqueeze(-2)) if compute_covar else None,
        squared(rotations / scales.unsqueeze(-2)) if compute_preci else None,
    )


def _product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right` for an inner size of 3, at which `matmul` is slow on a GPU and may round to TF32."""
    first, second, third = (left[..., :, k, None] * right[..., k, None, :] for k in range(3))
    return first + second + third


def _transformed(covars: Tensor, by: Tensor) -> Tensor:
    return _product(_product(by, covars), by.mT)


def world_to_cam(means: Tensor, covars: Tensor, viewmats: Tensor) -> tuple[Tensor, Tensor]:
    """Moves (..., N, 3) means and (..., N, 3, 3) covariances into the frames of (..., C, 4, 4) cameras.

    Returns:
        (..., C, N, 3) means and (..., C, N, 3, 3) covariances.
    """
    require_shape("means", means, (*means.shape[:-1], 3), "..., N, 3")
    require_shape("covars", covars, (*means.shape, 3), "..., N, 3, 3")
    require_shape("viewmats", viewmats, (*means.shape[:-2], *viewmats.shape[-3:-2], 4, 4), "..., C, 4, 4")
    rotations, shifts = viewmats[..., None, :3, :3], viewmats[..., None, :3, 3]
    moved = _product(rotations, means[..., None, :, :, None]).squeeze(-1) + shifts
    return moved, _transformed(covars.unsqueeze(-4), rotations)


def proj(
    means: Tensor,
    covars: Tensor,
    Ks: Tensor,
    width: int,
    height: int,
    camera_model: Literal["pinhole", "ortho", "fisheye", "ftheta"] = "pinhole",
) -> tuple[Tensor, Tensor]:
    """Projects Gaussians from their cameras' frames onto the images, to first order. Nothing is culled.

    Args:
        means: (..., C, N, 3).
        covars: (..., C, N, 3, 3).
        Ks: (..., C, 3, 3) intrinsics, whose skew is ignored.
        width: The images' width in pixels.
        height: Their height.
        camera_model: "pinhole", "ortho" or "fisheye" (equidistant).

    Returns:
        (..., C, N, 2) means and (..., C, N, 2, 2) covariances, in pixels.
    """
    require_shape("means", means, (*means.shape[:-1], 3), "..., C, N, 3")
    require_shape("covars", covars, (*means.shape, 3), "..., C, N, 3, 3")
    require_shape("Ks", Ks, (*means.shape[:-2], 3, 3), "..., C, 3, 3")
    focal, centre = Ks.diagonal(dim1=-2, dim2=-1)[..., None, :2], Ks[..., None, :2, 2]
    if camera_model == "pinhole":
        size = Ks.new_tensor([width, height])
        lowest, highest = (-_MARGIN * size - centre) / focal, ((1 + _MARGIN) * size - centre) / focal
        points, jacobians = _pinhole(means, lowest, highest)
    elif camera_model == "ortho":
        points, jacobians = means[..., :2], torch.eye(2, 3, dtype=means.dtype, device=means.device)
    elif camera_model == "fisheye":
        points, jacobians = _fisheye(means)
    else:
        hint = ", which needs `with_ut=True` in `rasterization`" if camera_model == "ftheta" else ""
        raise ValueError(
            f"`camera_model` must be 'pinhole', 'ortho' or 'fisheye', not {camera_model!r}{hint}"
        )
    return points * focal + centre, _transformed(covars, focal.unsqueeze(-1) * jacobians)


def _pinhole(means: Tensor, lowest: Tensor, highest: Tensor) -> tuple[Tensor, Tensor]:
    """Points and Jacobians for a focal length of 1. The Jacobians are taken between the two limits."""
    points = means[..., :2] / means[..., 2:]
    u, v = points.clamp(lowest, highest).unbind(-1)
    one, zero = u.new_ones(()), u.new_zeros(())
    return points, _matrix((one, zero, -u), (zero, one, -v)) / means[..., 2, None, None]


def _fisheye(means: Tensor) -> tuple[Tensor, Tensor]:
    """Points and Jacobians for a focal length of 1."""
    x, y, z = means.unbind(-1)
    off_axis_squared = x * x + y * y
    distance_squared = (off_axis_squared + z * z).clamp_min(1e-14)
    # A point is (x, y) * gain, where gain = angle / off_axis, and d gain / dx = x * bend.
    # Each branch gets harmless values where it is not taken, or its gradient would be NaN.
    near_axis = (z > 0) & (off_axis_squared < _NEAR_AXIS * z * z)
    depth = torch.where(near_axis, z, 1.0)
    t = torch.where(near_axis, off_axis_squared, 0.0) / depth**2
    off_axis = torch.where(near_axis, 1.0, off_axis_squared.clamp_min(1e-14)).sqrt()
    gain = torch.where(
        near_axis, (1 - t / 3 + t**2 / 5 - t**3 / 7) / depth, torch.atan2(off_axis, z) / off_axis
    )
    bend = torch.where(
        near_axis, (-2 / 3 + 4 / 5 * t - 6 / 7 * t**2) / depth**3, (z / distance_squared - gain) / off_axis**2
    )
    jacobians = _matrix(
        (gain + x * x * bend, x * y * bend, -x / distance_squared),
        (x * y * bend, gain + y * y * bend, -y / distance_squared),
    )
    return means[..., :2] * gain.unsqueeze(-1), jacobians
