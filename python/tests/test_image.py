"""Images, frames, laser scans and stereo matching."""

import copy
from types import SimpleNamespace

import numpy as np
import pytest
from clouds import FAR, moved
from frames import CAMERA, corner, off_the_walls, rays, stereo_pair
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import any3d
from any3d import image
from any3d.image import Image, Intrinsics, LaserScans, Rgbd, Slicing
from any3d.stereo import semi_global_matching


def noise(dtype, *channels):
    values = np.random.default_rng(1).random((7, 10, *channels))
    return (values if dtype == "float32" else values * np.iinfo(dtype).max).astype(dtype)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_pixels_move_and_come_back_in_their_library(arrays, dtype, channels):
    values = noise(dtype, *channels)
    given = arrays.make(values)
    picture = Image(given)
    assert (picture.width, picture.height, picture.channels) == (10, 7, *(channels or [1]))
    assert picture.dtype == dtype and type(picture.samples) is type(given)
    assert_array_equal(arrays.to_numpy(picture.flipped_horizontally().samples), values[:, ::-1])
    assert_array_equal(arrays.to_numpy(picture.flipped_vertically().samples), values[::-1])
    assert_array_equal(picture.transposed().to(like=values).samples, values.swapaxes(0, 1))


def test_conversions():
    values = noise("uint8", 4)
    picture = Image(values)
    assert_array_equal(picture.converted("uint16", 3, 1).samples, 3 * values.astype(int) + 1)
    assert_array_equal(picture.clamped(20, 90).samples, values.clip(20, 90))
    assert_array_equal(picture.to_rgb().samples, values[..., :3])
    assert_allclose(picture.to_intensity().samples, values[..., :3] @ [0.299, 0.587, 0.114] / 255, atol=1e-6)
    assert_allclose(picture.to_intensity("equal").samples, values[..., :3].mean(axis=2) / 255, atol=1e-6)
    assert Image(np.ones((2, 3))).dtype == "float32"


def test_filters_equal_scipys():
    values = noise("uint8")
    picture, floats = Image(values), values.astype(float)
    for name, axis in ("sobel_x", 1), ("sobel_y", 0):
        assert_array_equal(picture.filtered(name).samples, ndimage.sobel(floats, axis, mode="nearest"))
    wanted = ndimage.correlate(floats, np.outer([1, 0, 2, 0, 5], [1, 2, 4]), mode="nearest")
    assert_array_equal(picture.filtered_by([1, 2, 4], [1, 0, 2, 0, 5]).samples, wanted)
    wanted = ndimage.gaussian_filter(floats, 1.5, radius=2, mode="nearest")
    assert_allclose(picture.bilateral(2, 1e6, 1.5).samples, wanted, atol=1e-3)
    assert_allclose(Image(floats).halved().samples, floats[:6].reshape(3, 2, 5, 2).mean(axis=(1, 3)))
    assert [level.width for level in picture.pyramid(3)] == [10, 5, 2]


def test_depths_are_decoded():
    stored = Image(np.array([[0, 5000, 25000]], "uint16"))
    assert stored.to_depth("tum").samples.tolist() == [[0, 1, 0]]
    assert stored.to_depth("tum", 6).samples.tolist() == stored.to_depth(5000).samples.tolist() == [[0, 1, 5]]
    left, right = Intrinsics(2, 1, 100, 100, 0, 0), Intrinsics(2, 1, 100, 100, 5, 0)
    assert_allclose(Image([[20.0, np.nan]]).disparity_to_depth(left, right, 0.5).samples, [[2, 0]])


def test_a_frame_gives_its_points(arrays):
    depth, color = corner()
    depth[3, 4] = 0
    frame = Rgbd(arrays.make(depth), color)
    cloud = frame.to_cloud(CAMERA, FAR)
    points = moved(rays() * depth[..., None], FAR)
    assert_allclose(arrays.to_numpy(cloud.points), points[depth > 0], atol=1e-5)
    assert_allclose(arrays.to_numpy(cloud.colors), color[depth > 0] / 255, atol=1e-6)
    assert len(frame.to_cloud(CAMERA, max_depth=1.4)) == ((depth > 0) & (depth < 1.4)).sum()
    assert len(frame.to_cloud(CAMERA, keep_holes=True)) == depth.size
    sparse = frame.to_cloud(CAMERA, stride=2, normals=True)
    assert len(sparse) == depth.size // 4 and sparse.normals is not None


def test_halved_and_smoothed_frames_stay_on_the_surface():
    frame = Rgbd(*corner())
    assert off_the_walls(frame.halved(0.1).to_cloud(CAMERA.halved()).points).mean() < 3e-4
    assert 0 < off_the_walls(frame.smoothed(1, 0.05, 1).to_cloud(CAMERA).points).mean() < 1e-3


def test_files(tmp_path):
    depth, color = corner()
    image.write(tmp_path / "color.png", color)
    image.write_depth(tmp_path / "depth.png", depth, 5000)
    frame = image.read_rgbd(tmp_path / "depth.png", tmp_path / "color.png", "tum")
    assert_array_equal(frame.color.samples, color)
    assert_allclose(frame.depth.samples, depth, atol=1.01e-4)
    errors = []
    for quality in 10, 98:
        image.write(tmp_path / "color.JPG", color, quality=quality)
        errors.append(np.abs(image.read(tmp_path / "color.JPG").samples - color.astype(int)).mean())
    assert errors[1] < 2 < errors[0]
    image.write_camera(tmp_path / "camera.json", CAMERA, FAR)
    camera, pose = image.read_camera(tmp_path / "camera.json")
    assert camera == CAMERA == Intrinsics.from_matrix(CAMERA.matrix, 80, 60)
    assert_allclose(pose, FAR, atol=1e-12)
    with pytest.raises(FileNotFoundError, match=r"absent\.png"):
        image.read(tmp_path / "absent.png")
    with pytest.raises(ValueError, match="not a depth image"):
        image.read_depth(tmp_path / "color.png")


