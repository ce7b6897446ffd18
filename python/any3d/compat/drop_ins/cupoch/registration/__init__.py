"""Registration of point clouds."""

from ._features import (
    FeatureFPFH,
    FeatureSHOT,
    Vector33fVector,
    Vector352fVector,
    compute_fpfh_feature,
    compute_shot_feature,
)
from ._global import (
    FastGlobalRegistrationOption,
    FilterRegOption,
    registration_fast_based_on_feature_matching,
    registration_filterreg,
)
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
from ._results import FilterRegResult, RegistrationResult

Unspecified, PointToPoint, PointToPlane, SymmetricMethod, ColoredICP, GeneralizedICP = (
    TransformationEstimationType
)

__all__ = [
    "ColoredICP",
    "FastGlobalRegistrationOption",
    "FeatureFPFH",
    "FeatureSHOT",
    "FilterRegOption",
    "FilterRegResult",
    "GeneralizedICP",
    "ICPConvergenceCriteria",
    "PointToPlane",
    "PointToPoint",
    "RegistrationResult",
    "SymmetricMethod",
    "TransformationEstimation",
    "TransformationEstimationForGeneralizedICP",
    "TransformationEstimationPointToPlane",
    "TransformationEstimationPointToPoint",
    "TransformationEstimationSymmetricMethod",
    "TransformationEstimationType",
    "Unspecified",
    "Vector33fVector",
    "Vector352fVector",
    "compute_fpfh_feature",
    "compute_shot_feature",
    "registration_colored_icp",
    "registration_fast_based_on_feature_matching",
    "registration_filterreg",
    "registration_generalized_icp",
    "registration_icp",
]
