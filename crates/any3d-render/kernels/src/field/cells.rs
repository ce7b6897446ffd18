//! An unstructured mesh of tetrahedra and hexahedra. A wedge or a pyramid is a hexahedron with repeated corners.

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::{In, Vec4, arguments, unroll};
use any3d_ray_kernels::aabb::magnitude;
use any3d_ray_kernels::node::Node;
use any3d_ray_kernels::search::{Search, keys_around, walk};

use super::Field;
use super::regular::trilinear;
use crate::space::xyz;

/// How far outside a cell a point may be, in the cell's own coordinates, so that no gap opens between two.
const TOLERANCE: f32 = 1e-4;
const NEWTON_STEPS: u32 = 10;

/// The fifth corner of a tetrahedron.
pub const NO_CORNER: u32 = u32::MAX;

arguments! {
    /// See the module. Its coordinates are about one unit across.
    pub struct Cells<'a> {
        /// A tree over the cells.
        pub nodes: In<'a, Node>,
        /// By their positions in it, the vertices of each, with x running fastest.
        pub corners: In<'a, [Vec4<u32>; 2]>,
        /// The position and the value of each vertex.
        pub vertices: In<'a, Vec4<f32>>,
        /// By position, a value for each cell. If this is empty, those of the vertices count.
        pub cell_values: In<'a, f32>,
    }
}

struct Locate<'a> {
    field: Cells<'a>,
    point: Vec3,
    value: Option<f32>,
}

/// The weights of three columns that add up to a vector.
#[inline(always)]
fn solve(first: Vec3, second: Vec3, third: Vec3, sum: Vec3) -> Vec3 {
    Mat3::from_rows(first, second, third).inverse().transposed_times(sum)
}

impl Locate<'_> {
    /// From the point, with its value.
    #[inline(always)]
    fn vertex(&self, index: u32) -> (Vec3, f32) {
        let Vec4(vertex) = self.field.vertices.get(index as usize);
        (xyz(vertex) - self.point, vertex[3])
    }

    #[inline(always)]
    fn in_tetrahedron(&self, [a, b, c, d]: [u32; 4]) -> Option<f32> {
        let (a, b, c, d) = (self.vertex(a), self.vertex(b), self.vertex(c), self.vertex(d));
        let at = solve(b.0 - a.0, c.0 - a.0, d.0 - a.0, -a.0);
        let is_inside = (at.x >= -TOLERANCE) & (at.y >= -TOLERANCE) & (at.z >= -TOLERANCE);
        (is_inside & (at.x + at.y + at.z <= 1.0 + TOLERANCE))
            .then(|| a.1 + at.dot(vec3(b.1 - a.1, c.1 - a.1, d.1 - a.1)))
    }

    #[inline(always)]
    fn in_hexahedron(&self, corners: [Vec4<u32>; 2]) -> Option<f32> {
        // Differences along each axis turn the corners into the factors of 1, x, y, xy, z, xz, yz and xyz.
        let (mut terms, mut values) = ([Vec3::ZERO; 8], [0.0; 8]);
        unroll::<8>(
            #[inline(always)]
            |corner| (terms[corner], values[corner]) = self.vertex(corners[corner / 4].0[corner % 4]),
        );
        unroll::<24>(
            #[inline(always)]
            |step| {
                let (corner, bit) = (step % 8, 1 << (step / 8));
                if corner & bit != 0 {
                    terms[corner] = terms[corner] - terms[corner ^ bit];
                }
            },
        );
        let ([one, x, y, xy, z, xz, yz, xyz], mut at, mut steps) = (terms, vec3(0.5, 0.5, 0.4), 0);
        loop {
            let (twist, lean) = (xy.plus_scaled(xyz, at.z), x.plus_scaled(xz, at.z));
            let (by_x, side) = (lean.plus_scaled(twist, at.y), y.plus_scaled(yz, at.z));
            let by_z = z.plus_scaled(xz, at.x).plus_scaled(yz.plus_scaled(xyz, at.x), at.y);
            let miss = one.plus_scaled(z, at.z).plus_scaled(side, at.y).plus_scaled(by_x, at.x);
            let change = solve(by_x, side.plus_scaled(twist, at.x), by_z, miss);
            (at, steps) = (at - change, steps + 1);
            if !change.is_finite() || steps == NEWTON_STEPS {
                return None;
            }
            if magnitude(change) < 10.0 * TOLERANCE {
                return (magnitude(at - vec3(0.5, 0.5, 0.5)) <= 0.5 + TOLERANCE)
                    .then(|| trilinear(values, at));
            }
        }
    }
}

impl Search for Locate<'_> {
    #[inline(always)]
    fn keys(&self, node: &Node) -> [u32; 8] {
        keys_around(node, self.point)
    }

    #[inline(always)]
    fn bound(&self) -> Option<u32> {
        self.value.is_none().then_some(0)
    }

    #[inline(always)]
    fn visit(&mut self, position: u32) {
        if self.value.is_some() {
            return;
        }
        let corners = self.field.corners.get(position as usize);
        self.value = if corners[1].0[0] == NO_CORNER {
            self.in_tetrahedron(corners[0].0)
        } else {
            self.in_hexahedron(corners)
        };
        if self.value.is_some() && !self.field.cell_values.is_empty() {
            self.value = Some(self.field.cell_values.get(position as usize));
        }
    }
}

impl Field for Cells<'_> {
    #[inline(always)]
    fn value(&self, point: Vec3) -> f32 {
        let mut locate = Locate { field: *self, point, value: None };
        walk(self.nodes, &mut locate);
        locate.value.unwrap_or(f32::NAN)
    }
}
