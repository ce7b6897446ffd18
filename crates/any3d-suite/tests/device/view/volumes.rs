use any3d::formats::{Values, read_volume};
use any3d::surface::MarchingCubes;
use any3d::view::{Coloring, Field, FieldValue, Frame, Knot, Object, Viewpoint, VolumeMode};
use any3d::{f16, mesh_volume};
use any3d_suite::vector::{Vector, dot};
use any3d_suite::{cpu, data, devices};

use super::*;

/// A cube from -1 to 1, with the value at the middle of each cell.
fn cube<T: FieldValue>(device: &Device, side: usize, value: impl Fn(Vector) -> T) -> Field {
    let step = 2.0 / side as f64;
    let place =
        |at: usize| [at % side, at / side % side, at / side / side].map(|at| (at as f64 + 0.5) * step - 1.0);
    let values = Vec::from_iter((0..side.pow(3)).map(|at| value(place(at))));
    let (mut field, first) = (Field::new(device.upload(&values).unwrap(), [side; 3]), 0.5 * step - 1.0);
    field.index_to_world = [[step, 0.0, 0.0, first], [0.0, step, 0.0, first], [0.0, 0.0, step, first]];
    field
}

/// The opacity of a knot with this optical depth for a unit of length, in that cube.
fn opacity(density: f64) -> f32 {
    (1.0 - (-density * 12_f64.sqrt() / 100.0).exp()) as f32
}

fn haze(field: Field, color: [f32; 3], density: f64) -> (Object, Style) {
    unlit(&Object::volume(field).unwrap(), |style| {
        style.transfer = vec![Knot::new(0.0, color, opacity(density))]
    })
}

#[test]
fn an_even_volume_follows_beer_and_lambert_from_outside_and_inside() {
    for device in devices() {
        let volume = haze(cube(&device, 5, |_| 7_u8), [1.0, 0.6, 0.2], 0.9);
        for camera in [camera(), upright(SIZE, 8.0)] {
            let shot = Shot::new(std::slice::from_ref(&volume), &camera);
            for (pixel, ray) in rays(&camera).enumerate() {
                let inside =
                    span(ray, [-1.0; 3], [1.0; 3]).map_or(0.0, |[entry, exit]| exit - entry.max(0.0));
                let alpha = 1.0 - (-0.9 * inside * dot(ray.1, ray.1).sqrt()).exp();
                shot.assert_color(pixel, [1.0, 0.6, 0.2].map(|part| part * alpha), 0.7);
            }
        }
    }
}

#[test]
fn overlapping_volumes_mix_by_their_densities() {
    let (camera, offset) = (camera(), [0.5, 0.2, 0.6]);
    for device in devices() {
        let (red, blue) = (
            haze(cube(&device, 3, |_| 1_u8), [1.0, 0.0, 0.0], 0.4),
            haze(cube(&device, 2, |_| 1_f32), [0.0, 0.0, 1.0], 1.1),
        );
        let shot = Shot::new(&[red, (blue.0.moved(offset), blue.1)], &camera);
        for (pixel, ray) in rays(&camera).enumerate() {
            let spans = [[0.0; 3], offset]
                .map(|at| span(ray, plus(at, [1.0; 3], -1.0), plus(at, [1.0; 3], 1.0)).unwrap_or_default());
            let mut ends = spans.concat();
            ends.sort_by(f64::total_cmp);
            let (mut color, mut light) = ([0.0; 3], 1.0);
            for &[from, to] in ends.array_windows() {
                let within = |nth: usize| f64::from(spans[nth][0] <= from && to <= spans[nth][1]);
                let (red, blue) = (0.4 * within(0), 1.1 * within(1));
                let left = (-(red + blue) * (to - from) * dot(ray.1, ray.1).sqrt()).exp();
                (color, light) = (
                    plus(color, [red, 0.0, blue], light * (1.0 - left) / (red + blue).max(1e-9)),
                    light * left,
                );
            }
            shot.assert_color(pixel, color, 0.8);
        }
    }
}

