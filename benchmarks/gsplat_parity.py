"""Compares any3d.splat with the real gsplat on the garden workloads. Needs CUDA.

    python gsplat_parity.py FOLDER_OF_WORKLOADS_PY [PATTERN]

Each line gives the PSNR of every image in dB, then the error of every gradient relative to its norm, with
a ! on whatever misses 60 dB or 1e-3. A second line then tells how far gsplat's own figures move when the
means move by their last bit. PATTERN is a regular expression that picks cases by name. The exit status is
1 if a case misses or any3d fails; a case that gsplat itself cannot run is only reported.
"""

import argparse
import importlib
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor

MIN_DECIBELS, MAX_ERROR = 60, 1e-3
SPLATS = ("means", "quats", "scales", "opacities", "colors")
IMAGES = ("color", "alpha", "normal", "depth-normal", "distortion", "median")
UT = {"with_ut": True, "with_eval3d": True}

Arguments = dict[str, Any]
Figure = tuple[str, bool]


@dataclass
class Case:
    name: str
    options: Arguments = field(default_factory=dict)
    # Further arguments, made from the scene and from the module that defines gsplat's parameter types.
    derived: Callable[[Arguments, ModuleType], Arguments] = lambda scene, types: {}
    trained: tuple[str, ...] = SPLATS
    # How many of the returned images the loss covers.
    outputs: int = 2
    copies: int = 1


@dataclass
class Result:
    images: dict[str, Tensor]
    gradients: dict[str, Tensor | None]
    meta: Arguments


def noise(like: Tensor, *shape: int, seed: int = 0) -> Tensor:
    generator = torch.Generator(like.device).manual_seed(seed)
    return torch.rand(shape, generator=generator, device=like.device)


def terms(**values: list[float]) -> Callable[[Arguments, ModuleType], Arguments]:
    return lambda scene, _: {name: scene["Ks"].new_tensor([row]) for name, row in values.items()}


def three_cameras(scene: Arguments, _: ModuleType) -> Arguments:
    viewmats = np.load(importlib.import_module("workloads").GARDEN)["viewmats"][:3]
    return {"viewmats": scene["Ks"].new_tensor(viewmats), "Ks": scene["Ks"].repeat(3, 1, 1)}


def ortho(scene: Arguments, _: ModuleType) -> Arguments:
    return {"Ks": scene["Ks"] * scene["Ks"].new_tensor([0.3, 0.3, 1])}


def features(scene: Arguments, _: ModuleType) -> Arguments:
    return {"colors": noise(scene["means"], len(scene["means"]), 33)}


def ftheta(defining: str) -> Callable[[Arguments, ModuleType], Arguments]:
    def derived(scene: Arguments, types: ModuleType) -> Arguments:
        focal = scene["Ks"][0, 0, 0].item()
        coeffs = types.FThetaCameraDistortionParameters(
            reference_poly=types.FThetaPolynomialType[defining],
            pixeldist_to_angle_poly=(0, 1 / focal, 0, 0.05 / focal**3, 0, 0.0075 / focal**5),
            angle_to_pixeldist_poly=(0, focal, 0, -0.05 * focal, 0, 0),
            max_angle=1.4,
            linear_cde=(1.01, 0.002, -0.003),
        )
        return {"camera_model": "ftheta", "ftheta_coeffs": coeffs}

    return derived


def rolling(scene: Arguments, types: ModuleType) -> Arguments:
    twist = [[0, -0.01, 0.01, 0.02], [0.01, 0, 0, -0.01], [-0.01, 0, 0, 0.02], [0, 0, 0, 0]]
    motion = torch.linalg.matrix_exp(torch.tensor(twist)).to(scene["viewmats"])
    shutter = types.RollingShutterType.ROLLING_TOP_TO_BOTTOM
    return {"rolling_shutter": shutter, "viewmats_rs": motion @ scene["viewmats"]}


