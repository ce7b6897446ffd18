"""The cupoch drop-in's images, scans, fusion, odometry and stereo matching."""

import copy

import numpy as np
import pytest
from clouds import FAR, NEAR, assert_near, moved
from frames import CAMERA, corner, drift, off_the_walls, peer_frame, redwood, stereo_pair
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture
def camera(cph):
    return cph.camera.PinholeCameraIntrinsic(*CAMERA)


def seen(cph, pose=None, is_grey=False):
    depth, color = map(cph.geometry.Image, corner(pose))
    return cph.geometry.RGBDImage.create_from_color_and_depth(color, depth, 1, 3, is_grey)


def test_cameras_and_their_files(cph, camera, tmp_path):
    import open3d

    known = cph.camera.PinholeCameraIntrinsic(cph.camera.PinholeCameraIntrinsicParameters.PrimeSenseDefault)
    assert (known.width, known.get_focal_length(), known.get_principal_point()) == (
        640,
        (525, 525),
        (319.5, 239.5),
    )
    assert not cph.camera.PinholeCameraIntrinsic().is_valid()
    posed, path = cph.camera.PinholeCameraParameters(), str(tmp_path / "camera.json")
    posed.intrinsic, posed.extrinsic, camera.width = camera, FAR, 1
    assert cph.io.write_pinhole_camera_parameters(path, posed)
    for found in open3d.io.read_pinhole_camera_parameters(path), cph.io.read_pinhole_camera_parameters(path):
        assert found.intrinsic.width == 80
        assert_allclose(found.intrinsic.intrinsic_matrix, CAMERA.matrix)
        assert_allclose(found.extrinsic, FAR, atol=1e-6)
    assert cph.io.write_pinhole_camera_intrinsic(path, known)
    assert cph.io.read_pinhole_camera_intrinsic(path).get_focal_length() == (525, 525)
    marker = np.asarray(cph.geometry.LineSet.create_camera_marker(posed.intrinsic, FAR, 2).points)
    assert_allclose(moved(marker, FAR)[:2], [[0, 0, 0], [160 / 70, 120 / 72, 2]], atol=1e-5)


def test_images_equal_open3ds(cph):
    import open3d

    color = corner()[1]
    ours, theirs = cph.geometry.Image(color), open3d.geometry.Image(color)
    assert repr(ours) == "Image of size 80x60, with 3 channels."
    for kind in cph.geometry.ImageFilterType:
        wanted = theirs.filter(getattr(open3d.geometry.ImageFilterType, kind.name))
        assert_allclose(np.asarray(ours.filter(kind)), np.asarray(wanted), atol=2e-6)
    for level, wanted in zip(ours.create_pyramid(3, True), theirs.create_pyramid(3, True), strict=True):
        assert_allclose(np.asarray(level), np.asarray(wanted), atol=2e-6)
    assert_array_equal(ours.flip_vertical().flip_horizontal(), color[::-1, ::-1])
    assert_allclose(ours.create_gray_image(), color @ [0.299, 0.587, 0.114], atol=0.501)
    assert_allclose(ours.downsample(), color.reshape(30, 2, 40, 2, 3).mean(axis=(1, 3)), atol=0.5)
    grey = ours.create_float_image()
    kept = copy.copy(grey)
    assert grey.linear_transform(2, -0.5).clip_intensity(0.2, 0.7) is grey
    assert_allclose(grey, (2 * np.asarray(kept) - 0.5).clip(0.2, 0.7), atol=1e-6)
    assert_allclose(kept.bilateral_filter(2, 1e-6, 3), kept, atol=1e-5)


@pytest.mark.parametrize("layout", ["redwood", "tum", "sun", "nyu"])
def test_frames_and_their_clouds_equal_open3ds(cph, camera, layout):
    import open3d

    stored = np.random.default_rng(0).integers(0, 2**16, (60, 80), "u2")
    clouds = []
    for peer, lens in (cph, camera), (open3d, open3d.camera.PinholeCameraIntrinsic(*CAMERA)):
        images = peer.geometry.Image(corner()[1]), peer.geometry.Image(stored.copy())
        frame = getattr(peer.geometry.RGBDImage, f"create_from_{layout}_format")(*images, layout == "tum")
        clouds.append(peer.geometry.PointCloud.create_from_rgbd_image(frame, lens, FAR))
        plain = peer.geometry.Image(stored)
        clouds.append(peer.geometry.PointCloud.create_from_depth_image(plain, lens, FAR, 9000, 5, 2))
    for ours, theirs in zip(clouds[:2], clouds[2:], strict=True):
        assert ours.has_points()
        assert_allclose(np.asarray(ours.points), np.asarray(theirs.points), atol=1e-5)
        assert_allclose(np.asarray(ours.colors), np.asarray(theirs.colors), atol=1e-6)


