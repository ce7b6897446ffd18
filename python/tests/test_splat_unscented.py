"""3DGUT: the unscented projection through every lens, and blending along rays."""

import pytest
import splat_reference as reference
import torch
from splat_reference.compare import (
    TRAINED,
    assert_footprints,
    assert_near,
    assert_radii,
    assert_tile_lists,
    check,
    leaves,
    loss,
)
from splat_reference.lenses import pixel_centres
from splat_reference.scenes import HEIGHT, WIDTH, haze, rigid, scene, uniform, with_backgrounds

from any3d import splat

UT = {"packed": False, "with_ut": True, "with_eval3d": True}
ROLLING = [shutter for shutter in splat.RollingShutterType if shutter.name != "GLOBAL"]


def per_camera(*terms):
    return torch.tensor(terms) * torch.tensor([[1.0], [0.6]])


def ftheta(defining, max_angle=1.4):
    """The polynomials are only roughly each other's inverse, so it matters which one defines the lens."""
    coeffs = splat.FThetaCameraDistortionParameters(
        reference_poly=splat.FThetaPolynomialType[defining],
        pixeldist_to_angle_poly=(0, 1 / 32, 2e-5, 2e-6, 1e-8, 1e-10),
        angle_to_pixeldist_poly=(0, 32.2, -0.6, -2, -0.2, 0.1),
        max_angle=max_angle,
        linear_cde=(1.03, 0.02, -0.04),
    )
    return {"camera_model": "ftheta", "ftheta_coeffs": coeffs}


OPENCV = {
    "radial_coeffs": per_camera(0.12, -0.04, 0.01, 0.03, 0.02, -0.005),
    "tangential_coeffs": per_camera(0.01, -0.02),
    "thin_prism_coeffs": per_camera(0.01, -0.004, -0.015, 0.006),
}
# The focal length, and the arguments.
LENSES = {
    "pinhole": (40, {}),
    "opencv": (40, OPENCV),
    "tangential": (40, {"tangential_coeffs": OPENCV["tangential_coeffs"]}),
    "ortho": (10, {"camera_model": "ortho"}),
    "fisheye": (30, {"camera_model": "fisheye"}),
    "fisheye-distorted": (
        30,
        {"camera_model": "fisheye", "radial_coeffs": per_camera(0.08, -0.02, 0.006, 0.001)},
    ),
    "ftheta-to-angle": (30, ftheta("PIXELDIST_TO_ANGLE")),
    "ftheta-to-distance": (30, ftheta("ANGLE_TO_PIXELDIST")),
}


def through(lens, count=80, **options):
    focal, arguments = LENSES[lens]
    return scene(count, focal=focal, **options) | arguments


def moving(arguments, shutter):
    motion = rigid(torch.tensor([0.02, -0.03, 0.04, 0.05, -0.04, 0.1]))
    return arguments | {"rolling_shutter": shutter, "viewmats_rs": motion @ arguments["viewmats"]}


def matches(arguments, device, **options):
    return check(splat.rasterization, reference.rasterization, arguments | UT | options, device)


def assert_projection(arguments, device, **options):
    arguments = {name: it for name, it in arguments.items() if name != "colors"} | options
    radii, *found = splat.fully_fused_projection_with_ut(**leaves(arguments, device))
    wanted_radii, *expected = reference.project_unscented(**leaves(arguments))
    assert wanted_radii.any()
    assert_radii(radii, wanted_radii)
    for name, *pair in zip(("means2d", "depths", "conics", "compensations"), found, expected, strict=True):
        assert_near(*pair, name)


@pytest.mark.parametrize("lens", LENSES)
def test_the_reference_casts_rays_that_project_back_to_their_pixels(lens):
    inputs = leaves(through(lens))
    for name in ("means", "quats", "scales", "opacities", "colors"):
        del inputs[name]
    camera, pixels = reference.cameras(**inputs)[(0,)], pixel_centres(WIDTH, HEIGHT, torch.float64)
    origins, directions, valid = camera.rays(pixels)
    assert valid.all()
    assert (camera.image(origins + 3 * directions, 0.1)[0] - pixels).abs().max() < 1e-4