VARIANTS: dict[str, Arguments] = {"3dgs": {}, "3dgs-packed": {"packed": True}, "2dgs": {}, "3dgut": UT}
DEPTH_2DGS = {"render_mode": "RGB+ED", "distloss": True}
OPENCV = terms(
    radial_coeffs=[0.1, -0.03, 0.005, 0.02, 0.01, 0],
    tangential_coeffs=[0.005, -0.01],
    thin_prism_coeffs=[0.004, -0.002, -0.003, 0.001],
)
CASES = [
    *(
        Case(f"{name}-x{copies}", options, outputs=1, copies=copies)
        for copies in (1, 3, 7)
        for name, options in VARIANTS.items()
    ),
    Case("antialiased", {"rasterize_mode": "antialiased"}),
    Case("expected-depth", {"render_mode": "RGB+ED"}),
    Case("backgrounds", {}, terms(backgrounds=[0.2, 0.5, 0.9]), (*SPLATS, "backgrounds")),
    Case("absgrad", {"absgrad": True}),
    Case("3-cameras", {}, three_cameras),
    Case("poses", trained=(*SPLATS, "viewmats")),
    Case("ortho", {"camera_model": "ortho"}, ortho),
    Case("fisheye", {"camera_model": "fisheye"}),
    Case("tile-8", {"tile_size": 8}),
    Case("33-channels", {"sh_degree": None}, features),
    # Normals from depth are unstable beside empty pixels, and their gradient would hide the others.
    Case("2dgs-depth", DEPTH_2DGS | {"absgrad": True}, outputs=5),
    Case("2dgs-all-outputs", DEPTH_2DGS, outputs=6),
    Case("3dgut-distortion", UT, OPENCV),
    Case("3dgut-fisheye", UT | {"camera_model": "fisheye"}, terms(radial_coeffs=[0.05, -0.01, 0.003, 0.001])),
    Case("3dgut-ftheta-to-distance", UT, ftheta("ANGLE_TO_PIXELDIST")),
    Case("3dgut-ftheta-to-angle", UT, ftheta("PIXELDIST_TO_ANGLE")),
    Case("3dgut-rolling", UT, rolling),
]


def run(module: ModuleType, types: ModuleType, case: Case, scene: Arguments) -> Result:
    inputs: Arguments = {"sh_degree": 3, "packed": False}
    inputs |= scene | case.options | case.derived(scene, types)
    inputs |= {name: inputs[name].detach().requires_grad_() for name in case.trained}
    function = module.rasterization_2dgs if case.name.startswith("2dgs") else module.rasterization
    *results, meta = function(**inputs)
    images = {name: image for name, image in zip(IMAGES, results, strict=False) if image is not None}
    tracked = {name: meta[name] for name in ("means2d", "gradient_2dgs") if name in meta}
    tracked = {name: tensor for name, tensor in tracked.items() if tensor.requires_grad}
    for tensor in tracked.values():
        tensor.retain_grad()
    used = [images[name] for name in sorted(images, key="depth-normal".__eq__)[: case.outputs]]
    torch.autograd.backward(used, [noise(it, *it.shape, seed=seed) for seed, it in enumerate(used)])
    gradients = {name: inputs[name].grad for name in case.trained}
    rows = {name: tensor.grad for name, tensor in tracked.items()}
    if inputs.get("absgrad"):
        rows["absgrad"] = meta["means2d"].absgrad
    for name, values in rows.items():
        gradients[name] = None if values is None else unpacked(values, meta, len(scene["means"]))
    meta["all_radii"] = unpacked(meta["radii"], meta, len(scene["means"]))
    return Result({name: image.detach() for name, image in images.items()}, gradients, meta)


def unpacked(rows: Tensor, meta: Arguments, count: int) -> Tensor:
    """Packed results are comparable even where the two sides cull a borderline splat differently."""
    if meta["gaussian_ids"] is None:
        return rows
    full = rows.new_zeros(meta["n_cameras"], count, 2)
    full[meta["camera_ids"], meta["gaussian_ids"]] = rows
    return full


def decibels(found: Tensor, expected: Tensor) -> float:
    """The peak is 1, or the largest value of an image that exceeds it, such as a depth."""
    peak = expected.abs().max().clamp(min=1)
    return float(10 * (peak.square() / (found - expected).square().mean()).log10())


