"""Registration, against injected poses, Open3D and SciPy."""

import numpy as np
import open3d
import pytest
from clouds import FAR, NEAR, SURVEY, assert_near, hills, moved, paint, peer, pose, undone
from scipy.spatial.transform import Rotation

import any3d
from any3d import register
from any3d.cloud import Index, PointCloud

METHODS = ["point_to_point", "point_to_plane", "symmetric", "generalized", "colored"]


def pair(matrix, device, count=2000):
    points = hills(count)
    return [
        PointCloud(part, colors=paint(points), device=device) for part in (undone(points, matrix), points)
    ]


@pytest.mark.parametrize("method", METHODS)
def test_icp_recovers_an_injected_pose(device, method):
    found = register.icp(*pair(NEAR, device), 0.3, method=method, max_iterations=60)
    assert (found.status, found.fitness) == ("converged", 1) and found.inlier_rmse < 1e-5
    assert (found.correspondences == np.arange(2000)).all()
    assert_near(found.transform, NEAR)


@pytest.mark.parametrize("method", ["point_to_point", "point_to_plane"])
def test_icp_between_two_samplings_ends_where_open3ds_does(device, method):
    source, target = (
        undone(hills(3000, 1), NEAR),
        PointCloud(hills(3000), device=device).with_estimated_normals(),
    )
    theirs, pipeline = peer(target.points), open3d.pipelines.registration
    theirs.normals = open3d.utility.Vector3dVector(target.normals)
    estimation = getattr(pipeline, "TransformationEstimation" + method.title().replace("_", ""))()
    wanted = pipeline.registration_icp(peer(source), theirs, 0.1, np.eye(4), estimation)
    found = register.icp(source, Index(target), 0.1, method=method)
    assert_near(found.transform, wanted.transformation, 1e-3, 0.02)
    assert (found.fitness, found.inlier_rmse) == pytest.approx((wanted.fitness, wanted.inlier_rmse), rel=2e-3)


@pytest.mark.parametrize("method", METHODS[:4])
def test_survey_coordinates_register_as_at_the_origin(device, method):
    source, target = undone(hills(2000, 1), NEAR).astype("float64"), hills(2000).astype("float64")
    near = register.icp(source, PointCloud(target, device=device), 0.2, method=method)
    far = register.icp(source + SURVEY, PointCloud(target + SURVEY, device=device), 0.2, method=method)
    gaps = moved(source + SURVEY, far.transform) - SURVEY - moved(source, near.transform)
    assert abs(gaps).max() < 1e-5 and far.fitness == near.fitness


def test_a_robust_loss_ignores_a_ghost_and_scales_reach_farther(device):
    target = PointCloud(hills(3000), device=device)
    source = undone(np.concatenate([hills(3000), hills(500) + np.float32([0, 0, 0.1])]), NEAR)
    plain = register.icp(source, target, 0.3, method="point_to_plane")
    robust = register.icp(source, target, 0.3, method="point_to_plane", loss="tukey", loss_scale=0.04)
    assert abs(plain.transform - NEAR).max() > 0.005
    assert_near(robust.transform, NEAR, 1e-3)
    wide, scales = pose([0, 0, 12], [0.3, 0.2, 0.1]), [(0.25, 1.0), (0.1, 0.3), register.Scale(None, 0.05)]
    assert_near(register.icp(*pair(wide, device), scales=scales, method="point_to_plane").transform, wide)


def test_no_correspondences_and_a_plane_are_reported(device):
    cloud = PointCloud(hills(500), device=device)
    for source, target in [(hills(500) + 100, cloud), ([], cloud), (cloud, []), (hills(9) * np.nan, cloud)]:
        found = register.icp(source, target, 0.1, initial=NEAR)
        assert (found.status, found.fitness, found.inlier_rmse) == ("no correspondences", 0, 0)
        assert (found.correspondences == -1).all()
        np.testing.assert_allclose(found.transform, NEAR, atol=1e-12)
    floor = cloud.transformed(np.diag([1, 1, 0, 1]))
    found = register.icp(
        floor.transformed(pose([0, 0, 0], [0, 0, 0.05])), floor, 0.3, method="point_to_plane"
    )
    assert found.status == "degenerate" and found.transform[2, 3] == pytest.approx(-0.05)


