"""The cupoch drop-in's windows, with their captures against closed forms."""

import math

import numpy as np
import pytest
from test_viewer import LENS, SLOPE, assert_is_ball, rays, status_of


@pytest.fixture
def window(cph):
    window = cph.visualization.Visualizer()
    assert window.create_window(width=64, height=48, visible=False)
    yield window
    window.destroy_window()


def aim(cph, window, extrinsic=None):
    camera = cph.camera.PinholeCameraParameters()
    camera.intrinsic = cph.camera.PinholeCameraIntrinsic(*LENS)
    camera.extrinsic = np.eye(4) if extrinsic is None else extrinsic
    assert window.get_view_control().convert_from_pinhole_camera_parameters(camera)


def depth(window):
    return np.asarray(window.capture_depth_float_buffer())


def screen(window):
    return np.asarray(window.capture_screen_float_buffer())


def test_a_plane_and_a_ball_have_their_depths(cph, window, tmp_path):
    plane = cph.geometry.TriangleMesh(*SLOPE).paint_uniform_color((0.2, 0.4, 1))
    assert window.add_geometry(plane)
    aim(cph, window)
    window.get_render_option().light_on = False
    wanted = 2 / (1 - rays()[..., 0] / 2)
    np.testing.assert_allclose(depth(window), wanted, rtol=1e-5)
    window.capture_depth_image(tmp_path / "depth.png", depth_scale=5000)
    window.capture_screen_image(tmp_path / "screen.png")
    np.testing.assert_allclose(np.asarray(cph.io.read_image(tmp_path / "depth.png")), 5000 * wanted, atol=0.6)
    assert (np.asarray(cph.io.read_image(tmp_path / "screen.png")) == (51, 102, 255)).all()

    assert window.remove_geometry(plane) and not window.remove_geometry(plane)
    window.add_geometry(cph.geometry.TriangleMesh.create_sphere(1, 100).translate((1, 0, 0)))
    aim(cph, window, [[0, 0, -1, 0.3], [0, 1, 0, -0.2], [1, 0, 0, 3], [0, 0, 0, 1]])
    assert_is_ball(depth(window), np.array([0.3, -0.2, 4]), 1, 2e-3)


def test_a_point_moves_once_it_is_updated(cph, window):
    cloud, options = cph.geometry.PointCloud([[0.5, -0.4, 2]]), window.get_render_option()
    window.add_geometry(cloud.paint_uniform_color((1, 0, 0)))
    aim(cph, window)
    options.background_color = 0, 0, 1
    assert screen(window)[[15, 0], [45, 0]].tolist() == [[1, 0, 0], [0, 0, 1]]
    options.point_size = 1
    assert np.argwhere(depth(window)).tolist() == [[15, 45]]
    cloud.translate((-0.5, 0.4, 0))
    assert np.argwhere(depth(window)).tolist() == [[15, 45]]
    assert window.update_geometry(cloud) and np.argwhere(depth(window)).tolist() == [[25, 30]]
    assert window.clear_geometries() and not depth(window).any()


def test_the_view_moves_as_in_cupoch(cph, window):
    window.add_geometry(cph.geometry.TriangleMesh.create_box(4, 2, 2))
    control, focal = window.get_view_control(), 24 / math.tan(math.pi / 6)

    def assert_eye(offset):
        eye = np.linalg.inv(control.convert_to_pinhole_camera_parameters().extrinsic)[:3, 3]
        np.testing.assert_allclose(eye, np.add((2, 1, 1), offset), atol=1e-5)

    lens = control.convert_to_pinhole_camera_parameters().intrinsic.intrinsic_matrix
    np.testing.assert_allclose(lens, [[focal, 0, 31.5], [0, focal, 23.5], [0, 0, 1]])
    assert_eye((0, 0, 2.8 * focal / 24))
    assert depth(window)[24, 32] == pytest.approx(2.8 * focal / 24 - 1)
    control.change_field_of_view(99)
    control.scale(15)
    assert control.get_field_of_view() == 90
    assert_eye((0, 0, 4))
    control.rotate(math.pi / 2 / 0.003, 0)
    assert_eye((-4, 0, 0))
    control.translate(6, 12)
    assert_eye((-4, 2, -1))
    control.rotate(0, math.pi / 2 / 0.003)
    assert_eye((0, 6, -1))

    kept, before = control.convert_to_pinhole_camera_parameters(), depth(window)
    window.reset_view_point(True)
    assert_eye((0, 0, 2.8 * focal / 24))
    assert control.convert_from_pinhole_camera_parameters(kept) and before.any()
    np.testing.assert_allclose(depth(window), before, rtol=1e-5)
    kept.intrinsic.width = 65
    with pytest.warns(RuntimeWarning, match="does not suit a window of 64 x 48"):
        assert not control.convert_from_pinhole_camera_parameters(kept)


