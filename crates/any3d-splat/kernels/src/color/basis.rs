//! Real spherical harmonics with the Condon-Shortley phase, in the order of degree and then of order from -l to l.
//!
//! Each is a polynomial in z times the real or the imaginary part of a power of x + iy.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::math::fma;
use any3d_device::unroll;

/// The highest degree.
pub const MAX_DEGREE: u32 = 4;

pub(super) const MAX_TERMS: usize = 25;

/// For each degree and each order from 0, the polynomial's terms in z^2. It has one more z if degree + order is odd.
const POLYNOMIALS: [&[&[f32]]; 5] = [
    &[&[0.282_094_8]],
    &[&[0.488_602_52], &[-0.488_602_52]],
    &[&[-0.315_391_57, 0.946_174_7], &[-1.092_548_5], &[0.546_274_24]],
    &[&[-1.119_529, 1.865_881_7], &[0.457_045_8, -2.285_229], &[1.445_305_7], &[-0.590_043_6]],
    &[
        &[0.317_356_65, -3.173_566_3, 3.702_494_1],
        &[2.007_139_7, -4.683_326],
        &[-0.473_087_34, 3.311_611_4],
        &[-1.770_130_8],
        &[0.625_835_7],
    ],
];

/// A function's order, and its polynomial's terms in z.
const FUNCTIONS: &[(i32, [f32; 5]); MAX_TERMS] = &{
    let (mut functions, mut index) = ([(0, [0.0; 5]); MAX_TERMS], 0);
    while index < MAX_TERMS {
        let degree = index.isqrt();
        let order = index as i32 - (degree * degree + degree) as i32;
        let (terms, mut term) = (POLYNOMIALS[degree][order.unsigned_abs() as usize], 0);
        while term < terms.len() {
            functions[index].1[2 * term + (degree + order.unsigned_abs() as usize) % 2] = terms[term];
            term += 1;
        }
        (functions[index].0, index) = (order, index + 1);
    }
    functions
};

/// Calls `visit` with each constant below `used`, which is a square.
#[inline(always)]
pub(super) fn for_each_term(used: u32, mut visit: impl FnMut(usize)) {
    macro_rules! degrees {
        ($($first:literal + $count:literal),*) => {$(
            if used <= $first {
                return;
            }
            unroll::<$count>(
                #[inline(always)]
                |term| visit($first + term),
            );
        )*};
    }
    visit(0);
    degrees!(1 + 3, 4 + 5, 9 + 7, 16 + 9);
}

/// The powers of a unit direction that all functions share.
pub struct Basis {
    heights: [f32; 5],
    real: [f32; 5],
    imaginary: [f32; 5],
}

impl Basis {
    /// For a direction of unit length, or of zeros.
    #[inline(always)]
    pub fn new(Vec3 { x, y, z }: Vec3) -> Self {
        let mut basis = Self {
            heights: [1.0, z, 0.0, 0.0, 0.0],
            real: [1.0, x, 0.0, 0.0, 0.0],
            imaginary: [0.0, y, 0.0, 0.0, 0.0],
        };
        for power in 2..5 {
            let (real, imaginary) = (basis.real[power - 1], basis.imaginary[power - 1]);
            basis.heights[power] = basis.heights[power - 1] * z;
            (basis.real[power], basis.imaginary[power]) =
                (fma(x, real, -y * imaginary), fma(x, imaginary, y * real));
        }
        basis
    }

    /// A function's value and its gradient in space. With a constant `index`, the tables fold away.
    #[inline(always)]
    pub fn function(&self, index: usize) -> (f32, Vec3) {
        let (order, terms) = FUNCTIONS[index];
        // Adding to a negative zero changes nothing, which the compiler knows.
        let (mut height, mut slope) = (if terms[0] == 0.0 { -0.0 } else { terms[0] }, -0.0);
        unroll::<4>(|lower| {
            if terms[lower + 1] != 0.0 {
                height = fma(terms[lower + 1], self.heights[lower + 1], height);
                slope = fma(terms[lower + 1] * (lower + 1) as f32, self.heights[lower], slope);
            }
        });
        let power = order.unsigned_abs() as usize;
        if power == 0 {
            return (height, vec3(0.0, 0.0, slope));
        }
        let (real, imaginary, scale) =
            (self.real[power - 1], self.imaginary[power - 1], height * power as f32);
        let (around, by_x, by_y) = if order > 0 {
            (self.real[power], real, -imaginary)
        } else {
            (self.imaginary[power], imaginary, real)
        };
        (height * around, vec3(scale * by_x, scale * by_y, slope * around))
    }
}
