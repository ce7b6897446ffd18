"""Lights, cameras, fields and volumes through pynari, against closed forms."""

import os
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from anari_clients import RGBA_SRGB, SQUARE, UFIXED8, column, shift
from numpy.testing import assert_allclose

import any3d

Y, X = (np.mgrid[:16, :16] + 0.5) / 8 - 1
FIXTURES = Path(__file__).parents[2] / "crates/any3d-formats/tests/fixtures/fields"


def irradiance(client, subtype, samples=1, **light):
    world = {"surface": [client.surface()], "light": [client.make("Light", subtype, **light)]}
    return client.draw(world, pixelSamples=samples)["color"][..., 0] * np.pi / 0.5


def test_ambient_light_gives_the_albedo(pynari):
    world = {"surface": [pynari.surface()]}
    assert_allclose(pynari.draw(world)["color"][..., :3], 0.5, atol=1e-4)
    seen = pynari.draw(world, ambientRadiance=2.0, ambientColor=(1, 0.5, 0))
    assert_allclose(seen["color"][3, 3], [1, 0.5, 0, 1], atol=1e-4)


@pytest.mark.parametrize("angle", np.radians([0, 60, 80]))
def test_the_sun_falls_off_as_the_cosine(pynari, angle):
    seen = irradiance(pynari, "directional", direction=(np.sin(angle), 0, -np.cos(angle)), irradiance=2.0)
    assert_allclose(seen, 2 * np.cos(angle), rtol=1e-4)


@pytest.mark.parametrize(
    "strength", [{"intensity": 3.0}, {"power": 12 * np.pi}, {"radiance": 300 / np.pi, "radius": 0.1}]
)
def test_a_point_falls_off_as_the_square(pynari, strength):
    seen = irradiance(pynari, "point", position=(0.5, 0, 1), **strength)
    assert_allclose(seen, 3 / ((X - 0.5) ** 2 + Y**2 + 1) ** 1.5, rtol=1e-3)


def test_a_spot_puts_its_power_within_its_cone(pynari):
    seen = irradiance(pynari, "spot", 64, position=(0, 0, 1), openingAngle=1.4, falloffAngle=0.3, power=5.0)
    assert seen.mean() * 4 == pytest.approx(5, rel=0.01)
    assert not seen[np.hypot(X, Y) > np.tan(0.7) + 0.09].any()


@pytest.mark.parametrize(("side", "share"), [("front", 1), ("back", 0), ("both", 0.5)])
def test_a_quad_light_has_its_form_factor(pynari, side, share):
    edges = {"edge1": (20, 0, 0), "edge2": (0, 20, 0), "visible": 0}
    seen = irradiance(pynari, "quad", 64, position=(-10, -10, 10), side=side, power=400 * np.pi, **edges)
    assert seen[6:10, 6:10].mean() == pytest.approx(share * 8**0.5 * np.arctan(0.5**0.5), rel=0.01)


def test_a_light_moves_with_its_instance(pynari):
    group = pynari.make("Group", light=[pynari.make("Light", "point", position=(0, 0, 0.5))])
    lamp = pynari.make("Instance", "transform", group=group, transform=shift(0.5, 0, 0, 2))
    seen = pynari.draw({"surface": [pynari.surface()], "instance": [lamp]})["color"][..., 0]
    assert_allclose(seen * 2 * np.pi, ((X - 0.5) ** 2 + Y**2 + 1) ** -1.5, rtol=1e-3)


def test_a_sky_lights_from_its_last_rows_and_shows_in_a_panorama(pynari):
    upper = np.float32(Y > 0)[..., None].repeat(3, -1)
    assert irradiance(pynari, "hdri", 64, radiance=upper, scale=2.0).mean() == pytest.approx(
        2 * np.pi, rel=0.02
    )
    image = np.random.default_rng(0).random((16, 16, 3), "f4")
    camera = pynari.make("Camera", "omnidirectional", direction=(1, 0, 0), up=(0, 0, 1))
    seen = pynari.draw({"light": [pynari.make("Light", "hdri", radiance=image)]}, camera)
    assert_allclose(seen["color"][..., :3], image, atol=1e-3)


def test_a_perspective_camera_has_its_region_and_planes(pynari):
    world = {"surface": [pynari.surface(vertex_position=SQUARE * 20)]}

    def depths(**more):
        camera = pynari.make("Camera", "perspective", position=(0, 0, 2), fovy=np.pi / 2, aspect=2.0, **more)
        return pynari.draw(world, camera)["depth"]

    assert_allclose(depths(near=1.99, far=2.01), 2 * np.sqrt(1 + 4 * X**2 + Y**2), rtol=1e-5)
    corner = 2 * np.sqrt(1 + (X + 1) ** 2 + ((Y - 1) / 2) ** 2)
    assert_allclose(depths(imageRegion=(0.5, 0, 1, 0.5)), corner, rtol=1e-5)
    assert np.isinf([depths(near=2.01), depths(far=1.99)]).all()


@pytest.mark.parametrize(("focus", "blurred"), [(2.0, 0), (1.0, 4)])
def test_a_lens_blurs_what_is_out_of_focus(pynari, focus, blurred):
    half = pynari.surface(vertex_position=(SQUARE + np.float32([1, 0, 0])) * 20)
    lens = {"fovy": np.pi / 2, "apertureRadius": 0.5, "focusDistance": focus}
    camera = pynari.make("Camera", "perspective", position=(0, 0, 2), **lens)
    seen = pynari.draw({"surface": [half]}, camera, pixelSamples=64, background=(0, 0, 0, 0))
    assert (abs(seen["color"][..., 3].mean(0) - 0.5) < 0.49).sum() == blurred


