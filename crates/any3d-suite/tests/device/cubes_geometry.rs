//! Marching cubes against closed forms.

use std::f64::consts::PI;

use any3d::formats::{Values, Volume};
use any3d::surface::{Inside, MarchingCubes};

use crate::meshes::{bytes, enclosed_volume, euler_characteristic, length, mesh_everywhere, volume};

const CENTRE: [f32; 3] = [20.3, 18.1, 16.6];
const RADIUS: f32 = 14.0;
const BALL: f64 = 4.0 / 3.0 * PI * 14.0 * 14.0 * 14.0;

fn from_centre(point: [f32; 3]) -> [f32; 3] {
    [0, 1, 2].map(|axis| point[axis] - CENTRE[axis])
}

fn distance_to_centre() -> Volume {
    volume([41, 37, 34], |point| length(from_centre(point)))
}

#[test]
fn a_sphere_has_its_radius_volume_and_normals() {
    let sphere = mesh_everywhere(
        &distance_to_centre(),
        MarchingCubes::at(RADIUS.into()).inside(Inside::Below).normals(true),
    );
    assert_eq!(euler_characteristic(&sphere), 2);
    assert!((enclosed_volume(&sphere) / BALL - 1.0).abs() < 0.005);
    for (&vertex, normal) in sphere.vertices.iter().zip(sphere.normals.unwrap()) {
        let radial = from_centre(vertex);
        assert!((length(radial) - RADIUS).abs() < 0.01);
        assert!(
            length([0, 1, 2].map(|axis| normal[axis] - radial[axis] / RADIUS)) < 0.003,
            "{normal:?} at {vertex:?}"
        );
    }
    let cavity = mesh_everywhere(&distance_to_centre(), MarchingCubes::at(RADIUS.into()));
    assert!((enclosed_volume(&cavity) / BALL + 1.0).abs() < 0.005);
}

#[test]
fn a_torus_has_one_hole() {
    let density = |point| {
        let [x, y, z] = from_centre(point);
        4.0 - (x.hypot(y) - 11.0).hypot(z)
    };
    let torus = mesh_everywhere(&volume([41, 37, 34], density), MarchingCubes::at(0.0));
    assert_eq!(euler_characteristic(&torus), 0);
    assert!((enclosed_volume(&torus) / (2.0 * PI * PI * 11.0 * 16.0) - 1.0).abs() < 0.02);
}

#[test]
fn a_sheared_and_mirrored_grid_still_faces_outward() {
    let mut placed = distance_to_centre();
    placed.index_to_world = [[-2.0, 0.5, 0.0, 10.0], [0.0, 1.0, 0.0, -20.0], [0.0, 0.0, 3.0, 5.0]];
    let mesh = mesh_everywhere(&placed, MarchingCubes::at(RADIUS.into()).inside(Inside::Below).normals(true));
    assert!((enclosed_volume(&mesh) / (6.0 * BALL) - 1.0).abs() < 0.005);
    for (&[x, y, z], normal) in mesh.vertices.iter().zip(mesh.normals.unwrap()) {
        let [i, j, k] = from_centre([(0.5 * (y + 20.0) + 10.0 - x) / 2.0, y + 20.0, (z - 5.0) / 3.0]);
        assert!((length([i, j, k]) - RADIUS).abs() < 0.01);
        let gradient = [-0.5 * i, 0.25 * i + j, k / 3.0];
        assert!(length([0, 1, 2].map(|axis| normal[axis] - gradient[axis] / length(gradient))) < 0.005);
    }
}

#[test]
fn the_level_is_in_scaled_units_whatever_the_sign_of_the_slope() {
    let stored: Vec<u8> =
        (0..33 * 6 * 5_u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    for slope in [2.0, -0.5] {
        let real = stored.iter().map(|&value| slope * f32::from(value) - 1024.0).collect();
        let mut scaled = Volume::new([33, 6, 5], Values::U8(stored.clone())).unwrap();
        (scaled.slope, scaled.intercept) = (slope.into(), -1024.0);
        let surface = MarchingCubes::at((slope * 100.0 - 1024.0).into()).closed(true);
        let expected = mesh_everywhere(&Volume::new(scaled.size, Values::F32(real)).unwrap(), surface);
        assert!(bytes(&mesh_everywhere(&scaled, surface)) == bytes(&expected) && !expected.faces.is_empty());
    }
}

#[test]
fn caps_lie_half_a_step_outside_and_face_away() {
    let block =
        mesh_everywhere(&volume([5, 4, 3], |_| 1.0), MarchingCubes::at(0.0).closed(true).normals(true));
    // A box of 5 x 4 x 3, less a bevel along each edge and the corners' remainders.
    assert!((enclosed_volume(&block) - (60.0 - 4.0 * (4.0 + 3.0 + 2.0) / 8.0 - 5.0 / 6.0)).abs() < 1e-9);
    for (vertex, normal) in block.vertices.iter().zip(block.normals.unwrap()) {
        let beyond = |axis: usize| vertex[axis] - vertex[axis].clamp(0.0, [4.0, 3.0, 2.0][axis]);
        assert_eq!(normal, [0, 1, 2].map(|axis| 2.0 * beyond(axis)));
    }
}

#[test]
fn an_ambiguous_face_joins_its_inside_corners() {
    let diagonal = volume([2, 2, 1], |[x, y, _]| f32::from(x == y));
    assert_eq!(euler_characteristic(&mesh_everywhere(&diagonal, MarchingCubes::at(0.5).closed(true))), 2);
}
