//! Marching cubes on hard inputs, against a walk over all grid edges and the rules of a closed surface.

use any3d::formats::{Mesh, Values, Volume};
use any3d::surface::{ChannelLayout, Grid, Inside, MarchingCubes};
use any3d::{Device, f16};
use any3d_suite::{cpu, devices};
use fastrand::Rng;

use crate::meshes::{
    bytes, enclosed_volume, euler_characteristic, length, mesh_everywhere, open_edges, points, volume,
};

/// The vertices that the manual promises, in its order.
fn expected_vertices(volume: &Volume, level: f32, closed: bool) -> Vec<[f32; 3]> {
    let Values::F32(values) = &volume.values else { panic!("the reference takes f32") };
    let margin = usize::from(closed);
    let size = volume.size.map(|side| side + 2 * margin);
    let value = |point: [usize; 3]| {
        let ([x, y, z], [width, height, depth]) = (point.map(|at| at.wrapping_sub(margin)), volume.size);
        if x < width && y < height && z < depth { values[(z * height + y) * width + x] } else { f32::NAN }
    };
    let edges = points(size).flat_map(|point| [0, 1, 2].map(|axis| (point, axis)));
    let vertex = |(point, axis): ([usize; 3], usize)| {
        let mut next = point;
        next[axis] += 1;
        let (from, to) = (value(point), value(next));
        let mut vertex = point.map(|at| at as f32 - margin as f32);
        vertex[axis] += if (to - from).is_finite() { (level - from) / (to - from) } else { 0.5 };
        (next[axis] < size[axis] && (from >= level) != (to >= level)).then_some(vertex)
    };
    if size.iter().all(|&side| side > 1) { edges.filter_map(vertex).collect() } else { Vec::new() }
}

/// Checks the open and the closed mesh on every device, and returns the closed one.
fn check(volume: &Volume, level: f32) -> Mesh {
    let [_, closed] = [false, true].map(|closed| {
        let mesh = mesh_everywhere(volume, MarchingCubes::at(level.into()).closed(closed).normals(true));
        assert!(
            mesh.vertices == expected_vertices(volume, level, closed),
            "the vertices of {:?}",
            volume.size
        );
        let position = |vertex: u32| mesh.vertices[vertex as usize];
        for [a, b] in open_edges(&mesh).into_iter().map(|edge| edge.map(position)) {
            let is_on_border = (0..3)
                .any(|axis| a[axis] == b[axis] && [0.0, volume.size[axis] as f32 - 1.0].contains(&a[axis]));
            assert!(!closed && is_on_border, "the edge from {a:?} to {b:?} is open in {:?}", volume.size);
        }
        for [a, b, c] in mesh.faces.iter().map(|face| face.map(position)) {
            let is_in_one_cell = |axis: usize| {
                a[axis].max(b[axis]).max(c[axis]) <= a[axis].min(b[axis]).min(c[axis]).floor() + 1.0
            };
            assert!((0..3).all(is_in_one_cell), "{a:?}, {b:?} and {c:?} span cells");
        }
        assert!(mesh.normals.as_ref().unwrap().iter().all(|&normal| (length(normal) - 1.0).abs() < 1e-6));
        mesh
    });
    closed
}

#[test]
fn random_volumes_of_awkward_sizes() {
    let sizes = [
        [1, 1, 1],
        [2, 2, 2],
        [1, 33, 2],
        [33, 1, 101],
        [101, 2, 1],
        [2, 101, 33],
        [33, 33, 33],
        [101, 33, 2],
        [30, 5, 7],
        [31, 7, 5],
        [32, 9, 4],
        [64, 3, 11],
        [65, 4, 3],
        [1100, 3, 2],
    ];
    for (size, seed) in sizes.into_iter().zip(0..) {
        let mut rng = Rng::with_seed(seed);
        let mesh = check(&volume(size, |_| rng.f32()), 0.4);
        assert!(mesh.faces.is_empty() || enclosed_volume(&mesh) > 0.0, "{size:?} faces inward");
    }
}

#[test]
fn a_sparse_volume_of_101_cubed() {
    let mut rng = Rng::with_seed(5);
    // Whole tiles are empty, between others that are not.
    let mesh = check(&volume([101; 3], |[_, _, z]| if z % 40.0 < 25.0 { rng.f32() } else { 0.0 }), 0.99);
    assert!(mesh.faces.len() > 40_000);
}

#[test]
fn every_pair_of_neighbouring_cells_closes() {
    for axis in 0..3 {
        // 64 x 64 blocks of two cells each, with outside points between them.
        let mut block = [2; 3];
        block[axis] = 3;
        let value = |point: [f32; 3]| {
            let [x, y, z] = point.map(|at| at as usize);
            let corner = points(block).position(|corner| corner == [x % 4, y % 4, z]);
            corner.map_or(0.0, |corner| ((y / 4 * 64 + x / 4) >> corner & 1) as f32)
        };
        assert!(enclosed_volume(&check(&volume([256, 256, 3], value), 0.5)) > 0.0);
    }
}

#[test]
fn a_checkerboard_fills_the_work_lists_many_times_over() {
    let mesh = check(&volume([96, 20, 9], |[x, y, z]| (x + y + z) % 2.0), 0.5);
    assert_eq!(mesh.vertices.len(), 3 * 96 * 20 * 9);
}

#[test]
fn values_equal_to_the_level_are_inside() {
    let mut rng = Rng::with_seed(6);
    check(&volume([35, 12, 9], |_| f32::from(rng.u8(..3))), 1.0);
    let plateau = volume([4, 3, 2], |_| 7.0);
    for inside in [Inside::Above, Inside::Below] {
        assert_eq!(
            euler_characteristic(&mesh_everywhere(
                &plateau,
                MarchingCubes::at(7.0).inside(inside).closed(true)
            )),
            2
        );
    }
}