#[test]
fn skipping_empty_space_misses_no_small_ball() {
    let device = cpu();
    let (camera, radius) = (camera().resized([126, 84]), 0.16);
    let centres =
        [[-0.7, 0.6, -0.5], [0.75, -0.7, 0.7], [0.1, 0.0, 0.05], [-0.6, -0.75, 0.6], [0.7, 0.7, -0.75]];
    let distance = |place: Vector| {
        centres
            .iter()
            .map(|&centre| plus(place, centre, -1.0))
            .map(|away| dot(away, away).sqrt())
            .fold(9.0, f64::min)
    };
    let volume = Object::volume(cube(&device, 96, |place| distance(place) as f32)).unwrap();
    let knots = [(radius + 1e-4, 0.0), (radius - 1e-4, opacity(2.0))]
        .map(|(value, opacity)| Knot::new(value, [1.0; 3], opacity));
    let direct = Shot::new(&[unlit(&volume, |style| style.transfer = knots.into())], &camera);
    let surface = unlit(&volume, |style| (style.volume_mode, style.level) = (VolumeMode::Surface, radius));
    let (surface, mut hits) = (Shot::new(&[surface], &camera), 0);
    for (pixel, (eye, direction)) in rays(&camera).enumerate() {
        let length = dot(direction, direction).sqrt();
        // For each ball, the ray's nearest depth and its distance there.
        let passes = centres.map(|centre| {
            let depth = dot(plus(centre, eye, -1.0), direction) / (length * length);
            let away = plus(plus(eye, direction, depth), centre, -1.0);
            (depth, dot(away, away).sqrt())
        });
        if passes.iter().any(|pass| (pass.1 - radius).abs() < 0.02) {
            continue;
        }
        let chords = passes
            .iter()
            .filter(|pass| pass.1 < radius)
            .map(|pass| (pass.0, (radius * radius - pass.1 * pass.1).sqrt()));
        let first = chords.clone().map(|(depth, half)| depth - half / length).reduce(f64::min);
        surface.assert_depth(pixel, first.unwrap_or(0.0), 1e-3);
        // One sample may be a step of 0.017 off at each ball.
        direct.assert_color(pixel, [1.0 - (-4.0 * chords.map(|chord| chord.1).sum::<f64>()).exp(); 3], 9.0);
        hits += first.iter().count();
    }
    assert!(hits > 250, "{hits}");
}

#[test]
fn a_linear_field_of_any_type_has_planes_at_its_levels() {
    let camera = upright([9, 7], 30.0);
    // The stored value is 40 + 2 i + 3 j + 10 k, whose axes are mirrored, swapped and sheared.
    let stored =
        Vec::from_iter((0..6 * 5 * 7_u8).map(|at| 40 + 2 * (at % 6) + 3 * (at / 6 % 5) + 10 * (at / 30)));
    let indices =
        |[x, y, z]: Vector| [(y + 1.25) / 0.5, (1.2 - x) / 0.6, (z - 2.0 - 0.1 * (y + 1.25) / 0.5) / 0.4];
    let real = |place: Vector| 100.0 - 0.5 * (40.0 + dot([2.0, 3.0, 10.0], indices(place)));
    fn field<T: FieldValue>(device: &Device, stored: &[u8], convert: fn(u8) -> T) -> Field {
        Field::new(device.upload(&Vec::from_iter(stored.iter().copied().map(convert))).unwrap(), [6, 5, 7])
    }
    for device in devices() {
        let [bytes, signed] = [field(&device, &stored, u8::from), field(&device, &stored, i16::from)];
        let [words, halves] = [field(&device, &stored, u16::from), field(&device, &stored, f16::from)];
        for (mut field, level) in
            [bytes, signed, words, halves, field(&device, &stored, f32::from)].into_iter().zip(55..)
        {
            field.index_to_world = [[0.0, -0.6, 0.0, 1.2], [0.5, 0.0, 0.0, -1.25], [0.1, 0.0, 0.4, 2.0]];
            (field.slope, field.intercept) = (-0.5, 100.0);
            let (volume, level) = (Object::volume(field).unwrap(), f64::from(level));
            let histogram = volume.histogram().unwrap();
            assert_eq!(
                (histogram.range, histogram.counts.iter().sum(), histogram.counts[255]),
                ([39.0, 80.0], 210, 1)
            );
            let surface = unlit(&volume, |style| {
                (style.volume_mode, style.level, style.coloring) =
                    (VolumeMode::Surface, level, Coloring::Normal);
            });
            let shot = Shot::new(&[surface], &camera);
            let gradient =
                [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|axis| real(axis) - real([0.0; 3]));
            for (pixel, (eye, direction)) in rays(&camera).enumerate() {
                shot.assert_depth(pixel, (level - real(eye)) / dot(gradient, direction), 1e-5);
                shot.assert_color(pixel, plus([0.5; 3], gradient, 0.5 / dot(gradient, gradient).sqrt()), 0.6);
            }
        }
    }
}

