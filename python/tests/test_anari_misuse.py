"""Each mistake of an application gets a status message, and the device goes on working."""

import ctypes as c
import random

import anari_clients as a
import numpy as np
import pytest
from anari_clients import SQUARE, Typed, column


def complains(anari, words):
    texts = anari.complaints()
    assert any(words in text for text in texts), texts


CALLS = [
    ("SetParameter", "name", a.STRING, "text"),
    ("UnsetParameter", "name"),
    ("UnsetAllParameters",),
    ("CommitParameters",),
    ("Retain",),
    ("Release",),
    ("GetProperty", "bounds", a.BOX3, np.zeros(6, "f4"), 24, 1),
    ("MapParameterArray1D", "light", a.LIGHT, 1, None),
    ("UnmapParameterArray", "light"),
]
CALLS_OF_ONE_KIND = [
    ("MapArray",),
    ("UnmapArray",),
    ("RenderFrame",),
    ("FrameReady", 1),
    ("DiscardFrame",),
    ("MapFrame", "channel.color", None, None, None),
    ("UnmapFrame", "channel.color"),
]


def test_handles_that_are_null_stale_foreign_or_of_another_kind(anari):
    stale, other = anari.new("World"), a.Loader()
    anari("Release", stale)
    for name, *arguments in CALLS + CALLS_OF_ONE_KIND:
        for handle, words in [(None, "null"), (stale, "was released"), (other.new("World"), "not of this")]:
            anari(name, handle, *arguments)
            if (name, words) == ("Release", "null"):
                assert anari.messages == [(a.DEBUG, "anariRelease: the handle is null")]
            else:
                complains(anari, words)
    for name, *arguments in CALLS_OF_ONE_KIND:
        anari(name, anari.new("World"), *arguments)
        complains(anari, "is of a WORLD")
    other("Release", other.device)


def test_values_that_do_not_fit(anari):
    for kind, subtype, parameters, words in [
        (
            "Light",
            "spot",
            {"name": "lamp", "glow": 1.0},
            'spot LIGHT "lamp": any3d does not know the parameter `glow`',
        ),
        ("Light", "spot", {"position": 1.0}, "`position` takes FLOAT32_VEC3, not FLOAT32"),
        ("Light", "spot", {"power": -1.0}, "`power` runs from 0"),
        ("Light", "spot", {"power": float("nan")}, "`power` is not a number"),
        ("Light", "spot", {"power": Typed(12345, 1)}, "not type 12345"),
        ("Light", "candle", {"power": 1.0}, 'no subtype "candle"'),
        ("Material", "matte", {"alphaMode": "clear"}, "takes opaque, blend or mask"),
        ("Geometry", "quad", {"vertex_position": column([1])}, "takes elements of FLOAT32_VEC3, not FLOAT32"),
        ("Geometry", "quad", {"vertex_position": SQUARE[None]}, "takes ARRAY1D, not ARRAY2D"),
        ("Surface", None, {"geometry": anari.matte()}, "takes GEOMETRY, not MATERIAL"),
        ("Surface", None, {"geometry": a.Handle()}, "the handle is null"),
        ("Frame", None, {"channel_depth": Typed(a.DATA_TYPE, a.UINT32)}, "takes FLOAT32, not UINT32"),
    ]:
        anari.make(kind, subtype, **parameters)
        complains(anari, words)
    light = anari.new("Light", "spot")
    for call, words in [
        (("SetParameter", light, "power", a.FLOAT32, None), "is null"),
        (("SetParameter", light, None, a.STRING, "text"), "does not know"),
        (("NewArray1D", None, None, None, a.STRING, 1), "no array can hold STRING"),
        (("NewArray3D", None, None, None, a.FLOAT32, 2**40, 2**40, 2), "too large"),
        (("NewArray1D", None, None, None, a.UINT8, 2**62), "out of memory"),
        (("NewObject", "cloud", "default"), "no kind of object"),
        (("GetProperty", anari.device, "version", a.INT32, np.zeros(2, "u1"), 2, 1), "room for 4 bytes"),
    ]:
        anari(*call)
        complains(anari, words)


