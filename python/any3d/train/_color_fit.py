"""Matches a rendering's colours to a photo's, so that a metric ignores exposure and white balance."""

from __future__ import annotations

import torch
from torch import Tensor

from any3d._libraries.pytorch import check_tensor


def _monomials(colors: Tensor) -> Tensor:
    """Every product of at most two channels."""
    extended = torch.nn.functional.pad(colors, (0, 1), value=1.0)
    first, second = torch.triu_indices(extended.shape[1], extended.shape[1], device=colors.device)
    return extended[:, first] * extended[:, second]


def match_colors(image: Tensor, reference: Tensor, rounds: int = 5, margin: float = 0.5 / 255) -> Tensor:
    """Maps an image's colours to a reference's by quadratic least squares, as Mip-NeRF 360 does.

    Args:
        image: (..., C) values from 0 to 1.
        reference: The same pixels with the colours to match.
        rounds: How often to fit. Each round starts from the last one's result.
        margin: A value this near to 0 or 1 counts as clipped, and stays out of its channel's fit.

    Returns:
        The image with new colours from 0 to 1. A channel with nothing to fit keeps its values.
    """
    check_tensor("image", image)
    check_tensor("reference", reference)
    if image.ndim == 0 or image.shape[-1:] != reference.shape[-1:] or image.numel() != reference.numel():
        raise ValueError(
            f"`image` is {tuple(image.shape)}, which `reference` {tuple(reference.shape)} cannot match"
        )
    if image.numel() == 0:
        return image.clone()

    def is_unclipped(values: Tensor) -> Tensor:
        return (values >= margin) & (values <= 1 - margin)

    # The normal equations square the condition number, which float32 could not bear.
    colors, wanted = (tensor.reshape(-1, image.shape[-1]).double() for tensor in (image, reference))
    is_usable = is_unclipped(colors) & is_unclipped(wanted)
    for _ in range(rounds):
        terms, channels = _monomials(colors), []
        is_fitted = is_usable & is_unclipped(colors) & terms.isfinite().all(dim=1, keepdim=True)
        for channel, rows in enumerate(is_fitted.T):
            known = terms[rows]
            # The pseudo-inverse also copes with too few colours, as in a grey image.
            inverse = torch.linalg.pinv(known.T @ known, rtol=1e-12, hermitian=True)
            weights = inverse @ (known.T @ wanted[rows, channel])
            channels.append(terms @ weights if len(known) else colors[:, channel])
        colors = torch.stack(channels, dim=1).clamp(0, 1)
    return colors.view(image.shape).to(image.dtype)
