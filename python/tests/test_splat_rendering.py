"""3D Gaussian splatting from end to end, against the float64 reference."""

import pytest
import splat_reference as reference
import torch
from splat_reference.compare import (
    SPLATS,
    TILE_LISTS,
    TRAINED,
    assert_footprints,
    assert_gradients,
    assert_images,
    assert_near,
    assert_tile_lists,
    check,
    leaves,
    loss,
    render,
)
from splat_reference.scenes import HEIGHT, WIDTH, haze, scene, with_backgrounds

from any3d import splat

FOOTPRINTS = ("means2d", "depths", "conics")


@pytest.fixture(params=[False, True], ids=["unpacked", "packed"])
def packed(request):
    return request.param


def matches(arguments, device, trained=TRAINED, outputs=lambda it: it.images, **options):
    return check(splat.rasterization, reference.rasterization, arguments | options, device, trained, outputs)


def both(arguments, device):
    return render(splat.rasterization, arguments, device), render(reference.rasterization, arguments)


def test_the_scene_saturates_some_pixels_and_culls_some_splats():
    expected = render(reference.rasterization, scene())
    alpha, visible = expected.images[1], (expected.meta["radii"] > 0).all(-1)
    assert (alpha > 0.9997).sum() > 100
    assert (alpha < 0.5).sum() > 100
    assert 0.5 < visible.float().mean() < 0.9


@pytest.mark.parametrize("tile_size", [8, 16])
def test_tile_sizes(device, packed, tile_size):
    found, expected = matches(scene(), device, packed=packed, tile_size=tile_size)
    assert_footprints(found, expected, FOOTPRINTS)
    assert_tile_lists(found.meta)


def test_hundreds_of_splats_over_one_pixel(device, packed):
    _, expected = matches(haze(), device, packed=packed)
    assert 0.99 < expected.images[1].max() < 0.9998


@pytest.mark.parametrize("batch", [(2,), (2, 1, 2)])
def test_batches(device, packed, batch):
    arguments = with_backgrounds(scene(40, batch=batch, colors=(4, 3)))
    found, expected = matches(arguments, device, (*TRAINED, "viewmats"), packed=packed, sh_degree=1)
    assert_footprints(found, expected, FOOTPRINTS)
    assert_tile_lists(found.meta)


def test_many_cameras(device, packed):
    matches(scene(30, cameras=9), device, packed=packed)


@pytest.mark.parametrize(("colors", "sh_degree"), [((3,), None), ((9, 3), 2)])
def test_colors_per_camera(device, packed, colors, sh_degree):
    arguments = scene(50, cameras=3, batch=(2,), colors=colors, per_camera=True)
    matches(arguments, device, packed=packed, sh_degree=sh_degree)


@pytest.mark.parametrize("spare", [0, 7])
@pytest.mark.parametrize("degree", range(5))
def test_spherical_harmonics(device, packed, degree, spare):
    used = (degree + 1) ** 2
    found, _ = matches(scene(60, colors=(used + spare, 3)), device, packed=packed, sh_degree=degree)
    assert not found.inputs["colors"].grad[:, used:].any()


@pytest.mark.parametrize("channels", [1, 5, 33])
def test_channels(device, packed, channels):
    matches(with_backgrounds(scene(colors=(channels,))), device, packed=packed)


@pytest.mark.parametrize("options", [{"channel_chunk": 2}, {"segmented": True}])
def test_options_that_leave_the_result_alone(device, options):
    matches(with_backgrounds(scene(colors=(5,))), device, render_mode="RGB+ED", **options)


@pytest.mark.parametrize("render_mode", ["RGB", "D", "ED", "RGB+D", "RGB+ED"])
def test_render_modes_with_backgrounds(device, packed, render_mode):
    matches(with_backgrounds(scene()), device, packed=packed, render_mode=render_mode)


@pytest.mark.parametrize("rasterize_mode", ["classic", "antialiased"])
@pytest.mark.parametrize(("camera_model", "focal"), [("pinhole", 40), ("ortho", 10), ("fisheye", 30)])
def test_cameras_and_their_poses(device, packed, camera_model, focal, rasterize_mode):
    options = {"packed": packed, "camera_model": camera_model, "rasterize_mode": rasterize_mode}
    found, expected = matches(scene(focal=focal), device, (*TRAINED, "viewmats"), **options)
    assert_footprints(found, expected, FOOTPRINTS)


