use std::array::from_fn;
use std::collections::BTreeMap;

use any3d::cloud::{Aabb, PointCloud, Selection, Transform};
use any3d::image::{Image, Intrinsics};
use any3d::mesh::shapes;
use any3d::voxel::{Lattice, MAX_INDEX, NO_VOXEL, Outside, Region, VoxelGrid};
use any3d_suite::{assert_refused, cpu, devices};
use fastrand::Rng;

use super::{cells_between, grid_of, point};

#[test]
fn a_cloud_gives_its_cells_in_order_with_mean_colours() {
    for device in devices() {
        let (rng, far) = (&mut Rng::with_seed(1), Transform::shift([4e6, -5e5, 0.0]));
        let points: Vec<_> = (0..300).map(|_| far.apply(point(rng, 1.0))).chain([[f64::NAN; 3]]).collect();
        let colors: Vec<_> = points.iter().map(|_| [(); 3].map(|()| f32::from(rng.u8(..)) / 256.0)).collect();
        let cloud = PointCloud::upload_f64(&device, &points).unwrap();
        let cloud = cloud.with_colors(Some(device.upload(&colors).unwrap().into())).unwrap();
        let grid = VoxelGrid::from_cloud(&cloud, 0.4).unwrap();

        let origin: [f64; 3] =
            from_fn(|axis| points.iter().map(|point| point[axis]).fold(f64::MAX, f64::min) - 0.2);
        let mut members = BTreeMap::<[i32; 3], Vec<usize>>::new();
        for (at, point) in points[..300].iter().enumerate() {
            members
                .entry(from_fn(|axis| ((point[axis] - origin[axis]) / 0.4).floor() as i32))
                .or_default()
                .push(at);
        }
        assert_eq!(grid.lattice(), Lattice { origin, voxel_size: 0.4 });
        assert_eq!(grid.cells().download().unwrap(), Vec::from_iter(members.keys().copied()));
        let (means, found) =
            (grid.colors().unwrap().download().unwrap(), grid.find(&cloud).unwrap().download().unwrap());
        for (voxel, members) in members.values().enumerate() {
            let mean = from_fn(|axis| {
                members.iter().map(|&at| colors[at][axis]).sum::<f32>() / members.len() as f32
            });
            assert_eq!(means[voxel], mean);
            assert!(members.iter().all(|&at| found[at] == voxel as u32));
        }
        assert_eq!(found[300], NO_VOXEL);
    }
}

#[test]
fn grids_merge_select_and_paint() {
    for device in devices() {
        let lattice = Lattice { origin: [1.0; 3], voxel_size: 2.0 };
        let red = grid_of(&device, lattice, &[[MAX_INDEX, 0, 0], [0, -1, 0], [0, -1, 0]])
            .painted([1.0, 0.0, 0.0])
            .unwrap();
        let blue =
            grid_of(&device, lattice, &[[0, -1, 0], [-MAX_INDEX, 5, 1]]).painted([0.0, 0.0, 1.0]).unwrap();
        let both =
            VoxelGrid::empty(&device, Lattice::INDICES).unwrap().merged(&red).unwrap().merged(&blue).unwrap();
        assert_eq!(both.cells().download().unwrap(), [[-MAX_INDEX, 5, 1], [0, -1, 0], [MAX_INDEX, 0, 0]]);
        let choose = |indices: &[u32]| Selection::from_indices(device.upload(indices).unwrap(), 3).unwrap();
        let some =
            both.painted_at(&choose(&[0]), [0.0, 1.0, 0.0]).unwrap().select(&choose(&[1, 0, 1])).unwrap();
        assert_eq!(some.colors().unwrap().download().unwrap(), [[0.0, 1.0, 0.0], [0.5, 0.0, 0.5]]);

        let one = both.select(&choose(&[1])).unwrap();
        assert_eq!(one.bounds().unwrap(), Some(Aabb { min: [1.0, -1.0, 1.0], max: [3.0, 1.0, 3.0] }));
        let queries = PointCloud::upload(&device, &[[1.0, -1.0, 1.0], [2.0, 1.0, 2.0], [3e38; 3]]).unwrap();
        assert_eq!(both.contains(&queries).unwrap().download().unwrap(), [1, 0, 0]);
        let none = both.select(&choose(&[])).unwrap();
        assert_eq!(none.contains(&queries).unwrap().download().unwrap(), [0; 3]);
        assert!(
            none.bounds().unwrap().is_none()
                && VoxelGrid::from_cloud(&none.centers().unwrap(), 1.0).unwrap().is_empty()
        );
    }
}