def test_a_background_shows_in_each_format(pynari):
    image = np.random.default_rng(0).random((16, 16, 4), "f4")
    srgb = np.where(image > 0.0031308, 1.055 * image ** (1 / 2.4) - 0.055, 12.92 * image)
    srgb[..., 3] = image[..., 3]
    assert_allclose(pynari.draw({}, background=image)["color"], image, atol=1e-6)
    for kind, shown in [(UFIXED8 + 3, image), (RGBA_SRGB, srgb)]:
        assert_allclose(
            pynari.draw({}, channels={"color": kind}, background=image)["color"], 255 * shown, atol=0.51
        )


def regular(client, dtype="f4", scale=1):
    data = column(np.broadcast_to(np.linspace(0, scale, 4)[:, None, None], (4, 3, 2)), dtype)
    return client.make(
        "SpatialField", "structuredRegular", data=data, origin=(-1, -1, 0), spacing=(2, 1, 1 / 3)
    )


def unstructured(client, kind=12, cells=((0, 1, 2, 3, 4, 5, 6, 7),)):
    corners = np.concatenate([SQUARE, SQUARE + np.float32([0, 0, 1])]) * np.float32([1.01, 1.02, 1])
    return client.make(
        "SpatialField",
        "unstructured",
        vertex_position=corners,
        vertex_data=corners[:, 2:],
        index=column(np.ravel(cells), "u4"),
        cell_index=column(np.arange(len(cells)) * len(cells[0]), "u4"),
        cell_type=column([kind] * len(cells), "u1"),
    )


def amr(client):
    """Fine cells where x is negative, and coarse ones elsewhere."""
    ramps = [np.repeat((np.arange(side) + 0.5) / side, side * side) for side in (16, 8)]
    return client.make(
        "SpatialField",
        "amr",
        block_bounds=np.int32([[0, 0, 0], [15, 15, 15], [8, 0, 0], [15, 7, 7]]),
        block_level=column([0, 1], "i4"),
        data=column(np.concatenate(ramps)),
        origin=(-1, -1, 0),
        spacing=(1 / 16, 1 / 8, 1 / 16),
    )


# Each is z, from 0 to 1, all over the view.
FIELDS = {
    "floats": regular,
    "bytes": lambda client: regular(client, "u1", 255),
    "hexahedra": unstructured,
    "wedges": lambda client: unstructured(client, 13, [(0, 1, 2, 4, 5, 6), (0, 2, 3, 4, 6, 7)]),
    "pyramids": lambda client: unstructured(client, 3, [(0, 1, 2, 3, 6), (0, 4, 5, 1, 6), (0, 3, 7, 4, 6)]),
    "tetrahedra": lambda client: unstructured(
        client, 10, [(0, a, b, 6) for a, b in [(1, 2), (2, 3), (3, 7), (7, 4), (4, 5), (5, 1)]]
    ),
    "amr": amr,
}


@pytest.mark.parametrize("field", FIELDS)
def test_isosurfaces_lie_at_their_values(pynari, field):
    levels = {"isovalue": column([0.25, 0.5]), "primitive_color": np.eye(3, dtype="f4")}
    surface = pynari.surface("isosurface", pynari.matte("color"), field=FIELDS[field](pynari), **levels)
    seen = pynari.draw({"surface": [surface]})
    assert_allclose(seen["depth"], 4.5, atol=2e-3)
    assert (seen["primitiveId"] == 1).all()
    assert (seen["albedo"] == [0, 1, 0]).all()


@pytest.mark.parametrize("field", FIELDS)
def test_a_volume_follows_beer_and_lambert(pynari, field):
    volume = pynari.make(
        "Volume",
        "transferFunction1D",
        value=FIELDS[field](pynari),
        valueRange=(0, 2),
        color=np.float32([[1, 0, 0, 0.8]] * 3),
        opacity=column([0, 1]),
        unitDistance=0.25,
        albedo=0.0,
        emission=1.0,
    )
    seen = pynari.draw({"volume": [volume]}, pixelSamples=64, background=(0, 1, 0, 1))["color"].mean((0, 1))
    passed = np.exp(np.log1p(-0.4 * np.linspace(0, 1, 1001)).mean() / 0.25)
    assert_allclose(seen, [1 - passed, passed, 0, 1], atol=0.012)


def test_a_white_cloud_in_a_furnace_gains_no_energy(pynari):
    cloud = pynari.make("Volume", "transferFunction1D", value=regular(pynari), opacity=0.7, id=3)
    seen = pynari.draw({"volume": [cloud]}, pixelSamples=16, bounces=64, background=(1, 1, 1, 1))
    assert seen["color"][..., :3].mean() == pytest.approx(1, abs=0.01)
    assert (seen["objectId"] == 3).mean() == pytest.approx(0.7, abs=0.1)


def test_a_nanovdb_level_set_is_its_ball(pynari):
    grid = zlib.decompress((FIXTURES / "ball.nvdb").read_bytes()[205:])
    field = pynari.make("SpatialField", "nanovdb", data=column(np.frombuffer(grid, "u1"), "u1"))
    camera = pynari.make("Camera", "orthographic", position=(20, 20, 50), height=20.0)
    seen = pynari.draw({"surface": [pynari.surface("isosurface", field=field, isovalue=0.0)]}, camera)
    assert_allclose(seen["depth"], 30 - np.sqrt(18**2 - 100 * (X**2 + Y**2)), atol=0.05)


def test_a_new_process_finds_the_library_in_its_folder():
    program = "import pynari; print(pynari.newDevice('any3d').getObjectSubtypes(pynari.LIGHT))"
    environment = {**os.environ, "LD_LIBRARY_PATH": str(any3d.anari_library_dir())}
    assert b"'spot'" in subprocess.check_output([sys.executable, "-c", program], env=environment)
