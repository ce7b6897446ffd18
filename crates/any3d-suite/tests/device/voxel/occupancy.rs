use std::array::from_fn;

use any3d::Device;
use any3d::cloud::{Aabb, PointCloud};
use any3d::voxel::{Lattice, OccupancyGrid, Region, SensorModel, State, VoxelGrid};
use any3d_suite::{assert_refused, cpu, devices};
use fastrand::Rng;

use super::{cells_between, point};

/// Whether a segment crosses a voxel.
fn crosses(lattice: Lattice, cell: [i32; 3], from: [f64; 3], to: [f64; 3]) -> bool {
    let low = lattice.corner_of(cell);
    let (enter, leave) = (0..3).fold((0.0_f64, 1.0_f64), |(enter, leave), axis| {
        let [a, b] =
            [0.0, lattice.voxel_size].map(|side| (low[axis] + side - from[axis]) / (to[axis] - from[axis]));
        (enter.max(a.min(b)), leave.min(a.max(b)))
    });
    enter < leave
}

fn compare(device: &Device, size: [usize; 3], rays: usize, scans: usize) {
    let lattice = Lattice { origin: [-1.0, -0.9, -0.8], voxel_size: 2.0 / size[0] as f64 };
    let (cells, rng) = (cells_between([0; 3], size.map(|side| side as i32)), &mut Rng::with_seed(3));
    let (mut map, mut wanted) =
        (OccupancyGrid::new(device, Region { lattice, size }).unwrap(), vec![f32::NAN; cells.len()]);
    let points: Vec<_> = (0..rays).map(|_| point(rng, 1.3)).collect();
    let cloud =
        PointCloud::upload_f64(device, &[&points[..], &[[f64::NAN; 3], [0.0, f64::INFINITY, 0.0]]].concat())
            .unwrap();
    for scan in 0..scans {
        let (viewpoint, range) = (point(rng, 0.5 + (scan % 3) as f64), (scan % 2 == 0).then_some(1.2));
        map.insert(&cloud, viewpoint, range).unwrap();
        let cut = |point: &[f64; 3]| {
            let length = (0..3).map(|axis| (point[axis] - viewpoint[axis]).powi(2)).sum::<f64>().sqrt();
            let share = (range.unwrap_or(length) / length).min(1.0);
            (from_fn(|axis| viewpoint[axis] + share * (point[axis] - viewpoint[axis])), share == 1.0)
        };
        let ends: Vec<([f64; 3], bool)> = points.iter().map(cut).collect();
        for (&cell, value) in cells.iter().zip(&mut wanted) {
            let is_hit = ends.iter().any(|&(end, is_whole)| is_whole && lattice.cell_of(end) == cell);
            if is_hit || ends.iter().any(|&(end, _)| crosses(lattice, cell, viewpoint, end)) {
                let old = if value.is_nan() { 0.0 } else { *value };
                *value = (old + if is_hit { 0.85 } else { -0.4 }).clamp(-2.0, 3.5);
            }
        }
    }
    let known =
        |values: Vec<f32>| Vec::from_iter(values.into_iter().map(|value| (!value.is_nan()).then_some(value)));
    assert!(known(map.log_odds().download().unwrap()) == known(wanted.clone()));
    let tests: [fn(f32) -> bool; 2] = [|value| value <= 0.0, |value| value > 0.0];
    for (state, test) in [State::Free, State::Occupied].into_iter().zip(tests) {
        let chosen = cells.iter().zip(&wanted).filter(|(_, value)| test(**value));
        let (cells, values): (Vec<[i32; 3]>, Vec<f32>) = chosen.unzip();
        let got = map.voxels(state).unwrap();
        assert!(!cells.is_empty());
        assert_eq!((got.grid.cells().download().unwrap(), got.log_odds.download().unwrap()), (cells, values));
    }
}

