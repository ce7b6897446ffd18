"""The steps of a render, called one at a time."""

import math

import pytest
import splat_reference as reference
import torch
from splat_reference.compare import (
    assert_gradients,
    assert_images,
    assert_near,
    assert_radii,
    leaves,
    loss,
)
from splat_reference.scenes import HEIGHT, WIDTH, haze, scene, uniform

from any3d import splat

GEOMETRY = ("means", "covars", "quats", "scales", "viewmats")


@pytest.fixture(params=[False, True], ids=["unpacked", "packed"])
def packed(request):
    return request.param


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("degree", range(5))
def test_spherical_harmonics(device, degree, masked):
    arguments = {"dirs": uniform(-3, 3, 2, 37, 3), "coeffs": uniform(-1, 1, 2, 37, 25, 3, seed=1)}
    arguments["masks"] = uniform(0, 1, 2, 37, seed=2) < 0.7 if masked else None
    inputs = [leaves(arguments, where, ("dirs", "coeffs")) for where in (device, None)]
    found = splat.spherical_harmonics(degree, **inputs[0])
    expected = reference.spherical_harmonics(degree, **inputs[1])
    assert_near(found, expected, tolerance=1e-5)
    loss(found).backward()
    loss(expected).backward()
    assert_gradients(*inputs)


def assert_projection(function, reference_function, arguments, device, packed, **options):
    del arguments["colors"]
    inputs = leaves(arguments, device, GEOMETRY), leaves(arguments, None, GEOMETRY)
    found, expected = function(**inputs[0], packed=packed, **options), reference_function(**inputs[1])
    if packed:
        visible = (expected[0] > 0).all(-1)
        ids = visible.reshape(-1, *visible.shape[-2:]).nonzero().T
        torch.testing.assert_close(torch.stack(found[:3]).cpu(), ids, rtol=0, atol=0)
        found, expected = found[3:], [None if it is None else it[visible] for it in expected]
    assert_radii(found[0], expected[0])
    for index, pair in enumerate(zip(found[1:], expected[1:], strict=True)):
        assert (pair[0] is None) == (pair[1] is None)
        assert_near(*pair, f"result {index + 1}", tolerance=1e-4)
    loss(*found[1:]).backward()
    loss(*expected[1:]).backward()
    assert_gradients(*inputs)
    return inputs[0]


@pytest.mark.parametrize("batch", [(), (2, 3)])
@pytest.mark.parametrize("compensations", [False, True])
@pytest.mark.parametrize(("camera_model", "focal"), [("pinhole", 40), ("ortho", 10), ("fisheye", 30)])
def test_projection(device, packed, camera_model, focal, compensations, batch):
    options = {"covars": None, "camera_model": camera_model, "calc_compensations": compensations}
    arguments = scene(batch=batch, focal=focal) | options
    assert_projection(splat.fully_fused_projection, reference.project, arguments, device, packed)


def test_projection_of_upper_triangles_without_opacities(device, packed):
    arguments = scene()
    rows, columns = torch.triu_indices(3, 3)
    covars = reference.covariances(arguments["quats"], arguments["scales"])[:, rows, columns]
    arguments |= {"covars": covars, "quats": None, "scales": None, "opacities": None}
    assert_projection(splat.fully_fused_projection, reference.project, arguments, device, packed)


def test_projection_with_sparse_gradients(device):
    functions = splat.fully_fused_projection, reference.project
    inputs = assert_projection(*functions, scene() | {"covars": None}, device, True, sparse_grad=True)
    assert all(inputs[name].grad.is_sparse for name in ("means", "quats", "scales"))


@pytest.mark.parametrize("batch", [(), (2, 3)])
def test_projection_2dgs(device, packed, batch):
    arguments = scene(batch=batch)
    del arguments["opacities"]
    assert_projection(splat.fully_fused_projection_2dgs, reference.project_2dgs, arguments, device, packed)


def boxes(*shape):
    """Quarter-pixel centres put many edges exactly on a tile's border, and whole depths make many ties."""
    means2d = (4 * uniform(-20, 90, *shape, 2)).round() / 4
    return means2d, uniform(0, 20, *shape, 2, seed=1).int(), uniform(1, 9, *shape, seed=2).round()


def assert_equal(found, expected):
    for pair in zip(found, expected, strict=True):
        torch.testing.assert_close(*pair, rtol=0, atol=0, check_device=False)


