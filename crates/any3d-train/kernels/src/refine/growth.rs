//! The strategy of Kerbl et al. (2023): splats that are pulled hard are copied or split, and faint or huge ones go.

use any3d_device::{In, MapKernel, Out, Vec4, arguments, entry_point};

use super::{MIN_OPACITY, SPLIT_SHRINK, Source, usable_opacity};
use crate::table::{Layout, Shape};

arguments! {
    /// Decides each splat's fate.
    pub struct Judge<'a> {
        /// The tables'.
        pub layout: Layout,
        /// The values and their moments.
        pub tables: [In<'a, Vec4<f32>>; 3],
        /// A splat multiplies if its mean pull is greater.
        pub min_pull: f32,
        /// It is then split if a scale is greater, and else copied.
        pub split_scale: f32,
        /// One with a greater scale goes.
        pub max_scale: f32,
        /// The bits of each mean pull.
        pub pulls: Out<'a, u32>,
        /// How many splats each becomes.
        pub counts: Out<'a, u32>,
        /// The source of the first of those.
        pub firsts: Out<'a, u32>,
    }
}

impl MapKernel for Judge<'_> {
    #[inline(always)]
    fn run(&self, row: usize) {
        let shape = |table: usize| self.layout.read::<Shape>(self.tables[table], row, 0);
        let (splat, pull) = (shape(0).activated(), (shape(1).tally / shape(2).tally.max(1.0)).max(0.0));
        let (scale, multiplies) =
            (splat.scales.x.max(splat.scales.y).max(splat.scales.z), pull > self.min_pull);
        let splits = multiplies && scale > self.split_scale;
        let stays = usable_opacity(&splat) >= MIN_OPACITY
            && scale <= self.max_scale * if splits { SPLIT_SHRINK } else { 1.0 };
        self.pulls.set(row, if stays { pull.to_bits() } else { 0 });
        self.counts.set(row, if stays { 1 + multiplies as u32 } else { 0 });
        self.firsts.set(row, row as u32 | if splits { Source::SPLIT | Source::FRESH } else { 0 });
    }
}

arguments! {
    /// Lists the sources that [`Judge`] decided on. Takes an index for each old splat.
    pub struct Spawn<'a> {
        /// The judge's.
        pub counts: In<'a, u32>,
        /// The judge's.
        pub firsts: In<'a, u32>,
        /// The sum of the counts before each.
        pub starts: In<'a, u32>,
        /// The output.
        pub sources: Out<'a, u32>,
    }
}

impl MapKernel for Spawn<'_> {
    #[inline(always)]
    fn run(&self, row: usize) {
        let (count, first, start) =
            (self.counts.get(row), self.firsts.get(row), self.starts.get(row) as usize);
        if count > 0 {
            self.sources.set(start, first);
        }
        if count > 1 {
            self.sources.set(start + 1, first | Source::FRESH);
        }
    }
}

entry_point!(map judge: Judge<'_>);
entry_point!(map spawn: Spawn<'_>);
