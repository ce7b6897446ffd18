//! Distances between convex bodies by trying all pairs of their features.

use std::array::from_fn;

use any3d::cloud::Transform;
use any3d::voxel::{Lattice, Primitive, Shape};
use any3d_suite::vector::{cross, dot, length, minus};

type Point = [f64; 3];

fn between([a, b]: [Point; 2], share: f64) -> Point {
    from_fn(|axis| a[axis] + share * (b[axis] - a[axis]))
}

fn to_segment(point: Point, [a, b]: [Point; 2]) -> f64 {
    let share = dot(minus(point, a), minus(b, a)) / dot(minus(b, a), minus(b, a)).max(1e-300);
    length(minus(point, between([a, b], share.clamp(0.0, 1.0))))
}

enum Hull {
    /// The map into a box's frame, and half of its sides.
    Box(Transform, Point),
    /// A segment, or a triangle.
    Flat,
}

/// A box, segment or triangle, and a radius around it.
pub struct Body {
    hull: Hull,
    edges: Vec<[Point; 2]>,
    radius: f64,
}

impl Body {
    pub fn segment(ends: [Point; 2]) -> Self {
        Self { hull: Hull::Flat, edges: vec![ends], radius: 0.0 }
    }

    pub fn triangle([a, b, c]: [Point; 3]) -> Self {
        Self { hull: Hull::Flat, edges: vec![[a, b], [b, c], [c, a]], radius: 0.0 }
    }

    pub fn voxel(lattice: Lattice, cell: [i32; 3]) -> Self {
        let center =
            from_fn(|axis| lattice.origin[axis] + (f64::from(cell[axis]) + 0.5) * lattice.voxel_size);
        Self::primitive(&Shape::Box { size: [lattice.voxel_size; 3] }.at(Transform::shift(center)))
    }

    pub fn primitive(&Primitive { shape, pose }: &Primitive) -> Self {
        let rod = |radius, half: f64| Self {
            radius,
            ..Self::segment([-half, half].map(|z| pose.apply([0.0, 0.0, z])))
        };
        match shape {
            Shape::Sphere { radius } => rod(radius, 0.0),
            Shape::Capsule { radius, height } => rod(radius, height / 2.0),
            Shape::Box { size } => {
                let corner =
                    |bits: usize| pose.apply(from_fn(|axis| size[axis] * ((bits >> axis & 1) as f64 - 0.5)));
                let pairs = (0..8).flat_map(|bits| [1, 2, 4].map(|bit| [bits, bits | bit]));
                let edges = pairs.filter(|[from, to]| from != to).map(|pair| pair.map(corner)).collect();
                Self {
                    hull: Hull::Box(pose.inverse().unwrap(), size.map(|side| side / 2.0)),
                    edges,
                    radius: 0.0,
                }
            }
            _ => unreachable!(),
        }
    }

    fn to_point(&self, point: Point) -> f64 {
        if let Hull::Box(to_box, half) = &self.hull {
            let local = to_box.apply(point);
            return length(from_fn(|axis| (local[axis].abs() - half[axis]).max(0.0)));
        }
        if let [[a, b], [_, c], _] = self.edges[..] {
            let normal = cross(minus(b, a), minus(c, a));
            if self
                .edges
                .iter()
                .all(|&[from, to]| dot(normal, cross(minus(to, from), minus(point, from))) > 1e-20)
            {
                return dot(normal, minus(point, a)).abs() / length(normal);
            }
        }
        self.edges.iter().map(|&edge| to_segment(point, edge)).fold(f64::INFINITY, f64::min)
    }

    /// The distance is convex along an edge, so a ternary search finds its least.
    fn to_edge(&self, edge: [Point; 2]) -> f64 {
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..70 {
            let (left, right) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
            match self.to_point(between(edge, left)) < self.to_point(between(edge, right)) {
                true => high = right,
                false => low = left,
            }
        }
        self.to_point(between(edge, low))
    }

    /// Whether the gap is at most a margin. Of two polytopes' nearest points, one can be taken on an edge.
    pub fn is_within(&self, other: &Self, margin: f64) -> bool {
        let reach = self.radius + other.radius + margin + 1e-9;
        let span = |body: &Self| {
            body.edges.iter().flatten().map(|&end| length(minus(end, body.edges[0][0]))).fold(0.0, f64::max)
        };
        let comes_near = |a: &Self, b: &Self| a.edges.iter().any(|&edge| b.to_edge(edge) <= reach);
        other.to_point(self.edges[0][0]) <= reach + span(self)
            && self.to_point(other.edges[0][0]) <= reach + span(other)
            && (comes_near(self, other) || comes_near(other, self))
    }
}
