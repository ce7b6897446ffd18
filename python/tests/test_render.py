"""The path tracer's Python interface, against closed forms and ray queries."""

import dataclasses
import doctest
import sys
from pathlib import Path

import numpy as np
import pytest

import any3d
from any3d.mesh import shapes
from any3d.ray import Bvh
from any3d.render import (
    Camera,
    Field,
    Frame,
    Geometry,
    Group,
    Instance,
    Isosurface,
    Light,
    Material,
    Scene,
    Surface,
    Texture,
    Volume,
)

# The camera's frame is the square, and its rays start two above it.
SQUARE = Geometry.quads(
    [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], uvs=[[0, 1], [1, 1], [1, 0], [0, 0]]
)
ABOVE = Camera.orthographic((0, 0, 2))
CHANNELS = ["depth", "normal", "albedo", "primitive_id", "object_id", "instance_id"]


def draw(*objects, lights=(), side=8, samples=4, device=None, **options):
    scene = Scene(objects, lights, device=device)
    return scene.render(ABOVE, (side, side), samples, **{"channels": CHANNELS} | options)


def middles(side):
    """The x and the y of each pixel's middle."""
    along = (np.arange(side) + 0.5) / side * 2 - 1
    return np.meshgrid(along, -along)


def moved(*offset):
    transform = np.eye(4)
    transform[:3, 3] = offset
    return transform


def test_the_example_runs():
    failed, attempted = doctest.testmod(any3d.render)
    assert attempted and not failed


@pytest.mark.parametrize(
    ("light", "irradiance"),
    [
        (Light.ambient(2), 2 * np.pi),
        (Light.sky(np.full((4, 8, 3), 4.0), 0.5), 2 * np.pi),
        (Light.directional((3, 0, -4), 2), 2 * 0.8),
        (Light.point((0, 0, 100), 2e4), 2),
        (Light.spot((0, 0, 100), (0, 0, -1), 2e4), 2),
        (Light.spot((0, 0, 100), (1, 0, -1), 2e4), 0),
        (Light.quad((0, 0, 100), [(0, 1, 0), (2, 0, 0)], 1e4), 2),
        (Light.quad((0, 0, 100), [(0, 1, 0), (2, 0, 0)], 1e4, side="back"), 0),
    ],
)
def test_each_light_gives_its_irradiance(device, light, irradiance):
    color = np.array([0.2, 0.5, 0.7])
    frame = draw(Surface(SQUARE, Material(color)), lights=[light], samples=256, device=device)
    np.testing.assert_allclose(frame.color.mean((0, 1)), [*color * irradiance / np.pi, 1], rtol=0.01)


def test_frames_are_of_the_geometrys_library(arrays):
    ball = shapes.sphere(0.8)
    vertices, faces = arrays.make(ball.vertices), arrays.make(ball.faces.astype("int64"))
    frame = draw(Geometry.mesh(vertices, faces), lights=[Light.ambient()])
    wanted = draw(Geometry.mesh(ball.vertices, ball.faces), lights=[Light.ambient()])
    for name in "color", "srgb", *CHANNELS:
        assert type(getattr(frame, name)) is type(vertices)
        np.testing.assert_allclose(arrays.to_numpy(getattr(frame, name)), getattr(wanted, name), atol=1e-5)
    assert type(Scene([SQUARE], [], like=vertices).render(size=(2, 2)).color) is type(vertices)


def test_depths_and_ids_are_those_of_ray_queries(device):
    torus, (x, y) = shapes.torus().transformed(np.diag([0.6, 0.5, 0.7, 1])), middles(32)
    hits = Bvh(torus).intersect(np.dstack([x, y, 0 * x + 2]), (0, 0, -1))
    frame = draw(Geometry.spheres([[9, 9, 9]]), Geometry.mesh(torus), side=32, device=device)
    np.testing.assert_allclose(frame.depth, hits.distance, atol=1e-4)
    assert np.mean(frame.primitive_id == hits.face) > 0.98
    np.testing.assert_array_equal(frame.object_id, np.where(hits.face >= 0, 1, -1))


