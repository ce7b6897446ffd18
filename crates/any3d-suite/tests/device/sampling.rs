//! Trilinear sampling, against functions that it reproduces exactly.

use any3d::Device;
use any3d::runtime::Result;
use any3d::surface::{ChannelLayout, Grid, GridValue, sample};
use any3d_suite::{cpu, devices};
use fastrand::Rng;

use crate::meshes::points;

fn trilinear(channel: usize, [x, y, z]: [f32; 3]) -> f32 {
    (channel + 1) as f32 * (1.0 + x - 2.0 * y + 0.5 * z) + 0.25 * x * y * z
}

/// The samples, of which every device must give the same bits.
fn sample_everywhere<T: GridValue>(
    values: &[T],
    grid: impl Fn(any3d::runtime::In<'_, T>) -> Result<Grid<'_>>,
    at: &[[f32; 3]],
) -> Vec<f32> {
    let on = |device: &Device| {
        let (values, at) = (device.upload(values).unwrap(), device.upload(at).unwrap());
        sample(device, &grid(values.view()).unwrap(), at.view()).unwrap().download().unwrap()
    };
    let mut results: Vec<_> = devices().iter().map(on).collect();
    assert!(
        results
            .iter()
            .all(|result| bytemuck::cast_slice::<_, u32>(result)
                == bytemuck::cast_slice::<_, u32>(&results[0]))
    );
    results.swap_remove(0)
}

#[test]
fn both_layouts_reproduce_a_trilinear_function_and_clamp_at_the_border() {
    let mut rng = Rng::with_seed(1);
    for size in [[3, 5, 9], [4, 1, 2], [1, 1, 1]] {
        let value = |channel, point: [usize; 3]| trilinear(channel, point.map(|at| at as f32));
        let planar: Vec<_> =
            (0..3).flat_map(|channel| points(size).map(move |point| value(channel, point))).collect();
        let interleaved: Vec<_> =
            points(size).flat_map(|point| [0, 1, 2].map(|channel| value(channel, point))).collect();
        let at: Vec<_> = (0..700).map(|_| size.map(|side| rng.f32() * (side + 2) as f32 - 1.5)).collect();
        for (values, layout) in [(planar, ChannelLayout::Planar), (interleaved, ChannelLayout::Interleaved)] {
            let got = sample_everywhere(&values, |values| Grid::with_channels(values, size, 3, layout), &at);
            for (point, channels) in at.iter().zip(got.chunks(3)) {
                let clamped = [0, 1, 2].map(|axis| point[axis].clamp(0.0, size[axis] as f32 - 1.0));
                assert!(
                    (0..3).all(|channel| (channels[channel] - trilinear(channel, clamped)).abs() < 1e-4),
                    "{point:?}"
                );
            }
        }
    }
}

#[test]
fn points_are_in_the_world_and_values_in_scaled_units() {
    let values: Vec<u8> = points([4, 3, 2]).map(|[x, y, z]| (x + 10 * y + 100 * z) as u8).collect();
    let got = sample_everywhere(
        &values,
        |values| Grid::new(values, [4, 3, 2])?.spaced([2.0, -1.0, 0.5], [10.0, 0.0, 1.0])?.scaled(2.0, -5.0),
        &[[13.0, -0.5, 1.125], [1e30, -1e30, 1e30]],
    );
    assert_eq!(got, [2.0 * 31.5 - 5.0, 2.0 * 123.0 - 5.0]);
}

#[test]
fn nan_spreads_no_further_than_it_must() {
    let at = [[0.0; 3], [2.0, 0.0, 0.0], [0.5, 0.0, 0.0], [f32::NAN, 0.0, 0.0], [0.0, f32::INFINITY, 0.0]];
    let got = sample_everywhere(&[1.0, f32::NAN, 3.0], |values| Grid::new(values, [3, 1, 1]), &at);
    assert!(got[..2] == [1.0, 3.0] && got[2..].iter().all(|value| value.is_nan()), "{got:?}");
}

#[test]
fn an_infinity_wins_from_either_side() {
    let at = [[0.5, 0.0, 0.0], [1.5, 0.0, 0.0]];
    let got = sample_everywhere(&[1.0, f32::INFINITY, 3.0], |values| Grid::new(values, [3, 1, 1]), &at);
    assert_eq!(got, [f32::INFINITY; 2]);
}

#[test]
fn each_grid_of_a_batch_takes_its_share_of_the_points() {
    let at = [0.5, 1.0, 0.0, 0.25].map(|x| [x, 0.0, 0.0]);
    let got = sample_everywhere(
        &[0_u8, 4, 10, 50],
        |values| Grid::batch(values, 2, [2, 1, 1], 1, ChannelLayout::Planar),
        &at,
    );
    assert_eq!(got, [2.0, 4.0, 10.0, 20.0]);
}

#[test]
fn no_points_give_no_values_and_no_samples_an_error() {
    assert!(sample_everywhere(&[1.0_f32], |values| Grid::new(values, [1; 3]), &[]).is_empty());
    let device = cpu();
    let (nothing, at) = (device.zeros::<f32>(0).unwrap(), device.zeros(1).unwrap());
    let error = sample(&device, &Grid::new(nothing.view(), [2, 0, 2]).unwrap(), at.view()).unwrap_err();
    assert!(error.to_string().starts_with("`grid` must have"), "{error}");
}
