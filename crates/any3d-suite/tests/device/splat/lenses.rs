//! Camera models, distortion and rolling shutters.

use any3d::splat::{CameraModel, FTheta, Renderer, Shutter};

use super::case::Case;
use super::{check, check_against_cpu};

fn through(renderer: Renderer, model: CameraModel) -> Case {
    let focal = if model == CameraModel::Orthographic { 4.0 } else { 15.0 };
    Case { model, ..Case::new(renderer, 30, 2).viewed([19, 13], focal) }
}

/// The second camera has weaker ones.
fn per_camera<const N: usize>(terms: [f32; N]) -> Vec<[f32; N]> {
    vec![terms, terms.map(|term| 0.6 * term)]
}

fn opencv() -> Case {
    Case {
        radial: per_camera([0.12, -0.04, 0.01, 0.03, 0.02, -0.005]).into_flattened(),
        tangential: per_camera([0.01, -0.02]),
        prism: per_camera([0.01, -0.004, -0.015, 0.006]),
        ..through(Renderer::unscented(), CameraModel::Pinhole)
    }
}

#[test]
fn orthographic_and_fisheye_cameras_to_first_order() {
    check("orthographic", &through(Renderer::default(), CameraModel::Orthographic));
    check("fisheye", &through(Renderer::default(), CameraModel::Fisheye));
}

#[test]
fn parallel_rays() {
    check("orthographic", &through(Renderer::unscented(), CameraModel::Orthographic));
}

#[test]
fn a_distorted_pinhole() {
    check("OpenCV", &opencv());
}

#[test]
fn rolling_shutters() {
    for shutter in [Shutter::TopToBottom, Shutter::LeftToRight, Shutter::BottomToTop, Shutter::RightToLeft] {
        check(
            &format!("{shutter:?}"),
            &through(Renderer::unscented(), CameraModel::Pinhole).rolling(shutter),
        );
    }
    check("behind a lens", &opencv().colored(5, None).rolling(Shutter::TopToBottom));
}

#[test]
fn harmonics_are_seen_from_halfway_to_the_end_pose() {
    let case = opencv().with(|case| case.renderer.follows_rays = false).colored(9, Some(2));
    let expected = check("rolling", &case.rolling(Shutter::LeftToRight));
    assert!(expected.values["by end poses"].iter().any(|slope| slope.abs() > 0.1));
}

#[test]
fn exact_fisheyes() {
    let case = through(Renderer::unscented(), CameraModel::Fisheye);
    check_against_cpu("equidistant", &case);
    let case = Case { radial: per_camera([0.08, -0.02, 0.006, 0.001]).into_flattened(), ..case };
    check_against_cpu("distorted", &case.clone().rolling(Shutter::BottomToTop));
    // The image folds back before the corners, whose pixels have no ray.
    check_against_cpu("folded", &Case { radial: per_camera([-0.5, 0.0, 0.0, 0.0]).into_flattened(), ..case });
}

#[test]
fn f_theta_lenses() {
    for is_defined_by_distance in [false, true] {
        let ftheta = FTheta {
            distance_to_angle: [0.0, 1.0 / 16.0, 8e-5, 1.6e-5, 1.6e-7, 3e-9],
            angle_to_distance: [0.0, 16.1, -0.3, -1.0, -0.1, 0.05],
            is_defined_by_distance,
            max_angle: 1.4,
            skew: [1.03, 0.02, -0.04],
        };
        check_against_cpu(
            &format!("{ftheta:?}"),
            &Case { ftheta, ..through(Renderer::unscented(), CameraModel::FTheta) },
        );
    }
}
