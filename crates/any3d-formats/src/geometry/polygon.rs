//! Cuts polygons into triangles.

use std::array;

use earcut::Earcut;

use super::Positions;
use crate::Result;
use crate::error::bail;

/// Ear clipping can take time that grows with the square of this.
const MAX_CORNERS: usize = 1 << 16;

/// Keeps its buffers from one polygon to the next.
#[derive(Default)]
pub(super) struct Triangulator {
    outline: Vec<[f64; 2]>,
    ears: Vec<u32>,
    earcut: Earcut<f64>,
}

impl Triangulator {
    /// Appends triangles that cover the polygon and turn as it does. Every corner is in range.
    pub fn append(
        &mut self,
        corners: &[u32],
        positions: &Positions,
        faces: &mut Vec<[u32; 3]>,
    ) -> Result<()> {
        if corners.len() > MAX_CORNERS {
            bail!(Limit, "a polygon has {} corners, past the limit of {MAX_CORNERS}", corners.len());
        }
        self.ears.clear();
        if corners.len() > 3 && self.flatten(corners, positions) && !self.is_convex() {
            self.earcut.earcut(self.outline.iter().copied(), &[], &mut self.ears);
        }
        let ears = self.ears.as_chunks::<3>().0;
        if ears.is_empty() {
            faces.extend(corners.windows(2).skip(1).map(|side| [corners[0], side[0], side[1]]));
            return Ok(());
        }
        let area: f64 = ears.iter().map(|ear| turn(ear.map(|corner| self.outline[corner as usize]))).sum();
        let ears = ears.iter().map(|&[a, b, c]| if area < 0.0 { [a, c, b] } else { [a, b, c] });
        faces.extend(ears.map(|ear| ear.map(|corner| corners[corner as usize])));
        Ok(())
    }

    /// Views the polygon along an axis from which it runs counter-clockwise. False if it has no area.
    fn flatten(&mut self, corners: &[u32], positions: &Positions) -> bool {
        let origin = positions.at(corners[0] as usize);
        let offset = |corner: u32| -> [f64; 3] {
            let point = positions.at(corner as usize);
            array::from_fn(|axis| point[axis] - origin[axis])
        };
        let across = |axis: usize| [(axis + 1) % 3, (axis + 2) % 3];
        let normal = corners.windows(2).fold([0.0; 3], |sum, side| {
            let (a, b) = (offset(side[0]), offset(side[1]));
            array::from_fn(|axis| {
                let [u, v] = across(axis);
                sum[axis] + a[u] * b[v] - a[v] * b[u]
            })
        });
        let axis = (0..3).max_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs())).unwrap_or(0);
        let ([u, v], sign) = (across(axis), normal[axis].signum());
        self.outline.clear();
        self.outline.extend(corners.iter().map(|&corner| offset(corner)).map(|at| [sign * at[u], at[v]]));
        normal[axis].is_normal()
    }

    /// A straight corner does not count as convex, since a fan would have a triangle with no area there.
    fn is_convex(&self) -> bool {
        let count = self.outline.len();
        (0..count).all(|first| turn(array::from_fn(|step| self.outline[(first + step) % count])) > 0.0)
    }
}

/// Twice the signed area.
fn turn([a, b, c]: [[f64; 2]; 3]) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}
