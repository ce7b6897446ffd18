"""Registration of point clouds, with the same results on every device.

Each function takes clouds or (N, 3) arrays, and finds the pose that takes the source onto the target.

>>> import numpy
>>> from any3d import register
>>> x, y = numpy.random.default_rng(0).uniform(0, 2.5, (2, 2500))
>>> hill = numpy.stack([x, y, numpy.sin(2 * x) * numpy.cos(3 * y) / 3], axis=1)
>>> found = register.icp(hill + [0.02, 0, 0], hill, 0.1, method="point_to_plane")
>>> found.status, found.fitness, round(float(found.transform[0, 3]), 4)
('converged', 1.0, -0.02)
"""

from any3d.register._features import Features, fpfh, match_features, shot
from any3d.register._global import align, fast_global, filterreg, ransac
from any3d.register._icp import Scale, evaluate, icp, kabsch
from any3d.register._result import Registration

__all__ = [
    "Features",
    "Registration",
    "Scale",
    "align",
    "evaluate",
    "fast_global",
    "filterreg",
    "fpfh",
    "icp",
    "kabsch",
    "match_features",
    "ransac",
    "shot",
]
