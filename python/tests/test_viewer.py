"""The viewer, with its captures against closed forms."""

import _thread
import http.client
import os
import signal
import socket
import threading
import time
from urllib.parse import urlsplit

import imageio.v3 as imageio
import numpy as np
import pytest
import torch

import any3d
from any3d import cloud, fusion, mesh, robot, voxel
from any3d.image import Intrinsics, Rgbd

LENS = Intrinsics(64, 48, 60.0, 50.0, 30.0, 25.0)
AT_ORIGIN = np.eye(4)
RED, GREEN = (1, 0, 0), (0, 1, 0)
# In the plane z = 2 + x / 2.
SLOPE = np.array([[-3, -9, 0.5], [9, -9, 6.5], [9, 9, 6.5], [-3, 9, 0.5]]), np.array([[0, 1, 2], [0, 2, 3]])


def rays(lens=LENS):
    rows, columns = np.indices((lens.height, lens.width))
    return np.dstack([(columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy, np.ones(rows.shape)])


def shot(viewer, pose=AT_ORIGIN):
    return viewer.capture(intrinsics=LENS, pose=pose, samples=1)


def plain(*things, **style):
    viewer = any3d.Viewer()
    viewer.set_background((0, 0, 0))
    viewer.set_occlusion(False)
    for thing in things:
        viewer.add(thing, **style)
    return viewer


def assert_is_ball(depth, centre, radius, tolerance):
    lengths, along = (rays() ** 2).sum(-1), rays() @ centre
    miss = np.sqrt(np.dot(centre, centre) - along**2 / lengths)
    wanted = along / lengths - np.sqrt(np.maximum(radius**2 - miss**2, 0) / lengths)
    inner = miss < 0.9 * radius
    assert inner.sum() > 100 and not depth[miss > 1.02 * radius].any()
    np.testing.assert_allclose(depth[inner], wanted[inner], atol=tolerance)


def status_of(address):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=30)
    try:
        connection.request("GET", f"{parts.path}?{parts.query}")
        return connection.getresponse().status
    finally:
        connection.close()


def test_a_plane_has_its_depth_and_its_colour(arrays):
    found = shot(plain(tuple(map(arrays.make, SLOPE)), color=(0.2, 0.4, 1), lit=False))
    np.testing.assert_allclose(found.depth, 2 / (1 - rays()[..., 0] / 2), rtol=1e-5)
    assert (found.color == (51, 102, 255)).all()


def test_a_ball_has_its_depth_as_a_mesh_and_as_a_volume(arrays):
    centre, pose = np.array([0.3, -0.2, 4]), np.eye(4)
    pose[:3, 3] = -centre
    assert_is_ball(shot(plain(mesh.shapes.sphere(1, 100)), pose).depth, centre, 1, 2e-3)

    spacing, origin = np.array([0.05, 0.06, 0.04]), centre - 1.3
    places = np.moveaxis(np.indices((54, 46, 66)), 0, -1) * spacing + origin
    values = arrays.make((1000 * (2 - np.linalg.norm(places - centre, axis=-1))).astype("int16"))
    volume = any3d.Volume(values, np.column_stack([np.diag(spacing), origin]), slope=0.001, intercept=-1)
    assert_is_ball(shot(plain(volume, level=0)).depth, centre, 1, 1e-2)
    assert_is_ball(shot(plain(any3d.marching_cubes(volume, 0))).depth, centre, 1, 1e-2)


def test_a_point_lands_on_its_pixel(arrays):
    found = shot(plain(arrays.make(np.float32([[0.5, -0.4, 2]])), color=RED, point_size=1, lit=False))
    assert np.argwhere(found.depth).tolist() == np.argwhere(found.color[..., 0]).tolist() == [[15, 45]]
    assert found.depth[15, 45] == pytest.approx(2) and found.color[15, 45].tolist() == [255, 0, 0]


def test_survey_coordinates_keep_their_digits_and_attributes_give_colours():
    far, pose = np.array([5e6, 4e6, 100]), np.eye(4)
    pose[:3, 3] = far
    points = np.add(far, [[0.005, -0.004, 0.02], [0, 0, 0.03]])
    survey = cloud.PointCloud(points, attributes={"class": np.uint8([2, 6])})
    viewer = plain(survey, color_by="class", colormap="gray", range=(1, 6), point_size=1, lit=False)
    found = shot(viewer, pose)
    np.testing.assert_allclose(found.depth[[15, 25], [45, 30]], [0.02, 0.03], rtol=1e-5)
    assert found.color[[15, 25], [45, 30], 0].tolist() == [51, 255]


