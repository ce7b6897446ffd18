//! A stable radix sort.

use std::ops::Range;

use any3d_device::Entry;
use any3d_primitives_kernels::sort::{CountDigits, Digits, LookBack, MAX_KEYS, RADIX, SortPass, TILE};
use any3d_runtime::{Buffer, Device, Error, In, Result};

use crate::{KERNELS, SortKey};

/// Sorts `u32` or `u64` keys by some of their bits, keeping equal ones in order, and gives them with their values.
///
/// Without `values`, each key's value is its index. Each 8 bits take one pass over the data, so name no more than
/// the keys use. There may be up to 2^31 - 1 keys, and the scratch is a little over a second copy of the result.
pub fn sort<K: SortKey>(
    device: &Device,
    keys: In<'_, K>,
    values: Option<In<'_, u32>>,
    bits: Range<u32>,
) -> Result<(Buffer<K>, Buffer<u32>)>
where
    for<'a> CountDigits<'a, K>: Entry,
    for<'a> SortPass<'a, K>: Entry,
{
    sort_first(device, In::EMPTY, keys, values, bits)
}

/// Like [`sort`], for as many of the first keys as one number on the device says, so that nothing waits for it.
///
/// The results have room for all keys, and are unspecified past that number. If `len` is empty, all count.
pub fn sort_first<K: SortKey>(
    device: &Device,
    len: In<'_, u32>,
    keys: In<'_, K>,
    values: Option<In<'_, u32>>,
    bits: Range<u32>,
) -> Result<(Buffer<K>, Buffer<u32>)>
where
    for<'a> CountDigits<'a, K>: Entry,
    for<'a> SortPass<'a, K>: Entry,
{
    device.check_owns("len", &len)?;
    check(device, keys, values, &bits)?;
    let (digits, tiles) = (Digits::new(bits), keys.len().div_ceil(TILE));
    let (passes, radix, words) = (digits.passes() as usize, RADIX as usize, LookBack::words_for(tiles));

    // For each pass, its totals and its look-backs, which one fill clears.
    let mut counters = device.zeros(passes * (radix + words))?;
    let counters = counters.out();
    let count = CountDigits { keys, len, digits, totals: counters.slice(0..passes * radix) };
    device.groups(&KERNELS, count.groups(), count)?;

    let pair = |len| Ok::<_, Error>((device.allocate(len)?, device.allocate(len)?));
    let (mut next, mut previous) = (pair(keys.len())?, pair(if passes > 1 { keys.len() } else { 0 })?);
    let look_backs = counters.slice(passes * radix..counters.len());
    for pass in 0..passes {
        let (keys, values) = match pass {
            0 => (keys, values.unwrap_or(In::EMPTY)),
            _ => (previous.0.view(), previous.1.view()),
        };
        let kernel = SortPass {
            keys,
            len,
            values,
            digits,
            pass: pass as u32,
            totals: counters.slice(pass * radix..(pass + 1) * radix),
            look_back: LookBack { words: look_backs.slice(pass * words..(pass + 1) * words) },
            sorted_keys: next.0.out(),
            sorted_values: next.1.out(),
        };
        device.groups(&KERNELS, tiles, kernel)?;
        std::mem::swap(&mut next, &mut previous);
    }
    Ok(previous)
}

/// The sizes in bytes of the buffers that [`sort`] allocates, results included, for [`Device::reserve`].
pub fn sort_sizes<K: SortKey>(len: usize, bits: Range<u32>) -> [usize; 5] {
    let counters =
        Digits::new(bits).passes() as usize * (RADIX as usize + LookBack::words_for(len.div_ceil(TILE)));
    [4 * counters, size_of::<K>() * len, 4 * len, size_of::<K>() * len, 4 * len]
}

fn check<K: SortKey>(
    device: &Device,
    keys: In<'_, K>,
    values: Option<In<'_, u32>>,
    bits: &Range<u32>,
) -> Result<()> {
    device.check_owns("keys", &keys)?;
    if keys.len() > MAX_KEYS {
        return Err(Error::argument(
            "keys",
            format!("has {} elements, and the limit is {MAX_KEYS}", keys.len()),
        ));
    }
    if let Some(values) = values {
        device.check_owns("values", &values)?;
        if values.len() != keys.len() {
            return Err(Error::argument(
                "values",
                format!("has {} elements, but there are {} keys", values.len(), keys.len()),
            ));
        }
    }
    let width = 8 * size_of::<K>() as u32;
    if bits.start > bits.end || bits.end > width {
        return Err(Error::argument("bits", format!("must lie within 0..{width}, and {bits:?} does not")));
    }
    Ok(())
}
