"""Voxel grids, occupancy, distances and collisions, against SciPy, Open3D and brute force."""

import copy
import doctest

import numpy as np
import open3d as o3d
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation

from any3d import voxel
from any3d.cloud import Box, PointCloud
from any3d.image import Image, Intrinsics
from any3d.mesh import LineSet, shapes
from any3d.voxel import (
    Bodies,
    Capsule,
    Cuboid,
    DistanceField,
    OccupancyGrid,
    Region,
    Sphere,
    State,
    VoxelGrid,
)


def pose(place, turn=(0, 0, 0)):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_rotvec(turn).as_matrix(), place
    return matrix


def gaps(grid, points):
    """The distance from each voxel to each point."""
    outside = abs(grid.centers().points[:, None] - points) - grid.voxel_size / 2
    return np.linalg.norm(outside.clip(0), axis=-1)


def open3d_cells(grid):
    return sorted(each.grid_index.tolist() for each in grid.get_voxels())


@pytest.fixture
def scattered():
    return VoxelGrid(np.random.default_rng(0).integers(-6, 6, (150, 3)), 0.25, (0.1, 0.2, 0.3))


def test_the_example_runs():
    failed, attempted = doctest.testmod(voxel)
    assert attempted and not failed


def test_cells_are_sorted_and_repeats_share_a_colour(arrays):
    cells, colors = np.int32([[2, 0, 0], [-7, 1, 0], [2, 0, 0]]), np.eye(3, dtype=np.float32)
    grid = VoxelGrid(arrays.make(cells), 0.5, colors=arrays.make(colors))
    assert type(grid.cells) is type(arrays.make(cells))
    assert arrays.to_numpy(grid.cells).tolist() == [[-7, 1, 0], [2, 0, 0]]
    assert arrays.to_numpy(grid.colors).tolist() == [[0, 1, 0], [0.5, 0, 0.5]]
    assert arrays.to_numpy(grid.find([[1.2, 0.1, 0.1], [9, 9, 9]])).tolist() == [1, -1]
    assert arrays.to_numpy(grid.contains([[1.2, 0.1, 0.1], [9, 9, 9]])).tolist() == [True, False]


def test_a_grid_is_selected_merged_painted_and_moved(scattered):
    assert np.array_equal((scattered[1::2] + scattered[::2]).cells, scattered.cells)
    assert scattered.painted((1, 0, 0), [1]).colors[:2].tolist() == [[1, 1, 1], [1, 0, 0]]
    box = scattered.with_lattice(1, (0, 0, 10)).bounds()
    assert (box.min.tolist(), box.max.tolist()) == ([-6, -6, 4], [6, 6, 16])
    assert VoxelGrid([], 1).bounds() is None


def test_a_cloud_gives_open3d_s_voxels_and_file(tmp_path):
    points = np.random.default_rng(1).normal(size=(500, 3))
    grid = VoxelGrid.from_cloud(PointCloud(points).painted((1, 0, 0)), 0.4)
    theirs = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))
    assert grid.cells.tolist() == open3d_cells(o3d.geometry.VoxelGrid.create_from_point_cloud(theirs, 0.4))
    for encoding in ("ascii", "binary"):
        voxel.write(tmp_path / "grid.ply", grid, encoding=encoding)
        assert open3d_cells(o3d.io.read_voxel_grid(str(tmp_path / "grid.ply"))) == grid.cells.tolist()
        again = voxel.read(tmp_path / "grid.ply")
        assert np.array_equal(again.colors, grid.colors) and np.allclose(again.origin, grid.origin)


def test_a_closed_mesh_stays_hollow_and_a_primitive_is_filled():
    cube = Cuboid((3.5, 3.5, 3.5), pose((2, 2, 2)))
    shell = VoxelGrid.from_mesh(cube.to_mesh(), 1, within=Box((0, 0, 0), (4, 4, 4)))
    assert (len(shell), len(cube.to_voxels(1))) == (4**3 - 2**3, 4**3)
    assert VoxelGrid.from_mesh(shapes.sphere(), 0.25).contains([[0, 0, 0], [0, 0, 1]]).tolist() == [
        False,
        True,
    ]


