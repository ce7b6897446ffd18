"""Geometries, materials, samplers and instances through pynari, against closed forms."""

import numpy as np
import pytest
from anari_clients import NO_ID, SQUARE, UINT64, Typed, column, shift
from numpy.testing import assert_allclose, assert_array_equal

Y, X = (np.mgrid[:16, :16] + 0.5) / 8 - 1
U, V = (X + 1) / 2, (Y + 1) / 2
ENDS = np.float32([[-0.5, 0, 0], [0.5, 0, 0]])


def dome(square):
    return np.where(square > 0, 5 - np.sqrt(np.abs(square)), np.inf)


def flat(covered):
    return np.where(covered, 5, np.inf)


SHAPES = {
    # The last vertex makes no whole triangle.
    "triangle": ({"vertex_position": SQUARE * np.float32([1, 0.9, 1])}, flat((Y < 0.9 * X) & (Y > -0.9))),
    "quad": (
        {"vertex_position": SQUARE[::-1] / 2, "primitive_index": np.uint32([[3, 2, 1, 0]])},
        flat(np.maximum(abs(X), abs(Y)) < 0.5),
    ),
    "sphere": (
        {"vertex_position": ENDS, "vertex_radius": column([0.2, 0.4])},
        dome(np.maximum(0.04 - (X + 0.5) ** 2, 0.16 - (X - 0.5) ** 2) - Y**2),
    ),
    "cylinder": (
        {"vertex_position": ENDS, "primitive_radius": column([0.3])},
        dome(np.where(abs(X) < 0.5, 0.09 - Y**2, 0)),
    ),
    "cone": (
        {"vertex_position": ENDS, "vertex_radius": column([0.2, 0.6])},
        dome(np.where(abs(X) < 0.5, (0.4 + 0.4 * X) ** 2 - Y**2, 0)),
    ),
    "curve": (
        {"vertex_position": np.float32([[-0.5, 0, 0], [0.1, 0, 0], [0.5, 0, 0]]), "radius": 0.3},
        dome(0.09 - Y**2 - np.maximum(abs(X) - 0.5, 0) ** 2),
    ),
}


@pytest.mark.parametrize("subtype", SHAPES)
def test_a_shape_has_its_depths(pynari, subtype):
    parameters, depths = SHAPES[subtype]
    seen = pynari.draw({"surface": [pynari.update(pynari.surface(subtype, **parameters), id=0)]})
    assert_allclose(seen["depth"], depths, atol=1e-4)
    assert_array_equal(seen["objectId"], np.where(np.isfinite(depths), 0, NO_ID))


@pytest.mark.parametrize(
    ("caps", "depth"),
    [({}, np.inf), ({"caps": "first"}, 5), ({"caps": "both"}, 4), ({"vertex_cap": column([0, 1], "u1")}, 4)],
)
def test_caps_close_their_ends(pynari, caps, depth):
    tube = pynari.surface("cylinder", vertex_position=np.float32([[0, 0, 0], [0, 0, 1]]), **caps)
    assert pynari.draw({"surface": [tube]})["depth"][8, 8] == pytest.approx(depth)


def test_a_curve_has_only_the_segments_of_its_index(pynari):
    points = np.float32([[x, 0, 0] for x in (-0.9, -0.4, 0.4, 0.9)])
    curve = pynari.surface("curve", vertex_position=points, primitive_index=column([2, 0], "u4"), radius=0.1)
    assert list(pynari.draw({"surface": [curve]})["primitiveId"][8, [2, 8, 13]]) == [1, NO_ID, 0]


