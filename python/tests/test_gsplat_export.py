"""The gsplat drop-in's files, read back as viewers read them."""

import importlib
import itertools
import json
import re
import sys
import types

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import any3d

any3d.compat.install()
gsplat = importlib.import_module("gsplat")

FORMATS = ["ply", "splat", "ply_compressed"]
SH_CONSTANT = 0.5 / np.sqrt(np.pi)


def random_splats(count, rest=3, device="cpu"):
    torch.manual_seed(0)
    shapes = {"means": [3], "scales": [3], "quats": [4], "opacities": [], "sh0": [1, 3], "shN": [rest, 3]}
    return {name: torch.randn(count, *shape).to(device) for name, shape in shapes.items()}


def as_numpy(splats):
    return {name: rows.cpu().numpy() for name, rows in splats.items()}


def parse_ply(contents):
    header, _, body = contents.partition(b"end_header\n")
    magic, encoding, *lines = header.decode().splitlines()
    assert (magic, encoding) == ("ply", "format binary_little_endian 1.0")
    layouts, elements = [], {}
    for keyword, first, second in map(str.split, lines):
        if keyword == "element":
            layouts.append((first, int(second), []))
        else:
            layouts[-1][2].append((second, {"float": "<f4", "uint": "<u4", "uchar": "u1"}[first]))
    for name, count, fields in layouts:
        elements[name] = np.frombuffer(body, fields, count) if fields else np.zeros(count, [])
        body = body[elements[name].nbytes :]
    assert not body
    return elements


def columns(element, *names):
    return np.stack([element[name] for name in names], axis=1)


def numbered(element, prefix):
    return columns(element, *(name for name in element.dtype.names if name.startswith(prefix)))


def sources(decoded, means):
    """The splat that each decoded position came from."""
    nearest = np.linalg.norm(decoded[:, None] - means, axis=2).argmin(1)
    assert len(set(nearest)) == len(nearest)
    return nearest


def unit(quats):
    return quats / np.linalg.norm(quats, axis=1, keepdims=True)


def sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


def test_a_full_disk_leaves_no_half_written_file(tmp_path):
    resource = pytest.importorskip("resource")
    splats, old = random_splats(64), tmp_path / "a.ply"
    old.write_text("old")
    method = gsplat.PngCompression(use_sort=False, verbose=False)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, limits[1]))
    try:
        with pytest.raises(OSError, match=r"a\.ply"):
            gsplat.export_splats(**splats, save_to=old)
        with pytest.raises(OSError, match=r"means_l\.png"):
            method.compress(tmp_path, splats)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "old"


def test_ply_keeps_every_value(device, tmp_path):
    splats = {name: rows.requires_grad_() for name, rows in random_splats(5, device=device).items()}
    contents = gsplat.export_splats(**splats, save_to=tmp_path / "a.ply")
    assert contents == (tmp_path / "a.ply").read_bytes()
    vertices = parse_ply(contents)["vertex"]
    expected = {axis: splats["means"][:, index] for index, axis in enumerate("xyz")}
    expected |= {f"f_dc_{c}": splats["sh0"][:, 0, c] for c in range(3)}
    expected |= {f"f_rest_{3 * c + k}": splats["shN"][:, k, c] for c in range(3) for k in range(3)}
    expected |= {"opacity": splats["opacities"]} | {f"scale_{i}": splats["scales"][:, i] for i in range(3)}
    expected |= {f"rot_{i}": splats["quats"][:, i] for i in range(4)}
    assert [(name, vertices[name].tolist()) for name in vertices.dtype.names] == [
        (name, column.tolist()) for name, column in expected.items()
    ]


def test_splat_records_follow_a_morton_curve(device):
    splats = random_splats(200, device=device)
    layout = [("place", "<f4", 3), ("size", "<f4", 3), ("rgba", "u1", 4), ("turn", "u1", 4)]
    records = np.frombuffer(gsplat.export_splats(**splats, format="splat"), layout)
    splats = as_numpy(splats)
    low, high = splats["means"].min(0), splats["means"].max(0)

    def morton(index):
        cell = ((splats["means"][index] - low) / (high - low) * 1024).astype(int)
        return [cell[axis] >> bit & 1 for bit in reversed(range(10)) for axis in (2, 1, 0)]

    order = sorted(range(200), key=morton)
    assert_array_equal(records["place"], splats["means"][order])
    assert_allclose(records["size"], np.exp(splats["scales"][order]), rtol=1e-6)
    rgba = np.c_[splats["sh0"][order, 0] * SH_CONSTANT + 0.5, sigmoid(splats["opacities"][order])]
    assert_allclose(records["rgba"], rgba.clip(0, 1) * 255, atol=1.001)
    assert_allclose(records["turn"], unit(splats["quats"][order]) * 128 + 128, atol=1.001)


