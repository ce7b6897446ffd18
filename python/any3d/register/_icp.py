"""Iterative closest points."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from any3d import _native
from any3d._home import matrix
from any3d._icp import IcpOptions
from any3d.cloud import Index, PointCloud
from any3d.register._result import Loss, Method, Registration, clouds, result


class Scale(NamedTuple):
    """One stage of `icp`."""

    voxel_size: float | None
    """Both clouds are down-sampled to this, if there is one."""
    max_distance: float
    max_iterations: int = 30


def icp(
    source: PointCloud | Any,
    target: PointCloud | Index | Any,
    max_distance: float | None = None,
    *,
    method: Method = "point_to_point",
    initial: Any = None,
    loss: Loss = "l2",
    loss_scale: float | None = None,
    max_iterations: int = 30,
    fitness_change: float = 1e-6,
    rmse_change: float = 1e-6,
    scales: Sequence[Scale | tuple[Any, ...]] | None = None,
    epsilon: float = 1e-3,
    lambda_geometric: float = 0.968,
) -> Registration:
    """Refines a pose that is nearly right. Normals that the method needs and a cloud lacks are estimated.

    Args:
        source: The points to move.
        target: The points to move them onto, or their `Index`, which many sources can share.
        max_distance: A pair is nearer than this.
        method: The error of a pair.
        initial: The 4 x 4 pose to start from, by default the identity.
        loss: How much large residuals count.
        loss_scale: The residual that begins to count as large, for all losses but "l2" and "l1".
        max_iterations: The most steps.
        fitness_change: It stops when a step changes the fitness by less than this,
        rmse_change: and the RMSE by less than this.
        scales: Stages to run in turn, in place of `max_distance` and `max_iterations`.
        epsilon: For "generalized", a point's variance along its normal, where it is 1 across.
        lambda_geometric: For "colored", the share of geometry in the error.
    """
    if (max_distance is None) == (scales is None):
        raise ValueError("give either `max_distance` or `scales`")
    index = target._native if isinstance(target, Index) else None
    source, target = clouds(source, target.cloud if isinstance(target, Index) else target)
    limits = max_iterations, fitness_change, rmse_change
    options = IcpOptions(
        max_distance or 0,
        matrix("initial", initial),
        method,
        *limits,
        epsilon,
        lambda_geometric,
        loss,
        loss_scale,
    )
    if scales is not None:
        stages = [Scale(*scale) for scale in scales]
        return result(
            _native.Registration.icp_at_scales(source._native, target._native, options, stages), source
        )
    return result(_native.Registration.icp(source._native, index or target._index(), options), source)


def evaluate(
    source: PointCloud | Any, target: PointCloud | Index | Any, max_distance: float, transform: Any = None
) -> Registration:
    """How well a pose fits, with no step taken."""
    return icp(source, target, max_distance, initial=matrix("transform", transform), max_iterations=0)


def kabsch(source: PointCloud | Any, target: PointCloud | Any) -> Registration:
    """The rigid motion that takes each point of the source nearest to the target's point with its index."""
    source, target = clouds(source, target)
    return result(_native.Registration.kabsch(source._native, target._native), source)
