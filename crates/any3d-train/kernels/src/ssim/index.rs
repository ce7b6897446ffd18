//! The similarity index at one pixel.

use any3d_device::math::fma;

/// What the window averages: both values, the sum of their squares, and their product.
///
/// The index needs only the sum of the two variances, which saves a fifth moment.
#[inline(always)]
pub fn moments(value: f32, target: f32) -> [f32; 4] {
    [value, target, fma(value, value, target * target), value * target]
}

/// The index for blurred [`moments`], and its derivatives with respect to the three that depend on the first image.
#[inline(always)]
pub fn similarity([mean, target_mean, squares, product]: [f32; 4], constants: [f32; 2]) -> (f32, [f32; 3]) {
    let [_, _, mean_squares, mean_product] = moments(mean, target_mean);
    let (luminance, luminance_norm) = (fma(2.0, mean_product, constants[0]), mean_squares + constants[0]);
    let structure = fma(2.0, product - mean_product, constants[1]);
    let structure_norm = squares - mean_squares + constants[1];
    let inverse = 1.0 / (luminance_norm * structure_norm);
    let index = luminance * structure * inverse;
    let by_mean = target_mean * (structure - luminance) - mean * index * (structure_norm - luminance_norm);
    (index, [2.0 * by_mean * inverse, -index * luminance_norm * inverse, 2.0 * luminance * inverse])
}

/// The derivative of the sum of all indices with respect to `value`, from the blurred derivatives of [`similarity`].
#[inline(always)]
pub fn pixel_gradient(value: f32, target: f32, [by_mean, by_squares, by_product]: [f32; 3]) -> f32 {
    fma(2.0 * value, by_squares, fma(target, by_product, by_mean))
}
