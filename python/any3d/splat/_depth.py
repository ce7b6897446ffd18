"""Points and normals from depth maps, in differentiable PyTorch. Nothing here waits for the device."""

from __future__ import annotations

import torch
from torch import Tensor

from any3d.splat._algebra import require_shape


def depth_to_points(depths: Tensor, camtoworlds: Tensor, Ks: Tensor, z_depth: bool = True) -> Tensor:
    """Gives the (..., H, W, 3) world points that the centres of a pinhole camera's pixels show.

    Args:
        depths: (..., H, W, 1).
        camtoworlds: (..., 4, 4) poses.
        Ks: (..., 3, 3) intrinsics.
        z_depth: Whether depth is measured along the camera's axis, and not along each ray.
    """
    offsets = _from_camera(depths, camtoworlds, Ks, z_depth)
    return offsets + camtoworlds[..., None, None, :3, 3]


def depth_to_normal(depths: Tensor, camtoworlds: Tensor, Ks: Tensor, z_depth: bool = True) -> Tensor:
    """Gives (..., H, W, 3) unit normals in the world, by central differences. They face the camera.

    The outermost pixels get zero. The arguments are those of `depth_to_points`.
    """
    # The camera's position cancels in the differences, and adding it first would only cost them digits.
    points = _from_camera(depths, camtoworlds, Ks, z_depth)
    if min(points.shape[-3:-1]) < 3:
        return points * 0
    downward = points[..., 2:, 1:-1, :] - points[..., :-2, 1:-1, :]
    rightward = points[..., 1:-1, 2:, :] - points[..., 1:-1, :-2, :]
    normals = torch.nn.functional.normalize(torch.linalg.cross(downward, rightward), dim=-1)
    return torch.nn.functional.pad(normals, (0, 0, 1, 1, 1, 1))


def _from_camera(depths: Tensor, camtoworlds: Tensor, Ks: Tensor, z_depth: bool) -> Tensor:
    """The vector from the camera to each pixel's point, along the world's axes."""
    require_shape("depths", depths, (*depths.shape[:-1], 1), "..., H, W, 1")
    *images, height, width, _ = depths.shape
    require_shape("camtoworlds", camtoworlds, (*images, 4, 4), "..., 4, 4")
    require_shape("Ks", Ks, (*images, 3, 3), "..., 3, 3")

    def along(axis: int, pixels: int) -> Tensor:
        centres = torch.arange(pixels, device=depths.device) + 0.5
        slopes = (centres - Ks[..., axis, 2, None]) / Ks[..., axis, axis, None]
        return slopes.unsqueeze(-1) * camtoworlds[..., None, :3, axis]

    # A ray is a column's part plus a row's part, so only their sum is as large as the image.
    columns, rows = along(0, width), along(1, height) + camtoworlds[..., None, :3, 2]
    rays = columns.unsqueeze(-3) + rows.unsqueeze(-2)
    return depths * (rays if z_depth else torch.nn.functional.normalize(rays, dim=-1))