def test_each_kind_shows_at_its_place(cph, window):
    kinds, place, ends = cph.geometry, np.float32([0.5, -0.4, 2]), [[-9, -0.4, 2], [9, -0.4, 2]]
    cloud = kinds.PointCloud([place])
    voxels = kinds.VoxelGrid.create_from_point_cloud(cloud, 0.1)
    occupancy = kinds.OccupancyGrid(0.1, 16, place - 0.05).insert(cloud, (0.5, -0.4, 2.4))
    distances = kinds.DistanceTransform.create_from_occupancy_grid(occupancy)
    box = kinds.AxisAlignedBoundingBox(place, place + 1)
    for geometry in cloud, kinds.LineSet(ends), kinds.Graph([place]), voxels, occupancy, distances, box:
        assert window.clear_geometries() and window.add_geometry(geometry)
        aim(cph, window)
        assert screen(window)[15, 45].any() and not screen(window)[30:, :20].any(), geometry
        assert depth(window)[15, 45] == pytest.approx(2, abs=0.11), geometry

    flat = kinds.LineSet2D([[-9, -0.4], [9, -0.4]], [[0, 1]])
    assert window.clear_geometries() and window.add_geometry(flat)
    aim(cph, window, [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 2], [0, 0, 0, 1]])
    np.testing.assert_allclose(depth(window)[15], 2, rtol=1e-5)
    assert not window.add_geometry(kinds.RGBDImage())


def test_an_image_fills_the_window(cph, window):
    pixels = np.uint8([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (51, 51, 51)]]).repeat(12, 0).repeat(16, 1)
    window.add_geometry(cph.geometry.Image(pixels))
    found = screen(window)[[3, 21, 26, 44]][:, [3, 29, 34, 60]]
    np.testing.assert_allclose(255 * found, pixels[::6, ::8], atol=0.5)


def test_options_show_and_are_kept_in_files(cph, window, tmp_path):
    ball, options = cph.geometry.TriangleMesh.create_sphere(1, 6), window.get_render_option()
    cloud = cph.geometry.PointCloud([[0.6, 0.6, 1]])
    cloud.normals = [[-1, 0, 0]]
    cloud += cph.geometry.PointCloud(cloud).translate((-1.2, -1.2, 0))
    assert window.add_geometry(ball.compute_vertex_normals()) and window.add_geometry(cloud)
    options.point_size = 9
    usual, names = screen(window), cph.visualization
    changes = {
        "mesh_show_wireframe": True,
        "point_show_normal": True,
        "show_coordinate_frame": True,
        "light_on": False,
        "mesh_shade_option": names.MeshShadeOption.Color,
        "mesh_color_option": names.MeshColorOption.YCoordinate,
        "point_color_option": names.PointColorOption.XCoordinate,
    }
    for name, value in changes.items():
        old = getattr(options, name)
        setattr(options, name, value)
        changed = screen(window)
        options.save_to_json(tmp_path / "options.json")
        setattr(options, name, old)
        assert (changed != usual).any() and (screen(window) == usual).all(), name
        read = names.RenderOption()
        read.load_from_json(tmp_path / "options.json")
        assert (getattr(read, name), read.point_size) == (value, 9)


@pytest.mark.parametrize("value", ["9" * 400, "null", '"a"', "[" * 5000], ids=lambda value: value[:8])
def test_damaged_options_are_named_and_change_nothing(cph, tmp_path, value):
    options, path = cph.visualization.RenderOption(), tmp_path / "options.json"
    path.write_text(f'{{"class_name": "RenderOption", "point_size": 9, "line_width": {value}}}')
    with pytest.warns(RuntimeWarning, match=r"options\.json"):
        options.load_from_json(path)
    assert options.point_size == 5


def test_a_window_serves_and_animates_until_it_is_closed(cph, capsys):
    window, cloud, seen = cph.visualization.Visualizer(), cph.geometry.PointCloud([[0, 0, 1]]), []
    assert not window.add_geometry(cloud) and not window.poll_events()
    window.create_window("Steps", 64, 48)
    assert status_of(capsys.readouterr().out.splitlines()[0].split()[-1]) == 200
    window.add_geometry(cloud)
    aim(cph, window)

    def step(own):
        seen.append(depth(own)[25, 30])
        cloud.translate((0, 0, 1))
        return len(seen) < 3 or own.close()

    window.register_animation_callback(step)
    window.run()
    assert seen == pytest.approx([1, 2, 3]) and not window.poll_events()
    window.destroy_window()
    with pytest.raises(TypeError, match="has a str"):
        cph.visualization.draw_geometries(["cloud.ply"])