def unpack(words, *widths):
    shifts = np.cumsum([0, *widths[:0:-1]])[::-1]
    tops = 2 ** np.array(widths) - 1
    return (words[:, None] >> shifts & tops) / tops


@pytest.mark.parametrize("count", [2, 257, 258, 600])
def test_compressed_ply_decodes_to_within_its_steps(device, count):
    splats = random_splats(count, device=device)
    splats["opacities"][0] = -6
    file = parse_ply(gsplat.export_splats(**splats, format="ply_compressed"))
    splats, vertices = as_numpy(splats), file["vertex"]
    chunks = file["chunk"][np.arange(len(vertices)) // 256]
    assert len(file["chunk"]) == -(-len(vertices) // 256)

    def stretched(shares, *names):
        low, high = (columns(chunks, *(f"{end}_{name}" for name in names)) for end in ("min", "max"))
        return low + shares * (high - low)

    places = stretched(unpack(vertices["packed_position"], 11, 10, 11), *"xyz")
    order = sources(places, splats["means"])
    assert sorted(order) == list(range(1, count))
    assert_allclose(places, splats["means"][order], atol=0.004)
    sizes = stretched(unpack(vertices["packed_scale"], 11, 10, 11), "scale_x", "scale_y", "scale_z")
    assert_allclose(sizes, splats["scales"][order], atol=0.004)
    rgba = unpack(vertices["packed_color"], 8, 8, 8, 8)
    assert_allclose(stretched(rgba[:, :3], *"rgb"), splats["sh0"][order, 0] * SH_CONSTANT + 0.5, atol=0.005)
    assert_allclose(rgba[:, 3], sigmoid(splats["opacities"][order]), atol=0.002)
    smaller = (unpack(vertices["packed_rotation"], 10, 10, 10) - 0.5) * np.sqrt(2)
    largest = vertices["packed_rotation"] >> 30
    quats = [np.insert(q, at, np.sqrt(1 - q @ q)) for q, at in zip(smaller, largest, strict=True)]
    assert_allclose(abs((quats * unit(splats["quats"][order])).sum(1)), 1, atol=1e-5)
    harmonics = (numbered(file["sh"], "f_rest").reshape(-1, 3, 3).transpose(0, 2, 1) + 0.5) / 32 - 4
    assert_allclose(harmonics, splats["shN"][order].clip(-4, 4), atol=1.001 / 64)


@pytest.mark.parametrize("format", FORMATS)
def test_only_the_splats_that_are_not_finite_are_left_out(format):
    splats = random_splats(10)
    expected = gsplat.export_splats(**{name: rows[6:] for name, rows in splats.items()}, format=format)
    for index, rows in enumerate(splats.values()):
        rows.view(10, -1)[index, -1] = torch.nan if index % 2 else -torch.inf
    assert gsplat.export_splats(**splats, format=format) == expected


def test_no_splats_no_harmonics_and_zero_quaternions():
    assert gsplat.export_splats(**random_splats(0), format="splat") == b""
    for format in ("ply", "ply_compressed"):
        for count in (0, 3):
            contents = gsplat.export_splats(**random_splats(count, rest=0), format=format)
            assert len(parse_ply(contents)["vertex"]) == count and b"f_rest" not in contents
    for format in ("splat", "ply_compressed"):
        zero, identity = (
            gsplat.export_splats(**random_splats(1) | {"quats": torch.tensor([[w, 0, 0, 0]])}, format=format)
            for w in (0.0, 1.0)
        )
        assert zero == identity


def test_wrong_shapes_and_formats_are_named():
    with pytest.raises(ValueError, match=r"`opacities` must have the shape \(N\), here \(2,\), not \(2, 1\)"):
        gsplat.export_splats(**random_splats(2) | {"opacities": torch.zeros(2, 1)})
    with pytest.raises(ValueError, match="not 'spz'"):
        gsplat.export_splats(**random_splats(2), format="spz")


def test_save_ply_adds_normals_and_keeps_colours_with_their_splats(tmp_path):
    splats, colours = random_splats(3), torch.rand(3, 3)
    splats["means"][0] = torch.nan
    with pytest.deprecated_call():
        gsplat.utils.save_ply(splats, tmp_path / "a.ply", colours)
    vertices = parse_ply((tmp_path / "a.ply").read_bytes())["vertex"]
    assert vertices.dtype.names[3:10] == ("nx", "ny", "nz", "f_dc_0", "f_dc_1", "f_dc_2", "opacity")
    assert_allclose(numbered(vertices, "f_dc") * SH_CONSTANT + 0.5, colours[1:], atol=1e-6)


def test_png_compression_round_trip_and_layout(device, tmp_path):
    splats = random_splats(103, device=device) | {"ids": torch.arange(103, device=device)}
    splats["scales"][:, 2] = -3
    splats["shN"][7] = torch.nan
    given, method = dict(splats), gsplat.PngCompression(use_sort=False, verbose=False)
    method.compress(tmp_path / "new", given)
    assert all(given[name] is splats[name] for name in splats)
    restored, splats = as_numpy(method.decompress(tmp_path / "new")), as_numpy(splats)
    ids = restored["ids"]
    assert ids.tolist() == [index for index in np.argsort(-splats["opacities"]) if index != 7][:100]
    splats["quats"] = unit(splats["quats"])
    steps = {"means": 2e-4, "scales": 0.015, "quats": 0.004, "opacities": 0.015, "sh0": 0.015, "shN": 0.07}
    for name, step in steps.items():
        assert restored[name].dtype == np.float32
        assert_allclose(restored[name], splats[name][ids], atol=step, rtol=0)

    images = {path.stem: Image.open(path) for path in (tmp_path / "new").glob("*.png")}
    modes = dict.fromkeys(["means_l", "means_u", "scales", "sh0"], "RGB") | {
        "quats": "RGBA",
        "opacities": "L",
    }
    assert {name: image.mode for name, image in images.items()} == modes
    entry = json.loads((tmp_path / "new" / "meta.json").read_text())["means"]
    shares = (np.asarray(images["means_u"]) * 256.0 + np.asarray(images["means_l"])).reshape(100, 3) / 65535
    logarithms = entry["mins"] + shares * np.subtract(entry["maxs"], entry["mins"])
    assert_allclose(np.sign(logarithms) * np.expm1(abs(logarithms)), splats["means"][ids], atol=2e-4)


@pytest.mark.parametrize(("count", "rest"), [(0, 3), (1, 3), (4, 0)])
def test_png_compression_of_next_to_nothing(tmp_path, count, rest):
    splats, method = random_splats(count, rest), gsplat.PngCompression(use_sort=False)
    method.compress(tmp_path, torch.nn.ParameterDict(splats))
    restored = method.decompress(tmp_path)
    assert all(restored[name].shape == rows.shape for name, rows in splats.items())
    assert_allclose(restored["means"], splats["means"], atol=1e-3)


def test_clustering_settles_where_each_centre_is_the_mean_of_its_nearest(device, monkeypatch):
    module = importlib.import_module("gsplat.compression._kmeans")
    monkeypatch.setattr(module, "_DISTANCES_AT_ONCE", 500)
    monkeypatch.setattr(module, "_LEAST_GAIN", 0)
    points = random_splats(200, device=device)["means"]
    centres, labels = module.kmeans(points, 20)
    assert labels.tolist() == (points[:, None] - centres).norm(dim=2).argmin(1).tolist()
    torch.testing.assert_close(centres, torch.stack([points[labels == label].mean(0) for label in range(20)]))


def test_sorting_applies_the_order_of_plas_or_says_how_to_do_without(tmp_path, monkeypatch):
    splats, method = random_splats(16) | {"ids": torch.arange(16)}, gsplat.PngCompression()
    monkeypatch.setitem(sys.modules, "plas", None)
    with pytest.raises(ImportError, match=r"needs plas.*use_sort=False"):
        method.compress(tmp_path, splats)

    def by_first_plane(planes, **_):
        return None, planes[0].flatten().argsort().view(1, 4, 4)

    monkeypatch.setitem(sys.modules, "plas", types.SimpleNamespace(sort_with_plas=by_first_plane))
    method.compress(tmp_path, splats)
    assert method.decompress(tmp_path)["ids"].tolist() == splats["means"][:, 0].argsort().tolist()


def test_png_compression_names_a_folder_whose_index_is_damaged(tmp_path):
    method, index = gsplat.PngCompression(use_sort=False, verbose=False), tmp_path / "meta.json"
    method.compress(tmp_path, random_splats(16))
    clean = json.loads(index.read_text())
    for name, entry in clean.items():
        for key, odd in itertools.product(entry, [None, "tan", {}, [[1], 2], [2**40] * 5]):
            index.write_text(json.dumps(clean | {name: entry | {key: odd}}))
            with pytest.raises(ValueError, match=re.escape(str(tmp_path))):
                method.decompress(tmp_path)
    index.write_text(json.dumps(clean), encoding="utf-8-sig")
    assert method.decompress(tmp_path).keys() == clean.keys()
