"""Making volumes, and measuring meshes."""

import numpy as np


class Foreign:
    """An array that offers nothing but DLPack."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype("float32")


def distance_from(centre, shape):
    offsets = np.indices(shape) - np.reshape(centre, (3, 1, 1, 1))
    return np.sqrt((offsets**2).sum(axis=0)).astype("float32")


def is_closed(faces):
    """Whether each edge is walked exactly once in each direction."""
    starts, ends = np.asarray(faces, "int64").ravel(), np.roll(np.asarray(faces, "int64"), -1, axis=1).ravel()
    forward, backward = np.sort(starts << 32 | ends), np.sort(ends << 32 | starts)
    return len(forward) > 0 and np.array_equal(forward, backward) and (np.diff(forward) > 0).all()


def enclosed_volume(vertices, faces):
    """Positive if the faces point outward."""
    return np.linalg.det(np.asarray(vertices, "float64")[np.asarray(faces)]).sum() / 6


def assert_same(got, wanted, to_numpy=np.asarray):
    """Checks that two meshes have the same bytes."""
    for part, wanted_part in zip(got, wanted, strict=True):
        np.testing.assert_array_equal(to_numpy(part), wanted_part, strict=True)
