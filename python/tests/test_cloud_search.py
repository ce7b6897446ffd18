"""Neighbour search, against SciPy and brute force."""

import numpy as np
import pytest
from clouds import SURVEY, hills
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from any3d.cloud import Index, PointCloud
from any3d.register import Features, match_features


def uneven():
    rng = np.random.default_rng(0)
    return np.concatenate([rng.normal(0, scale, (1000, 3)) for scale in (1e-3, 1, 100)], dtype="float32")


@pytest.mark.parametrize("k", [1, 8, 30, 150])
def test_the_nearest_are_scipys_at_any_density(device, k):
    points = uneven()
    queries = points[::7] * np.float32(1.01)
    indices, squares, counts = Index(points, device=device).nearest(queries, k)
    distances, _ = KDTree(points).query(queries, range(1, k + 1))
    np.testing.assert_allclose(squares, distances**2, rtol=1e-6)
    np.testing.assert_allclose(np.take_along_axis(cdist(queries, points), indices, 1), distances, rtol=1e-6)
    assert (counts == k).all() and all(len(set(row)) == k for row in indices)


def test_the_lower_index_wins_among_ties_and_thousands_of_duplicates(device):
    points = np.concatenate(
        [np.random.default_rng(0).integers(0, 8, (500, 3)), np.ones((3000, 3))], dtype="f4"
    )
    found = Index(points, device=device).nearest(points[:600], 20)
    assert (found.indices == cdist(points[:600], points).argsort(1, kind="stable")[:, :20]).all()


def test_radius_and_hybrid_searches_leave_out_the_rim(device):
    points = np.random.default_rng(1).integers(0, 12, (800, 3)).astype("float32")
    index, squares = Index(points, device=device), cdist(points, points, "sqeuclidean")
    wanted = [row.argsort(kind="stable")[: (row < 4).sum()].tolist() for row in squares]
    lists = index.within(None, 2)
    assert [part.tolist() for part in np.split(lists.indices, lists.starts[1:-1])] == wanted
    assert index.count_within(points, 2).tolist() == [len(row) for row in wanted]
    assert index.nearest(None, 12, 2).indices.tolist() == [(row + [-1] * 12)[:12] for row in wanted]


def test_survey_coordinates_have_the_neighbours_of_the_origin(device):
    points = hills(2000).astype("float64")
    found = Index(points + SURVEY, device=device).nearest(points[:200] + SURVEY + 0.001, 5)
    distances, indices = KDTree(points).query(points[:200] + 0.001, 5)
    assert (found.indices == indices).all()
    np.testing.assert_allclose(np.sqrt(found.squared_distances), distances, atol=1e-6)


def test_too_few_points_nan_and_none_give_padded_rows(device):
    points = np.array([[0, 0, 0], [np.nan, 0, 0], [1, 0, 0], [0, np.inf, 0]], "float32")
    indices, squares, counts = Index(points, device=device).nearest(None, 3)
    assert indices.tolist() == [[0, 2, -1], [-1] * 3, [2, 0, -1], [-1] * 3]
    assert squares[0].tolist() == [0, 1, np.inf] and counts.tolist() == [2, 0, 2, 0]
    assert Index(points, device=device).nearest([], 3).indices.shape == (0, 3)
    empty = Index(PointCloud([], device=device))
    assert empty.nearest(points, 2).indices.tolist() == [[-1, -1]] * 4
    assert empty.within(points, 1).starts.tolist() == [0] * 5


def test_feature_space_equals_brute_force(device):
    source, target = np.random.default_rng(2).integers(0, 9, (2, 300, 33))
    squares = cdist(source, target, "sqeuclidean")
    found = Features(target, device=device).nearest(source, 3)
    assert (found.indices == squares.argsort(1, kind="stable")[:, :3]).all()
    mutual = [[row, at] for row, at in enumerate(squares.argmin(1)) if squares[:, at].argmin() == row]
    assert match_features(Features(source, device=device), target, mutual=True).tolist() == mutual
