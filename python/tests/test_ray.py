"""Ray and point queries, against Open3D's Embree and closed forms."""

import doctest

import numpy as np
import open3d as o3d
import pytest
import torch

import any3d
from any3d.mesh import shapes
from any3d.ray import Bvh, World

SQUARE = [[-1, -1, 2], [1, -1, 2], [1, 1, 2], [-1, 1, 2]], [[0, 1, 2], [0, 2, 3]]


def peer(vertices, faces):
    scene = o3d.t.geometry.RaycastingScene()
    scene.add_triangles(np.array(vertices, "float32"), np.array(faces, "uint32"))
    return scene


def around(vertices, count, seed=0):
    return np.random.default_rng(seed).uniform(vertices.min(0), vertices.max(0), (count, 3)).astype("float32")


@pytest.fixture(params=["spot_triangulated.obj", "fandisk.obj", "knot.ply"])
def mesh(request, data):
    return any3d.mesh.read(data / "meshes" / request.param)


def test_the_example_runs():
    failed, attempted = doctest.testmod(any3d.ray)
    assert attempted and not failed


def test_hits_are_embrees(device, mesh):
    vertices, faces = mesh.vertices, mesh.faces
    origins = around(vertices, 20_000)
    directions = around(vertices, 20_000, seed=1) - origins
    bvh = Bvh(mesh, device=device)
    hits = bvh.intersect(origins, directions)
    wanted = peer(vertices, faces).cast_rays(np.hstack([origins, directions]))
    np.testing.assert_allclose(hits.distance, wanted["t_hit"].numpy(), rtol=1e-3, atol=1e-4)
    assert np.mean(hits.face == wanted["primitive_ids"].numpy().astype("int32")) > 0.9995
    hit = hits.face >= 0
    assert 0.1 < hit.mean() < 0.99
    np.testing.assert_array_equal(bvh.occluded(origins, directions), hit)

    weights = np.column_stack([1 - hits.barycentrics.sum(1), hits.barycentrics])[hit]
    on_face = np.einsum("nc,ncx->nx", weights, vertices[faces[hits.face[hit]]])
    on_ray = origins[hit] + hits.distance[hit, None] * directions[hit]
    np.testing.assert_allclose(on_face, on_ray, atol=1e-5 * np.abs(vertices).max())


def test_point_queries_are_open3ds(device, mesh):
    points, scene = around(mesh.vertices, 5000), peer(mesh.vertices, mesh.faces)
    bvh, tolerance = Bvh(mesh, device=device), 1e-5 * np.abs(mesh.vertices).max()
    wanted = scene.compute_signed_distance(points, nsamples=5).numpy()
    np.testing.assert_allclose(bvh.signed_distance(points), wanted, atol=tolerance)
    np.testing.assert_array_equal(bvh.contains(points), wanted < 0)
    closest = bvh.closest_points(points)
    np.testing.assert_allclose(np.linalg.norm(closest.point - points, axis=1), abs(wanted), atol=tolerance)

    reach = float(np.median(closest.distance))
    near = bvh.closest_points(points, max_distance=reach)
    np.testing.assert_array_equal(near.face, np.where(closest.distance <= reach, closest.face, -1))


def test_results_are_of_the_queries_library(arrays):
    bvh = Bvh(*(arrays.make(np.array(part)) for part in SQUARE))
    origins = arrays.make(np.array([[[0.5, 0, 0], [3, 0, 0]]], "float32"))
    hits = bvh.intersect(origins, [0, 0, 1])
    flags = bvh.occluded(origins, arrays.make(np.array([[[0, 0, 1]], [[0, 0, -1]]])))
    assert {type(result) for result in (*hits, flags, *bvh.closest_points([0, 0, 0]))} == {type(origins)}
    assert arrays.to_numpy(hits.distance).tolist() == [[2, np.inf]]
    assert arrays.to_numpy(hits.face).tolist() == [[0, -1]]
    assert arrays.to_numpy(hits.barycentrics)[0, 0].tolist() == [0.25, 0.5]
    assert arrays.to_numpy(flags).tolist() == [[True, False], [False, False]]
    assert arrays.to_numpy(flags).dtype == bool
    assert isinstance(bvh.intersect(np.zeros(3), [0, 0, 1]).face, np.ndarray)
    assert bvh.intersect(origins[:, :0], [0, 0, 1]).barycentrics.shape == (1, 0, 2)