def test_carving_keeps_what_lies_behind_a_wall():
    camera, at = Intrinsics(32, 24, 8, 8, 15.5, 11.5), pose((0, 0, -4))
    block = VoxelGrid.dense(Region.within(Box((-1, -1, -1), (1, 1, 1)), 0.25))
    depth = np.full((24, 32), 4.1, np.float32)
    for image in (depth, Image(depth)):
        assert np.array_equal(
            block.carved_by_depth(image, camera, at).cells, block.cells[block.cells[:, 2] > 3]
        )
    mask = np.broadcast_to(np.arange(32) > 15, (24, 32))
    kept = block.carved_by_silhouette(mask, camera, at).cells
    assert 0 < len(kept) < len(block) and (kept[:, 0] >= 4).sum() == len(block) // 2
    behind = pose((0, 0, 4))
    assert [len(block.carved_by_depth(depth, camera, behind, keep_unseen=it)) for it in (False, True)] == [
        0,
        512,
    ]


def test_scans_add_log_odds_along_their_rays():
    grid = OccupancyGrid(Region((8, 2, 3), 1))
    grid.insert([[5.5, 0.5, 0.5], [5.6, 0.5, 0.5]], (1.5, 0.5, 0.5))
    before = copy.deepcopy(grid)
    grid.model = voxel.SensorModel(miss=-1, min=-1.25)
    grid.insert([[5.5, 0.5, 0.5]], (1.5, 0.5, 0.5), max_range=1)
    nan = np.nan
    np.testing.assert_allclose(grid.log_odds[:, 0, 0], [nan, -1.25, -1.25, -0.4, -0.4, 0.85, nan, nan])
    np.testing.assert_allclose(before.log_odds_at([[1.5, 0, 0], [9, 0, 0]]), [-0.4, nan])
    states = grid.states_at([[0, 0, 0], [2, 0, 0], [5, 0, 0]])
    assert states.tolist() == [State.UNKNOWN, State.FREE, State.OCCUPIED]
    assert grid.voxels().grid.cells.tolist() == [[5, 0, 0]] and len(grid.known_voxels().log_odds) == 5
    assert np.array_equal(OccupancyGrid(grid.region, grid.log_odds).mask(State.FREE), grid.log_odds < 0)
    assert DistanceField.from_occupancy(grid).distances[:, 0, 0].tolist() == [5, 4, 3, 2, 1, 0, 1, 2]
    assert Bodies(grid).hits(Sphere(0.1, pose((5, 0, 0)))).tolist() == [True]
    grid.clear()
    grid.insert_free_box(Box((0, 0, 0), (1.5, 0.5, 0.5)))
    assert np.argwhere(grid.mask(State.FREE, State.OCCUPIED)).tolist() == [[0, 0, 0], [1, 0, 0]]


def test_distances_equal_scipy_s(arrays):
    sites = np.random.default_rng(2).random((19, 33, 14)) < 0.004
    field, wanted = DistanceField(arrays.make(sites), 0.5), ndimage.distance_transform_edt(~sites)
    assert np.array_equal(arrays.to_numpy(field.squared_distances), np.rint(wanted**2))
    np.testing.assert_allclose(arrays.to_numpy(field.distances), wanted / 2, rtol=2e-7)
    nearest = np.unravel_index(arrays.to_numpy(field.nearest), sites.shape)
    assert sites[nearest].all() and np.allclose(
        np.linalg.norm(nearest - np.indices(sites.shape), axis=0), wanted
    )
    found = arrays.to_numpy(field.distances_at([[1.2, 2.2, 3.2], [-1, 0, 0]]))
    np.testing.assert_allclose(found, [wanted[2, 4, 6] / 2, np.nan], rtol=2e-7)


