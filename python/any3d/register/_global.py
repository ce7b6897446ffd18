"""The registrations that start from far off."""

from __future__ import annotations

from typing import Any

from any3d import _native
from any3d._home import Home, checked_seed, matrix
from any3d.cloud import PointCloud
from any3d.register._features import as_features
from any3d.register._result import Loss, Method, Registration, clouds, result


def _matches(features: tuple[Any, Any] | None, pairs: Any, home: Home) -> Any:
    if pairs is not None and features is None:
        return home.indices("pairs", pairs, 2)
    if pairs is None and isinstance(features, tuple | list) and len(features) == 2:
        return as_features("features", features[0], home), as_features("features", features[1], home)
    raise ValueError("give either `features`, as the source's and the target's, or `pairs`")


def align(
    source: PointCloud | Any,
    target: PointCloud | Any,
    *,
    method: Method = "generalized",
    initial: Any = None,
    global_search: bool = True,
    voxel_size: float | None = None,
    max_distance: float | None = None,
    loss: Loss | None = None,
    loss_scale: float | None = None,
    max_iterations: int = 50,
    seed: int = 0,
) -> Registration:
    """Finds the pose in any unit and from any start, as `any3d register` does.

    It refines the initial pose and some that it finds from features, and refines the best of them with ICP at
    finer levels. What is not set follows from the clouds.

    Args:
        source: The points to move.
        target: The points to move them onto.
        method: The error of ICP.
        initial: The 4 x 4 pose to try first, in place of the identity.
        global_search: Whether it also looks for poses from features.
        voxel_size: The voxel of the finest level.
        max_distance: How near a pair is at the finest level, and in the result.
        loss: The loss at the finest level.
        loss_scale: The residual that begins to count as large for that.
        max_iterations: The most steps at each level.
        seed: Decides the search's draws.
    """
    if loss is None and loss_scale is not None:
        raise ValueError("`loss_scale` means nothing without `loss`")
    source, target = clouds(source, target)
    options = dict(
        method=method,
        initial=matrix("initial", initial),
        global_search=global_search,
        voxel_size=voxel_size,
        max_distance=max_distance,
        loss=loss,
        loss_scale=loss_scale,
        max_iterations=max_iterations,
        seed=checked_seed(seed),
    )
    return result(_native.register_automatically(source._native, target._native, options), source)


def ransac(
    source: PointCloud | Any,
    target: PointCloud | Any,
    max_distance: float,
    *,
    features: tuple[Any, Any] | None = None,
    pairs: Any = None,
    mutual: bool = True,
    edge_similarity: float = 0.9,
    max_iterations: int = 100_000,
    confidence: float = 0.999,
    seed: int = 0,
) -> Registration:
    """Random sample consensus on matches, most of which may be wrong.

    Args:
        source: The points to move.
        target: The points to move them onto.
        max_distance: An inlier is nearer than this.
        features: The source's and the target's, whose nearest rows are the matches.
        pairs: Or else the matches themselves: (M, 2) indices into the source and the target.
        mutual: Whether features must be each other's nearest, unless that leaves too few.
        edge_similarity: The least ratio of a trial's edge and its match.
        max_iterations: The most trials.
        confidence: It stops once a trial of three inliers has been drawn with this chance.
        seed: Decides the trials.
    """
    source, target = clouds(source, target)
    options = dict(
        max_distance=max_distance,
        mutual=mutual,
        edge_similarity=edge_similarity,
        max_iterations=max_iterations,
        confidence=confidence,
        seed=checked_seed(seed),
    )
    matches = _matches(features, pairs, source._home)
    return result(_native.register_ransac(source._native, target._native, matches, options), source)


def fast_global(
    source: PointCloud | Any,
    target: PointCloud | Any,
    max_distance: float = 0.025,
    *,
    features: tuple[Any, Any] | None = None,
    pairs: Any = None,
    absolute_scale: bool = False,
    division_factor: float = 1.4,
    iterations: int = 64,
    tuple_test: bool = True,
    tuple_scale: float = 0.95,
    max_tuples: int = 1000,
    seed: int = 0,
) -> Registration:
    """Fast global registration: fits matches with a loss that narrows step by step.

    Args:
        source: The points to move.
        target: The points to move them onto.
        max_distance: The scale at which the loss stops narrowing, as a share of the clouds' size.
        features: The source's and the target's. Rows that are each other's nearest are the matches.
        pairs: Or else the matches themselves: (M, 2) indices into the source and the target.
        absolute_scale: Whether `max_distance` is a length instead.
        division_factor: What the loss's squared scale is divided by every four steps.
        iterations: The number of steps.
        tuple_test: Whether only matches that make congruent triangles count.
        tuple_scale: The least ratio of such a triangle's edge and its match.
        max_tuples: The most triangles to keep.
        seed: Decides the triangles.
    """
    source, target = clouds(source, target)
    options = dict(
        max_distance=max_distance,
        absolute_scale=absolute_scale,
        division_factor=division_factor,
        iterations=iterations,
        tuple_test=tuple_test,
        tuple_scale=tuple_scale,
        max_tuples=max_tuples,
        seed=checked_seed(seed),
    )
    matches = _matches(features, pairs, source._home)
    return result(_native.register_fast(source._native, target._native, matches, options), source)


def filterreg(
    source: PointCloud | Any,
    target: PointCloud | Any,
    sigma: float = 0.1,
    *,
    initial: Any = None,
    min_sigma: float = 1e-4,
    max_iterations: int = 20,
    tolerance: float = 1e-6,
) -> Registration:
    """FilterReg: moves the source to where a Gaussian at each target point makes it most likely.

    Args:
        source: The points to move.
        target: The points to move them onto.
        sigma: The Gaussians' first standard deviation. They reach three times as far.
        initial: The 4 x 4 pose to start from, by default the identity.
        min_sigma: The least that the deviation falls to.
        max_iterations: The most steps.
        tolerance: It stops when a step changes the fit by less than this share.
    """
    source, target = clouds(source, target)
    options = dict(
        sigma=sigma,
        initial=matrix("initial", initial),
        min_sigma=min_sigma,
        max_iterations=max_iterations,
        tolerance=tolerance,
    )
    return result(_native.register_filterreg(source._native, target._native, options)[0], source)
