"""Empty, degenerate and oversized scenes, and bad arguments."""

import math

import pytest
import splat_reference as reference
import torch
from splat_reference.compare import (
    SPLATS,
    TRAINED,
    assert_image,
    assert_images,
    assert_near,
    assert_tile_lists,
    check,
    leaves,
    loss,
    render,
)
from splat_reference.scenes import DISTANCE, HEIGHT, WIDTH, head_on, only, rigid, scene, with_backgrounds

from any3d import splat

METHODS = {
    "3dgs": ("rasterization", {"packed": False}),
    "3dgs-packed": ("rasterization", {"packed": True}),
    "antialiased": ("rasterization", {"packed": False, "rasterize_mode": "antialiased"}),
    "2dgs": ("rasterization_2dgs", {"packed": False}),
    "2dgs-packed": ("rasterization_2dgs", {"packed": True}),
    "3dgut": ("rasterization", {"packed": False, "with_ut": True, "with_eval3d": True}),
}


@pytest.fixture(params=METHODS)
def method(request):
    """Our function and the reference's, each with the method's options."""
    name, options = METHODS[request.param]
    return [lambda it=it, **inputs: getattr(it, name)(**inputs, **options) for it in (splat, reference)]


def finite_render(function, arguments, device):
    found = render(function, arguments, device, (*TRAINED, "viewmats"))
    loss(*found.images).backward()
    assert all(image.isfinite().all() for image in found.images if image is not None)
    for name, value in found.inputs.items():
        if torch.is_tensor(value) and value.grad is not None:
            assert value.grad.isfinite().all(), name
    return found


@pytest.mark.parametrize("sh_degree", [None, 1])
@pytest.mark.parametrize(
    "rows", [slice(0), slice(2, None, 12), slice(3, None, 12)], ids=["none", "behind", "aside"]
)
def test_nothing_in_view(device, method, rows, sh_degree):
    arguments = with_backgrounds(only(scene(colors=(4, 3) if sh_degree else (3,)), rows))
    found = finite_render(method[0], arguments | {"sh_degree": sh_degree, "render_mode": "RGB+ED"}, device)
    image, alpha = found.images[:2]
    assert torch.equal(
        image[..., :3].cpu(), arguments["backgrounds"][:, None, None].expand(2, HEIGHT, WIDTH, 3)
    )
    assert not image[..., 3].any()
    assert not alpha.any()
    assert found.inputs["backgrounds"].grad.all()
    for name in SPLATS:
        assert_near(found.inputs[name].grad, None, name)
    assert not found.meta["radii"].any()
    assert_tile_lists(found.meta)


def test_one_camera_sees_nothing(device, method):
    arguments = with_backgrounds(scene(30, cameras=3))
    arguments["viewmats"][1, 2, 3] -= 100
    found, _ = check(*method, arguments, device)
    assert not found.images[1][1].any()


def test_one_splat_with_a_background(device, method):
    check(*method, with_backgrounds(head_on([[0.2, -0.1, DISTANCE]], 0.5, 0.8)), device)


def test_equal_depths_blend_in_the_order_given(device, method):
    means = [[0.01 * index, 0.1, DISTANCE] for index in range(40)]
    check(*method, head_on(means, 0.4, 0.3), device)


def test_a_splat_far_larger_than_the_image(device):
    arguments = head_on([[0.2, -0.1, DISTANCE], [0.1, 0.3, 0.02]], torch.tensor([[0.3], [50.0]]), 0.6)
    check(splat.rasterization, reference.rasterization, arguments, device, ("opacities", "colors"))


@pytest.mark.parametrize(("width", "height"), [(1, 1), (7, 3), (32, 32), (65, 17), (2, 97)])
def test_image_sizes(device, method, width, height):
    arguments = with_backgrounds(scene(40, cameras=1)) | {"width": width, "height": height}
    arguments["Ks"][0, :2, 2] = torch.tensor([width, height]) / 2
    # Small splats on the axis, which even the narrowest image shows.
    to_world = arguments["viewmats"][0].inverse()
    for row, depth in ((0, 2.0), (6, 2.5)):
        arguments["means"][row] = (to_world @ torch.tensor([0.001, 0.002, depth, 1]))[:3]
        arguments["scales"][row] = torch.tensor([0.01, 0.02, 0.015])
    check(*method, arguments, device)


