"""The options of ICP, as the native code reads them."""

from __future__ import annotations

from typing import NamedTuple


class IcpOptions(NamedTuple):
    max_distance: float
    initial: list[list[float]]
    method: str = "point_to_point"
    max_iterations: int = 30
    fitness_change: float = 1e-6
    rmse_change: float = 1e-6
    epsilon: float = 1e-3
    lambda_geometric: float = 0.968
    loss: str = "l2"
    loss_scale: float | None = None
