"""What the writers of splat files share."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor

# The spherical harmonic of degree 0.
SH_CONSTANT = 0.28209479177387814


def header(*elements: tuple[str, int, str, Sequence[str]]) -> bytes:
    """A binary PLY's header, for elements given as their name, count, properties' type and properties."""
    lines = ["ply", "format binary_little_endian 1.0"]
    for element, count, kind, names in elements:
        lines += [f"element {element} {count}", *(f"property {kind} {name}" for name in names)]
    return "\n".join([*lines, "end_header", ""]).encode()


def to_bytes(table: Tensor, dtype: str) -> bytes:
    """The table's rows, in a NumPy type such as "<f4"."""
    return table.detach().cpu().numpy().astype(dtype, copy=False).tobytes()


def float_file(columns: dict[str, Tensor]) -> bytes:
    """A PLY of vertices. A key that ends in "_" has its (N, K) columns numbered; others list their names."""
    names: list[str] = []
    for key, table in columns.items():
        names += [f"{key}{index}" for index in range(table.shape[1])] if key.endswith("_") else key.split()
    rows = torch.cat([table.detach().float() for table in columns.values()], dim=1)
    return header(("vertex", len(rows), "float", names)) + to_bytes(rows, "<f4")


def channel_major(coefficients: Tensor) -> Tensor:
    """Turns (N, K, 3) into (N, 3 * K), with all the reds first."""
    return coefficients.mT.flatten(1)


def finite_rows(*tables: Tensor) -> list[Tensor]:
    """Leaves out of all tables the rows that hold NaN or infinity in any."""
    finite = torch.stack([table.unsqueeze(-1).flatten(1).isfinite().all(1) for table in tables]).all(0)
    if finite.all():
        return [table.detach() for table in tables]
    return [table.detach()[finite] for table in tables]
