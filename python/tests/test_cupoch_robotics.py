"""The drop-in's voxels, graphs, collisions, planner and kinematics, as cupoch's users call them."""

import copy
import itertools

import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist

from any3d.robot import KinematicChain


def shift(x, y, z):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def cells(grid):
    return np.array(list(grid.voxels.cpu()))


def test_a_voxel_grid_holds_its_cloud(cph, tmp_path):
    points = np.random.default_rng(0).random((200, 3), np.float32)
    cloud = cph.geometry.PointCloud(points)
    grid = cph.geometry.VoxelGrid.create_from_point_cloud(cloud, 0.2)
    assert np.array_equal(cells(grid), np.unique([grid.get_voxel(point) for point in points], axis=0))
    assert grid.check_if_included([points[0], (5, 5, 5)]) == [True, False]
    assert np.allclose(grid.get_min_bound(), points.min(axis=0) - 0.1)
    grid.paint_indexed_color(cph.utility.ULongVector([1]), (1, 0, 0))
    assert cph.io.write_voxel_grid(str(tmp_path / "grid.ply"), grid)
    again = cph.io.read_voxel_grid(str(tmp_path / "grid.ply"))
    assert [it.color.tolist() for it in again.voxels.cpu().values()][:2] == [[1, 1, 1], [1, 0, 0]]
    assert repr(cph.geometry.VoxelGrid() + grid + again) == repr(grid)
    moved = copy.deepcopy(grid).translate((3, 0, 0))
    assert np.allclose(moved.get_center() - grid.get_center(), (3, 0, 0), atol=1e-6)
    assert cph.geometry.VoxelGrid().is_empty() and grid.clear().is_empty()
    with pytest.raises(ValueError, match="cannot turn"):
        moved.rotate(np.eye(3))
    with pytest.warns(RuntimeWarning, match=r"absent\.ply"):
        assert cph.io.read_voxel_grid(str(tmp_path / "absent.ply")).is_empty()


def test_carving_takes_an_extrinsic(cph):
    camera = cph.camera.PinholeCameraParameters()
    camera.intrinsic = cph.camera.PinholeCameraIntrinsic(32, 24, 8, 8, 15.5, 11.5)
    camera.extrinsic = shift(0, 0, 4)
    block = cph.geometry.VoxelGrid.create_dense((-1, -1, -1), 0.25, 2, 2, 2)
    block.carve_silhouette(cph.geometry.Image(np.ones((24, 32), np.float32)), camera)
    assert len(block.voxels) == 512
    block.carve_depth_map(cph.geometry.Image(np.full((24, 32), 4.1, np.float32)), camera)
    assert len(block.voxels) == 256 and cells(block)[:, 2].min() == 4


def test_occupancy_gives_clouds_distances_and_collisions(cph):
    grid = cph.geometry.OccupancyGrid(0.5, 16, (1, 0, 0))
    grid.prob_hit_log = 1.5
    grid.insert(cph.geometry.PointCloud([[2.7, 0.2, 0.2]]), (1.2, 0.2, 0.2))
    known = [(it.grid_index.tolist(), round(it.prob_log, 3)) for it in grid.voxels.cpu()]
    assert known == [([8, 8, 8], -0.4), ([9, 8, 8], -0.4), ([10, 8, 8], -0.4), ([11, 8, 8], 1.5)]
    assert (grid.get_min_bound().tolist(), grid.get_max_bound().tolist()) == ([1, 0, 0], [3, 0.5, 0.5])
    moved = copy.copy(grid).set_free_area((-1, -1, -1), (-0.9, -0.9, -0.9)).translate((0, 1, 0))
    assert (len(grid.voxels), len(moved.voxels)) == (4, 5)
    centers = cph.geometry.PointCloud.create_from_occupancygrid(moved).points
    assert np.asarray(centers).tolist() == [[2.75, 1.25, 0.25]]
    assert (
        cph.geometry.DistanceTransform.create_from_occupancy_grid(grid).get_distance((0.2, 0.2, 0.2)) == 2.5
    )
    line = cph.geometry.LineSet([(9, 9, 9), (2.7, -1, 0.2), (2.7, 1, 0.2)], [(0, 2), (1, 2)])
    found = cph.collision.compute_intersection(line, grid)
    assert np.asarray(found.collision_index_pairs).tolist() == [[1, (11 * 16 + 8) * 16 + 8]]
    assert (found.first, found.second) == (found.LineSet, found.OccupancyGrid)
    assert grid.reconstruct(1, 4).is_empty()


