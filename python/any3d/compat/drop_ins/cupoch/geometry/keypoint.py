"""Keypoints."""

from __future__ import annotations

from any3d._home import check_type
from any3d._native import Cloud, Index

from ..utility import BoolVector
from ._cloud import PointCloud


def compute_iss_keypoints(
    input: PointCloud,
    salient_radius: float = 0.0,
    non_max_radius: float = 0.0,
    gamma_21: float = 0.975,
    gamma_32: float = 0.975,
    min_neighbors: int = 5,
    max_neighbots: int = 100,
) -> tuple[PointCloud, BoolVector]:
    """The keypoints and their mask. If a radius is zero, both follow from the points' spacing.

    `max_neighbots` is spelled as cupoch spells it.
    """
    check_type("input", input, PointCloud)
    radii = (salient_radius, non_max_radius) if salient_radius and non_max_radius else (None, None)
    kept = Index(Cloud(input._points)).iss_keypoints(
        radii, (gamma_21, gamma_32), min_neighbors, max_neighbots
    )
    return input._selected(kept), BoolVector._of(kept.mask())
