//! What the host learns about a new object, and copies between objects' arrays.

use any3d_device::{In, MapKernel, ON_CPU, Out, arguments, entry_point, unroll};

/// The number of vectors that an index of [`FindBounds`] takes.
pub const BOUNDS_RUN: usize = 64;

/// One of the `stride` indices in the `nth` run. It is not the same in each, which would show a grid's pattern.
#[inline(always)]
pub(crate) fn spread(nth: usize, stride: u32) -> usize {
    let turned = (nth as u32).wrapping_mul(0x9e37_79b9);
    let scrambled = (turned ^ turned >> 15).wrapping_mul(0x846c_a68b);
    let offset = (scrambled as u64 * stride as u64) >> 32;
    nth * stride as usize + offset as usize
}

arguments! {
    /// Finds the box around vectors. Floats that are not finite leave their vector out.
    pub struct FindBounds<'a> {
        /// Their bits.
        pub vectors: In<'a, [u32; 3]>,
        /// Whether those are of `f32`, and not `i32`.
        pub are_floats: bool,
        /// Zeros that become the complements of the three least parts, and the three greatest, as [`rank`] has them.
        pub ranks: Out<'a, u32>,
    }
}

/// A word that is in the order of the number with these bits.
#[inline(always)]
fn rank(bits: u32, is_float: bool) -> u32 {
    if is_float && bits >> 31 == 1 { !bits } else { bits ^ 1 << 31 }
}

/// The bits of the number with a rank.
pub fn ranked(rank: u32, is_float: bool) -> u32 {
    if is_float && rank >> 31 == 0 { !rank } else { rank ^ 1 << 31 }
}

impl MapKernel for FindBounds<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let len = self.vectors.len();
        let (first, step) = if ON_CPU { (index * BOUNDS_RUN, 1) } else { (index, len.div_ceil(BOUNDS_RUN)) };
        let mut most = [0; 6];
        for nth in 0..BOUNDS_RUN {
            let [x, y, z] = self.vectors.get((first + nth * step).min(len - 1));
            let is_finite = |bits: u32| f32::from_bits(bits).is_finite();
            if !self.are_floats | is_finite(x) & is_finite(y) & is_finite(z) {
                let [x, y, z] =
                    [rank(x, self.are_floats), rank(y, self.are_floats), rank(z, self.are_floats)];
                let [a, b, c, d, e, f] = most;
                most = [(!x).max(a), (!y).max(b), (!z).max(c), x.max(d), y.max(e), z.max(f)];
            }
        }
        unroll::<6>(|at| {
            if self.ranks.atomic(at).load() < most[at] {
                self.ranks.atomic(at).max(most[at]);
            }
        });
    }
}

arguments! {
    /// Copies one element from each run of some.
    pub struct TakeSample<'a> {
        /// The elements.
        pub bytes: In<'a, u8>,
        /// The size of one.
        pub width: usize,
        /// The length of a run.
        pub stride: u32,
        /// The result.
        pub sample: Out<'a, u8>,
    }
}

impl MapKernel for TakeSample<'_> {
    #[inline(always)]
    fn run(&self, nth: usize) {
        let first = spread(nth, self.stride) * self.width;
        for byte in 0..self.width {
            self.sample.set(nth * self.width + byte, self.bytes.get(first + byte));
        }
    }
}

arguments! {
    /// Copies bytes.
    pub struct CopyBytes<'a> {
        /// The source.
        pub from: In<'a, u8>,
        /// The copy.
        pub to: Out<'a, u8>,
    }
}

impl MapKernel for CopyBytes<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        self.to.set(index, self.from.get(index));
    }
}

entry_point!(map find_bounds: FindBounds<'_>);
entry_point!(map take_sample: TakeSample<'_>);
entry_point!(map copy_bytes: CopyBytes<'_>);
