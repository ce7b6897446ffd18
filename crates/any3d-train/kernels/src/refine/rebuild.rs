//! Makes the new tables from the sources, with a new splat at each index.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::ln;
use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};

use super::{MIN_OPACITY, SPLIT_SHRINK, Source};
use crate::relocation::share_among;
use crate::table::{Layout, Shape};
use any3d_device::Random;

/// More copies of a splat are shaped like this many, as in gsplat.
const MAX_SHARES: u32 = 51;

arguments! {
    /// Gives each source its place on a Morton curve of 30 bits, over all space drawn into a cube.
    pub struct CurveKeys<'a> {
        /// The table's.
        pub layout: Layout,
        /// The old table.
        pub values: In<'a, Vec4<f32>>,
        /// The middle of the scene.
        pub centre: [f32; 3],
        /// The distance from there that lies halfway to the cube's side.
        pub extent: f32,
        /// The input.
        pub sources: In<'a, u32>,
        /// The output.
        pub keys: Out<'a, u32>,
    }
}

/// Ten bits, with two zeros between neighbours.
#[inline(always)]
fn spread(mut bits: u32) -> u32 {
    bits = (bits | bits << 16) & 0x0300_00ff;
    bits = (bits | bits << 8) & 0x0300_f00f;
    bits = (bits | bits << 4) & 0x030c_30c3;
    (bits | bits << 2) & 0x0924_9249
}

impl MapKernel for CurveKeys<'_> {
    #[inline(always)]
    fn run(&self, row: usize) {
        let mean = self.layout.read::<Shape>(self.values, Source(self.sources.get(row)).splat(), 0).mean;
        let Vec3 { x, y, z } = mean - self.centre.into();
        let cell =
            |offset: f32| spread(((512.0 * (1.0 + offset / (offset.abs() + self.extent))) as u32).min(1023));
        self.keys.set(row, cell(x) | cell(y) << 1 | cell(z) << 2);
    }
}

arguments! {
    /// Copies each source's row of one table.
    pub struct Gather<'a> {
        /// Both tables'.
        pub layout: Layout,
        /// The input.
        pub sources: In<'a, u32>,
        /// The old table.
        pub from: In<'a, Vec4<f32>>,
        /// The new one.
        pub to: Out<'a, Vec4<f32>>,
    }
}

impl MapKernel for Gather<'_> {
    #[inline(always)]
    fn run(&self, row: usize) {
        let source = Source(self.sources.get(row)).splat();
        for part in 0..self.layout.vectors / 3 {
            self.layout.set::<[f32; 12]>(self.to, row, part, self.layout.read(self.from, source, part));
        }
    }
}

arguments! {
    /// Changes the gathered copies as their sources say, and clears the tallies.
    pub struct Reshape<'a> {
        /// The tables'.
        pub layout: Layout,
        /// One for each new splat.
        pub sources: In<'a, u32>,
        /// How many others share each old splat with it. This may be empty.
        pub draws: In<'a, u32>,
        /// This refinement's.
        pub random: Random,
        /// Whether all opacities go back to almost none, so that those which are not needed die.
        pub resets_opacity: bool,
        /// The new values and their moments.
        pub tables: [Out<'a, Vec4<f32>>; 3],
    }
}

#[inline(always)]
fn logit(opacity: f32) -> f32 {
    ln(opacity / (1.0 - opacity))
}

impl MapKernel for Reshape<'_> {
    #[inline(always)]
    fn run(&self, row: usize) {
        let (source, mut shape) =
            (Source(self.sources.get(row)), self.layout.get::<Shape>(self.tables[0], row, 0));
        let (splat, draws) =
            (shape.activated(), if self.draws.is_empty() { 0 } else { self.draws.get(source.splat()) });
        let mut growth = 0.0;
        if source.has(Source::SPLIT) {
            shape.mean =
                shape.mean + splat.quat.rotation() * self.random.at(row as u32).normals().times(splat.scales);
            growth = -ln(SPLIT_SHRINK);
        }
        if draws > 0 {
            let (opacity, factor) = share_among(splat.opacity, (1 + draws).min(MAX_SHARES));
            (shape.logit, growth) = (logit(opacity.clamp(MIN_OPACITY, 1.0 - f32::EPSILON)), ln(factor));
        }
        if self.resets_opacity {
            shape.logit = shape.logit.min(logit(2.0 * MIN_OPACITY));
        }
        shape.log_scales = shape.log_scales + vec3(growth, growth, growth);
        self.layout.set(self.tables[0], row, 0, shape);

        for &table in &[self.tables[1], self.tables[2]] {
            if source.has(Source::FRESH) || draws > 0 {
                (0..self.layout.vectors)
                    .for_each(|vector| table.set(self.layout.place(row, vector), Vec4([0.0; 4])));
            } else {
                let moment = self.layout.get::<Shape>(table, row, 0);
                let logit = if self.resets_opacity { 0.0 } else { moment.logit };
                self.layout.set(table, row, 0, Shape { logit, tally: 0.0, ..moment });
            }
        }
    }
}

entry_point!(map curve_keys: CurveKeys<'_>);
entry_point!(map gather: Gather<'_>);
entry_point!(map reshape: Reshape<'_>);
