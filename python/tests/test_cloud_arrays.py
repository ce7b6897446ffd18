"""Clouds from and to arrays, files and messages, and what they refuse."""

import doctest
from types import SimpleNamespace

import numpy as np
import open3d
import pytest
import torch
from clouds import FAR, SURVEY, hills, moved, paint
from meshes import Foreign

import any3d
from any3d.cloud import Index, PointCloud


@pytest.mark.parametrize("name", ["cloud", "fusion", "image", "mesh", "register"])
def test_the_modules_examples(name):
    failed, attempted = doctest.testmod(getattr(any3d, name))
    assert attempted and not failed


def test_results_are_arrays_of_the_points_library(arrays):
    points = hills(500)
    given = arrays.make(points)
    cloud, plain = PointCloud(given).with_estimated_normals(), PointCloud(points).with_estimated_normals()

    def results(cloud):
        found = any3d.register.evaluate(cloud, cloud, 0.1).correspondences
        kept = cloud.radius_inliers(2, 0.2)
        return cloud.normals, kept.mask, kept.indices, cloud.dbscan(0.2, 3), found, cloud[:0].points

    for found, wanted in zip(results(cloud), results(plain), strict=True):
        assert type(found) is type(given) and found.device == given.device
        np.testing.assert_array_equal(arrays.to_numpy(found), wanted, strict=True)
    assert (arrays.to_numpy(cloud[given[:, 0] > 0].points) == points[points[:, 0] > 0]).all()
    assert arrays.to_numpy(Index(cloud).nearest(points[::-1]).indices)[::-1, 0].tolist() == list(range(500))


def test_a_cloud_shares_no_memory_with_its_tensors(device):
    points = torch.tensor(hills(100) + SURVEY, device=device, requires_grad=True)
    wanted = points.detach().clone()
    cloud = PointCloud(points.T.contiguous().T)
    copied = PointCloud(points)
    points.detach().zero_()
    cloud.points.zero_()
    assert torch.equal(cloud.points, wanted) and torch.equal(copied.points, wanted)
    assert isinstance(cloud.to(like=np.empty(0)).points, np.ndarray)


def test_any_producer_of_dlpack_will_do():
    points = hills(10) + SURVEY
    assert (np.from_dlpack(PointCloud(Foreign(points)).points) == points).all()


def test_normals_colours_and_attributes_follow_their_points(device):
    points, rng = hills(50), np.random.default_rng(0)
    attributes = {"ring": rng.integers(0, 64, 50, "uint16"), "time": rng.random((50, 2)) + 1e9}
    colors, normals = rng.integers(0, 256, (50, 3), "uint8"), np.tile([0, 0, 1], (50, 1))
    cloud = PointCloud(points, normals, colors, attributes, device=device).transformed(FAR)
    order = [7, 3, 3, 0, 20, 40]
    part = cloud[[7, 3, 3]] + cloud[cloud.every(20)]
    np.testing.assert_allclose(part.points, moved(points, FAR)[order], atol=1e-6)
    np.testing.assert_allclose(part.normals, [FAR[:3, 2]] * 6, atol=1e-6)
    np.testing.assert_allclose(part.colors, colors[order] / 255, atol=1e-7)
    for name, values in attributes.items():
        np.testing.assert_array_equal(part.attributes[name], values[order], strict=True)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda _: PointCloud(np.zeros((4, 2))), ValueError, r"`points` must have the shape \(N, 3\)"),
        (lambda _: PointCloud("scan.ply"), TypeError, "`points` must be an array"),
        (lambda _: PointCloud(np.zeros((4, 3), complex)), TypeError, "`points` must hold real numbers"),
        (lambda it: it.with_normals(np.zeros((3, 3))), ValueError, "`normals` has 3 rows"),
        (lambda it: it.with_attribute("ring", [1]), ValueError, "`ring` must have a row for each"),
        (lambda it: it.voxel_down_sample(0), ValueError, "`voxel_size`"),
        (lambda it: it.with_estimated_normals(-1), ValueError, "`k` must not be negative"),
        (lambda it: it.dbscan(np.nan, 3), ValueError, "`eps`"),
        (lambda it: it.segment_plane(1, seed=-1), ValueError, "`seed`"),
        (lambda it: any3d.register.align(it, it, seed=-1), ValueError, "`seed`"),
        (lambda it: it.with_consistent_normals(), ValueError, "has no normals"),
        (lambda it: it.transformed(np.eye(3)), ValueError, "`transform` must have the shape"),
        (lambda it: it[[10]], ValueError, "holds 10, but there are 10 points"),
        (lambda it: it[[2**32]], ValueError, "but there are 10 points"),
        (lambda it: it[[0.5]], TypeError, "`indices` must hold integers"),
        (lambda it: it[[True]], ValueError, "`mask` must have the shape"),
        (lambda it: it[:5][it.finite()], ValueError, "`selection`"),
        (lambda it: it.to("tpu"), (ValueError, any3d.DeviceError), "tpu"),
    ],
)
def test_an_error_names_its_argument(call, error, words):
    with pytest.raises(error, match=words):
        call(PointCloud(hills(10)))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("a.ply", None),
        ("a.ply", "ascii"),
        ("a.ply", "big_endian"),
        ("a.pcd", "ascii"),
        ("a.pcd", "compressed"),
    ],
)
def test_open3d_reads_what_is_written(tmp_path, name, encoding):
    points = hills(100)
    cloud = PointCloud(points, colors=paint(points)).with_estimated_normals()
    any3d.cloud.write(tmp_path / name, cloud, encoding=encoding)
    for read in open3d.io.read_point_cloud(str(tmp_path / name)), any3d.cloud.read(tmp_path / name):
        assert (np.asarray(read.points, "float32") == points).all()
        assert (np.asarray(read.normals, "float32") == cloud.normals).all()
        np.testing.assert_allclose(np.asarray(read.colors), cloud.colors, atol=0.51 / 255)


