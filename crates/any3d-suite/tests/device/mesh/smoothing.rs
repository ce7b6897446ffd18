//! Smoothing and sharpening.

use any3d::mesh::{Scope, Smoothing};
use any3d_suite::vector::{Vector, length, minus};
use any3d_suite::{assert_refused, cpu};

use super::plain::{Plain, plus, times};
use super::{FAR, assert_near};

#[derive(Clone, Copy)]
enum Step {
    Sharpen(f64),
    Simple,
    Laplacian(f64),
}

/// The textbook's formulas, with distances from `fixed` if there is such a mesh.
fn filtered(mesh: &Plain, steps: &[Step], fixed: Option<&Plain>) -> Plain {
    let neighbors = mesh.neighbors();
    steps.iter().fold(mesh.clone(), |mesh, &step| {
        let places = &fixed.unwrap_or(&mesh).points;
        let at = |values: &[Vector], vertex: usize| {
            let (own, mut sum, mut total) = (values[vertex], [0.0; 3], 0.0);
            for &other in &neighbors[vertex] {
                let distance = length(minus(places[other], places[vertex]));
                let weight = if matches!(step, Step::Laplacian(_)) { 1.0 / (distance + 1e-12) } else { 1.0 };
                (sum, total) = (plus(sum, times(values[other], weight)), total + weight);
            }
            match step {
                _ if total == 0.0 => own,
                Step::Sharpen(strength) => plus(own, times(minus(times(own, total), sum), strength)),
                Step::Simple => times(plus(own, sum), 1.0 / (total + 1.0)),
                Step::Laplacian(lambda) => plus(own, times(minus(times(sum, 1.0 / total), own), lambda)),
            }
        };
        let all = |values: &[Vector]| (0..values.len()).map(|vertex| at(values, vertex)).collect();
        Plain {
            points: all(&mesh.points),
            normals: all(&mesh.normals),
            colors: all(&mesh.colors),
            ..mesh.clone()
        }
    })
}

fn assert_all_near(got: &Plain, wanted: &Plain, tolerance: f64) {
    assert_eq!((&got.faces, got.is_precise), (&wanted.faces, wanted.is_precise));
    assert_near(&got.points, &wanted.points, tolerance);
    assert_near(&got.normals, &wanted.normals, tolerance);
    assert_near(&got.colors, &wanted.colors, tolerance);
}

#[test]
fn each_filter_follows_its_formula_near_and_far() {
    let taubin = [Step::Laplacian(0.5), Step::Laplacian(-0.53)];
    for mesh in [Plain::rock(), Plain::rock().moved_to(FAR)] {
        for (smoothing, steps, fixed) in [
            (Smoothing::sharpen(0.1), &[Step::Sharpen(0.1)][..], None),
            (Smoothing::simple(), &[Step::Simple], None),
            (Smoothing::laplacian(0.4), &[Step::Laplacian(0.4)], None),
            (Smoothing::taubin(0.5, -0.53), &taubin, None),
            (Smoothing::taubin(0.5, -0.53).fixed_weights(true), &taubin, Some(&mesh)),
        ] {
            let got = mesh.after(|mesh| mesh.smoothed(smoothing.iterations(2)));
            assert_all_near(&got, &filtered(&mesh, &steps.repeat(2), fixed), 2e-6);
        }
    }
}

#[test]
fn a_scope_leaves_the_rest_alone() {
    let rock = Plain { face_normals: vec![[0.0, 1.0, 0.0]; Plain::rock().faces.len()], ..Plain::rock() };
    let steps = [Step::Laplacian(0.5); 2];
    let (moved, still) = (filtered(&rock, &steps, None), filtered(&rock, &steps, Some(&rock)));
    for (scope, wanted) in [
        (Scope::Positions, Plain { points: moved.points, face_normals: Vec::new(), ..rock.clone() }),
        (Scope::Normals, Plain { normals: still.normals, ..rock.clone() }),
        (Scope::Colors, Plain { colors: still.colors, ..rock.clone() }),
    ] {
        let got = rock.after(|mesh| mesh.smoothed(Smoothing::laplacian(0.5).iterations(2).scope(scope)));
        assert_all_near(&got, &wanted, 1e-6);
        assert_eq!(got.face_normals, wanted.face_normals);
    }
}

#[test]
fn a_vertex_of_huge_valence_moves_like_any_other() {
    let (fan, step) = (Plain::fan(520), [Step::Laplacian(0.5)]);
    assert_all_near(
        &fan.after(|mesh| mesh.smoothed(Smoothing::laplacian(0.5))),
        &filtered(&fan, &step, None),
        2e-6,
    );
    let fan = Plain::fan(200_000);
    let got = fan.upload(&cpu()).unwrap().smoothed(Smoothing::laplacian(0.5)).unwrap();
    assert_all_near(&Plain::of(&got), &filtered(&fan, &step, None), 1e-5);
}

#[test]
fn nan_does_not_spread() {
    let mesh = Plain::new(&[[0.0; 3], [2.0, 0.0, 0.0], [f64::NAN, 1.0, 0.0]], &[[0, 1, 2]]);
    for smoothing in [Smoothing::simple(), Smoothing::laplacian(0.5)] {
        let points = mesh.after(|mesh| mesh.smoothed(smoothing.iterations(2))).points;
        assert_eq!(points[..2], [[1.0, 0.0, 0.0]; 2]);
        assert!(points[2][0].is_nan() && points[2][1] == 1.0);
    }
}

#[test]
fn factors_must_be_finite() {
    let mesh = Plain::rock().upload(&cpu()).unwrap();
    assert_refused(mesh.smoothed(Smoothing::taubin(0.5, f64::NAN)), "mu");
    assert_refused(mesh.smoothed(Smoothing::sharpen(f64::INFINITY)), "strength");
}
