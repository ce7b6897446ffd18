//! The shapes with flat sides.

use any3d_device::linear::Vec3;
use any3d_runtime::{Device, Result};

use super::draft::{Draft, check_sizes};
use crate::TriangleMesh;

/// The hull of some points about the origin, of which no four lie in one of its sides.
fn hull(device: &Device, points: &[[f64; 3]], radius: f64) -> Result<TriangleMesh> {
    check_sizes(&[("radius", radius)])?;
    let (count, at) =
        (points.len() as u32, |index: u32| Vec3::from(points[index as usize].map(|value| value as f32)));
    let triples =
        (0..count).flat_map(|a| (a + 1..count).flat_map(move |b| (a + 1..count).map(move |c| [a, b, c])));
    let faces = triples.filter(|&[a, b, c]| {
        let normal = (at(b) - at(a)).cross(at(c) - at(a));
        b != c && (0..count).all(|other| normal.dot(at(other) - at(a)) < 1e-3)
    });
    let vertices = points.iter().map(|point| point.map(|value| radius * value)).collect();
    Draft { vertices, faces: faces.collect() }.upload(device)
}

/// A regular tetrahedron with its vertices at `radius` from the origin, the last of them on the z axis.
pub fn tetrahedron(device: &Device, radius: f64) -> Result<TriangleMesh> {
    let (x, y, z) = (2_f64.sqrt() / 3.0, 6_f64.sqrt() / 3.0, -1.0 / 3.0);
    hull(device, &[[2.0 * x, 0.0, z], [-x, y, z], [-x, -y, z], [0.0, 0.0, 1.0]], radius)
}

/// A regular octahedron with its vertices on the axes, at `radius` from the origin.
pub fn octahedron(device: &Device, radius: f64) -> Result<TriangleMesh> {
    let on_axis = |axis: usize, side: f64| [0, 1, 2].map(|at| if at == axis { side } else { 0.0 });
    hull(device, [1.0, -1.0].map(|side| [0, 1, 2].map(|axis| on_axis(axis, side))).as_flattened(), radius)
}

/// A regular icosahedron about the origin with edges of twice `radius`, so its vertices are 1.902 times that away.
pub fn icosahedron(device: &Device, radius: f64) -> Result<TriangleMesh> {
    let golden = (1.0 + 5_f64.sqrt()) / 2.0;
    // Three golden rectangles, one across each axis.
    let corners = [(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)];
    let rectangles = [
        corners.map(|(u, v)| [u, 0.0, golden * v]),
        corners.map(|(u, v)| [0.0, golden * u, v]),
        corners.map(|(u, v)| [golden * u, -v, 0.0]),
    ];
    hull(device, rectangles.as_flattened(), radius)
}

/// A box from the origin to the corner at these positive x, y and z.
pub fn cuboid(device: &Device, [width, height, depth]: [f64; 3]) -> Result<TriangleMesh> {
    check_sizes(&[("width", width), ("height", height), ("depth", depth)])?;
    // The bit of a vertex's index for each axis.
    let (x, y, z) = (1, 4, 2);
    let vertex = |index: usize| {
        [(x, width), (y, height), (z, depth)].map(|(bit, side)| if index & bit == 0 { 0.0 } else { side })
    };
    let mut draft = Draft { vertices: (0..8).map(vertex).collect(), faces: Vec::new() };
    for [u, v, across] in [[x, y, z], [y, z, x], [z, x, y]] {
        draft.add_quad([0, v, u + v, u]);
        draft.add_quad([0, u, u + v, v].map(|corner| corner + across));
    }
    draft.upload(device)
}
