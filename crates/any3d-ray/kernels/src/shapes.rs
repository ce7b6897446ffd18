//! From a user's arrays to records and boxes.

use any3d_device::linear::{Vec3, vec3};
use any3d_device::{In, MapKernel, Out, arguments, entry_point};

use crate::aabb::Aabb;
use crate::record::{Record, kind};

arguments! {
    /// What a list of shapes holds.
    pub enum Shape {
        /// Three vertices each.
        Triangle,
        /// Four vertices each, as the triangles 0, 1, 3 and 2, 3, 1.
        Quad,
        /// One vertex each.
        Sphere,
        /// Two vertices each, with one radius.
        Cylinder,
        /// Two vertices each, with a radius for each.
        Cone,
        /// The same, with round ends.
        Capsule,
    }
}

impl Shape {
    /// The number of vertices of one shape.
    #[inline(always)]
    pub fn corners(self) -> usize {
        let is = |shape: Self| (self == shape) as usize;
        2 + is(Self::Triangle) + 2 * is(Self::Quad) - is(Self::Sphere)
    }

    /// The number of primitives of one shape.
    #[inline(always)]
    pub fn primitives(self) -> usize {
        1 + (self == Self::Quad) as usize
    }

    /// The shape that a primitive belongs to, and the places in the list of indices of its three vertices.
    ///
    /// The last vertex repeats where there are fewer.
    #[inline(always)]
    pub fn places(self, primitive: usize) -> (usize, [usize; 3]) {
        if self == Self::Quad {
            let (first, turn) = (primitive / 2 * 4, primitive % 2 * 2);
            return (primitive / 2, [first + turn, first + turn + 1, first + 3 - turn]);
        }
        let (first, last) = (primitive * self.corners(), self.corners() - 1);
        (primitive, [first, first + last.min(1), first + last])
    }
}

arguments! {
    /// Writes the box and the record of each primitive of one list.
    pub struct ListPrimitives<'a> {
        /// What the list holds.
        pub shape: Shape,
        /// Not empty.
        pub vertices: In<'a, Vec3>,
        /// The vertices of each shape. If this is empty, they follow each other.
        pub indices: In<'a, u32>,
        /// One for each cylinder, and else for each vertex. If this is empty, all have `radius`.
        pub radii: In<'a, f32>,
        /// See `radii`.
        pub radius: f32,
        /// For each vertex, whether it closes a cylinder or a cone. If this is empty, `caps` says so.
        pub vertex_caps: In<'a, u8>,
        /// Bit 0 closes each first end, and bit 1 each second.
        pub caps: u32,
        /// The number of the list.
        pub part: u32,
        /// The rank of its first primitive.
        pub first: u32,
        /// The position in the results for each rank. If this is empty, it is the rank.
        pub positions: In<'a, u32>,
        /// A result.
        pub boxes: Out<'a, Aabb>,
        /// A result, unless it is empty.
        pub records: Out<'a, Record>,
        /// From zero, the complement of the lowest rank that names a vertex that does not exist.
        pub fault: Out<'a, u32>,
    }
}

impl MapKernel for ListPrimitives<'_> {
    #[inline(always)]
    fn run(&self, primitive: usize) {
        let (rank, (shape, [a, b, c])) = (self.first + primitive as u32, self.shape.places(primitive));
        let vertex =
            |place: usize| if self.indices.is_empty() { place } else { self.indices.get(place) as usize };
        let (a, b, c, last) = (vertex(a), vertex(b), vertex(c), self.vertices.len() - 1);
        if a.max(b).max(c) > last {
            self.fault.atomic(0).max(!rank);
        }
        let (a, b, c) = (a.min(last), b.min(last), c.min(last));
        let (kind, third) = if matches!(self.shape, Shape::Triangle | Shape::Quad) {
            (kind::TRIANGLE, self.vertices.get(c))
        } else {
            let (first, second) = if self.shape == Shape::Cylinder { (shape, shape) } else { (a, b) };
            let radii = match self.radii.is_empty() {
                true => vec3(1.0, 1.0, 0.0) * self.radius,
                false => vec3(self.radii.get(first), self.radii.get(second), 0.0),
            };
            let is_closed = |vertex: usize| (self.vertex_caps.get(vertex) != 0) as u32;
            let kind = match self.shape {
                Shape::Sphere => kind::SPHERE,
                Shape::Capsule => kind::CAPSULE,
                _ if self.vertex_caps.is_empty() => kind::CONE | self.caps,
                _ => kind::CONE | is_closed(a) | is_closed(b) << 1,
            };
            (kind, radii)
        };
        let record = Record::new(kind, [self.vertices.get(a), self.vertices.get(b), third], rank, self.part);
        let position = if self.positions.is_empty() { rank } else { self.positions.get(rank as usize) };
        self.boxes.set(position as usize, record.bounds());
        if !self.records.is_empty() {
            self.records.set(position as usize, record);
        }
    }
}

entry_point!(map list_primitives: ListPrimitives<'_>);