@pytest.mark.parametrize(
    ("geometry", "height"),
    [
        (Geometry.spheres([[0, 0, 0]], [1.5]), lambda x, y: np.sqrt(1.5**2 - x**2 - y**2)),
        (Geometry.cylinders([[-2, 0, 0], [2, 0, 0]], radius=1.2), lambda x, y: np.sqrt(1.2**2 - y**2)),
        (Geometry.cylinders([[0, 0, 0], [0, 0, 1]], [[0, 1]], [2]), lambda x, y: 1 + 0 * x),
        (Geometry.cones([[0, 0, -1], [0, 0, 1]], None, [2, 0]), lambda x, y: 1 - np.hypot(x, y)),
        (Geometry.curve([[0, -2, 0], [0, 0, 0], [0, 2, 0]], 1.2), lambda x, y: np.sqrt(1.2**2 - x**2)),
    ],
)
def test_round_shapes_have_their_heights(geometry, height):
    np.testing.assert_allclose(2 - draw(geometry).depth, height(*middles(8)), atol=1e-4)


def test_instances_have_places_and_ids_and_groups_refit():
    group = Group([Surface(Geometry.spheres([[0, 0, 0]], 0.4), id=7)])
    frame = draw(Instance(group, moved(-0.5, 0.5, 0)), Instance(group, moved(0.5, -0.5, 1), id=9), side=2)
    assert frame.instance_id.tolist() == [[0, -1], [-1, 9]]
    assert frame.object_id.tolist() == [[7, -1], [-1, 7]]
    np.testing.assert_allclose(frame.depth, [[1.6, np.inf], [np.inf, 0.6]], atol=1e-5)
    refitted = group.refitted([Geometry.spheres([[0.5, 0.5, 0]], 0.3)])
    np.testing.assert_allclose(draw(refitted, side=2).depth, [[np.inf, 1.7], [np.inf] * 2], atol=1e-5)


def test_attributes_colour_shapes_and_are_copied():
    x, y = middles(8)
    corners = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], "float32")
    by_vertex, by_corner = (SQUARE.with_attribute("color", values) for values in (corners, corners[None]))
    other = Surface(SQUARE.with_attribute(3, corners), Material(Texture(None, 3)))
    corners[:] = 0
    for shape in by_vertex, by_corner, other:
        np.testing.assert_allclose(
            draw(shape, samples=64).albedo, np.dstack([x + 1, y + 1, 0 * x]) / 2, atol=0.01
        )
    by_shape = SQUARE.with_attribute("color", np.array([[255, 128, 0]], "uint8"))
    np.testing.assert_allclose(draw(by_shape).albedo[3, 4], [1, 0.21586, 0], atol=1e-4)


def test_textures_lie_as_their_images():
    image = np.random.default_rng(0).integers(0, 256, (2, 4, 3), dtype="uint8")
    spread = image.repeat(4, 0).repeat(2, 1)

    def albedo(*arguments, **options):
        return draw(Surface(SQUARE, Material(Texture(*arguments, nearest=True, **options)))).albedo

    glowing = draw(Surface(SQUARE, Material.emitter(Texture(image, nearest=True))))
    np.testing.assert_allclose(glowing.srgb[..., :3], spread, atol=1)
    np.testing.assert_allclose(albedo(image, srgb=False), spread / 255, atol=1e-3)
    np.testing.assert_allclose(albedo(image[..., 1] / 255), spread[..., [1, 1, 1]] / 255, atol=1e-3)
    np.testing.assert_allclose(albedo(image[0] / 255, dimensions=1)[-1], spread[0] / 255, atol=1e-3)
    shifted = albedo(image[None] / 255, dimensions=3, transform=moved(0.25, 0, 0))
    np.testing.assert_allclose(shifted, np.roll(spread, -2, 1) / 255, atol=1e-3)
    blue = Material(Texture(image / 255, nearest=True).scaled(-1, 1).channel(2))
    np.testing.assert_allclose(
        draw(Surface(SQUARE, blue)).albedo[..., 0], 1 - spread[..., 2] / 255, atol=1e-3
    )


def test_materials_reflect_pass_and_bend():
    def mean(material):
        return draw(Surface(SQUARE, material), lights=[Light.ambient()], samples=256).color.mean((0, 1))

    np.testing.assert_allclose(mean(Material.metal((0.9, 0.5, 0.1), 0)), [0.9, 0.5, 0.1, 1], rtol=0.01)
    np.testing.assert_allclose(mean(Material.plastic(0, 0))[0], 0.04, rtol=0.03)
    np.testing.assert_allclose(mean(Material(1, opacity=0.25))[3], 0.25, atol=0.01)
    assert mean(dataclasses.replace(Material(opacity=0.25), cutoff=0.5))[3] == 0
    tilted = Material(normal_map=Texture([[[0.8, 0.5, 0.9]]]))
    frame = draw(Surface(SQUARE.with_attribute("tangent", [[1, 0, 0, 1]]), tilted))
    np.testing.assert_allclose(frame.normal[4, 4], [0.6, 0, 0.8], atol=1e-3)


