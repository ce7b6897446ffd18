//! Where VTK's images put their samples.

use std::array::from_fn;

use super::affine::{self, Affine};
use crate::Result;
use crate::vtk::Site;

pub(super) const NO_DIRECTION: [f64; 9] = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];

pub(super) struct ImageGrid {
    /// The first and the last index of points on each axis. Index zero is at the origin.
    pub extent: [i32; 6],
    pub origin: [f64; 3],
    pub spacing: [f64; 3],
    pub direction: [f64; 9],
}

impl ImageGrid {
    pub fn size(&self, site: Site) -> [usize; 3] {
        from_fn(|axis| {
            let points = (i64::from(self.extent[2 * axis + 1]) - i64::from(self.extent[2 * axis]) + 1).max(0);
            // A flat axis has one layer of cells, which lies in the plane of its points.
            points as usize - usize::from(site == Site::Cells && points > 1)
        })
    }

    /// `source` names the fields that it came from.
    pub fn index_to_world(&self, site: Site, source: &str) -> Result<Affine> {
        let (points, samples) = (self.size(Site::Points), self.size(site));
        let first: [f64; 3] =
            from_fn(|axis| f64::from(self.extent[2 * axis]) + (points[axis] - samples[axis]) as f64 / 2.0);
        let rows = from_fn(|row| from_fn(|axis| self.direction[3 * row + axis]));
        let mut map = affine::compose(rows, self.spacing, self.origin);
        for row in &mut map {
            row[3] += row[0] * first[0] + row[1] * first[1] + row[2] * first[2];
        }
        affine::checked(map, source)
    }
}
