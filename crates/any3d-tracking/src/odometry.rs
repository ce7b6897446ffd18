//! The options of odometry.

use any3d_cloud::{Transform, check};
use any3d_image::{Bilateral, Intrinsics, Rgbd};
use any3d_runtime::{Error, Result};

use crate::pyramid::Pyramid;
use crate::{Alignment, rounds};

const MAX_LEVELS: usize = 16;
const MAX_ITERATIONS: usize = 1000;

/// What a pair's error is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Term {
    /// The distance to the target's surface along its normal (Newcombe et al., 2011).
    Depth,
    /// The difference in intensity (Steinbrücker, Sturm and Cremers, 2011).
    Color,
    /// Both, with this share of the intensity, from 0 to 1 (Park, Zhou and Koltun, 2017).
    Hybrid(f64),
}

impl Term {
    /// With the share that Open3D and cupoch use.
    pub const HYBRID: Self = Self::Hybrid(0.032);

    pub(crate) fn color_share(self) -> f64 {
        match self {
            Self::Depth => 0.0,
            Self::Color => 1.0,
            Self::Hybrid(share) => share,
        }
    }
}

/// Weights that take the errors to follow a t-distribution, whose scale each round estimates anew (Kerl, Sturm and
/// Cremers, 2013). Large errors then count less.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    /// The degrees of freedom. By default 5.
    pub nu: f64,
    /// The square of the scale in the first round. By default 1.
    pub initial_variance: f64,
}

impl Default for Weights {
    fn default() -> Self {
        Self { nu: 5.0, initial_variance: 1.0 }
    }
}

/// A belief about the motion, such as that it is the last frame's. By default it has no weight.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prior {
    /// See [`Alignment::twist`].
    pub twist: [f64; 6],
    /// The weight of each part's squared difference from it, where each pair's squared error has about 1.
    pub weights: [f64; 6],
}

/// Finds the motion between two RGB-D frames of one camera, from coarse to fine.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Odometry {
    /// By default [`Term::HYBRID`].
    pub term: Term,
    /// The most steps on each level, from the coarsest to the whole image. By default 20, 10 and 5.
    pub iterations: Vec<usize>,
    /// A level ends with a step that moves the image by less than so many of its pixels. By default 0.01.
    pub tolerance: f64,
    /// A pair's depths differ by at most this, or somewhat more on a coarse level. By default 0.03.
    pub max_depth_difference: f64,
    /// The least and the greatest depth that counts. By default 0 and 4.
    pub depth_range: [f64; 2],
    /// A sensor's noise grows as the square of the depth, so distances count half at this depth and ever less beyond.
    /// By default 1. With infinity all count alike.
    pub noisy_depth: f64,
    /// A filter for the depths that are aligned. By default it has a radius of 2 and sigmas of 0.04 and 2 pixels.
    pub smoothing: Option<Bilateral>,
    /// By default none, for plain least squares.
    pub weights: Option<Weights>,
    /// A belief about the motion.
    pub prior: Prior,
    /// With a lower [overlap](Alignment::overlap), tracking is lost. By default 0.3.
    pub min_overlap: f64,
    /// So it is with a lower [agreement](Alignment::agreement). By default 0.7.
    pub min_agreement: f64,
}

impl Default for Odometry {
    fn default() -> Self {
        Self {
            term: Term::HYBRID,
            iterations: vec![20, 10, 5],
            tolerance: 0.01,
            max_depth_difference: 0.03,
            depth_range: [0.0, 4.0],
            noisy_depth: 1.0,
            smoothing: Some(Bilateral { radius: 2, sigma_value: 0.04, sigma_space: 2.0 }),
            weights: None,
            prior: Prior::default(),
            min_overlap: 0.3,
            min_agreement: 0.7,
        }
    }
}

fn require(holds: bool, name: &'static str, rule: &str, value: impl std::fmt::Debug) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::argument(name, format!("must {rule}, not {value:?}"))) }
}

/// Fails unless the map is a rotation and a shift, as far as three printed digits can be.
pub(crate) fn check_rigid(name: &'static str, pose: &Transform) -> Result<()> {
    let rows = pose.linear();
    let dot = |p: usize, q: usize| (0..3).map(|at| rows[p][at] * rows[q][at]).sum::<f64>();
    let is_orthogonal = (0..9).all(|at| (dot(at / 3, at % 3) - f64::from(at % 4 == 0)).abs() < 0.01);
    check::finite(name, &pose.translation())?;
    require(is_orthogonal && pose.determinant() > 0.0, name, "be a rotation and a shift", pose.matrix())
}

impl Odometry {
    /// The default options with this error.
    pub fn new(term: Term) -> Self {
        Self { term, ..Self::default() }
    }

    /// The options that suit [`KinectFusion`](crate::KinectFusion): depth alone, with robust weights, on four levels.
    pub fn for_model() -> Self {
        Self {
            iterations: vec![10, 10, 6, 4],
            max_depth_difference: 0.1,
            weights: Some(Weights::default()),
            ..Self::new(Term::Depth)
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { iterations, tolerance, depth_range: [near, far], prior, .. } = self;
        let is_sound = (1..=MAX_LEVELS).contains(&iterations.len())
            && iterations.iter().all(|&count| count <= MAX_ITERATIONS);
        require(is_sound, "iterations", "name 1 to 16 levels of at most 1000 steps", iterations)?;
        require(*tolerance >= 0.0, "tolerance", "be zero or more", tolerance)?;
        check::positive("max_depth_difference", self.max_depth_difference)?;
        require(self.noisy_depth > 0.0, "noisy_depth", "be positive", self.noisy_depth)?;
        require(near < far && *far > 0.0, "depth_range", "rise to above zero", self.depth_range)?;
        let shares = [
            ("term", self.term.color_share()),
            ("min_overlap", self.min_overlap),
            ("min_agreement", self.min_agreement),
        ];
        for (name, share) in shares {
            require((0.0..=1.0).contains(&share), name, "be a share from 0 to 1", share)?;
        }
        if let Some(Weights { nu, initial_variance }) = self.weights {
            check::positive("nu", nu).and(check::positive("initial_variance", initial_variance))?;
        }
        check::finite("prior", &[prior.twist, prior.weights].concat())?;
        require(
            prior.weights.iter().all(|&weight| weight >= 0.0),
            "prior",
            "have weights of zero or more",
            prior.weights,
        )
    }

    /// Finds the pose that takes points from the source's camera to the target's, starting from `initial`. It waits
    /// for the device only at the end.
    pub fn align(
        &self,
        source: &Rgbd,
        target: &Rgbd,
        intrinsics: &Intrinsics,
        initial: &Transform,
    ) -> Result<Alignment> {
        self.check().and(check_rigid("initial", initial))?;
        target.depth().check_matches("target", source.depth())?;
        let source = Pyramid::of_frame("source", source, intrinsics, self)?;
        let target = Pyramid::of_frame("target", target, intrinsics, self)?;
        rounds::align(self, &source, &target, initial, self.max_depth_difference)
    }
}