@pytest.mark.parametrize("segmented", [False, True])
@pytest.mark.parametrize("grid", [(16, 4, 4), (8, 9, 7), (16, 1, 1)])
def test_tile_keys_and_offsets_are_exact(device, packed, grid, segmented):
    inputs, rows = boxes(2, 3, 150), {}
    if packed:
        keep = uniform(0, 1, 6, 150, seed=3) < 0.6
        keep[[0, 3, 5]] = False
        inputs = [it.flatten(0, 1)[keep] for it in inputs]
        image_ids, gaussian_ids = keep.nonzero().T
        rows = {"n_images": 6, "image_ids": image_ids}
    *expected, offsets = reference.tile_lists(*inputs, *grid, **rows)
    rows = leaves(rows | {"gaussian_ids": gaussian_ids}, device) if packed else {}
    found = splat.isect_tiles(*(it.to(device) for it in inputs), *grid, True, segmented, packed, **rows)
    assert_equal(found, expected)
    assert_equal([splat.isect_offset_encode(found[1], 6, *grid[1:])], [offsets])


def test_unsorted_keys_come_splat_by_splat(device):
    inputs = boxes(2, 100)
    counts, keys, rows, _ = reference.tile_lists(*inputs, 16, 5, 4)
    order = rows.argsort(stable=True)
    found = splat.isect_tiles(*(it.to(device) for it in inputs), 16, 5, 4, sort=False)
    assert_equal(found, (counts, keys[order], rows[order]))


class Footprints:
    """Projected splats in float32, with their tile lists, and the reference's way to blend them."""

    def __init__(self, method, arguments, tile_size=16):
        function = reference.rasterization_2dgs if method == "2dgs" else reference.rasterization
        with torch.no_grad():
            meta = leaves(function(**arguments)[-1], "cpu", ())
        names = {
            "3dgs": ("means2d", "conics", "opacities"),
            "2dgs": ("means2d", "ray_transforms", "opacities", "normals"),
            "eval3d": ("means", "quats", "scales", "opacities", "viewmats", "Ks"),
        }
        self.method, self.meta, self.size = method, meta, (WIDTH, HEIGHT, tile_size)
        self.grid = math.ceil(WIDTH / tile_size), math.ceil(HEIGHT / tile_size)
        self.values = {name: (arguments | meta)[name] for name in names[method]}
        self.values["colors"] = uniform(0, 1, *meta["depths"].shape, 5)

    def inputs(self, device):
        return leaves(self.values, device, set(self.values) - {"viewmats", "Ks"})

    def lists(self, device):
        footprints = (self.meta[name] for name in ("means2d", "radii", "depths"))
        *_, rows, offsets = reference.tile_lists(*footprints, self.size[2], *self.grid)
        offsets = offsets.unflatten(0, self.meta["depths"].shape[:-1])
        sizes = dict(zip(("image_width", "image_height", "tile_size"), self.size, strict=True))
        return sizes | {"isect_offsets": offsets.to(device), "flatten_ids": rows.to(device)}

    def blend(self, inputs, **options):
        view = self.meta["radii"], inputs.get("means2d", self.meta["means2d"]), self.meta["depths"]
        function, names = {
            "3dgs": (reference.blend, "conics colors opacities"),
            "2dgs": (reference.blend_2dgs, "ray_transforms colors opacities normals"),
            "eval3d": (reference.blend_eval3d, "means quats scales colors opacities viewmats Ks"),
        }[self.method]
        tensors = (inputs[name] for name in names.split())
        return function(view, *tensors, *self.size, backgrounds=inputs.get("backgrounds"), **options)


def rasterize(method, inputs, **options):
    if method == "2dgs":
        densify = torch.zeros_like(inputs["means2d"], requires_grad=True)
        return splat.rasterize_to_pixels_2dgs(**inputs, densify=densify, distloss=True, **options)
    function = splat.rasterize_to_pixels if method == "3dgs" else splat.rasterize_to_pixels_eval3d
    return function(**inputs, **options)


def assert_blend(found, expected, inputs):
    assert_images(found, expected)
    loss(*found).backward()
    loss(*expected).backward()
    assert_gradients(*inputs)


@pytest.mark.parametrize(("tile_size", "masked"), [(16, False), (16, True), (8, True)])
@pytest.mark.parametrize("method", ["3dgs", "2dgs", "eval3d"])
def test_blending_with_backgrounds_and_masks(device, method, tile_size, masked):
    footprints = Footprints(method, scene(50, batch=(2,)), tile_size)
    footprints.values["backgrounds"] = uniform(0, 1, 2, 2, 5, seed=1)
    masks = uniform(0, 1, 2, 2, *footprints.grid[::-1]) < 0.6 if masked else None
    inputs = footprints.inputs(device), footprints.inputs(None)
    found = rasterize(method, inputs[0], **footprints.lists(device), **leaves({"masks": masks}, device))
    assert_blend(found, footprints.blend(inputs[1], masks=masks), inputs)