@pytest.mark.parametrize(("name", "step"), [("a.ply", 0), ("a.csv", 0), ("a.las", 1e-3), ("a.laz", 1e-3)])
def test_files_keep_survey_coordinates(tmp_path, name, step):
    points = hills(100) + SURVEY
    any3d.cloud.write(tmp_path / name, points)
    assert abs(any3d.cloud.read(tmp_path / name, like=torch.empty(0)).points.numpy() - points).max() <= step


def test_an_organised_cloud_keeps_its_grid_through_a_message(data):
    path = data / "formats" / "pcl" / "table_scene_mug_stereo_textured.pcd"
    cloud = any3d.cloud.from_ros(any3d.cloud.to_ros(any3d.cloud.read(path)))
    assert cloud.grid == (640, 480) and cloud[cloud.finite()].grid is None
    np.testing.assert_array_equal(cloud.points, np.asarray(open3d.io.read_point_cloud(str(path)).points))


def test_a_lidar_drivers_message():
    rows = np.zeros(
        5, {"names": ["xyz", "ring"], "formats": ["3>f4", ">u2"], "offsets": [0, 16], "itemsize": 24}
    )
    rows["xyz"], rows["ring"] = hills(5), range(5)
    fields = [("x", 0, 7), ("y", 4, 7), ("z", 8, 7), ("ring", 16, 4)]
    fields = [SimpleNamespace(name=name, offset=at, datatype=kind, count=1) for name, at, kind in fields]
    layout = dict(height=1, width=5, fields=fields, is_bigendian=True, point_step=24, row_step=120)
    cloud = any3d.cloud.from_ros(SimpleNamespace(**layout, data=rows.tobytes()))
    assert (cloud.points == hills(5)).all() and cloud.attributes["ring"].tolist() == [0, 1, 2, 3, 4]
    with pytest.raises(ValueError, match="100"):
        any3d.cloud.from_ros({**layout, "data": rows.tobytes()[:100]})


def test_a_file_that_is_missing_or_promises_too_much(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.ply"):
        any3d.cloud.read(tmp_path / "absent.ply")
    any3d.cloud.write(tmp_path / "short.ply", hills(10))
    lie = (tmp_path / "short.ply").read_bytes().replace(b"vertex 10", b"vertex 1000000000")
    (tmp_path / "short.ply").write_bytes(lie)
    with pytest.raises(ValueError, match=r"short\.ply"):
        any3d.cloud.read(tmp_path / "short.ply")