def test_distances_equal_scipy_s(cph):
    points = np.random.default_rng(1).uniform(-0.8, 0.8, (12, 3))
    cloud, sites = cph.geometry.PointCloud(points), np.zeros((20, 20, 20), bool)
    grid = cph.geometry.VoxelGrid.create_from_point_cloud_within_bounds(cloud, 0.1, (-1, -1, -1), (1, 1, 1))
    sites[tuple(cells(grid).T)] = True
    transform = cph.geometry.DistanceTransform(0.1, 20)
    with pytest.raises(ValueError, match="compute_edt"):
        transform.get_distance((0, 0, 0))
    queries = cph.utility.Vector3fVector(np.indices(sites.shape).reshape(3, -1).T * 0.1 - 0.95)
    found = transform.compute_edt(grid).get_distances(queries).cpu()
    np.testing.assert_allclose(found, ndimage.distance_transform_edt(~sites, 0.1).ravel(), rtol=1e-6)


def test_primitives_collide_as_brute_force_says(cph):
    collision, block = cph.collision, cph.geometry.VoxelGrid.create_dense((0, 0, 0), 1, 5, 5, 5)
    centers = cells(block) + 0.5
    ball, box = collision.Sphere(1.2, (1, 2, 2.3)), collision.Box((1, 2, 0.4), shift(4, 3.3, 0.5))
    near_ball = np.linalg.norm((abs(centers - (1, 2, 2.3)) - 0.5).clip(0), axis=1) <= 1.3
    near_box = np.linalg.norm((abs(centers - (4, 3.3, 0.5)) - (1, 1.5, 0.7)).clip(0), axis=1) <= 0.1
    found = collision.compute_intersection(collision.PrimitiveArray([ball, box]), block, margin=0.1)
    assert np.array_equal(found.collision_index_pairs.cpu(), np.argwhere([near_ball, near_box]))
    block.paint_indexed_color(found.get_second_collision_indices(), (0, 0, 0))
    assert np.array_equal([it.color[0] == 0 for it in block.voxels.cpu().values()], near_ball | near_box)
    assert not collision.compute_intersection(block, [collision.Capsule(1, 2, shift(9, 0, 0))]).is_collided()

    assert np.allclose(collision.Box(box).get_axis_aligned_bounding_box().max_bound, (4.5, 4.3, 0.7))
    assert np.allclose(collision.create_triangle_mesh(box).get_min_bound(), (3.5, 2.3, 0.3))
    cube = collision.Box((1, 1, 1), shift(5, 0, 0))
    assert len(collision.create_voxel_grid(cube, 1).voxels) == 8
    swept = collision.create_voxel_grid_with_sweeping(cube, 1, shift(0, 3, 0), 10)
    assert (swept.get_min_bound().tolist(), swept.get_max_bound().tolist()) == ([4, -1, -1], [6, 4, 1])


@pytest.mark.parametrize("axes", [2, 3])
def test_path_lengths_equal_scipy_s(cph, axes):
    points = np.random.default_rng(2).random((12, axes), np.float32)
    graph = (cph.geometry.Graph if axes == 3 else cph.geometry.Graph2D)()
    graph.points, costs = points, cdist(points, points)
    costs[costs > 0.7] = 0
    for edge in itertools.combinations(range(12), 2):
        graph.add_edge(edge)
    assert graph.dijkstra_path(0, 5) == ([0, 5], 1)
    graph.set_edge_weights_from_distance().remove_edges(np.argwhere(costs == 0))
    assert np.allclose([graph.dijkstra_path(0, goal)[1] for goal in range(12)], dijkstra(costs, indices=0))
    assert np.array_equal(graph.points.cpu(), points) and graph.dimension() == axes


