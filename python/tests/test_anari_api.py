"""What the specification asks of objects, arrays and frames, through the stock loader."""

import ctypes as c
import sys
import threading
from pathlib import Path

import anari_clients as a
import numpy as np
import pytest
from anari_clients import SQUARE, Typed, column, shift
from conftest import skip
from numpy.testing import assert_allclose, assert_array_equal

UP = np.float32([0, 0, 1])


def shown(anari, frame, name="depth"):
    anari.render(frame)
    return anari.read(frame, name)[8, 8]


def samples(anari, frame):
    anari.render(frame)
    return anari.property(frame, "numSamples", a.INT32, "i4")


def square_of(anari, vertices=SQUARE):
    """A geometry, and a frame that shows it."""
    geometry = anari.make("Geometry", "quad", vertex_position=vertices)
    return geometry, anari.frame(
        {"surface": [anari.make("Surface", geometry=geometry, material=anari.matte())]}
    )


def test_parameters_wait_for_their_commit(anari):
    material = anari.matte()
    frame = anari.frame({"surface": [anari.surface("quad", material)]})
    for change, before, after in [
        (lambda: anari.set(material, "color", a.FLOAT32 + 2, (0.25, 0, 0)), 0.5, 0.25),
        (lambda: anari("UnsetParameter", material, "color"), 0.25, 0.8),
        (lambda: anari.set(material, "color", a.STRING, "color"), 0.8, 0),
        (lambda: anari("UnsetAllParameters", material), 0, 0.8),
    ]:
        change()
        assert shown(anari, frame, "albedo")[0] == pytest.approx(before)
        anari.commit(material)
        assert shown(anari, frame, "albedo")[0] == pytest.approx(after)


def test_a_shared_array_follows_its_memory_until_it_is_released(anari):
    memory = SQUARE.copy()
    array = anari("NewArray1D", memory, None, None, a.FLOAT32 + 2, 4)
    _, frame = square_of(anari, array)
    assert shown(anari, frame) == 5
    assert anari("MapArray", array) == memory.ctypes.data
    memory += UP
    anari("UnmapArray", array)
    assert shown(anari, frame) == 4
    anari.fill(array, SQUARE + 2 * UP)
    anari("Release", array)
    memory[:] = np.nan
    assert shown(anari, frame) == 3


def test_a_captured_array_is_deleted_once_with_its_last_use(anari):
    deleted = []
    deleter = a.Deleter(lambda *arguments: deleted.append((*arguments, anari.count("objectCount"))))
    array = anari("NewArray1D", SQUARE, deleter, 77, a.FLOAT32 + 2, 4)
    geometry = anari.make("Geometry", "quad", vertex_position=array)
    anari("Retain", geometry)
    for handle in (array, geometry, geometry):
        assert deleted == []
        anari("Release", handle)
    assert deleted == [(77, SQUARE.ctypes.data, 0)]


def test_mapped_parameters_and_regions(anari):
    geometry, frame = square_of(anari)
    stride = c.c_uint64()
    address = anari("MapParameterArray1D", geometry, "vertex.position", a.FLOAT32 + 2, 4, c.byref(stride))
    assert stride.value == 12
    c.memmove(address, (SQUARE + UP).tobytes(), 48)
    anari("UnmapParameterArray", geometry, "vertex.position")
    assert shown(anari, frame) == 5
    anari.commit(geometry)
    assert shown(anari, frame) == 4

    stack = anari.array(np.concatenate([SQUARE + level * UP for level in (1, 3, 2)]), a.FLOAT32 + 2)
    anari.update(geometry, vertex_position=stack)
    for region, depth in [((0, 12), 2), ((0, 4), 4), ((8, 99), 3)]:
        anari.update(stack, region=Typed(a.REGION1, region))
        assert shown(anari, frame) == depth


def test_an_array_of_objects_holds_them(anari):
    low, high = anari.surface(), anari.surface(vertex_position=SQUARE + UP)
    surfaces = anari.update(anari.list([low, a.Handle()]), region=Typed(a.REGION1, (0, 1)))
    frame = anari.frame({"surface": surfaces})
    anari("Release", low)
    assert shown(anari, frame) == 5
    before = anari.count("objectCount")
    anari.fill(surfaces, column([high.value, 0], "u8"))
    assert (shown(anari, frame), anari.count("objectCount")) == (4, before - 1)