def test_lines_voxels_and_splats_are_where_they_should_be():
    found = shot(plain(mesh.LineSet([[-9, 0.4, 2], [9, 0.4, 2]], colors=[GREEN]), line_width=1))
    assert found.depth.nonzero()[0].tolist() == [35] * 64 and (found.color[35] == (0, 255, 0)).all()

    grid = voxel.VoxelGrid([[0, 0, 3]], 1, origin=(-0.51, -0.51, 0))
    occupancy = voxel.OccupancyGrid(voxel.Region((1, 1, 5), 1, (-0.51, -0.51, 0)))
    occupancy.insert([[0, 0, 3.5]], (0, 0, 0.5))
    inside = (abs(3 * rays()[..., :2] + 0.01) < 0.5).all(-1)
    for thing in grid, occupancy:
        np.testing.assert_allclose(shot(plain(thing)).depth, 3 * inside, rtol=1e-5)

    arrays = [[0.5, -0.4, 2]], [[1, 0, 0, 0]], np.log([[0.1] * 3]), [9], [[[1.7725, -1.7725, -1.7725]]]
    found = shot(plain(any3d.SplatCloud(*map(np.float32, arrays))))
    assert divmod(found.color[..., 0].argmax(), 64) == (15, 45) and not found.color[..., 1:].any()
    assert found.depth[15, 45] == pytest.approx(2, rel=1e-4)


def test_a_distance_field_shows_its_sites():
    sites = np.zeros((16, 16, 16), bool)
    sites[12, 4, 8] = True
    found = shot(plain(voxel.DistanceField(sites, 0.1, (-0.75, -0.85, 1.15))))
    assert np.abs(np.subtract(divmod(found.color[..., 0].argmax(), 64), (15, 45))).max() <= 1


def test_objects_are_added_replaced_and_removed(tmp_path):
    any3d.write_mesh(tmp_path / "slope.ply", SLOPE)
    viewer = plain(tmp_path / "slope.ply", color=GREEN, lit=False)
    assert viewer.add(np.zeros((0, 3)), color=RED, point_size=1, lit=False) == "Points"
    assert viewer.add([[0, 0, 9]]) == "Points 2" and viewer.names == ["slope.ply", "Points", "Points 2"]

    def middle():
        found = shot(viewer)
        return pytest.approx(found.depth[25, 30], rel=1e-5), found.color[25, 30].tolist()

    assert middle() == (2, [0, 255, 0])
    points = np.float32([[0, 0, 1]])
    viewer.replace("Points", points)
    points[0, 2] = 1.5
    assert middle() == (1, [255, 0, 0])
    viewer.set_style("Points", visible=False)
    assert middle() == (2, [0, 255, 0])
    viewer.remove("slope.ply")
    assert middle()[0] == 9
    viewer.clear()
    assert not shot(viewer).depth.any() and viewer.names == []


def test_the_camera_is_fitted_or_set_and_a_capture_says_where_it_was(tmp_path):
    viewer = plain(mesh.shapes.sphere(1, 100))
    depth = viewer.capture((80, 60), samples=1).depth
    assert (depth > 0).mean() > 0.15 and not depth[[0, -1]].any()

    viewer.set_camera((5, 0, 0), (0, 0, 0), (0, 0, 1), fov=90)
    found = viewer.capture((81, 61), samples=2)
    assert found.intrinsics == pytest.approx((81, 61, 30.5, 30.5, 40, 30)) and viewer.camera.fov == 90
    np.testing.assert_allclose(found.pose[:3], [[0, 0, -1, 5], [1, 0, 0, 0], [0, -1, 0, 0]], atol=1e-12)
    assert found.depth[30, 40] == pytest.approx(4, abs=1e-3)
    found.write(tmp_path / "ball.png")
    assert (imageio.imread(tmp_path / "ball.png") == found.color).all()


