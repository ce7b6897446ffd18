//! Short checks of a device against the CPU, which between them launch every kernel.
//!
//! ```
//! let device = any3d::Device::open_default()?;
//! for check in any3d::selftest::CHECKS {
//!     check.run(&device)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod cloud;
mod features;
mod fusion;
mod global;
mod image;
mod mesh;
mod primitives;
mod ray;
mod render;
mod robot;
mod splat;
mod stereo;
mod surface;
mod tracking;
mod train;
mod trainer;
mod view;
mod voxel;

use answer::Answer;

use crate::Device;
use crate::runtime::{Error, Result};

/// Every check.
pub const CHECKS: &[Check] = &[
    Check { name: "copies and fills", work: primitives::copies },
    Check { name: "scans", work: primitives::scans },
    Check { name: "reductions", work: primitives::reductions },
    Check { name: "compaction", work: primitives::compaction },
    Check { name: "sorting", work: primitives::sorts },
    Check { name: "marching cubes", work: surface::meshes },
    Check { name: "marching cubes, each value type", work: surface::meshes_of_each_type },
    Check { name: "marching cubes, gradients", work: surface::mesh_gradients },
    Check { name: "grid sampling", work: surface::samples },
    Check { name: "grid sampling, gradients", work: surface::sample_gradients },
    Check { name: "triangle meshes", work: mesh::meshes },
    Check { name: "line sets", work: mesh::line_sets },
    Check { name: "voxel grids, occupancy and distances", work: voxel::grids },
    Check { name: "collisions", work: voxel::collisions },
    Check { name: "stereo matching", work: stereo::disparities },
    Check { name: "graphs and shortest paths", work: robot::paths },
    Check { name: "ray queries", work: ray::queries },
    Check { name: "path tracing, surfaces", work: render::surfaces },
    Check { name: "path tracing, fields", work: render::fields },
    Check { name: "path tracing, parts", work: render::parts },
    Check { name: "viewing, opaque things and volumes", work: view::solids },
    Check { name: "viewing, splats among other things", work: view::splats },
    Check { name: "3D Gaussian splatting", work: splat::ellipses },
    Check { name: "2D Gaussian splatting", work: splat::surfels },
    Check { name: "unscented splatting", work: splat::ellipsoids },
    Check { name: "lists of splats in tiles", work: splat::tile_lists },
    Check { name: "Adam and MCMC moves", work: train::updates },
    Check { name: "SSIM", work: train::similarity },
    Check { name: "bilateral grids", work: train::bilateral_grids },
    Check { name: "training steps", work: trainer::steps },
    Check { name: "refining splats", work: trainer::refinements },
    Check { name: "neighbours, outliers and clusters", work: cloud::neighbors },
    Check { name: "voxels, normals and bounds", work: cloud::geometry },
    Check { name: "ICP", work: cloud::icp },
    Check { name: "TSDF volumes", work: fusion::volumes },
    Check { name: "RGB-D odometry", work: tracking::odometry },
    Check { name: "global registration", work: global::from_correspondences },
    Check { name: "FilterReg", work: global::filterreg },
    Check { name: "features and keypoints", work: features::descriptors },
    Check { name: "farthest points, smoothing, orientation and planes", work: features::surfaces },
    Check { name: "images and RGB-D frames", work: image::frames },
    Check { name: "laser scans", work: image::laser_scans },
];

/// Some fixed work, of which every device must give the CPU's result.
pub struct Check {
    /// What it covers.
    pub name: &'static str,
    work: fn(&Device) -> Result<Answer>,
}

/// Why a check failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The work did not finish.
    #[error(transparent)]
    Runtime(#[from] Error),
    /// The first place at which the result is not the CPU's.
    #[error("{0}")]
    Differs(String),
}

impl Check {
    /// Does the work on `device` and on the CPU, and compares the results.
    pub fn run(&self, device: &Device) -> std::result::Result<(), Failure> {
        let (got, wanted) = ((self.work)(device)?, (self.work)(&Device::open("cpu")?)?);
        got.difference_from(&wanted).map_or(Ok(()), |difference| Err(Failure::Differs(difference)))
    }
}

/// Fixed words that look random: the high halves of Knuth's MMIX generator.
pub(crate) fn noise(len: usize) -> impl Iterator<Item = u32> {
    let next = |state: &u64| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407))
    };
    std::iter::successors(Some(len as u64), next).skip(1).take(len).map(|state| (state >> 32) as u32)
}

/// Fixed values from -1 to 1.
fn signed_noise(len: usize) -> Vec<f32> {
    noise(len).map(|word| word.cast_signed() as f32 / i32::MAX as f32).collect()
}
