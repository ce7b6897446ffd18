//! How far apart a cloud's points lie, which gives lengths that suit it in any unit.

use any3d_runtime::Result;

use crate::{Distance, Index};

/// On a surface, the mean distance to so many nearest points is about their spacing.
const NEIGHBORS: usize = 8;

/// The result of [`Index::spacings`], on the host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spacings {
    /// Each point's mean distance to its 8 nearest points, of which it is one.
    pub each: Vec<f32>,
    /// The median of those above zero, so that a scanner's void returns do not count. It is zero if there are none.
    pub usual: f64,
}

impl Index {
    /// How far apart the points lie.
    pub fn spacings(&self) -> Result<Spacings> {
        let each = self.mean_distances(NEIGHBORS, Distance::Plain)?.download()?;
        let mut apart: Vec<_> = each.iter().copied().filter(|&mean| mean > 0.0 && mean.is_finite()).collect();
        let usual = match apart.len() {
            0 => 0.0,
            len => *apart.select_nth_unstable_by(len / 2, f32::total_cmp).1,
        };
        Ok(Spacings { each, usual: usual.into() })
    }
}
