"""Surfaces, voxels and roadmaps."""

import math
from typing import Any

import torch

import any3d
from any3d import cloud, robot, voxel
from growth import HUGE_VOLUME, Case, Trial, cube_side, on_sphere, uniform, within


def ball(device: str, voxels: int) -> Trial:
    side = cube_side(voxels)
    # At 1300³, the ball reaches past the voxel 2^31.
    middle, radius = (side - 1) / 2, side / 2 - 2.25
    squares = (torch.arange(side, device=device) - middle).square()
    distances = (squares[:, None, None] + (squares[:, None] + squares)).sqrt_()

    def check(mesh: Any) -> str:
        points = mesh.vertices.double() - middle
        a, b, c = points[mesh.faces.long()].unbind(dim=1)
        volume = (a * torch.linalg.cross(b, c)).sum() / 6
        return ", ".join(
            [
                within("Euler number", len(points) - len(mesh.faces) / 2 - 2, 0),
                within("radius", points.norm(dim=1) - radius, 0.001 + 0.2 / radius),
                within("volume", volume / (4 / 3 * math.pi * radius**3) - 1, 1 / radius**2),
            ]
        )

    return Trial(lambda: any3d.marching_cubes(distances, radius, inside="below"), check, side**3)


def sampling(device: str, voxels: int) -> Trial:
    side = cube_side(voxels)
    axis = torch.arange(side, device=device, dtype=torch.float32)
    ramp = 3 * axis[:, None, None] + (2 * axis[:, None] + axis)
    points = uniform(device, max(side**3 // 128, 1), 3) * (side - 1)
    exact = 3 * points[:, 0] + 2 * points[:, 1] + points[:, 2]
    return Trial(
        lambda: any3d.sample_grid(ramp, points), lambda found: within("a ramp", found - exact, 0.01), side**3
    )


def distance_field(device: str, voxels: int) -> Trial:
    side = cube_side(voxels)
    sites, cells = (
        (uniform(device, count, 3, seed=count) * side).long().clamp(max=side - 1) for count in (1000, 5000)
    )
    mask = torch.zeros((side,) * 3, dtype=torch.bool, device=device)
    mask[sites.unbind(dim=1)] = True

    def check(field: voxel.DistanceField) -> str:
        nearest = (cells[:, None] - sites).square().sum(dim=2).amin(dim=1)
        return within("5,000 by brute force", field.squared_distances[cells.unbind(dim=1)] - nearest, 0)

    return Trial(lambda: voxel.DistanceField(mask), check, side**3)


def occupancy(device: str, rays: int) -> Trial:
    points = 6 * on_sphere(device, rays)
    scan = cloud.PointCloud(points)

    def insert() -> voxel.OccupancyGrid:
        grid = voxel.OccupancyGrid(voxel.Region.centered(256, 0.05), like=points)
        grid.insert(scan, (0, 0, 0))
        return grid

    def check(grid: voxel.OccupancyGrid) -> str:
        ends = (grid.states_at(points) != int(voxel.State.OCCUPIED)).sum()
        beyond = (grid.states_at(1.05 * points) != int(voxel.State.UNKNOWN)).sum()
        # Rounding can put a point of a ray into a voxel that the ray only grazes.
        ways = (grid.states_at(points / 2) != int(voxel.State.FREE)).sum() / rays
        return f"{within('ends and what is beyond', ends + beyond, 0)}, {within('free share', ways, 1e-4)}"

    return Trial(insert, check)


def roadmap(device: str, nodes: int) -> Trial:
    side = cube_side(nodes)
    box = cloud.Box((0, 0, 0), (side - 1,) * 3)
    graph = robot.Graph.lattice(box, (side,) * 3, like=torch.empty(0, device=device))

    def check(paths: Any) -> str:
        least, middle, most = graph.nodes.points.sort(dim=1).values.unbind(dim=1)
        exact = 3**0.5 * least + 2**0.5 * (middle - least) + most - middle
        return within("all distances", paths.distances - exact, 1e-3)

    return Trial(lambda: graph.shortest_paths(0), check, side**3)


CASES = {
    "surface": [
        Case("marching cubes", "voxels", 512**3, ball, (HUGE_VOLUME,)),
        Case("a sample for 128 voxels", "voxels", 512**3, sampling, (HUGE_VOLUME,)),
    ],
    "voxel": [
        Case("distance field", "voxels", 256**3, distance_field),
        Case("occupancy in 256³", "rays", 1_000_000, occupancy),
    ],
    "robot": [Case("shortest paths", "nodes", 64**3, roadmap)],
}
