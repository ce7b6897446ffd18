//! Images of the whole sky.

use any3d_runtime::{Device, Error, Result};

use crate::{Array, check};

const MAX_SIDE: usize = 1 << 15;

/// Radiance by longitude and latitude, with the tables that draw directions by it. Cloning shares them.
#[derive(Clone, Debug)]
pub struct Sky {
    pub(crate) size: [usize; 2],
    pub(crate) words: Array<f32>,
    /// Over all directions, of the brightest channel.
    pub(crate) mean: f32,
}

/// Adds the rising chances of some weights, from zero to one, and gives their sum.
fn add_chances(words: &mut Vec<f32>, weights: &[f64]) -> f64 {
    let (total, mut sum) = (weights.iter().sum::<f64>(), 0.0);
    words.push(0.0);
    for (count, weight) in (1..).zip(weights) {
        sum += weight;
        words.push(if total > 0.0 { (sum / total) as f32 } else { count as f32 / weights.len() as f32 });
    }
    total
}

impl Sky {
    /// The first row is the zenith. Negative values and those that are not finite count as zero.
    pub fn new(device: &Device, size @ [width, height]: [usize; 2], pixels: &[[f32; 3]]) -> Result<Self> {
        if size.iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
            return Err(Error::argument("size", format!("must have sides of 1 to {MAX_SIDE}, not {size:?}")));
        }
        check::len("pixels", pixels.len(), Some(width * height), "that size")?;
        let clean = |value: &f32| if value.is_finite() { value.max(0.0) } else { 0.0 };
        let mut words: Vec<f32> = pixels.as_flattened().iter().map(clean).collect();
        let peaks: Vec<f64> = words.as_chunks().0.iter().map(|&[r, g, b]| r.max(g).max(b).into()).collect();

        // Filtering spreads an eighth of a texel to each side, and the chances must cover that.
        let blend = |[before, own, after]: [f64; 3]| 0.75 * own + 0.125 * (before + after);
        let (mut columns, mut row_weights) = (Vec::with_capacity(height * (width + 1)), Vec::new());
        for row in 0..height {
            let rows = [row.saturating_sub(1), row, (row + 1).min(height - 1)];
            let down: Vec<_> =
                (0..width).map(|column| blend(rows.map(|row| peaks[row * width + column]))).collect();
            let across = |column: usize| blend([width - 1, 0, 1].map(|step| down[(column + step) % width]));
            let height_at = |row: usize| (std::f64::consts::PI * row as f64 / height as f64).cos();
            let share = (height_at(row) - height_at(row + 1)) / (2 * width) as f64;
            row_weights.push(share * add_chances(&mut columns, &(0..width).map(across).collect::<Vec<_>>()));
        }
        let mean = add_chances(&mut words, &row_weights) as f32;
        words.extend(columns);
        Ok(Self { size, words: device.upload(&words)?.into(), mean })
    }
}
