"""What the ANARI library says of itself."""

import ctypes as c

import anari_clients as a
import numpy as np
import pytest

BARNEY = {
    "CAMERA": "PERSPECTIVE ORTHOGRAPHIC DEPTH_OF_FIELD",
    "GEOMETRY": "CONE CYLINDER CURVE QUAD SPHERE TRIANGLE",
    "INSTANCE": "TRANSFORM",
    "LIGHT": "DIRECTIONAL HDRI POINT",
    "MATERIAL": "MATTE PHYSICALLY_BASED",
    "SAMPLER": "IMAGE1D IMAGE2D IMAGE3D TRANSFORM IMAGExD_CLAMP_TO_BORDER",
    "SPATIAL_FIELD": "STRUCTURED_REGULAR UNSTRUCTURED",
    "VOLUME": "TRANSFER_FUNCTION1D",
    "DEVICE": "SYNCHRONIZATION",
    "FRAME": "ACCUMULATION CHANNEL_PRIMITIVE_ID CHANNEL_OBJECT_ID CHANNEL_INSTANCE_ID",
    "RENDERER": "AMBIENT_LIGHT BACKGROUND_COLOR BACKGROUND_IMAGE",
}


def listed(library, subtype="default"):
    return a.until_zero(a.call("GetDeviceExtensions", library, subtype), c.c_char_p)


def test_each_listed_parameter_takes_its_own_default(anari):
    def info(parameter, name, kind):
        return anari("GetParameterInfo", code, subtype, parameter.name, parameter.type, name, kind)

    defaults = {}
    for kind, code in a.KINDS.items():
        for subtype in a.until_zero(anari("GetObjectSubtypes", code), c.c_char_p):
            thing = anari.new(kind, subtype)
            for own in anari.parameters(code, subtype):
                assert c.string_at(info(own, "description", a.STRING))
                assert bool(info(own, "elementType", a.DATA_TYPE_LIST)) == (
                    a.ARRAY1D <= own.type <= a.ARRAY3D
                )
                if default := info(own, "default", own.type):
                    assert c.string_at(info(own, "required", a.BOOL), 1) == b"\0"
                    anari("SetParameter", thing, own.name, own.type, default)
                    defaults[subtype, own.name.decode()] = default
    assert c.cast(defaults["perspective", "fovy"], c.POINTER(c.c_float))[0] == pytest.approx(np.pi / 3)
    assert c.string_at(defaults["matte", "alphaMode"]) == b"opaque"
    assert len(defaults) > 100
    source = anari("GetObjectInfo", a.LIGHT, "spot", "sourceExtension", a.STRING)
    assert c.string_at(source) == b"KHR_LIGHT_SPOT"


def test_the_library_has_barneys_extensions(anari):
    wanted = {f"ANARI_KHR_{area}_{name}" for area, names in BARNEY.items() for name in names.split()}
    bundled = {name for name in listed(a.call("LoadLibrary", "barney", None, None)) if "_KHR_" in name}
    assert len(wanted) == 31 and len(bundled) > 20
    assert wanted | bundled < set(listed(anari.library))


def test_only_the_subtype_mpi_lists_it_and_the_environment_can_make_that_the_default(anari, monkeypatch):
    plain, parallel = listed(anari.library), listed(anari.library, "mpi")
    assert set(plain) ^ set(parallel) == {"ANARI_KHR_DATA_PARALLEL_MPI"}
    assert a.until_zero(a.call("GetDeviceSubtypes", anari.library), c.c_char_p) == ["default", "mpi"]
    assert b"mpiCommunicator" in [own.name for own in anari.parameters(a.FRAME, None)]
    monkeypatch.setenv("ANY3D_ANARI_SUBTYPE", "mpi")
    assert listed(anari.library) == parallel


def test_a_device_and_its_renderer_leave_out_what_is_not_installed(anari, monkeypatch, tmp_path):
    monkeypatch.setenv("ANY3D_OIDN", str(tmp_path / "absent.so"))
    for thing in (anari.device, anari.new("Renderer", "default")):
        assert set(anari.extensions(thing)) ^ set(listed(anari.library)) == {"ANARI_KHR_RENDERER_DENOISE"}


def test_kinds_without_subtypes_and_subtypes_that_are_not_there(anari):
    assert not anari("GetObjectSubtypes", a.FRAME)
    assert not anari("GetObjectInfo", a.VOLUME, "principled_volume", "parameter", a.PARAMETER_LIST)
    channels = a.until_zero(anari("GetObjectInfo", a.FRAME, None, "channel", a.STRING_LIST), c.c_char_p)
    assert channels == [f"channel.{name}" for name in a.CHANNELS]
    for kind in ("Instance", "Renderer", "Volume"):
        anari.new(kind, "other")
    assert ['VOLUME: there is no subtype "other"' in text for text in anari.complaints()] == [True]


def test_versions(anari):
    targeted = [
        anari.property(anari.device, f"anariVersion.{own}", a.INT32, "i4") for own in ("major", "minor")
    ]
    assert targeted == [1, 1]
    name = anari.property(anari.device, "version.name", a.STRING, "S64").decode()
    assert (name, anari.count("version.name.size")) == (f"any3d {a.any3d.__version__}", len(name) + 1)
    assert anari.property(anari.device, "version.name", a.STRING, "S4") == b"any"
