"""Rendering and training Gaussian splats."""

import importlib
import statistics
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest import mock

from harness import Absent, torch_device
from speed.bench import Bench, Limit, Peer, Row, installed, matches, require

METHODS = {
    "3DGS": ("rasterization", {"packed": False}),
    "3DGS, packed": ("rasterization", {"packed": True}),
    "2DGS": ("rasterization_2dgs", {"packed": False}),
    "3DGUT": ("rasterization", {"packed": False, "with_ut": True, "with_eval3d": True}),
}
TRAINED = ("means", "quats", "scales", "opacities", "colors")
WIDTH, HEIGHT = 1920, 1080
GEOMETRY_BYTES, HARMONICS_BYTES = 44, 192
# The capture's points, from which MCMC adds 5% every 100 steps after the first 500.
FIRST_SPLATS = 25_784


def garden(bench: Bench, copies: int) -> dict[str, Any]:
    """The scene on which gsplat's times were recorded."""
    import torch

    bench.path("data/splat/garden.npz")
    sys.path.append(str(bench.path("bench/workloads.py").parent))
    make, here = torch.tensor, torch_device(bench.device)
    # The script asks for "cuda", whatever the device.
    with mock.patch("torch.tensor", lambda values, dtype, device: make(values, dtype=dtype, device=here)):
        scene = importlib.import_module("workloads").garden(copies)
    return {name: values.requires_grad_(name in TRAINED) for name, values in scene.items()}


def method_rows(bench: Bench, method: str, scene: dict[str, Any]) -> Iterator[Row]:
    import torch

    from any3d import splat

    function, options = METHODS[method]
    gsplat = None if bench.on_cpu else installed("gsplat")
    weights = torch.rand(1, HEIGHT, WIDTH, 3, device=scene["means"].device)
    trained = [scene[name] for name in TRAINED]

    def forward(library: Any) -> Any:
        return getattr(library, function)(**scene, width=WIDTH, height=HEIGHT, sh_degree=3, **options)

    def both(library: Any) -> Any:
        return torch.autograd.grad(forward(library)[0], trained, weights)

    def row(passes: str, call: Any, moved: int, basis: str) -> Row:
        peers = {} if bench.on_cpu else {"gsplat": gsplat and partial(call, gsplat)}
        work = f"{method}: {count:,} splats, {passes}"
        return bench.row(work, partial(call, splat), peers, limit=bench.moving(moved, basis))

    with torch.no_grad():
        count, seen = len(scene["means"]), int((forward(splat)[-1]["radii"] > 0).all(dim=-1).sum())
        moved = GEOMETRY_BYTES * count + HARMONICS_BYTES * seen + 16 * WIDTH * HEIGHT
        first = row("forward", forward, moved, "all shapes and the seen colours read, the image written")
    yield first
    moved += weights.nbytes + (GEOMETRY_BYTES + HARMONICS_BYTES) * count
    second = row("with backward", both, moved, "that, the image's gradient read, all gradients written")
    if not bench.on_cpu:
        held = torch.cuda.memory_allocated()
        torch.cuda.reset_peak_memory_stats()
        both(splat)
        second.result = f"{(torch.cuda.max_memory_allocated() - held) / 2**20:.0f} MiB"
    yield second


def rendering(bench: Bench) -> Iterator[Row]:
    torch_device(bench.device)
    for copies in (1,) if bench.on_cpu else (1, 3, 7):
        scene = garden(bench, copies)
        for method in ("3DGS",) if bench.on_cpu else METHODS:
            yield from method_rows(bench, method, scene)


def run_recipe(bench: Bench, strategy: str, steps: int, *launcher: str) -> tuple[float, str]:
    """The milliseconds of gsplat's recipe, and what it reached."""
    output = bench.python(*launcher, bench.script("train.py"), strategy, steps)
    seconds, splats, psnr = matches(r"([\d.]+) s +(\d+) gaussians +held-out PSNR (\S+)", output)[0]
    return float(seconds) * 1e3, f"{int(splats):,} splats, {psnr} dB"


def recipe_peers(bench: Bench, strategy: str, steps: int) -> list[Peer]:
    if bench.on_cpu:
        return []
    if not all(map(find_spec, ("gsplat", "fused_ssim", "PIL", "scipy"))):
        return [Peer("gsplat")]
    return [Peer("gsplat", run_recipe(bench, strategy, steps)[0])]


def adam_limit(bench: Bench, steps: int, last: int) -> Limit | None:
    """A step reads and writes each value and its two moments. Harmonics gain a degree every 1,000 steps."""
    moved = sum(
        min(FIRST_SPLATS * 1.05 ** max(step // 100 - 5, 0), last)
        * (GEOMETRY_BYTES + 12 * min(step // 1000 + 1, 4) ** 2)
        for step in range(steps)
    )
    return bench.moving(6 * moved, "Adam's values and moments, read and written in each step")


def trained(bench: Bench, steps: int, seeds: int, downscale: int = 1) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        capture, output = bench.path("data/splat/plush"), Path(folder) / "splats.ply"
        train = partial(bench.command, "train", capture, "--quiet", "-o", output, "--downscale", downscale)
        # This fills the driver's cache of compiled kernels.
        train("--steps", 10)
        runs = [train("--strategy", "mcmc", "--steps", steps, "--seed", seed) for seed in range(seeds)]
    seconds, psnr = (statistics.mean(run[key] for run in runs) for key in ("train_seconds", "psnr"))
    work = f"any3d train: mcmc, {steps:,} steps" + f", downscaled by {downscale}" * (downscale > 1)
    result = f"{runs[0]['splats']:,} splats, {psnr:.2f} dB" + f", the mean of {seeds} seeds" * (seeds > 1)
    least = adam_limit(bench, steps, runs[0]["splats"])
    return Row(work, seconds * 1e3, recipe_peers(bench, "mcmc", steps), least, result)


def training(bench: Bench) -> Iterator[Row]:
    yield trained(bench, 500, seeds=1, downscale=8) if bench.on_cpu else trained(bench, 7000, seeds=3)


def long_training(bench: Bench) -> Iterator[Row]:
    if bench.on_cpu:
        raise Absent("it is for GPUs")
    yield trained(bench, 30_000, seeds=1)


def training_through_gsplat(bench: Bench) -> Iterator[Row]:
    torch_device(bench.device)
    require("PIL", "scipy")
    bench.path("data/splat/plush")
    for strategy, steps in [("mcmc", 300)] if bench.on_cpu else [("mcmc", 7000), ("default", 7000)]:
        ms, result = run_recipe(bench, strategy, steps, "-m", "any3d.compat")
        peers = recipe_peers(bench, strategy, steps)
        # Only MCMC's growth is known in advance.
        least = (
            adam_limit(bench, steps, int(result.split()[0].replace(",", ""))) if strategy == "mcmc" else None
        )
        yield Row(f"gsplat drop-in: {strategy}, {steps:,} steps", ms, peers, least, result)