@pytest.mark.parametrize("name", ["color", "attribute0", "attribute3"])
def test_the_finest_rate_of_an_attribute_counts(pynari, name):
    faces, ramp = np.uint32([[0, 1, 2], [0, 2, 3]]), (SQUARE + 1) / 2
    shown = np.stack([U, V, 0.5 + 0 * U], axis=-1)
    rates = [
        ({}, [0, 0, 0]),
        ({name: (0.1, 0.2, 0.3, 1)}, [0.1, 0.2, 0.3]),
        ({f"primitive_{name}": column([0.25, 0.75, 9])}, np.where(Y < X, 0.25, 0.75)[..., None] * [1, 0, 0]),
        ({f"vertex_{name}": ramp}, shown),
        ({f"faceVarying_{name}": 1 - ramp[faces.ravel()]}, 1 - shown),
    ]
    parameters = {"vertex_position": SQUARE, "primitive_index": faces}
    for more, colors in rates:
        parameters |= more
        seen = pynari.draw({"surface": [pynari.surface("triangle", pynari.matte(name), **parameters)]})
        assert_allclose((seen["albedo"] - colors)[X != Y], 0, atol=1e-5)


def sampled(client, subtype, **sampler):
    material = client.matte(client.make("Sampler", subtype, **sampler))
    square = client.surface("quad", material, vertex_position=SQUARE, vertex_attribute0=(SQUARE + 1) / 2)
    return client.draw({"surface": [square]})["albedo"]


@pytest.mark.parametrize(
    ("mode", "padding"),
    [("clampToEdge", "edge"), ("repeat", "wrap"), ("mirrorRepeat", "symmetric"), ("clampToBorder", None)],
)
def test_an_image_wraps(pynari, mode, padding):
    image = np.random.default_rng(0).integers(0, 256, (4, 4, 4), "u1")
    seen = sampled(
        pynari,
        "image2D",
        image=image,
        filter="nearest",
        wrapMode1=mode,
        wrapMode2=mode,
        borderColor=(0.2, 0.2, 0.2, 1),
        inTransform=shift(0, 0, 0, scale=4),
        inOffset=(-1.5, -1.5, 0, 0),
    )
    options = {"mode": padding} if padding else {"constant_values": 0.2}
    assert_allclose(seen, np.pad(image[..., :3] / 255, [(6, 6), (6, 6), (0, 0)], **options), atol=1e-6)


def test_the_other_samplers(pynari):
    seen = sampled(pynari, "image1D", image=column([0, 1]), outOffset=(0, 0.25, 0, 0))
    assert_allclose(seen, np.stack([np.clip(2 * U - 0.5, 0, 1), 0.25 + 0 * U, 0 * U], -1), atol=1e-5)
    block = np.random.default_rng(0).random((3, 16, 16, 1), "f4")
    assert_allclose(sampled(pynari, "image3D", image=block), block[1] * [1, 0, 0], atol=1e-4)
    swap = (0, 0.5, 0, 0, 0.5, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0.1, 1)
    seen = sampled(pynari, "transform", inAttribute="worldPosition", outTransform=swap, outOffset=(0.5,) * 4)
    assert_allclose(seen, np.stack([V, U, 0.6 + 0 * U], -1), atol=1e-5)


def test_a_primitive_sampler_starts_at_its_offset(pynari):
    sampler = pynari.make("Sampler", "primitive", array=np.eye(3, dtype="f4"), inOffset=Typed(UINT64, 1))
    balls = pynari.surface(
        "sphere", pynari.matte(sampler), vertex_position=ENDS, radius=0.4, primitive_id=column([7, 9], "u4")
    )
    seen = pynari.draw({"surface": [balls]})
    assert_array_equal(seen["albedo"][8, [4, 12]], np.eye(3)[1:])
    assert list(seen["primitiveId"][8, [4, 12]]) == [7, 9]


@pytest.mark.parametrize(
    ("mode", "coverage"), [("opaque", 1 + 0 * U), ("blend", 0.8 * U), ("mask", 1.0 * (0.8 * U > 0.4))]
)
def test_alpha_modes(pynari, mode, coverage):
    colors = np.float32([[1, 1, 1, alpha] for alpha in (0, 1, 1, 0)])
    material = pynari.matte("color", opacity=0.8, alphaMode=mode, alphaCutoff=0.4)
    square = pynari.surface("quad", material, vertex_position=SQUARE, vertex_color=colors)
    seen = pynari.draw({"surface": [square]}, pixelSamples=256, background=(0, 0, 0, 0))
    assert_allclose(seen["color"][..., 3].mean(0), coverage.mean(0), atol=0.03)


