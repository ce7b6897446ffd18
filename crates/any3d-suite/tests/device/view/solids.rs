use any3d::view::{ColorMap, Coloring, Frame, Object, Texture};
use any3d_suite::devices;
use any3d_suite::vector::{Vector, dot};
use fastrand::Rng;

use super::*;

const CORNERS: [Vector; 4] = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];

/// Each pixel's depth on the square, and its place there from 0 to 1.
fn on_square(camera: &Pinhole) -> impl Iterator<Item = Option<(f64, [f64; 2])>> {
    rays(camera).map(|(eye, direction)| {
        let depth = -eye[2] / direction[2];
        let [x, y, _] = plus(eye, direction, depth);
        (x.abs() < 1.0 && y.abs() < 1.0).then_some((depth, [x, y].map(|part| 0.5 * part + 0.5)))
    })
}

#[test]
fn a_mesh_has_its_depths_and_each_colouring() {
    let camera = camera();
    type Wanted = fn([f64; 2]) -> Vector;
    let cases: [(Coloring, Option<[f64; 2]>, Wanted); 6] = [
        (Coloring::Own, None, |[u, v]| [u, v, 0.25]),
        (Coloring::Uniform, None, |_| [0.2, 0.4, 0.6]),
        (Coloring::Normal, None, |_| [0.5, 0.5, 1.0]),
        (Coloring::Height([0.0, -3.0, 0.0]), None, |[_, v]| [1.0 - v; 3]),
        (Coloring::Attribute("heat".into()), None, |[u, _]| [u; 3]),
        (Coloring::Attribute("heat".into()), Some([25.0, 15.0]), |[u, _]| [1.5 - 2.0 * u; 3]),
    ];
    for device in devices() {
        let mut corners = vertices(&device, &CORNERS);
        let colors = CORNERS.map(|[x, y, _]| single([0.5 * x + 0.5, 0.5 * y + 0.5, 0.25]));
        corners.colors = Some(device.upload(&colors).unwrap().into());
        corners.attributes.push(("heat".into(), device.upload(&[10.0, 30.0, 30.0, 10.0]).unwrap().into()));
        let mesh = quad(corners);
        assert_eq!(mesh.range_of(&cases[4].0), Some([10.0, 30.0]));
        for (coloring, range, wanted) in cases.clone() {
            let object = unlit(&mesh, |style| {
                (style.coloring, style.range) = (coloring, range);
                (style.color, style.color_map) = ([0.2, 0.4, 0.6], ColorMap::Gray);
            });
            let shot = Shot::new(&[object], &camera);
            assert!(shot.covered() > 50);
            for (pixel, hit) in on_square(&camera).enumerate() {
                shot.assert_depth(pixel, hit.map_or(0.0, |hit| hit.0), 1e-5);
                shot.assert_color(pixel, hit.map_or([0.0; 3], |hit| wanted(hit.1)), 0.6);
            }
        }
    }
}

#[test]
fn a_texture_repeats_and_is_linear_between_its_texels() {
    let (camera, uvs) = (camera(), [[0.0, -1.0], [2.0, -1.0], [2.0, 0.0], [0.0, 0.0_f32]]);
    // Red in the second column and green in the second row make triangle waves.
    let wave = |at: f64| 2.0 * ((at - 0.25) - (at - 0.25).round()).abs();
    for device in devices() {
        for uvs in [uvs.to_vec(), [0, 1, 2, 0, 2, 3].map(|corner| uvs[corner]).to_vec()] {
            let pixels =
                device.upload(&[[0, 0, 51, 0], [255, 0, 51, 9], [0, 255, 51, 255], [255, 255, 51, 255]]);
            let texture = Texture::new([2, 2], pixels.unwrap(), device.upload(&uvs).unwrap());
            let faces = device.upload(&[[0, 1, 2], [0, 2, 3]]).unwrap();
            let mesh = Object::mesh(vertices(&device, &CORNERS), faces, Some(texture)).unwrap();
            let shot = Shot::new(&[unlit(&mesh, |_| {})], &camera);
            for (pixel, hit) in on_square(&camera).enumerate() {
                shot.assert_color(
                    pixel,
                    hit.map_or([0.0; 3], |(_, [u, v])| [wave(2.0 * u), wave(v), 0.2]),
                    0.6,
                );
            }
        }
    }
}