def test_poses_alone_through_harmonics_and_depth(device, packed):
    options = {"packed": packed, "sh_degree": 3, "render_mode": "RGB+D"}
    matches(scene(colors=(16, 3)), device, ("viewmats",), **options)


@pytest.mark.parametrize("name", [*SPLATS, "backgrounds"])
def test_one_trained_input(device, name):
    arguments = with_backgrounds(scene(60, cameras=1, colors=(4, 3)))
    matches(arguments, device, (name,), outputs=lambda it: it.images[:1], sh_degree=1)


def test_a_loss_on_alpha_alone(device):
    matches(with_backgrounds(scene()), device, outputs=lambda it: it.images[1:])


def with_covars(arguments):
    covars = reference.covariances(arguments["quats"], arguments["scales"])
    return arguments | {"covars": covars, "quats": None, "scales": None}


def test_covariances(device, packed):
    matches(with_covars(scene()), device, packed=packed)


@pytest.mark.parametrize(
    "options", [{"near_plane": 3.6, "far_plane": 4.5}, {"radius_clip": 6.0}, {"eps2d": 1.5}], ids=str
)
def test_culling_and_blur(device, packed, options):
    assert_footprints(*matches(scene(), device, packed=packed, **options), FOOTPRINTS)


@pytest.mark.parametrize("cameras", [1, 2])
def test_sparse_gradients(device, cameras):
    found, expected = matches(scene(cameras=cameras), device, sparse_grad=True)
    visible = (expected.meta["radii"] > 0).all(-1).any(0).nonzero()[:, 0]
    for name in ("means", "quats", "scales"):
        gradient = found.inputs[name].grad
        assert gradient.is_sparse
        assert gradient.coalesce().indices()[0].tolist() == visible.tolist()


def test_sparse_gradients_with_harmonics_and_covariances(device):
    matches(with_covars(scene(colors=(4, 3))), device, sparse_grad=True, sh_degree=1)


@pytest.mark.parametrize(("channels", "render_mode"), [(3, "RGB"), (5, "RGB+ED")])
def test_means2d_keeps_its_gradient_and_absgrad(device, packed, channels, render_mode):
    arguments = with_backgrounds(scene(colors=(channels,)))
    found, expected = matches(arguments, device, packed=packed, absgrad=True, render_mode=render_mode)
    for kind in ("grad", "absgrad"):
        wanted = getattr(expected.meta["means2d"], kind)
        assert_near(getattr(found.meta["means2d"], kind), expected.rows(wanted) if packed else wanted, kind)


def test_a_hook_on_means2d_changes_what_flows_on(device, packed):
    def outputs(it):
        it.meta["means2d"].register_hook(lambda gradient: -3 * gradient)
        return it.images

    matches(scene(), device, outputs=outputs, packed=packed)


@pytest.mark.parametrize("with_images", [False, True])
@pytest.mark.parametrize("name", [*FOOTPRINTS, "opacities"])
def test_gradients_that_enter_through_meta(device, packed, name, with_images):
    def outputs(it):
        return [it.rows(it.meta[name]), *(it.images if with_images else [])]

    options = {"packed": packed, "rasterize_mode": "antialiased", "render_mode": "RGB+D"}
    matches(scene(50), device, (*TRAINED, "viewmats"), outputs, **options)


