//! Scalar fields.

mod amr;
mod cells;
mod ranges;
mod regular;
mod resample;
mod sparse;

use std::sync::Arc;

pub use amr::AmrBlock;
use any3d_cloud::Transform;
use any3d_render_kernels::field::coarse::{Grid, Range};
use any3d_runtime::{Buffer, Result};
pub use cells::CellValues;
pub use regular::Samples;
pub use resample::Resampled;
pub use sparse::{Brick, Tile};

#[derive(Debug)]
pub(crate) enum Kind {
    Regular(regular::Regular),
    Sparse(sparse::Sparse),
    Amr(amr::Amr),
    Cells(cells::Cells),
}

/// Evaluates an expression with the kernels' view of whichever kind a field is.
macro_rules! with_view {
    ($kind:expr, |$view:ident| $body:expr) => {
        with_view!($kind, $view, $body, Regular Sparse Amr Cells)
    };
    ($kind:expr, $view:ident, $body:expr, $($variant:ident)*) => {
        match $kind {$(
            $crate::field::Kind::$variant(own) => {
                let $view = own.view();
                $body
            }
        )*}
    };
}
pub(crate) use with_view;

#[derive(Debug)]
pub(crate) struct Stored {
    pub kind: Kind,
    pub grid: Grid,
    pub ranges: Buffer<Range>,
    /// The size of the finest detail anywhere.
    pub detail: f32,
}

/// A value at each point of some region, on a device. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Field {
    pub(crate) stored: Arc<Stored>,
    /// From its own coordinates to those of its group.
    pub(crate) transform: Transform,
}

impl Field {
    /// The same field, moved.
    pub fn transformed(&self, transform: &Transform) -> Self {
        Self { stored: self.stored.clone(), transform: *transform * self.transform }
    }

    /// The least and the greatest value, if it has any.
    pub fn value_range(&self) -> Result<Option<[f32; 2]>> {
        let ranges = self.stored.ranges.download()?.into_iter().filter(|range| range.low <= range.high);
        Ok(ranges.map(|range| [range.low, range.high]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]))
    }

    /// The corners of its box.
    pub(crate) fn corners(&self) -> [[f32; 3]; 8] {
        let ends = [self.stored.grid.low.to_array(), self.stored.grid.high.to_array()];
        let corner = |corner: usize| std::array::from_fn(|axis| ends[corner >> axis & 1][axis].into());
        std::array::from_fn(|at| self.transform.apply(corner(at)).map(|part| part as f32))
    }
}
