"""The cases of `scale.py`. Each module lists its own in `CASES`, by domain."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

HUGE_VOLUME = 1300**3


@dataclass
class Trial:
    """Work whose input is ready."""

    call: Callable[[], Any]
    check: Callable[[Any], str]
    """Raises if the call's result is wrong, and else says how right it is."""
    size: int | None = None
    """The true size, if the wanted one had to be rounded."""


@dataclass
class Case:
    name: str
    unit: str
    usual: int
    prepare: Callable[[str, int], Trial]
    """Takes PyTorch's name for the device, and a size."""
    further: tuple[int, ...] = ()
    """Sizes besides the usual one and ten times that."""


class Wrong(Exception):
    """A result is not what its closed form or invariant says."""


def within(what: str, errors: Any, tolerance: float) -> str:
    """Requires that the largest of some errors is small. A NaN is not."""
    worst = float(torch.as_tensor(errors).abs().max())
    if not worst <= tolerance:
        raise Wrong(f"{what} off by {worst:.3g}, which is over {tolerance:g}")
    return f"{what} within {worst:.2g}" if worst else f"{what} exact"


def uniform(device: str, *shape: int, seed: int = 0) -> torch.Tensor:
    return torch.rand(shape, device=device, generator=torch.Generator(device).manual_seed(seed))


def on_sphere(device: str, count: int) -> torch.Tensor:
    """Points that are spread evenly over the unit sphere, in no order."""
    around, height = (2 * uniform(device, 2, count) - 1).unbind()
    ring = (1 - height * height).sqrt()
    return torch.stack([ring * (torch.pi * around).cos(), ring * (torch.pi * around).sin(), height], dim=1)


def spread(count: int, among: int) -> list[int]:
    """Some indices from the first to the last."""
    return [(among - 1) * nth // (count - 1) for nth in range(count)]


def cube_side(voxels: int) -> int:
    return round(voxels ** (1 / 3))


def frame_size(pixels: int, width: int, height: int) -> tuple[int, int]:
    """The width and height of about so many pixels, in the shape of another frame."""
    zoom = (pixels / width / height) ** 0.5
    return round(zoom * width), round(zoom * height)
