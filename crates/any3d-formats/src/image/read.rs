//! Picks an image's decoder by the file's content.

use std::io::BufRead;
use std::path::Path;

use super::{Image, jpeg, png, webp};
use crate::Result;
use crate::error::bail;
use crate::io::{Input, Signature};

const MAX_FILE_BYTES: u64 = 1 << 31;

enum Format {
    Jpeg,
    Png,
    Webp,
}

/// Formats that are not read, each with a mark and its place in the file.
const OTHER_FORMATS: &[(&str, usize, &[u8])] = &[
    ("AVIF", 4, b"ftypavi"),
    ("HEIC", 4, b"ftyphe"),
    ("HEIC", 4, b"ftypmif1"),
    ("camera raw", 4, b"ftypcrx"),
    ("TIFF or camera raw", 0, b"II*\0"),
    ("TIFF or camera raw", 0, b"MM\0*"),
    ("OpenEXR", 0, b"\x76\x2f\x31\x01"),
    ("Radiance HDR", 0, b"#?RADIANCE"),
    ("JPEG XL", 0, b"\xff\x0a"),
    ("JPEG XL", 4, b"JXL "),
    ("JPEG 2000", 4, b"jP  "),
    ("GIF", 0, b"GIF8"),
    ("BMP", 0, b"BM"),
];

impl Format {
    fn of(head: &[u8]) -> Result<Self> {
        let has = |at: usize, mark: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(mark));
        if has(0, b"\xff\xd8") {
            Ok(Self::Jpeg)
        } else if has(0, b"\x89PNG") {
            Ok(Self::Png)
        } else if has(0, b"RIFF") && has(8, b"WEBP") {
            Ok(Self::Webp)
        } else if let Some((name, ..)) = OTHER_FORMATS.iter().find(|&&(_, at, mark)| has(at, mark)) {
            bail!(
                Unsupported,
                "{name} images are not read; convert them to PNG or JPEG, as `mogrify -format png FILES` does"
            )
        } else if head.is_empty() {
            bail!(Truncated, "the file is empty")
        } else {
            bail!(Mislabelled, "the content is not a JPEG, PNG or WebP image{}", Signature::hint(head))
        }
    }
}

/// Reads a JPEG, PNG or WebP image, whatever the file's extension.
///
/// A palette is expanded, CMYK becomes RGB, and grey of fewer than 8 bits is scaled to 8.
pub fn read_image(path: impl AsRef<Path>) -> Result<Image> {
    let path = path.as_ref();
    read_image_bytes(path, u64::MAX)
        .and_then(|bytes| decode_image(&bytes))
        .map_err(|error| error.in_file(path))
}

/// As [`read_image`], from a file's bytes. The caller adds the file's name to an error.
pub(crate) fn decode_image(bytes: &[u8]) -> Result<Image> {
    match Format::of(bytes)? {
        Format::Jpeg => jpeg::decode(bytes),
        Format::Png => png::decode(bytes),
        Format::Webp => webp::decode(bytes),
    }
}

/// The size that an image's header states.
pub(crate) fn read_image_size(path: &Path) -> Result<[u32; 2]> {
    /// Enough for all but the longest metadata.
    const USUAL_HEADER_BYTES: u64 = 1 << 17;
    let size_within = |limit| stated_size(&read_image_bytes(path, limit)?);
    size_within(USUAL_HEADER_BYTES).or_else(|_| size_within(u64::MAX)).map_err(|error| error.in_file(path))
}

/// As [`read_image_size`], from a file's bytes.
pub(crate) fn stated_size(bytes: &[u8]) -> Result<[u32; 2]> {
    match Format::of(bytes)? {
        Format::Jpeg => Ok(jpeg::open(bytes)?.1),
        Format::Png => png::size(bytes),
        Format::Webp => Ok(webp::open(bytes)?.1),
    }
}

/// Up to `limit` bytes of a file, if it opens as an image.
pub(crate) fn read_image_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut input = Input::open(path)?;
    Format::of(input.fill_buf()?)?;
    if input.len() > MAX_FILE_BYTES {
        bail!(Limit, "the file has {} bytes, past the limit of 2 GiB for an image", input.len());
    }
    input.read_up_to(limit)
}
