"""Images, fusion, tracking and stereo matching."""

from typing import Any

import torch
from torch import Tensor

from any3d import fusion, image, stereo, tracking
from growth import Case, Trial, Wrong, frame_size, uniform, within


def bumps(x: Tensor, y: Tensor) -> Tensor:
    return 0.1 * (3 * x).sin() * (4 * y).cos()


def pinhole(pixels: int) -> image.Intrinsics:
    width, height = frame_size(pixels, 640, 480)
    return image.Intrinsics(width, height, 0.9 * width, 0.9 * width, (width - 1) / 2, (height - 1) / 2)


def wall(device: str, camera: image.Intrinsics, distance: float, eye: Any = (0, 0, 0)) -> image.Rgbd:
    """What a camera that looks along z sees of a bumpy, patterned wall."""
    across = (torch.arange(camera.width, device=device) - camera.cx) / camera.fx
    down = (torch.arange(camera.height, device=device)[:, None] - camera.cy) / camera.fy
    depth = torch.full((camera.height, camera.width), distance, device=device)
    # The slopes are gentle, so this converges.
    for _ in range(20):
        x, y = eye[0] + depth * across, eye[1] + depth * down
        depth = distance + bumps(x, y) - eye[2]
    grey = 255 * (0.5 + 0.2 * (17 * x).sin() + 0.2 * (13 * y).sin())
    return image.Rgbd(depth, grey.round().byte()[..., None].repeat(1, 1, 3))


def filters(device: str, pixels: int) -> Trial:
    width, height = frame_size(pixels, 1920, 1080)
    x, y = torch.arange(width, device=device), torch.arange(height, device=device)[:, None]
    # A Gaussian removes the checks, and neither filter moves the ramp.
    ramp = (x + 2 * y) / (width + 2 * height)
    checked = image.Image(ramp + 0.01 * (1 - (x + y) % 2 * 2))
    return Trial(
        lambda: checked.filtered("gaussian3").bilateral(3, 0.1, 2.0),
        lambda found: within("a ramp", (found.samples - ramp)[4:-4, 4:-4], 1e-5),
        width * height,
    )


def fused_wall(device: str, pixels: int) -> Trial:
    # The wall recedes as the pixels multiply, so that its voxels do too.
    camera = pinhole(pixels)
    distance = camera.width / 320
    frame = wall(device, camera, distance)

    def fuse() -> Any:
        volume = fusion.TsdfVolume(0.01, 0.04, color="rgb", like=torch.empty(0, device=device))
        volume.integrate(frame, camera)
        return volume.extract_mesh()

    def check(mesh: Any) -> str:
        x, y, z = mesh.vertices.unbind(dim=1)
        a, b, c = mesh.vertices[mesh.faces.long()].unbind(dim=1)
        covered = torch.linalg.cross(b - a, c - a)[:, 2].abs().sum() / 2
        seen = camera.width * camera.height * (distance / camera.fx) ** 2
        heights = within("heights", z - distance - bumps(x, y), 0.003)
        return f"{heights}, {within('area', covered / seen - 1, 0.1 / distance)}"

    return Trial(fuse, check, camera.width * camera.height)


def odometry(device: str, pixels: int) -> Trial:
    camera, eye = pinhole(pixels), (0.008, -0.006, 0.004)
    source, target = wall(device, camera, 2.0, eye), wall(device, camera, 2.0)

    def check(found: tracking.Alignment) -> str:
        if found.status != "tracked":
            raise Wrong(f"the frame is {found.status}")
        return within("shift", found.transform[:3, 3] - eye, 0.5 / camera.fx)

    return Trial(
        lambda: tracking.Odometry().align(source, target, camera), check, camera.width * camera.height
    )


def matching(device: str, pixels: int) -> Trial:
    (width, height), shift = frame_size(pixels, 741, 500), 37
    noise = (255 * uniform(device, height, width + shift)).byte()
    left, right = image.Image(noise[:, :width]), image.Image(noise[:, shift:])

    def check(found: image.Image) -> str:
        is_right = (found.samples[8:-8, shift + 8 : -8] - shift).abs() <= 0.5
        return within("share of wrong pixels", (~is_right).float().mean(), 1e-3)

    return Trial(lambda: stereo.semi_global_matching(left, right, 128), check, width * height)


CASES = {
    "image": [Case("Gaussian and bilateral filters", "pixels", 1920 * 1080, filters)],
    "fusion": [Case("a frame and its mesh", "pixels", 640 * 480, fused_wall)],
    "tracking": [Case("hybrid odometry", "pixels", 640 * 480, odometry)],
    "stereo": [Case("128 disparities", "pixels", 741 * 500, matching)],
}
