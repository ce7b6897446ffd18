"""Down-sampling, normals, filters and segments, against Open3D and NumPy."""

import numpy as np
import open3d
import pytest
from clouds import SURVEY, hills, littered, paint, peer, pose
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from any3d.cloud import Box, OrientedBox, PointCloud


def test_voxel_centroids_are_the_float64_means_on_every_run_and_device(device):
    points = littered(20_000)
    cloud = PointCloud(points, colors=paint(points), device=device)
    found, theirs = cloud.voxel_down_sample(0.125), peer(points)
    theirs.colors = open3d.utility.Vector3dVector(paint(points))
    theirs = theirs.voxel_down_sample(0.125)
    gaps, order = KDTree(np.asarray(theirs.points)).query(found.points)
    assert sorted(order) == list(range(len(theirs.points))) and gaps.max() < 2 * np.finfo("float32").eps
    np.testing.assert_allclose(found.colors, np.asarray(theirs.colors)[order], atol=2e-7)
    assert cloud.to("cpu").voxel_down_sample(0.125).points.tobytes() == found.points.tobytes()


@pytest.mark.parametrize("radius", [None, 0.15])
def test_normals_are_open3ds_where_they_are_well_defined(device, radius):
    points = littered(5000)
    theirs, search = peer(points), open3d.geometry.KDTreeSearchParamHybrid(radius or 100, 30)
    theirs.estimate_covariances(search)
    theirs.estimate_normals(search)
    variances = np.linalg.eigvalsh(np.asarray(theirs.covariances))
    is_defined = variances[:, 1] - variances[:, 0] > 0.01 * variances[:, 2]
    normals = PointCloud(points, device=device).with_estimated_normals(30, radius).normals
    assert is_defined.mean() > 0.9
    assert abs((normals * np.asarray(theirs.normals)).sum(1))[is_defined].min() > 0.9999


def test_survey_coordinates_keep_their_points_normals_and_centroids(device):
    points = hills(5000, noise=0.002).astype("float64")
    near, far = PointCloud(points, device=device), PointCloud(points + SURVEY, device=device)
    assert far.dtype == "float64" and (far.points == points + SURVEY).all()
    dots = (near.with_estimated_normals().normals * far.with_estimated_normals().normals).sum(1)
    assert dots.min() > 0.9999
    centroids = far.voxel_down_sample(0.25).points - SURVEY
    np.testing.assert_allclose(centroids, near.voxel_down_sample(0.25).points, atol=1e-6)


def test_normals_turn_toward_a_direction_a_place_and_the_outside(device):
    outward = np.random.default_rng(0).normal(size=(1500, 3))
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    ball = PointCloud(outward, device=device).with_estimated_normals(10)
    assert (ball.with_normals_along([-1, 0, 0]).normals[:, 0] <= 0).all()
    assert (ball.with_normals_toward([0, 0, 0]).normals * outward).sum(1).max() < -0.98
    assert (ball.with_consistent_normals().normals * outward).sum(1).min() > 0.98


def test_both_outlier_filters_keep_open3ds_points(device):
    points = littered(5000)
    cloud, theirs = PointCloud(points, device=device), peer(points)
    for kept, (_, wanted) in [
        (cloud.radius_inliers(5, 0.1), theirs.remove_radius_outlier(5, 0.1)),
        (cloud.statistical_inliers(20, 2.0), theirs.remove_statistical_outlier(20, 2.0)),
    ]:
        assert kept.indices.tolist() == wanted and 0 < len(~kept) < len(kept)
        assert (cloud[kept].points == points[wanted]).all()
        assert (cloud[~kept].points == points[~kept.mask]).all()


def test_dbscan_has_open3ds_noise_and_clusters_of_core_points(device):
    points = littered(5000)
    labels = PointCloud(points, device=device).dbscan(0.08, 6)
    theirs = np.array(peer(points).cluster_dbscan(0.08, 6))
    is_core = KDTree(points).query_ball_point(points, 0.08, return_length=True) >= 6
    assert ((labels < 0) == (theirs < 0)).all() and theirs.max() > 20
    assert (
        len(set(zip(labels[is_core], theirs[is_core], strict=True))) == theirs.max() + 1 == labels.max() + 1
    )


