"""The fields of `any3d bench`, for timing other libraries on."""

import numpy as np
import numpy.typing as npt


def field(shape: str, side: int) -> npt.NDArray[np.float32]:
    """`blob` is one bumpy object, and `gyroid` fills the volume with surface."""
    x = np.linspace(-1, 1, side, dtype=np.float32)
    y, z = x[:, None], x[:, None, None]
    if shape == "blob":
        values = 0.7 - np.sqrt(x * x + y * y + z * z) + 0.1 * np.sin(11 * x) * np.sin(13 * y) * np.sin(7 * z)
    else:
        x, y, z = 25 * x, 25 * y, 25 * z
        values = np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)
    return np.ascontiguousarray(values, dtype=np.float32)
