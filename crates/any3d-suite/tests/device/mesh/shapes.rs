//! The simple shapes, which the host makes.

use std::collections::HashSet;
use std::f64::consts::PI;

use any3d::mesh::{TriangleMesh, shapes};
use any3d::runtime::Result;
use any3d_suite::vector::{dot, minus};
use any3d_suite::{assert_refused, cpu};

use super::assert_near;
use super::plain::Plain;

/// The number of sides that no other face runs along the other way. None may be run twice the same way.
fn open_sides(mesh: &Plain) -> usize {
    let sides: HashSet<_> = mesh.sides().collect();
    assert_eq!(sides.len(), 3 * mesh.faces.len());
    sides.iter().filter(|&&[from, to]| !sides.contains(&[to, from])).count()
}

#[track_caller]
fn assert_solid(
    mesh: Result<TriangleMesh>,
    [area, volume]: [f64; 2],
    corners: [[f64; 3]; 2],
    tolerance: f64,
) {
    let mesh = mesh.unwrap();
    assert_eq!(open_sides(&Plain::of(&mesh)), 0);
    for (got, wanted) in [(mesh.area().unwrap(), area), (mesh.volume().unwrap(), volume)] {
        assert!((got / wanted - 1.0).abs() < tolerance, "{got} is not {wanted}");
    }
    let bounds = mesh.vertices().bounds().unwrap().unwrap();
    assert_near(&[bounds.min, bounds.max], &corners, 1e-6);
}

#[test]
fn polyhedra_have_their_area_volume_and_place() {
    let (device, root) = (&cpu(), f64::sqrt);
    let corners = [[-root(2.0), -root(6.0), -1.0], [root(8.0), root(6.0), 3.0]];
    assert_solid(shapes::tetrahedron(device, 3.0), [24.0 * root(3.0), 8.0 * root(3.0)], corners, 1e-6);
    assert_solid(shapes::octahedron(device, 3.0), [36.0 * root(3.0), 36.0], [[-3.0; 3], [3.0; 3]], 1e-6);
    let (measures, half) = ([5.0 * root(3.0), (15.0 + 5.0 * root(5.0)) / 12.0], (1.0 + root(5.0)) / 4.0);
    assert_solid(shapes::icosahedron(device, 0.5), measures, [[-half; 3], [half; 3]], 1e-6);
    assert_solid(shapes::cuboid(device, [2.0, 3.0, 5.0]), [62.0, 30.0], [[0.0; 3], [2.0, 3.0, 5.0]], 1e-6);
}

#[test]
fn round_solids_near_their_area_volume_and_place() {
    let (device, around) =
        (&cpu(), |radius: f64, low, high| [[-radius, -radius, low], [radius, radius, high]]);
    let near =
        |mesh, measures: [f64; 2], corners| assert_solid(mesh, measures.map(|at| at * PI), corners, 2e-3);
    near(shapes::sphere(device, 3.0, 60), [36.0, 36.0], around(3.0, -3.0, 3.0));
    near(shapes::cylinder(device, 3.0, 4.0, 100, 3), [42.0, 36.0], around(3.0, -2.0, 2.0));
    near(shapes::capsule(device, 3.0, 4.0, 60, 3), [60.0, 72.0], around(3.0, -5.0, 5.0));
    near(shapes::capsule(device, 3.0, 4.0, 62, 4), [60.0, 72.0], around(3.0, -5.0, 5.0));
    near(shapes::cone(device, 3.0, 4.0, 100, 3), [24.0, 12.0], around(3.0, 0.0, 4.0));
    near(shapes::torus(device, 3.0, 1.0, [120, 100]), [12.0 * PI, 6.0 * PI], around(4.0, -1.0, 1.0));
    near(shapes::arrow(device, [1.0, 3.0], [5.0, 4.0], 100, [4, 1]), [36.0, 17.0], around(3.0, 0.0, 9.0));
}