@pytest.mark.parametrize("lens", LENSES)
def test_lenses(device, lens):
    found, expected = matches(with_backgrounds(through(lens)), device)
    assert_footprints(found, expected, ("means2d", "depths", "conics"))
    assert_tile_lists(found.meta)


@pytest.mark.parametrize("shutter", ROLLING, ids=lambda it: it.name)
def test_rolling_shutters(device, shutter):
    arguments = moving(scene(60, colors=(4, 3)), shutter)
    found, expected = matches(arguments, device, sh_degree=1, render_mode="RGB+D")
    assert_footprints(found, expected, ("means2d", "depths", "conics"))


@pytest.mark.parametrize("lens", ["opencv", "fisheye-distorted", "ftheta-to-distance"])
def test_a_rolling_shutter_behind_a_lens(device, lens):
    matches(moving(through(lens, 60), ROLLING[0]), device)


@pytest.mark.parametrize("lens", ["pinhole", "opencv", "ortho"])
def test_the_projection_alone_passes_no_gradient_to_shapes(device, lens):
    found, _ = matches(through(lens, colors=(4, 3)), device, with_eval3d=False, sh_degree=1)
    assert_near(found.inputs["scales"].grad, None)


@pytest.mark.parametrize("lens", ["pinhole", "ortho", "fisheye"])
def test_rays_after_the_linear_projection(device, lens):
    matches(through(lens), device, with_ut=False, render_mode="RGB+D", rasterize_mode="antialiased")


@pytest.mark.parametrize(
    "options",
    [
        {"tile_size": 8},
        {"rasterize_mode": "antialiased"},
        {"render_mode": "ED"},
        {"render_mode": "RGB+ED"},
        {"near_plane": 3.6, "far_plane": 4.5, "radius_clip": 4.0, "eps2d": 0.6},
    ],
    ids=str,
)
def test_options(device, options):
    matches(with_backgrounds(scene(80)), device, **options)


@pytest.mark.parametrize("channels", [1, 5, 33])
def test_channels(device, channels):
    matches(with_backgrounds(scene(60, colors=(channels,))), device)


def test_hundreds_of_splats_over_one_pixel(device):
    matches(haze(), device)


def test_batches_with_their_own_lenses_and_colors(device):
    arguments = scene(30, batch=(3,), colors=(25, 3), per_camera=True)
    matches(arguments, device, sh_degree=4, radial_coeffs=uniform(0, 0.1, 3, 2, 6))


@pytest.mark.parametrize("lens", ["pinhole", "opencv", "ortho", "fisheye-distorted", "ftheta-to-angle"])
def test_pose_gradients(device, lens):
    def posed(function):
        return lambda twists, viewmats, **others: function(viewmats=rigid(twists) @ viewmats, **others)

    arguments = through(lens, 60, colors=(4, 3)) | UT | {"sh_degree": 1, "twists": torch.zeros(2, 6)}
    check(posed(splat.rasterization), posed(reference.rasterization), arguments, device, (*TRAINED, "twists"))


def test_a_rolling_shutter_has_no_pose_gradients(device):
    inputs = leaves(moving(scene(20), ROLLING[0]) | UT, device, ("viewmats",))
    with pytest.raises(NotImplementedError):
        loss(splat.rasterization(**inputs)[0]).backward()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"alpha": 0.7, "beta": 1.0, "kappa": 0.5},
        {"in_image_margin_factor": 0.4},
        {"alpha": 1.0, "require_all_sigma_points_valid": False},
    ],
    ids=str,
)
def test_the_transform_s_parameters(device, settings):
    ut_params = splat.UnscentedTransformParameters(**settings)
    assert_projection(through("opencv", 120), device, ut_params=ut_params, calc_compensations=True)


def test_the_projection_without_opacities(device):
    assert_projection(scene(), device, opacities=None)


def test_strong_barrel_distortion_culls_the_rim(device):
    assert_projection(scene(), device, radial_coeffs=per_camera(-0.8, 0, 0, 0, 0, 0))


def test_points_beyond_the_widest_angle_land_on_its_circle(device):
    assert_projection(scene() | ftheta("ANGLE_TO_PIXELDIST", max_angle=0.5), device)
