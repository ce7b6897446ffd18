use any3d_formats::ErrorKind::*;
use any3d_formats::{Result, Values, Volume, read_volume};

use crate::support::*;

fn read_npy(descr: &str, shape: &str, data: &[u8]) -> Result<Volume> {
    let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}\n");
    read_bytes(
        "a.npy",
        [b"\x93NUMPY\x02\0", &(header.len() as u32).to_le_bytes()[..], header.as_bytes(), data].concat(),
    )
}

#[test]
fn world_axes_and_overrides_follow_array_axes_in_either_order() {
    for (name, size) in [("c.npy", [2, 3, 4]), ("fortran_big.npy", [4, 3, 2])] {
        let mut volume = read_volume(fixture_path(name)).unwrap();
        assert_eq!(volume.size, size);
        volume.set_spacing([100.0, 10.0, 1.0]);
        volume.set_origin([1000.0, 0.0, 0.0]);
        for (n, value) in floats(&volume.values).into_iter().enumerate() {
            let index = [n % size[0], n / size[0] % size[1], n / (size[0] * size[1]), 1];
            let [x, y, z] =
                volume.index_to_world.map(|row| (0..4).map(|i| row[i] * index[i] as f64).sum::<f64>());
            assert_eq!(
                [x, y, z],
                [1000.0 + value - value % 100.0, value % 100.0 - value % 10.0, value % 10.0]
            );
        }
    }
}

#[test]
fn reads_masks_and_empty_arrays() {
    assert_eq!(read_npy("'|b1'", "(1L, 1L, 2L)", &[0, 1]).unwrap().values, Values::U8(vec![0, 1]));
    let empty = read_npy("'<f4'", "(0, 5, 6)", &[]).unwrap();
    assert_eq!((empty.size, empty.value_range()), ([6, 5, 0], None));
}

#[test]
fn other_arrays_are_refused() {
    assert_error(read_npy("'|u1'", "(2, 3)", &[0; 6]), Unsupported, "(2, 3)");
    assert_error(read_npy("'|u1'", "(2, 2, 2, 2)", &[0; 16]), Unsupported, "three axes");
    assert_error(read_npy("'|O'", "(1, 1, 1)", &[0; 8]), Unsupported, "`|O`");
    assert_error(read_npy("[('a', '<f4')]", "(1, 1, 1)", &[0; 4]), Unsupported, "structured");
    assert_error(read_npy("'|u1'", "(1099511627776, 1, 1)", &[0]), Limit, "an axis");
    assert_error(read_bytes("a.npy", b"\x93NUMPY\x02\0\xff\xff\xff\xff"), Limit, "header");
}
