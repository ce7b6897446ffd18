"""Point clouds and their registration, on rolling ground of one density."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import torch
from torch import Tensor

from any3d import cloud, register
from growth import Case, Trial, spread, within
from inputs import HILLS_SHIFT, hills, moved_hills

RADIUS, PROBES = 0.02, 100
# Rounding decides for a neighbour that lies between these.
SURELY_NEAR, PERHAPS_NEAR = RADIUS * (1 - 1e-5), RADIUS * (1 + 1e-5)


@cache
def ground(device: str, count: int) -> tuple[Tensor, cloud.PointCloud]:
    points = torch.tensor(hills(count, 0), device=device)
    return points, cloud.PointCloud(points)


def brute_force(points: Tensor) -> Iterator[tuple[int, Tensor]]:
    """Some points' numbers, each with its distance to all."""
    return ((at, (points - points[at]).norm(dim=1)) for at in spread(PROBES, len(points)))


def search(device: str, count: int) -> Trial:
    points, scan = ground(device, count)

    def check(found: Any) -> str:
        errors = [
            found.squared_distances[at].sqrt() - distances.topk(8, largest=False).values
            for at, distances in brute_force(points)
        ]
        return within(f"{PROBES} by brute force", torch.cat(errors), 1e-6)

    return Trial(lambda: cloud.Index(scan).nearest(points, 8), check)


def voxels(device: str, count: int) -> Trial:
    points, scan = ground(device, count)

    def check(sparse: cloud.PointCloud) -> str:
        x, y, z = ((points.double() - points.amin(dim=0)) / RADIUS + 0.5).long().unbind(dim=1)
        cells = len((x << 40 | y << 20 | z).unique())
        return within("share of the occupied cells", len(sparse) / cells - 1, 1e-4)

    return Trial(lambda: scan.voxel_down_sample(RADIUS), check)


def normals(device: str, count: int) -> Trial:
    points, scan = ground(device, count)

    def check(found: cloud.PointCloud) -> str:
        x, y = 1.3 * points[:, 0], 1.7 * points[:, 1]
        exact = torch.stack([-0.52 * x.cos() * y.cos(), 0.68 * x.sin() * y.sin(), torch.ones_like(x)], dim=1)
        errors = (found.normals - torch.nn.functional.normalize(exact)).norm(dim=1)
        return f"{within('mean angle', errors.mean(), 0.03)}, {within('worst', errors, 0.3)}"

    return Trial(scan.with_estimated_normals, check)


def statistical_filter(device: str, count: int) -> Trial:
    points, strays = ground(device, count)[0].clone(), spread(max(count // 10_000, 2), count)
    points[strays, 2] += 0.3
    scan = cloud.PointCloud(points)

    def check(kept: Any) -> str:
        planted = within("planted strays", kept.mask[strays].sum(), 0)
        return f"{planted}, {within('share dropped', 1 - len(kept) / count, 0.05)}"

    return Trial(lambda: scan.statistical_inliers(20, 2.0), check)


def radius_filter(device: str, count: int) -> Trial:
    points, scan = ground(device, count)

    def check(kept: Any) -> str:
        mask = kept.mask
        wrong = sum(
            bool((distances < PERHAPS_NEAR).sum() <= 10 if mask[at] else (distances < SURELY_NEAR).sum() > 10)
            for at, distances in brute_force(points)
        )
        return within(f"{PROBES} by brute force", wrong, 0)

    return Trial(lambda: scan.radius_inliers(10, RADIUS), check)


def clusters(device: str, count: int) -> Trial:
    points, scan = ground(device, count)

    def check(labels: Tensor) -> str:
        def is_core(at: Tensor, among: Tensor, radius: float) -> Tensor:
            return ((points[at][:, None] - points[among]).norm(dim=2) < radius).sum(dim=1) >= 10

        wrong = 0
        for at, distances in brute_force(points):
            around = (distances < 3 * RADIUS).nonzero()[:, 0]
            near, perhaps = (around[distances[around] < radius] for radius in (SURELY_NEAR, PERHAPS_NEAR))
            cores = near[is_core(near, around, SURELY_NEAR)]
            is_noise = bool(labels[at] < 0)
            wrong += len(cores) > 0 if is_noise else not is_core(perhaps, around, PERHAPS_NEAR).any()
            wrong += len(near) >= 10 and bool((labels[cores] != labels[at]).any())
        return within(f"{PROBES} neighbourhoods by brute force", wrong, 0)

    return Trial(lambda: scan.dbscan(RADIUS, 10), check)


def icp(device: str, count: int) -> Trial:
    target = ground(device, count)[1].with_estimated_normals()
    source = cloud.PointCloud(torch.tensor(moved_hills(count), device=device))
    return Trial(
        lambda: register.icp(source, target, 0.1, method="point_to_plane", fitness_change=0, rmse_change=0),
        # The noise of 1 mm averages out with the square root of the count.
        lambda found: within("shift", found.transform[:3, 3] - HILLS_SHIFT, 0.1 / count**0.5),
    )


CASES = {
    "cloud": [
        Case("8 nearest of each", "points", 1_000_000, search),
        Case("voxels", "points", 1_000_000, voxels),
        Case("normals", "points", 1_000_000, normals),
        Case("statistical filter", "points", 1_000_000, statistical_filter),
        Case("radius filter", "points", 1_000_000, radius_filter),
        Case("DBSCAN", "points", 1_000_000, clusters),
    ],
    "register": [Case("30 rounds of ICP", "points", 1_000_000, icp)],
}
