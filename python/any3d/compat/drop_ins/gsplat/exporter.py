"""Writes splats in the formats that viewers read."""

from __future__ import annotations

import math
import os
from typing import Literal

import torch
from torch import Tensor

from any3d import _native
from any3d.splat._algebra import require_shape

from . import _ply

_CHUNK_BOUNDS = [
    f"{end}_{name}"
    for names in (("x", "y", "z"), ("scale_x", "scale_y", "scale_z"), ("r", "g", "b"))
    for end in ("min", "max")
    for name in names
]
_PACKED_WORDS = ["packed_position", "packed_rotation", "packed_scale", "packed_color"]
_LARGEST_LOG_SCALE = 20


def export_splats(
    means: Tensor,
    scales: Tensor,
    quats: Tensor,
    opacities: Tensor,
    sh0: Tensor,
    shN: Tensor,
    format: Literal["ply", "splat", "ply_compressed"] = "ply",
    save_to: str | os.PathLike[str] | None = None,
) -> bytes:
    """Gives the bytes of a file of splats. Splats that hold NaN or infinity are left out.

    Args:
        means: (N, 3).
        scales: (N, 3) logarithms.
        quats: (N, 4) as w, x, y, z.
        opacities: (N,) logits.
        sh0: (N, 1, 3) spherical harmonics of degree 0.
        shN: (N, K, 3) those of higher degrees. K may be 0.
        format: "ply" keeps every value. "splat", for antimatter15's viewer, has 32 bytes a splat, no `shN`.
            "ply_compressed", for SuperSplat, is quantised and leaves out opacities up to 1/255.
        save_to: A file to write the bytes to as well.
    """
    if format not in ("ply", "splat", "ply_compressed"):
        raise ValueError(f"`format` must be 'ply', 'splat' or 'ply_compressed', not {format!r}")
    count = means.shape[:1]
    require_shape("means", means, (*count, 3), "N, 3")
    require_shape("scales", scales, (*count, 3), "N, 3")
    require_shape("quats", quats, (*count, 4), "N, 4")
    require_shape("opacities", opacities, count, "N")
    require_shape("sh0", sh0, (*count, 1, 3), "N, 1, 3")
    require_shape("shN", shN, (*count, *shN.shape[1:2], 3), "N, K, 3")
    tables = _ply.finite_rows(means, scales, quats, opacities, sh0[:, 0], _ply.channel_major(shN))
    means, scales, quats, opacities, sh0, shN = (
        table.to(torch.promote_types(table.dtype, torch.float32)) for table in tables
    )
    if format == "splat":
        contents = splat2splat_bytes(means, scales, quats, opacities, sh0)
    elif format == "ply":
        contents = splat2ply_bytes(means, scales, quats, opacities, sh0, shN)
    else:
        contents = splat2ply_bytes_compressed(means, scales, quats, opacities, sh0, shN)
    if save_to:
        _native.write_bytes(save_to, contents)
    return contents


def splat2ply_bytes(
    means: Tensor, scales: Tensor, quats: Tensor, opacities: Tensor, sh0: Tensor, shN: Tensor
) -> bytes:
    """The format "ply", from finite values with `sh0` as (N, 3) and `shN` as (N, 3 * K)."""
    logits = opacities.unsqueeze(1)
    return _ply.float_file(
        {"x y z": means, "f_dc_": sh0, "f_rest_": shN, "opacity": logits, "scale_": scales, "rot_": quats}
    )


def splat2splat_bytes(means: Tensor, scales: Tensor, quats: Tensor, opacities: Tensor, sh0: Tensor) -> bytes:
    """The format "splat", from finite values with `sh0` as (N, 3)."""
    floats = torch.cat([means, scales.exp()], dim=1).detach().float()
    levels = torch.cat(
        [sh2rgb(sh0) * 255, opacities.sigmoid().unsqueeze(1) * 255, _unit(quats) * 128 + 128], 1
    )
    records = torch.cat([floats.view(torch.uint8), levels.clamp(0, 255).to(torch.uint8)], dim=1)
    return _ply.to_bytes(records[_morton_order(means)], "u1")


