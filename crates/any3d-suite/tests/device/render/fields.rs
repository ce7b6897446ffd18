//! One function as each kind of field, and their isosurfaces.

use any3d::cloud::Transform;
use any3d::render::{AmrBlock, Brick, CellValues, Field, Isosurface, Samples, Tile};
use any3d_suite::cpu;

use super::*;

/// The number of samples along an edge.
const SIDE: usize = 16;

fn indices(side: usize) -> impl Iterator<Item = [usize; 3]> {
    (0..side.pow(3)).map(move |at| [at % side, at / side % side, at / side / side])
}

fn scaled(step: f64, shift: f64) -> Transform {
    Transform::from_parts([[step, 0.0, 0.0], [0.0, step, 0.0], [0.0, 0.0, step]], [shift; 3]).unwrap()
}

/// Cubes of each kind of cell in turn, as layers.
fn cells() -> Vec<Vec<u32>> {
    let tetrahedra: &[&[usize]] =
        &[&[0, 1, 2, 6], &[0, 2, 3, 6], &[0, 3, 7, 6], &[0, 7, 4, 6], &[0, 4, 5, 6], &[0, 5, 1, 6]];
    let pyramids: &[&[usize]] = &[&[0, 1, 2, 3, 6], &[0, 4, 5, 1, 6], &[0, 3, 7, 4, 6]];
    let kinds =
        [tetrahedra, pyramids, &[&[0, 1, 2, 4, 5, 6], &[0, 2, 3, 4, 6, 7]], &[&[0, 1, 2, 3, 4, 5, 6, 7]]];
    let cube = |[x, y, z]: [usize; 3]| {
        let corner = move |&at: &usize| {
            (((z + at / 4) * SIDE + y + at / 2 % 2) * SIDE + x + at.div_ceil(2) % 2) as u32
        };
        kinds[z % 4].iter().map(move |cell| cell.iter().map(corner).collect())
    };
    indices(SIDE - 1).flat_map(cube).collect()
}

/// Each covers the cube from -1 to 1, and the sparse and the AMR field a little more.
pub fn each_kind(device: &Device, function: impl Fn([f32; 3]) -> f32) -> [Field; 4] {
    let step = 2.0 / (SIDE - 1) as f32;
    let place = |index: [usize; 3]| index.map(|index| index as f32 * step - 1.0);
    let (points, values): (Vec<_>, Vec<_>) =
        indices(SIDE).map(|index| (place(index), function(place(index)))).unzip();
    let regular =
        Field::regular(Samples::F32(device.upload(&values).unwrap().into()), [SIDE; 3], false).unwrap();

    let brick = |corner: [usize; 3]| {
        let values: Vec<_> = indices(8)
            .map(|own| function(place([0, 1, 2].map(|axis| 8 * corner[axis] + own[axis]))))
            .collect();
        Brick { origin: corner.map(|index| 8 * index as i32 - 8), values: values.try_into().unwrap() }
    };
    let sparse = Field::sparse(device, &indices(2).map(brick).collect::<Vec<_>>(), &[], f32::NAN).unwrap();

    // A fine block lies on a coarse one.
    let middles = |first: f32, width: f32, side| {
        indices(side)
            .map(|cell| function(cell.map(|at| (first + at as f32 + 0.5) * width)))
            .collect::<Vec<_>>()
    };
    let (coarse, fine) = (middles(-5.0, 0.25, 10), middles(-6.0, 0.125, 12));
    let blocks = [
        AmrBlock { origin: [-5; 3], cell_width: 0.25, size: [10; 3], values: &coarse },
        AmrBlock { origin: [-6; 3], cell_width: 0.125, size: [12; 3], values: &fine },
    ];
    [
        regular.transformed(&scaled(step.into(), -1.0)),
        sparse.transformed(&scaled(step.into(), 8.0 * f64::from(step) - 1.0)),
        Field::amr(device, &blocks).unwrap(),
        Field::unstructured(
            device,
            &points,
            cells().iter().map(Vec::as_slice),
            CellValues::Vertices(&values),
        )
        .unwrap(),
    ]
}

fn level(field: Field, level: f32, transform: Transform) -> Scene {
    let mut only = group(&cpu(), []);
    only.isosurfaces.push(Isosurface::new(field, level, Material::matte([0.5; 3])));
    Scene::new(&cpu(), &[Instance::new(only, transform)], &[AMBIENT]).unwrap()
}