def test_ros_messages():
    color = noise("uint8", 3)
    message = image.to_ros(color, "bgr8")
    assert (message["width"], message["step"], message["data"]) == (10, 30, color[..., ::-1].tobytes())
    assert_array_equal(image.from_ros(SimpleNamespace(**message)).samples, color)
    with pytest.raises(TypeError, match="an Image, but lacks `height`"):
        image.from_ros({})


def test_scans_form_a_ring():
    scans = LaserScans(3, 2, (0, np.pi))
    assert scans.ranges.shape == (0, 3) and scans.pop() is None
    for start in 1, 4, 7:
        scans.push(np.arange(start, start + 3), [start] * 3, FAR)
    assert scans.ranges.tolist() == [[4, 5, 6], [7, 8, 9]]
    cloud = scans.within(0, 7.5).to_cloud()
    assert_allclose(
        cloud.points, moved(np.array([[4.0, 0, 0], [0, 5, 0], [-6, 0, 0], [7, 0, 0]]), FAR), atol=1e-5
    )
    assert cloud.attributes["intensity"].tolist() == [4, 4, 4, 7]
    kept = copy.deepcopy(scans)
    assert scans.pop().intensities.tolist() == [4, 4, 4]
    scans.extend(scans)
    assert (scans.ranges[:, 0].tolist(), kept.ranges[:, 0].tolist()) == ([7, 7], [4, 7])
    assert_allclose(kept.poses, [FAR, FAR])


def test_shadows_are_dropped():
    scans = LaserScans(5, 1, (0, 0.04))
    scans.push([1, 1, 2, 3, 3])
    assert np.isnan(scans.without_shadows(0.2, 2.9, 1, 1).ranges).tolist() == [[0, 0, 1, 1, 0]]


def test_scans_of_a_wall():
    slicing = Slicing(0.1, (-0.1, 0.1), angles=(-0.3, 0.3))
    wall = np.full((60, 80), 2.0)
    scans = LaserScans.from_depth(wall, CAMERA, slicing)
    assert_allclose(scans.ranges, [2 / np.cos([0.2, 0.1, 0, 0, 0.1, 0.2])], atol=0.01)
    again = LaserScans.from_cloud(Rgbd(wall).to_cloud(CAMERA), slicing, scans.poses[0])
    assert_allclose(again.ranges, scans.ranges, atol=1e-6)


def test_stereo_finds_a_shift(arrays):
    left, right = map(arrays.make, stereo_pair(9))
    found = arrays.to_numpy(semi_global_matching(left, right, 32, paths=4, subpixel=False).samples)
    assert (found[:, 16:-4] == 9).all() and np.isnan(found[:, :4]).mean() > 0.5
    refined = arrays.to_numpy(semi_global_matching(left, right, 16, min_disparity=4).samples)
    assert 0 < np.abs(refined[:, 16:-4] - 9).mean() < 0.2


def test_empty_images_give_empty_results():
    frame = Rgbd(np.zeros((0, 5)))
    assert frame.depth.filtered("gaussian5").samples.shape == (0, 5)
    assert len(frame.to_cloud(Intrinsics(5, 0, 1, 1, 0, 0))) == 0


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: Image(np.ones((2, 2), int)), TypeError, "`samples` must hold uint8, uint16 or floats"),
        (lambda: Image(np.ones((3, 8, 8))), ValueError, r"1 to 4 channels, not \(3, 8, 8\)"),
        (lambda: Image(np.ones((2, 2))).filtered("box"), ValueError, "`filter` must be one of"),
        (lambda: Image(np.ones((2, 2))).to_depth("kitti"), ValueError, "`encoding` must be one of"),
        (lambda: Image(np.ones((2, 2))).bilateral(-1, 1, 1), ValueError, "`radius` must not be negative"),
        (lambda: Rgbd(np.ones((2, 2), "uint16")), TypeError, "`depth` must hold float32"),
        (lambda: Rgbd(np.ones((2, 2)), np.ones((2, 3))), ValueError, "`color` has 3 x 2 pixels"),
        (lambda: Rgbd(np.ones((2, 2))).to_cloud(CAMERA), ValueError, "`intrinsics` are those of 80 x 60"),
        (lambda: Rgbd(np.ones((2, 2))).to_cloud(np.eye(3)), TypeError, "`intrinsics` must be"),
        (lambda: Intrinsics.from_matrix(CAMERA.matrix.T, 80, 60), ValueError, "`matrix` must be"),
        (lambda: LaserScans(3).push([1, 2]), ValueError, "`ranges` has 2 values"),
        (lambda: any3d.stereo.semi_global_matching(*stereo_pair(1), 20), ValueError, "multiple of 16"),
        (lambda: semi_global_matching(*stereo_pair(1), penalties=(-1, 9)), ValueError, "`p1` cannot be -1"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()