#[test]
fn a_mesh_far_from_the_origin_keeps_its_digits_and_can_be_picked() {
    let (near, offset) = (camera(), [4e6, -7e6, 300.0]);
    let mut far = near;
    far.pose.iter_mut().for_each(|row| row[3] -= dot([row[0], row[1], row[2]], offset));
    for device in devices() {
        let mesh = quad(vertices(&device, &CORNERS)).moved(offset);
        assert_eq!(mesh.bounds(), Some([CORNERS[0], CORNERS[2]].map(|corner| plus(corner, offset, 1.0))));
        let frame = Frame::draw(&device, &[unlit(&mesh, |_| {})], &far, &on_black()).unwrap();
        let (shot, hits) = (Shot::of(&frame), Vec::from_iter(on_square(&near)));
        hits.iter()
            .enumerate()
            .for_each(|(pixel, hit)| shot.assert_depth(pixel, hit.map_or(0.0, |hit| hit.0), 1e-5));

        let [u, v] = hits[6 * 21 + 11].unwrap().1;
        let error = plus(
            plus(frame.pick([11, 6]).unwrap().unwrap(), offset, -1.0),
            [2.0 * u - 1.0, 2.0 * v - 1.0, 0.0],
            -1.0,
        );
        assert!(dot(error, error) < 1e-9, "{error:?}");
        assert!(hits[6 * 21 + 3].is_none() && frame.pick([3, 6]).unwrap().is_some());
        assert_eq!([frame.pick([0, 13]).unwrap(), frame.pick([21, 0]).unwrap()], [None; 2]);
    }
}

#[test]
fn voxels_are_the_first_cubes_along_each_ray_also_from_inside_one() {
    let (mut rng, origin, side) = (Rng::with_seed(3), [0.11, -0.07, 0.05], 0.25);
    let mut cells = Vec::from_iter((0..150).map(|_| from_fn(|_| rng.i32(-5..5))));
    cells.extend([[0, 0, 0], [900, -400, 1300], [-3000, 5, 5], [20, -9, 30]]);
    cells.extend_from_within(..40);
    let color = |voxel: usize| [(voxel + 1) as f64 / 255.0, 0.0, 1.0];
    let mut inside = upright(SIZE, 9.0);
    (inside.pose[0][3], inside.pose[1][3], inside.pose[2][3]) = (-0.2, -0.03, -0.17);
    for device in devices() {
        let colors =
            device.upload(&Vec::from_iter((0..cells.len()).map(|voxel| single(color(voxel))))).unwrap();
        let voxels =
            Object::voxels(device.upload(&cells).unwrap(), Some(colors.into()), origin, side).unwrap();
        for camera in [camera(), inside] {
            let shot = Shot::new(&[unlit(&voxels, |_| {})], &camera);
            assert!(shot.covered() > 80);
            for (pixel, ray) in rays(&camera).enumerate() {
                let entry = |(voxel, cell): (usize, &[i32; 3])| {
                    let low = plus(origin, cell.map(f64::from), side);
                    Some((voxel, span(ray, low, plus(low, [1.0; 3], side))?[0])).filter(|hit| hit.1 > 0.0)
                };
                let first = cells.iter().enumerate().filter_map(entry).min_by(|a, b| a.1.total_cmp(&b.1));
                shot.assert_color(pixel, first.map_or([0.0; 3], |hit| color(hit.0)), 0.01);
                // Floats resolve a 4000th of a cell at the far side of this lattice.
                shot.assert_depth(pixel, first.map_or(0.0, |hit| hit.1), 1e-3);
            }
        }
    }
}
