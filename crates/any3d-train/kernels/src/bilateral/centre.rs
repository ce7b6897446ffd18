//! Keeps the mean of all grids at the identity, with an element of one grid at each index.
//!
//! Else the grids would drift together, and the splats' own colours the other way.

use any3d_device::{Divisor, In, MapKernel, Out, arguments, entry_point};

arguments! {
    /// Takes the same from each grid.
    pub struct CentreGrids<'a> {
        /// Any number of grids.
        pub grids: Out<'a, f32>,
        /// The number of points in one.
        pub points: Divisor,
        /// One flag. Nothing changes if it is zero.
        pub is_running: In<'a, u8>,
    }
}

/// An element of the 3 x 4 matrix that changes nothing.
#[inline(always)]
pub fn identity(coefficient: usize) -> f32 {
    f32::from(coefficient.is_multiple_of(5))
}

impl MapKernel for CentreGrids<'_> {
    #[inline(always)]
    fn run(&self, element: usize) {
        if self.is_running.get(0) == 0 {
            return;
        }
        let places = (element..self.grids.len()).step_by(super::COEFFICIENTS * self.points.get() as usize);
        let (sum, count) =
            places.clone().fold((0.0, 0.0), |(sum, count), at| (sum + self.grids.get(at), count + 1.0));
        let drift = sum / count - identity(self.points.div_rem(element as u32).0 as usize);
        places.for_each(|at| self.grids.set(at, self.grids.get(at) - drift));
    }
}

entry_point!(map centre_grids: CentreGrids<'_>);
