//! Where a grid lies in the world.

use any3d_surface_kernels::Affine;

/// An invertible affine map, in both directions.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub to_world: Affine,
    pub to_index: Affine,
    pub mirrored: bool,
}

impl Placement {
    pub const IDENTITY: Self = {
        let identity = Affine { rows: [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]] };
        Self { to_world: identity, to_index: identity, mirrored: false }
    };

    /// `None` unless the map and its inverse are finite in single precision.
    pub fn new(rows: [[f64; 4]; 3]) -> Option<Self> {
        let at = |row: usize, column: usize| rows[row % 3][column % 3];
        let cofactor = |row: usize, column: usize| {
            at(row + 1, column + 1) * at(row + 2, column + 2)
                - at(row + 1, column + 2) * at(row + 2, column + 1)
        };
        let determinant: f64 = (0..3).map(|column| at(0, column) * cofactor(0, column)).sum();
        let inverse = [0, 1, 2].map(|row| {
            let [x, y, z] = [0, 1, 2].map(|column| cofactor(column, row) / determinant);
            [x, y, z, -(x * rows[0][3] + y * rows[1][3] + z * rows[2][3])]
        });
        let narrow = |rows: [[f64; 4]; 3]| {
            let rows = rows.map(|row| row.map(|value| value as f32));
            rows.as_flattened().iter().all(|value| value.is_finite()).then_some(Affine { rows })
        };
        Some(Self { to_world: narrow(rows)?, to_index: narrow(inverse)?, mirrored: determinant < 0.0 })
    }
}