#[test]
fn scans_update_each_voxel_on_a_ray_once() {
    for device in devices() {
        compare(&device, [8, 7, 6], 60, 3);
    }
    compare(&cpu(), [24, 21, 19], 300, 14);
}

#[test]
fn rays_along_faces_of_no_length_and_to_far_away_stay_in_their_voxels() {
    for device in devices() {
        let mut map = OccupancyGrid::new(&device, Region::centered([0.0; 3], 1.0, 6)).unwrap();
        let points = PointCloud::upload(&device, &[[0.0; 3], [2.0, 0.0, 0.0], [0.0, -3e38, 0.0]]).unwrap();
        map.insert(&points, [0.0; 3], None).unwrap();
        let cells = |state| map.voxels(state).unwrap().grid.cells().download().unwrap();
        assert_eq!(cells(State::Occupied), [[3, 3, 3], [5, 3, 3]]);
        assert_eq!(cells(State::Free), [[3, 0, 3], [3, 1, 3], [3, 2, 3], [4, 3, 3]]);
    }
}

#[test]
fn boxes_models_copies_and_queries() {
    for device in devices() {
        let mut map = OccupancyGrid::new(&device, Region::centered([0.0; 3], 1.0, 4)).unwrap();
        map.set_model(SensorModel {
            hit: 2.0,
            miss: -0.5,
            max: 1.5,
            threshold: 0.5,
            ..SensorModel::default()
        })
        .unwrap();
        map.insert_free_box(&Aabb { min: [f64::NEG_INFINITY, -0.5, 0.2], max: [-0.5, 0.5, 0.3] }).unwrap();
        map.insert_free_box(&Aabb { min: [5.0; 3], max: [f64::INFINITY; 3] }).unwrap();
        assert_eq!(
            map.known_voxels().unwrap().grid.cells().download().unwrap(),
            cells_between([0, 1, 2], [2, 3, 3])
        );

        let points = [[1.5, 0.5, 0.5], [-1.5, 0.5, 0.5], [1.5; 3], [9.0; 3]];
        map.insert(&PointCloud::upload(&device, &points[..1]).unwrap(), [1.4, 0.5, 0.5], None).unwrap();
        let (copy, points) = (map.try_clone().unwrap(), PointCloud::upload(&device, &points).unwrap());
        map.clear().unwrap();
        assert!(map.known_voxels().unwrap().grid.is_empty());
        assert_eq!(copy.states_at(&points).unwrap().download().unwrap(), [2, 1, 0, 0]);
        assert_eq!(copy.log_odds_at(&points).unwrap().download().unwrap()[..2], [1.5, -0.5]);
        assert_eq!(
            VoxelGrid::from_occupancy(&copy).unwrap().centers().unwrap().download().unwrap(),
            [[1.5, 0.5, 0.5]]
        );
    }
}

#[test]
fn bad_arguments_are_named() {
    let (device, region) = (cpu(), Region::centered([0.0; 3], 1.0, 4));
    let (mut map, points) =
        (OccupancyGrid::new(&device, region).unwrap(), PointCloud::upload(&device, &[]).unwrap());
    map.insert(&points, [0.0; 3], None).unwrap();
    assert_refused(map.insert(&points, [f64::NAN; 3], None), "viewpoint");
    assert_refused(map.insert(&points, [0.0; 3], Some(-1.0)), "max_range");
    assert_refused(map.set_model(SensorModel { min: 9.0, ..SensorModel::default() }), "model");
    assert_refused(map.insert_free_box(&Aabb { min: [1.0; 3], max: [0.0; 3] }), "bounds");
    assert_refused(OccupancyGrid::new(&device, Region::centered([0.0; 3], 1.0, 1025)), "limit");
    assert_refused(OccupancyGrid::new(&device, Region::centered([0.0; 3], 0.0, 4)), "voxel_size");
    assert_refused(OccupancyGrid::from_log_odds(region, device.zeros(3).unwrap()), "log_odds");
}
