//! Odometry, and tracking against a volume.

use std::mem::swap;
use std::sync::{Arc, Mutex};

use any3d::cloud::Transform;
use any3d::fusion::TsdfVolume;
use any3d::tracking::{self, KinectFusion, Odometry, Prior, Term, Weights};
use pyo3::prelude::*;

use super::{Camera, Frame, Smoothing, Tsdf, bilateral, intrinsics};
use crate::error::Result;
use crate::geometry::{Matrix, choose, count, locked, work};

/// The attributes of `any3d.tracking.Odometry`.
#[derive(FromPyObject)]
struct Options {
    term: String,
    color_share: f64,
    iterations: Vec<i64>,
    tolerance: f64,
    max_depth_difference: f64,
    depth_range: [f64; 2],
    noisy_depth: f64,
    smoothing: Option<Smoothing>,
    nu: Option<f64>,
    initial_variance: f64,
    prior_twist: [f64; 6],
    prior_weights: [f64; 6],
    min_overlap: f64,
    min_agreement: f64,
}

impl Options {
    fn odometry(&self) -> Result<Odometry> {
        let terms =
            [("depth", Term::Depth), ("color", Term::Color), ("hybrid", Term::Hybrid(self.color_share))];
        let mut made = Odometry::new(choose("term", &self.term, &terms)?);
        made.iterations =
            self.iterations.iter().map(|&steps| count("iterations", steps)).collect::<Result<_>>()?;
        made.tolerance = self.tolerance;
        made.max_depth_difference = self.max_depth_difference;
        made.depth_range = self.depth_range;
        made.noisy_depth = self.noisy_depth;
        made.smoothing = self.smoothing.map(bilateral).transpose()?;
        made.weights = self.nu.map(|nu| Weights { nu, initial_variance: self.initial_variance });
        made.prior = Prior { twist: self.prior_twist, weights: self.prior_weights };
        made.min_overlap = self.min_overlap;
        made.min_agreement = self.min_agreement;
        Ok(made)
    }
}

/// A motion, and how well it fits.
#[pyclass(frozen, get_all, module = "any3d._native")]
pub struct Alignment {
    status: String,
    transform: Matrix,
    twist: [f64; 6],
    information: [[f64; 6]; 6],
    overlap: f64,
    agreement: f64,
    rmse: f64,
    constraint: f64,
    iterations: usize,
}

impl From<tracking::Alignment> for Alignment {
    fn from(found: tracking::Alignment) -> Self {
        Self {
            status: found.status.to_string(),
            transform: found.transform.matrix(),
            twist: found.twist,
            information: found.information,
            overlap: found.overlap,
            agreement: found.agreement,
            rmse: found.rmse,
            constraint: found.constraint,
            iterations: found.iterations,
        }
    }
}

#[pymethods]
impl Alignment {
    #[new]
    fn new(
        py: Python<'_>,
        source: &Frame,
        target: &Frame,
        camera: Camera,
        initial: Matrix,
        options: Options,
    ) -> Result<Self> {
        let (camera, initial) = (intrinsics(camera)?, Transform::from_matrix(initial)?);
        work(py, || Ok(options.odometry()?.align(&source.0, &target.0, &camera, &initial)?.into()))
    }
}

/// A camera in a volume. Python keeps the volume too, so the tracker owns one voxel and trades it during each call.
#[pyclass(frozen, module = "any3d._native")]
pub struct Tracker {
    camera: Mutex<KinectFusion>,
    volume: Arc<Mutex<TsdfVolume>>,
}

#[pymethods]
impl Tracker {
    #[new]
    fn new(py: Python<'_>, volume: &Tsdf, camera: Camera, options: Options) -> Result<Self> {
        work(py, || {
            let model = locked(&volume.0);
            let stand_in = TsdfVolume::uniform(model.device(), *model.settings(), [1; 3])?;
            let camera = KinectFusion::new(stand_in, &intrinsics(camera)?, options.odometry()?)?;
            Ok(Self { camera: camera.into(), volume: volume.0.clone() })
        })
    }

    #[getter]
    fn pose(&self, py: Python<'_>) -> Matrix {
        py.detach(|| locked(&self.camera).pose().matrix())
    }

    fn set_pose(&self, py: Python<'_>, pose: Matrix) -> Result<()> {
        work(py, || Ok(locked(&self.camera).set_pose(&Transform::from_matrix(pose)?)?))
    }

    fn track(&self, py: Python<'_>, frame: &Frame, fuses: bool) -> Result<Alignment> {
        work(py, || {
            let (mut camera, mut volume) = (locked(&self.camera), locked(&self.volume));
            swap(camera.volume_mut(), &mut *volume);
            let found = if fuses { camera.add(&frame.0) } else { camera.locate(&frame.0) };
            swap(camera.volume_mut(), &mut *volume);
            Ok(found?.into())
        })
    }
}
