//! An unstructured mesh of tetrahedra and hexahedra. A wedge or a pyramid is a hexahedron with repeated corners.

use any3d_device::linear::{Mat3, Vec3, vec3};
use any3d_device::math::fma;
use any3d_device::{In, Vec4, arguments, rolled};
use any3d_ray_kernels::aabb::magnitude;
use any3d_ray_kernels::node::Node;
use any3d_ray_kernels::search::{Search, keys_around, walk};

use super::Field;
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

    /// Newton's method. Each step reads the corners anew, since keeping them would take more registers than there are.
    #[inline(always)]
    fn in_hexahedron(&self, position: u32) -> Option<f32> {
        let corners = self.field.corners.slice(position as usize..position as usize + 1).cast::<u32>();
        let (mut at, mut steps) = (vec3(0.5, 0.5, 0.4), 0);
        loop {
            let (mut miss, mut by_x, mut by_y, mut by_z) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);
            let (mut value, mut slope) = (0.0, Vec3::ZERO);
            for corner in rolled(8) {
                let share =
                    |part: f32, bit: u32| if corner & bit == 0 { (1.0 - part, -1.0) } else { (part, 1.0) };
                let ((x, dx), (y, dy), (z, dz)) = (share(at.x, 1), share(at.y, 2), share(at.z, 4));
                let (weight, rates) = (x * y * z, vec3(dx * y * z, x * dy * z, x * y * dz));
                let (vertex, own) = self.vertex(corners.get(corner as usize));
                (miss, by_x) = (miss.plus_scaled(vertex, weight), by_x.plus_scaled(vertex, rates.x));
                (by_y, by_z) = (by_y.plus_scaled(vertex, rates.y), by_z.plus_scaled(vertex, rates.z));
                (value, slope) = (fma(own, weight, value), slope.plus_scaled(rates, own));
            }
            let change = solve(by_x, by_y, by_z, miss);
            (at, steps) = (at - change, steps + 1);
            if !change.is_finite() || steps == NEWTON_STEPS {
                return None;
            }
            if magnitude(change) < 10.0 * TOLERANCE {
                let is_inside = magnitude(at - vec3(0.5, 0.5, 0.5)) <= 0.5 + TOLERANCE;
                return is_inside.then_some(value - slope.dot(change));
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
            self.in_hexahedron(position)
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
