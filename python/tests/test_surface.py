"""Marching cubes and sampling, against scikit-image, SciPy and closed forms."""

import numpy as np
import pytest
from meshes import assert_same, distance_from, enclosed_volume, is_closed, noise
from scipy import ndimage, spatial
from skimage import measure

import any3d


def assert_matches_scikit_image(vertices, volume, level):
    theirs = measure.marching_cubes(volume, level, method="lorensen")[0]
    assert len(vertices) == len(theirs)
    for one, other in [(vertices, theirs), (theirs, vertices)]:
        assert spatial.KDTree(other).query(one)[0].max() < 1e-4


@pytest.mark.parametrize("shape", [(2, 2, 2), (33, 5, 101), (20, 64, 3)])
def test_the_vertices_are_scikit_images(arrays, shape):
    volume = noise(*shape)
    vertices, _ = any3d.marching_cubes(arrays.make(volume), 0.25)
    assert_matches_scikit_image(arrays.to_numpy(vertices), volume, 0.25)


def test_the_vertices_of_a_scan_are_scikit_images(data):
    values = any3d.read_volume(data / "volumes" / "CT_pitch.nii.gz").values
    assert_matches_scikit_image(any3d.marching_cubes(values, 150.5).vertices, values, 150.5)


def test_a_placed_sphere_has_its_size_and_faces_outward():
    distance = distance_from((15.2, 13.6, 14.1), (31, 28, 30))
    vertices, faces, normals = any3d.marching_cubes(
        distance, 11, inside="below", normals=True, spacing=2, origin=(-30.4, -27.2, -28.2)
    )
    assert is_closed(faces)
    assert enclosed_volume(vertices, faces) == pytest.approx(4 / 3 * np.pi * 22**3, rel=0.01)
    np.testing.assert_allclose(normals, vertices / 22, atol=0.005)


def test_an_affine_maps_the_index_coordinates():
    volume = noise(5, 6, 7)
    affine = np.array([[0, -2, 0.5, 1], [1, 0, 0, 2], [0, 0, -3, 3], [0, 0, 0, 1]])
    plain, placed = (any3d.marching_cubes(volume, closed=True, affine=it) for it in (None, affine))
    np.testing.assert_allclose(placed.vertices, plain.vertices @ affine[:3, :3].T + affine[:3, 3], atol=1e-5)
    assert enclosed_volume(*placed) == pytest.approx(6 * enclosed_volume(*plain))


def test_a_batch_gives_each_volumes_mesh(arrays):
    batch = np.stack([noise(5, 3, 7), np.full((5, 3, 7), -1, "float32"), noise(5, 3, 7, seed=1)])
    meshes = any3d.marching_cubes(arrays.make(batch), normals=True)
    for mesh, volume in zip(meshes, batch, strict=True):
        assert_same(mesh, any3d.marching_cubes(volume, normals=True), arrays.to_numpy)
    assert tuple(meshes[1].vertices.shape) == tuple(meshes[1].faces.shape) == (0, 3)
    assert any3d.marching_cubes(arrays.make(batch[:0])) == []


def test_deforming_by_a_linear_map_maps_the_vertices(arrays):
    volume, matrix = noise(5, 6, 7), np.array([[0.1, 0.2, 0], [0, -0.1, 0.3], [0.05, 0, 0]])
    deform = (np.moveaxis(np.indices(volume.shape), 0, -1) @ matrix).astype("float32")
    moved = any3d.marching_cubes(arrays.make(volume), deform=arrays.make(deform)).vertices
    plain = any3d.marching_cubes(volume).vertices
    np.testing.assert_allclose(arrays.to_numpy(moved), plain + plain @ matrix, atol=1e-5)


def test_samples_are_scipys(arrays):
    batch, points = noise(2, 3, 4, 9, 6), 3 * noise(2, 5, 40, 3, seed=1) + 3
    expected = np.array(
        [
            [ndimage.map_coordinates(grid, np.moveaxis(at, -1, 0), order=1, mode="nearest") for grid in grids]
            for grids, at in zip(batch, points, strict=True)
        ]
    ).transpose(0, 2, 3, 1)
    cases = [
        (batch, points, {}, expected),
        (np.moveaxis(batch, 1, -1).copy(), points, {"channels_last": True}, expected),
        (batch[1], points[1], {}, expected[1]),
        (batch[0, 2], points[0, 0], {}, expected[0, 0, :, 2]),
        (batch[0, 2], points[0, 0, 0], {}, expected[0, 0, 0, 2]),
        (batch[0], 2 * points[0] - 1, {"spacing": 2, "origin": -1}, expected[0]),
        (batch[:0], points[:0], {}, expected[:0]),
    ]
    for volume, at, options, wanted in cases:
        got = arrays.to_numpy(any3d.sample_grid(arrays.make(volume), arrays.make(at), **options))
        assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
        np.testing.assert_allclose(got, wanted, atol=1e-5)


def test_sampling_a_volume_at_its_vertices_gives_the_level(data):
    scan = any3d.read_volume(data / "volumes" / "CT_AVM.nii.gz")
    vertices, _ = any3d.marching_cubes(scan, 200)
    assert scan.slope != 1 and len(vertices) > 10_000
    np.testing.assert_allclose(any3d.sample_grid(scan, vertices), 200, atol=0.05)
