"""2D Gaussian splatting from end to end, against the float64 reference."""

import pytest
import splat_reference as reference
import torch
from splat_reference.compare import (
    TILE_LISTS,
    TRAINED,
    assert_footprints,
    assert_gradients,
    assert_near,
    assert_tile_lists,
    check,
    loss,
    render,
)
from splat_reference.scenes import HEIGHT, WIDTH, haze, scene, uniform, with_backgrounds

from any3d import splat

FOOTPRINTS = ("means2d", "depths", "ray_transforms", "normals")
RESULTS = ("colors", "alphas", "normals", "normals_from_depth", "distortion", "median")


@pytest.fixture(params=[False, True], ids=["unpacked", "packed"])
def packed(request):
    return request.param


def matches(arguments, device, trained=TRAINED, outputs=lambda it: it.images, **options):
    functions = splat.rasterization_2dgs, reference.rasterization_2dgs
    return check(*functions, arguments | options, device, trained, outputs)


def covered(**options):
    """A scene with no empty pixel, beside which normals from depth would have no stable direction."""
    arguments = with_backgrounds(scene(80, **options))
    to_world = arguments["viewmats"][0].inverse()
    x, y, z = to_world[:3, 2]
    arguments["means"][0] = (to_world @ torch.tensor([0, 0, 5.5, 1]))[:3]
    arguments["quats"][0] = torch.tensor([1 + z, -y, x, 0])
    arguments["scales"][0] = torch.tensor([4, 3.5, 1])
    arguments["opacities"][0] = 0.8
    return arguments


@pytest.mark.parametrize("tile_size", [8, 16])
def test_plain_colors(device, packed, tile_size):
    found, expected = matches(scene(), device, packed=packed, tile_size=tile_size)
    assert_footprints(found, expected, FOOTPRINTS)
    assert_tile_lists(found.meta)
    assert not found.inputs["scales"].grad[:, 2].any()


def test_hundreds_of_splats_over_one_pixel(device):
    matches(haze(), device, render_mode="D")


@pytest.mark.parametrize("degree", [0, 4])
def test_spherical_harmonics(device, packed, degree):
    matches(scene(60, colors=(25, 3)), device, packed=packed, sh_degree=degree)


@pytest.mark.parametrize("per_camera", [False, True])
@pytest.mark.parametrize(("colors", "sh_degree"), [((3,), None), ((4, 3), 1)])
def test_batches_and_colors_per_camera(device, packed, colors, sh_degree, per_camera):
    arguments = with_backgrounds(scene(25, cameras=3, batch=(2,), colors=colors, per_camera=per_camera))
    assert_footprints(*matches(arguments, device, packed=packed, sh_degree=sh_degree), FOOTPRINTS)


@pytest.mark.parametrize("channels", [1, 5, 33])
def test_channels(device, channels):
    matches(with_backgrounds(scene(60, colors=(channels,))), device)


@pytest.mark.parametrize("render_mode", ["D", "ED", "RGB+D", "RGB+ED"])
def test_render_modes_with_backgrounds(device, packed, render_mode):
    matches(covered(cameras=1), device, packed=packed, render_mode=render_mode, distloss=True)


@pytest.mark.parametrize("result", RESULTS)
def test_gradients_of_each_result_alone(device, result):
    def outputs(it):
        return [it.images[RESULTS.index(result)]]

    matches(covered(), device, (*TRAINED, "viewmats"), outputs, render_mode="RGB+ED", distloss=True)


def test_normals_from_the_median_depth(device):
    matches(covered(), device, render_mode="RGB+D", depth_mode="median")


def test_poses_through_harmonics(device, packed):
    matches(scene(60, colors=(9, 3)), device, ("viewmats",), packed=packed, sh_degree=2)


@pytest.mark.parametrize("options", [{"near_plane": 3.6, "far_plane": 4.5}, {"radius_clip": 6.0}], ids=str)
def test_culling(device, options):
    assert_footprints(*matches(scene(), device, **options), FOOTPRINTS)


def test_splats_below_a_pixel_use_the_screen_filter(device):
    matches(scene() | {"scales": uniform(0.02, 0.08, 120, 3)}, device)


def test_sparse_gradients(device):
    found, _ = matches(scene(60), device, packed=True, sparse_grad=True)
    assert all(found.inputs[name].grad.is_sparse for name in ("means", "quats", "scales"))


def test_gradients_for_densification(device, packed):
    found, expected = matches(scene(), device, packed=packed, absgrad=True)
    for name, kind in (("gradient_2dgs", "grad"), ("means2d", "grad"), ("means2d", "absgrad")):
        wanted = getattr(expected.meta[name], kind)
        assert wanted.any()
        wanted = expected.rows(wanted) if packed else wanted
        assert_near(getattr(found.meta[name], kind), wanted, f"{name}.{kind}")


@pytest.mark.parametrize("name", FOOTPRINTS)
def test_gradients_that_enter_through_meta(device, packed, name):
    matches(scene(30), device, (*TRAINED, "viewmats"), lambda it: [it.rows(it.meta[name])], packed=packed)


def test_the_layout_of_meta(device, packed):
    arguments = scene(30) | {"packed": packed}
    found = render(splat.rasterization_2dgs, arguments, device)
    meta, visible = found.meta, (render(reference.rasterization_2dgs, arguments).meta["radii"] > 0).all(-1)
    numbers = {"width": WIDTH, "height": HEIGHT, "tile_size": 16, "tile_width": 3, "tile_height": 3}
    numbers["n_cameras"] = 2
    others = ("radii", "opacities", "camera_ids", "gaussian_ids", "render_distort", "gradient_2dgs")
    assert set(meta) == {*FOOTPRINTS, *TILE_LISTS, *numbers, *others}
    assert {name: meta[name] for name in numbers} == numbers
    assert torch.equal(meta["render_distort"], found.images[4])
    assert torch.equal(meta["gradient_2dgs"], torch.zeros_like(meta["means2d"]))
    for name, wanted in zip(("camera_ids", "gaussian_ids"), visible.nonzero().T, strict=True):
        torch.testing.assert_close(meta[name], wanted.to(device) if packed else None, rtol=0, atol=0)


def test_backward_twice(device):
    arguments = scene(60) | {"render_mode": "D"}
    found = render(splat.rasterization_2dgs, arguments, device)
    expected = render(reference.rasterization_2dgs, arguments)
    for each in (found, expected):
        loss(*each.images).backward(retain_graph=True)
        each.images[4].sum().backward()
    assert_gradients(found.inputs, expected.inputs)