@pytest.mark.parametrize("method", ["3dgs", "2dgs"])
def test_blending_packed_rows_with_absgrad(device, method):
    footprints = Footprints(method, scene())
    visible = (footprints.meta["radii"] > 0).all(-1).to(device)
    inputs, lists = (footprints.inputs(device), footprints.inputs(None)), footprints.lists(device)
    lists["flatten_ids"] = (visible.flatten().cumsum(0) - 1).int()[lists["flatten_ids"]]
    rows = {name: it[visible] for name, it in inputs[0].items()}
    found = rasterize(method, rows, **lists, packed=True, absgrad=True)
    assert_blend(found, footprints.blend(inputs[1], absgrad=True), inputs)
    assert_near(rows["means2d"].absgrad, inputs[1]["means2d"].absgrad[visible.cpu()])


def test_blending_follows_the_order_of_the_list(device):
    footprints = Footprints("3dgs", scene())
    footprints.meta["depths"] = 10 - footprints.meta["depths"]
    inputs = footprints.inputs(device), footprints.inputs(None)
    assert_blend(
        rasterize("3dgs", inputs[0], **footprints.lists(device)), footprints.blend(inputs[1]), inputs
    )


def contributions(method, inputs, lists, start, end, transmittances):
    """The (splat, pixel, image) ids of a range of batches, and what they add up to."""
    if method == "3dgs":
        find, accumulate = splat.rasterize_to_indices_in_range, splat.accumulate
    else:
        find, accumulate = splat.rasterize_to_indices_in_range_2dgs, splat.accumulate_2dgs
    shapes = {name: it for name, it in inputs.items() if name not in ("colors", "normals")}
    ids = find(start, end, transmittances, **shapes, **lists)
    named = dict(zip(("gaussian_ids", "pixel_ids", "image_ids"), ids, strict=True))
    return ids, accumulate(**inputs, **named, image_width=WIDTH, image_height=HEIGHT)


@pytest.mark.parametrize("method", ["3dgs", "2dgs"])
def test_accumulating_the_indices_gives_the_image(device, method):
    footprints = Footprints(method, scene())
    inputs = footprints.inputs(device), footprints.inputs(None)
    light = torch.ones(2, HEIGHT, WIDTH, device=device)
    ids, found = contributions(method, inputs[0], footprints.lists(device), 0, 2**30, light)
    assert all(it.dtype == torch.int64 for it in ids)
    assert ((ids[2] * WIDTH * HEIGHT + ids[1]).diff() >= 0).all()
    assert_blend(found, footprints.blend(inputs[1])[:3], inputs)


@pytest.mark.parametrize("method", ["3dgs", "2dgs"])
def test_ranges_count_batches_of_one_splat_per_pixel_of_a_tile(device, method):
    footprints = Footprints(method, haze(150), tile_size=8)
    inputs, lists = footprints.inputs(device), footprints.lists(device)
    image, light = 0, torch.ones(1, HEIGHT, WIDTH, 1, device=device)
    for step in range(3):
        ids, (colors, alphas, *_) = contributions(method, inputs, lists, step, step + 1, light[..., 0])
        assert 0 < ids[1].bincount().max() <= 64
        image, light = image + light * colors, light * (1 - alphas)
    assert_images([image, 1 - light], footprints.blend(footprints.inputs(None))[:2])


def test_indices_start_from_the_given_transmittance(device):
    footprints = Footprints("3dgs", scene())
    light = torch.ones(2, HEIGHT, WIDTH, device=device)
    light[0] = 1e-4
    ids, _ = contributions("3dgs", footprints.inputs(device), footprints.lists(device), 0, 9, light)
    assert ids[2].unique().tolist() == [1]


@pytest.mark.parametrize("wrong", [-(2**31), -1, 10**6, 2**31 - 1])
@pytest.mark.parametrize("name", ["flatten_ids", "isect_offsets"])
@pytest.mark.parametrize("method", ["3dgs", "2dgs", "eval3d"])
def test_lists_out_of_range_never_fault(device, method, name, wrong):
    footprints = Footprints(method, scene(20, cameras=1))
    inputs, lists = footprints.inputs(device), footprints.lists(device)
    lists[name].view(-1)[1::3] = wrong
    try:
        images = rasterize(method, inputs, **lists)
    except ValueError as error:
        assert name in str(error)
        return
    loss(*images).backward()
    gradients = [it.grad for it in inputs.values() if it.grad is not None]
    assert all(it.isfinite().all() for it in (*images, *gradients))
