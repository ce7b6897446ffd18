"""Registration of point clouds."""

from ._icp import (
    ICPConvergenceCriteria,
    TransformationEstimation,
    TransformationEstimationForGeneralizedICP,
    TransformationEstimationPointToPlane,
    TransformationEstimationPointToPoint,
    TransformationEstimationSymmetricMethod,
    TransformationEstimationType,
    registration_colored_icp,
    registration_generalized_icp,
    registration_icp,
)
from ._results import RegistrationResult

__all__ = [
    "ICPConvergenceCriteria",
    "RegistrationResult",
    "TransformationEstimation",
    "TransformationEstimationForGeneralizedICP",
    "TransformationEstimationPointToPlane",
    "TransformationEstimationPointToPoint",
    "TransformationEstimationSymmetricMethod",
    "TransformationEstimationType",
    "registration_colored_icp",
    "registration_generalized_icp",
    "registration_icp",
]
