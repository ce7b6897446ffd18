//! Orients normals along a surface (Hoppe, DeRose, Duchamp, McDonald and Stuetzle, 1992).
//!
//! The [`forest`] joins neighbours whose normals are the most parallel, and makes each tree's normals agree. Then
//! each tree is turned [`outward`].

pub mod forest;
pub mod outward;

/// Points from one point to another, and tells whether their normals disagree. At first it is twice the point's
/// own index.
#[derive(Clone, Copy)]
struct Link(u32);

impl Link {
    #[inline(always)]
    fn new(target: usize, flips: bool) -> Self {
        Self((target as u32) << 1 | flips as u32)
    }

    #[inline(always)]
    fn target(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline(always)]
    fn flips(self) -> bool {
        self.0 & 1 != 0
    }

    /// The link that goes on along the target's own.
    #[inline(always)]
    fn then(self, next: Self) -> Self {
        Self(next.0 ^ self.0 & 1)
    }
}
