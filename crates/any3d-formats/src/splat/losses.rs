//! What a format cannot keep of a cloud, beyond its usual rounding.

use super::quantise::term_of_color;
use super::{SplatCloud, SplatFormat, SplatKind, compressed_ply, spz, terms};

impl SplatFormat {
    /// A sentence for each thing, other than rounding, that [`write_splats`](super::write_splats) would lose.
    ///
    /// There are none where it would fail.
    pub fn losses(self, cloud: &SplatCloud) -> Vec<String> {
        let (degree, has_comments) = match self {
            _ if cloud.validate().is_err() => return Vec::new(),
            Self::Ply | Self::Sog => return Vec::new(),
            Self::CompressedPly => (compressed_ply::MAX_DEGREE, true),
            Self::Splat => (0, false),
            Self::Spz => (spz::MAX_DEGREE, false),
        };
        let mut losses = Vec::new();
        if cloud.degree > degree {
            losses.push(format!("the harmonics are cut from degree {} to {degree}", cloud.degree));
        }
        let is_flagged = self == Self::Spz && cloud.kind == SplatKind::Antialiased;
        if !has_comments && !is_flagged && cloud.kind != SplatKind::Gaussians {
            losses.push(format!("the kind `{}` is not kept, so plain Gaussians will be drawn", cloud.kind));
        }
        if !has_comments && cloud.up.is_some() {
            losses.push("which way is up is not kept".into());
        }
        let (kept, count) = (cloud.drawable_indices(), cloud.len());
        if kept.len() < count {
            let dropped = count - kept.len();
            losses.push(format!(
                "{dropped} of {count} splats are left out, as they are not finite or have no rotation"
            ));
        }
        let terms = terms(degree.min(cloud.degree));
        let clamped = kept.iter().filter(|&&splat| !self.is_in_range(cloud, splat as usize, terms)).count();
        if clamped > 0 {
            losses.push(format!(
                "{clamped} of {count} splats have a colour or size that is clamped to its range"
            ));
        }
        if self == Self::Spz
            && let Ok(bits) = spz::fraction_bits(cloud)
            && bits < spz::USUAL_FRACTION_BITS
        {
            losses.push(format!(
                "positions are rounded to 1/{} of a unit, so that the farthest fits",
                1 << bits
            ));
        }
        losses
    }

    fn is_in_range(self, cloud: &SplatCloud, splat: usize, terms: usize) -> bool {
        /// What rounding could have moved as far is not worth a word.
        const SLACK: f32 = 1.004;
        let (constant, rest) = cloud.harmonics_of(splat)[..terms].as_flattened().split_at(3);
        let within = |values: &[f32], limit: f32| values.iter().all(|value| value.abs() <= limit * SLACK);
        match self {
            Self::Ply | Self::Sog => true,
            Self::CompressedPly => within(rest, compressed_ply::MAX_TERM),
            Self::Splat => within(constant, term_of_color(1.0)),
            Self::Spz => {
                // That a thin splat grows to the least scale does not show.
                let longest = cloud.stored_log_scales(splat).into_iter().fold(f32::MIN, f32::max);
                within(constant, 0.5 / spz::COLOR_SCALE)
                    && within(rest, 1.0)
                    && spz::LOG_SCALES.contains(&longest)
            }
        }
    }
}