def test_kabsch_is_scipys(device):
    source, target = undone(hills(500, noise=0.05), FAR).astype("float64"), hills(500).astype("float64")
    turn = Rotation.align_vectors(target - target.mean(0), source - source.mean(0))[0]
    wanted = pose(turn.as_rotvec(degrees=True), target.mean(0) - turn.apply(source.mean(0)))
    assert_near(register.kabsch(PointCloud(source, device=device), target).transform, wanted, 1e-5, 1e-4)


def test_fpfh_is_open3ds(device):
    cloud = PointCloud(hills(2000), device=device).with_estimated_normals()
    theirs = peer(cloud.points)
    theirs.normals = open3d.utility.Vector3dVector(cloud.normals)
    search = open3d.geometry.KDTreeSearchParamHybrid(0.3, 50)
    wanted = open3d.pipelines.registration.compute_fpfh_feature(theirs, search).data.T
    # A pair on the border of two bins may fall in either, which reaches all of its neighbours.
    assert np.quantile(abs(register.fpfh(cloud, 50, 0.3).values - wanted).max(1), 0.9) < 1e-2


@pytest.mark.parametrize("describe", [register.fpfh, register.shot])
def test_features_find_a_far_pose(device, describe):
    target = PointCloud(hills(1000), device=device).with_estimated_normals()
    source = target.transformed(np.linalg.inv(FAR))
    features = describe(source, radius=0.5), describe(target, radius=0.5)
    assert_near(register.ransac(source, target, 0.05, features=features).transform, FAR, 1e-3)
    assert_near(register.fast_global(source, target, features=features).transform, FAR, 1e-3)


def test_ransac_on_pairs_that_are_mostly_wrong_and_filterreg(device):
    pairs = np.random.default_rng(0).integers(0, 2000, (500, 2))
    pairs[:150, 1] = pairs[:150, 0]
    assert_near(register.ransac(*pair(FAR, device), 0.01, pairs=pairs).transform, FAR, 1e-3)
    assert_near(register.filterreg(*pair(NEAR, device), max_iterations=60).transform, NEAR, 1e-3)


def test_align_needs_no_options(device):
    found = register.align(undone(hills(4000, 1), FAR), PointCloud(hills(4000), device=device))
    assert found.status == "converged"
    assert_near(found.transform, FAR, 0.01, 0.1)


@pytest.mark.parametrize("method", ["point_to_plane", "generalized"])
def test_the_lidar_pair(data, device, method):
    folder = data / "cloud" / "lidar_pair"
    scans = (any3d.cloud.read(folder / name, device=device) for name in ("source.ply", "target.ply"))
    found = register.icp(*(scan.voxel_down_sample(0.1) for scan in scans), 1.0, method=method)
    assert_near(found.transform, np.loadtxt(folder / "T_target_source.txt"), 0.05, 0.5)


def test_align_turns_the_lidar_pair_back_from_a_right_angle(data, device):
    folder, turn = data / "cloud" / "lidar_pair", pose([0, 0, 90], 0)
    source, target = (any3d.cloud.read(folder / name, device=device) for name in ("source.ply", "target.ply"))
    found = register.align(source.transformed(turn), target)
    assert_near(found.transform @ turn, np.loadtxt(folder / "T_target_source.txt"), 0.05, 0.5)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (dict(), "either `max_distance` or `scales`"),
        (dict(max_distance=-1), "`max_distance`"),
        (dict(max_distance=1, method="ndt"), "`method` must be one of"),
        (dict(max_distance=1, method="colored"), "has no colours"),
        (dict(max_distance=1, loss="huber"), "`loss_scale` must be given"),
        (dict(max_distance=1, initial=np.full((4, 4), np.nan)), "`initial`"),
    ],
)
def test_an_error_names_its_option(options, words):
    with pytest.raises(ValueError, match=words):
        register.icp(hills(10), hills(10), **options)
