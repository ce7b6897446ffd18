"""The generated inputs that several benchmarks share."""

from typing import Any

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float32]
HILLS_SHIFT = np.array([0.03, -0.02, 0.01])


def field(shape: str, side: int) -> Floats:
    """As in `any3d bench`: `blob` is one bumpy object, and `gyroid` fills the volume with surface."""
    x = np.linspace(-1, 1, side, dtype=np.float32)
    y, z = x[:, None], x[:, None, None]
    if shape == "gyroid":
        return gyroid(25 * x)
    return 0.7 - np.sqrt(x * x + y * y + z * z) + 0.1 * np.sin(11 * x) * np.sin(13 * y) * np.sin(7 * z)


def gyroid(axis: npt.NDArray[Any]) -> npt.NDArray[Any]:
    x, y, z = axis, axis[:, None], axis[:, None, None]
    return np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)


def hills(count: int, seed: int) -> Floats:
    """Points in random order on rolling ground, 10,000 to a square metre, with 1 mm of noise."""
    rng, reach = np.random.default_rng(seed), count**0.5 / 200
    x, y = rng.uniform(-reach, reach, (2, count))
    z = 0.4 * np.sin(1.3 * x) * np.cos(1.7 * y) + rng.normal(0, 0.001, count)
    return np.stack([x, y, z], axis=1).astype("f4")


def moved_hills(count: int) -> Floats:
    """Other points of the same ground, which `HILLS_SHIFT` takes back onto it."""
    return (hills(count, 1) - HILLS_SHIFT).astype("f4")
