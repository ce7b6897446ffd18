//! Signatures of histograms of orientations (Tombari, Salti and Di Stefano, 2010).
//!
//! A ball around the point, in a frame of its own, has 8 sectors, 2 shells and 2 hemispheres. Each of those volumes
//! has 11 bins for the cosine between a neighbour's normal and the frame's z axis.

use core::f32::consts::{FRAC_2_PI, FRAC_PI_4};

use any3d_cloud_kernels::eigen::Eigen;
use any3d_cloud_kernels::search::limits::Around;
use any3d_device::linear::{Mat3, Vec3};
use any3d_device::math::{atan2, floor, fma, max, min, sqrt};
use any3d_device::{In, MapKernel, Out, arguments, entry_point, rolled};

const SECTORS: usize = 8;
const BINS: usize = 11;

/// The length of a descriptor.
pub const DIMENSION: usize = SECTORS * 2 * 2 * BINS;

/// The fewest neighbours that make a frame.
const ENOUGH: u32 = 5;

/// A neighbour this near to a plane of the frame, in radii, is on neither side, so that rounding has no vote.
const LEVEL: f32 = 1e-4;

arguments! {
    /// Describes each point.
    pub struct Shot<'a> {
        /// The neighbourhoods.
        pub around: Around<'a>,
        /// The ball's.
        pub radius: f32,
        /// The cloud's.
        pub normals: In<'a, Vec3>,
        /// The result, by index. It starts as zeros.
        pub features: Out<'a, f32>,
    }
}

/// The lower of the two bins around a place, where bins have whole numbers for centres, and the upper one's share.
#[inline(always)]
fn between(place: f32, bins: usize) -> (usize, f32) {
    let place = min(max(place, 0.0), (bins - 1) as f32);
    let lower = min(floor(place), (bins - 2) as f32);
    (lower as u32 as usize, place - lower)
}

/// Shares a neighbour among the 16 bins around it. Its offset is in the frame, and in radii.
#[inline(always)]
fn deposit(row: Out<f32>, offset: Vec3, cosine: f32) {
    let Vec3 { x, y, z } = offset;
    // The first and the last of these bins are the sectors that the circle wraps around to.
    let (sector, to_next) = between(atan2(y, x) / FRAC_PI_4 + 4.5, SECTORS + 2);
    let (_, to_outer) = between(2.0 * offset.length() - 0.5, 2);
    let (_, to_upper) = between(atan2(z, sqrt(fma(x, x, y * y))) * FRAC_2_PI + 0.5, 2);
    let (bin, to_higher) = between((cosine + 1.0) * (0.5 * (BINS - 1) as f32), BINS);
    for corner in 0..8 {
        let share = |bit: usize, upper: f32| if corner & bit == 0 { 1.0 - upper } else { upper };
        let weight = share(4, to_next) * share(2, to_outer) * share(1, to_upper);
        let at = ((sector + corner / 4 + SECTORS - 1) % SECTORS * 4 + corner % 4) * BINS + bin;
        let bins = row.slice(at..at + 2);
        bins.set(0, fma(weight, 1.0 - to_higher, bins.get(0)));
        bins.set(1, fma(weight, to_higher, bins.get(1)));
    }
}

impl Shot<'_> {
    /// Visits the index and the offset, in radii, of each neighbour that lies apart from the point.
    #[inline(always)]
    fn for_each(&self, position: usize, mut visit: impl FnMut(usize, Vec3)) {
        let (own, scale) = (self.around.entry(position).point(), 1.0 / self.radius);
        self.around.for_each(
            position,
            #[inline(always)]
            |_, entry, square| {
                if square > 0.0 {
                    visit(entry.index() as usize, (entry.point() - own) * scale);
                }
            },
        );
    }

    /// The local reference frame, with its axes for rows.
    #[inline(always)]
    fn frame(&self, position: usize) -> Option<Mat3> {
        let (mut spread, mut sum, mut count) = (Mat3::ZERO, Vec3::ZERO, 0);
        self.for_each(
            position,
            #[inline(always)]
            |_, offset| {
                spread = spread + offset.outer(offset) * (1.0 - offset.length());
                (sum, count) = (sum + offset, count + 1);
            },
        );
        if count < ENOUGH {
            return None;
        }
        let axes = Eigen::of([spread.x.to_array(), spread.y.to_array(), spread.z.to_array()]).vectors;
        let (x, z) = (Vec3::from(axes[2]), Vec3::from(axes[0]));
        // Each axis points to the side with more neighbours, or else to the side of their mean.
        let vote =
            |axis: Vec3, offset: Vec3| (axis.dot(offset) > LEVEL) as i32 - (axis.dot(offset) < -LEVEL) as i32;
        let mean = sum * (1.0 / count as f32);
        let (mut for_x, mut for_z) = (vote(x, mean), vote(z, mean));
        self.for_each(
            position,
            #[inline(always)]
            |_, offset| (for_x, for_z) = (for_x + 2 * vote(x, offset), for_z + 2 * vote(z, offset)),
        );
        // On a plane, the point's normal decides.
        let normal = self.normals.get(self.around.entry(position).index() as usize);
        let (x, z) = (if for_x < 0 { -x } else { x }, if 2 * for_z + vote(z, normal) < 0 { -z } else { z });
        Some(Mat3::from_rows(x, z.cross(x), z))
    }
}

impl MapKernel for Shot<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let Some(frame) = self.frame(position) else { return };
        let first = self.around.entry(position).index() as usize * DIMENSION;
        let row = self.features.slice(first..first + DIMENSION);
        self.for_each(
            position,
            #[inline(always)]
            |index, offset| {
                let cosine = self.normals.get(index).normalized().dot(frame.z);
                if cosine.is_finite() {
                    deposit(row, frame * offset, cosine);
                }
            },
        );
        let values = || rolled(DIMENSION as u32).map(|at| at as usize);
        let square = values().fold(0.0, |sum, at| fma(row.get(at), row.get(at), sum));
        let scale = if square > 0.0 { 1.0 / sqrt(square) } else { 0.0 };
        values().for_each(|at| row.set(at, row.get(at) * scale));
    }
}

entry_point!(map shot: Shot<'_>);
