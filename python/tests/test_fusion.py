"""Fusion, odometry and tracking."""

import copy
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from clouds import FAR, NEAR, assert_near, moved
from frames import CAMERA, corner, drift, off_the_walls, peer_frame, redwood, wallpaper
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

from any3d import image
from any3d.fusion import TsdfVolume
from any3d.image import PRIME_SENSE, Intrinsics, Rgbd
from any3d.tracking import KinectFusion, Odometry

BLANK = np.zeros((60, 80))


@pytest.mark.parametrize("box", [{}, {"resolution": (100, 80, 64), "origin": (-1, -0.8, 0.6)}])
def test_a_volume_holds_what_it_saw(box):
    volume = TsdfVolume(0.02, 0.08, color="rgb", **box)
    for pose in np.eye(4), NEAR:
        assert volume.integrate(Rgbd(*corner(pose)), CAMERA, pose).pixels == BLANK.size
    mesh = volume.extract_mesh()
    assert len(mesh.faces) > 5000
    for cloud in mesh.cloud, volume.extract_cloud():
        assert off_the_walls(cloud.points).mean() < 0.003
        assert np.abs(cloud.colors - wallpaper(cloud.points)).mean() < 0.01
    assert 0.02 < off_the_walls(volume.extract_voxel_cloud().points).max() < 0.1
    maps = volume.ray_cast(CAMERA, NEAR)
    assert np.median(np.abs(maps.depth.samples - corner(NEAR)[0])) < 0.003
    assert_array_equal(volume.ray_cast_cloud(CAMERA, NEAR).points, maps.points.samples.reshape(-1, 3))
    near = volume.ray_cast(CAMERA, NEAR, colors=False, in_camera_frame=True)
    assert near.colors is None
    assert_allclose(moved(near.points.samples, NEAR), maps.points.samples, atol=1e-5)


def test_voxels_hold_distances(arrays):
    volume = TsdfVolume(0.02, 0.08, max_weight=2, like=arrays.make(BLANK))
    for _ in range(3):
        volume.integrate(Rgbd(arrays.make(BLANK + 1)), CAMERA)
    voxels = volume.voxels_at([[-1, -3, 48], [0, 0, 51], [0, 0, -500]])
    assert_allclose(arrays.to_numpy(voxels.distances), [0.03 / 0.08, -0.03 / 0.08, 0], atol=2e-3)
    assert arrays.to_numpy(voxels.weights).tolist() == [2, 2, 0] and voxels.colors is None


def test_a_refused_frame_leaves_the_model_and_a_copy_is_its_own():
    volume = TsdfVolume(0.02, 0.08, max_blocks=400)
    assert volume.integrate(Rgbd(corner()[0]), CAMERA).new_blocks == volume.block_count
    vertices, kept = volume.extract_mesh().vertices, copy.copy(volume)
    assert volume.integrate(Rgbd(BLANK), CAMERA) is None
    with pytest.raises(ValueError, match="max_blocks"):
        volume.integrate(Rgbd(BLANK + 4), CAMERA, FAR)
    assert_array_equal(volume.extract_mesh().vertices, vertices)
    volume.clear()
    assert len(volume.extract_mesh().faces) == 0 and volume.memory_bytes < kept.memory_bytes
    assert_array_equal(kept.extract_mesh().vertices, vertices)


def test_threads_can_share_a_volume():
    volume, frame = TsdfVolume(0.04, 0.16), Rgbd(BLANK + 1)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: volume.integrate(frame, CAMERA), range(8)))
    assert volume.voxels_at([[0, 0, 24]]).weights.tolist() == [8]


@pytest.mark.parametrize("odometry", [Odometry(), Odometry(term="color"), Odometry(term="depth", nu=5)])
def test_odometry_finds_a_motion(odometry):
    found = odometry.align(Rgbd(*corner(NEAR)), Rgbd(*corner()), CAMERA)
    assert found.status == "tracked" and found.information[5, 5] > 4000
    assert_near(found.transform, NEAR, 3e-3, 0.15)


def test_a_prior_holds_the_motion():
    twist = [0, 0, 0, 0.01, 0, 0]
    frame = Rgbd(*corner())
    found = Odometry(prior_twist=twist, prior_weights=[1e9] * 6).align(frame, frame, CAMERA)
    assert_allclose(found.twist, twist, atol=1e-4)


