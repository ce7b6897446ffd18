//! The errors that ICP can minimise, and the losses that make it robust.

use any3d_cloud::check;
use any3d_register_kernels::loss::{Shape, Weighting};
use any3d_register_kernels::terms;
use any3d_runtime::{Error, Result};

/// The error of a pair of points.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Method {
    /// Their distance.
    #[default]
    PointToPoint,
    /// Their distance along the target's normal.
    PointToPlane,
    /// Their distance along the mean of both normals.
    Symmetric,
    /// The distance between two Gaussian discs.
    Generalized {
        /// A disc's variance along its normal, where it is 1 across.
        epsilon: f64,
    },
    /// Point to plane, and the difference in intensity.
    Colored {
        /// The share of geometry, from 0 to 1.
        lambda_geometric: f64,
    },
}

impl Method {
    /// Generalised ICP as usual.
    pub const GENERALIZED: Self = Self::Generalized { epsilon: 1e-3 };
    /// Coloured ICP as usual.
    pub const COLORED: Self = Self::Colored { lambda_geometric: 0.968 };

    pub(crate) fn error(self) -> Result<(terms::Error, f32)> {
        let share = |name, value: f64| match (0.0..=1.0).contains(&value) {
            true => Ok(value as f32),
            false => Err(Error::argument(name, format!("must be from 0 to 1, not {value}"))),
        };
        Ok(match self {
            Self::PointToPoint => (terms::Error::Point, 0.0),
            Self::PointToPlane => (terms::Error::Plane, 0.0),
            Self::Symmetric => (terms::Error::Symmetric, 0.0),
            Self::Generalized { epsilon } => {
                (terms::Error::Generalized, share("epsilon", check::positive("epsilon", epsilon)?)?)
            }
            Self::Colored { lambda_geometric } => {
                (terms::Error::Colored, share("lambda_geometric", lambda_geometric)?)
            }
        })
    }
}

/// How much large residuals count. The number is the residual, as a length, that begins to count as large.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Loss {
    /// Least squares.
    #[default]
    L2,
    /// Least absolute values.
    L1,
    /// Squares up to the scale, and absolute values beyond.
    Huber(f64),
    /// The weight is `1 / (1 + (r / scale)²)`.
    Cauchy(f64),
    /// The weight is the square of Cauchy's.
    GemanMcClure(f64),
    /// The weight is `(1 - (r / scale)²)²`, and zero beyond the scale.
    Tukey(f64),
}

impl Loss {
    /// `length` is about the largest residual.
    pub(crate) fn weighting(self, length: f64) -> Result<Weighting> {
        let (shape, scale) = match self {
            Self::L2 => (Shape::L2, 1.0),
            Self::L1 => (Shape::L1, length.max(f32::MIN_POSITIVE.into())),
            Self::Huber(scale) => (Shape::Huber, scale),
            Self::Cauchy(scale) => (Shape::Cauchy, scale),
            Self::GemanMcClure(scale) => (Shape::GemanMcClure, scale),
            Self::Tukey(scale) => (Shape::Tukey, scale),
        };
        let sharpness = check::positive("loss_scale", scale)?.powi(-2);
        Ok(Weighting { shape, sharpness: (sharpness as f32).min(f32::MAX) })
    }
}
