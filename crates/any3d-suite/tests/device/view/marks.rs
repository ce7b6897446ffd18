use any3d::view::{Frame, Object};
use any3d_suite::{cpu, devices};
use fastrand::Rng;

use super::*;

#[test]
fn each_pixel_shows_the_nearest_point_that_covers_it_and_of_equals_the_first() {
    let (camera, mut rng) = (camera(), Rng::with_seed(1));
    let mut places = Vec::from_iter(
        (0..50).map(|_| ([27.0 * rng.f64() - 3.0, 20.0 * rng.f64() - 3.0], 7.0 * rng.f64() - 1.0)),
    );
    places.extend_from_within(..20);
    let mut positions = Vec::from_iter(places.iter().map(|&(place, depth)| behind(&camera, place, depth)));
    positions.extend([[f64::NAN, 0.0, 0.0], [0.0, f64::INFINITY, 0.0], [1e38, 0.0, -1e38]]);
    let color = |point: usize| [(point + 1) as f64 / 255.0, 1.0, 0.0];
    for device in devices() {
        let mut cloud = vertices(&device, &positions);
        let colors = Vec::from_iter((0..positions.len()).map(|point| single(color(point))));
        cloud.colors = Some(device.upload(&colors).unwrap().into());
        let cloud = Object::points(cloud).unwrap();
        for size in [1.0, 2.0, 4.5] {
            let shot = Shot::new(&[unlit(&cloud, |style| style.point_size = size as f32)], &camera);
            for (pixel, [x, y]) in middles(&camera).enumerate() {
                let covers = |&(_, &([across, down], depth)): &(usize, &([f64; 2], f64))| {
                    let (across, down) = ((across - x).abs(), (down - y).abs());
                    depth > 0.0
                        && 2.0 * if size < 2.5 { across.max(down) } else { across.hypot(down) } <= size
                };
                let nearest = places.iter().enumerate().filter(covers).min_by(|a, b| a.1.1.total_cmp(&b.1.1));
                shot.assert_color(pixel, nearest.map_or([0.0; 3], |(point, _)| color(point)), 0.01);
                shot.assert_depth(pixel, nearest.map_or(0.0, |(_, place)| place.1), 1e-4);
            }
        }
    }
}

#[test]
fn a_crowd_of_large_points_hides_what_is_behind_it_and_no_more() {
    let (camera, mut rng) = (camera(), Rng::with_seed(2));
    // The near sheet ends at x = 8, and the far one covers all.
    let mut sheet = |right: f64, depth: f64| {
        Vec::from_iter((0..300).map(|_| behind(&camera, [right * rng.f64(), 14.0 * rng.f64()], depth)))
    };
    let positions = [sheet(21.0, 5.0), sheet(8.0, 3.0)].concat();
    for device in devices() {
        let cloud = Object::points(vertices(&device, &positions)).unwrap();
        let shot = Shot::new(&[unlit(&cloud, |style| style.point_size = 8.0)], &camera);
        for (pixel, [x, _]) in middles(&camera).enumerate().filter(|(_, [x, _])| !(9.0..12.0).contains(x)) {
            shot.assert_depth(pixel, if x < 9.0 { 3.0 } else { 5.0 }, 1e-5);
        }
        let shot = Shot::new(&[unlit(&cloud, |style| style.point_size = f32::INFINITY)], &camera);
        (0..shot.depths.len()).for_each(|pixel| shot.assert_depth(pixel, 3.0, 1e-5));
    }
}

#[test]
fn a_coarse_frame_of_a_huge_cloud_draws_an_even_share_of_it() {
    let (device, camera) = (cpu(), upright([64, 64], 64.0));
    // Taking each second point would leave every second column out.
    let point = |at: u32| [at % 64, at / 64 % 64].map(|at| (at as f32 - 31.5) / 64.0);
    let positions = Vec::from_iter((0..1 << 21).map(point).map(|[x, y]| [x, y, 1.0]));
    let cloud = Object::points(Vertices::new(device.upload(&positions).unwrap())).unwrap();
    let mut look = on_black();
    (look.is_coarse, look.pixel_scale) = (true, 0.5);
    let frame = Frame::draw(&device, &[unlit(&cloud, |_| {})], &camera, &look).unwrap();
    assert_eq!(Shot::of(&frame).covered(), 64 * 64);
}

#[test]
fn lines_have_their_width_and_true_depths_and_colours_also_from_behind_the_camera() {
    let camera = camera();
    // Along a row, and steeply. The second of each starts behind the camera, on the same line.
    for (from, to, axis) in [([-4.0, 4.2], [30.0, 9.9], 0), ([13.2, -5.0], [6.1, 19.0], 1)] {
        let (near, far) = (behind(&camera, from, 2.0), behind(&camera, to, 6.0));
        for (start, start_depth) in [(near, 2.0), (plus(near, plus(far, near, -1.0), -1.0), -2.0)] {
            for device in devices() {
                let mut ends = vertices(&device, &[start, far, [f64::NAN; 3]]);
                ends.colors =
                    Some(device.upload(&[[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0; 3]]).unwrap().into());
                let lines = Object::lines(ends, device.upload(&[[2, 0], [0, 1]]).unwrap(), None).unwrap();
                let shot = Shot::new(&[unlit(&lines, |style| style.line_width = 3.0)], &camera);
                for (pixel, middle) in middles(&camera).enumerate() {
                    let [x, y] = [to[0] - from[0], to[1] - from[1]];
                    let away = ((middle[0] - from[0]) * y - (middle[1] - from[1]) * x).abs() / x.hypot(y);
                    let share = (middle[axis] - from[axis]) / (to[axis] - from[axis]);
                    let depth = 1.0 / ((1.0 - share) / 2.0 + share / 6.0);
                    let blue = (depth - start_depth) / (6.0 - start_depth);
                    shot.assert_depth(pixel, if away < 1.5 { depth } else { 0.0 }, 1e-4);
                    shot.assert_color(
                        pixel,
                        if away < 1.5 { [1.0 - blue, 0.0, blue] } else { [0.0; 3] },
                        0.6,
                    );
                }
            }
        }
    }
}

#[test]
fn a_line_in_its_own_colour_shows_on_the_face_that_it_lies_in() {
    let camera = camera();
    let corners = [([-1.0, -1.0], 3.0), ([22.0, -1.0], 3.2), ([22.0, 15.0], 3.2), ([-1.0, 15.0], 3.0)];
    let corners = corners.map(|(place, depth)| behind(&camera, place, depth));
    for device in devices() {
        let (line, green) = (device.upload(&[[0, 2]]).unwrap(), device.upload(&[[0.0, 1.0, 0.0]]).unwrap());
        let line =
            unlit(&Object::lines(vertices(&device, &corners), line, Some(green.into())).unwrap(), |_| {});
        let face = unlit(&quad(vertices(&device, &corners)), |_| {});
        let [alone, together] =
            [vec![line.clone()], vec![line, face]].map(|objects| Shot::new(&objects, &camera));
        let greens = |shot: &Shot| shot.pixels.iter().filter(|&&pixel| pixel == [0, 255, 0, 255]).count();
        assert!(greens(&alone) > 21 && greens(&together) == greens(&alone), "{device}");
    }
}
