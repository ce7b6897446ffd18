"""Stores splats as PNG images and a codebook, in gsplat's layout."""

from __future__ import annotations

import io
import json
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any
from zipfile import BadZipFile

import numpy as np
import torch
from torch import Tensor

from any3d import _native

from .._ply import finite_rows
from ..utils import inverse_log_transform, log_transform
from ._kmeans import kmeans
from ._optional import require
from .sort import sort_splats

# The images of each parameter, by the ends of their names. Each holds a byte of every value, lowest first.
_IMAGES = {"means": ("_l", "_u"), "scales": ("",), "quats": ("",), "opacities": ("",), "sh0": ("",)}
_CODEBOOK_ENTRIES = 2**16
_CODEBOOK_BITS = 6


@dataclass
class PngCompression:
    """Quantises splats, as they are trained (logarithms and logits), into a folder. It needs imageio.

    "means" get 16 bits, and "scales", "quats", "opacities" and "sh0" get 8. "shN" is clustered, and anything
    else is stored exactly. The images are square, so the faintest splats beyond a square number are left out.

    Args:
        use_sort: Arranges the splats so that the images are smaller. It needs the package PLAS.
        verbose: Prints the progress of sorting and clustering.
    """

    use_sort: bool = True
    verbose: bool = True

    @torch.no_grad()
    def compress(
        self, compress_dir: str | os.PathLike[str], splats: Mapping[str, Tensor] | torch.nn.ParameterDict
    ) -> None:
        """Writes the folder, without the splats that hold NaN or infinity. `splats` stays as it is."""
        if missing := [name for name in ("means", "quats", "opacities") if name not in splats]:
            raise ValueError(f"`splats` lacks {missing}")
        given = len(splats["means"])
        if uneven := [name for name, rows in splats.items() if rows.shape[:1] != (given,)]:
            raise ValueError(f"{uneven} must have a row for each of the {given} splats")
        _imageio()  # Fails before the slow steps.
        kept = dict(zip(splats.keys(), finite_rows(*splats.values()), strict=True))
        kept["means"] = log_transform(kept["means"])
        kept["quats"] = torch.nn.functional.normalize(kept["quats"], dim=-1)
        side = math.isqrt(len(kept["means"]))
        if side * side < given:
            strongest = kept["opacities"].flatten().argsort(descending=True, stable=True)[: side * side]
            kept = {name: rows[strongest] for name, rows in kept.items()}
            print(f"Leaving out {given - side * side} of {given} splats, to fill images of {side} by {side}.")
        if self.use_sort and side > 1:
            kept = sort_splats(kept, self.verbose)

        folder = Path(compress_dir)
        folder.mkdir(parents=True, exist_ok=True)
        # An interrupted run must not leave the old index beside some new files.
        (folder / "meta.json").unlink(missing_ok=True)
        index = {name: self._write(folder, name, rows, side) for name, rows in kept.items()}
        _native.write_bytes(folder / "meta.json", json.dumps(index).encode())

    def decompress(self, compress_dir: str | os.PathLike[str]) -> dict[str, Tensor]:
        """Reads a folder that this class or gsplat's wrote. The tensors are on the CPU."""
        folder = Path(compress_dir)
        try:
            splats = {
                name: _read(folder, name, entry).reshape(entry["shape"]).to(getattr(torch, entry["dtype"]))
                for name, entry in json.loads((folder / "meta.json").read_bytes()).items()
            }
            splats["means"] = inverse_log_transform(splats["means"])
        except (AttributeError, LookupError, RuntimeError, TypeError, ValueError, BadZipFile) as error:
            raise ValueError(
                f"{folder}: the files are damaged, or do not suit meta.json: {error!r}"
            ) from error
        return splats

    def _write(self, folder: Path, name: str, rows: Tensor, side: int) -> dict[str, Any]:
        """Stores one parameter, and gives its entry for meta.json."""
        entry: dict[str, Any] = {"shape": list(rows.shape), "dtype": str(rows.dtype).removeprefix("torch.")}
        if name != "shN" and name not in _IMAGES:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            _write_arrays(folder / f"{name}.npz", arr=rows.cpu().numpy())
            return entry
        if not rows.numel():
            return entry
        table = rows.reshape(len(rows), -1).to(torch.promote_types(rows.dtype, torch.float32))
        if name == "shN":
            centres, labels = kmeans(table, _CODEBOOK_ENTRIES, self.verbose)
            low, high = centres.aminmax()
            _write_arrays(
                folder / f"{name}.npz",
                centroids=_quantised(centres, low, high, _CODEBOOK_BITS).to(torch.uint8).numpy(),
                labels=labels.cpu().numpy().astype(np.uint16),
            )
            return {**entry, "mins": low.item(), "maxs": high.item(), "quantization": _CODEBOOK_BITS}
        low, high = table.aminmax(dim=0)
        levels = _quantised(table, low, high, 8 * len(_IMAGES[name])).view(side, side, -1).squeeze(2)
        for byte, ending in enumerate(_IMAGES[name]):
            pixels = (levels >> 8 * byte & 255).to(torch.uint8)
            image = _imageio().imwrite("<bytes>", pixels.numpy(), format="png")
            _native.write_bytes(folder / f"{name}{ending}.png", image)
        return {**entry, "mins": low.tolist(), "maxs": high.tolist()}


def _write_arrays(path: Path, **arrays: Any) -> None:
    archive = io.BytesIO()
    np.savez_compressed(archive, **arrays)
    _native.write_bytes(path, archive.getvalue())


def _read(folder: Path, name: str, entry: dict[str, Any]) -> Tensor:
    if 0 in entry["shape"]:
        return torch.zeros(entry["shape"])
    if name in _IMAGES:
        planes = (_imageio().imread(folder / f"{name}{ending}.png") for ending in _IMAGES[name])
        levels = sum(np.asarray(plane, np.int64) << 8 * byte for byte, plane in enumerate(planes))
        return _restored(torch.as_tensor(levels), entry, 8 * len(_IMAGES[name]))
    with np.load(folder / f"{name}.npz") as arrays:
        if name != "shN":
            return torch.from_numpy(arrays["arr"])
        if entry["quantization"] not in range(1, 33):
            raise ValueError("`quantization` must be from 1 to 32 bits")
        centres = _restored(torch.from_numpy(arrays["centroids"]), entry, entry["quantization"])
        return centres[torch.from_numpy(arrays["labels"].astype(np.int64))]


def _imageio() -> ModuleType:
    return require("imageio.v2", "pip install imageio")


def _quantised(values: Tensor, low: Tensor, high: Tensor, bits: int) -> Tensor:
    shares = ((values - low) / (high - low)).nan_to_num(0.0)
    return (shares * ((1 << bits) - 1)).round().int().cpu()


def _restored(levels: Tensor, entry: dict[str, Any], bits: int) -> Tensor:
    low, high = torch.tensor(entry["mins"]), torch.tensor(entry["maxs"])
    return levels.double() / ((1 << bits) - 1) * (high - low) + low
