"""The sample scene that gsplat's viewers and benchmarks load."""

from __future__ import annotations

import os
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from .utils import _default_device

# From the root of a checkout of gsplat, and from its examples.
_USUAL_PATHS = ("assets/test_garden.npz", "../assets/test_garden.npz")


def load_test_data(
    data_path: str | os.PathLike[str] | None = None,
    device: torch.device | str | None = None,
    scene_crop: Sequence[float] = (-2, -2, -2, 2, 2, 2),
    scene_grid: int = 1,
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, int, int]:
    """Makes splats with random shapes and opacities from the coloured points of gsplat's test_garden.npz.

    Args:
        data_path: The file, which is in gsplat's repository and in neither its package nor any3d's.
        device: Where to put the tensors. By default, the GPU if there is one.
        scene_crop: The lowest and the highest corner of the box whose points are kept.
        scene_grid: An odd number of copies of that box to lay out along both x and y.

    Returns:
        Means, quats, scales, opacities, colours, view matrices, intrinsics, width and height.
    """
    if scene_grid < 1 or scene_grid % 2 == 0:
        raise ValueError(f"`scene_grid` must be odd and positive, not {scene_grid}")
    data_path = data_path or next(filter(os.path.exists, _USUAL_PATHS), None)
    if data_path is None:
        raise FileNotFoundError(
            "pass `data_path`, or run in a checkout of gsplat with assets/test_garden.npz"
        )
    device = _default_device() if device is None else device
    with np.load(data_path) as scene:
        arrays = scene["means3d"], scene["colors"] / 255, scene["viewmats"], scene["Ks"]
        width, height = int(scene["width"].item()), int(scene["height"].item())
    points, colours, viewmats, Ks = (
        torch.tensor(array, dtype=torch.float32, device=device) for array in arrays
    )

    low, high = points.new_tensor(scene_crop).view(2, 3)
    inside = ((low <= points) & (points <= high)).all(1)
    steps = range(-(scene_grid // 2), scene_grid // 2 + 1)
    shifts = points.new_tensor([[x, y, 0] for x in steps for y in steps]) * (high - low)
    means = (shifts.unsqueeze(1) + points[inside]).flatten(0, 1)
    scales = 0.02 * torch.rand(len(means), 3, device=device)
    quats = torch.nn.functional.normalize(torch.randn(len(means), 4, device=device), dim=1)
    opacities = torch.rand(len(means), device=device)
    return (
        means,
        quats,
        scales,
        opacities,
        colours[inside].repeat(len(shifts), 1),
        viewmats,
        Ks,
        width,
        height,
    )
