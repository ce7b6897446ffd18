//! The closest point of a mesh.

use any3d_device::linear::Vec3;
use any3d_device::math::{max, min, sqrt};
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use crate::aabb::is_in_range;
use crate::node::Node;
use crate::record::Record;
use crate::search::{Search, walk};

/// The point of a triangle that is nearest to the origin: its squared distance, and the weights of two corners.
///
/// The triangle is a corner and two edges. All three sides compete with the inside, so it may be degenerate.
#[inline(always)]
fn nearest(corner: Vec3, first: Vec3, second: Vec3) -> (f32, f32, f32) {
    let along = |start: Vec3, edge: Vec3| min(max(-start.dot(edge) / edge.dot(edge), 0.0), 1.0);
    let mut best = (f32::INFINITY, 0.0, 0.0);
    let mut offer = |u: f32, v: f32| {
        let point = corner.plus_scaled(first, u).plus_scaled(second, v);
        if point.dot(point) < best.0 {
            best = (point.dot(point), u, v);
        }
    };
    let normal = first.cross(second);
    let share = 1.0 / normal.dot(normal);
    let (u, v) = (second.cross(corner).dot(normal) * share, corner.cross(first).dot(normal) * share);
    if (u >= 0.0) & (v >= 0.0) & (u + v <= 1.0) {
        offer(u, v);
    }
    offer(along(corner, first), 0.0);
    offer(0.0, along(corner, second));
    let across = along(corner + first, second - first);
    offer(1.0 - across, across);
    best
}

struct Nearest<'a> {
    records: In<'a, Record>,
    point: Vec3,
    scale: f32,
    square: f32,
    weights: [f32; 2],
    face: u32,
    position: u32,
}

impl Search for Nearest<'_> {
    #[inline(always)]
    fn keys(&self, node: &Node) -> [u32; 8] {
        let squares = node.squared_gaps(self.point, self.scale);
        core::array::from_fn(|slot| squares[slot].to_bits())
    }

    #[inline(always)]
    fn bound(&self) -> Option<u32> {
        Some(self.square.to_bits())
    }

    #[inline(always)]
    fn visit(&mut self, position: u32) {
        let record = self.records.get(position as usize);
        let ([a, b, c], scale) = (record.points(), self.scale);
        let (square, u, v) = nearest((a - self.point) * scale, (b - a) * scale, (c - a) * scale);
        if (square < self.square) | (square == self.square) & (record.rank() < self.face) {
            (self.square, self.weights, self.face, self.position) = (square, [u, v], record.rank(), position);
        }
    }
}

arguments! {
    /// Finds the closest point of the mesh for each point. Ties go to the lowest face.
    pub struct FindClosest<'a> {
        /// A tree of triangles.
        pub nodes: In<'a, Node>,
        /// Its triangles.
        pub records: In<'a, Record>,
        /// The input.
        pub points: In<'a, Vec3>,
        /// How far to look.
        pub max_distance: f32,
        /// A result, which is infinite where there is no such point.
        pub distances: Out<'a, f32>,
        /// A result, or -1. If this is empty, so are those that follow.
        pub faces: Out<'a, i32>,
        /// A result, or zeros.
        pub barycentrics: Out<'a, [f32; 2]>,
        /// A result, or NaN.
        pub closest: Out<'a, Vec3>,
    }
}

impl MapKernel for FindClosest<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        // At about one unit for the whole mesh, fourth powers of lengths stay in range.
        let (point, scale) = (self.points.get(index), self.nodes.get(0).unit() / (1 << 20) as f32);
        let square = min(self.max_distance * scale * (self.max_distance * scale), f32::MAX);
        let (records, face) = (self.records, u32::MAX);
        let mut best = Nearest { records, point, scale, square, weights: [0.0; 2], face, position: 0 };
        if is_in_range(point) {
            walk(self.nodes, &mut best);
        }
        let is_found = best.face != u32::MAX;
        self.distances.set(index, if is_found { sqrt(best.square) / scale } else { f32::INFINITY });
        if self.faces.is_empty() {
            return;
        }
        let mut closest = Vec3::from([f32::NAN; 3]);
        if is_found {
            let [a, b, c] = records.get(best.position as usize).points();
            closest = a.plus_scaled(b - a, best.weights[0]).plus_scaled(c - a, best.weights[1]);
        }
        self.faces.set(index, best.face as i32);
        self.barycentrics.set(index, best.weights);
        self.closest.set(index, closest);
    }
}

entry_point!(map find_closest: FindClosest<'_>);
