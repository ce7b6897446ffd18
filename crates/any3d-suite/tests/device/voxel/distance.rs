use any3d::Device;
use any3d::cloud::PointCloud;
use any3d::voxel::{DistanceField, Lattice, MAX_SIDE, NO_VOXEL, OccupancyGrid, Region};
use any3d_suite::{assert_refused, cpu, devices};
use fastrand::Rng;

use super::{cells_between, grid_of};

const LATTICE: Lattice = Lattice { origin: [1.0, 2.0, 3.0], voxel_size: 0.5 };

fn compare(device: &Device, size: [usize; 3], sites: usize) {
    let (region, rng) = (Region { lattice: LATTICE, size }, &mut Rng::with_seed(sites as u64));
    let (cells, mut flags) = (cells_between([0; 3], size.map(|side| side as i32)), vec![0_u8; region.len()]);
    (0..sites).for_each(|_| flags[rng.usize(..cells.len())] = rng.u8(1..));
    let sites: Vec<_> = (0..cells.len()).filter(|&at| flags[at] != 0).collect();
    let nearest_to = |cell: &[i32; 3]| {
        let square = |site: usize| (0..3).map(|axis| (cell[axis] - cells[site][axis]).pow(2) as u32).sum();
        sites.iter().map(|&site| (square(site), site as u32)).min().unwrap_or((u32::MAX, NO_VOXEL))
    };
    let (squares, nearest): (Vec<u32>, Vec<u32>) = cells.iter().map(nearest_to).unzip();
    let field = DistanceField::from_mask(region, &device.upload(&flags).unwrap()).unwrap();
    assert!(field.nearest().download().unwrap() == nearest, "{size:?} with {} sites", sites.len());
    assert!(field.squared_distances().unwrap().download().unwrap() == squares);
    let root = |&square: &u32| if sites.is_empty() { f32::INFINITY } else { (square as f32).sqrt() / 2.0 };
    assert!(field.distances().unwrap().download().unwrap() == Vec::from_iter(squares.iter().map(root)));
}

#[test]
fn sites_and_distances_are_those_of_brute_force() {
    for device in devices() {
        for (size, sites) in [([7, 9, 11], 12), ([2, 1, 70], 2), ([3, 4, 5], 0), ([0, 3, 2], 0)] {
            compare(&device, size, sites);
        }
    }
    for size in [[1; 3], [31, 33, 37], [90, 1, 64], [1, 200, 1], [70, 60, 2], [3, 3, 300]] {
        for sites in [1, 3, 20, 150, 1500] {
            compare(&cpu(), size, sites);
        }
    }
}

#[test]
fn the_longest_sides_do_not_overflow() {
    for size in [[MAX_SIDE, 3, 2], [2, MAX_SIDE, 3], [3, 2, MAX_SIDE]] {
        [1, 7].into_iter().for_each(|sites| compare(&cpu(), size, sites));
    }
}

#[test]
fn every_source_gives_the_same_answers_to_queries() {
    for device in devices() {
        let region = Region { lattice: LATTICE, size: [6, 5, 4] };
        let grid = grid_of(&device, LATTICE, &[[0, 0, 1], [5, 4, 3], [9, 0, 0]]);
        let mut map = OccupancyGrid::new(&device, region).unwrap();
        map.insert(&grid.centers().unwrap(), [2.0, 3.0, 4.0], None).unwrap();
        let queries =
            PointCloud::upload(&device, &[[1.1, 4.1, 3.6], [3.9, 4.4, 4.1], [0.9, 2.0, 3.0], [f32::NAN; 3]])
                .unwrap();
        let from_cloud = DistanceField::from_cloud(region, &grid.centers().unwrap());
        for field in
            [DistanceField::from_voxels(region, &grid), DistanceField::from_occupancy(&map), from_cloud]
        {
            let field = field.unwrap();
            let distances = field.distances_at(&queries).unwrap().download().unwrap();
            assert!(distances[..2] == [2.0, 0.5] && distances[2].is_nan() && distances[3].is_nan());
            let sites = field.nearest_at(&queries).unwrap().download().unwrap();
            let sites: Vec<_> = sites.into_iter().map(|site| region.cell(site)).collect();
            assert_eq!(sites, [Some([0, 0, 1]), Some([5, 4, 3]), None, None]);
        }
    }
}

#[test]
fn bad_arguments_are_named() {
    let (device, region) = (cpu(), |size| Region { lattice: LATTICE, size });
    let grid = grid_of(&device, Lattice::INDICES, &[[0; 3]]);
    assert_refused(DistanceField::from_mask(region([2; 3]), &device.zeros(7).unwrap()), "sites");
    assert_refused(DistanceField::from_voxels(region([2; 3]), &grid), "grid");
    for size in [[MAX_SIDE + 1, 1, 1], [2000; 3], [usize::MAX; 3]] {
        assert_refused(DistanceField::from_cloud(region(size), &grid.centers().unwrap()), "limit");
    }
}