@pytest.mark.parametrize("batch", [(), (3,)])
def test_the_layout_of_meta(device, packed, batch):
    found, expected = both(scene(30, batch=batch) | {"packed": packed}, device)
    meta, visible = found.meta, (expected.meta["radii"] > 0).all(-1)
    rows = (visible.sum().item(),) if packed else (*batch, 2, 30)
    intersections = (meta["tiles_per_gauss"].sum().item(),)
    tensors = {
        "radii": ((*rows, 2), torch.int32),
        "means2d": ((*rows, 2), torch.float32),
        "depths": (rows, torch.float32),
        "conics": ((*rows, 3), torch.float32),
        "opacities": (rows, torch.float32),
        "tiles_per_gauss": (rows, torch.int32),
        "isect_ids": (intersections, torch.int64),
        "flatten_ids": (intersections, torch.int32),
        "isect_offsets": ((*batch, 2, 3, 3), torch.int32),
    }
    numbers = {"width": WIDTH, "height": HEIGHT, "tile_size": 16, "tile_width": 3, "tile_height": 3}
    numbers |= {"n_batches": 3 if batch else 1, "n_cameras": 2}
    ids = ("batch_ids", "camera_ids", "gaussian_ids")
    assert isinstance(meta, dict)
    assert set(meta) == {*tensors, *numbers, *ids}
    assert {name: meta[name] for name in numbers} == numbers
    for name, (shape, dtype) in tensors.items():
        assert (meta[name].shape, meta[name].dtype, meta[name].device.type) == (shape, dtype, device), name
    for name, wanted in zip(ids, visible.reshape(-1, 2, 30).nonzero().T, strict=True):
        torch.testing.assert_close(meta[name], wanted.to(device) if packed else None, rtol=0, atol=0)


@pytest.mark.parametrize(
    "read",
    [
        lambda meta: {name: meta.get(name) for name in TILE_LISTS if name in meta},
        lambda meta: dict(meta.items()),
        lambda meta: dict(zip(meta.keys(), meta.values(), strict=True)),
        lambda meta: {**meta},
        lambda meta: meta.copy(),
    ],
    ids=["get", "items", "values", "unpacking", "copy"],
)
def test_every_way_of_reading_meta_gives_the_tile_lists(device, read):
    meta = splat.rasterization(**leaves(scene(30), device), packed=False)[2]
    seen = read(meta)
    lists = splat.isect_tiles(meta["means2d"], meta["radii"], meta["depths"], 16, 3, 3)
    for name, wanted in zip(TILE_LISTS, (*lists, splat.isect_offset_encode(lists[1], 2, 3, 3)), strict=True):
        assert torch.equal(seen[name], wanted), name


def test_editing_the_image_in_place_before_backward(device, packed):
    def outputs(it):
        image, alpha = it.images
        image[:, :12] = 0
        return image.mul_(2), alpha

    matches(with_backgrounds(scene()), device, outputs=outputs, packed=packed)


def test_backward_twice(device, packed):
    found, expected = both(scene(colors=(4, 3)) | {"packed": packed, "sh_degree": 1}, device)
    for each in (found, expected):
        loss(*each.images).backward(retain_graph=True)
        each.images[0].sum().backward()
    assert_gradients(found.inputs, expected.inputs)


def test_two_renders_before_one_backward(device):
    inputs = leaves(scene(), device), leaves(scene())
    for module, each in zip((splat, reference), inputs, strict=True):
        small = each | {"width": 20, "height": 30, "means": each["means"] * 0.9}
        loss(module.rasterization(**each)[0], module.rasterization(**small)[0]).backward()
    assert_gradients(*inputs)


def test_without_gradients(device, packed):
    with torch.no_grad():
        found, expected = both(scene(colors=(9, 3)) | {"packed": packed, "sh_degree": 2}, device)
    assert_images(found.images, expected.images)
    assert not found.images[0].requires_grad


def test_strided_inputs(device, packed):
    def strided(**inputs):
        tensors = {name: it for name, it in inputs.items() if torch.is_tensor(it)}
        spread = {name: torch.stack([it, it + 1], -1)[..., 0] for name, it in tensors.items()}
        assert not any(it.is_contiguous() for it in spread.values())
        return splat.rasterization(**inputs | spread)

    arguments = with_backgrounds(scene()) | {"packed": packed}
    check(strided, reference.rasterization, arguments, device, (*TRAINED, "viewmats"))


@pytest.mark.parametrize("dtype", [torch.float64, torch.float16])
def test_other_precisions_are_converted(device, dtype):
    arguments = with_backgrounds(scene(colors=(4, 3))) | {"sh_degree": 1}
    arguments = {name: it.to(dtype) if torch.is_tensor(it) else it for name, it in arguments.items()}
    found, _ = matches(arguments, device)
    assert all(found.inputs[name].grad.dtype == dtype for name in SPLATS)
