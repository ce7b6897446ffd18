"""The cupoch drop-in's vectors, geometry and files, called as cupoch's programs call them."""

import copy

import numpy as np
import open3d
import pytest
import torch
from clouds import FAR, hills, littered, moved, paint, peer
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from torch.utils.dlpack import from_dlpack, to_dlpack


def host(vector):
    return np.asarray(vector.cpu())


def painted(cph, points):
    cloud = cph.geometry.PointCloud()
    cloud.points, cloud.colors = cph.utility.Vector3fVector(points), cph.utility.Vector3fVector(paint(points))
    return cloud


def test_vectors_take_arrays_and_lists_and_give_copies(cph):
    cph.initialize_allocator(cph.PoolAllocation, 1 << 30)
    rows = np.arange(12.0).reshape(4, 3)
    for given in rows, list(rows), np.asfortranarray(rows), cph.utility.HostVector3fVector(rows):
        vector = cph.utility.Vector3fVector(given)
        host(vector)[:] = 0
        np.testing.assert_array_equal(host(vector), rows.astype("float32"), strict=True)
    numbers = cph.utility.IntVector([3, 1]).cpu()
    numbers.append(4)
    assert list(numbers) == [3, 1, 4] and 1 in numbers
    assert host(cph.utility.ULongVector(range(3))).dtype == "uint64" and not cph.utility.FloatVector()
    with pytest.raises(ValueError, match="shape"):
        cph.utility.Vector3fVector(np.zeros((4, 2)))


@pytest.mark.parametrize(
    ("kind", "member"),
    [
        *(("PointCloud", member) for member in ("points", "normals", "colors")),
        *(("TriangleMesh", member) for member in ("vertices", "vertex_normals", "vertex_colors")),
        ("LineSet", "lines"),
    ],
)
def test_every_dlpack_call(cph, device, kind, member):
    geometry = getattr(cph.geometry, kind)()
    take, give = getattr(geometry, f"from_{member}_dlpack"), getattr(geometry, f"to_{member}_dlpack")
    assert len(from_dlpack(give())) == 0
    wanted = np.arange(12, dtype="i4").reshape(6, 2) if member == "lines" else hills(10)
    for dtype in None, torch.int64 if member == "lines" else torch.float64:
        tensor = torch.tensor(wanted, device=device, dtype=dtype)
        take(to_dlpack(tensor))
        tensor.zero_()
        from_dlpack(give()).zero_()
        np.testing.assert_array_equal(host(getattr(geometry, member)), wanted, strict=True)
        np.testing.assert_array_equal(from_dlpack(give()).cpu().numpy(), wanted, strict=True)


def test_moves_are_in_place_and_copies_are_independent(cph):
    points = hills(100)
    cloud = painted(cph, points)
    cloud.normals = cph.utility.Vector3fVector([[0, 0, 2]] * 100)
    before, turn, center = copy.deepcopy(cloud), FAR[:3, :3], points.mean(0)
    assert cloud.rotate(turn).scale(2).translate((1, 0, 0)) is cloud
    np.testing.assert_allclose(
        host(cloud.points), 2 * (points - center) @ turn.T + center + [1, 0, 0], atol=1e-5
    )
    np.testing.assert_allclose(host(cloud.normals), [turn[:, 2]] * 100, atol=1e-6)
    np.testing.assert_allclose(host(before.transform(FAR).points), moved(points, FAR), atol=1e-6)
    np.testing.assert_allclose(cloud.translate((5, 6, 7), relative=False).get_center(), [5, 6, 7], atol=1e-5)
    cloud += before.paint_uniform_color([1, 0, 0])
    assert (
        repr(cloud) == "geometry::PointCloud with 200 points."
        and (host(cloud.colors)[100:] == [1, 0, 0]).all()
    )
    assert cloud.clear().is_empty() and not cloud.has_colors() and before.has_colors()