@pytest.mark.parametrize(
    ("kind", "element", "color"),
    [
        (a.UFIXED8 + 2, np.uint8([51, 102, 255]), [0.2, 0.4, 1]),
        (a.RGB_SRGB, np.uint8([0, 188, 255]), [0, 0.5029, 1]),
        (a.RGB_SRGB - 1, np.uint8([188, 255]), [0.5029, 0, 0]),
        (a.UFIXED16 + 1, np.uint16([13107, 65535]), [0.2, 1, 0]),
        (a.FIXED16, np.int16([16384]), [0.5, 0, 0]),
        (a.FLOAT16 + 3, np.float16([0.5, 0.25, 1, 1]), [0.5, 0.25, 1]),
    ],
)
def test_colours_of_each_type(anari, kind, element, color):
    sampler = anari.make("Sampler", "image3D", image=Typed(kind, np.tile(element, (2, 3, 4, 1))))
    by_vertex = {"vertex_position": SQUARE, "vertex_color": Typed(kind, np.tile(element, (4, 1)))}
    for source in ("color", sampler):
        seen = anari.draw({"surface": [anari.surface("quad", anari.matte(source), **by_vertex)]})
        assert_allclose(seen["albedo"][8, 8], color, atol=1e-4)


@pytest.mark.parametrize(("dtype", "one"), [("u2", 65535), ("i2", 32767), ("f8", 1), ("f2", 1)])
def test_fields_of_each_type(anari, dtype, one):
    block = anari.array(
        *(lambda own: (own, a.element_type(own)))(column([[[0] * 2] * 2, [[one] * 2] * 2], dtype))
    )
    regular = anari.make("SpatialField", "structuredRegular", data=block)
    bounds = Typed(2006, np.int32([[0, 0, 0, 1, 1, 1]]))
    levels = {"block_level": column([1], "i4"), "cellWidth": column([9, 0.5])}
    amr = anari.make("SpatialField", "amr", block_bounds=bounds, block_data=[block], **levels)
    for field, depth in [(regular, 4.75), (amr, 4.625)]:
        seen = anari.draw({"surface": [anari.surface("isosurface", field=field, isovalue=0.25)]})
        assert seen["depth"][12, 12] == pytest.approx(depth, abs=1e-3)


def test_the_narrow_types_of_channels(anari):
    square = anari.surface(vertex_position=SQUARE, vertex_normal=np.float32([[-0.6, 0, 0.8]] * 4))
    seen = anari.draw({"surface": [square]}, channels={"normal": a.FIXED16 + 2, "albedo": a.RGB_SRGB})
    assert (list(seen["normal"][8, 8]), list(seen["albedo"][8, 8])) == ([-19660, 0, 26214], [188] * 3)
    assert (
        list(anari.draw({"surface": [square]}, channels={"albedo": a.UFIXED8 + 2})["albedo"][8, 8])
        == [128] * 3
    )


def test_an_instance_has_copies_and_bounds(anari):
    group = anari.make("Group", surface=[anari.surface("quad", anari.matte("attribute1"))])
    copies = anari.make(
        "Instance",
        "transform",
        group=group,
        transform=np.float32([shift(-0.5, 0, 1, 0.5), shift(0.5, 0, 2, 0.5)]),
        id=column([8, 3], "u4"),
        attribute1=np.eye(3, dtype="f4"),
    )
    ball = anari.surface("sphere", vertex_position=np.float32([[0, 9, 0]]), radius=1.0)
    world = anari.make("World", instance=[copies], surface=[ball])
    seen = anari.draw(world)
    assert list(seen["instanceId"][8, [4, 12]]) == [8, 3]
    assert_array_equal(seen["albedo"][8, [4, 12]], np.eye(3)[:2])
    boxes = [
        [-1, -1, 0, 1, 1, 0],
        [-1, -0.5, 1, 1, 0.5, 2],
        [-1, -0.5, -1, 1, 10, 2],
        [np.inf] * 3 + [-np.inf] * 3,
    ]
    for thing, box in zip([group, copies, world, anari.make("World")], boxes, strict=True):
        assert_allclose(anari.property(thing, "bounds", a.BOX3, "6f4"), box, atol=1e-3)


def test_a_frame_accumulates_until_what_it_shows_changes(anari):
    camera, material = anari.make("Camera", "perspective", position=(0, 0, 3)), anari.matte()
    world = anari.make("World", surface=[anari.surface("quad", material)])
    frame = anari.frame(world, camera, pixelSamples=3)
    assert [samples(anari, frame), samples(anari, frame)] == [3, 6]
    anari.update(camera, position=(0, 0, 3))
    anari.matte()
    assert samples(anari, frame) == 9
    assert_allclose(anari.read(frame, "color"), anari.draw(world, camera, pixelSamples=9)["color"], atol=1e-6)
    for thing, change in [(camera, {"fovy": 1.0}), (material, {"color": (1, 0, 0)})]:
        anari.update(thing, **change)
        assert [samples(anari, frame), samples(anari, frame)] == [3, 6]
    anari.update(frame, accumulation=Typed(a.BOOL, 0))
    assert [samples(anari, frame), samples(anari, frame)] == [3, 3]
    assert anari.property(frame, "duration", a.FLOAT32, "f4") > 0


