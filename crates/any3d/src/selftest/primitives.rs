//! The work that checks the runtime and the primitives.

use any3d_device::Vec4;

use super::{Answer, noise, signed_noise};
use crate::Device;
use crate::primitives::{Reduction, compact, exclusive_scan, reduce, sort};
use crate::runtime::Result;

/// Several tiles of every primitive, and part of one more.
const LEN: usize = 20_011;

pub(super) fn copies(device: &Device) -> Result<Answer> {
    let mut answer = Answer::default();
    answer.exact("a copy", &device.upload(&signed_noise(LEN))?.download()?);
    // These take the memory that the copy has just freed.
    answer.exact("zeros", &device.zeros::<u8>(4 * LEN - 1)?.download()?);
    Ok(answer)
}

pub(super) fn scans(device: &Device) -> Result<Answer> {
    let mut answer = Answer::default();
    macro_rules! scan {
        ($name:literal, $value:expr) => {
            let values = device.upload(&noise(LEN).map($value).collect::<Vec<_>>())?;
            let (offsets, total) = exclusive_scan(device, values.view())?;
            answer.exact($name, &[offsets.download()?, vec![total.wait()?]].concat());
        };
    }
    // The sum saturates on the way.
    scan!("u32 sums", |word| word >> 13);
    scan!("u64 sums", u64::from);
    scan!("fourfold sums", |word| Vec4(word.to_le_bytes().map(u32::from)));
    Ok(answer)
}

pub(super) fn reductions(device: &Device) -> Result<Answer> {
    let words = device.upload(&noise(LEN).map(|word| word >> 15).collect::<Vec<_>>())?;
    let floats = device.upload(&signed_noise(LEN))?;
    let mut answer = Answer::default();
    for (name, reduction) in
        [("sum", Reduction::Sum), ("minimum", Reduction::Min), ("maximum", Reduction::Max)]
    {
        let (word, float) =
            (reduce(device, words.view(), reduction)?, reduce(device, floats.view(), reduction)?);
        answer.exact(name, &[word, float.to_bits()]);
    }
    Ok(answer)
}

pub(super) fn compaction(device: &Device) -> Result<Answer> {
    let flags = device.upload(&noise(LEN).map(|word| (word % 3) as u8).collect::<Vec<_>>())?;
    let mut answer = Answer::default();
    answer.exact("indices", &compact(device, flags.view())?.download()?);
    Ok(answer)
}

pub(super) fn sorts(device: &Device) -> Result<Answer> {
    let words = device.upload(&noise(LEN).collect::<Vec<_>>())?;
    let wide = device.upload(&noise(LEN).map(|word| u64::from(word) << 13).collect::<Vec<_>>())?;
    let (by_word, order) = sort(device, words.view(), None, 0..32)?;
    // Few bits, so that many keys are equal.
    let (by_wide, values) = sort(device, wide.view(), Some(words.view()), 27..38)?;
    let mut answer = Answer::default();
    answer.exact("u32 keys", &by_word.download()?);
    answer.exact("their order", &order.download()?);
    answer.exact("u64 keys", &by_wide.download()?);
    answer.exact("their values", &values.download()?);
    Ok(answer)
}
