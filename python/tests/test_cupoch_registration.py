"""The cupoch drop-in's registration, called as cupoch's programs call it."""

import numpy as np
import open3d
import pytest
from clouds import FAR, NEAR, assert_near, hills, paint, peer, undone


def pair(cph, matrix, count=2000):
    points = hills(count)
    target = cph.geometry.PointCloud(points)
    target.colors = cph.utility.Vector3fVector(paint(points))
    target.estimate_normals()
    return cph.geometry.PointCloud(target).transform(np.linalg.inv(matrix)), target


def test_each_icp_recovers_an_injected_pose(cph):
    module, arguments = cph.registration, (*pair(cph, NEAR), 0.3, np.eye(4, dtype="float32"))
    criteria = module.ICPConvergenceCriteria(relative_fitness=1e-6, relative_rmse=1e-6, max_iteration=50)
    for result in [
        module.registration_icp(*arguments, criteria=criteria),
        module.registration_icp(*arguments, module.TransformationEstimationPointToPlane()),
        module.registration_icp(*arguments, module.TransformationEstimationSymmetricMethod()),
        module.registration_generalized_icp(*arguments, module.TransformationEstimationForGeneralizedICP()),
        module.registration_colored_icp(*arguments, criteria),
    ]:
        assert result.fitness == 1 and result.transformation.dtype == "float32"
        assert result.correspondence_set.tolist() == [[index, index] for index in range(2000)]
        assert_near(result.transformation, NEAR)
    assert_near(module.registration_filterreg(*arguments[:2], np.eye(4)).transformation, NEAR, 1e-3)


def test_no_correspondences_leave_the_pose(cph):
    result = cph.registration.registration_icp(*pair(cph, NEAR, 100), 1e-4)
    assert "fitness = 0.000000" in repr(result) and result.correspondence_set.shape == (0, 2)
    assert (result.transformation == np.eye(4)).all()


@pytest.mark.parametrize("name", ["PointToPoint", "PointToPlane"])
def test_one_step_and_its_error_are_open3ds(cph, name):
    source, target = pair(cph, NEAR)
    pairs = np.arange(0, 2000, 3, dtype="int32").repeat(2).reshape(-1, 2)
    theirs = peer(undone(hills(2000), NEAR)), peer(hills(2000)), open3d.utility.Vector2iVector(pairs)
    theirs[1].normals = open3d.utility.Vector3dVector(np.asarray(target.normals.cpu()))
    found, wanted = (
        getattr(module, f"TransformationEstimation{name}")()
        for module in (cph.registration, open3d.pipelines.registration)
    )
    assert found.compute_rmse(source, target, pairs) == pytest.approx(wanted.compute_rmse(*theirs), rel=1e-4)
    assert_near(
        found.compute_transformation(source, target, pairs), wanted.compute_transformation(*theirs), 2e-3, 0.1
    )


@pytest.mark.parametrize("dimension", [33, 352])
def test_fast_global_registration(cph, dimension):
    module, clouds = cph.registration, pair(cph, FAR, 1000)
    search = cph.geometry.KDTreeSearchParamRadius(radius=0.5, max_nn=100)
    features = [
        module.compute_fpfh_feature(cloud, search)
        if dimension == 33
        else module.compute_shot_feature(cloud, 0.5, search)
        for cloud in clouds
    ]
    assert (
        np.asarray(features[0].data.cpu()).shape
        == (features[0].num(), features[0].dimension())
        == (1000, dimension)
    )
    for option in [], [module.FastGlobalRegistrationOption(maximum_correspondence_distance=0.05)]:
        result = module.registration_fast_based_on_feature_matching(*clouds, *features, *option)
        assert_near(result.transformation, FAR, 1e-3)


def test_the_lidar_pair_has_cupochs_clusters_and_point_to_plane_finds_its_pose(cph, data):
    folder, module = data / "cloud" / "lidar_pair", cph.registration
    scans = (
        cph.io.read_point_cloud(str(folder / name)).points.cpu() for name in ("source.ply", "target.ply")
    )
    source, target = (cph.geometry.PointCloud(scan[scan.any(1)]) for scan in map(np.asarray, scans))
    # The count that cupoch 0.2.11 gives.
    assert max(target.cluster_dbscan(0.3, 10).cpu()) + 1 == 146
    target.estimate_normals()
    method = module.TransformationEstimationPointToPlane()
    found = module.registration_icp(source, target, 1.0, np.eye(4), method)
    assert_near(found.transformation, np.loadtxt(folder / "T_target_source.txt"), 0.05, 0.5)