def test_rotation_matrices_are_scipys(cph):
    angles = [0.3, -1.1, 2.0]
    turn = Rotation.from_rotvec(angles)
    cases = [("axis_angle", angles, turn), ("quaternion", np.roll(turn.as_quat(), 1), turn)]
    for order in "xyz", "xzy", "yxz", "yzx", "zxy", "zyx":
        cases.append((order, angles, Rotation.from_euler(order.upper(), angles)))
    for name, given, wanted in cases:
        found = getattr(cph.geometry, f"get_rotation_matrix_from_{name}")(given)
        np.testing.assert_allclose(found, wanted.as_matrix(), atol=1e-6)


def test_down_sampling_and_outlier_removal(cph):
    points = littered(3000)
    cloud = painted(cph, points)
    assert len(cloud.voxel_down_sample(voxel_size=0.25).points) == len(
        peer(points).voxel_down_sample(0.25).points
    )
    assert (host(cloud.uniform_down_sample(every_k_points=5).colors) == paint(points)[::5]).all()
    inliers, kept = cloud.remove_radius_outlier(nb_points=5, radius=0.15)
    assert list(kept.cpu()) == peer(points).remove_radius_outlier(5, 0.15)[1]
    assert (host(inliers.colors) == paint(points)[host(kept)]).all()
    means = (KDTree(points).query(points, 20)[0] ** 2).mean(1)
    is_outlier = means > means.mean() + 2 * means.std(ddof=1)
    _, kept = cloud.remove_statistical_outlier(nb_neighbors=20, std_ratio=2.0)
    assert (host(cloud.select_by_index(kept, invert=True).points) == points[is_outlier]).all()
    assert (host(cloud.select_by_mask(cph.utility.BoolVector(is_outlier)).points) == points[is_outlier]).all()


def test_the_other_filters_normals_and_keypoints(cph):
    points = hills(1000, noise=0.002)
    cloud, distances = painted(cph, points), cdist(points, points)
    weights = np.exp(-(distances**2) / (2 * 0.01)) * (distances < 0.2)
    wanted = weights @ points / weights.sum(1, keepdims=True)
    np.testing.assert_allclose(host(cloud.gaussian_filter(0.2, 0.01).points), wanted, atol=1e-5)
    assert (host(cloud.pass_through_filter(1, -0.5, 0.5).points) == points[abs(points[:, 1]) <= 0.5]).all()
    assert cloud.estimate_normals(search_param=cph.geometry.KDTreeSearchParamRadius(radius=0.5, max_nn=20))
    assert cloud.orient_normals_to_align_with_direction([0, 0, -1]) and host(cloud.normals)[:, 2].max() < 0
    keypoints, mask = cph.geometry.keypoint.compute_iss_keypoints(cloud)
    assert host(keypoints.points).tolist() == points[host(mask)].tolist() != []
    assert len(cloud.select_by_mask(mask, invert=True).points) == 1000 - len(keypoints.points)
    holed = cph.geometry.PointCloud([[0, 0, 0], [np.nan, 0, 0], [np.inf, 0, 0]])
    assert len(holed.remove_none_finite_points(remove_infinite=False).points) == 2 == len(holed.points)


def test_samples_of_shapes_fall_into_clusters_and_planes(cph):
    shapes = cph.geometry.TriangleMesh
    mesh = shapes.create_torus().scale(5)
    mesh += shapes.create_moebius(twists=2)
    mesh += shapes.create_tetrahedron().translate((20, 0, 0))
    labels = np.array(mesh.sample_points_uniformly(10_000).cluster_dbscan(0.7, 5, print_progress=True).cpu())
    assert set(labels) == {0, 1, 2}
    cloud = (
        shapes.create_box(1, 1, 1e-4) + shapes.create_sphere(0.2).translate((0, 0, 1))
    ).sample_points_uniformly(500)
    plane, inliers = cloud.segment_plane(distance_threshold=0.01, ransac_n=3, num_iterations=100)
    np.testing.assert_allclose(plane, [0, 0, 1, 0], atol=1e-3)
    assert (host(inliers) == np.flatnonzero(host(cloud.points)[:, 2] < 0.5)).all()


