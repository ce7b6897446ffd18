//! The numbers that a path draws: pairs of Sobol's sequence, shuffled and scrambled as by Burley (2020).
//!
//! They are a function of the seed, the pixel and the sample, so a picture is the same however it is cut into batches.

use any3d_device::Random;
use any3d_ray_kernels::ray::Ray;

/// Flips each bit by a hash of those below it (Laine and Karras, 2011), with Burley's constants.
#[inline(always)]
fn scramble(bits: u32, key: Random) -> u32 {
    let factors: [u32; 4] = [0x6c50_b47c, 0xb82f_1e52, 0xc7af_e638, 0x8d22_f6e6];
    let start = bits.wrapping_add(key.below(1 << 32) as u32);
    factors.iter().fold(start, |bits, &factor| bits ^ bits.wrapping_mul(factor))
}

/// Sobol's second matrix is Pascal's triangle modulo two, which five steps multiply by.
#[inline(always)]
fn second_dimension(index: u32) -> u32 {
    let steps = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];
    steps.iter().fold(index, |bits, &(shift, mask)| bits ^ bits >> shift & mask)
}

#[inline(always)]
fn fraction(bits: u32) -> f32 {
    ((bits >> 9) as f32 + 0.5) / (1 << 23) as f32
}

/// The source of one sample of one pixel.
#[derive(Clone, Copy)]
pub struct Sampler {
    /// Differs between pixels, and between the vertices of a path.
    pub key: Random,
    /// The number of the sample.
    pub sample: u32,
}

impl Sampler {
    #[inline(always)]
    fn bits(self, purpose: u32) -> (u32, u32) {
        let key = |part: u32| self.key.at(3 * purpose + part);
        let index = scramble(self.sample.reverse_bits(), key(0)).reverse_bits();
        (scramble(index, key(1)).reverse_bits(), scramble(second_dimension(index), key(2)).reverse_bits())
    }

    /// Two numbers between zero and one, which a pixel's samples spread evenly. Each purpose has its own.
    #[inline(always)]
    pub fn pair(self, purpose: u32) -> (f32, f32) {
        let (x, y) = self.bits(purpose);
        (fraction(x), fraction(y))
    }

    /// The same, but the first sample is the middle of the square.
    #[inline(always)]
    pub fn centered_pair(self, purpose: u32) -> (f32, f32) {
        let ((x, y), (first_x, first_y)) = (self.bits(purpose), Self { sample: 0, ..self }.bits(purpose));
        (fraction(x ^ first_x ^ 1 << 31), fraction(y ^ first_y ^ 1 << 31))
    }

    /// Numbers that are merely random.
    #[inline(always)]
    pub fn random(self) -> Random {
        self.key.at(!self.sample)
    }
}

/// Random numbers for what happens along a ray. Hashing the ray spares carrying them with it.
#[inline(always)]
pub fn along(ray: &Ray, seed: Random) -> Random {
    let (origin, direction) = (ray.origin.to_array(), ray.direction.to_array());
    let word = |axis: usize| origin[axis].to_bits().wrapping_mul(0x9e37_79b9) ^ direction[axis].to_bits();
    seed.at(word(0) ^ word(2).rotate_left(16)).at(word(1).wrapping_add(word(2)))
}
