//! Finds which values of a field to show, and how.

use std::array::from_fn;

const BINS: usize = 256;
/// The share of the values at each end that does not stretch the range.
const OUTLIERS: f64 = 0.001;
/// One bin with this share of the values is empty space around a subject.
const BACKGROUND_SHARE: f64 = 0.15;
/// The optical depth along the field's side, on average.
const MEAN_DEPTH: f64 = 4.0;
/// The same if all were at its densest, at most.
const MAX_DEPTH: f64 = 400.0;
const ENTRIES: usize = 64;

/// From soft tissue to bone.
const SUBJECT: [[f32; 3]; 4] = [[0.7, 0.22, 0.12], [0.85, 0.5, 0.3], [0.92, 0.82, 0.66], [0.96, 0.94, 0.9]];
/// From cold to hot.
const THROUGHOUT: [[f32; 3]; 5] =
    [[0.1, 0.2, 0.8], [0.1, 0.65, 0.75], [0.85, 0.85, 0.3], [0.95, 0.45, 0.08], [0.85, 0.1, 0.06]];

/// A table's colour at a share of its length.
pub fn ramp(table: &[[f32; 3]], share: f32) -> [f32; 3] {
    let place = share.clamp(0.0, 1.0) * (table.len() - 1) as f32;
    let (low, high) = (table[place as usize], table[place.ceil() as usize]);
    from_fn(|part| low[part] + (high[part] - low[part]) * place.fract())
}

/// A medium that is clear at one value, and grows denser toward another.
#[derive(Clone, Copy, Debug)]
pub struct Transfer {
    /// Those two values, in either order.
    pub ends: [f64; 2],
    /// The value that best parts the subject from the rest.
    pub split: f64,
    has_background: bool,
}

/// The bin that best parts the values in two (Otsu, 1979).
fn threshold(counts: &[f64]) -> usize {
    let moments = |bins: std::ops::Range<usize>| {
        bins.fold([0.0; 2], |[n, sum], bin| [n + counts[bin], sum + counts[bin] * bin as f64])
    };
    let spread = |&at: &usize| {
        let ([below, low], [above, high]) = (moments(0..at), moments(at..counts.len()));
        if below * above > 0.0 { below * above * (high / above - low / below).powi(2) } else { 0.0 }
    };
    (1..counts.len()).rev().max_by(|a, b| spread(a).total_cmp(&spread(b))).unwrap_or(0)
}

impl Transfer {
    /// From a sample of finite values, in rising order. `ends` replaces those that it would find.
    pub fn fit(sorted: &[f64], ends: Option<[f64; 2]>) -> Self {
        let Some((&least, &most)) = sorted.first().zip(sorted.last()).filter(|(least, most)| least < most)
        else {
            let only = sorted.first().copied().unwrap_or(0.0);
            let ends = ends.unwrap_or([only - only.abs().max(1.0), only]);
            return Self { ends, split: only, has_background: true };
        };
        let outliers = (OUTLIERS * sorted.len() as f64) as usize;
        let inner = [sorted[outliers], sorted[sorted.len() - 1 - outliers]];
        let [low, high] = if inner[0] < inner[1] { inner } else { [least, most] };
        let mut counts = [0.0; BINS];
        for value in sorted {
            counts[(((value - low) / (high - low) * BINS as f64) as usize).min(BINS - 1)] += 1.0;
        }
        let mode = (0..BINS).rev().max_by(|&a, &b| f64::total_cmp(&counts[a], &counts[b])).unwrap_or(0);
        let has_background = counts[mode] > BACKGROUND_SHARE * sorted.len() as f64;
        // The rarer end is the dense one: the inside of a distance field lies below its background.
        let falls = if has_background {
            mode > BINS * 3 / 4
        } else {
            sorted[sorted.len() / 2] > low + 0.6 * (high - low)
        };
        let (from, to, mode) = if falls { (high, low, BINS - 1 - mode) } else { (low, high, mode) };
        if falls {
            counts.reverse();
        }
        let start =
            if has_background { (mode + 1) as f64 + 0.4 * threshold(&counts[mode..]) as f64 } else { 0.0 };
        let value_at = |bin: f64| from + (to - from) * bin / BINS as f64;
        let split = value_at(threshold(&counts) as f64);
        Self { ends: ends.unwrap_or([value_at(start), to]), split, has_background }
    }

    /// From zero where it is clear to one where it is densest.
    pub fn share(&self, value: f64) -> f64 {
        ((value - self.ends[0]) / (self.ends[1] - self.ends[0])).clamp(0.0, 1.0)
    }

    /// The colours, and the collisions along the field's side, from the first end to the second.
    pub fn tables(&self, sample: &[f64], color: Option<[f32; 3]>) -> (Vec<[f32; 3]>, Vec<f64>) {
        let density = |share: f64| share * share;
        let mean =
            sample.iter().map(|&value| density(self.share(value))).sum::<f64>() / sample.len().max(1) as f64;
        let (colors, depth) = if self.has_background {
            (&SUBJECT[..], 2.0 * MEAN_DEPTH)
        } else {
            (&THROUGHOUT[..], MEAN_DEPTH)
        };
        let is_reversed = !self.has_background && self.ends[0] > self.ends[1];
        let peak = if mean > 0.0 { (depth / mean).min(MAX_DEPTH) } else { MAX_DEPTH };
        let shares = (0..ENTRIES).map(|entry| entry as f64 / (ENTRIES - 1) as f64);
        shares
            .map(|share| {
                (
                    color.unwrap_or(ramp(colors, if is_reversed { 1.0 - share } else { share } as f32)),
                    peak * density(share),
                )
            })
            .unzip()
    }
}