#[test]
fn a_transfer_function_is_linear_between_its_knots_and_nan_is_clear() {
    let camera = upright([16, 2], 1e4);
    let knots = vec![Knot::new(0.5, [0.0, 0.0, 1.0], 0.03), Knot::new(-0.5, [1.0, 0.0, 0.0], 0.01)];
    for device in devices() {
        let field = cube(&device, 8, |[x, _, z]| if z > 0.0 { f32::NAN } else { x as f32 });
        let volume = Object::volume(field).unwrap().moved([0.0, 0.0, 1000.0]);
        let shot = Shot::new(&[unlit(&volume, |style| style.transfer = knots.clone())], &camera);
        for (pixel, [x, _]) in middles(&camera).enumerate() {
            let share = ((x - 8.0) / 10.0 + 0.5).clamp(0.0, 1.0);
            // Values are finite up to the middle of the last cell before the NaNs, give or take a step.
            let alpha =
                |length: f64| 1.0 - (1.0 - (0.01 + 0.02 * share)).powf(100.0 * length / 12_f64.sqrt());
            let [red, _, blue, _] = shot.pixels[pixel].map(|byte| f64::from(byte) / 255.0);
            assert!((alpha(0.67)..alpha(1.08)).contains(&(red + blue)), "{pixel} on {device}");
            assert!((blue / (red + blue) - share).abs() < 0.02, "{pixel} on {device}");
        }
    }
}

#[test]
fn the_surface_of_a_scan_lies_where_marching_cubes_puts_it() {
    let Some(path) = data("volumes/CT_pitch.nii.gz") else { return };
    let (device, scan) = (cpu(), read_volume(path).unwrap());
    let Values::U8(values) = &scan.values else { panic!("the scan has bytes") };
    let mut field = Field::new(device.upload(values).unwrap(), scan.size);
    (field.index_to_world, field.slope, field.intercept) = (scan.index_to_world, scan.slope, scan.intercept);
    let surface = unlit(&Object::volume(field).unwrap(), |style| style.volume_mode = VolumeMode::Surface);
    let mesh = mesh_volume(&device, &scan, MarchingCubes::at(surface.1.level)).unwrap();
    let (positions, faces) = (device.upload(&mesh.vertices).unwrap(), device.upload(&mesh.faces).unwrap());
    let mesh = unlit(&Object::mesh(Vertices::new(positions), faces, None).unwrap(), |_| {});

    let [low, high] = surface.0.bounds().unwrap();
    let target = plus(low, plus(high, low, -1.0), 0.5);
    let camera =
        Viewpoint::new(plus(target, [200.0, 250.0, 30.0], 1.0), target, [0.0, 0.0, 1.0], 30.0, [120, 120]);
    let [marched, meshed] = [surface, mesh].map(|object| {
        Shot::of(&Frame::draw(&device, &[object], &camera.pinhole().unwrap(), &on_black()).unwrap())
    });
    let agreeing =
        marched.depths.iter().zip(&meshed.depths).filter(|&(&a, &b)| a > 0.0 && (a - b).abs() < 0.8).count();
    // That is a cell. They part at the outline, and where the scan cuts the skull.
    assert!(
        meshed.covered() > 4000 && agreeing * 100 > meshed.covered() * 95,
        "{agreeing} of {}",
        meshed.covered()
    );
}