@pytest.mark.parametrize("sh_degree", [None, 2])
def test_broken_splats_are_culled(device, method, sh_degree):
    arguments = scene(60, colors=(9, 3) if sh_degree else (3,)) | {"sh_degree": sh_degree}
    damage = [
        *(("scales", 0, value) for value in (math.inf, -math.inf, math.nan)),
        ("scales", ..., math.inf),
        *(("quats", ..., value) for value in (0, math.nan)),
        ("quats", 1, math.inf),
        *(("means", 2, value) for value in (math.inf, math.nan)),
        ("opacities", ..., math.nan),
    ]
    broken = torch.zeros(60, dtype=torch.bool)
    for row, (name, part, value) in zip(range(0, 60, 6), damage, strict=True):
        arguments[name][row, part] = value
        broken[row] = True
    arguments["colors"][broken] = math.nan
    found, expected = finite_render(method[0], arguments, device), render(method[1], only(arguments, ~broken))
    assert_images(found.images, expected.images)
    loss(*expected.images).backward()
    for name in SPLATS:
        gradient = found.inputs[name].grad.cpu()
        assert not gradient[broken].any(), name
        assert_near(gradient[~broken], expected.inputs[name].grad, name)
    if found.meta["gaussian_ids"] is None:
        assert not any(found.meta[name][:, broken].any() for name in ("radii", "means2d", "depths"))
    else:
        assert not broken[found.meta["gaussian_ids"].cpu()].any()


@pytest.mark.parametrize("axes", [0, slice(None)], ids=["one-axis", "all-axes"])
@pytest.mark.parametrize("scale", [0, 1e-30, 1e-12, 1e9, 1e30])
def test_extreme_scales_stay_finite(device, method, scale, axes):
    arguments = scene(30, cameras=1)
    arguments["scales"][::6, axes] = scale
    assert finite_render(method[0], arguments, device).images[1].any()


def test_negative_scales_act_as_their_size(device, method):
    arguments = scene(30, cameras=1)
    arguments["scales"][::2, 1] *= -1
    check(*method, arguments, device)


def test_splats_on_the_axis_and_at_the_eye_stay_finite(device, method):
    arguments = head_on([[0, 0, DISTANCE], [0, 0, 0], [1, 0, 0]], 0.3, 0.7)
    arguments |= {"colors": torch.ones(3, 4, 3), "sh_degree": 1}
    assert finite_render(method[0], arguments, device).images[1].max() > 0.6


@pytest.mark.parametrize("options", [METHODS["3dgs"][1], METHODS["3dgut"][1]], ids=["3dgs", "3dgut"])
def test_a_fisheye_is_a_pinhole_on_its_axis(device, options):
    arguments = head_on([[0, 0, DISTANCE]], 0.05, 0.7) | options
    found = finite_render(splat.rasterization, arguments | {"camera_model": "fisheye"}, device)
    assert_images(found.images, render(reference.rasterization, arguments).images)


def test_a_surfel_seen_edge_on_stays_finite(device):
    arguments = head_on([[0, 0, DISTANCE]], 0.3, 0.7) | {"quats": torch.tensor([[0.5, 0.5, 0.5, 0.5]])}
    arguments["Ks"][0, :2, 2] = 20.5
    assert finite_render(splat.rasterization_2dgs, arguments, device).images[1].max() < 0.71


# 2^18 splats on each of 2^14 squares of 32 pixels: the count is 0 in 32 bits, whatever the tile size.
MANY, SIDE = 2**18, 4096


