"""Two clients of the ANARI library with one interface: pynari, and the stock loader that it carries.

A parameter's type follows from its value. An array's last axis is the width of an element.
"""

import ctypes as c
import importlib.util
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

import any3d

DATA_TYPE, STRING, VOID_POINTER, BOOL = 100, 101, 102, 103
STRING_LIST, DATA_TYPE_LIST, PARAMETER_LIST, STATUS_CALLBACK, COMPLETION_CALLBACK = 150, 151, 152, 202, 203
DEVICE, OBJECT, ARRAY1D, ARRAY2D, ARRAY3D, CAMERA, FRAME, GEOMETRY, GROUP = 501, 502, *range(504, 511)
INSTANCE, LIGHT, MATERIAL, RENDERER, SURFACE, SAMPLER, SPATIAL_FIELD, VOLUME, WORLD = range(511, 520)
UINT8, INT32, UINT32, UINT64, UFIXED8, FIXED16, UFIXED16 = 1004, 1016, 1020, 1028, 1036, 1040, 1044
FLOAT16, FLOAT32, FLOAT64, RGB_SRGB, RGBA_SRGB = 1064, 1068, 1072, 2002, 2003
BOX3, MAT4, REGION1 = 2010, 2014, 2104
ERROR, WARNING, INFO, DEBUG = 2, 3, 5, 6
NO_ID = 2**32 - 1

KINDS = {"Camera": CAMERA, "Geometry": GEOMETRY, "Instance": INSTANCE, "Light": LIGHT, "Material": MATERIAL}
KINDS |= {"Renderer": RENDERER, "Sampler": SAMPLER, "SpatialField": SPATIAL_FIELD, "Volume": VOLUME}
SCALARS = {"u1": UINT8, "i4": INT32, "u4": UINT32, "u8": UINT64, "i2": FIXED16, "u2": UFIXED16}
SCALARS |= {"f2": FLOAT16, "f4": FLOAT32, "f8": FLOAT64}
PIXELS = {UFIXED8 + 2: "3u1", UFIXED8 + 3: "4u1", RGB_SRGB: "3u1", RGBA_SRGB: "4u1", FIXED16 + 2: "3i2"}
PIXELS |= {UINT32: "u4", FLOAT32: "f4", FLOAT32 + 2: "3f4", FLOAT32 + 3: "4f4"}
CHANNELS = {"color": FLOAT32 + 3, "depth": FLOAT32, "normal": FLOAT32 + 2, "albedo": FLOAT32 + 2}
CHANNELS |= {"primitiveId": UINT32, "objectId": UINT32, "instanceId": UINT32}
SQUARE = np.float32([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])

# The loader finds a library that is open already, which spares setting LD_LIBRARY_PATH before Python starts.
LIBRARY = c.CDLL(any3d.anari_library_dir() / "libanari_library_any3d.so")


class Typed(NamedTuple):
    """A value, or an array's elements, with a type of its own."""

    type: int
    value: object


def element_type(values):
    width = values.shape[-1]
    return MAT4 if width == 16 else SCALARS[values.dtype.str[1:]] + width - 1


def typed(value):
    if isinstance(value, Typed):
        return value
    if isinstance(value, tuple):
        return Typed(MAT4 if len(value) == 16 else FLOAT32 + len(value) - 1, tuple(map(float, value)))
    return Typed({str: STRING, float: FLOAT32, int: INT32}.get(type(value), OBJECT), value)


def column(values, dtype="f4"):
    return np.asarray(values, dtype)[..., None]


def shift(x, y, z, scale=1):
    return (scale, 0, 0, 0, 0, scale, 0, 0, 0, 0, scale, 0, x, y, z, 1)


def pixels_at(address, width, height, kind):
    dtype = np.dtype(PIXELS[kind])
    pixels = np.frombuffer(c.string_at(address, width * height * dtype.itemsize), dtype)
    return pixels.reshape(height, width, *dtype.shape)


class Client:
    def make(self, kind, subtype=None, /, **parameters):
        return self.update(self.new(kind, subtype), **parameters)

    def update(self, thing, /, **parameters):
        for name, value in parameters.items():
            kind, value = typed(value)
            if isinstance(value, np.ndarray):
                kind, value = OBJECT, self.array(value, element_type(value) if kind == OBJECT else kind)
            elif isinstance(value, list):
                value = self.list(value)
            self.set(thing, name.replace("_", "."), kind, value)
        self.commit(thing)
        return thing

    def surface(self, subtype="quad", material=None, /, **geometry):
        """By default, a square of albedo 0.5 that just fills the view."""
        geometry = self.make("Geometry", subtype, **geometry or {"vertex_position": SQUARE})
        return self.make("Surface", geometry=geometry, material=material or self.matte())

    def matte(self, color=(0.5, 0.5, 0.5), **parameters):
        return self.make("Material", "matte", color=color, **parameters)

    def frame(self, world, camera=None, side=16, channels=CHANNELS, **renderer):
        """By default, it looks down from z = 5 on x and y from -1 to 1."""
        return self.make(
            "Frame",
            world=self.make("World", **world) if isinstance(world, dict) else world,
            camera=camera or self.make("Camera", "orthographic", position=(0, 0, 5), height=2.0),
            renderer=self.make("Renderer", "default", **renderer),
            size=Typed(UINT32 + 1, (side, side)),
            **{f"channel_{name}": Typed(DATA_TYPE, kind) for name, kind in channels.items()},
        )

    def draw(self, world, camera=None, side=16, channels=CHANNELS, **renderer):
        """Each channel, with its lowest row first."""
        frame = self.frame(world, camera, side, channels, **renderer)
        self.render(frame)
        return {name: self.read(frame, name, side, kind) for name, kind in channels.items()}


