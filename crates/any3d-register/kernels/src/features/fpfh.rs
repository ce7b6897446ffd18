//! Fast point feature histograms (Rusu, Blodow and Beetz, 2009), with Open3D's weights.

use core::f32::consts::FRAC_1_PI;

use any3d_cloud_kernels::search::limits::Around;
use any3d_device::linear::Vec3;
use any3d_device::math::{atan2, fma, max, min, sqrt};
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

/// The number of bins for each of the three angles.
pub const BINS: usize = 11;

/// A histogram of each angle, in percent.
pub type Histograms = [[f32; BINS]; 3];

/// Keeps the sums of weights finite.
const LEAST_SQUARE: f32 = 1e-26;

/// How two oriented points lie to each other, as three numbers from -1 to 1. All are zero if that is undefined.
#[inline(always)]
fn angles(offset: Vec3, square: f32, own: Vec3, other: Vec3) -> [f32; 3] {
    // The frame stands at the point whose normal is nearer to the line between them.
    let swaps = own.dot(offset).abs() < other.dot(offset).abs();
    let (u, normal, offset) = if swaps { (other, own, -offset) } else { (own, other, offset) };
    let v = offset.cross(u).normalized();
    let turn = atan2(u.cross(v).dot(normal), u.dot(normal)) * FRAC_1_PI;
    let angles = Vec3::from([turn, v.dot(normal), u.dot(offset) / sqrt(square)]);
    if angles.is_finite() { angles.to_array() } else { [0.0; 3] }
}

arguments! {
    /// Counts the angles between each point and its neighbours.
    pub struct CountAngles<'a> {
        /// The neighbourhoods.
        pub around: Around<'a>,
        /// The cloud's.
        pub normals: In<'a, Vec3>,
        /// The result, by position.
        pub simple: Out<'a, Histograms>,
    }
}

impl MapKernel for CountAngles<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let own = self.around.entry(position);
        let normal = self.normals.get(own.index() as usize);
        // The point itself will fall in the middle bins, and is not to count.
        let mut counts: [[i32; BINS]; 3] = [core::array::from_fn(|bin| -((bin == BINS / 2) as i32)); 3];
        let mut others = -1;
        self.around.for_each(
            position,
            #[inline(always)]
            |_, entry, square| {
                let other = self.normals.get(entry.index() as usize);
                let angles = angles(entry.point() - own.point(), square, normal, other);
                for (counts, angle) in counts.iter_mut().zip(&angles) {
                    let hit = min(max((angle + 1.0) * (0.5 * BINS as f32), 0.0), (BINS - 1) as f32) as usize;
                    if any3d_device::ON_CPU {
                        counts[hit] += 1;
                    } else {
                        any3d_device::unroll::<BINS>(|bin| counts[bin] += (bin == hit) as i32);
                    }
                }
                others += 1;
            },
        );
        let percent = |count: i32| if others > 0 { count as f32 * (100.0 / others as f32) } else { 0.0 };
        self.simple.set(
            position,
            core::array::from_fn(|angle| core::array::from_fn(|bin| percent(counts[angle][bin]))),
        );
    }
}

arguments! {
    /// Adds to each point's histograms the mean of its neighbours', weighted by their inverse squared distances.
    pub struct BlendHistograms<'a> {
        /// The neighbourhoods.
        pub around: Around<'a>,
        /// The result of [`CountAngles`].
        pub simple: In<'a, Histograms>,
        /// The result, by index.
        pub features: Out<'a, Histograms>,
    }
}

impl MapKernel for BlendHistograms<'_> {
    #[inline(always)]
    fn run(&self, position: usize) {
        let mut sums: Histograms = [[0.0; BINS]; 3];
        self.around.for_each(
            position,
            #[inline(always)]
            |other, _, square| {
                let weight = if square > 0.0 { 1.0 / max(square, LEAST_SQUARE) } else { 0.0 };
                let other = self.simple.get(other);
                for (sum, &value) in sums.as_flattened_mut().iter_mut().zip(other.as_flattened()) {
                    *sum = fma(value, weight, *sum);
                }
            },
        );
        // All three histograms have the same total.
        let (total, own) = (sums[0].iter().sum::<f32>(), self.simple.get(position));
        let scale = if total > 0.0 { 100.0 / total } else { 0.0 };
        for (sum, &own) in sums.as_flattened_mut().iter_mut().zip(own.as_flattened()) {
            *sum = fma(*sum, scale, own);
        }
        self.features.set(self.around.entry(position).index() as usize, sums);
    }
}

entry_point!(map count_angles: CountAngles<'_>);
entry_point!(map blend_histograms: BlendHistograms<'_>);
