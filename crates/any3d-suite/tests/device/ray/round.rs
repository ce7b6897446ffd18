//! Spheres, cylinders, cones and capsules, against marching through their inequalities.

use any3d::ray::{Bvh, Caps, Radii, Shape, Shapes};
use any3d_suite::vector::{dot, length, minus};

use super::plain::{Exact, along, exact};
use super::{Point, agreed, cast, scatter};

/// Whether a point is in the solid, and its share of the way along the axis.
fn holds(shape: Shape, [a, b]: [Exact; 2], [first, second]: [f64; 2], point: Exact) -> (bool, f64) {
    let (span, offset) = (minus(b, a), minus(point, a));
    let share = dot(offset, span) / dot(span, span);
    let gap = |share: f64| length(along(offset, span, -share)) - (first + share * (second - first));
    if shape != Shape::Capsule {
        return ((0.0..=1.0).contains(&share) && gap(share) <= 0.0, share);
    }
    // The gap to the sphere at a share is convex in it.
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..40 {
        let third = (high - low) / 3.0;
        if gap(low + third) < gap(high - third) { high -= third } else { low += third }
    }
    (gap(low) <= 0.0, share)
}

/// The first place where a ray enters or leaves the solid through a part that is not open.
fn march(solid: impl Fn(Exact) -> (bool, f64), caps: [bool; 2], origin: Point, direction: Point) -> f64 {
    let at = |distance: f64| solid(along(exact(origin), exact(direction), distance));
    for step in 0..1000 {
        let (mut near, mut far) = (step as f64 * 0.003, (step + 1) as f64 * 0.003);
        if at(near).0 != at(far).0 {
            for _ in 0..30 {
                let middle = (near + far) / 2.0;
                if at(middle).0 == at(near).0 { near = middle } else { far = middle }
            }
            if (0..2).all(|end| caps[end] || (at(near).1 - end as f64).abs() > 1e-7) {
                return near;
            }
        }
    }
    f64::INFINITY
}

#[test]
fn each_round_shape_is_hit_where_it_begins() {
    let (ends, origins) = ([[-0.4, 0.1, -0.3], [0.5, -0.2, 0.2]], scatter(80, 0.9, 1));
    let targets = scatter(80, 0.6, 2);
    let mut directions: Vec<Point> =
        origins.iter().zip(targets).map(|(from, to)| [0, 1, 2].map(|axis| to[axis] - from[axis])).collect();
    directions[..10].fill([0.9, -0.3, 0.5]);
    let cases: [(Shape, [f32; 2], [bool; 2]); 8] = [
        (Shape::Sphere, [0.6, 0.6], [true; 2]),
        (Shape::Cylinder, [0.4, 0.4], [true; 2]),
        (Shape::Cylinder, [0.4, 0.4], [false; 2]),
        (Shape::Cone, [0.6, 0.0], [true, false]),
        (Shape::Cone, [0.2, 0.6], [false, true]),
        (Shape::Capsule, [0.4, 0.4], [true; 2]),
        (Shape::Capsule, [0.6, 0.1], [true; 2]),
        (Shape::Capsule, [0.05, 1.2], [true; 2]),
    ];
    for (shape, radii, caps) in cases {
        let corners = shape.corners();
        let found = agreed(|device| {
            let vertices = device.upload(&ends[..corners]).unwrap();
            let each = device.upload(&radii[..if shape == Shape::Cylinder { 1 } else { corners }]).unwrap();
            let flags = device.upload(&caps.map(u8::from)[..corners]).unwrap();
            let caps = if shape == Shape::Cone { Caps::Each(flags.view()) } else { Caps::All(caps) };
            let shapes =
                Shapes { radii: Radii::Each(each.view()), caps, ..Shapes::new(shape, vertices.view()) };
            cast(&Bvh::of_shapes(device, &[shapes]).unwrap(), &origins, &directions)
        });
        let solid = |point: Exact| match shape {
            Shape::Sphere => (length(minus(point, exact(ends[0]))) <= radii[0].into(), 0.5),
            _ => holds(shape, ends.map(exact), radii.map(f64::from), point),
        };
        for (ray, &got) in found.distances.iter().enumerate() {
            let (got, wanted) = (f64::from(got), march(solid, caps, origins[ray], directions[ray]));
            assert!(
                got.min(wanted) > 2.99 || (got - wanted).abs() < 1e-4,
                "{shape:?} {radii:?}, ray {ray}: {got} is not {wanted}"
            );
        }
        assert!(found.faces.iter().filter(|&&face| face == 0).count() > 15);
    }
}

#[test]
fn thin_shapes_stay_round_from_far_away() {
    let origins: Vec<Point> = (0..20).map(|step| [0.0, (step as f32 + 0.5) * 1e-4, -1000.0]).collect();
    for (shape, vertices) in
        [(Shape::Sphere, &[[0.0; 3]][..]), (Shape::Cylinder, &[[-30.0, 0.0, 0.0], [70.0, 0.0, 0.0]])]
    {
        let found = agreed(|device| {
            let vertices = device.upload(vertices).unwrap();
            let shapes = Shapes { radii: Radii::All(1e-3), ..Shapes::new(shape, vertices.view()) };
            cast(&Bvh::of_shapes(device, &[shapes]).unwrap(), &origins, &[[0.0, 0.0, 1.0]])
        });
        assert_eq!(found.faces, [[0; 10], [-1; 10]].concat());
    }
}

#[test]
fn lists_are_numbered_in_a_row_and_a_quad_is_two_triangles() {
    let found = agreed(|device| {
        let corners =
            device.upload(&[[0.0, 0.0, 1.0], [2.0, 0.0, 1.0], [2.0, 2.0, 1.0], [0.0, 2.0, 1.0]]).unwrap();
        let some = device.upload(&[3, 1]).unwrap();
        let balls = Shapes {
            indices: Some(some.view()),
            radii: Radii::All(0.25),
            ..Shapes::new(Shape::Sphere, corners.view())
        };
        let bvh = Bvh::of_shapes(device, &[Shapes::new(Shape::Quad, corners.view()), balls]).unwrap();
        cast(&bvh, &[[0.5, 0.5, 0.0], [1.5, 1.5, 0.0], [0.0, 2.0, 0.0], [2.0, 0.0, 0.0]], &[[0.0, 0.0, 1.0]])
    });
    assert_eq!((found.faces, found.distances), (vec![0, 1, 2, 3], vec![1.0, 1.0, 0.75, 0.75]));
}
