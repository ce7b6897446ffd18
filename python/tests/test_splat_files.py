"""Splat files, against plyfile and NumPy."""

import dataclasses
import json
import subprocess
import sys

import numpy as np
import pytest
from plyfile import PlyData, PlyElement

import any3d

ARRAYS = ["means", "quats", "log_scales", "opacity_logits", "harmonics"]


def cloud(count=300, degree=2, **fields):
    shapes = [(count, 3), (count, 4), (count, 3), (count,), (count, (degree + 1) ** 2, 3)]
    random = np.random.default_rng(0)
    return any3d.SplatCloud(*(random.uniform(-0.9, 0.9, shape).astype("f4") for shape in shapes), **fields)


def columns(element, names):
    return np.stack([element[name] for name in names], axis=1)


def numbered(prefix, count):
    return [f"{prefix}_{index}" for index in range(count)]


def assert_same(found, expected):
    for name in ARRAYS:
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name), strict=True)


def test_plyfile_reads_a_written_ply(tmp_path):
    splats = cloud()
    any3d.write_splats(tmp_path / "a.ply", splats)
    vertex = PlyData.read(tmp_path / "a.ply")["vertex"]
    rest = columns(vertex, numbered("f_rest", 24)).reshape(-1, 3, 8).transpose(0, 2, 1)
    found = any3d.SplatCloud(
        columns(vertex, "xyz"),
        columns(vertex, numbered("rot", 4)),
        columns(vertex, numbered("scale", 3)),
        vertex["opacity"],
        np.concatenate([columns(vertex, numbered("f_dc", 3))[:, None], rest], axis=1),
    )
    assert_same(found, splats)


def test_plyfile_reads_a_written_compressed_ply(tmp_path):
    any3d.write_splats(tmp_path / "a.compressed.ply", cloud())
    ply = PlyData.read(tmp_path / "a.compressed.ply")
    assert {element.name: element.count for element in ply} == {"chunk": 2, "vertex": 300, "sh": 300}
    chunk = ply["chunk"].data[np.arange(300) // 256]
    x = chunk["min_x"] + (ply["vertex"]["packed_position"] >> 21) / 2047 * (chunk["max_x"] - chunk["min_x"])
    np.testing.assert_allclose(np.sort(x), np.sort(cloud().means[:, 0]), atol=5e-4)


@pytest.mark.parametrize("encoding", [{"text": True}, {"byte_order": ">"}, {"byte_order": "<"}])
def test_what_plyfile_writes_is_read(tmp_path, encoding):
    any3d.write_splats(tmp_path / "a.ply", cloud())
    stored = PlyData.read(tmp_path / "a.ply")["vertex"].data
    names = sorted(stored.dtype.names)
    vertices = np.rec.fromarrays([stored[name].astype("f8") for name in names], names=names)
    faces = np.array([([0, 1, 2],)], dtype=[("vertex_indices", "i4", 3)])
    elements = [PlyElement.describe(faces, "face"), PlyElement.describe(vertices, "vertex")]
    PlyData(elements, **encoding).write(tmp_path / "b.ply")
    assert_same(any3d.read_splats(tmp_path / "b.ply"), cloud())


@pytest.mark.parametrize("count", [0, 5])
def test_arrays_of_any_library_come_back(arrays, tmp_path, count):
    splats = cloud(count, kind="antialiased", up=(0.0, 0.0, 1.0))
    foreign = {name: arrays.make(getattr(splats, name).astype("f8")) for name in ARRAYS}
    any3d.write_splats(tmp_path / "a.ply", dataclasses.replace(splats, **foreign))
    found = any3d.read_splats(tmp_path / "a.ply")
    assert_same(found, splats)
    assert (len(found), found.degree, found.kind, found.up) == (count, 2, "antialiased", (0, 0, 1))


def test_losses_are_warnings(tmp_path):
    with pytest.warns(UserWarning, match=r"a\.splat: the harmonics are cut from degree 2 to 0"):
        any3d.write_splats(tmp_path / "a.splat", cloud())


def test_bad_files_and_clouds_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.spz"):
        any3d.read_splats(tmp_path / "absent.spz")
    for name, wrong in [
        ("means", np.zeros((300, 2))),
        ("quats", np.zeros((299, 4))),
        ("harmonics", np.zeros((300, 5, 3))),
        ("kind", "discs"),
        ("up", (0, 0, 0)),
        ("up", (0, 1)),
    ]:
        with pytest.raises(ValueError, match=name):
            any3d.write_splats(tmp_path / "a.ply", dataclasses.replace(cloud(), **{name: wrong}))
    with pytest.raises(TypeError, match="SplatCloud"):
        any3d.write_splats(tmp_path / "a.ply", {})
    assert not list(tmp_path.iterdir())


def test_numpy_puts_rendered_depth_back_on_the_surfel(tmp_path):
    normal, quat = np.array([0.6, 0, 0.8]), [1.8, 0, 0.6, 0]
    disc = any3d.SplatCloud([[1, 2, 3]], [quat], [[0, 0, 0]], [5], [[[0, 0, 0]]], "surfels")
    any3d.write_splats(tmp_path / "disc.ply", disc)
    paths = [tmp_path / "disc.ply", "-o", tmp_path / "view.png", "--depth", tmp_path / "depth.npy"]
    subprocess.run([sys.executable, "-m", "any3d", "render", "--size", "64x48", *paths], check=True)
    depth, camera = np.load(tmp_path / "depth.npy"), json.loads((tmp_path / "depth.json").read_text())
    assert depth.shape == (48, 64) and np.count_nonzero(depth) > 100
    y, x = np.nonzero(depth)
    rays = [(x + 0.5 - camera["cx"]) / camera["fx"], (y + 0.5 - camera["cy"]) / camera["fy"], np.ones(len(x))]
    points = np.linalg.solve(camera["world_to_camera"], np.vstack([rays * depth[y, x], np.ones(len(x))]))
    np.testing.assert_allclose(normal @ points[:3], normal @ [1, 2, 3], atol=1e-5)
