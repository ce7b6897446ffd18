"""What the ANARI library says of itself."""

import ctypes as c

import anari_clients as a
import numpy as np
import pytest


class Parameter(c.Structure):
    _fields_ = (("name", c.c_char_p), ("type", c.c_int))

    def __bool__(self):
        return self.name is not None


def test_each_listed_parameter_takes_its_own_default(anari):
    def info(parameter, name, kind):
        return anari("GetParameterInfo", code, subtype, parameter.name, parameter.type, name, kind)

    kinds = {"Camera": a.CAMERA, "Geometry": a.GEOMETRY, "Instance": a.INSTANCE, "Light": a.LIGHT}
    kinds |= {"Material": a.MATERIAL, "Renderer": a.RENDERER, "Sampler": a.SAMPLER, "Volume": a.VOLUME}
    defaults = {}
    for kind, code in {**kinds, "SpatialField": a.SPATIAL_FIELD}.items():
        for subtype in a.until_zero(anari("GetObjectSubtypes", code), c.c_char_p):
            thing = anari.new(kind, subtype)
            for own in a.until_zero(
                anari("GetObjectInfo", code, subtype, "parameter", a.PARAMETER_LIST), Parameter
            ):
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


def test_the_library_lists_its_extensions(anari):
    names = a.until_zero(a.call("GetDeviceExtensions", anari.library, "default"), c.c_char_p)
    barney = a.call("LoadLibrary", "barney", None, None)
    theirs = a.until_zero(a.call("GetDeviceExtensions", barney, "default"), c.c_char_p)
    theirs = {name for name in theirs if name.startswith("ANARI_KHR")}
    assert len(theirs) > 20
    assert theirs < set(names)
    assert (
        a.until_zero(int(anari.property(anari.device, "extension", a.STRING_LIST, "u8")), c.c_char_p) == names
    )
    assert a.until_zero(a.call("GetDeviceSubtypes", anari.library), c.c_char_p) == ["default", "mpi"]
    channels = a.until_zero(anari("GetObjectInfo", a.FRAME, None, "channel", a.STRING_LIST), c.c_char_p)
    assert channels == [f"channel.{name}" for name in a.CHANNELS]
    name = anari.property(anari.device, "version.name", a.STRING, "S64").decode()
    assert (name, anari.count("version.name.size")) == (f"any3d {a.any3d.__version__}", len(name) + 1)
