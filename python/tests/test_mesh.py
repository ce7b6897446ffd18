"""Triangle meshes and line sets, against Open3D and closed forms."""

import numpy as np
import open3d
import pytest
from clouds import FAR, hills, moved
from meshes import is_closed

import any3d
from any3d.cloud import Box
from any3d.mesh import LineSet, TriangleMesh, shapes


def bumpy(device):
    ball = shapes.sphere(1, 8, device=device)
    return ball.with_vertices(ball.vertices + np.random.default_rng(0).normal(0, 0.03, ball.vertices.shape))


def peer(mesh):
    vertices, faces = open3d.utility.Vector3dVector(mesh.vertices), open3d.utility.Vector3iVector(mesh.faces)
    return open3d.geometry.TriangleMesh(vertices, faces)


@pytest.mark.parametrize(
    ("name", "arguments", "volume"),
    [
        ("cuboid", (1, 2, 3), 6),
        ("tetrahedron", (2,), 64 / 27 * 3**0.5),
        ("octahedron", (2,), 32 / 3),
        ("icosahedron", (0.5,), 5 / 12 * (3 + 5**0.5)),
        ("sphere", (2, 60), 32 / 3 * np.pi),
        ("cylinder", (2, 3, 99), 12 * np.pi),
        ("capsule", (2, 3, 60), (12 + 32 / 3) * np.pi),
        ("cone", (2, 3, 99), 4 * np.pi),
        ("torus", (3, 1, 99, 99), 6 * np.pi**2),
        ("arrow", (1, 2, 5, 3, 99), 9 * np.pi),
    ],
)
def test_a_solid_has_its_volume(name, arguments, volume):
    mesh = getattr(shapes, name)(*arguments)
    assert is_closed(mesh.faces) and mesh.volume() == pytest.approx(volume, rel=3e-3)


def test_the_open_shapes_and_the_frame():
    assert shapes.half_sphere(2, 60).area() == pytest.approx(8 * np.pi, rel=3e-3)
    assert shapes.tube(2, 3, 99).area() == pytest.approx(12 * np.pi, rel=3e-3)
    theirs = open3d.geometry.TriangleMesh.create_mobius(30, 5, 1, 2, 0.5, 0.7, 3)
    np.testing.assert_allclose(shapes.moebius(2, 0.5, 0.7, 3, 30, 5).vertices, theirs.vertices, atol=1e-5)
    np.testing.assert_allclose(shapes.coordinate_frame(2, (1, 2, 3)).cloud.bounds().max, [3, 4, 5], atol=1e-5)


def test_normals_area_and_smoothing_are_open3ds(device):
    mesh = bumpy(device)
    theirs = peer(mesh)
    assert mesh.area() == pytest.approx(theirs.get_surface_area()) == mesh.face_areas().sum()
    for found, wanted in [
        (mesh.smoothed("simple", 3), theirs.filter_smooth_simple(3)),
        (mesh.smoothed("laplacian", 3), theirs.filter_smooth_laplacian(3)),
        (mesh.smoothed("taubin", 3), theirs.filter_smooth_taubin(3)),
        (mesh.sharpened(0.1, 2), theirs.filter_sharpen(2, 0.1)),
    ]:
        np.testing.assert_allclose(found.vertices, wanted.vertices, atol=1e-5)
    mesh, theirs = mesh.with_computed_normals(), theirs.compute_vertex_normals()
    np.testing.assert_allclose(mesh.normals, theirs.vertex_normals, atol=1e-5)
    np.testing.assert_allclose(mesh.face_normals, theirs.triangle_normals, atol=1e-5)


def test_cleaning_makes_a_soup_whole(device):
    brick = shapes.cuboid(1, 2, 3)
    corners = np.concatenate([brick.vertices[brick.faces].reshape(-1, 3), [[9, 9, 9]]])
    soup = TriangleMesh(corners, [*np.arange(36).reshape(12, 3), [0, 1, 2], [0, 0, 1]], device=device)
    mesh = soup.without_duplicated_vertices().without_duplicated_faces().without_degenerate_faces()
    mesh = mesh.without_unreferenced_vertices()
    assert (len(mesh.vertices), len(mesh.edges()), len(mesh.faces), mesh.volume()) == (8, 18, 12, 6)
    assert mesh.cropped(Box([0, 0, 0], [1, 2, 0])).area() == 2
    assert (mesh + mesh.transformed(np.diag([-2, 1, 1, 1]))).volume() == 18
    with pytest.raises(ValueError, match="`faces`"):
        TriangleMesh(corners, [[0, 1, 37]], device=device)


def test_samples_go_by_area(device):
    points = shapes.cuboid(1, 2, 3, device=device).sample(22_000, face_normals=True)
    np.testing.assert_allclose(abs(points.normals).sum(0), [12_000, 6000, 4000], atol=8)
    np.testing.assert_allclose(points.points.mean(0), [0.5, 1, 1.5], atol=0.02)


def test_marching_cubes_feed_a_mesh_of_the_same_library(arrays):
    volume = arrays.make(np.pad([[[1]]], 1).astype("float32"))
    mesh = TriangleMesh(*any3d.marching_cubes(volume, 0.5))
    assert type(mesh.faces) is type(volume) and mesh.volume() == pytest.approx(1 / 6)


@pytest.mark.parametrize("name", ["a.ply", "a.obj", "a.stl"])
def test_files_keep_a_mesh(tmp_path, name):
    mesh = shapes.torus()
    any3d.mesh.write(tmp_path / name, mesh)
    for read, member in (
        (any3d.mesh.read(tmp_path / name), "faces"),
        (open3d.io.read_triangle_mesh(str(tmp_path / name)), "triangles"),
    ):
        corners = np.asarray(read.vertices)[np.asarray(getattr(read, member))]
        np.testing.assert_allclose(corners, mesh.vertices[mesh.faces], atol=1e-6)


def test_line_sets(device, tmp_path):
    points = hills(4)
    path = LineSet(points, device=device).painted([1, 0, 0], [1]).transformed(FAR)
    assert path.lines.tolist() == [[0, 1], [1, 2], [2, 3]] and path.colors[:, 1].tolist() == [1, 0, 1]
    np.testing.assert_allclose(path.points, moved(points, FAR), atol=1e-6)
    assert LineSet.from_correspondences(points, points, [[3, 1]]).lines.tolist() == [[3, 5]]
    box = LineSet.from_box(Box([0, 0, 0], [1, 2, 3]), device=device)
    any3d.mesh.write(tmp_path / "a.ply", box + LineSet.from_mesh(shapes.octahedron(2**-0.5, device=device)))
    read = open3d.io.read_line_set(str(tmp_path / "a.ply"))
    ends = np.asarray(read.points)[np.asarray(read.lines)]
    assert np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).sum() == pytest.approx(24 + 12)
    assert (any3d.mesh.read_lines(tmp_path / "a.ply").lines == np.asarray(read.lines)).all()