def test_image_files_and_messages(cph, tmp_path):
    color, path = corner()[1], str(tmp_path / "a.png")
    assert cph.io.write_image(path, cph.geometry.Image(color))
    data, info = cph.io.create_to_image_msg(cph.io.read_image(path))
    assert (data, info) == (color[..., ::-1].tobytes(), cph.io.ImageMsgInfo.default_cv_color(80, 60))
    assert_array_equal(cph.io.create_from_image_msg(data, info), color)
    with pytest.warns(RuntimeWarning, match=r"absent\.png") as caught:
        missing = cph.io.read_image(str(tmp_path / "absent.png"))
    assert missing.is_empty() and caught[0].filename == __file__
    with pytest.raises(ValueError, match="`color` is empty"):
        cph.geometry.RGBDImage.create_from_tum_format(missing, cph.geometry.Image(color))
    with pytest.warns(RuntimeWarning, match="floats"):
        assert not cph.io.write_image(path, cph.geometry.Image(corner()[0]))


def test_laser_scans(cph, camera):
    Buffer, to_cloud = cph.geometry.LaserScanBuffer, cph.geometry.PointCloud.create_from_laserscanbuffer
    scans = Buffer(3, 2, 0, np.pi).add_ranges(cph.utility.FloatVector([1, 2, 3]), FAR, [0.1, 0.2, 0.3])
    kept = copy.deepcopy(scans)
    cloud = to_cloud(scans.scale(2).transform(NEAR).translate([0, 0, 1]), 0, 5)
    assert_allclose(
        cloud.points, moved(np.array([[2.0, 0, 0], [0, 4, 0]]), FAR @ NEAR) + np.eye(3)[2], atol=1e-5
    )
    assert_allclose(cloud.colors, [[0.1] * 3, [0.2] * 3])
    assert scans.merge(kept).is_full()
    assert_array_equal(scans.range_filter(2.5, 5).ranges, [np.nan, 4, np.nan, np.nan, np.nan, 3])
    assert list(scans.pop_host_one_scan()[0]) == [2, 4, 6] and scans.num_scans == 1
    wall = cph.geometry.Image(np.full((60, 80), 2000, "u2"))
    sliced = np.asarray(to_cloud(Buffer.create_from_depth_image(wall, camera, 0.01, 0.2, 0.4), 0, 9).points)
    assert len(sliced) > 50
    assert_allclose(sliced[:, 1:], [[0.3, 2]] * len(sliced), atol=0.01)
    ring = Buffer.create_from_point_cloud(cph.geometry.PointCloud([[1, 1, 0.9]]), np.pi / 2, 0, 1, 2)
    assert_allclose(to_cloud(ring, 0, 9).points, [[1, 1, 0.75]], atol=1e-6)


def test_a_uniform_volume_lies_around_the_origin(cph, camera):
    volume = cph.integration.UniformTSDFVolume(4, 128, 0.1, cph.integration.TSDFVolumeColorType.RGB8)
    volume.integrate(seen(cph, NEAR), camera, np.linalg.inv(NEAR))
    kept, hits = copy.copy(volume), volume.raycast(camera, np.linalg.inv(NEAR), 0.1)
    volume.reset()
    assert volume.extract_point_cloud().is_empty() and kept.extract_voxel_point_cloud().has_colors()
    grid, centres = kept.extract_voxel_grid(), np.asarray(kept.extract_voxel_point_cloud().points)
    assert set(grid.voxels.cpu()) == set(map(tuple, ((centres + 2) * 32).astype(int).tolist()))
    assert volume.extract_voxel_grid().is_empty()
    mesh = kept.extract_triangle_mesh()
    assert mesh.has_vertex_colors() and mesh.get_min_bound()[0] < -0.5 and 4000 < len(hits.points) < 4800
    for points in mesh.vertices, hits.points, kept.extract_point_cloud().points:
        assert off_the_walls(np.asarray(points)).mean() < 0.004