def test_a_wrong_type_has_no_effect_and_a_wrong_value_gives_the_default(anari):
    material = anari.matte()
    frame = anari.frame({"surface": [anari.surface("quad", material)]})
    for color, words, albedo in [(1.0, "is ignored", 0.5), ("smell", "left unset", 0.8)]:
        anari.update(material, color=color)
        complains(anari, words)
        anari.render(frame)
        assert anari.read(frame, "albedo")[8, 8, 0] == pytest.approx(albedo)


def test_a_mapped_parameter_cannot_be_changed(anari):
    world, mapping = anari.new("World"), ("MapParameterArray1D", "light", a.LIGHT, 1, None)
    anari(mapping[0], world, *mapping[1:])
    setting = ("SetParameter", "light", a.ARRAY1D, c.byref(anari.list([anari.new("Light", "spot")])))
    for name, *arguments in [mapping, setting, ("UnsetParameter", "light"), ("UnsetAllParameters",)]:
        anari(name, world, *arguments)
        complains(anari, "`light` is still mapped")


def test_a_faulty_object_is_reported_once_and_left_out(anari):
    def shapes(subtype="triangle", **more):
        return {"surface": [anari.surface(subtype, vertex_position=SQUARE + 0.5, **more)]}

    def volume(subtype, **field):
        return {
            "volume": [
                anari.make("Volume", "transferFunction1D", value=anari.make("SpatialField", subtype, **field))
            ]
        }

    cell = {"vertex_position": SQUARE, "vertex_data": SQUARE[:, :1], "cell_index": column([0], "u4")}
    cell |= {"index": column([0, 1, 2, 3], "u4"), "cell_type": column([10], "u1")}
    block = {"block_bounds": np.int32([[0, 0, 0], [1, 1, 1]]), "data": column([0] * 7)}
    short = anari.make("Sampler", "primitive", array=SQUARE, inOffset=4)
    loop = anari.make("Instance", "transform", group=(group := anari.new("Group")))
    anari.update(group, surface=[loop])
    for world, words in [
        (
            shapes(primitive_index=np.uint32([[0, 1, 4]])),
            "`vertex.position` has 4 elements, but vertex 4 is used",
        ),
        (shapes(primitive_index=np.int32([[0, 1, -1]])), "vertex 4294967295 is used"),
        (shapes(primitive_index=np.uint64([[0, 1, 2**32]])), "vertex 4294967295 is used"),
        (shapes("curve", primitive_index=column([3], "u4")), "vertex 4 is used"),
        (shapes(vertex_color=SQUARE[:2]), "`vertex.color` has 2 elements"),
        (shapes("sphere", primitive_color=SQUARE[:3]), "`primitive.color` has 3 elements, but needs 4"),
        ({"surface": [anari.surface("quad", anari.matte(short))]}, "`array` has 4 elements, but needs 5"),
        (
            {"surface": [anari.surface("quad", anari.matte(anari.new("Sampler", "image2D")))]},
            "`image` is not set",
        ),
        ({"surface": [anari.new("Surface"), a.Handle()]}, "null or released handle at 1"),
        ({"light": [anari.matte()]}, "has a MATERIAL at 0, not a LIGHT"),
        ({"light": [anari.make("Light", "directional", direction=(0, 0, 0))]}, "`direction` is zero"),
        ({"instance": [anari.new("Instance", "transform")]}, "`group` is not set"),
        ({"instance": [loop]}, "has a INSTANCE at 0, not a SURFACE"),
        (volume("structuredRegular", data=np.zeros((1, 2, 2, 1), "f4")), "must have sides of 2"),
        (volume("unstructured", **cell | {"index": column([0, 1, 2, 9], "u4")}), "the vertex 9"),
        (volume("unstructured", **cell | {"cell_index": column([1], "u4")}), "a cell of 4 starts at 1"),
        (volume("unstructured", **cell | {"cell_type": column([7], "u1")}), "`cell.type` has 7"),
        (volume("amr", **block, block_level=column([0], "i4")), "`data` has 7 elements, but needs 8"),
        (volume("nanovdb", data=column([1] * 999, "u1")), "no NanoVDB grid"),
    ]:
        frame = anari.frame({**world, "surface": [*world.get("surface", []), anari.surface()]})
        for _ in range(2):
            assert anari.complaints() == []
            anari.render(frame)
            assert (anari.read(frame, "depth") == 5).all()
            words = words and complains(anari, words)


