"""The path tracer, against Mitsuba 3 on scenes that are described alike to both."""

import importlib
import importlib.util

import numpy as np
import pytest
from conftest import skip

from any3d.render import Camera, Field, Geometry, Light, Material, Scene, Surface, Volume

BOUNCES, BLOCK, EYE, FOV_Y = 8, 16, (0, 0, 3.7), 0.7
WHITE, RED, GREEN, RADIANCE = (0.73, 0.71, 0.68), (0.63, 0.07, 0.05), (0.14, 0.45, 0.09), (17, 12, 4)

# Parallelograms as a middle and two half edges, whose cross product is the front.
WALLS = [
    (((0, -1, 0), (0, 0, 1), (1, 0, 0)), WHITE),
    (((0, 1, 0), (1, 0, 0), (0, 0, 1)), WHITE),
    (((0, 0, -1), (1, 0, 0), (0, 1, 0)), WHITE),
    (((-1, 0, 0), (0, 1, 0), (0, 0, 1)), RED),
    (((1, 0, 0), (0, 0, 1), (0, 1, 0)), GREEN),
]
LAMP = (0, 0.99, 0), (0.23, 0, 0), (0, 0, 0.19)
# A small lamp's caustics are noisy in both renderers.
WIDE_LAMP = (0, 0.99, 0), (0.9, 0, 0), (0, 0, 0.9)


@pytest.fixture
def mi():
    if not importlib.util.find_spec("mitsuba"):
        skip("Mitsuba is missing")
    mitsuba = importlib.import_module("mitsuba")
    mitsuba.set_variant("scalar_rgb")
    return mitsuba


def block(x, z, height, angle):
    """The faces of a block that stands on the floor, without the one that would lie in it."""
    cos, sin = 0.3 * np.cos(angle), 0.3 * np.sin(angle)
    middle, axes = (
        np.array([x, height / 2 - 1, z]),
        np.array([[cos, 0, -sin], [0, height / 2, 0], [sin, 0, cos]]),
    )
    sides = [(axis, sign) for axis in range(3) for sign in (1, -1) if (axis, sign) != (1, -1)]
    return [((middle + sign * axes[at], sign * axes[at - 2], axes[at - 1]), WHITE) for at, sign in sides]


def quad(middle, first, second):
    return Geometry.quads(middle + np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) @ np.array([first, second]))


def rgb(color):
    return {"type": "rgb", "value": list(color)}


def rectangle(mi, patch, color):
    middle, first, second = patch
    to_world = np.vstack([np.column_stack([first, second, np.cross(first, second), middle]), [0, 0, 0, 1]])
    bsdf = {"type": "twosided", "bsdf": {"type": "diffuse", "reflectance": rgb(color)}}
    return {"type": "rectangle", "to_world": mi.ScalarTransform4f(to_world.tolist()), "bsdf": bsdf}


def room(mi, walls, lamp=LAMP):
    """The walls and the lamp, as each renderer takes them."""
    ours = [Surface(quad(*patch), Material.matte(color)) for patch, color in walls]
    ours.append(Surface(quad(*lamp), Material.emitter(RADIANCE, one_sided=True)))
    theirs = [rectangle(mi, *wall) for wall in walls]
    theirs.append(rectangle(mi, lamp, (0, 0, 0)) | {"emitter": {"type": "area", "radiance": rgb(RADIANCE)}})
    return ours, theirs


def worst_block(mi, scene, shapes, side, samples, integrator="path", bounces=BOUNCES):
    """The greatest relative difference between the two renderers' means of a channel in a block."""
    sensor = {
        "type": "perspective",
        "fov": np.degrees(FOV_Y),
        "fov_axis": "y",
        "to_world": mi.ScalarTransform4f().look_at(EYE, (0, 0, 0), (0, 1, 0)),
        "film": {"type": "hdrfilm", "width": side, "height": side, "rfilter": {"type": "box"}},
        "sampler": {"type": "multijitter", "sample_count": samples},
    }
    paths = {"type": integrator, "max_depth": bounces + 2, "rr_depth": bounces + 2}
    named = {f"shape{place}": shape for place, shape in enumerate(shapes)}
    wanted = mi.render(mi.load_dict({"type": "scene", "integrator": paths, "sensor": sensor} | named))
    found = scene.render(Camera(EYE, fov_y=FOV_Y), (side, side), samples, bounces=bounces).color[..., :3]
    found, wanted = (
        np.array(image, float).reshape(-1, BLOCK, side // BLOCK, BLOCK, 3).mean((1, 3))
        for image in (found, wanted)
    )
    worst = np.abs(found / wanted - 1).max()
    print(f"worst block: {worst:.2%}, whole image: {found.mean() / wanted.mean() - 1:+.2%}")
    return worst


def test_a_cornell_box_is_mitsubas(mi, device):
    ours, theirs = room(mi, WALLS + block(0.33, 0.37, 0.6, -0.3) + block(-0.33, -0.28, 1.2, 0.32))
    assert worst_block(mi, Scene(ours, [], device=device), theirs, side=64, samples=256) < 0.02


def test_a_quad_light_is_mitsubas_area_light(mi, device):
    ours, theirs = room(mi, WALLS)
    middle, *edges = np.array(LAMP)
    light = Light.quad(middle - edges[0] - edges[1], 2 * np.array(edges), RADIANCE)
    scene = Scene(ours[:-1], [light], device=device)
    assert worst_block(mi, scene, theirs, side=48, samples=256, bounces=0) < 0.02


def test_rough_glass_is_mitsubas(mi, device):
    ours, theirs = room(mi, WALLS, WIDE_LAMP)
    ours.append(Surface(Geometry.spheres([[0, -0.3, 0]], 0.6), Material.glass(1.5, roughness=0.5)))
    glass = {"type": "roughdielectric", "distribution": "ggx", "alpha": 0.25, "int_ior": 1.5, "ext_ior": 1.0}
    theirs.append({"type": "sphere", "center": [0, -0.3, 0], "radius": 0.6, "bsdf": glass})
    assert worst_block(mi, Scene(ours, [], device=device), theirs, side=48, samples=256) < 0.02


def test_a_scattering_medium_is_mitsubas(mi, device):
    ours, theirs = room(mi, WALLS, WIDE_LAMP)
    albedo, field = (0.9, 0.7, 0.5), Field.regular(np.ones((2, 2, 2)), spacing=1.2, origin=-0.6)
    ours.append(Volume(field, albedo, 3.0, anisotropy=0.4))
    medium = {"type": "homogeneous", "albedo": rgb(albedo), "sigma_t": 3.0, "phase": {"type": "hg", "g": 0.4}}
    to_world = mi.ScalarTransform4f().scale(0.6)
    theirs.append({"type": "cube", "to_world": to_world, "bsdf": {"type": "null"}, "interior": medium})
    scene = Scene(ours, [], device=device)
    assert worst_block(mi, scene, theirs, side=48, samples=256, integrator="volpath") < 0.02