#[test]
fn open_shapes_look_outward_and_end_in_rings() {
    let device = &cpu();
    for (mesh, rim, area) in [
        (shapes::tube(device, 3.0, 4.0, 100, 2), 200, 24.0 * PI),
        (shapes::half_sphere(device, 3.0, 60), 120, 18.0 * PI),
        (shapes::half_sphere(device, 3.0, 61), 122, 18.0 * PI),
        (shapes::moebius(device, [100, 3], 0, 3.0, 1.0, 0.5, 2.0), 200, 12.0 * PI),
    ] {
        let (mesh, got) = mesh.map(|mesh| (Plain::of(&mesh), mesh.area().unwrap())).unwrap();
        assert!(open_sides(&mesh) == rim && (got / area - 1.0).abs() < 2e-3);
        assert!(
            mesh.faces
                .iter()
                .zip(mesh.crosses())
                .all(|(&face, cross)| dot(mesh.corners(face)[0], cross) >= 0.0)
        );
    }
}

#[test]
fn a_moebius_band_has_one_side_and_no_gap() {
    let band = Plain::of(&shapes::moebius(&cpu(), [70, 15], 1, 1.0, 1.0, 1.0, 1.0).unwrap());
    // The faces on both sides of the seam run along it the same way.
    assert_eq!(3 * band.faces.len() - band.sides().collect::<HashSet<_>>().len(), 14);
    let steps = band.sides().map(|[from, to]| minus(band.points[to as usize], band.points[from as usize]));
    assert!(steps.map(|step| dot(step, step)).all(|squared| squared < 0.2 * 0.2));
}

#[test]
fn the_counts_are_those_of_cupoch() {
    let device = &cpu();
    for (mesh, counts) in [
        (shapes::sphere(device, 1.0, 20), (762, 1520)),
        (shapes::half_sphere(device, 1.0, 20), (401, 760)),
        (shapes::cylinder(device, 1.0, 2.0, 20, 4), (102, 200)),
        (shapes::tube(device, 1.0, 2.0, 20, 4), (100, 160)),
        (shapes::cone(device, 1.0, 2.0, 20, 1), (22, 40)),
        (shapes::torus(device, 1.0, 0.5, [30, 20]), (600, 1200)),
        (shapes::arrow(device, [1.0, 1.5], [5.0, 4.0], 20, [4, 1]), (124, 240)),
        (shapes::moebius(device, [70, 15], 1, 1.0, 1.0, 1.0, 1.0), (1050, 1960)),
        (shapes::coordinate_frame(device, 1.0, [0.0; 3]), (1134, 2240)),
    ] {
        assert_eq!(mesh.map(|mesh| (mesh.vertices().len(), mesh.faces().len())).unwrap(), counts);
    }
}

#[test]
fn each_arrow_of_a_frame_has_its_axis_and_colour() {
    let frame = Plain::of(&shapes::coordinate_frame(&cpu(), 2.0, [1.0; 3]).unwrap());
    for color in [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] {
        let reach = |vertex: &usize| dot(frame.points[*vertex], color);
        let tip = (0..frame.points.len()).max_by(|a, b| reach(a).total_cmp(&reach(b))).unwrap();
        let got = [frame.points[tip], frame.normals[tip], frame.colors[tip]];
        assert_near(&got, &[color.map(|at| 1.0 + 2.0 * at), color, color], 1e-5);
    }
}

#[test]
fn impossible_shapes_are_refused() {
    let device = &cpu();
    assert_refused(shapes::sphere(device, 0.0, 20), "radius");
    assert_refused(shapes::sphere(device, 1e300, 20), "float32");
    assert_refused(shapes::sphere(device, 1.0, 1_000_000), "limit");
    assert_refused(shapes::cuboid(device, [1.0, f64::NAN, 1.0]), "height");
    assert_refused(shapes::cone(device, 1.0, 1.0, 2, 1), "resolution");
    assert_refused(shapes::capsule(device, 1.0, 1.0, 20, usize::MAX), "split");
}
