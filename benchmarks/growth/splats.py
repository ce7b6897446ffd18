"""Rendering and training Gaussian splats."""

import json
import math
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

import any3d
from any3d import cloud, image, splat
from growth import Case, Trial, Wrong, uniform, within

WIDTH, HEIGHT = 1920, 1080
PHOTO_WIDTH, PHOTO_HEIGHT, PHOTOS, STEPS = 989, 742, 9, 300
CONSTANT_HARMONIC = 0.28209479


def mist(device: str, count: int) -> Trial:
    """Like splats at random places, behind which the mean transmittance has a closed form."""
    # The lens is long, so that each splat is round and has a deviation of one pixel.
    focal, margin, opacity, color = 1e5, 8, 0.03, 0.8
    x, y, depth = uniform(device, 3, count).unbind()
    sides, depth = (WIDTH + 2 * margin, HEIGHT + 2 * margin), 1 + depth
    means = torch.stack(
        [(x - 0.5) * sides[0] / focal, (y - 0.5) * sides[1] / focal, torch.ones_like(x)], dim=1
    )
    harmonics = torch.zeros(count, 16, 3, device=device)
    harmonics[:, 0] = (color - 0.5) / CONSTANT_HARMONIC
    splats = [
        means * depth[:, None],
        uniform(device, count, 4, seed=1) + 0.1,
        (depth / focal)[:, None].repeat(1, 3),
        torch.full_like(depth, opacity),
        harmonics,
    ]
    view = torch.eye(4, device=device)[None]
    lens = torch.tensor([[[focal, 0, WIDTH / 2], [0, focal, HEIGHT / 2], [0, 0, 1]]], device=device)
    for values in splats:
        values.requires_grad_()

    def step() -> Any:
        colors, alphas, _ = splat.rasterization(*splats, view, lens, WIDTH, HEIGHT, sh_degree=3, packed=False)
        return colors.detach(), alphas.detach(), torch.autograd.grad(colors.sum(), splats)

    def check(found: Any) -> str:
        colors, alphas, gradients = found
        # The blur adds 0.3 to the variance, and what is fainter than 1/255 is cut off.
        weight = 2 * math.pi * 1.3 * (opacity - 1 / 255)
        exact = -math.expm1(-weight * count / math.prod(sides))
        pulled = gradients[-1][:, 0, 0].double().sum() / CONSTANT_HARMONIC
        return ", ".join(
            [
                within("mean opacity", alphas.mean() / exact - 1, 0.002 + 1 / count**0.5),
                within("colours", colors - color * alphas, 1e-4),
                within("their gradients' sum", pulled / alphas.double().sum() - 1, 1e-4),
            ]
        )

    return Trial(step, check)


def write_capture(folder: Path, count: int) -> float:
    """Photos of a patterned floor, and grey points on it. Gives the PSNR of a grey picture."""
    across = (np.arange(PHOTO_WIDTH) + 0.5 - PHOTO_WIDTH / 2) / PHOTO_WIDTH
    up = (PHOTO_HEIGHT / 2 - 0.5 - np.arange(PHOTO_HEIGHT)[:, None]) / PHOTO_WIDTH
    frames, contrast = [], 0.1
    for number in range(PHOTOS):
        pose = np.eye(4)
        pose[:3, 3] = 0.05 * math.cos(number), 0.05 * math.sin(number), 1
        grey = 0.5 + contrast * np.sin(20 * (across + pose[0, 3]) + 15 * (up + pose[1, 3]))
        photo = np.rint(255 * grey).astype("u1")[..., None].repeat(3, axis=2)
        image.write(folder / f"{number}.png", image.Image(photo, device="cpu"))
        frames.append({"file_path": f"{number}.png", "transform_matrix": pose.tolist()})
    points = (uniform("cpu", count, 3).numpy() - 0.5) * np.array([1.2, 0.95, 0.002], "f4")
    cloud.write(folder / "points.ply", cloud.PointCloud(points, device="cpu").painted((0.5, 0.5, 0.5)))
    capture = {"fl_x": PHOTO_WIDTH, "ply_file_path": "points.ply", "frames": frames}
    (folder / "transforms.json").write_text(json.dumps(capture))
    return -10 * math.log10(contrast**2 / 2)


def training(device: str, count: int) -> Trial:
    # The folder goes when the call that holds it does.
    folder = tempfile.TemporaryDirectory()
    grey_psnr = write_capture(Path(folder.name), count)

    def check(found: any3d.TrainingResult) -> str:
        if not found.psnr > grey_psnr + 3:
            raise Wrong(f"{found.psnr:.1f} dB is not 3 above the {grey_psnr:.1f} of a grey picture")
        kept = within("count", len(found.splats) - count, 0)
        step_ms = 1e3 * found.train_seconds / STEPS
        return f"{kept}, {found.psnr:.1f} dB held out where grey has {grey_psnr:.1f}, {step_ms:.1f} ms a step"

    return Trial(lambda: any3d.train_splats(folder.name, steps=STEPS, max_splats=count), check)


CASES = {
    "splat": [Case("1080p, with backward", "splats", 1_000_000, mist)],
    "train": [Case(f"load, and {STEPS} steps", "splats", 1_000_000, training)],
}
