//! Lens models. Each moves the point at which a ray meets the plane z = 1.

/// How a lens bends rays. Below, r is a ray's distance from the axis at z = 1, and θ is atan r.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Lens {
    /// No distortion.
    Pinhole,
    /// OpenCV's model, in which the radial factor is a ratio of two cubics in r².
    Distorted {
        /// k1 to k3 of the numerator, and k4 to k6 of the denominator.
        radial: [f64; 6],
        /// p1 and p2.
        tangential: [f64; 2],
        /// s1 to s4.
        prism: [f64; 4],
    },
    /// OpenCV's fisheye (Kannala and Brandt): θ times a polynomial in θ².
    Fisheye {
        /// k1 to k4.
        radial: [f64; 4],
    },
    /// Brown's model with a radial term in r⁸, as nerfstudio has it.
    Polynomial {
        /// k1 to k4.
        radial: [f64; 4],
        /// p1 and p2.
        tangential: [f64; 2],
    },
    /// COLMAP's `THIN_PRISM_FISHEYE`: all three kinds of terms are taken of θ.
    ThinPrismFisheye {
        /// k1 to k4.
        radial: [f64; 4],
        /// p1 and p2.
        tangential: [f64; 2],
        /// sx1 and sy1.
        prism: [f64; 2],
    },
    /// COLMAP's `RAD_TAN_THIN_PRISM_FISHEYE`: the other terms are taken after the radial ones.
    Fisheye624 {
        /// k0 to k5.
        radial: [f64; 6],
        /// p0 and p1, which are OpenCV's p2 and p1.
        tangential: [f64; 2],
        /// s0 to s3.
        prism: [f64; 4],
    },
    /// The field-of-view model of Devernay and Faugeras.
    FieldOfView {
        /// The model's angle, in radians.
        omega: f64,
    },
    /// Fitzgibbon's division model.
    Division {
        /// A point at distance d from the axis belongs to the ray with r = d / (1 + k d²).
        k: f64,
    },
    /// The enhanced unified model (EUCM) of Khomutenko and others.
    EnhancedUnified {
        /// From 0, a pinhole, to 1.
        alpha: f64,
        /// The shape of the ellipsoid; 1 is a sphere.
        beta: f64,
    },
}

/// Below this, ratios such as θ / r are 1 to within rounding.
const TINY: f64 = 1e-8;

impl Lens {
    /// OpenCV's model without a prism, or a pinhole if it does nothing.
    pub(super) fn opencv(radial: [f64; 6], tangential: [f64; 2]) -> Self {
        if radial == [0.0; 6] && tangential == [0.0; 2] {
            return Self::Pinhole;
        }
        Self::Distorted { radial, tangential, prism: [0.0; 4] }
    }

    #[inline]
    pub(super) fn distort(&self, ray: [f64; 2]) -> [f64; 2] {
        let r2 = squared(ray);
        match *self {
            Self::Pinhole => ray,
            Self::Distorted { radial, tangential, prism } => {
                let factor = series(&radial[..3], r2) / series(&radial[3..], r2);
                brown(ray, factor, tangential, prism)
            }
            Self::Fisheye { radial } => fisheye(ray, &radial),
            Self::Polynomial { radial, tangential } => brown(ray, series(&radial, r2), tangential, [0.0; 4]),
            Self::ThinPrismFisheye { radial, tangential, prism: [sx, sy] } => {
                let angles = fisheye(ray, &[]);
                brown(angles, series(&radial, squared(angles)), tangential, [sx, 0.0, sy, 0.0])
            }
            Self::Fisheye624 { radial, tangential: [p0, p1], prism } => {
                brown(fisheye(ray, &radial), 1.0, [p1, p0], prism)
            }
            Self::FieldOfView { omega } if omega.abs() < TINY => ray,
            Self::FieldOfView { omega } => {
                let r = r2.sqrt().max(TINY);
                scaled(ray, (2.0 * r * (omega / 2.0).tan()).atan() / (r * omega))
            }
            Self::Division { k } => scaled(ray, 2.0 / (1.0 + (1.0 - 4.0 * k * r2).sqrt())),
            Self::EnhancedUnified { alpha, beta } => {
                scaled(ray, 1.0 / (alpha * (beta * r2 + 1.0).sqrt() + 1.0 - alpha))
            }
        }
    }
}

fn squared([x, y]: [f64; 2]) -> f64 {
    x * x + y * y
}

fn scaled(point: [f64; 2], factor: f64) -> [f64; 2] {
    point.map(|value| value * factor)
}

/// 1 + k1 t + k2 t² + ...
fn series(coefficients: &[f64], t: f64) -> f64 {
    1.0 + coefficients.iter().rev().fold(0.0, |sum, k| (sum + k) * t)
}

fn fisheye(ray: [f64; 2], radial: &[f64]) -> [f64; 2] {
    let r = squared(ray).sqrt().max(TINY);
    let theta = r.atan();
    scaled(ray, theta * series(radial, theta * theta) / r)
}

/// Scales a point by `factor`, and adds its tangential and prism terms.
fn brown([x, y]: [f64; 2], factor: f64, [p1, p2]: [f64; 2], [s1, s2, s3, s4]: [f64; 4]) -> [f64; 2] {
    let r2 = squared([x, y]);
    [
        x * factor + 2.0 * p1 * x * y + p2 * (r2 + 2.0 * x * x) + (s1 + s2 * r2) * r2,
        y * factor + 2.0 * p2 * x * y + p1 * (r2 + 2.0 * y * y) + (s3 + s4 * r2) * r2,
    ]
}
