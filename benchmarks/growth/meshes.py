"""Meshes and rays, on a torus whose tube has half of its radius."""

import math
from typing import Any

import torch
from torch import Tensor

from any3d.mesh import TriangleMesh, shapes
from any3d.ray import Bvh
from growth import Case, Trial, uniform, within


def torus(device: str, triangles: int) -> tuple[TriangleMesh, int, float]:
    """With its number of faces, and a bound on how far they stray from the true torus."""
    steps = round((triangles / 4) ** 0.5)
    mesh = shapes.torus(1.0, 0.5, 2 * steps, steps).to(like=torch.empty(0, device=device))
    return mesh, 4 * steps**2, (2 * math.pi / steps) ** 2 / 4


def from_spine(points: Tensor) -> Tensor:
    """The way to each point from the circle in the middle of the tube."""
    return points - torch.nn.functional.normalize(points * points.new_tensor([1, 1, 0]))


def measures(device: str, triangles: int) -> Trial:
    mesh, count, sag = torus(device, triangles)

    def check(found: Any) -> str:
        shaded, edges, area, volume = found
        errors = shaded.normals - 2 * from_spine(mesh.vertices)
        ratios = torch.tensor([area / (2 * math.pi**2), volume / (math.pi**2 / 2)], dtype=torch.float64)
        return ", ".join(
            [
                within("Euler number", len(errors) - len(edges) + count, 0),
                within("normals", errors, 1e-3 + sag),
                within("area and volume", ratios - 1, 1e-5 + 2 * sag),
            ]
        )

    return Trial(
        lambda: (mesh.with_computed_normals(), mesh.edges(), mesh.area(), mesh.volume()), check, count
    )


def welding(device: str, triangles: int) -> Trial:
    mesh, count, _ = torus(device, triangles)
    corners = mesh.vertices[mesh.faces.long()]
    soup = TriangleMesh(corners.view(-1, 3), torch.arange(3 * count, device=device).view(-1, 3))

    def check(welded: TriangleMesh) -> str:
        vertices = welded.vertices
        faces = within("corners", vertices[welded.faces.long()] - corners, 0)
        return f"{within('vertex count', len(vertices) - count // 2, 0)}, {faces}"

    return Trial(soup.without_duplicated_vertices, check, count)


def tracing(device: str, triangles: int) -> Trial:
    mesh, count, sag = torus(device, triangles)
    around, across = (2 * math.pi * uniform(device, 2, count // 2)).unbind()
    origins = torch.stack([around.cos(), around.sin(), torch.zeros_like(around)], dim=1)
    directions = origins * across.cos()[:, None]
    directions[:, 2] = across.sin()
    return Trial(
        lambda: Bvh(mesh).intersect(origins, directions),
        lambda hits: within("each distance", hits.distance - 0.5, 1e-5 + sag),
        count,
    )


CASES = {
    "mesh": [
        Case("normals, edges and measures", "triangles", 2_000_000, measures),
        Case("welding", "triangles", 2_000_000, welding),
    ],
    "ray": [Case("a tree, and half as many rays", "triangles", 2_000_000, tracing)],
}
