//! Each gradient, against finite differences.

use any3d::Device;
use any3d::runtime::In;
use any3d::surface::{
    ChannelLayout, Grid, MarchingCubes, sample, sample_point_gradients, sample_value_gradients,
};
use any3d_suite::{cpu, devices};
use fastrand::Rng;

const SIZE: [usize; 3] = [5, 4, 3];
const TO_WORLD: [[f64; 4]; 3] = [[0.0, 2.0, 0.5, 1.0], [1.5, 0.0, 0.0, -2.0], [0.0, 0.25, 1.0, 0.0]];

fn random(len: usize, seed: u64) -> Vec<f32> {
    let mut rng = Rng::with_seed(seed);
    // Away from zero, so that no small step changes a sign.
    (0..len).map(|_| (0.2 + rng.f32()) * if rng.bool() { 1.0 } else { -1.0 }).collect()
}

fn grid(values: In<'_, f32>) -> Grid<'_> {
    let grid = Grid::with_channels(values, SIZE, values.len() / 60, ChannelLayout::Planar).unwrap();
    grid.placed(TO_WORLD).unwrap().scaled(3.0, 0.0).unwrap()
}

/// Checks the gradient of `weights . function(input)` that each device gives.
fn check(
    input: &[f32],
    function: impl Fn(&[f32]) -> Vec<f32>,
    gradient: impl Fn(&Device, &[f32]) -> Vec<f32>,
) {
    let weights = random(function(input).len(), 99);
    let loss = |index: usize, step: f32| {
        let mut moved = input.to_vec();
        moved[index] += step;
        function(&moved)
            .iter()
            .zip(&weights)
            .map(|(&output, &weight)| f64::from(output) * f64::from(weight))
            .sum::<f64>()
    };
    let expected: Vec<_> =
        (0..input.len()).map(|index| (loss(index, 2e-3) - loss(index, -2e-3)) / 4e-3).collect();
    assert!(expected.iter().any(|slope| slope.abs() > 1.0));
    for device in devices() {
        let got = gradient(&device, &weights);
        assert_eq!(got.len(), expected.len());
        for (index, (&got, wanted)) in got.iter().zip(&expected).enumerate() {
            assert!(
                (f64::from(got) - wanted).abs() < 2e-3 * (1.0 + wanted.abs()),
                "{got}, not {wanted}, at {index} on {device}"
            );
        }
    }
}

#[test]
fn vertices_with_respect_to_values() {
    let (cpu, values) = (cpu(), random(60, 1));
    for closed in [false, true] {
        let surface = MarchingCubes::at(0.1).closed(closed).edges(true);
        let vertices = |values: &[f32]| {
            let mesh = surface.run(&cpu, &grid(cpu.upload(values).unwrap().view())).unwrap();
            mesh.vertices.download().unwrap().into_flattened()
        };
        check(&values, vertices, |device, weights| {
            let (values, weights) =
                (device.upload(&values).unwrap(), device.upload(weights.as_chunks().0).unwrap());
            let edges = surface.run(device, &grid(values.view())).unwrap().edges.unwrap();
            surface
                .backward(device, &grid(values.view()), edges.view(), weights.view())
                .unwrap()
                .download()
                .unwrap()
        });
    }
}

#[test]
fn edges_of_another_grid_do_no_harm() {
    let mut rng = Rng::with_seed(2);
    let edges: Vec<u64> = (0..1000).map(|_| rng.u64(1 << 20..)).chain([u64::MAX]).collect();
    for device in devices() {
        let (values, edges) = (device.upload(&random(60, 1)).unwrap(), device.upload(&edges).unwrap());
        let weights = device.upload(&vec![[1.0; 3]; edges.len()]).unwrap();
        let gradients =
            MarchingCubes::at(0.0).backward(&device, &grid(values.view()), edges.view(), weights.view());
        assert_eq!(gradients.unwrap().download().unwrap(), [0.0; 60], "{device}");
    }
}

#[test]
fn samples_with_respect_to_values_and_points() {
    let (cpu, values) = (cpu(), random(120, 3));
    let mut rng = Rng::with_seed(4);
    // Within cells and beyond the border, but clear of the kinks between cells.
    let mut point = |_| {
        let index = SIZE.map(|side| rng.usize(..=side) as f64 - 0.95 + 0.9 * rng.f64());
        TO_WORLD.map(|row| (row[0] * index[0] + row[1] * index[1] + row[2] * index[2] + row[3]) as f32)
    };
    let points: Vec<_> = (0..50).map(&mut point).collect();
    let samples = |values: &[f32], points: &[[f32; 3]]| {
        let (values, points) = (cpu.upload(values).unwrap(), cpu.upload(points).unwrap());
        sample(&cpu, &grid(values.view()), points.view()).unwrap().download().unwrap()
    };
    let gradients = |device: &Device, weights: &[f32]| {
        let (values, points, weights) = (
            device.upload(&values).unwrap(),
            device.upload(&points).unwrap(),
            device.upload(weights).unwrap(),
        );
        let by_value =
            sample_value_gradients(device, &grid(values.view()), points.view(), weights.view()).unwrap();
        let by_point =
            sample_point_gradients(device, &grid(values.view()), points.view(), weights.view()).unwrap();
        (by_value.download().unwrap(), by_point.download().unwrap().into_flattened())
    };
    check(&values, |values| samples(values, &points), |device, weights| gradients(device, weights).0);
    check(
        points.as_flattened(),
        |points| samples(&values, points.as_chunks().0),
        |device, weights| gradients(device, weights).1,
    );
}
