use any3d::formats::{Positions, read_geometry};
use any3d_suite::{cpu, data};

use super::{Found, Mesh, Point, agreed, cast, scatter};

/// Rays from a point to each vertex, to the middle of each edge, and in some other directions.
fn aimed(mesh: &Mesh, origin: Point) -> Vec<Point> {
    let middles =
        mesh.faces.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).filter(|(a, b)| a < b).map(
            |(a, b)| {
                [0, 1, 2]
                    .map(|axis| (mesh.vertices[a as usize][axis] + mesh.vertices[b as usize][axis]) / 2.0)
            },
        );
    let targets = mesh.vertices.iter().copied().chain(middles);
    targets
        .map(|target| [0, 1, 2].map(|axis| target[axis] - origin[axis]))
        .chain(scatter(50, 1.0, 1))
        .collect()
}

fn escapes(found: &Found) -> usize {
    found.faces.iter().filter(|&&face| face < 0).count()
}

#[test]
fn no_ray_leaves_a_closed_mesh_at_any_scale() {
    for (scale, shift) in [(1.0, 0.0), (1e-25, 0.0), (1e25, 0.0), (1.0, 1e5), (1e-6, 0.3)] {
        let place = |point: Point| point.map(|part| part * scale + shift);
        let (mesh, origin) = (Mesh::ball(8).mapped(place), place([0.1, -0.2, 0.3]));
        let found = agreed(|device| cast(&mesh.bvh(device), &[origin], &aimed(&mesh, origin)));
        assert_eq!(escapes(&found), 0, "at scale {scale} and {shift} away");
    }
}

#[test]
fn no_ray_leaves_real_meshes() {
    for name in ["spot_triangulated.obj", "fandisk.obj", "knot.ply"] {
        let Some(path) = data(&format!("meshes/{name}")) else { return };
        let file = read_geometry(path).unwrap();
        let vertices = match file.positions {
            Positions::F32(vertices) => vertices,
            Positions::F64(vertices) => {
                vertices.iter().map(|vertex| vertex.map(|part| part as f32)).collect()
            }
        };
        let mesh = Mesh { vertices, faces: file.faces };
        let bvh = mesh.bvh(&cpu());
        let [low, high] = bvh.bounds().unwrap();
        let in_box =
            |share: Point| [0, 1, 2].map(|axis| low[axis] + (high[axis] - low[axis]) * (share[axis] + 0.5));
        let points = scatter(300, 0.5, 2).into_iter().map(in_box);
        let inside: Vec<_> =
            points.filter(|point| mesh.winding_number(point.map(f64::from)).abs() > 0.5).take(5).collect();
        assert_eq!(inside.len(), 5);
        for origin in inside {
            assert_eq!(escapes(&cast(&bvh, &[origin], &aimed(&mesh, origin))), 0, "{name} from {origin:?}");
        }
    }
}