def test_only_new_shapes_take_the_memory_of_a_tree(anari):
    points = np.random.default_rng(0).random((50_000, 3), "f4")
    balls, material = anari.make("Geometry", "sphere", vertex_position=points), anari.matte()
    surface = anari.make("Surface", geometry=balls, material=material)
    instance = anari.make("Instance", "transform", group=anari.make("Group", surface=[surface]))
    world, camera = anari.make("World", instance=[instance, instance]), anari.make("Camera", "perspective")
    frame = anari.frame(world, camera, side=4)

    def growth(thing, **change):
        anari.count("peakMemory")
        before = anari.count("peakMemory")
        anari.update(thing, **change)
        anari.render(frame)
        return anari.count("peakMemory") - before

    assert growth(frame) > points.nbytes
    assert growth(camera, position=(0, 0, 1)) < points.nbytes / 10
    assert growth(world, light=[anari.make("Light", "point")]) < points.nbytes / 10
    assert growth(material, color="color") < points.nbytes / 10
    assert growth(balls, color=(1, 0, 0, 1)) < points.nbytes / 10
    assert growth(balls, radius=0.02) > points.nbytes


def test_a_frame_renders_in_the_background_and_can_be_discarded(anari):
    frame = anari.frame({"surface": [anari.surface()]}, side=64, pixelSamples=2**20)
    anari("RenderFrame", frame)
    assert anari("FrameReady", frame, 0) == 0
    anari("DiscardFrame", frame)
    assert anari("FrameReady", frame, 1) == 1
    assert 0 < anari.property(frame, "renderProgress", a.FLOAT32, "f4") < 1
    assert_allclose(anari.read(frame, "color")[32, 32], [0.5, 0.5, 0.5, 1], atol=1e-4)
    anari("RenderFrame", frame)
    anari("Release", frame)


def test_mapped_pixels_outlast_a_second_mapping_and_the_next_render(anari):
    geometry, frame = square_of(anari)
    anari.render(frame)
    first, second = (anari("MapFrame", frame, "channel.depth", None, None, None) for _ in range(2))
    anari.update(geometry, vertex_position=SQUARE + UP)
    anari.render(frame)
    assert first == second and (a.pixels_at(first, 16, 16, a.FLOAT32) == 5).all()
    assert (anari.read(frame, "depth") == 4).all()


def test_the_completion_callback_may_read_the_frame_and_go_on(anari):
    frame, calls = square_of(anari)[1], []

    def complete(user, device, own):
        calls.append(
            (user, anari.device == device, frame == own, threading.current_thread().name == "MainThread")
        )
        if anari.read(frame, "depth")[8, 8] == 5 and len(calls) < 3:
            anari("RenderFrame", frame)

    callback = Typed(a.COMPLETION_CALLBACK, a.Completion(complete))
    anari.update(
        frame, frameCompletionCallback=callback, frameCompletionCallbackUserData=Typed(a.VOID_POINTER, 9)
    )
    assert samples(anari, frame) == 3
    assert calls == [(9, True, True, False)] * 3


def test_threads_share_a_device(anari):
    depths = {}

    def draw(level):
        client = object.__new__(a.Loader)
        client.device, client.handles = anari.device, []
        depths[level] = [shown(client, square_of(client, SQUARE + level * UP)[1]) for _ in range(10)]

    threads = [threading.Thread(target=draw, args=[level]) for level in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert depths == {level: [5 - level] * 10 for level in range(4)}


def test_denoising_nears_the_converged_picture(anari, monkeypatch):
    installed = Path(sys.prefix, "lib", "libOpenImageDenoise.so.2")
    if not installed.exists():
        skip(f"{installed} is missing")
    monkeypatch.setenv("ANY3D_OIDN", str(installed))
    assert "ANARI_KHR_RENDERER_DENOISE" in anari.extensions(anari.device)
    ball = anari.surface("sphere", vertex_position=np.float32([[0.9, 0, 1]]), radius=0.9)
    world = anari.make("World", surface=[anari.surface(), ball])
    noisy, denoised, converged = (
        anari.draw(world, side=64, channels={"color": a.FLOAT32 + 3}, **renderer)["color"]
        for renderer in ({}, {"denoise": 1}, {"pixelSamples": 64})
    )
    assert np.std(denoised - converged) < np.std(noisy - converged) / 2


def test_without_the_denoiser_a_frame_warns_once_and_stays_noisy(anari, monkeypatch, tmp_path):
    monkeypatch.setenv("ANY3D_OIDN", str(tmp_path / "absent.so"))
    for _ in range(2):
        assert anari.draw({"surface": [anari.surface()]}, denoise=1)["color"][8, 8, 0] == pytest.approx(0.5)
    assert ["needs Open Image Denoise" in text for text in anari.complaints()] == [True]