#[test]
fn a_level_of_a_linear_field_is_its_plane() {
    for field in each_kind(&cpu(), |[x, _, z]| -0.6 * x - 0.8 * z) {
        let frame = picture(&level(field, 0.08, Transform::IDENTITY), &from_above(3.0, 1.0), [5, 5], 0, 1);
        let depths: Vec<_> = (0..25).map(|at| 3.1 + 0.75 * 0.2 * ((at % 5) as f32 - 2.0)).collect();
        assert_near(&frame.depths().unwrap().download().unwrap(), &depths, 1e-4);
        assert_near(
            frame.normals().unwrap().download().unwrap().as_flattened(),
            [[0.6, 0.0, 0.8]; 25].as_flattened(),
            1e-3,
        );
    }
}

#[test]
fn a_level_of_a_distance_is_a_ball_that_does_not_shadow_itself() {
    for field in each_kind(&cpu(), |[x, y, z]| -(x * x + y * y + z * z).sqrt()) {
        let scene = level(field, -0.6, scaled(2.0, 0.0));
        let depths =
            picture(&scene, &from_above(3.0, 0.72), [5, 1], 0, 1).depths().unwrap().download().unwrap();
        assert_near(&depths, &[f32::INFINITY, 2.04, 1.8, 2.04, f32::INFINITY], 0.02);
        assert_within_1_percent(mean(&scene, &from_above(3.0, 1.0), 0, 64)[0], 0.5, "the ball");
    }
}

#[test]
fn integers_tiles_and_values_of_cells_are_read() {
    let device = cpu();
    let depth = |field: Field, value: f32| {
        let camera = Camera::new([0.5, 0.5, 500.0], DOWN_Z, UP, Projection::Orthographic { height: 0.1 });
        500.0
            - picture(&level(field, value, Transform::IDENTITY), &camera, [1, 1], 0, 1)
                .depths()
                .unwrap()
                .download()
                .unwrap()[0]
    };
    let bytes = || Samples::U8(device.upload(&[200_u8, 200, 200, 200, 0, 0, 0, 0]).unwrap().into());
    let shorts =
        Samples::U16(device.upload(&[60_000_u16, 60_000, 60_000, 60_000, 0, 0, 0, 0]).unwrap().into());
    let tiles = [
        Tile { origin: [0, 0, 128], side: 8, value: 4.0 },
        Tile { origin: [0, 0, 0], side: 4096, value: 0.0 },
    ];
    let corners: Vec<_> =
        (0..12_usize).map(|at| [at.div_ceil(2) % 2, at / 2 % 2, at / 4].map(|part| part as f32)).collect();
    let cubes: [&[u32]; 2] = [&[0, 1, 2, 3, 4, 5, 6, 7], &[4, 5, 6, 7, 8, 9, 10, 11]];
    let heights = [
        depth(Field::regular(bytes(), [2; 3], false).unwrap(), 50.0),
        depth(Field::regular(bytes(), [2; 3], true).unwrap(), 50.0),
        depth(Field::regular(shorts, [2; 3], false).unwrap(), 54_000.0),
        depth(Field::sparse(&device, &[], &tiles, 0.0).unwrap(), 1.0),
        depth(Field::unstructured(&device, &corners, cubes, CellValues::Cells(&[5.0, 1.0])).unwrap(), 2.0),
    ];
    assert_near(&heights, &[0.75, 0.5, 0.1, 135.75, 1.0], 2e-3);
}

#[test]
fn empty_fields_show_nothing_and_bad_ones_are_refused() {
    let device = cpu();
    let empty = [
        Field::sparse(&device, &[], &[], 0.0),
        Field::amr(&device, &[]),
        Field::unstructured(&device, &[], [], CellValues::Cells(&[])),
    ];
    for field in empty.map(Result::unwrap) {
        assert_eq!(field.value_range().unwrap(), None);
        assert_eq!(mean(&level(field, 0.0, Transform::IDENTITY), &from_above(3.0, 1.0), 1, 1), [0.0; 4]);
    }
    let far = [i32::MIN, i32::MAX - 7].map(|index| Tile { origin: [index; 3], side: 8, value: 1.0 });
    let bad = [
        (
            Field::regular(Samples::F32(device.zeros::<f32>(7).unwrap().into()), [2; 3], false),
            "has 7 elements",
        ),
        (
            Field::sparse(&device, &[], &[Tile { origin: [4, 0, 0], side: 8, value: 1.0 }], 0.0),
            "divides its origin",
        ),
        (Field::sparse(&device, &[], &far, 0.0), "spans more"),
        (
            Field::unstructured(&device, &[[0.0; 3]], [&[0, 0, 0, 1][..]], CellValues::Cells(&[1.0])),
            "the vertex 1",
        ),
    ];
    for (result, words) in bad {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