def slope(x, y, z):
    return z - 0.2 * x - 0.1 * y


def sloping_fields():
    regular = Field.regular(
        slope(*np.mgrid[-2:2:3j, -2:2:5j, -1:1:9j]), spacing=(2, 1, 0.25), origin=(-2, -2, -1)
    )
    ring = [[-2, -2], [2, -2], [2, 2], [-2, 2]]
    corners = np.array([[x, y, z] for z in (-1, 1) for x, y in ring])
    hexahedron = Field.unstructured(corners, [range(8)], slope(*corners.T))
    wedges = [np.array([[0, 1, 2, 4, 5, 6]]), np.array([[0, 2, 3, 4, 6, 7]])]
    amr = Field.amr([((-4, -4, -3), 0.5, slope(*(np.mgrid[-4:4, -4:5, -3:3] + 0.5) / 2))])
    sparse = Field.sparse([[0, 0, 0]], [slope(*np.mgrid[-3:5, -3:5, -3:5])]).transformed(moved(-3, -3, -3))
    return regular, hexahedron, Field.unstructured(corners, wedges, slope(*corners.T)), amr, sparse


@pytest.mark.parametrize("field", sloping_fields())
def test_each_kind_of_field_has_its_axes_in_order(device, field):
    x, y = middles(8)
    frame = draw(Isosurface(field, 0.1, id=5), device=device)
    np.testing.assert_allclose(slope(x, y, 2 - frame.depth), 0.1, atol=2e-3)
    assert (frame.object_id == 5).all()


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int64", "float64"])
def test_a_uniform_medium_follows_beer_and_lambert(dtype):
    affine = moved(-2, -2, 0) @ np.diag([4, 4, 0.5, 1])
    field = Field.regular(any3d.Volume(np.full((2, 2, 2), 30, dtype), affine))
    assert field.value_range == (30, 30)
    fog = Volume(field, (1, 0.5, 0.25), [0, 8], range=(0, 120), albedo=0, emission=2)
    opacity = 1 - np.exp(-2 * 0.5)
    np.testing.assert_allclose(
        draw(fog, samples=1024).color.mean((0, 1)), opacity * np.array([2, 1, 0.5, 1]), 0.01
    )


def test_frames_accumulate_and_restart():
    scene = Scene([SQUARE, Geometry.spheres([[0, 0, 0.5]], 0.4)], [Light.ambient()])
    frame = Frame(scene, ABOVE, (8, 6)).accumulate(3).accumulate(97)
    assert (frame.samples, frame.size, frame.color.shape) == (100, (8, 6), (6, 8, 4))
    np.testing.assert_allclose(frame.color, scene.render(ABOVE, (8, 6), 100).color, atol=1e-5)
    assert not np.allclose(frame.color, scene.render(ABOVE, (8, 6), 100, seed=1).color, atol=1e-5)
    frame.restart(camera=Camera((0, 0, 3), (0, 0, 4))).accumulate()
    assert frame.samples == 1 and not frame.color.any()


def test_copies_of_a_scene_share_a_frame():
    scenes = [Scene([SQUARE, Geometry.spheres([[0, 0, 0.5]], 0.4)], [Light.ambient()]) for _ in range(3)]
    one, shared = (Frame(own, ABOVE, (8, 22), channels="depth").accumulate(5) for own in (scenes[0], scenes))
    assert one.color.any() and (shared.color == one.color).all() and (shared.depth == one.depth).all()
    assert (shared.restart(scenes[::-1]).accumulate(5).color == one.color).all()
    with pytest.raises(ValueError, match="but the frame is on"):
        shared.restart(scenes[0])
    with pytest.raises(ValueError, match="`scene` is empty"):
        Frame([])


