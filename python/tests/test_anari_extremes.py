"""Each parameter that introspection lists, given extreme values in a scene that is otherwise sound."""

import anari_clients as a
import numpy as np
import pytest
from anari_clients import SQUARE, Typed
from test_anari_light import amr, regular, unstructured

IMAGES = {f"image{rank}D": np.ones((2,) * rank + (3,), "f4") for rank in (1, 2, 3)}
FIELDS = {"structuredRegular": regular, "unstructured": unstructured, "amr": amr}
NUMBERS = [0, -1, 1e-38, 3e38, np.inf]
BOXES = {
    2006: ("i4", 6),
    2008: ("f4", 2),
    2009: ("f4", 4),
    2014: ("f4", 16),
    2016: ("f4", 12),
    2208: ("f8", 2),
}
DTYPES = {code: dtype for dtype, code in a.SCALARS.items()} | {a.UFIXED8: "u1"}


def sound(client, kind, subtype):
    """An object, and the arguments of a frame that shows it."""
    needs = {"image": IMAGES[subtype]} if subtype in IMAGES else {}
    needs |= {"hdri": {"radiance": IMAGES["image2D"]}, "primitive": {"array": SQUARE}}.get(subtype, {})
    if kind == "Geometry":
        is_level = subtype == "isosurface"
        needs = {"field": regular(client), "isovalue": 0.5} if is_level else {"vertex_position": SQUARE}
    elif kind == "Volume":
        needs = {"value": regular(client)}
    elif kind == "Instance":
        lights = [client.make("Light", "spot"), client.make("Light", "quad")]
        needs = {"group": client.make("Group", surface=[client.surface()], light=lights)}
    thing = FIELDS[subtype](client) if subtype in FIELDS else client.make(kind, subtype, **needs)
    users = {
        "Camera": lambda: {"surface": [client.surface()]},
        "Geometry": lambda: {
            "surface": [client.make("Surface", geometry=thing, material=client.matte("color"))]
        },
        "Instance": lambda: {"instance": [thing]},
        "Light": lambda: {"surface": [client.surface()], "light": [thing]},
        "Material": lambda: {"surface": [client.surface("quad", thing)]},
        "Sampler": lambda: {"surface": [client.surface("quad", client.matte(thing))]},
        "SpatialField": lambda: {"volume": [client.make("Volume", "transferFunction1D", value=thing)]},
        "Volume": lambda: {"volume": [thing]},
    }
    frame = client.frame(users.get(kind, users["Camera"])(), side=2)
    return thing, client.update(frame, **{kind.lower(): thing} if kind in ("Camera", "Renderer") else {})


def elements(kind, shape):
    """An array of that type for each extreme number, or none for a type that is not made of plain numbers."""
    dtype, width = BOXES.get(kind, (DTYPES.get(kind & ~3), kind % 4 + 1))
    if dtype and dtype[0] == "f":
        yield from (np.full((*shape, width), number, dtype) for number in NUMBERS + [np.nan] * bool(shape))
    elif dtype:
        yield from (np.full((*shape, width), number).astype(dtype) for number in (0, -1))


def extremes(client, code, subtype, own):
    if not a.ARRAY1D <= own.type <= a.ARRAY3D:
        yield from (Typed(own.type, np.ctypeslib.as_ctypes(value)) for value in elements(own.type, ()))
        return
    kinds = client("GetParameterInfo", code, subtype, own.name, own.type, "elementType", a.DATA_TYPE_LIST)
    kind, rank = a.until_zero(kinds, a.c.c_int)[0], own.type - a.ARRAY1D + 1
    for side in (0, 1, 8):
        yield from (Typed(kind, values) for values in elements(kind, (side,) * rank))


@pytest.mark.parametrize("kind", a.KINDS)
def test_no_value_causes_a_panic_or_lasting_harm(anari, kind):
    tried, code = 0, a.KINDS[kind]
    for subtype in sorted({*a.until_zero(anari("GetObjectSubtypes", code), a.c.c_char_p)} - {"nanovdb"}):
        for own in anari.parameters(code, subtype):
            name = own.name.decode()
            thing, frame = sound(anari, kind, subtype)
            for value in [] if name[-10:-1] == "attribute" else extremes(anari, code, subtype, own):
                anari.update(thing, **{name: value})
                anari.render(frame)
                color, texts = anari.read(frame, "color"), anari.complaints()
                case = (subtype, name, np.ravel(value.value)[:1], texts)
                assert not any("has a bug" in text for text in texts), case
                # Only what the whole frame depends on may stop it.
                assert color is not None or (texts and kind in ("Camera", "Renderer")), case
                assert color is None or not np.isnan(color).any(), case
                tried += 1
    assert tried > 10
    assert (anari.draw({"surface": [anari.surface()]})["depth"] == 5).all()