def test_farthest_points_and_iss_keypoints_are_open3ds(device):
    points = hills(3000, noise=0.002)
    cloud = PointCloud(points, device=device)
    theirs = np.asarray(peer(points).farthest_point_down_sample(50).points)
    assert sorted(cloud[cloud.farthest_points(50)].points.tolist()) == sorted(theirs.tolist())
    theirs = np.asarray(open3d.geometry.keypoint.compute_iss_keypoints(peer(points), 0.3, 0.2).points)
    assert sorted(cloud[cloud.iss_keypoints(0.3, 0.2)].points.tolist()) == sorted(theirs.tolist()) != []


def test_the_gaussian_filter_is_a_weighted_mean(device):
    points = hills(1000, noise=0.02)
    distances = cdist(points, points)
    weights = np.exp(-(distances**2) / (2 * 0.1**2)) * (distances < 0.3)
    found = PointCloud(points, device=device).gaussian_filtered(0.1).points
    np.testing.assert_allclose(found, weights @ points / weights.sum(1, keepdims=True), atol=1e-5)


def test_a_plane_is_found_among_more_clutter_than_itself(device):
    points = np.random.default_rng(0).uniform(-1, 1, (3000, 3))
    points[:1000, 2] = 0.75 * points[:1000, 0] + 0.25
    equation, inliers = PointCloud(points, device=device).segment_plane(0.005)
    np.testing.assert_allclose(equation, [-0.6, 0, 0.8, -0.2], atol=1e-3)
    assert (inliers.mask == (abs(points @ equation[:3] + equation[3]) <= 0.005)).all()


def test_bounds_and_crops(device):
    local = np.random.default_rng(0).uniform(-0.5, 0.5, (4000, 3)) * [8, 3, 1]
    turn = pose([20, 30, 40], 0)[:3, :3]
    points = local @ turn.T + SURVEY
    cloud = PointCloud(points, device=device)
    assert (cloud.bounds().min == points.min(0)).all() and (cloud.bounds().max == points.max(0)).all()
    np.testing.assert_allclose(cloud.oriented_bounds().extent, [8, 3, 1], rtol=0.05)
    assert len(cloud.inside(cloud.oriented_bounds())) == len(cloud)
    assert (cloud.inside(OrientedBox(SURVEY, turn, [2, 2, 2])).mask == (abs(local) <= 1).all(1)).all()
    assert (cloud.inside(Box([-np.inf, -np.inf, 300], [np.inf] * 3)).mask == (points[:, 2] >= 300)).all()


@pytest.mark.parametrize("count", [0, 3])
def test_a_cloud_with_no_finite_point_gives_empty_results(device, count):
    cloud = PointCloud(np.full((count, 3), np.nan, "float32"), device=device)
    chosen = cloud.finite(), cloud.radius_inliers(1, 1), cloud.statistical_inliers(), cloud.farthest_points(2)
    for part in [cloud.voxel_down_sample(1), cloud[cloud.iss_keypoints(1, 1)], *(cloud[it] for it in chosen)]:
        assert part.points.shape == (0, 3)
    assert cloud.bounds() is cloud.oriented_bounds() is cloud.segment_plane(1) is None
    assert cloud.dbscan(1, 1).tolist() == [-1] * count
    assert cloud.with_estimated_normals().normals.tolist() == [[0, 0, 1]] * count


def test_nan_points_and_a_large_k_change_nothing_for_the_others(device):
    points = hills(200)
    clean = PointCloud(points, device=device)
    holed = clean + PointCloud(np.full((50, 3), np.nan, "float32"), device=device)
    assert (
        holed.with_estimated_normals(10**6).normals[:200] == clean.with_estimated_normals(200).normals
    ).all()
    assert holed.statistical_inliers().indices.tolist() == clean.statistical_inliers().indices.tolist()
    assert (holed.voxel_down_sample(0.5).points == clean.voxel_down_sample(0.5).points).all()


def test_the_mean_and_the_covariance_are_those_of_the_finite_points(device):
    points = hills(500) + SURVEY
    mean, covariance = PointCloud(np.vstack([points, [np.nan] * 3]), device=device).mean_and_covariance()
    np.testing.assert_allclose(mean - SURVEY, (points - SURVEY).mean(0), atol=1e-5)
    np.testing.assert_allclose(covariance, np.cov(points.T, bias=True), atol=1e-5)
    assert PointCloud(np.zeros((0, 3)), device=device).mean_and_covariance() is None