def test_a_handle_serves_until_it_is_closed(capsys):
    with any3d.view([SLOPE, np.eye(3)], block=False, port=0) as viewer:
        address = viewer.address
        assert address in capsys.readouterr().out and urlsplit(address).hostname == "127.0.0.1"
        assert status_of(address) == 200 and viewer.names == ["Mesh", "Points"] and not viewer.wait(0.01)
    assert viewer.address is None and viewer.wait() and shot(viewer).depth.all()
    with socket.socket() as freed:
        freed.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        freed.bind(("127.0.0.1", urlsplit(address).port))
        freed.listen()
        with pytest.raises(OSError, match=str(urlsplit(address).port)):
            viewer.serve(port=urlsplit(address).port)


def test_a_view_blocks_until_ctrl_c_while_other_threads_run(capsys, request):
    # A job in a shell's background ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    statuses = []

    def visit():
        try:
            while "http" not in (printed := capsys.readouterr().out):
                time.sleep(0.01)
            statuses.append(status_of(next(word for word in printed.split() if word.startswith("http"))))
        finally:
            _thread.interrupt_main()

    threading.Thread(target=visit, daemon=True).start()
    assert any3d.view(np.eye(3), port=0).address is None and statuses == [200]


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, r"\(N, 3\) points .* not \(5, 2\)", lambda viewer: viewer.add(np.zeros((5, 2)))),
        (TypeError, "shows a path, .* not dict", lambda viewer: viewer.add({})),
        (FileNotFoundError, "absent.ply", lambda viewer: viewer.add("absent.ply")),
        (ValueError, "faces", lambda viewer: viewer.add((SLOPE[0], SLOPE[1] + 2))),
        (ValueError, "use `replace`", lambda viewer: viewer.add(SLOPE, "Mesh")),
        (KeyError, "no object 'other'", lambda viewer: viewer.remove("other")),
        (TypeError, "`colour` is no keyword", lambda viewer: viewer.set_style("Mesh", colour=RED)),
        (ValueError, "`color` .* 0 to 1", lambda viewer: viewer.set_style("Mesh", color=(255, 0, 0))),
        (ValueError, "`color_by`", lambda viewer: viewer.set_style("Mesh", color_by="heat")),
        (ValueError, "`colormap`", lambda viewer: viewer.add(SLOPE, colormap="jet")),
        (ValueError, "`level` must be finite", lambda viewer: viewer.set_style("Mesh", level=np.nan)),
        (ValueError, "`eye`", lambda viewer: viewer.set_camera((1, 1, 1), (1, 1, 1))),
        (ValueError, "`size`", lambda viewer: viewer.capture((0, 10))),
        (ValueError, "`pose`", lambda viewer: shot(viewer, np.diag([2, 1, 1, 1]))),
        (ValueError, "`port`", lambda viewer: viewer.serve(port=70000)),
    ],
)
def test_bad_input_is_named_and_changes_nothing(error, words, call):
    viewer = plain(SLOPE)
    before = shot(viewer).color
    with pytest.raises(error, match=words):
        call(viewer)
    assert viewer.names == ["Mesh"] and (shot(viewer).color == before).all()


def test_boxes_graphs_and_tensors_with_gradients_show():
    corner = torch.tensor([[0.5, -0.4, 2]], requires_grad=True)
    ends = [[0.5, -0.4, 2], [9, -0.4, 2]]
    for thing in corner, cloud.Box([0.5, -0.4, 2], [3, 3, 2.01]), robot.Graph(ends, [[0, 1]]):
        assert shot(plain(thing)).depth[15, 45] == pytest.approx(2, abs=0.011)


def test_a_tsdf_volume_shows_its_surface():
    volume = fusion.TsdfVolume(0.05, 0.2)
    volume.integrate(Rgbd(np.full((48, 64), 1.5, "float32")), LENS)
    np.testing.assert_allclose(shot(plain(volume)).depth[8:-8, 8:-8], 1.5, atol=0.01)


def test_up_turns_the_camera():
    viewer = any3d.Viewer(up=(0, 0, -1))
    viewer.add(np.random.default_rng(0).random((100, 3)))
    eye, target, up, _ = viewer.camera
    assert up.tolist() == [0, 0, -1] and eye[2] < target[2]


def test_a_volume_stands_as_its_file_does_whatever_that_is_called(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.npy")
    np.save(path, np.indices((4, 5, 6), "f4").sum(axis=0))
    of_file, of_volume = plain(path), plain(any3d.read_volume(path))
    assert of_file.names == ["caf\ufffd.npy"]
    assert of_volume.camera.up.tolist() == of_file.camera.up.tolist() == [0, 0, 1]
