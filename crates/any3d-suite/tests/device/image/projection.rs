use any3d::Device;
use any3d::cloud::{Transform, Vectors};
use any3d::image::{Color, Intrinsics, Projection, Rgbd};
use any3d_suite::{assert_refused, cpu};

use super::{Plain, is_given_by};

const CAMERA: Intrinsics = Intrinsics { width: 13, height: 9, fx: 11.0, fy: 12.0, cx: 6.2, cy: 3.9 };

/// That of the plane that the camera sees, two metres from it.
const NORMAL: [f64; 3] = [0.28, 0.0, -0.96];

fn ray(camera: &Intrinsics, x: f64, y: f64) -> [f64; 3] {
    [(x - camera.cx) / camera.fx, (y - camera.cy) / camera.fy, 1.0]
}

fn plane_with_holes() -> Plain {
    Plain::new([13, 9, 1], |x, y, _| match (x, y) {
        (4, 4) => 0.0,
        (7, 4) => f64::NAN,
        (5, 6) => f64::INFINITY,
        _ => -2.0 / ray(&CAMERA, x.into(), y.into()).iter().zip(NORMAL).map(|(a, b)| a * b).sum::<f64>(),
    })
}

fn flat(vectors: Option<&Vectors>) -> Vec<f32> {
    vectors.unwrap().download().unwrap().concat()
}

#[test]
fn frames_give_points_normals_and_colours() {
    let (depths, colors) =
        (plane_with_holes(), Plain::random([13, 9, 3]).map(|value| (value * 256.0).floor()));
    let turn = Transform::rotation([0.9, 0.1, -0.3, 0.2]).unwrap();
    let pose = Transform::shift([1.0, -2.0, 0.5]) * turn;
    for (stride, max_depth, keeps_holes) in
        [(1, f64::INFINITY, false), (2, 2.3, false), (1, 2.3, true), (1, 1.0, false)]
    {
        let mut wanted = [vec![], vec![], vec![]];
        for (x, y) in (0..9).step_by(stride).flat_map(|y| (0..13).step_by(stride).map(move |x| (x, y))) {
            let depth = depths.at(x, y, 0);
            let is_seen = depth > 0.0 && depth < max_depth;
            if is_seen || keeps_holes {
                let point = pose.apply(ray(&CAMERA, x.into(), y.into()).map(|along| along * depth));
                wanted[0].extend(if is_seen { point } else { [f64::NAN; 3] });
                wanted[1].extend(if is_seen { turn.apply(NORMAL) } else { [0.0; 3] });
                wanted[2].extend([0, 1, 2].map(|channel| colors.at(x, y, channel) / 255.0));
            }
        }
        is_given_by(&wanted.concat(), 1e-5, |device| {
            let color = Color::Rgb(colors.upload_as(device, |value| value as u8));
            let frame = Rgbd::new(depths.upload(device), Some(color)).unwrap();
            let projection = Projection { pose, stride, max_depth, keeps_holes, with_normals: true };
            let cloud = frame.to_cloud(&CAMERA, projection).unwrap();
            [Some(cloud.offsets()), cloud.normals(), cloud.colors()].map(flat).concat()
        });
    }
}

#[test]
fn a_lone_pixel_has_its_grey_and_no_normal() {
    is_given_by(&[0.0, 0.0, 0.0, 0.25, 0.25, 0.25], 0.0, |device: &Device| {
        let image =
            Plain::new([13, 9, 1], |x, y, _| if (x, y) == (3, 2) { 0.25 } else { 0.0 }).upload(device);
        let frame = Rgbd::new(image.clone(), Some(Color::Intensity(image))).unwrap();
        let cloud =
            frame.to_cloud(&CAMERA, Projection { with_normals: true, ..Projection::default() }).unwrap();
        [cloud.normals(), cloud.colors()].map(flat).concat()
    });
}

#[test]
fn a_halved_camera_looks_between_the_pixels_that_it_merges() {
    let (halved, whole) = (ray(&CAMERA.halved(), 4.0, 1.0), ray(&CAMERA, 8.5, 2.5));
    assert!(halved.iter().zip(whole).all(|(a, b)| (a - b).abs() < 1e-12));
}

#[test]
fn bad_cameras_are_refused() {
    let (frame, usual) = (Rgbd::new(plane_with_holes().upload(&cpu()), None).unwrap(), Projection::default());
    assert_refused(frame.to_cloud(&Intrinsics::PRIME_SENSE, usual), "13 x 9");
    assert_refused(frame.to_cloud(&Intrinsics { fx: 0.0, ..CAMERA }, usual), "fx");
    assert_refused(frame.to_cloud(&Intrinsics { cy: f64::NAN, ..CAMERA }, usual), "cy");
    assert_refused(frame.to_cloud(&CAMERA, Projection { stride: 0, ..usual }), "stride");
    assert_eq!(frame.to_cloud(&CAMERA, Projection { stride: usize::MAX, ..usual }).unwrap().len(), 1);
}