def relative_error(found: Tensor | None, expected: Tensor | None) -> float:
    """A gradient of None counts as zeros."""
    if found is None or expected is None:
        return float(any(it is not None and bool(it.any()) for it in (found, expected)))
    return float((found - expected).norm() / expected.norm().clamp(min=1e-30))


def same_tile_lists(ours: ModuleType, meta: Arguments) -> bool:
    """Whether our isect_tiles makes gsplat's lists from gsplat's own footprints."""
    names = "means2d", "radii", "depths", "tile_size", "tile_width", "tile_height"
    rows = {}
    if meta["gaussian_ids"] is not None:
        rows = {"packed": True, "n_images": meta["n_cameras"], "image_ids": meta["camera_ids"]}
        rows["gaussian_ids"] = meta["gaussian_ids"]
    lists = ours.isect_tiles(*(meta[name] for name in names), **rows)
    offsets = ours.isect_offset_encode(lists[1], meta["n_cameras"], meta["tile_width"], meta["tile_height"])
    wanted = (meta[name] for name in ("tiles_per_gauss", "isect_ids", "flatten_ids", "isect_offsets"))
    return all(map(torch.equal, (*lists, offsets), wanted))


def figures(ours: ModuleType, found: Result, expected: Result) -> Iterator[Figure]:
    for name, image in expected.images.items():
        value = decibels(found.images[name], image)
        yield f"{name} {value:.0f}", value > MIN_DECIBELS
    yield "|", True
    for name, gradient in expected.gradients.items():
        value = relative_error(found.gradients.get(name), gradient)
        # gsplat writes gradient_2dgs while other threads still add to its source, so it is no yardstick.
        yield f"{name} {value:.1e}", value <= MAX_ERROR or name == "gradient_2dgs"
    radii, wanted = found.meta["all_radii"], expected.meta["all_radii"]
    differing, culled = ((a != b).any(-1).sum() for a, b in ((radii, wanted), (radii > 0, wanted > 0)))
    yield f"| radii {f'{differing} differ ({culled} in culling)' if differing else 'equal'}", True
    same = same_tile_lists(ours, expected.meta)
    yield f"tiles {'equal' if same else 'differ'}", same


def nudged(scene: Arguments) -> Arguments:
    """The scene with each mean moved to a neighbouring float32."""
    means = scene["means"]
    return scene | {"means": means.nextafter((noise(means, *means.shape) - 0.5) * torch.inf)}


def brief(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"


def compare(case: Case, scene: Arguments) -> Figure:
    ours = importlib.import_module("any3d.splat")
    # gsplat's top level lacks the f-theta types.
    theirs = importlib.import_module("gsplat"), importlib.import_module("gsplat.rendering")
    try:
        expected = run(*theirs, case, scene)
    except Exception as error:
        return f"gsplat failed: {brief(error)}", True
    try:
        line = list(figures(ours, run(ours, ours, case, scene), expected))
    except Exception as error:
        return f"any3d failed! {brief(error)}", False
    text = " ".join(text + "!" * (not good) for text, good in line)
    if all(good for _, good in line):
        return text, True
    again = figures(ours, run(*theirs, case, nudged(scene)), expected)
    spread = " ".join(own for (own, _), (_, good) in zip(again, line, strict=True) if not good)
    return f"{text}\n{'':24} gsplat against itself: {spread}", False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("pattern", nargs="?", default="")
    arguments = parser.parse_args()
    cases = [case for case in CASES if re.search(arguments.pattern, case.name)]
    if not cases:
        parser.error(f"no case matches; there are {', '.join(case.name for case in CASES)}")
    sys.path.insert(0, arguments.folder)
    workloads = importlib.import_module("workloads")
    missed = 0
    for copies in sorted({case.copies for case in cases}):
        scene = workloads.garden(copies) | {"width": workloads.WIDTH, "height": workloads.HEIGHT}
        for case in cases:
            if case.copies == copies:
                text, good = compare(case, scene)
                print(f"{case.name:24} {text}", flush=True)
                missed += not good
    print(f"{missed} of {len(cases)} cases miss")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
