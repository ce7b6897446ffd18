//! Ray queries and the path tracer.

mod camera;
mod field;
mod frame;
mod material;
mod model;
mod queries;
mod scene;

use any3d::Buffer;
use any3d::runtime::Element;
pub use field::Field;
pub use frame::Film;
pub use material::Bitmap;
pub use model::{Model, read_radiance};
pub use queries::{Bvh, World};
pub use scene::{Group, Scene, Sky};

use super::table::Table;
use super::transfer;
use crate::array::Array;
use crate::dlpack::{DataType, Location};
use crate::error::Result;
use crate::queue::Queue;

/// The lowest and the highest corner of a box, unless it is empty.
type Bounds = Option<[[f32; 3]; 2]>;

/// A new result as an array in the place of the queue's. From the CPU to the host, that takes no copy.
fn hand_over<T: Element>(
    values: Buffer<T>,
    shape: Vec<usize>,
    data_type: DataType,
    to: &Queue,
) -> Result<Array> {
    if to.location != Location::HOST {
        return transfer::export(&Table::shaped(values.into(), shape, data_type), to);
    }
    let device = values.device().clone();
    device.synchronize()?;
    Queue { device, location: Location::HOST, is_private: true }.give(values, shape, data_type)
}

/// A table's bytes on the host, as elements of `T`, which they must fill.
fn on_host<T: Element>(name: &str, table: &Table, data_type: DataType) -> Result<Vec<T>> {
    table.check_type(name, data_type)?;
    Ok(table.device().download(table.bytes().cast())?)
}
