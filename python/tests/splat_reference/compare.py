"""The criterion: images above 60 dB, and gradients within 1e-3 by norm."""

from dataclasses import dataclass

import torch

from .scenes import uniform
from .tiles import tile_lists

SPLATS = ("means", "quats", "scales", "opacities", "colors")
TRAINED = (*SPLATS, "covars", "backgrounds")
TILE_LISTS = ("tiles_per_gauss", "isect_ids", "flatten_ids", "isect_offsets")


def plain(tensor):
    return tensor.detach().to_dense().cpu().double()


def assert_image(found, expected, name="image"):
    """The peak is 1, or the largest value of an image that exceeds it, such as a depth."""
    assert found.shape == expected.shape, name
    error = (plain(found) - plain(expected)).square().mean()
    decibels = 10 * (plain(expected).abs().max().clamp(min=1).square() / error).log10().item()
    assert decibels > 60, f"{name}: {decibels:.1f} dB"


def assert_near(found, expected, name="values", tolerance=1e-3):
    """By norm. A gradient of None counts as zeros."""
    if found is None or expected is None:
        assert all(it is None or not plain(it).any() for it in (found, expected)), f"{name}: one side is None"
        return
    assert found.shape == expected.shape, name
    error, size = (plain(found) - plain(expected)).norm().item(), plain(expected).norm().item()
    assert error <= tolerance * size, f"{name}: off by {error:.3g} in {size:.3g}"


def assert_radii(found, expected):
    """The same splats are culled, but a rare radius may round the other way."""
    assert (found.dtype, found.shape) == (torch.int32, expected.shape)
    assert torch.equal(found.cpu() > 0, expected > 0)
    difference = (found.cpu() - expected).abs()
    assert (difference <= 1).all()
    assert difference.sum() <= 1 + difference.numel() // 100


def assert_tile_lists(meta):
    """The lists in `meta` are exactly those of its own footprints."""
    images, packed = meta["isect_offsets"].shape[:-2], {}
    if meta["gaussian_ids"] is not None:
        image_ids = meta["camera_ids"] + meta["n_cameras"] * meta.get("batch_ids", 0)
        packed = {"image_ids": image_ids.cpu(), "n_images": images.numel()}
    *lists, offsets = tile_lists(
        *(meta[name].cpu() for name in ("means2d", "radii", "depths")),
        *(meta[name] for name in ("tile_size", "tile_width", "tile_height")),
        **packed,
    )
    for name, expected in zip(TILE_LISTS, (*lists, offsets.unflatten(0, images)), strict=True):
        torch.testing.assert_close(meta[name].cpu(), expected, rtol=0, atol=0, msg=name)


def leaves(arguments, device=None, trained=TRAINED):
    """Fresh copies on a device, or in float64 for the reference if there is none."""

    def copy(name, value):
        if not torch.is_tensor(value):
            return value
        dtype = torch.float64 if device is None and value.is_floating_point() else value.dtype
        return value.detach().to(device or "cpu", dtype, copy=True).requires_grad_(name in trained)

    return {name: copy(name, value) for name, value in arguments.items()}


def loss(*outputs):
    """A sum with fixed random weights of both signs."""
    return sum(
        (output * uniform(-0.5, 1, *output.shape, seed=50 + index).to(output)).sum()
        for index, output in enumerate(outputs)
        if output is not None
    )


@dataclass
class Render:
    inputs: dict
    images: list
    meta: dict

    def rows(self, values):
        """The rows in view of values laid out like this render's footprints, in packed order."""
        return values[(self.meta["radii"] > 0).all(-1)]


def render(function, arguments, device=None, trained=TRAINED):
    inputs = leaves(arguments, device, trained)
    *images, meta = function(**inputs)
    for name in ("means2d", "gradient_2dgs"):
        if name in meta and meta[name].requires_grad:
            meta[name].retain_grad()
    return Render(inputs, images, meta)


def assert_images(found, expected):
    for index, (image, wanted) in enumerate(zip(found, expected, strict=True)):
        assert (image is None) == (wanted is None), f"result {index}"
        if wanted is not None:
            assert image.dtype == torch.float32
            assert_image(image, wanted, f"result {index}")


def assert_gradients(found, expected):
    """For two dictionaries of inputs, after both backward passes."""
    trained = [name for name, value in expected.items() if torch.is_tensor(value) and value.requires_grad]
    assert any(expected[name].grad is not None for name in trained)
    for name in trained:
        assert_near(found[name].grad, expected[name].grad, f"gradient of {name}")


def check(function, reference, arguments, device, trained=TRAINED, outputs=lambda it: it.images):
    """Compares two renders' images, and the gradients of a loss on `outputs`. Returns both renders."""
    found, expected = (
        render(function, arguments, device, trained),
        render(reference, arguments, None, trained),
    )
    assert found.images[0].device.type == device
    assert_images(found.images, expected.images)
    for each in (found, expected):
        loss(*outputs(each)).backward()
    assert_gradients(found.inputs, expected.inputs)
    return found, expected


def assert_footprints(found, expected, names):
    """Compares entries of meta, which hold zeros for culled splats or, if packed, leave them out."""
    packed = found.meta["gaussian_ids"] is not None
    wanted = {name: expected.rows(it) if packed else it for name, it in expected.meta.items()}
    assert_radii(found.meta["radii"], wanted["radii"])
    for name in names:
        assert found.meta[name].dtype == torch.float32
        assert_near(found.meta[name], wanted[name], name)
        assert not found.meta[name][(found.meta["radii"] == 0).all(-1)].any(), name
    assert found.meta["opacities"].shape == wanted["opacities"].shape
    assert_near(found.rows(found.meta["opacities"]), expected.rows(expected.meta["opacities"]), "opacities")
