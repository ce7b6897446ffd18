//! The one EXIF tag that matters here.

const ORIENTATION_TAG: u32 = 0x112;
const ENTRY_BYTES: usize = 12;

/// The orientation, from 1 to 8. Absent or broken metadata gives 1, as it does in viewers.
pub(super) fn orientation(exif: Option<&[u8]>) -> u8 {
    exif.and_then(find_orientation).filter(|value| (1..=8).contains(value)).map_or(1, |value| value as u8)
}

fn find_orientation(exif: &[u8]) -> Option<u32> {
    let tiff = exif.strip_prefix(b"Exif\0\0").unwrap_or(exif);
    let is_big_endian = tiff.starts_with(b"MM");
    let number = |at: usize, length: usize| {
        let bytes = tiff.get(at..)?.get(..length)?.iter();
        let append = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
        Some(if is_big_endian { bytes.fold(0, append) } else { bytes.rev().fold(0, append) })
    };
    let directory = number(4, 4)? as usize;
    let mut entries = (0..number(directory, 2)? as usize).map(|n| directory + 2 + n * ENTRY_BYTES);
    number(entries.find(|&at| number(at, 2) == Some(ORIENTATION_TAG))? + 8, 2)
}
