//! NIfTI-1 and NIfTI-2, in one file or as a header and an image.

mod header;
mod orientation;

use std::io::BufRead;
use std::path::{Path, PathBuf};

use self::header::Header;
use super::{Volume, shape};
use crate::error::{bail, error};
use crate::io::{Gunzip, Input, Signature, has_suffix};
use crate::sample::StoredArray;
use crate::{Result, Values};

/// Reads a `.nii` or `.hdr` file.
pub(super) fn read(input: Input, path: &Path) -> Result<Volume> {
    let mut source = Source::new(input, path)?;
    let header = match &mut source {
        Source::Plain(input) => Header::read(input)?,
        Source::Gzip(stream) => Header::read(stream.as_mut())?,
    };
    let size = header.size()?;
    let array = StoredArray {
        count: shape::sample_count(size)?,
        sample: header.sample()?,
        big_endian: header.big_endian,
    };
    let index_to_world = orientation::index_to_world(&header)?;
    let offset = header.data_offset()?;

    let values = if header.single_file {
        source.read_values(offset - header.len, array)?
    } else if has_suffix(path, ".hdr") || has_suffix(path, ".hdr.gz") {
        if let Source::Gzip(stream) = source {
            stream.finish()?;
        }
        let image = partner(path, "img")?;
        let read = || Source::new(Input::open(&image)?, &image)?.read_values(offset, array);
        read().map_err(|error| error.at(image.display()))?
    } else {
        bail!(
            Mislabelled,
            "the content is the header of a .hdr and .img pair, not a .nii file as the name says"
        );
    };
    let (slope, intercept) = header.scaling();
    Ok(Volume { index_to_world, slope, intercept, ..Volume::new(size, values)? })
}

/// Reads a pair, given its `.img` half.
pub(super) fn read_from_image(path: &Path) -> Result<Volume> {
    let header = partner(path, "hdr")?;
    Input::open(&header).and_then(|input| read(input, &header)).map_err(|error| error.at(header.display()))
}

/// The other half of a pair. Either may be compressed on its own.
fn partner(path: &Path, extension: &str) -> Result<PathBuf> {
    let plain = if has_suffix(path, ".gz") { path.with_extension("") } else { path.to_owned() };
    let endings = [extension.to_owned(), format!("{extension}.gz")];
    let mut candidates =
        endings.iter().flat_map(|e| [e.clone(), e.to_uppercase()]).map(|e| plain.with_extension(e));
    candidates.find(|candidate| candidate.exists()).ok_or_else(|| {
        error!(
            Invalid,
            "the other half of the pair, {}, is missing",
            plain.with_extension(extension).display()
        )
    })
}

enum Source {
    Plain(Input),
    Gzip(Box<Gunzip>),
}

impl Source {
    fn new(mut input: Input, path: &Path) -> Result<Self> {
        if !has_suffix(path, ".gz") {
            return Ok(Self::Plain(input));
        }
        Signature::Gzip.check(input.fill_buf()?)?;
        Ok(Self::Gzip(Box::new(Gunzip::new(input)?)))
    }

    fn read_values(self, skip: u64, array: StoredArray) -> Result<Values> {
        match self {
            Self::Plain(mut input) => input.skip(skip).and_then(|()| array.read_plain(&mut input)),
            Self::Gzip(mut stream) => stream.skip(skip).and_then(|()| array.read_gzip(*stream)),
        }
    }
}
