//! Evaluates one splat's harmonics for one image at each index.

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};

use super::basis::{Basis, for_each_term};
use crate::Rows;
use crate::pose::Pose;

arguments! {
    /// Colours that depend on the direction from which they are seen.
    pub struct Harmonics<'a> {
        /// Red, green and blue for each term of each splat.
        pub coefficients: In<'a, f32>,
        /// The number of terms that a splat has.
        pub stored: u32,
        /// The number of those that count.
        pub used: u32,
        /// Whether each image has its own coefficients, and not each batch.
        pub is_per_image: bool,
        /// Where the splats are.
        pub means: In<'a, [f32; 3]>,
        /// Each image's camera. Without any, the means are directions and the sums are neither offset nor clamped.
        pub poses: In<'a, [f32; 16]>,
        /// If there are any, the eye is halfway to these.
        pub end_poses: In<'a, [f32; 16]>,
        /// Who is seen.
        pub rows: Rows<'a>,
    }
}

/// A splat as one eye sees it.
pub(super) struct Sight {
    pub direction: Vec3,
    /// One over the distance, or zero where there is no direction.
    pub nearness: f32,
    /// Before the clamp.
    pub color: Vec3,
    /// Each channel's gradient by the direction.
    pub slopes: Mat3,
}

impl Harmonics<'_> {
    #[inline(always)]
    fn eye(&self, image: u32) -> Vec3 {
        let eye = |poses: In<[f32; 16]>| Pose::new(poses.get(image as usize)).eye();
        match (self.poses.is_empty(), self.end_poses.is_empty()) {
            (true, _) => Vec3::ZERO,
            (false, true) => eye(self.poses),
            (false, false) => (eye(self.poses) + eye(self.end_poses)) * 0.5,
        }
    }

    /// The splat whose coefficients these are.
    #[inline(always)]
    pub(super) fn owner(&self, image: u32, splat: u32) -> usize {
        if self.is_per_image { self.rows.dense(image, splat) } else { self.rows.source(image, splat) }
    }

    /// The coefficients, if each splat's are whole vectors.
    #[inline(always)]
    fn vectors(&self) -> Option<In<'_, Vec4<f32>>> {
        self.coefficients.try_cast().filter(|_| self.stored.is_multiple_of(4))
    }

    /// Four terms from `first` on, in three loads if they are aligned. A degree ends after one of them or after all.
    #[inline(always)]
    fn load(&self, owner: usize, first: usize) -> [Vec3; 4] {
        let start = owner * self.stored as usize + first;
        if let Some(vectors) = self.vectors() {
            let vectors = vectors.slice(start / 4 * 3..start / 4 * 3 + 3);
            let [a, b, c] = [vectors.get(0).0, vectors.get(1).0, vectors.get(2).0];
            return [
                vec3(a[0], a[1], a[2]),
                vec3(a[3], b[0], b[1]),
                vec3(b[2], b[3], c[0]),
                vec3(c[1], c[2], c[3]),
            ];
        }
        let step = (first + 1 < self.used as usize) as usize;
        let terms = self.coefficients.slice(3 * start..3 * (start + 3 * step + 1)).cast::<Vec3>();
        [terms.get(0), terms.get(step), terms.get(2 * step), terms.get(3 * step)]
    }

    #[inline(always)]
    pub(super) fn look(&self, image: u32, splat: u32) -> Sight {
        let offset = Vec3::from(self.means.get(self.rows.source(image, splat))) - self.eye(image);
        let nearness = 1.0 / offset.length();
        let (direction, nearness) =
            if nearness.is_normal() { (offset * nearness, nearness) } else { (Vec3::ZERO, 0.0) };
        let (basis, owner, mut loaded) = (Basis::new(direction), self.owner(image, splat), [Vec3::ZERO; 4]);
        let grey = if self.poses.is_empty() { 0.0 } else { 0.5 };
        let mut sight = Sight { direction, nearness, color: vec3(grey, grey, grey), slopes: Mat3::ZERO };
        for_each_term(
            self.used,
            #[inline(always)]
            |term| {
                if term % 4 == 0 {
                    loaded = self.load(owner, term);
                }
                let ((value, slope), weights, Mat3 { x, y, z }) =
                    (basis.function(term), loaded[term % 4], sight.slopes);
                sight.color = sight.color.plus_scaled(weights, value);
                sight.slopes = Mat3::from_rows(
                    x.plus_scaled(slope, weights.x),
                    y.plus_scaled(slope, weights.y),
                    z.plus_scaled(slope, weights.z),
                );
            },
        );
        sight
    }

    /// Whether a channel with this sum is held at zero.
    #[inline(always)]
    pub(super) fn is_clamped(&self, sum: f32) -> bool {
        sum < 0.0 && !self.poses.is_empty()
    }
}

arguments! {
    /// Takes an index for each lane of each image's groups.
    pub struct EvaluateHarmonics<'a> {
        /// The input.
        pub harmonics: Harmonics<'a>,
        /// Three for each row. Those of splats that are not seen are left as they are.
        pub colors: Out<'a, [f32; 3]>,
    }
}

impl MapKernel for EvaluateHarmonics<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (image, splat) = self.harmonics.rows.locate_lane(index);
        if let Some(row) = self.harmonics.rows.row(image, splat) {
            // With the usual sizes for constants, all of a splat's loads start at once.
            let sums = if [self.harmonics.stored, self.harmonics.used] == [16; 2]
                && self.harmonics.vectors().is_some()
            {
                Harmonics { stored: 16, used: 16, ..self.harmonics }.look(image, splat).color.to_array()
            } else {
                self.harmonics.look(image, splat).color.to_array()
            };
            self.colors.set(row, sums.map(|sum| if self.harmonics.is_clamped(sum) { 0.0 } else { sum }));
        }
    }
}

entry_point!(map evaluate_harmonics: EvaluateHarmonics<'_>);