def test_edges_that_are_assigned_keep_their_weights_and_colours(cph):
    graph = cph.geometry.Graph(np.eye(3))
    graph.edges, graph.edge_weights, graph.colors = [(1, 2), (0, 1)], [5, 7], [(1, 0, 0), (0, 1, 0)]
    graph.construct_graph(False).paint_node_color(1, (0, 0, 1))
    assert list(graph.edge_weights.cpu()) == [7, 5] and np.asarray(graph.colors)[:, 0].tolist() == [0, 1]
    assert (graph.dijkstra_path(0, 2), graph.dijkstra_path(2, 0)) == (([0, 1, 2], 12), ([], np.inf))
    assert np.asarray(graph.paint_edge_color((1, 0), (0, 0, 0)).colors).sum(axis=1).tolist() == [0, 1]
    assert np.asarray(graph.node_colors)[:, 0].tolist() == [1, 0, 1]
    mesh = cph.geometry.TriangleMesh.create_tetrahedron()
    assert len(cph.geometry.Graph.create_from_triangle_mesh(mesh).edges) == 12


def test_planar_geometry_moves_in_its_plane(cph):
    lines = cph.geometry.LineSet2D([(0, 0), (2, 0)], [(0, 1)]).rotate([[0, -1], [1, 0]]).translate((1, 1))
    assert np.array(lines.get_line_coordinate(0)).tolist() == [[2, 0], [2, 2]]
    assert lines.scale(2).transform([[1, 0, 1], [0, 1, 0], [0, 0, 1]]).get_max_bound().tolist() == [3, 3]
    floor = cph.geometry.Graph2D.create_from_axis_aligned_bounding_box((0, 0), (4, 2), (4, 2))
    assert floor.get_max_bound().tolist() == [3, 1] and floor.dijkstra_path(0, 6) == ([0, 2, 4, 6], 3)


def test_the_planner_goes_around_a_wall(cph):
    box = cph.geometry.AxisAlignedBoundingBox((0, 0, 0), (5, 5, 1))
    planner = cph.planning.Pos3DPlanner(
        cph.geometry.Graph.create_from_axis_aligned_bounding_box(box, (5, 5, 1))
    )
    wall = cph.geometry.VoxelGrid.create_dense((1.75, -1, -0.25), 0.5, 0.5, 4.5, 0.5)
    planner.add_obstacle(wall).update_graph()
    assert np.isinf(planner.get_graph().edge_weights.cpu()).any()
    path = planner.find_path((0, 0, 0.1), (4, 0, 0.1))
    assert [2, 4, 0] in np.array(path).tolist() and len(cph.geometry.LineSet(path).lines) == len(path) - 1
    assert planner.find_path((2, 1, 0), (4, 0, 0)) == []
    wall.translate((0, 0, 9))
    assert not np.array(planner.find_path((0, 0, 0.1), (4, 0, 0.1)))[:, 1].any()


def test_kinematics_pose_the_links_that_have_meshes(cph, data):
    path = data / "robots/franka_panda/panda.urdf"
    chain = cph.kinematics.KinematicChain(str(path))
    poses = chain.forward_kinematics({"panda_joint2": 0.5, "panda_hand_joint": 1}, shift(1, 0, 0))
    for link, pose in KinematicChain(path).poses({"panda_joint2": 0.5}, shift(1, 0, 0)).items():
        assert np.array_equal(poses[link], pose.astype(np.float32))
    # Most of the visual meshes are not among the data.
    with pytest.warns(RuntimeWarning, match=r"\.obj"):
        meshes = chain.get_transformed_visual_geometry_map(poses)
    base = cph.io.read_triangle_mesh(str(path.parent / "meshes/collision/link0.obj")).translate((1, 0, 0))
    assert np.allclose(meshes["panda_link0"].get_min_bound(), base.get_min_bound())
    assert meshes["panda_link1"].is_empty()
