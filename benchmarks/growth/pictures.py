"""The path tracer and the viewer."""

import math
from typing import Any

import numpy as np
import torch

import any3d
from any3d.cloud import PointCloud
from any3d.mesh import TriangleMesh, shapes
from any3d.render import Camera, Field, Frame, Geometry, Light, Material, Scene, Surface, Volume
from growth import HUGE_VOLUME, Case, Trial, cube_side, frame_size, on_sphere, within

WIDTH, HEIGHT, SAMPLES = 1920, 1080, 16


def globe(device: str, triangles: int) -> tuple[TriangleMesh, int]:
    """The unit sphere, and its number of faces."""
    steps = round((triangles / 4) ** 0.5)
    return shapes.sphere(1.0, steps).to(like=torch.empty(0, device=device)), 4 * steps * (steps - 1)


def furnace(mesh: TriangleMesh, triangles: int, size: tuple[int, int]) -> Trial:
    """A convex body under an even light shows its albedo."""
    camera, view = Camera.orthographic((0, 3, 0), up=(0, 0, 1), height=2.5), 2.5**2 * size[0] / size[1]

    def render() -> Frame:
        scene = Scene([Surface(Geometry.mesh(mesh), Material.matte(0.5))], [Light.ambient(1.0)])
        return scene.render(camera, size, SAMPLES)

    def check(frame: Frame) -> str:
        red, _, _, covered = torch.as_tensor(frame.color).double().mean(dim=(0, 1))
        outline = within("outline's area", covered * view / math.pi - 1, 1e-3 + 10 / triangles)
        return f"{outline}, {within('albedo', red / covered - 0.5, 2e-3)}"

    return Trial(render, check)


def many_triangles(device: str, triangles: int) -> Trial:
    mesh, count = globe(device, triangles)
    trial = furnace(mesh, count, (WIDTH, HEIGHT))
    return Trial(trial.call, trial.check, count)


def many_pixels(device: str, pixels: int) -> Trial:
    size = frame_size(pixels, 1920, 1080)
    trial = furnace(*globe(device, 40_000), size)
    return Trial(trial.call, trial.check, math.prod(size))


def fog(device: str, voxels: int) -> Trial:
    """A unit cube whose extinction is x + y + z, so that a ray along z meets x + y + 1/2."""
    side, pixels = cube_side(voxels), HEIGHT // 8 * 8
    axis = torch.linspace(0, 1, side, device=device)
    values = axis[:, None, None] + (axis[:, None] + axis)
    camera = Camera.orthographic((0.5, 0.5, 3), (0.5, 0.5, 0), height=1.0)

    def render() -> Frame:
        volume = Volume(Field.regular(values, spacing=1 / (side - 1)), 1.0, (0, 3), range=(0, 3), albedo=0)
        return Scene([volume], [Light.ambient(1.0)]).render(camera, (pixels, pixels), SAMPLES)

    def check(frame: Frame) -> str:
        x = (torch.arange(pixels, device=device) + 0.5) / pixels
        errors = torch.as_tensor(frame.color, device=device)[..., 3] + torch.expm1(x[:, None] - x - 1.5)
        patches = errors.view(8, pixels // 8, 8, pixels // 8).mean(dim=(1, 3))
        # Five deviations of a patch's mean of collisions.
        return within("opacity of 64 patches", patches, 5 * 0.5 / (pixels / 8 * SAMPLES**0.5))

    return Trial(render, check, side**3)


def viewed(ball: Any, size: int, holes: float = 0.0) -> Trial:
    """The depths of a picture of the unit sphere must lie on it, but for a share of holes."""

    def capture() -> Any:
        viewer = any3d.Viewer()
        viewer.add(ball)
        viewer.set_camera((0, 0, 4), (0, 0, 0), (0, 1, 0), 40)
        return viewer.capture((WIDTH, HEIGHT), samples=1)

    def check(found: Any) -> str:
        lens, (rows, columns) = found.intrinsics, np.indices(found.depth.shape)
        slopes = ((columns - lens.cx) / lens.fx) ** 2 + ((rows - lens.cy) / lens.fy) ** 2
        # The outline has a squared slope of 1/15.
        inner, beyond = slopes < 0.04, slopes > 0.08
        exact = (4 - np.sqrt(1 - 15 * slopes[inner])) / (1 + slopes[inner])
        wrong = np.mean(~(np.abs(found.depth[inner] - exact) < 0.02))
        depths = within("share of wrong depths", wrong, 0.01 + holes)
        return f"{depths}, {within('void', found.depth[beyond], 0)}"

    return Trial(capture, check, size)


def viewed_cloud(device: str, count: int) -> Trial:
    # A point covers two pixels a side or more, and is no nearer than 3.
    side = 2 * 3 * 2 * math.tan(math.radians(20)) / HEIGHT
    return viewed(PointCloud(on_sphere(device, count)), count, math.exp(-count * side**2 / (4 * math.pi)))


CASES = {
    "render": [
        Case("a tree and a 1080p frame", "triangles", 2_000_000, many_triangles),
        Case(f"a frame of {SAMPLES} samples", "pixels", 1920 * 1080, many_pixels),
        Case("a volume and a frame", "voxels", 256**3, fog, (HUGE_VOLUME,)),
    ],
    "viewer": [
        Case("a mesh, added and drawn", "triangles", 2_000_000, lambda *given: viewed(*globe(*given))),
        Case("a cloud, added and drawn", "points", 10_000_000, viewed_cloud),
    ],
}
