//! A loop that is sure to unroll, and one that is sure not to.

/// The indices below `count`, for a loop that a GPU's compiler would unroll to no gain. It unrolls very long ones.
#[inline(always)]
pub fn rolled(count: u32) -> core::ops::Range<u32> {
    0..crate::platform::any3d_opaque(count)
}

/// Calls `body` for each index below `N`, up to 32, with no loop left.
///
/// LLVM keeps a loop with a long body, and the arrays that it indexes then leave a GPU's registers.
#[inline(always)]
pub fn unroll<const N: usize>(mut body: impl FnMut(usize)) {
    const { assert!(N <= 32) };
    macro_rules! turns {
        ($($index:literal)*) => {$(
            if const { $index < N } {
                body($index);
            }
        )*};
    }
    turns!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
}