def test_normals_and_normal_maps_tilt_the_shading(pynari):
    tilted = np.float32([[0.6, 0, 0.8]])
    square = pynari.surface(vertex_position=SQUARE, vertex_normal=tilted.repeat(4, 0))
    assert_allclose(pynari.draw({"surface": [square]})["normal"][3, 5], tilted[0], atol=1e-5)
    material = pynari.make(
        "Material", "physicallyBased", normal=pynari.make("Sampler", "image1D", image=tilted)
    )
    square = pynari.surface(
        "quad", material, vertex_position=SQUARE, vertex_tangent=np.float32([[0, 1, 0]] * 4)
    )
    assert_allclose(pynari.draw({"surface": [square]})["normal"][3, 5], [0, 0.6, 0.8], atol=1e-5)


def physical_ball(client, **parameters):
    material = client.make("Material", "physicallyBased", **parameters)
    return client.surface("sphere", material, vertex_position=np.float32([[0, 0, 0]]), radius=1.5)


@pytest.mark.parametrize(
    ("material", "least"),
    [
        ({"metallic": 0.0}, 0.99),
        ({"metallic": 0.0, "specular": 1.0, "roughness": 0.3}, 0.9),
        ({"roughness": 0.0}, 0.99),
        ({"roughness": 0.5}, 0.85),
        ({"metallic": 0.0, "specular": 1.0, "roughness": 0.0, "transmission": 1.0}, 0.97),
    ],
)
def test_a_white_ball_in_a_furnace_gains_no_energy(pynari, material, least):
    seen = pynari.draw({"surface": [physical_ball(pynari, **material)]}, pixelSamples=64, bounces=16)
    assert least < seen["color"][..., :3].mean() < 1.01


def test_emission_shows_and_only_thick_glass_bends_it(pynari):
    lamp = pynari.make("Material", "physicallyBased", baseColor=(0, 0, 0), metallic=0.0, emissive="color")
    floor = pynari.surface(
        "quad", lamp, vertex_position=SQUARE * 20 - np.float32([0, 0, 9]), vertex_color=(SQUARE + 1) * 10
    )
    assert_allclose(pynari.draw({"surface": [floor]})["color"][..., 0], 10 + X / 2, atol=1e-4)
    for thickness, sign in [(0.0, 1), (1.0, -1)]:
        ball = physical_ball(pynari, metallic=0.0, roughness=0.0, transmission=1.0, thickness=thickness)
        red = pynari.draw({"surface": [floor, ball]}, pixelSamples=64)["color"][6:10, :, 0]
        assert sign * (red[:, 8:].mean() - red[:, :8].mean()) > 0.2


def test_instances_place_number_and_colour_a_group(pynari):
    hidden = pynari.update(pynari.surface(), visible=0)
    group = pynari.make("Group", surface=[hidden, pynari.surface("quad", pynari.matte("color"))])
    first = pynari.make("Instance", "transform", group=group, transform=shift(-0.5, 0.5, 1, 0.5), id=40)
    second = pynari.make(
        "Instance", "transform", group=group, transform=shift(0.5, -0.5, 2, 0.5), color=(0, 1, 0.5, 1)
    )
    seen = pynari.draw({"instance": [first, second], "surface": [pynari.update(pynari.surface(), id=6)]})
    places = ([12, 4, 4], [4, 12, 4])
    assert_allclose(seen["depth"][places], [4, 3, 5], atol=1e-5)
    assert list(seen["instanceId"][places]) == [40, NO_ID, NO_ID]
    assert list(seen["objectId"][places]) == [NO_ID, NO_ID, 6]
    assert_array_equal(seen["albedo"][places], [[0, 0, 0], [0, 1, 0.5], [0.5] * 3])