def test_tracking_moves_and_fuses_only_what_fits():
    volume = TsdfVolume(0.02, 0.08)
    tracker = KinectFusion(volume, CAMERA, Odometry.for_model(iterations=(10, 10)), pose=FAR)
    assert tracker.add(Rgbd(*corner())).status == "tracked"
    blocks = volume.block_count
    assert_near(tracker.locate(Rgbd(*corner(NEAR))).transform, NEAR, 3e-3, 0.15)
    assert [tracker.add(Rgbd(depth)).status for depth in (BLANK, BLANK + 3)] == ["no depth", "lost"]
    assert volume.block_count == blocks > 0 and (tracker.pose == FAR).all()
    assert tracker.add(Rgbd(*corner(NEAR))).status == "tracked"
    assert_near(tracker.pose, FAR @ NEAR, 3e-3, 0.15)
    assert tracker.volume is volume and volume.block_count > blocks


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: TsdfVolume(0, 1), ValueError, "`voxel_size`"),
        (lambda: TsdfVolume(1, 4, color="red"), ValueError, "`color` must be one of"),
        (lambda: TsdfVolume(1, 4, resolution=(2, 2)), ValueError, "`resolution` must be one number or three"),
        (lambda: TsdfVolume(1, 4, resolution=5000), ValueError, "`resolution` must be from 1 to 4096"),
        (lambda: TsdfVolume(1, 4).integrate(BLANK, CAMERA), TypeError, "`frame` must be"),
        (lambda: TsdfVolume(1, 4, color="rgb").integrate(Rgbd(BLANK), CAMERA), ValueError, "`frame` has no"),
        (
            lambda: TsdfVolume(1, 4).ray_cast(CAMERA, np.diag([2, 2, 2, 1])),
            ValueError,
            "`pose` must be rigid",
        ),
        (lambda: TsdfVolume(1, 4).voxels_at([[0.5, 0, 0]]), TypeError, "`indices` must hold integers"),
        (lambda: KinectFusion(TsdfVolume(1, 4), CAMERA, Odometry()), ValueError, "`volume` keeps no colour"),
        (lambda: Odometry(term="x").align(Rgbd(BLANK), Rgbd(BLANK), CAMERA), ValueError, "`term` must be"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_the_mesh_of_a_room_is_within_a_voxel_of_open3ds(data):
    import open3d

    folder, voxel = data / "cloud" / "rgbd_7scenes", 0.02
    camera = Intrinsics.from_matrix(np.loadtxt(folder / "camera-intrinsics.txt"), 640, 480)
    Tensor, floats = open3d.core.Tensor, [open3d.core.float32] * 2
    peer = open3d.t.geometry.VoxelBlockGrid(("tsdf", "weight"), floats, (1, 1), voxel, 8, 5000)
    volume = TsdfVolume(voxel, 4 * voxel)
    for depth, pose in zip(
        sorted(folder.glob("*.depth.png")), sorted(folder.glob("*.pose.txt")), strict=True
    ):
        pose, stored = np.loadtxt(pose), open3d.t.io.read_image(str(depth))
        volume.integrate(image.read_rgbd(depth, max_depth=4), camera, pose)
        # Millimetres up to 4 m, and a truncation of 4 voxels.
        view = Tensor(camera.matrix), Tensor(np.linalg.inv(pose)), 1000.0, 4.0, 4.0
        peer.integrate(peer.compute_unique_block_coordinates(stored, *view), stored, *view)
    ours, theirs = volume.extract_mesh().vertices, peer.extract_triangle_mesh(0.5).vertex.positions.numpy()
    gaps = KDTree(theirs).query(ours)[0].mean(), KDTree(ours).query(theirs)[0].mean()
    print(f"{len(ours)} and {len(theirs)} vertices, {np.divide(gaps, voxel)} voxels apart")
    assert max(gaps) < voxel


def test_a_recording_is_followed_as_closely_as_by_open3d(data):
    import open3d

    colors, depths, poses = redwood(data)
    lens, peer = open3d.camera.PinholeCameraIntrinsic(*PRIME_SENSE), open3d.pipelines.odometry
    theirs, chained, tracked = [poses[0]], [poses[0]], []
    for target, source in pairwise(map(peer_frame, colors, depths, [True] * 5)):
        theirs.append(theirs[-1] @ peer.compute_rgbd_odometry(source, target, lens)[1])
    frames = list(map(image.read_rgbd, depths, colors, ["redwood"] * 5))
    for target, source in pairwise(frames):
        chained.append(chained[-1] @ Odometry().align(source, target, PRIME_SENSE).transform)
    tracker = KinectFusion(TsdfVolume(0.01, 0.04), PRIME_SENSE, pose=poses[0])
    for frame in frames:
        assert tracker.add(frame).status == "tracked"
        tracked.append(tracker.pose)
    limit, *found = (drift(path[1:], poses[1:]) for path in (theirs, chained, tracked))
    print(f"metres and radians: Open3D {limit}, odometry {found[0]}, tracking {found[1]}")
    assert (np.array(found) <= limit).all()