def splat2ply_bytes_compressed(
    means: Tensor,
    scales: Tensor,
    quats: Tensor,
    opacities: Tensor,
    sh0: Tensor,
    shN: Tensor,
    chunk_max_size: int = 256,
    opacity_threshold: float = 1 / 255,
) -> bytes:
    """The format "ply_compressed", from what `splat2ply_bytes` takes.

    Neighbouring splats form chunks, and each splat's values are shares of its chunk's ranges.
    """
    if chunk_max_size < 1:
        raise ValueError(f"`chunk_max_size` must be at least 1, not {chunk_max_size}")
    visible = (opacities.sigmoid() > opacity_threshold).nonzero()[:, 0]
    order = sort_centers(means[visible], visible)
    place_bounds, places = _within_chunks(means[order], chunk_max_size)
    size_bounds, sizes = _within_chunks(scales[order], chunk_max_size, _LARGEST_LOG_SCALE)
    colour_bounds, colours = _within_chunks(sh2rgb(sh0[order]), chunk_max_size)
    # `sigmoid` rounds differently, which would change a byte of gsplat's now and then.
    alphas = (1 + (-opacities[order, None]).exp()).reciprocal()
    bounds = torch.cat([place_bounds, size_bounds, colour_bounds], dim=1)
    words = [
        _pack(places, (11, 10, 11)),
        pack_rotation(quats[order]),
        _pack(sizes, (11, 10, 11)),
        _pack(torch.cat([colours, alphas], dim=1), (8, 8, 8, 8)),
    ]
    harmonics = ((shN[order] / 8 + 0.5) * 256).clamp(0, 255).to(torch.uint8)
    header = _ply.header(
        ("chunk", len(bounds), "float", _CHUNK_BOUNDS),
        ("vertex", len(order), "uint", _PACKED_WORDS),
        ("sh", len(order), "uchar", [f"f_rest_{index}" for index in range(shN.shape[1])]),
    )
    tables = [(bounds, "<f4"), (torch.stack(words, dim=1), "<u4"), (harmonics, "u1")]
    return b"".join([header, *(_ply.to_bytes(table, dtype) for table, dtype in tables)])


def sh2rgb(sh: Tensor) -> Tensor:
    """The colour that a spherical harmonic of degree 0 stands for."""
    return sh * _ply.SH_CONSTANT + 0.5


def sort_centers(centers: Tensor, indices: Tensor) -> Tensor:
    """Puts `indices`, one for each of the (N, 3) centres, in the order of a Morton curve through those."""
    return indices[_morton_order(centers).to(indices.device)]


def pack_unorm(value: Tensor, bits: int) -> Tensor:
    """Rounds values from 0 to 1 to integers of `bits` bits. NaN gives 0."""
    top = (1 << bits) - 1
    return (value * top + 0.5).clamp(0, top).nan_to_num(0.0).long()


def pack_rotation(q: Tensor) -> Tensor:
    """Packs (N, 4) quaternions into 32 bits: which component is largest, and 10 bits for each other."""
    unit = _unit(q)
    largest = unit.abs().argmax(dim=1, keepdim=True)
    slots = torch.arange(3, device=q.device)
    # The sign that makes the largest positive lets a reader work it out. The others are within sqrt(1/2).
    others = unit.gather(1, slots + (slots >= largest)) * unit.gather(1, largest).sign()
    return largest[:, 0] << 30 | _pack(others * math.sqrt(0.5) + 0.5, (10, 10, 10))


def _unit(quats: Tensor) -> Tensor:
    lengths = torch.linalg.vector_norm(quats, dim=1, keepdim=True)
    return torch.where(lengths > 0, quats / lengths, quats.new_tensor([1, 0, 0, 0]))


def _pack(shares: Tensor, widths: tuple[int, ...]) -> Tensor:
    """One integer for each row, with its first column in the highest bits."""
    word = torch.zeros(len(shares), dtype=torch.int64, device=shares.device)
    for column, bits in zip(shares.unbind(1), widths, strict=True):
        word = word << bits | pack_unorm(column, bits)
    return word


def _within_chunks(values: Tensor, size: int, limit: float = math.inf) -> tuple[Tensor, Tensor]:
    """Each chunk's lowest and highest values, up to `limit`, and where each row lies between them."""
    # Repeating the last row fills the last chunk and leaves its range alone.
    filled = torch.cat([values, values[-1:].repeat(-len(values) % size, 1)])
    chunks = filled.view(len(filled) // size, size, 3)
    low, high = (bound.clamp(-limit, limit) for bound in chunks.aminmax(dim=1, keepdim=True))
    shares = (chunks - low) / (high - low)
    return torch.cat([low, high], dim=2)[:, 0], shares.flatten(0, 1)[: len(values)]


def _morton_order(points: Tensor) -> Tensor:
    if not len(points):
        return torch.zeros(0, dtype=torch.int64, device=points.device)
    low, high = points.detach().aminmax(dim=0)
    # The highest point of each axis wraps around to cell 0, as it does in gsplat's files.
    cells = ((points - low) / (high - low) * 1024).nan_to_num(0.0).long() % 1024
    # Reading binary digits as octal ones puts two zero bits between them.
    spread = torch.tensor([int(f"{cell:b}", 8) for cell in range(1024)], device=points.device)
    x, y, z = spread[cells].unbind(1)
    return (x | y << 1 | z << 2).argsort(stable=True)