def test_batches_of_any_type_and_layout_broadcast():
    bvh = Bvh(*SQUARE)
    lengths = np.arange(1, 13).reshape(3, 4)
    directions = np.stack([0 * lengths, 0 * lengths, lengths]).T
    directions.flags.writeable = False
    np.testing.assert_allclose(bvh.intersect((0, 0, 0), directions).distance, 2 / lengths.T, 1e-6)
    origins = np.array([[0, 0, 0], [9, 9, 9], [0, 0, 1]], "float16")[::2, None, None]
    wanted = np.array([2, 1])[:, None, None] / lengths.T
    np.testing.assert_allclose(bvh.intersect(origins, directions).distance, wanted, 1e-6)
    assert bvh.intersect([0, 0, 0], [0, 0, 1]).distance.shape == ()
    assert bvh.occluded([0, 0, 0], [0, 0, 1], max_distance=[1.9, 2.1]).tolist() == [False, True]
    assert bvh.occluded([0, 0, 0], [0, 0, 1], min_distance=np.array([1.9, 2.1])).tolist() == [True, False]
    assert bvh.signed_distance(torch.zeros(2, 5, 3, requires_grad=True).double()).shape == (2, 5)


def test_nothing_gives_nothing():
    for tree in Bvh([], []), World([]):
        assert tree.bounds is None
        assert tree.intersect([0, 0, 0], [[0, 0, 1]]).face.tolist() == [-1]
    assert Bvh(*SQUARE).intersect([], [0, 0, 1]).barycentrics.shape == (0, 2)
    assert Bvh(*SQUARE).contains([]).shape == (0,)
    assert Bvh(*SQUARE).intersect([0, 0, 0], [[0, 0, 0], [np.nan, 0, 1]]).face.tolist() == [-1, -1]


def test_a_refitted_tree_hits_as_a_new_one(device):
    torus = shapes.torus()
    before, moved = Bvh(torus, device=device), np.sin(torus.vertices) * [1, 2, 3]
    rays = around(moved, 2000), around(moved, 2000, seed=1)
    for found, wanted in zip(
        before.refitted(moved).intersect(*rays), Bvh(moved, torus.faces).intersect(*rays), strict=True
    ):
        np.testing.assert_array_equal(found, wanted)
    np.testing.assert_allclose(before.bounds, [torus.vertices.min(0), torus.vertices.max(0)], atol=1e-4)


def test_instances_hit_as_their_moved_meshes(device):
    torus, rng = shapes.torus(), np.random.default_rng(0)
    transforms = [np.vstack([rng.normal(size=(3, 4)), [0, 0, 0, 1]]) for _ in range(5)]
    vertices = np.vstack([torus.transformed(transform).vertices for transform in transforms])
    faces = np.vstack([torus.faces + place * len(torus.vertices) for place in range(5)])
    bvh, rays = Bvh(torus, device=device), (around(vertices, 5000), around(vertices, 5000, seed=1))
    world = World((bvh, transform) for transform in transforms)
    found, wanted = world.intersect(*rays), Bvh(vertices, faces).intersect(*rays)
    np.testing.assert_allclose(found.distance, wanted.distance, rtol=1e-3, atol=1e-4)
    assert set(found.instance) == set(range(-1, 5))
    np.testing.assert_array_equal(found.instance, wanted.face // len(torus.faces))
    np.testing.assert_array_equal(world.occluded(*rays), wanted.face >= 0)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda bvh: Bvh(SQUARE[0]), TypeError, "`faces` must be given"),
        (lambda bvh: Bvh(SQUARE[0], [[0, 1, 4]]), ValueError, "`faces` names a vertex"),
        (lambda bvh: Bvh(SQUARE[0], [[0, 1, 2**32]]), ValueError, "`faces` names a vertex"),
        (lambda bvh: Bvh(SQUARE[0], [[0.0, 1, 2]]), TypeError, "`faces` must hold integers"),
        (lambda bvh: bvh.refitted(SQUARE[0][:3]), ValueError, "`faces` names a vertex"),
        (lambda bvh: bvh.intersect(np.ones((3, 2)), [0, 0, 1]), ValueError, "`origins` must have the shape"),
        (lambda bvh: bvh.intersect(np.ones((2, 3)), np.ones((4, 3))), ValueError, "do not broadcast"),
        (lambda bvh: bvh.intersect([0, 0, 0], None), TypeError, "`directions` must be an array"),
        (lambda bvh: bvh.contains([1j, 0, 0]), TypeError, "`points` must hold real numbers"),
        (lambda bvh: bvh.closest_points([0, 0, 0], max_distance=-1), ValueError, "`max_distance`"),
        (lambda bvh: World([bvh]), TypeError, "must be a pair"),
        (lambda bvh: World([(bvh, np.eye(3))]), ValueError, "`transform` must have the shape"),
    ],
)
def test_errors_name_the_argument(call, error, words):
    with pytest.raises(error, match=words):
        call(Bvh(*SQUARE))
