//! Cuts a frame into a band for each device, and moves the cuts until all take as long.

use std::ops::Range;

/// Cuts stay while the slowest device takes less than this times the mean.
const GOOD_ENOUGH: f64 = 1.04;
const LEAST_BOLDNESS: f64 = 1.0 / 32.0;

#[derive(Debug)]
pub(crate) struct Balance {
    strips: usize,
    shares: Vec<f64>,
    last_change: Vec<f64>,
    /// How much of the change that the times suggest is made. Where the work is uneven, all of it overshoots.
    boldness: f64,
}

impl Balance {
    /// Even bands.
    pub fn new(strips: usize, devices: usize) -> Self {
        Self { strips, shares: vec![1.0 / devices as f64; devices], last_change: Vec::new(), boldness: 1.0 }
    }

    /// The strips of each device. Each has one if there are enough, so that its speed stays known.
    pub fn bands(&self) -> Vec<Range<usize>> {
        let (mut sum, mut start) = (0.0, 0);
        let band = |(later, share): (usize, &f64)| {
            sum += share;
            let end = ((sum * self.strips as f64).round() as usize).min(self.strips.saturating_sub(later));
            let end = end.max(start + 1).min(self.strips);
            std::mem::replace(&mut start, end)..end
        };
        (0..self.shares.len()).rev().zip(&self.shares).map(band).collect()
    }

    /// Takes the time that each device needed for its band.
    pub fn learn(&mut self, seconds: &[f64]) {
        let mean = seconds.iter().sum::<f64>() / seconds.len() as f64;
        if seconds.iter().all(|&own| own < GOOD_ENOUGH * mean) {
            return;
        }
        let speed = |(band, seconds): (Range<usize>, &f64)| band.len() as f64 / seconds.max(1e-9);
        let speeds = Vec::from_iter(self.bands().into_iter().zip(seconds).map(speed));
        let total: f64 = speeds.iter().sum();
        let change =
            Vec::from_iter(speeds.iter().zip(&self.shares).map(|(speed, share)| speed / total - share));
        let turns_back = change.iter().zip(&self.last_change).map(|(new, old)| new * old).sum::<f64>() < 0.0;
        self.boldness = (self.boldness * if turns_back { 0.5 } else { 1.3 }).clamp(LEAST_BOLDNESS, 1.0);
        self.shares.iter_mut().zip(&change).for_each(|(share, change)| *share += self.boldness * change);
        self.last_change = change;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The slowest device's time after some rounds, over that of a perfect balance.
    fn waste(speeds: &[f64], cost: impl Fn(usize) -> f64, rounds: usize) -> f64 {
        let mut balance = Balance::new(540, speeds.len());
        let times = |balance: &Balance| {
            let time = |(band, speed): (Range<usize>, &f64)| band.map(&cost).sum::<f64>() / speed;
            Vec::from_iter(balance.bands().into_iter().zip(speeds).map(time))
        };
        (0..rounds).for_each(|_| balance.learn(&times(&balance)));
        let perfect = (0..540).map(&cost).sum::<f64>() / speeds.iter().sum::<f64>();
        times(&balance).into_iter().fold(0.0, f64::max) / perfect
    }

    #[test]
    fn unequal_devices_are_balanced_in_one_round() {
        assert!(waste(&[1.0, 4.0, 2.0], |_| 1.0, 1) < 1.02);
    }

    #[test]
    fn uneven_pictures_are_balanced_in_a_few() {
        let subject = |strip| if (200..300).contains(&strip) { 10.0 } else { 1.0 };
        for speeds in [&[1.0, 1.0][..], &[3.0, 1.0], &[1.0; 4], &[1.0, 2.0, 1.0, 3.0]] {
            let wastes = [waste(speeds, subject, 16), waste(speeds, |strip| (strip * strip) as f64, 16)];
            assert!(wastes.iter().all(|&waste| waste < 1.1), "{speeds:?}: {wastes:?}");
        }
    }

    #[test]
    fn bands_cover_the_frame_once() {
        for strips in 1..12 {
            let mut balance = Balance::new(strips, 4);
            for seconds in [[1.0; 4], [1e3, 1.0, 0.0, 1e3], [0.0, 1e3, 1.0, 1.0]] {
                balance.learn(&seconds);
                assert!(balance.bands().into_iter().flatten().eq(0..strips));
                assert!(strips < 4 || balance.bands().iter().all(|band| !band.is_empty()));
            }
        }
    }
}