class Pynari(Client):
    def __init__(self, library="any3d"):
        self.device = importlib.import_module("pynari").newDevice(library)

    def new(self, kind, subtype):
        arguments = [[]] if kind == "Group" else [] if subtype is None else [subtype]
        return getattr(self.device, f"new{kind}")(*arguments)

    def array(self, values, kind):
        make = getattr(self.device, f"newArray{values.ndim - 1}D")
        return make(kind, np.ascontiguousarray(values[..., 0] if values.shape[-1] == 1 else values))

    def list(self, things):
        return self.device.newArray1D(OBJECT, things)

    def set(self, thing, name, kind, value):
        thing.setParameter(name, kind, value)

    def commit(self, thing):
        thing.commitParameters()

    def render(self, frame):
        frame.render()

    def read(self, frame, name, side, kind):
        if name == "color":
            return np.array(frame.get("channel.color"))
        pixels = pixels_at(frame.map(f"channel.{name}"), side, side, kind)
        frame.unmap(f"channel.{name}")
        return pixels


class Handle(c.c_void_p):
    def __eq__(self, other):
        return self.value == getattr(other, "value", other)


class Parameter(c.Structure):
    _fields_ = (("name", c.c_char_p), ("type", c.c_int))

    def __bool__(self):
        return self.name is not None


Status = c.CFUNCTYPE(None, c.c_void_p, c.c_void_p, c.c_void_p, c.c_int, c.c_int, c.c_int, c.c_char_p)
Completion = c.CFUNCTYPE(None, c.c_void_p, c.c_void_p, c.c_void_p)
Deleter = c.CFUNCTYPE(None, c.c_void_p, c.c_void_p)
LOADER = c.CDLL(Path(importlib.util.find_spec("pynari").origin).parent / "libanari.so.0")


def call(name, *arguments):
    """Calls a function of the loader. Integers go as whole words."""
    function = LOADER[f"anari{name}"]
    function.restype = c.c_int if name in ("FrameReady", "GetProperty") else Handle
    convert = {str: str.encode, int: c.c_int64, np.ndarray: lambda own: Handle(own.ctypes.data)}
    return function(*(convert.get(type(own), lambda own: own)(own) for own in arguments))


def until_zero(address, kind):
    items, count = c.cast(address, c.POINTER(kind)), 0
    while items[count]:
        count += 1
    return [item.decode() if kind is c.c_char_p else item for item in items[:count]]


class Loader(Client):
    """It keeps a list of the status messages, and one of the handles that it has made."""

    def __init__(self, subtype="default"):
        self.messages, self.handles = [], []
        self.listener = Status(lambda *all: self.messages.append((all[4], os.fsdecode(all[6]))))
        self.library = call("LoadLibrary", "any3d", self.listener, None)
        self.device = call("NewDevice", self.library, subtype)

    def __call__(self, name, *arguments):
        return call(name, self.device, *arguments)

    def complaints(self):
        """The errors and warnings since this was last called."""
        texts = [text for severity, text in self.messages if severity <= WARNING]
        self.messages.clear()
        return texts

    def new(self, kind, subtype=None, *arguments):
        self.handles.append(self(f"New{kind}", subtype, *arguments))
        return self.handles[-1]

    def array(self, values, kind):
        array = self.new(f"Array{values.ndim - 1}D", None, None, None, kind, *values.shape[-2::-1])
        self.fill(array, values)
        return array

    def fill(self, array, values):
        c.memmove(self("MapArray", array), values.tobytes(), values.nbytes)
        self("UnmapArray", array)

    def list(self, things):
        return self.array(column([thing.value or 0 for thing in things], "u8"), OBJECT)

    def set(self, thing, name, kind, value):
        if kind not in (STRING, VOID_POINTER):
            if isinstance(value, (int, float, tuple)):
                is_float = kind in (MAT4, BOX3) or FLOAT32 <= kind < FLOAT64
                value = np.array(value, "f4" if is_float else "i8" if kind in (UINT64, REGION1) else "i4")
            else:
                value = c.byref(value)
        self("SetParameter", thing, name, kind, value)

    def commit(self, thing):
        self("CommitParameters", thing)

    def render(self, frame):
        self("RenderFrame", frame)
        assert self("FrameReady", frame, 1) == 1

    def read(self, frame, name, side=None, kind=None):
        """None if the channel cannot be mapped."""
        shape = [c.c_int(-1) for _ in range(3)]
        address = self("MapFrame", frame, f"channel.{name}", *map(c.byref, shape))
        if not address:
            assert [own.value for own in shape] == [0, 0, 0]
            return None
        assert kind in (None, shape[2].value)
        pixels = pixels_at(address, *(own.value for own in shape))
        self("UnmapFrame", frame, f"channel.{name}")
        return pixels

    def property(self, thing, name, kind, dtype, wait=1):
        """None if there is no such property."""
        memory = np.zeros(1, dtype)
        return memory[0] if self("GetProperty", thing, name, kind, memory, memory.nbytes, wait) else None

    def parameters(self, kind, subtype):
        return until_zero(self("GetObjectInfo", kind, subtype, "parameter", PARAMETER_LIST), Parameter)

    def extensions(self, thing):
        return until_zero(int(self.property(thing, "extension", STRING_LIST, "u8")), c.c_char_p)

    def count(self, name):
        return int(self.property(self.device, name, UINT64, "u8"))
