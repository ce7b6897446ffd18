//! The cost of a match: the number of bits in which the two pixels' codes differ.

use any3d_device::{Divisor, In, MapKernel, Out, Vec4, arguments, entry_point, unroll};

use crate::census::BITS;
use crate::volume::{BLOCK, Block, Shape};

/// The cost of a match outside the right image, which is that of two unrelated windows.
const UNSEEN: u32 = BITS / 2;

arguments! {
    /// Gives one block of costs, for each lane of each pixel's team.
    pub struct Costs<'a> {
        /// The size of the volume.
        pub shape: Shape,
        /// Its width.
        pub width: Divisor,
        /// The left image's codes, and then the right one's.
        pub codes: In<'a, u64>,
        /// The result.
        pub costs: Out<'a, Block>,
    }
}

#[inline(always)]
fn block_of(cost: impl Fn(usize) -> u32) -> Block {
    let mut words = [0; 4];
    unroll::<BLOCK>(
        #[inline(always)]
        |index| words[index / 4] |= cost(index) << (index % 4 * 8),
    );
    Vec4(words)
}

impl MapKernel for Costs<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let shape = self.shape;
        let (pixel, block) = ((index >> shape.team_bits) as u32, shape.team_of(index as u32).1);
        if block >= shape.blocks {
            return;
        }
        let (own, column) = (self.codes.get(pixel as usize), self.width.div_rem(pixel).1);
        let row = (shape.pixels() + pixel - column) as usize;
        let last = shape.right_column(column, block * BLOCK as u32);
        let first = last - (BLOCK as i32 - 1);
        let costs = if shape.has_column(first) && shape.has_column(last) {
            let others = self.codes.slice(row + first as usize..row + first as usize + BLOCK);
            block_of(
                #[inline(always)]
                |index| (own ^ others.get(BLOCK - 1 - index)).count_ones(),
            )
        } else {
            block_of(
                #[inline(always)]
                |index| {
                    let column = last - index as i32;
                    let other = self.codes.get(row + (column as u32).min(shape.width - 1) as usize);
                    if shape.has_column(column) { (own ^ other).count_ones() } else { UNSEEN }
                },
            )
        };
        self.costs.set(shape.at(pixel, block), costs);
    }
}

entry_point!(map costs: Costs<'_>);
