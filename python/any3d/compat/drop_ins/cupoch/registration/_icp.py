"""Iterative closest points. Normals that a method needs and a cloud lacks are estimated."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from math import inf
from typing import Any, ClassVar

import numpy

from any3d._home import check_type, matrix, on_host
from any3d._icp import IcpOptions
from any3d._native import Cloud, Index, Registration

from .._values import Floats, floats
from ..geometry import PointCloud
from ._results import RegistrationResult


@dataclass
class ICPConvergenceCriteria:
    relative_fitness: float = 1e-6
    relative_rmse: float = 1e-6
    max_iteration: int = 30


class TransformationEstimationType(enum.IntEnum):
    Unspecified = 0
    PointToPoint = 1
    PointToPlane = 2
    SymmetricMethod = 3
    ColoredICP = 4
    GeneralizedICP = 5


def native(name: str, cloud: PointCloud) -> Cloud:
    check_type(name, cloud, PointCloud)
    return cloud._native()


def _paired(source: PointCloud, target: PointCloud, corres: Any) -> tuple[Cloud, Cloud]:
    sources, targets = numpy.asarray(corres, numpy.int64).reshape(-1, 2).T
    return source.select_by_index(sources)._native(), target.select_by_index(targets)._native()


class TransformationEstimation:
    """The error that ICP minimises. The iterations stay on the device, so a subclass cannot change it."""

    _type: ClassVar[TransformationEstimationType]
    _method: ClassVar[str]

    def _options(self) -> dict[str, Any]:
        return {"method": self._method}

    def get_transformation_estimation_type(self) -> TransformationEstimationType:
        return self._type

    def compute_rmse(self, source: PointCloud, target: PointCloud, corres: Any) -> float:
        """The root mean squared error of (N, 2) pairs of indices."""
        source_pairs, target_pairs = _paired(source, target, corres)
        if not source_pairs:
            return 0.0
        gaps = on_host(source_pairs.points).astype(float) - on_host(target_pairs.points)
        return float(numpy.sqrt(self._squares(gaps, source_pairs, target_pairs).mean()))

    def compute_transformation(self, source: PointCloud, target: PointCloud, corres: Any) -> Floats:
        """One step of ICP with (N, 2) pairs of indices."""
        options = IcpOptions(inf, matrix("init", None), max_iterations=1, **self._options())
        return floats(Registration.icp_of_pairs(*_paired(source, target, corres), options).transform)

    def _squares(self, gaps: Any, source: Cloud, target: Cloud) -> Any:
        return (gaps**2).sum(axis=1)


def _normals(name: str, cloud: Cloud) -> Any:
    if cloud.normals is None:
        raise ValueError(f"`{name}` has no normals: estimate them first")
    return on_host(cloud.normals)


@dataclass
class TransformationEstimationPointToPoint(TransformationEstimation):
    _type = TransformationEstimationType.PointToPoint
    _method = "point_to_point"


@dataclass
class TransformationEstimationPointToPlane(TransformationEstimation):
    """`det_thresh` is not used: a step is taken in all directions that the pairs constrain."""

    _type = TransformationEstimationType.PointToPlane
    _method = "point_to_plane"
    det_thresh: float = 1e-6

    def _squares(self, gaps: Any, source: Cloud, target: Cloud) -> Any:
        return (gaps * _normals("target", target)).sum(axis=1) ** 2


@dataclass
class TransformationEstimationSymmetricMethod(TransformationEstimation):
    _type = TransformationEstimationType.SymmetricMethod
    _method = "symmetric"
    det_thresh: float = 1e-6

    def _squares(self, gaps: Any, source: Cloud, target: Cloud) -> Any:
        return (gaps * (_normals("source", source) + _normals("target", target))).sum(axis=1) ** 2


@dataclass
class TransformationEstimationForGeneralizedICP(TransformationEstimation):
    _type = TransformationEstimationType.GeneralizedICP
    _method = "generalized"
    epsilon: float = 1e-3

    def _options(self) -> dict[str, Any]:
        return {"method": self._method, "epsilon": self.epsilon}

    def _squares(self, gaps: Any, source: Cloud, target: Cloud) -> Any:
        normals = numpy.stack([_normals("source", source), _normals("target", target)], axis=2)
        spread = 2 * numpy.eye(3) - (1 - self.epsilon) * normals @ normals.transpose(0, 2, 1)
        return (gaps * numpy.linalg.solve(spread, gaps[..., None])[..., 0]).sum(axis=1)


def _align(
    source: PointCloud,
    target: PointCloud,
    max_distance: float,
    init: Any,
    criteria: ICPConvergenceCriteria | None,
    method: dict[str, Any],
) -> RegistrationResult:
    criteria = criteria or ICPConvergenceCriteria()
    check_type("criteria", criteria, ICPConvergenceCriteria)
    options = IcpOptions(
        max_distance,
        matrix("init", init),
        max_iterations=criteria.max_iteration,
        fitness_change=criteria.relative_fitness,
        rmse_change=criteria.relative_rmse,
        **method,
    )
    found = Registration.icp(native("source", source), Index(native("target", target)), options)
    return RegistrationResult._of(found)


def registration_icp(
    source: PointCloud,
    target: PointCloud,
    max_correspondence_distance: float,
    init: Any = None,
    estimation_method: TransformationEstimation | None = None,
    criteria: ICPConvergenceCriteria | None = None,
) -> RegistrationResult:
    method = estimation_method or TransformationEstimationPointToPoint()
    check_type("estimation_method", method, TransformationEstimation)
    if type(method).compute_transformation is not TransformationEstimation.compute_transformation:
        raise TypeError(
            "`estimation_method` cannot have a step of its own: the iterations stay on the device"
        )
    return _align(source, target, max_correspondence_distance, init, criteria, method._options())


def registration_generalized_icp(
    source: PointCloud,
    target: PointCloud,
    max_correspondence_distance: float,
    init: Any = None,
    estimation: TransformationEstimationForGeneralizedICP | None = None,
    criteria: ICPConvergenceCriteria | None = None,
) -> RegistrationResult:
    method = estimation or TransformationEstimationForGeneralizedICP()
    return registration_icp(source, target, max_correspondence_distance, init, method, criteria)


def registration_colored_icp(
    source: PointCloud,
    target: PointCloud,
    max_correspondence_distance: float,
    init: Any = None,
    criteria: ICPConvergenceCriteria | None = None,
    lambda_geometric: float = 0.968,
    det_thresh: float = 1e-6,
) -> RegistrationResult:
    method = {"method": "colored", "lambda_geometric": lambda_geometric}
    return _align(source, target, max_correspondence_distance, init, criteria, method)
