//! Bilateral grids, against sums over every point of a grid in `f64` and their finite differences.

use any3d::train::{BilateralSlice, Positions, total_variation, total_variation_gradients};
use any3d_suite::{cpu, devices};

use crate::train_updates::{assert_close, uniform};

const GRIDS: usize = 3;
const INDICES: [i64; 3] = [2, 0, -1];
const WIDTH: usize = 41;
const HEIGHT: usize = 5;
const PIXELS: usize = INDICES.len() * HEIGHT * WIDTH;

/// Each matrix element that a pixel reads, as its index in the grids, its row, and its factor in that row's result.
fn terms(size: [usize; 3], pixel: usize, [red, green, blue, x, y]: [f64; 5]) -> Vec<(usize, usize, f64)> {
    let (volume, grid) =
        (size.iter().product::<usize>(), INDICES[pixel / (HEIGHT * WIDTH)].rem_euclid(GRIDS as i64));
    let at = [0.299 * red + 0.587 * green + 0.114 * blue, y, x];
    let tent = |axis: usize, point: usize| {
        (1.0 - (at[axis].clamp(0.0, 1.0) * (size[axis] - 1) as f64 - (point % size[axis]) as f64).abs())
            .max(0.0)
    };
    let term = |point: usize, element: usize| {
        let weight = tent(0, point / size[2] / size[1]) * tent(1, point / size[2]) * tent(2, point);
        (
            (grid as usize * 12 + element) * volume + point,
            element / 4,
            weight * [red, green, blue, 1.0][element % 4],
        )
    };
    (0..12 * volume).map(|at| term(at / 12, at % 12)).collect()
}

fn check_slice(size: [usize; 3], given: Option<Vec<f32>>) {
    let grids = uniform(1, GRIDS * 12 * size.iter().product::<usize>(), -1.0, 1.0);
    let (colours, upstream) = (uniform(2, 3 * PIXELS, -0.3, 1.3), uniform(3, 3 * PIXELS, -1.0, 1.0));
    let (mut result, mut by_grid) = (vec![0.0; 3 * PIXELS], vec![0.0; grids.len()]);
    let (mut by_colour, mut by_position) = (Vec::new(), Vec::new());
    for pixel in 0..PIXELS {
        let raster = [
            (pixel % WIDTH) as f32 / (WIDTH - 1) as f32,
            (pixel / WIDTH % HEIGHT) as f32 / (HEIGHT - 1) as f32,
        ];
        let [x, y] = given.as_ref().map_or(raster, |given| given.as_chunks().0[pixel]);
        let [red, green, blue] = colours.as_chunks().0[pixel];
        let (input, upstream) =
            ([red, green, blue, x, y].map(f64::from), |row: usize| f64::from(upstream[3 * pixel + row]));
        for (at, row, factor) in terms(size, pixel, input) {
            result[3 * pixel + row] += factor * f64::from(grids[at]);
            by_grid[at] += factor * upstream(row);
        }
        let loss = |nudged: usize, step: f64| {
            let input = std::array::from_fn(|at| input[at] + if at == nudged { step } else { 0.0 });
            terms(size, pixel, input)
                .iter()
                .map(|&(at, row, factor)| factor * f64::from(grids[at]) * upstream(row))
                .sum::<f64>()
        };
        let slope = |nudged| (loss(nudged, 1e-8) - loss(nudged, -1e-8)) / 2e-8;
        by_colour.extend([0, 1, 2].map(slope));
        by_position.extend([3, 4].map(slope));
    }

    for device in devices() {
        let [grids, colours, upstream] =
            [&grids, &colours, &upstream].map(|values| device.upload(values).unwrap());
        let (indices, given) =
            (device.upload(&INDICES).unwrap(), given.as_ref().map(|xy| device.upload(xy).unwrap()));
        let raster = Positions::Raster { width: WIDTH, height: HEIGHT };
        let slice = BilateralSlice {
            grids: grids.view(),
            size,
            indices: Some(indices.view()),
            colours: colours.view().cast(),
            positions: given.as_ref().map_or(raster, |xy| Positions::Given(xy.view().cast())),
        };
        assert_close(&device, slice.run(&device).unwrap().download().unwrap().as_flattened(), &result, 1e-5);
        let got = slice.grid_gradients(&device, upstream.view().cast()).unwrap();
        assert_close(&device, &got.download().unwrap(), &by_grid, 1e-5);
        let got = slice.pixel_gradients(&device, upstream.view().cast(), given.is_some()).unwrap();
        assert_close(&device, got.colours.download().unwrap().as_flattened(), &by_colour, 1e-5);
        if let Some(positions) = got.positions {
            assert_close(&device, positions.download().unwrap().as_flattened(), &by_position, 1e-5);
        }
    }
}

