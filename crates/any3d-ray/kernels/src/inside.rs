//! Whether points lie inside a mesh, by the number of times that a ray crosses it.
//!
//! One ray is exact for a closed mesh, however its faces are wound. Three vote, so that a small hole does no harm.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::{In, MapKernel, Out, arguments, entry_point, rolled};

use crate::aabb::is_in_range;
use crate::hit::triangle::Shear;
use crate::node::{Node, Slabs};
use crate::record::Record;
use crate::search::{Search, keys_of, walk};

/// Along no axis or diagonal. Each further ray has the parts of the one before, moved on by one.
const FIRST_DIRECTION: Vec3 = vec3(1.0, -0.618_034, -0.239_812);

struct Crossings<'a> {
    records: In<'a, Record>,
    slabs: Slabs,
    shear: Shear,
    count: u32,
}

impl Search for Crossings<'_> {
    #[inline(always)]
    fn keys(&self, node: &Node) -> [u32; 8] {
        keys_of(node.cross(&self.slabs, 0.0, f32::INFINITY))
    }

    #[inline(always)]
    fn bound(&self) -> Option<u32> {
        Some(0)
    }

    #[inline(always)]
    fn visit(&mut self, position: u32) {
        let ([a, b, c], origin) = (self.records.get(position as usize).points(), self.slabs.origin);
        self.count += (self.shear.cross_once([a - origin, b - origin, c - origin]).0 > 0.0) as u32;
    }
}

arguments! {
    /// Finds the points that lie inside.
    pub struct FindInside<'a> {
        /// A tree of triangles.
        pub nodes: In<'a, Node>,
        /// Its triangles.
        pub records: In<'a, Record>,
        /// The input.
        pub points: In<'a, Vec3>,
        /// One for a point inside, and else zero, unless this is empty.
        pub flags: Out<'a, u8>,
        /// Are negated for the points inside, unless this is empty.
        pub distances: Out<'a, f32>,
    }
}

impl MapKernel for FindInside<'_> {
    #[inline(always)]
    fn run(&self, index: usize) {
        let (point, unit) = (self.points.get(index), self.nodes.get(0).unit());
        let (mut direction, mut votes) = (FIRST_DIRECTION, 0);
        for ray in rolled(3) {
            if is_in_range(point) && (ray < 2 || votes == 1) {
                let slabs = Slabs::new(point, direction);
                let shear = Shear::new(direction, slabs.inverse, unit);
                let mut crossings = Crossings { records: self.records, slabs, shear, count: 0 };
                walk(self.nodes, &mut crossings);
                (direction, votes) =
                    (vec3(direction.z, direction.x, direction.y), votes + crossings.count % 2);
            }
        }
        if !self.flags.is_empty() {
            self.flags.set(index, (votes >= 2) as u8);
        }
        if !self.distances.is_empty() && votes >= 2 {
            self.distances.set(index, 0.0 - self.distances.get(index));
        }
    }
}

entry_point!(map find_inside: FindInside<'_>);
