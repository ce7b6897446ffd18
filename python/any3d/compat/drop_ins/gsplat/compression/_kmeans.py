"""Lloyd's k-means, on any device."""

from __future__ import annotations

import torch
from torch import Tensor

_MOST_ROUNDS = 25
# It stops once a round lowers the squared error by less than this share.
_LEAST_GAIN = 1e-3
_DISTANCES_AT_ONCE = 2**26


def kmeans(points: Tensor, clusters: int, verbose: bool = False) -> tuple[Tensor, Tensor]:
    """Gives at most `clusters` centres for (N, D) points, and the index of each point's centre."""
    # Starting from distinct points wastes no centre, as many splats have harmonics of zero.
    distinct, labels = torch.unique(points, dim=0, return_inverse=True)
    if len(distinct) <= clusters:
        return distinct, labels
    centres = distinct[torch.randperm(len(distinct), device=points.device)[:clusters]]
    last_error = float("inf")
    for round_number in range(1, _MOST_ROUNDS + 1):
        labels = _nearest(points, centres)
        members = torch.bincount(labels, minlength=clusters).unsqueeze(1)
        sums = torch.zeros_like(centres).index_add_(0, labels, points)
        centres = torch.where(members > 0, sums / members, centres)
        error = float((points - centres[labels]).square().mean())
        if verbose:
            print(f"k-means round {round_number}: mean squared error {error:.4g}")
        if error >= last_error * (1 - _LEAST_GAIN):
            break
        last_error = error
    return centres, labels


def _nearest(points: Tensor, centres: Tensor) -> Tensor:
    # A point's own squared length is the same for every centre, so it is left out.
    lengths = centres.square().sum(1)
    batches = torch.split(points, max(1, _DISTANCES_AT_ONCE // len(centres)))
    return torch.cat([torch.addmm(lengths, batch, centres.T, alpha=-2).argmin(1) for batch in batches])