def test_a_core_point_has_min_points_beside_itself(cph):
    cloud = cph.geometry.PointCloud(np.eye(3))
    assert list(cloud.cluster_dbscan(2, 2).cpu()) == [0] * 3
    assert list(cloud.cluster_dbscan(2, 3).cpu()) == [-1] * 3


def test_the_tree_gives_counts_indices_and_squared_distances(cph):
    points = hills(500)
    tree, squares = (
        cph.geometry.KDTreeFlann(painted(cph, points)),
        cdist(points[:1], points, "sqeuclidean")[0],
    )
    for (count, indices, found), wanted in [
        (tree.search_knn_vector_3f(points[0], 200), 200),
        (tree.search_knn_vector_3f(points[0], 900), 500),
        (tree.search_radius_vector_3f(points[0], 0.5, 100), (squares < 0.25).sum()),
    ]:
        assert count == wanted and list(indices) == squares.argsort()[:count].tolist()
        np.testing.assert_allclose(found, np.sort(squares)[:count], rtol=1e-6)


def test_boxes_crop_and_become_lines(cph):
    points = hills(1000)
    cloud, box = painted(cph, points), cph.geometry.AxisAlignedBoundingBox((-1, -1, -2), (1, 1, 2))
    assert (cloud.get_axis_aligned_bounding_box().get_extent() == np.ptp(points, axis=0)).all()
    wanted = np.flatnonzero((abs(points[:, :2]) <= 1).all(1))
    assert (host(cloud.crop(box).points) == points[wanted]).all() and box.volume() == 16
    turned = cph.geometry.OrientedBoundingBox.create_from_axis_aligned_bounding_box(box).transform(FAR)
    assert (host(turned.get_point_indices_within_bounding_box(cloud.transform(FAR).points)) == wanted).all()
    assert len(cloud.crop(cloud.get_oriented_bounding_box()).points) == 1000
    lines = cph.geometry.LineSet.create_from_oriented_bounding_box(turned)
    lengths = [np.linalg.norm(np.subtract(*lines.get_line_coordinate(line))) for line in range(12)]
    assert sorted(lengths) == pytest.approx([2] * 8 + [4] * 4)
    lines.paint_indexed_color(cph.utility.ULongVector([2]), [0, 1, 0])
    assert host(lines.colors)[:, 1].nonzero()[0].tolist() == [2]
    links = cph.geometry.LineSet.create_from_point_cloud_correspondences(cloud, cloud, [(1, 2)])
    assert host(links.lines).tolist() == [[1, 1002]]


def test_mesh_smoothing_keeps_its_first_weights(cph):
    mesh = cph.geometry.TriangleMesh.create_sphere(resolution=6)
    vertices = host(mesh.vertices)
    vertices += np.random.default_rng(0).uniform(0, 0.2, vertices.shape)
    mesh.vertices = cph.utility.Vector3fVector(vertices)
    starts, ends = host(mesh.compute_edge_list().edge_list).T
    weights = np.zeros((len(vertices),) * 2)
    weights[starts, ends] = 1 / cdist(vertices, vertices)[starts, ends]
    step = weights / weights.sum(1, keepdims=True) - np.eye(len(vertices))
    for found, factors in [
        (mesh.filter_smooth_laplacian(number_of_iterations=5), [0.5] * 5),
        (mesh.filter_smooth_taubin(number_of_iterations=5, **{"lambda": 0.4}), [0.4, -0.53] * 5),
    ]:
        wanted = vertices
        for factor in factors:
            wanted = wanted + factor * step @ wanted
        np.testing.assert_allclose(host(found.vertices), wanted, atol=1e-5)
    assert (host(mesh.filter_sharpen(filter_scope=cph.geometry.FilterScope.Color).vertices) == vertices).all()