def test_a_scalable_volume_gives_a_mesh(cph, camera):
    volume = cph.integration.ScalableTSDFVolume(0.02, 0.08, cph.integration.Gray32)
    volume.integrate(seen(cph, is_grey=True), camera, np.linalg.inv(FAR))
    vertices = np.asarray(volume.extract_triangle_mesh().vertices)
    assert len(vertices) > 3000 and off_the_walls(moved(vertices, np.linalg.inv(FAR))).mean() < 0.004
    with pytest.raises(ValueError, match="has no"):
        volume.integrate(seen(cph), camera, np.eye(4))


def test_odometry(cph, camera):
    odometry, source, target = cph.odometry, seen(cph, NEAR, True), seen(cph, None, True)
    for jacobian in (
        odometry.RGBDOdometryJacobianFromColorTerm(),
        odometry.RGBDOdometryJacobianFromHybridTerm(),
    ):
        worked, motion, information = odometry.compute_rgbd_odometry(
            source, target, camera, np.eye(4), jacobian
        )
        assert worked and information.shape == (6, 6)
        assert_near(motion, NEAR, 3e-3, 0.15)
    worked, motion, twist, _ = odometry.compute_weighted_rgbd_odometry(source, target, camera)
    assert worked
    assert_near(motion, NEAR, 3e-3, 0.15)
    assert_allclose(np.degrees(twist[:3]), [1, -1.5, 2], atol=0.15)
    source.depth.linear_transform(0)
    assert not odometry.compute_rgbd_odometry(source, target, camera)[0]


def test_kinfu(cph, camera):
    option = cph.kinfu.KinfuOption()
    option.tsdf_length, option.tsdf_resolution, option.tsdf_origin = 2, 100, (0, 0, 1.2)
    option.sdf_trunc, option.num_pyramid_levels = 0.08, 2
    pipeline = cph.kinfu.KinfuPipeline(camera, option)
    assert not pipeline.process_frame(cph.geometry.RGBDImage())
    assert pipeline.process_frame(seen(cph)) and pipeline.process_frame(seen(cph, NEAR))
    kept = copy.deepcopy(pipeline)
    pipeline.reset()
    assert (pipeline.cur_pose == np.eye(4)).all() and pipeline.extract_triangle_mesh().is_empty()
    assert_near(kept.cur_pose, NEAR, 3e-3, 0.15)
    assert_allclose([len(level.points) for level in kept.model_pyramid], [4800, 1200], rtol=0.1)
    assert off_the_walls(np.asarray(kept.extract_point_cloud().points)).mean() < 0.004


def test_kinfu_follows_a_recording_with_its_defaults(cph, data):
    colors, depths, poses = redwood(data)
    pipeline = cph.kinfu.KinfuPipeline(cph.camera.PinholeCameraIntrinsic(cph.camera.PrimeSenseDefault))
    path = []
    for files in zip(colors, depths, strict=True):
        frame = cph.geometry.RGBDImage.create_from_redwood_format(*map(cph.io.read_image, files), False)
        assert_array_equal(frame.depth, peer_frame(*files, False).depth)
        assert pipeline.process_frame(frame)
        path.append(poses[0] @ pipeline.cur_pose)
    # Open3D's hybrid odometry strays by so much.
    assert (drift(path[1:], poses[1:]) < [0.0028, np.radians(0.197)]).all()


def test_stereo_gives_a_cloud(cph):
    left, right = map(cph.geometry.Image, stereo_pair(10))
    option = cph.imageproc.SGMOption()
    option.width, option.height, option.disp_size = left.width, left.height, cph.imageproc.DisparitySize64
    disparities = cph.imageproc.SemiGlobalMatching(option).process_frame(left, right)
    assert disparities.bytes_per_channel == 1 and (np.asarray(disparities)[:, 16:-4] == 10).all()
    camera = cph.camera.PinholeCameraIntrinsic(96, 40, 100, 100, 48, 20)
    cloud = cph.geometry.PointCloud.create_from_disparity(disparities, left, camera, camera, 0.2)
    assert_allclose(np.asarray(cloud.points).reshape(40, 96, 3)[25, 58], [0.2, 0.1, 2], atol=1e-6)