def test_clouds_and_grids_give_the_same_sites(scattered):
    region, sites = Region.centered(12, 0.25, scattered.origin), np.zeros((12, 12, 12))
    sites[tuple(scattered.cells.T + 6)] = 0.25
    wanted = DistanceField(sites).nearest
    assert np.array_equal(DistanceField.from_voxels(scattered, region).nearest, wanted)
    field = DistanceField.from_cloud(scattered.centers(), region)
    assert np.array_equal(field.nearest_at(scattered.centers()), np.flatnonzero(sites))
    assert np.isinf(DistanceField(np.zeros((2, 2, 2))).distances).all()


@pytest.mark.parametrize("margin", [0, 0.13])
def test_collisions_equal_brute_force(scattered, margin):
    random = np.random.default_rng(3)
    centers, radii, voxels = random.uniform(-2, 2, (40, 3)), random.uniform(0, 0.5, 40), Bodies(scattered)
    balls = [Sphere(radius, pose(center)) for center, radius in zip(centers, radii, strict=True)]
    touches = gaps(scattered, centers) <= radii + margin
    assert touches.any() and np.array_equal(voxels.collisions(balls, margin), np.argwhere(touches))
    assert np.array_equal(Bodies(balls).hits(scattered, margin), touches.any(axis=0))

    other = VoxelGrid(random.integers(-9, 9, (200, 3)), 0.17)
    apart = abs(scattered.centers().points[:, None] - other.centers().points) - (0.25 + 0.17) / 2
    wanted = np.argwhere(np.linalg.norm(apart.clip(0), axis=-1) <= margin + 1e-9)
    assert len(wanted) and np.array_equal(voxels.collisions(other, margin), wanted)


def test_segments_capsules_and_sweeps_equal_brute_force(scattered):
    at, radius = pose((0.2, 0.1, 0.3), (0.4, 0.9, -0.3)), 0.3
    ends = at[:3, 3] + np.outer([-1.5, 1.5], at[:3, 2])
    distances = gaps(scattered, np.linspace(*ends, 3001)).min(axis=1)
    assert (abs(distances - radius) > 1e-3).all(), "the samples could not decide"
    wanted, voxels = distances <= radius, Bodies(scattered)
    assert wanted.any() and np.array_equal(voxels.hits(LineSet(ends), radius), wanted)
    assert np.array_equal(voxels.hits(Capsule(radius, 3).at(at)), wanted)
    sweep = Bodies.from_sweeps([(Sphere(radius, pose(ends[0])), pose(ends[1]))], 4)
    assert len(sweep) == 4 and np.array_equal(voxels.hits(sweep), wanted)
    assert np.array_equal(sweep.to_voxels(0.25, scattered.origin).contains(scattered.centers()), wanted)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: VoxelGrid([[0, 0, 0]], 0), ValueError, "`voxel_size`"),
        (lambda: VoxelGrid([[0.5, 0, 0]], 1), TypeError, "`cells`"),
        (lambda: VoxelGrid([[-(2**40), 0, 0]], 1), ValueError, "`cells`.*limit"),
        (lambda: OccupancyGrid(Region.centered(2000, 1)), ValueError, "`region`.*limit"),
        (lambda: OccupancyGrid(Region((2, -1, 2), 1)), ValueError, "`shape`"),
        (lambda: OccupancyGrid(Region((2, 3, 4), 1), np.zeros((4, 3, 2))), ValueError, "`log_odds`"),
        (lambda: DistanceField(np.ones((4, 4))), ValueError, "`sites`"),
        (lambda: DistanceField.from_voxels(VoxelGrid([], 2), Region((1, 1, 1), 1)), ValueError, "`voxels`"),
        (lambda: Sphere(-1), ValueError, "lengths"),
        (lambda: Sphere(1, np.diag([2, 1, 1, 1])), ValueError, "`pose`"),
        (lambda: Bodies(np.zeros((3, 3))), TypeError, "`geometry`"),
        (lambda: Bodies(Sphere(1)).hits(Sphere(1), -1), ValueError, "`margin`"),
        (lambda: voxel.read("absent.ply"), FileNotFoundError, "absent"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()
