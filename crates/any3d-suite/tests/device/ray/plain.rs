//! Geometry in float64, by the textbook.

use any3d_suite::vector::{cross, dot, length, minus};

use super::{Found, Mesh, Point};

pub type Exact = [f64; 3];

pub fn exact(point: Point) -> Exact {
    point.map(f64::from)
}

pub fn along(start: Exact, way: Exact, factor: f64) -> Exact {
    [0, 1, 2].map(|axis| start[axis] + factor * way[axis])
}

impl Mesh {
    pub fn corners(&self, face: usize) -> [Exact; 3] {
        self.faces[face].map(|vertex| exact(self.vertices[vertex as usize]))
    }

    pub fn point_at(&self, face: i32, [u, v]: [f32; 2]) -> Exact {
        let [a, b, c] = self.corners(face as usize);
        along(along(a, minus(b, a), u.into()), minus(c, a), v.into())
    }

    /// The distance and the face of the first hit, by Cramer's rule on every face.
    pub fn first_hit(&self, origin: Point, direction: Point) -> Option<(f64, usize)> {
        let hit = |face: usize| {
            let ([a, b, c], direction) = (self.corners(face), exact(direction));
            let (first, second, offset) = (minus(b, a), minus(c, a), minus(exact(origin), a));
            let volume = -dot(direction, cross(first, second));
            let (u, v) = (
                -dot(direction, cross(offset, second)) / volume,
                -dot(direction, cross(first, offset)) / volume,
            );
            let distance = dot(offset, cross(first, second)) / volume;
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance >= 0.0).then_some((distance, face))
        };
        (0..self.faces.len()).filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Gives the number of hits.
    pub fn assert_first_hits(&self, found: &Found, origins: &[Point], directions: &[Point]) -> usize {
        for (ray, (&origin, &direction)) in origins.iter().zip(directions).enumerate() {
            let Some((distance, face)) = self.first_hit(origin, direction) else {
                assert_eq!((found.distances[ray], found.faces[ray]), (f32::INFINITY, -1), "ray {ray}");
                continue;
            };
            assert_eq!(found.faces[ray], face as i32, "ray {ray}");
            let wanted = along(exact(origin), exact(direction), distance);
            let by_distance = along(exact(origin), exact(direction), found.distances[ray].into());
            for got in [by_distance, self.point_at(face as i32, found.barycentrics[ray])] {
                assert!(length(minus(got, wanted)) < 1e-4, "ray {ray}: {got:?} is not {wanted:?}");
            }
        }
        found.faces.iter().filter(|&&face| face >= 0).count()
    }

    pub fn distance_to(&self, face: usize, point: Exact) -> f64 {
        let [a, b, c] = self.corners(face);
        let (normal, edges) = (cross(minus(b, a), minus(c, a)), [(a, b), (b, c), (c, a)]);
        if edges.iter().all(|&(from, to)| dot(cross(minus(to, from), minus(point, from)), normal) > 0.0) {
            return dot(minus(point, a), normal).abs() / length(normal);
        }
        let to_edge = |(from, to): (Exact, Exact)| {
            let share =
                dot(minus(point, from), minus(to, from)) / dot(minus(to, from), minus(to, from)).max(1e-300);
            length(minus(point, along(from, minus(to, from), share.clamp(0.0, 1.0))))
        };
        edges.map(to_edge).into_iter().fold(f64::INFINITY, f64::min)
    }

    /// By the solid angles of Van Oosterom and Strackee.
    pub fn winding_number(&self, point: Exact) -> f64 {
        let angle = |face| {
            let [a, b, c] = self.corners(face).map(|corner| minus(corner, point));
            let [p, q, r] = [a, b, c].map(length);
            dot(a, cross(b, c)).atan2(p * q * r + dot(a, b) * r + dot(b, c) * p + dot(c, a) * q)
        };
        (0..self.faces.len()).map(angle).sum::<f64>() / std::f64::consts::TAU
    }
}