@pytest.mark.parametrize("count", [2**15, MANY])
def test_too_many_tile_keys(device, count):
    means2d = torch.full((1, count, 2), SIDE / 2, device=device)
    with pytest.raises(ValueError, match="intersections"):
        splat.isect_tiles(means2d, means2d.int(), means2d[..., 0], 16, SIDE // 16, SIDE // 16)


def test_too_many_intersections_to_render(device):
    arguments = only(head_on([[0, 0, DISTANCE]], 1e5, 0.8), torch.zeros(MANY, dtype=torch.long))
    arguments |= {"colors": torch.full((MANY, 1), 0.25), "width": SIDE, "height": SIDE}
    try:
        image = splat.rasterization(**leaves(arguments, device, ()))[0][:, ::31, ::31]
    except ValueError as error:
        assert "intersections" in str(error)
        return
    assert_image(image, torch.full_like(image, 0.25))


def assert_refused(function, device, name, changes):
    """The error names the argument, and leaves the library usable."""
    with pytest.raises((ValueError, TypeError), match=name):
        function(**leaves(scene(10) | changes, device))
    assert function(**leaves(scene(10), device))[1].any()


def named(cases):
    return pytest.mark.parametrize(("name", "changes"), cases, ids=[name for name, _ in cases])


@pytest.mark.parametrize("function", ["rasterization", "rasterization_2dgs"])
@named(
    [
        ("means", {"means": torch.ones(10, 2)}),
        ("means", {"means": [[0.0, 0.0, 1.0]] * 10}),
        ("quats", {"quats": torch.ones(9, 4)}),
        ("quats", {"quats": None}),
        ("scales", {"scales": torch.ones(10, 2)}),
        ("opacities", {"opacities": torch.ones(10, 1)}),
        ("colors", {"colors": torch.ones(9, 3)}),
        ("colors", {"colors": torch.ones(3, 10, 3)}),
        ("colors", {"colors": torch.ones(10, 0)}),
        ("colors", {"sh_degree": 0}),
        ("colors|sh_degree", {"colors": torch.ones(10, 8, 3), "sh_degree": 2}),
        ("sh_degree", {"colors": torch.ones(10, 36, 3), "sh_degree": 5}),
        ("sh_degree", {"colors": torch.ones(10, 4, 3), "sh_degree": -1}),
        ("viewmats", {"viewmats": torch.eye(4)}),
        ("viewmats", {"viewmats": torch.ones(2, 3, 4)}),
        ("Ks", {"Ks": torch.ones(3, 3, 3)}),
        ("width", {"width": -1}),
        ("height", {"height": -1}),
        ("backgrounds", {"backgrounds": torch.ones(2, 4)}),
        ("tile_size", {"tile_size": 12}),
        ("tile_size", {"tile_size": 0}),
        ("render_mode", {"render_mode": "RGBA"}),
        ("sparse_grad", {"sparse_grad": True, "packed": False}),
    ]
)
def test_bad_arguments(device, function, name, changes):
    assert_refused(getattr(splat, function), device, name, changes)


UT = METHODS["3dgut"][1]


@named(
    [
        ("rasterize_mode", {"rasterize_mode": "smooth"}),
        ("camera_model", {"camera_model": "panorama"}),
        ("covars", {"covars": torch.ones(10, 6)}),
        ("packed", UT | {"packed": True}),
        ("covars|quats", UT | {"covars": torch.eye(3).repeat(10, 1, 1)}),
        ("with_ut", {"camera_model": "ftheta"}),
        ("with_ut", {"radial_coeffs": torch.zeros(2, 6)}),
        ("radial_coeffs", UT | {"radial_coeffs": torch.zeros(2, 3)}),
        ("tangential_coeffs", UT | {"tangential_coeffs": torch.zeros(1, 2)}),
        ("thin_prism_coeffs", UT | {"thin_prism_coeffs": torch.zeros(2, 2)}),
        ("ftheta_coeffs", UT | {"camera_model": "ftheta"}),
        ("viewmats_rs", UT | {"rolling_shutter": splat.RollingShutterType.ROLLING_TOP_TO_BOTTOM}),
        ("viewmats_rs", UT | {"viewmats_rs": rigid(torch.zeros(2, 6))}),
    ]
)
def test_bad_arguments_in_3d(device, name, changes):
    assert_refused(splat.rasterization, device, name, changes)


@named([("distloss", {"distloss": True}), ("depth_mode", {"depth_mode": "mean", "render_mode": "RGB+D"})])
def test_bad_arguments_in_2d(device, name, changes):
    assert_refused(splat.rasterization_2dgs, device, name, changes)


def test_one_background_serves_all_images(device, method):
    arguments, color = leaves(scene(10), device, ()), torch.tensor([0.2, 0.5, 0.9], device=device)
    each = method[0](**arguments, backgrounds=color.repeat(len(arguments["viewmats"]), 1))[0]
    assert torch.equal(method[0](**arguments, backgrounds=color)[0], each)


def test_four_radial_coefficients_are_the_first_of_six(device):
    arguments = leaves(scene(10), device, ()) | UT
    six = torch.tensor([[0.1, -0.03, 0.01, 0.02, 0, 0]] * 2, device=device)
    images = [splat.rasterization(**arguments, radial_coeffs=terms)[0] for terms in (six, six[:, :4])]
    assert torch.equal(*images)


def test_a_singular_pose_has_a_finite_gradient(device, method):
    arguments = head_on([[0, 0, DISTANCE]], 0.3, 0.7) | {"colors": torch.ones(1, 4, 3), "sh_degree": 1}
    arguments["viewmats"][0, 0, 0] = 0
    finite_render(method[0], arguments, device)


def test_normals_in_meta_do_not_depend_on_when_they_are_read(device):
    arguments = leaves(scene(10), device, ("quats",))
    early, late = (splat.rasterization_2dgs(**arguments)[-1] for _ in range(2))
    expected = early["normals"]
    arguments["viewmats"].zero_()
    with torch.inference_mode():
        found = late["normals"]
    assert found.requires_grad and torch.equal(found, expected)
