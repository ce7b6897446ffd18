//! Copies between tables and the arrays of other libraries, whose streams know nothing of any3d's.
//!
//! The copy runs on the library's stream, after any3d's has been waited for, and is waited for in turn. So neither
//! side reuses memory that the other still works on.
#![allow(unsafe_code)]

use any3d::cloud::KERNELS;
use any3d::runtime::{Element, In, Out};
use any3d::{Buffer, Device};
use any3d_cloud_kernels::select::GatherRows;

use super::table::Table;
use crate::array::Array;
use crate::dlpack::{Location, Tensor};
use crate::error::Result;
use crate::queue::Queue;

fn copy(device: &Device, from: In<u8>, to: Out<u8>) -> Result<()> {
    fn kernel<'a, T: Element>(rows: In<'a, T>, gathered: Out<'a, T>) -> GatherRows<'a, T> {
        GatherRows { rows, width: 1, indices: In::EMPTY, stride: 1, gathered }
    }
    Ok(match from.try_cast::<u32>().zip(to.try_cast()).filter(|_| from.len().is_multiple_of(4)) {
        Some((from, to)) => device.map(&KERNELS, from.len(), kernel(from, to)),
        None => device.map(&KERNELS, from.len(), kernel(from, to)),
    }?)
}

/// A new buffer with these bytes.
pub fn copied(device: &Device, bytes: In<u8>) -> Result<Buffer<u8>> {
    let mut buffer = device.allocate(bytes.len())?;
    copy(device, bytes, buffer.out())?;
    Ok(buffer)
}

/// A copy of an array that is ready on `source`, or else on its GPU's default stream.
pub fn import(tensor: &Tensor, source: Option<&Queue>, to: &Device) -> Result<Buffer<u8>> {
    let location = tensor.location();
    if location == Location::HOST {
        return Ok(to.upload(tensor.on_host(tensor.data_type)?)?);
    }
    let default_stream;
    let source = match source {
        Some(source) => source,
        None => {
            default_stream = Queue::on_default_stream(location)?;
            &default_stream
        }
    };
    let from = tensor.on::<u8>(source, tensor.data_type)?;
    if location != Location::of(to.info()) {
        return Ok(to.upload(&source.device.download(from.view())?)?);
    }
    let mut bytes = to.allocate(from.view().len())?;
    to.synchronize()?;
    // SAFETY: the buffer is new and this GPU's, its last user is done, and the copy is waited for.
    let out = unsafe { source.device.adopt_out(bytes.out().address(), bytes.len()) };
    let copied = copy(&source.device, from.view(), out);
    source.device.synchronize()?;
    copied.map(|()| bytes)
}

fn download<T: Element>(table: &Table) -> Result<Array> {
    let values = table.device().download(table.bytes().cast::<T>())?;
    Ok(Array::on_host(values, table.shape.clone(), table.data_type))
}

/// A finished copy of a table, in the place of the queue's arrays.
pub fn export(table: &Table, to: &Queue) -> Result<Array> {
    if to.location == Location::HOST {
        return match table.data_type.bytes() {
            8 => download::<u64>(table),
            4 => download::<u32>(table),
            2 => download::<u16>(table),
            _ => download::<u8>(table),
        };
    }
    // A reader on an unknown stream may still be at work when it lets go. The pool would hand the memory out again
    // at once, but the driver waits.
    let device = if to.is_private { to.device.with_own_pool() } else { to.device.clone() };
    let (home, values) = (table.device(), table.bytes());
    if to.location != Location::of(home.info()) {
        return to.give(device.upload(&home.download(values)?)?, table.shape.clone(), table.data_type);
    }
    home.synchronize()?;
    // SAFETY: the table is this GPU's, is finished and never changes, and the copy is waited for.
    let bytes = copied(&device, unsafe { device.adopt(values.address(), values.len()) });
    device.synchronize()?;
    to.give(bytes?, table.shape.clone(), table.data_type)
}
