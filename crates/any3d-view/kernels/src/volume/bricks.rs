//! Which bricks of a grid have something to show, and how far the others are from one that has.

use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use super::{Grid, Scale};

/// The greatest clearance, in bricks.
const MAX_CLEARANCE: u8 = 12;

arguments! {
    /// Gives a clearance of zero to each brick that has something to show, and the greatest to the others.
    pub struct MarkBricks<'a> {
        /// Each brick's values.
        pub ranges: In<'a, [f32; 2]>,
        /// For a medium, from values to entries. For a surface, its start is the level.
        pub scale: Scale,
        /// For each entry of a medium's table, the first from there on that is not clear. For a surface, none.
        pub next_dense: In<'a, u32>,
        /// The result.
        pub clearances: Out<'a, u8>,
    }
}

impl MapKernel for MarkBricks<'_> {
    #[inline(always)]
    fn run(&self, brick: usize) {
        let ([low, high], scale) = (self.ranges.get(brick), self.scale);
        let shows = match self.next_dense.is_empty() {
            true => low < scale.start && scale.start <= high,
            false => low <= high && self.next_dense.get(scale.entry(low)) as usize <= scale.entry(high),
        };
        self.clearances.set(brick, if shows { 0 } else { MAX_CLEARANCE });
    }
}

arguments! {
    /// After a pass along each axis, a clearance is the distance along any of them to the nearest marked brick.
    pub struct SpreadClearances<'a> {
        /// The grid.
        pub grid: Grid,
        /// This pass's.
        pub axis: u32,
        /// From the last pass.
        pub before: In<'a, u8>,
        /// The result.
        pub after: Out<'a, u8>,
    }
}

impl MapKernel for SpreadClearances<'_> {
    #[inline(always)]
    fn run(&self, brick: usize) {
        let [across, up, deep] = [self.grid.bricks(0), self.grid.bricks(1), self.grid.bricks(2)];
        let (stride, count) = match self.axis {
            0 => (1, across),
            1 => (across, up),
            _ => (across * up, deep),
        };
        let (at, mut least, mut away) = (brick as u32 / stride % count, self.before.get(brick), 1);
        while away < least {
            let behind = brick - (at.min(away as u32) * stride) as usize;
            let ahead = brick + ((count - 1 - at).min(away as u32) * stride) as usize;
            least = least.min(self.before.get(behind).min(self.before.get(ahead)).max(away));
            away += 1;
        }
        self.after.set(brick, least);
    }
}

entry_point!(map mark_bricks: MarkBricks<'_>);
entry_point!(map spread_clearances: SpreadClearances<'_>);
