//! Every kind of body as a convex core with a radius around it.

use any3d_cloud_kernels::coordinates::Coordinates;
use any3d_device::{In, arguments, rolled};

use crate::lattice::Lattice;
use crate::vector::{Wide, greater};

/// The number of axes of a solid: a box's three, and a sweep's one.
pub const AXES: usize = 4;

arguments! {
    /// What a set holds.
    pub enum Kind {
        /// Cubes of a lattice.
        Voxels,
        /// Segments.
        Lines,
        /// Triangles.
        Faces,
        /// A centre, plus or minus some of each of its axes, and a radius.
        Solids,
    }
}

arguments! {
    /// Numbered bodies of one kind. What other kinds use is empty.
    pub struct BodySet<'a> {
        /// Which.
        pub kind: Kind,
        /// Where voxels lie.
        pub lattice: Lattice,
        /// The voxels.
        pub cells: In<'a, [i32; 3]>,
        /// The points of lines and faces.
        pub points: Coordinates<'a>,
        /// Two of them for each line, or three for each face.
        pub corners: In<'a, u32>,
        /// For each solid its centre, then its axes with the longest first, and then its radius and two zeros.
        pub solids: In<'a, [f64; 3]>,
    }
}

/// The number of rows that a solid has in [`BodySet::solids`].
pub const SOLID_ROWS: usize = AXES + 2;

/// A body's core lies within `rest`, along each axis, of the segment `center ± along`.
#[derive(Clone, Copy)]
pub(crate) struct Outline {
    pub center: Wide,
    pub along: Wide,
    pub rest: Wide,
    pub radius: f64,
}

impl BodySet<'_> {
    #[inline(always)]
    fn point(&self, corner: usize) -> Wide {
        self.points.get(self.corners.get(corner) as usize).into()
    }

    #[inline(always)]
    fn solid_row(&self, body: usize, row: usize) -> Wide {
        self.solids.get(body * SOLID_ROWS + row).into()
    }

    #[inline(always)]
    pub(crate) fn outline(&self, body: usize) -> Outline {
        let (mut along, mut rest, mut radius) = (Wide::ZERO, Wide::ZERO, 0.0);
        let center = match self.kind {
            Kind::Voxels => {
                rest = Wide::splat(0.5 * self.lattice.voxel_size);
                self.lattice.center_of(self.cells.get(body)).into()
            }
            Kind::Lines => {
                let start = self.point(2 * body);
                along = (self.point(2 * body + 1) - start) * 0.5;
                start + along
            }
            Kind::Faces => {
                let a = self.point(3 * body);
                let (b, c) = (self.point(3 * body + 1) - a, self.point(3 * body + 2) - a);
                let reach = |b: f64, c: f64| greater(greater(b, c), 0.0);
                let (below, above) = ((-b).zip(-c, reach), b.zip(c, reach));
                // The product keeps a NaN, which the comparisons drop.
                rest = (above + below) * 0.5 + (b + c) * 0.0;
                a + (above - below) * 0.5
            }
            Kind::Solids => {
                along = self.solid_row(body, 1);
                for axis in rolled(AXES as u32 - 1) {
                    rest = rest + self.solid_row(body, 2 + axis as usize).abs();
                }
                radius = self.solid_row(body, AXES + 1).0;
                self.solid_row(body, 0)
            }
        };
        Outline { center, along, rest, radius }
    }

    /// A place that belongs to a body, which [`Self::support`] measures from.
    #[inline(always)]
    pub(crate) fn anchor(&self, body: usize) -> Wide {
        match self.kind {
            Kind::Voxels => self.lattice.center_of(self.cells.get(body)).into(),
            Kind::Lines | Kind::Faces => self.point(self.corner_count() as usize * body),
            Kind::Solids => self.solid_row(body, 0),
        }
    }

    #[inline(always)]
    fn corner_count(&self) -> u32 {
        if self.kind == Kind::Lines { 2 } else { 3 }
    }

    /// The point of a body's core that is farthest in a direction. It is read anew each time, which spares registers.
    #[inline(always)]
    pub(crate) fn support(&self, body: usize, direction: Wide) -> Wide {
        let mut farthest = Wide::ZERO;
        match self.kind {
            Kind::Voxels => {
                let half = 0.5 * self.lattice.voxel_size;
                farthest = direction.map(|value| if value < 0.0 { -half } else { half });
            }
            Kind::Lines | Kind::Faces => {
                let first = self.corner_count() as usize * body;
                for corner in rolled(self.corner_count() - 1) {
                    let offset = self.point(first + 1 + corner as usize) - self.point(first);
                    farthest = offset.or_else((offset - farthest).dot(direction) > 0.0, farthest);
                }
            }
            Kind::Solids => {
                for axis in rolled(AXES as u32) {
                    let axis = self.solid_row(body, 1 + axis as usize);
                    farthest = farthest + (-axis).or_else(axis.dot(direction) < 0.0, axis);
                }
            }
        }
        farthest
    }
}