def test_a_mesh_from_a_file_is_cleaned_in_place(cph, tmp_path):
    assert cph.io.write_triangle_mesh(str(tmp_path / "a.stl"), cph.geometry.TriangleMesh.create_box(1, 2, 3))
    mesh = cph.io.read_triangle_mesh(str(tmp_path / "a.stl"))
    mesh += mesh
    mesh.remove_duplicated_vertices().remove_duplicated_triangles().remove_degenerate_triangles()
    mesh.remove_unreferenced_vertices().compute_vertex_normals()
    assert (
        repr(mesh) == "geometry::TriangleMesh with 8 points and 12 triangles."
        and mesh.get_surface_area() == 22
    )
    assert (np.sign(host(mesh.vertex_normals)) == np.sign(host(mesh.vertices) - 0.5)).all()
    assert (
        mesh.has_triangle_normals() and len(cph.geometry.LineSet.create_from_triangle_mesh(mesh).lines) == 18
    )


@pytest.mark.parametrize("name", ["colored_cloud.pcd", "table_scene_mug_stereo_textured.pcd"])
def test_clouds_load_and_save_as_in_open3d(cph, data, tmp_path, name):
    path = str(data / "formats" / "pcl" / name)
    wanted = open3d.io.read_point_cloud(path, remove_nan_points=True)
    assert cph.io.write_point_cloud(str(tmp_path / name), cph.io.read_point_cloud(path), compressed=True)
    found = open3d.io.read_point_cloud(str(tmp_path / name))
    for member in "points", "colors":
        assert np.array_equal(getattr(found, member), getattr(wanted, member))


def test_a_failed_file_warns(cph, tmp_path):
    with pytest.warns(RuntimeWarning, match=r"absent\.ply"):
        assert cph.io.read_point_cloud(str(tmp_path / "absent.ply")).is_empty()
    with pytest.warns(RuntimeWarning, match=r"a\.doc"):
        assert not cph.io.write_point_cloud(str(tmp_path / "a.doc"), painted(cph, hills(3)))


def test_ros_messages(cph):
    points = hills(6)
    rows = np.zeros(
        6, {"names": ["xyz", "bgr"], "formats": ["3<f4", "3u1"], "offsets": [0, 16], "itemsize": 32}
    )
    rows["xyz"], rows["bgr"], rows["xyz"][5] = points, [0, 51, 255], np.nan
    cloud = cph.io.create_from_pointcloud2_msg(
        rows.tobytes(), cph.io.PointCloud2MsgInfo.default_dense(3, 2, 32)
    )
    data, info = cph.io.create_to_pointcloud2_msg(cloud)
    assert (info.width, info.row_step, data[16:19]) == (5, len(data), bytes([0, 51, 255]))
    for found in cloud, cph.io.create_from_pointcloud2_msg(data, info):
        assert (host(found.points) == points[:5]).all()
        np.testing.assert_allclose(host(found.colors), [[1, 0.2, 0]] * 5, atol=1e-6)


def test_empty_geometry_stays_empty(cph):
    cloud, mesh = cph.geometry.PointCloud(), cph.geometry.TriangleMesh()
    assert cloud.transform(FAR).estimate_normals() and not cloud.has_normals()
    for found in [
        cloud.voxel_down_sample(1),
        cloud.remove_radius_outlier(1, 1)[0],
        cloud.remove_statistical_outlier(5, 1)[0],
        cloud.gaussian_filter(1, 1),
        cloud.get_oriented_bounding_box(),
        cph.geometry.keypoint.compute_iss_keypoints(cloud)[0],
        mesh.compute_vertex_normals().filter_smooth_taubin().sample_points_uniformly(),
    ]:
        assert found.is_empty()
    assert len(cloud.cluster_dbscan(1, 1)) == len(cloud.segment_plane(1, 3, 10)[1]) == 0


def test_what_is_missing_says_so(cph):
    with pytest.raises(AttributeError, match=r"drop-in has no TriangleMesh\.texture"):
        cph.geometry.TriangleMesh().texture = None