#[test]
fn nan_is_outside_and_no_value_gives_a_vertex_that_is_not_finite() {
    let hard =
        [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 1e-42, -1e-44, 0.0, -0.0, 1.0, -2.0];
    let mut rng = Rng::with_seed(7);
    let mesh = check(&volume([37, 11, 10], |_| rng.choice(hard).unwrap()), 0.0);
    assert!(mesh.vertices.as_flattened().iter().all(|coordinate| coordinate.is_finite()));

    let hole = volume([3; 3], |point| if point == [1.0; 3] { f32::NAN } else { 1.0 });
    for (inside, level) in [(Inside::Above, 0.0), (Inside::Below, 2.0)] {
        let cavity = mesh_everywhere(&hole, MarchingCubes::at(level).inside(inside));
        assert!((enclosed_volume(&cavity) + 1.0 / 6.0).abs() < 1e-9);
    }
}

#[test]
fn every_value_type_gives_the_mesh_of_its_f32_copy() {
    let size = [45, 7, 6];
    let mut rng = Rng::with_seed(8);
    let bits: Vec<u16> = points(size).map(|_| rng.u16(..)).collect();
    fn both<T: Copy + Into<f32>>(
        values: impl Iterator<Item = T>,
        wrap: fn(Vec<T>) -> Values,
    ) -> (Values, Values) {
        let values: Vec<T> = values.collect();
        (Values::F32(values.iter().map(|&value| value.into()).collect()), wrap(values))
    }
    let cases = [
        (both(bits.iter().map(|&bits| bits as u8), Values::U8), 100.0),
        (both(bits.iter().map(|&bits| bits as i16), Values::I16), -300.5),
        (both(bits.iter().copied(), Values::U16), 40_000.25),
        (both(bits.iter().map(|&bits| f16::from_bits(bits)), Values::F16), 1e-5),
    ];
    for ((floats, stored), level) in cases {
        let expected = check(&Volume::new(size, floats).unwrap(), level);
        let surface = MarchingCubes::at(level.into()).closed(true).normals(true);
        assert!(
            bytes(&mesh_everywhere(&Volume::new(size, stored).unwrap(), surface)) == bytes(&expected),
            "level {level}"
        );
    }
}

#[test]
fn a_view_may_start_at_any_element() {
    let mut rng = Rng::with_seed(9);
    let values: Vec<u8> = (0..32 * 5 * 4).map(|_| rng.u8(..)).collect();
    for device in devices() {
        let [aligned, shifted] = [0, 3].map(|skipped| {
            let buffer = device.upload(&[&vec![0; skipped], &values[..]].concat()).unwrap();
            let grid = Grid::new(buffer.view().slice(skipped..buffer.len()), [32, 5, 4]).unwrap();
            let mesh = MarchingCubes::at(99.5).run(&device, &grid).unwrap();
            (mesh.vertices.download().unwrap(), mesh.faces.download().unwrap())
        });
        assert!(aligned == shifted && !aligned.1.is_empty(), "{device}");
    }
}

#[test]
fn no_surface_is_an_empty_mesh() {
    for (size, level) in [([0, 4, 4], 0.0), ([4, 4, 0], 0.0), ([40, 9, 9], 2.0), ([40, 9, 9], 1e300)] {
        let mesh =
            mesh_everywhere(&volume(size, |_| 1.0), MarchingCubes::at(level).closed(true).normals(true));
        assert_eq!((mesh.vertices.len(), mesh.faces.len(), mesh.normals), (0, 0, Some(Vec::new())));
    }
}

#[test]
fn scratch_takes_at_most_a_byte_a_voxel() {
    let device = Device::simulator(32, 0).unwrap();
    let values = device.upload(&(0..1 << 18).map(|index| (index % 64) as f32).collect::<Vec<_>>()).unwrap();
    let mesh = MarchingCubes::at(20.5).run(&device, &Grid::new(values.view(), [64; 3]).unwrap()).unwrap();
    let scratch =
        device.take_peak_memory() - 4 * values.len() - 12 * (mesh.vertices.len() + mesh.faces.len());
    assert!(scratch <= values.len(), "{scratch} bytes");
}

#[test]
fn wrong_arguments_are_named() {
    let device = cpu();
    let values = device.zeros::<f32>(16).unwrap();
    let grid = Grid::new(values.view(), [4, 2, 2]).unwrap();
    let two_channels = Grid::with_channels(values.view(), [2; 3], 2, ChannelLayout::Planar).unwrap();
    let errors = [
        ("`values` has 16 elements", Grid::new(values.view(), [3, 2, 2]).err()),
        ("`values` has 16 elements", Grid::new(values.view(), [usize::MAX, 2, 2]).err()),
        ("`spacing`", grid.spaced([1.0, 0.0, 1.0], [0.0; 3]).err()),
        ("`origin`", grid.spaced([1.0; 3], [f64::NAN; 3]).err()),
        ("`index_to_world`", grid.placed([[1.0; 4]; 3]).err()),
        ("`slope`", grid.scaled(0.0, 1.0).err()),
        ("`level`", MarchingCubes::at(f64::NAN).run(&device, &grid).err()),
        ("`grid` must have one channel", MarchingCubes::at(0.0).run(&device, &two_channels).err()),
    ];
    for (start, error) in errors {
        assert!(
            error.as_ref().is_some_and(|error| error.to_string().starts_with(start)),
            "{start}: {error:?}"
        );
    }
}