def test_cameras_see_what_they_say():
    def depth(camera, size, *objects):
        return Scene(objects, []).render(camera, size, 1, channels="depth").depth

    (x, y), close = middles(8), Camera((0, 0, 0.5), fov_y=np.pi / 2)
    np.testing.assert_allclose(depth(close, (8, 8), SQUARE), np.sqrt(1 + x**2 + y**2) / 2, 1e-5)
    quarter = depth(close.cropped(0.5, 0, 1, 0.5), (4, 4), SQUARE)
    np.testing.assert_allclose(quarter, depth(close, (8, 8), SQUARE)[:4, 4:], 1e-5)
    squeezed = depth(close.with_aspect(0.5), (8, 8), SQUARE)
    np.testing.assert_allclose(squeezed, np.sqrt(1 + (x / 2) ** 2 + y**2) / 2, 1e-5)
    ball = Geometry.spheres([[5, 6, 7]], 3)
    np.testing.assert_allclose(depth(Camera.panoramic((5, 6, 7), (0, 0, 0)), (8, 4), ball), 3, 1e-5)
    for size in (40, 20), (20, 40):
        seen = np.isfinite(depth(None, size, ball))
        assert seen.sum() == seen[1:-1, 1:-1].sum() > 60


def test_backgrounds_show_where_nothing_is():
    image = np.random.default_rng(0).random((8, 8, 3))
    assert not draw().color.any()
    np.testing.assert_allclose(draw(background=(0.1, 0.2, 0.3)).color[0, 0], [0.1, 0.2, 0.3, 1], 1e-6)
    np.testing.assert_allclose(draw(background=image).color[..., :3], image, atol=1e-5)


def test_denoising_says_what_it_lacks(monkeypatch, tmp_path):
    monkeypatch.setenv("ANY3D_OIDN", str(tmp_path / "absent.so"))
    with pytest.raises(ValueError, match="needs Open Image Denoise"):
        draw(SQUARE).denoised()


def test_denoising_nears_the_converged_picture(monkeypatch):
    installed = Path(sys.prefix, "lib", "libOpenImageDenoise.so.2")
    if installed.exists():
        monkeypatch.setenv("ANY3D_OIDN", str(installed))

    def picture(samples):
        return draw(
            SQUARE, Geometry.spheres([[0, 0, 0.5]], 0.4), lights=[Light.ambient()], side=64, samples=samples
        )

    noisy, converged = picture(2), picture(128).color
    try:
        denoised = noisy.denoised()
    except ValueError as error:
        pytest.skip(str(error))
    assert np.abs(denoised.color - converged).mean() < np.abs(noisy.color - converged).mean() / 2


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: Geometry.mesh(np.eye(3), [[0, 1]]), ValueError, "`faces` must have the shape"),
        (lambda: draw(Geometry.mesh(np.eye(3), [[0, 1, 3]])), ValueError, "`faces` names a vertex"),
        (lambda: Geometry.spheres(np.eye(3), [1, 2]), ValueError, "`radius` must be"),
        (lambda: Geometry.spheres(np.eye(3), colors=np.ones((2, 3))), ValueError, "`colors` must have the"),
        (lambda: SQUARE.with_attribute("colour", np.ones((4, 3))), ValueError, "`name` must be one of"),
        (lambda: Material((1, 0)), ValueError, "`color` must have the shape"),
        (lambda: draw(Surface(SQUARE, Material(-1))), ValueError, "`color` must be finite"),
        (lambda: Texture(np.ones((2, 2, 5))), ValueError, "`image` must have"),
        (lambda: Field.regular(np.ones((4, 4))), ValueError, "`values` must have three axes"),
        (lambda: draw(np.eye(3)), TypeError, r"`objects\[0\]` must be a Surface"),
        (lambda: draw(lights=[1]), TypeError, r"`lights\[0\]` must be a Light"),
        (lambda: draw(lights=[Light.directional((0, 0, 0))]), ValueError, "`direction` must be"),
        (lambda: draw(channels=["z"]), ValueError, "`channels` must be one of"),
        (lambda: draw(channels=[]).depth, ValueError, "`channels` of this frame do not include"),
        (lambda: draw(side=2**20), ValueError, "`size` must have 1 to"),
        (lambda: draw(samples=-1), ValueError, "`samples` must be from 0"),
        (lambda: Scene([], []).render(Camera((0, 0, 1), fov_y=45)), ValueError, "`fov_y` must be from"),
    ],
)
def test_errors_name_the_argument(call, error, words):
    with pytest.raises(error, match=words):
        call()
