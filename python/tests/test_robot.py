"""Graphs against SciPy's Dijkstra, and kinematics against pytransform3d."""

import doctest

import numpy as np
import pytest
from pytransform3d.urdf import UrdfTransformManager
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

import any3d
from any3d.cloud import Box
from any3d.mesh import shapes
from any3d.robot import Graph, KinematicChain, Planner
from any3d.voxel import Sphere


def test_the_example_runs():
    failed, attempted = doctest.testmod(any3d.robot)
    assert attempted and not failed


@pytest.mark.parametrize("directed", [False, True])
def test_path_lengths_equal_scipy_s(arrays, directed):
    random = np.random.default_rng(0)
    nodes = random.random((300, 3), np.float32)
    edges = np.argwhere(np.triu(random.random((300, 300)) < 0.02, 1)).astype(np.int32)
    weights = random.random(len(edges), np.float32)
    graph = Graph(*map(arrays.make, (nodes, edges, weights)), directed=directed)
    costs = csr_array((weights.astype(float), edges.T), (300, 300))
    wanted, before = dijkstra(costs, directed, 0, return_predecessors=True)
    # JAX has no float64 unless it is asked to.
    distances, predecessors = graph.to(like=nodes).shortest_paths(0)
    assert np.array_equal(distances, wanted) and np.array_equal(predecessors, before.clip(-1))
    assert np.array_equal(arrays.to_numpy(graph.shortest_paths(0).predecessors), predecessors)
    goal = np.where(np.isinf(wanted), 0, wanted).argmax()
    path = graph.shortest_path(0, goal)
    assert path.length == wanted[goal] > 0 and before[path.nodes[1:]].tolist() == path.nodes[:-1]


def test_edits_change_the_way():
    square = Graph([[0, 0, 0], [1, 0, 0], [1, 2, 0], [0, 1, 0]], [[0, 1], [1, 2], [2, 3], [3, 0]])
    assert square.shortest_path(0, 2).nodes == [0, 3, 2]
    assert square.with_weight_at([[3, 0]], np.inf).shortest_path(0, 2) == ([0, 1, 2], 3)
    assert square.without_edges([[0, 1], [0, 3]]).shortest_path(0, 2) is None
    assert square.with_edges([[2, 0]], [0.5]).shortest_path(0, 2) == ([0, 2], 0.5)
    assert np.array_equal(square.with_weights(np.ones(8)).with_length_weights().weights, square.weights)
    assert square.with_joined_node((0, -1, 0), 1.1).shortest_path(4, 3) == ([4, 0, 3], 2)
    assert square.with_nodes(square.nodes.points * 2).with_length_weights().shortest_path(0, 1).length == 2
    red = square.painted_edges((1, 0, 0), [[1, 0]]).lines.colors[:, 1] == 0
    assert np.array_equal(red, square.find_edges([[0, 1]]).mask) and red.sum() == 2
    assert square.painted_nodes((0, 0, 1), [2]).nodes.colors[:, 0].tolist() == [1, 1, 0, 1]
    chain = Graph([[0, 0, 0], [1, 0, 0], [3, 0, 0]], directed=True).with_nearest_edges(1)
    assert chain.edges.tolist() == [[0, 1], [1, 0], [2, 1]]
    assert len(Graph.from_mesh(shapes.tetrahedron()).edges) == 12


def test_the_planner_takes_the_shortest_free_way():
    graph = Graph.lattice(Box((-2, -2, -1), (2, 2, 1)), (9, 9, 5))
    planner = Planner(graph, 0.15, 0.1).with_obstacle(Sphere(0.9))
    nodes, edges = graph.nodes.points, graph.edges
    start, step = nodes[edges[:, 0]], nodes[edges[:, 1]] - nodes[edges[:, 0]]
    along = (-(start * step).sum(1) / (step * step).sum(1)).clip(0, 1)
    is_free = np.linalg.norm(start + along[:, None] * step, axis=1) > 1.05
    assert np.array_equal(np.isfinite(planner.graph.weights), is_free)
    costs = csr_array((graph.weights[is_free].astype(float), edges[is_free].T), (len(nodes),) * 2)
    route = planner.find_path(nodes[0], nodes[-1])
    assert route.length == dijkstra(costs, indices=0)[-1]
    assert np.array_equal(route.points[[0, -1]], nodes[[0, -1]])
    assert planner.find_path((0, 0, 0), nodes[0]) is None


def test_the_panda_s_poses_equal_pytransform3d_s(data):
    path, random = data / "robots/franka_panda/panda.urdf", np.random.default_rng(1)
    panda, reference = KinematicChain(path), UrdfTransformManager()
    reference.load_urdf(path.read_text())
    assert (panda.root, len(panda.joint_names), len(panda.link_names)) == ("panda_link0", 8, 13)
    assert np.array_equal(panda.limits, [reference.get_joint_limits(name) for name in panda.joint_names])
    for positions in random.uniform(*panda.limits.T, (5, 8)):
        named = dict(zip(panda.joint_names, positions, strict=True))
        # pytransform3d does not follow mimic joints.
        for name, position in {**named, "panda_finger_joint2": named["panda_finger_joint1"]}.items():
            reference.set_joint(name, position)
        for poses in (panda.poses(positions), panda.poses(named)):
            for link in panda.link_names:
                np.testing.assert_allclose(poses[link], reference.get_transform(link, panda.root), atol=1e-12)


def test_the_panda_s_meshes_follow_its_links(data):
    folder = data / "robots/franka_panda"
    panda, base = KinematicChain(folder / "panda.urdf"), np.eye(4)
    base[:3, 3] = 1, 2, 3
    meshes, poses = panda.meshes("collision"), panda.poses({"panda_joint4": -1.5}, base)
    hand, vertices = poses["panda_hand"], any3d.mesh.read(folder / "meshes/collision/hand.obj").vertices
    posed = meshes.posed(poses)
    np.testing.assert_allclose(
        posed["panda_hand"].vertices, vertices @ hand[:3, :3].T + hand[:3, 3], atol=1e-6
    )
    assert np.array_equal(poses[panda.root], base)
    whole = meshes.posed_whole(poses).vertices
    assert np.array_equal(whole, np.concatenate([mesh.vertices for mesh in posed.values()]))
    with pytest.raises(FileNotFoundError, match=r"link1\.obj"):
        panda.meshes("visual")
    with pytest.raises(ValueError, match="`positions` names `elbow`"):
        panda.poses({"elbow": 1})
    with pytest.raises(ValueError, match=r"`poses`.*panda_link0"):
        meshes.posed_whole({})


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda graph: graph.with_edges([[0, 3]]), "`edges` holds the node 3"),
        (lambda graph: graph.with_edges([[0, 1]], [-1]), "`weights`"),
        (lambda graph: graph.shortest_path(-1, 0), "`start`"),
        (lambda graph: graph.shortest_path(0, 3), "`goal`"),
        (lambda graph: Planner(graph, -1), "`object_radius`"),
        (lambda graph: Graph.lattice(graph.nodes.bounds(), (2, 2)), "`counts`"),
        (lambda graph: Graph.lattice(graph.nodes.bounds(), (9999, 9999, 9999)), "`counts`.*limit"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call(Graph(np.eye(3)))