#[test]
fn slicing_whole_images_follows_the_definition_on_more_than_eight_levels() {
    check_slice([11, 2, 4], None);
}

#[test]
fn slicing_scattered_pixels_follows_the_definition_even_on_an_axis_of_one_point() {
    for size in [[4, 3, 5], [1, 3, 1]] {
        check_slice(size, Some(uniform(4, 2 * PIXELS, -0.2, 1.2)));
    }
}

#[test]
fn a_pixel_without_a_grid_or_a_position_is_nan_and_has_no_gradient() {
    for device in devices() {
        let (grids, colours) = (device.upload(&[1.0; 96]).unwrap(), device.upload(&[[0.5; 3]; 5]).unwrap());
        let indices = device.upload(&[1, -2, i64::MIN, 0, 0]).unwrap();
        let xy =
            device.upload(&[[0.5; 2], [0.5; 2], [0.5; 2], [f32::NAN, 0.5], [f32::INFINITY, -1e30]]).unwrap();
        let (grids, indices, positions) = (grids.view(), Some(indices.view()), Positions::Given(xy.view()));
        let slice = BilateralSlice { grids, size: [2; 3], indices, colours: colours.view(), positions };
        let result = slice.run(&device).unwrap().download().unwrap();
        assert!(
            result[..4].as_flattened().iter().all(|value| value.is_nan()) && result[4] == [2.5; 3],
            "on {device}"
        );
        let by_colour =
            slice.pixel_gradients(&device, colours.view(), false).unwrap().colours.download().unwrap();
        assert_eq!(by_colour, [[0.0; 3], [0.0; 3], [0.0; 3], [0.0; 3], [1.5; 3]], "on {device}");
        let by_grid = slice.grid_gradients(&device, colours.view()).unwrap().download().unwrap();
        assert_close(&device, &[by_grid.iter().sum()], &[1.5 * 2.5], 1e-6);
    }
}

#[test]
fn slicing_refuses_sizes_that_do_not_fit() {
    let device = cpu();
    let (grids, colours) = (device.zeros(192).unwrap(), device.zeros(6).unwrap());
    let refusal = |size, width| {
        let positions = Positions::Raster { width, height: 1 };
        let slice =
            BilateralSlice { grids: grids.view(), size, indices: None, colours: colours.view(), positions };
        slice.run(&device).unwrap_err().to_string()
    };
    assert!(refusal([2, 0, 2], 3).starts_with("`grids` must have 1 to 2^24 points"));
    assert!(refusal([2, 3, 2], 3).starts_with("`grids` has 192 values"));
    assert!(refusal([2, 2, 1], 3).contains("which 4 images cannot share"));
    assert!(refusal([2, 2, 2], 0).contains("fill no images of 0 x 1"));
}

#[test]
fn total_variation_and_its_gradient_follow_the_definition() {
    for (count, size) in [(24, [3, 5, 7]), (2, [4, 1, 2]), (0, [2, 0, 2])] {
        let values = uniform(1, count * size.iter().product::<usize>(), -1.0, 1.0);
        let (mut total, mut gradients) = (0.0, vec![0.0; values.len()]);
        for (side, stride) in [(size[2], 1), (size[1], size[2]), (size[0], size[1] * size[2])] {
            let pairs: Vec<_> = (0..values.len()).filter(|at| at / stride % side > 0).collect();
            for &at in &pairs {
                let rise = f64::from(values[at]) - f64::from(values[at - stride]);
                total += rise * rise / pairs.len() as f64;
                gradients[at] += 10.0 * 2.0 * rise / pairs.len() as f64;
                gradients[at - stride] -= 10.0 * 2.0 * rise / pairs.len() as f64;
            }
        }
        for device in devices() {
            let (values, upstream) = (device.upload(&values).unwrap(), device.upload(&[10.0]).unwrap());
            let got = total_variation(&device, values.view(), size).unwrap();
            assert_close(&device, &got.download().unwrap(), &[total], 1e-6);
            let got = total_variation_gradients(&device, values.view(), size, upstream.view()).unwrap();
            assert_close(&device, &got.download().unwrap(), &gradients, 1e-6);
        }
    }
}
