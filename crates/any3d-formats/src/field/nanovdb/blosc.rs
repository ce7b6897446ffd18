//! Blosc frames as NanoVDB writes them: blocks of shuffled bytes, compressed with LZ4.

use super::bytes::{part, u32_at};
use crate::Result;
use crate::error::bail;
use crate::io::try_with_capacity;

const HEADER_BYTES: usize = 16;
const SHUFFLED: u8 = 1;
const COPIED: u8 = 2;
const BIT_SHUFFLED: u8 = 4;
const UNSPLIT: u8 = 16;
const LZ4: u8 = 1;

/// Appends the frame's content to `out`, which must not grow past `limit`.
pub(super) fn unpack(frame: &[u8], out: &mut Vec<u8>, limit: usize) -> Result<()> {
    let [_, _, flags, width] = u32_at(frame, 0)?.to_le_bytes();
    let (width, len, block_len) =
        (usize::from(width), u32_at(frame, 4)? as usize, u32_at(frame, 8)? as usize);
    if width == 0 || block_len == 0 || len == 0 || len > limit - out.len() {
        bail!(Invalid, "a Blosc frame's header is corrupt");
    }
    if flags & COPIED != 0 {
        out.extend_from_slice(part(frame, HEADER_BYTES, len)?);
        return Ok(());
    }
    if flags >> 5 != LZ4 || flags & BIT_SHUFFLED != 0 {
        bail!(Unsupported, "Blosc is supported only with LZ4 and without bit shuffling");
    }
    let mut block = try_with_capacity(block_len.min(len))?;
    for (number, start) in (0..len).step_by(block_len).enumerate() {
        block.resize(block_len.min(len - start), 0);
        let is_split =
            flags & UNSPLIT == 0 && block.len() == block_len && width <= 16 && block_len / width >= 128;
        let mut at = u32_at(frame, HEADER_BYTES + 4 * number)? as usize;
        let stream_len = if is_split { block_len / width } else { block.len() };
        for stream in block.chunks_mut(stream_len) {
            let packed = part(frame, at + 4, u32_at(frame, at)? as usize)?;
            at += 4 + packed.len();
            if packed.len() == stream_len && stream.len() == stream_len {
                stream.copy_from_slice(packed);
            } else if packed.len() > stream_len
                || lz4_flex::decompress_into(packed, stream).ok() != Some(stream_len)
            {
                bail!(Invalid, "a compressed block is corrupt");
            }
        }
        let items = if flags & SHUFFLED != 0 { block.len() / width } else { 0 };
        for item in 0..items {
            out.extend((0..width).map(|byte| block[byte * items + item]));
        }
        out.extend_from_slice(&block[items * width..]);
    }
    Ok(())
}
