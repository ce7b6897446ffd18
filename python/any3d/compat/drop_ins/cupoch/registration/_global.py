"""Fast global registration and FilterReg."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from any3d._home import check_type, matrix
from any3d._native import Features, register_fast, register_filterreg

from ..geometry import PointCloud
from ._features import Feature
from ._icp import native
from ._results import FilterRegResult, RegistrationResult


@dataclass
class FastGlobalRegistrationOption:
    division_factor: float = 1.4
    use_absolute_scale: bool = False
    decrease_mu: bool = False
    maximum_correspondence_distance: float = 0.025
    iteration_number: int = 64
    tuple_scale: float = 0.95
    maximum_tuple_count: int = 1000


@dataclass
class FilterRegOption:
    sigma_initial: float = 0.1
    sigma_min: float = 1e-4
    relative_likelihood: float = 1e-6
    max_iteration: int = 20


def registration_fast_based_on_feature_matching(
    source: PointCloud,
    target: PointCloud,
    source_feature: Feature,
    target_feature: Feature,
    option: FastGlobalRegistrationOption | None = None,
) -> RegistrationResult:
    check_type("source_feature", source_feature, Feature)
    check_type("target_feature", target_feature, type(source_feature))
    # In cupoch too, leaving the option out differs from making one with no arguments.
    option = option or FastGlobalRegistrationOption(decrease_mu=True)
    options = dict(
        max_distance=option.maximum_correspondence_distance,
        absolute_scale=bool(option.use_absolute_scale),
        division_factor=option.division_factor if option.decrease_mu else 1.0,
        iterations=option.iteration_number,
        tuple_test=True,
        tuple_scale=option.tuple_scale,
        max_tuples=option.maximum_tuple_count,
        seed=0,
    )
    features = Features(source_feature._data), Features(target_feature._data)
    return RegistrationResult._of(
        register_fast(native("source", source), native("target", target), features, options)
    )


def registration_filterreg(
    source: PointCloud, target: PointCloud, init: Any = None, criteria: FilterRegOption | None = None
) -> FilterRegResult:
    criteria, result = criteria or FilterRegOption(), FilterRegResult()
    options = dict(
        sigma=criteria.sigma_initial,
        min_sigma=criteria.sigma_min,
        initial=matrix("init", init),
        max_iterations=criteria.max_iteration,
        tolerance=criteria.relative_likelihood,
    )
    found, result.likelihood = register_filterreg(native("source", source), native("target", target), options)
    result.transformation = found.transform
    return result
