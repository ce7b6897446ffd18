//! The sorting workloads: random 32-bit keys with 32-bit values.

use serde_json::json;

use super::{Row, median_ms};
use crate::Device;
use crate::primitives::sort;
use crate::runtime::Result;
use crate::selftest::noise;

pub(super) const HEADING: &str = "sort            call, ms";

pub(super) fn measure(device: &Device, count: usize, repeats: usize) -> Result<Row> {
    let keys = device.upload(&noise(count).collect::<Vec<_>>())?;
    let values = device.upload(&(0..count as u32).collect::<Vec<_>>())?;
    let call_ms =
        median_ms(device, repeats, false, || sort(device, keys.view(), Some(values.view()), 0..32))?;
    let json = json!({ "operation": "sort", "keys": count, "call_ms": call_ms });
    Ok(Row { text: format!("{count:8} keys {call_ms:10.3}"), json })
}