def test_a_frame_that_cannot_render_still_ends(anari):
    frame = anari.frame({}, channels={"color": a.RGBA_SRGB})
    assert anari.read(frame, "color") is None
    complains(anari, "has not been rendered")
    anari.render(frame)
    for name, words in [("depth", "was not set"), ("smell", "no channel")]:
        assert anari.read(frame, name) is None
        complains(anari, words)
    for broken, words in [
        (anari.new("Frame"), "`renderer` is not set"),
        (anari.frame({}, side=0), "`size` must have 1 to"),
        (anari.frame({}, side=2**20), "`size` must have 1 to"),
        (anari.frame({}, anari.make("Camera", "perspective", direction=(0, 0, 0))), "`direction`"),
    ]:
        anari.render(broken)
        complains(anari, words)


@pytest.mark.parametrize("seed", range(8))
def test_any_order_of_release(anari, seed):
    frame = anari.frame({"surface": [anari.surface()], "light": [anari.make("Light", "directional")]})
    anari("RenderFrame", frame)
    random.Random(seed).shuffle(anari.handles)
    while anari.handles:
        anari("Release", anari.handles.pop())
        if frame in anari.handles:
            anari.render(frame)
            assert anari.read(frame, "depth")[8, 8] == 5
    assert anari.count("objectCount") == 0


def test_one_release_too_many_leaves_the_object_to_its_owner(anari):
    frame = anari.frame({"surface": [surface := anari.surface()]})
    anari("Release", surface)
    anari("Release", surface)
    complains(anari, "once too often")
    anari.render(frame)
    assert anari.read(frame, "depth")[8, 8] == 5


def test_the_library_and_the_device_may_go_first():
    anari, deleted = a.Loader(), []
    deleter = a.Deleter(lambda _, memory: deleted.append(memory))
    anari.new("Array1D", SQUARE, deleter, None, a.FLOAT32 + 2, 4)
    anari("RenderFrame", anari.frame({}, pixelSamples=2**20))
    a.call("UnloadLibrary", anari.library)
    anari("Release", anari.device)
    assert (deleted, anari.complaints()) == ([SQUARE.ctypes.data], [])
    anari("Release", anari.handles[0])
    complains(anari, "the device has been released")


@pytest.mark.parametrize("choice", [{"device": "hip:63"}, {"cudaDevice": 63}, {"device": "abacus"}])
def test_a_processor_that_is_not_there_is_an_error_and_no_other_stands_in(anari, choice):
    frame = anari.frame({})
    anari.update(anari.device, **choice)
    complains(anari, "cannot use" if "abacus" not in choice.values() else "is not a device")
    anari.render(frame)
    assert anari.read(frame, "color") is None
    anari.complaints()
    anari.update(anari.device, device="cpu")
    assert [text[:21] for severity, text in anari.messages if severity == a.INFO] == ["any3d renders on cpu "]
    anari.render(frame)
    assert anari.read(frame, "color") is not None


def test_the_environment_or_an_initializer_picks_the_processor(anari, monkeypatch):
    monkeypatch.setenv("ANY3D_DEVICE", "abacus")
    anari.commit(anari.device)
    complains(anari, "ANY3D_DEVICE=abacus")
    heard = []
    listener = a.Status(lambda user, *rest: heard.append((user, rest[-1][:20])))
    texts = [
        c.create_string_buffer(own)
        for own in (b"device", b"cpu", b"statusCallback", b"statusCallbackUserData")
    ]
    name, value, first, second = map(c.addressof, texts)
    rows = [
        name,
        a.STRING,
        value,
        first,
        a.STATUS_CALLBACK,
        c.addressof(listener),
        second,
        a.VOID_POINTER,
        5,
        0,
        0,
        0,
    ]
    initializers = np.uint64(rows)
    device = a.call("NewInitializedDevice", anari.library, "default", initializers)
    a.call("Release", device, device)
    assert heard == [(5, b"any3d renders on cpu")]
