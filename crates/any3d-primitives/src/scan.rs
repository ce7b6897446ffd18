//! Prefix sums.

use any3d_device::Entry;
use any3d_primitives_kernels::scan::{ScanSpans, Spans, SumSpans, TILE};
use any3d_runtime::{Buffer, Device, In, Posted, Result};

use crate::{Counter, KERNELS};

/// For each value the sum of those before it, and the sum of all. Sums saturate instead of wrapping.
///
/// `T` is `u32`, `u64` or `Vec4<u32>`. Nothing waits until the caller asks for the total, so work that does not
/// need it can be queued first.
pub fn exclusive_scan<T: Counter>(device: &Device, values: In<'_, T>) -> Result<(Buffer<T>, Posted<T>)>
where
    for<'a> SumSpans<'a, T>: Entry,
    for<'a> ScanSpans<'a, T>: Entry,
{
    device.check_owns("values", &values)?;
    let spans = Spans { values, span: values.len().div_ceil(TILE * TILE).max(1) * TILE };
    let groups = values.len().div_ceil(spans.span).max(1);
    let mut sums = device.allocate(groups - 1)?;
    device.groups(&KERNELS, groups - 1, SumSpans { spans, sums: sums.out() })?;

    let (mut offsets, mut total) = (device.allocate(values.len())?, device.mailbox()?);
    device.groups(
        &KERNELS,
        groups,
        ScanSpans { spans, sums: sums.view(), offsets: offsets.out(), total: total.out() },
    )?;
    Ok((offsets, total.post()?))
}
