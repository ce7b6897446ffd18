"""Arranges splats on a square so that neighbours are alike, which makes the images compress well."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from ._optional import require


def sort_splats(splats: dict[str, Tensor], verbose: bool = True) -> dict[str, Tensor]:
    """Reorders a square number of splats by PLAS (arXiv 2312.13299), in `splats`, and gives that."""
    plas = require("plas", "pip install git+https://github.com/fraunhoferhhi/PLAS.git, or set use_sort=False")
    count = len(splats["means"])
    side = math.isqrt(count)
    if side * side != count:
        raise ValueError(f"the number of splats must be a square, not {count}")
    # The higher harmonics go into no image, so they have no say.
    features = torch.cat([rows.reshape(count, -1) for name, rows in splats.items() if name != "shN"], dim=1)
    # PLAS gets stuck in whatever order it is given, unless that is random.
    start = torch.randperm(count, device=features.device)
    planes = features[start].T.reshape(-1, side, side)
    _, places = plas.sort_with_plas(planes, improvement_break=1e-4, verbose=verbose)
    order = start[places.flatten()]
    splats.update({name: rows[order] for name, rows in splats.items()})
    return splats