#[test]
fn a_mesh_gives_a_shell_that_bounds_cut() {
    let brick = shapes::cuboid(&cpu(), [4.0, 2.0, 1.0]).unwrap();
    let mut shell = cells_between([0; 3], [33, 17, 9]);
    shell.retain(|&[x, y, z]| x % 32 == 0 || y % 16 == 0 || z % 8 == 0);
    assert_eq!(VoxelGrid::from_mesh(&brick, 0.125).unwrap().cells().download().unwrap(), shell);
    let part = VoxelGrid::from_mesh_within(&brick, 0.125, &Aabb { min: [-0.0625; 3], max: [2.5, 9.0, 0.5] })
        .unwrap();
    shell.retain(|&[x, _, z]| x < 21 && z < 5);
    assert_eq!(part.cells().download().unwrap(), shell);
}

#[test]
fn carving_keeps_what_is_behind_a_wall_or_in_a_silhouette() {
    for device in devices() {
        let region = Region::within(&Aabb { min: [-2.0; 3], max: [2.0; 3] }, 0.5).unwrap();
        let (block, all) = (VoxelGrid::dense(&device, region).unwrap(), cells_between([0; 3], [8; 3]));
        assert_eq!(block.cells().download().unwrap(), all);
        // The camera is at x = -1.2 and looks along x, with its own x along y.
        let pose =
            Transform::from_parts([[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], [-1.2, 0.0, 0.0])
                .unwrap();
        let camera = Intrinsics { width: 21, height: 11, fx: 10.0, fy: 10.0, cx: 10.0, cy: 5.0 };
        let with_corner = |test: &dyn Fn([f64; 3], bool) -> bool| {
            let passes =
                |[x, y, z]: [f64; 3]| test([x + 1.2, y, z], y.abs() <= x + 1.2 && 2.0 * z.abs() <= x + 1.2);
            let corners = |cell: &[i32; 3]| cells_between(*cell, cell.map(|index| index + 2)).into_iter();
            let has_one =
                |cell: &[i32; 3]| corners(cell).map(|corner| region.lattice.corner_of(corner)).any(passes);
            Vec::from_iter(all.iter().copied().filter(has_one))
        };
        let wall = Image::upload(&device, &[2.0; 21 * 11], 21, 11, 1).unwrap();
        for outside in [Outside::Remove, Outside::Keep] {
            let wanted = with_corner(&|[depth, ..], is_seen| {
                if is_seen { depth >= 2.0 } else { outside == Outside::Keep }
            });
            assert_eq!(
                block.carved_by_depth(&wall, &camera, &pose, outside).unwrap().cells().download().unwrap(),
                wanted
            );
        }
        let right: Vec<_> = (0..21 * 11).map(|pixel| if pixel % 21 > 12 { 1.0 } else { f32::NAN }).collect();
        let mask = Image::upload(&device, &right, 21, 11, 1).unwrap();
        let carved = block.carved_by_silhouette(&mask, &camera, &pose, Outside::Remove).unwrap();
        assert_eq!(
            carved.cells().download().unwrap(),
            with_corner(&|[depth, y, _], is_seen| is_seen && y > 0.2 * depth)
        );
        assert_refused(
            block.carved_by_depth(&wall, &Intrinsics::PRIME_SENSE, &pose, Outside::Keep),
            "intrinsics",
        );
    }
}

#[test]
fn bad_arguments_are_named() {
    let device = cpu();
    let (brick, grid) =
        (shapes::cuboid(&device, [1.0; 3]).unwrap(), grid_of(&device, Lattice::INDICES, &[[0; 3]]));
    for size in [0.0, -1.0, f64::NAN, 1e-9, 1e300] {
        assert_refused(VoxelGrid::from_cloud(brick.vertices(), size), "voxel_size");
        assert_refused(VoxelGrid::from_mesh(&brick, size), "voxel_size");
    }
    assert_refused(VoxelGrid::from_mesh(&brick, 1e-5), "limit");
    assert_refused(VoxelGrid::dense(&device, Region::centered([0.0; 3], 1.0, 1000)), "limit");
    assert_refused(
        VoxelGrid::new(Lattice::INDICES, &device.upload(&[[0, MAX_INDEX + 1, 0]]).unwrap(), None),
        "cells",
    );
    assert_refused(grid.merged(&VoxelGrid::from_cloud(brick.vertices(), 0.5).unwrap()), "other");
    assert_refused(grid.select(&brick.vertices().every(1).unwrap()), "selection");
    assert_refused(grid.with_colors(Some(device.zeros(2).unwrap().into())), "colors");
}
