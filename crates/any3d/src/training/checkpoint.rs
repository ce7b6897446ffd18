//! The file from which a run goes on.
//!
//! It holds [`MAGIC`], the format's version and the length of a JSON header as `u32`, that header, arrays of `f32`, and
//! the CRC-32 of all that, in little-endian order. The header has each array's length, in the order of `arrays!`.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use crc32fast::Hasher;
use serde_json::{Value, json};

use super::Options;
use crate::formats::{Error, ErrorKind, Result, write_atomically};
use crate::train::{Parameters, Snapshot};

const MAGIC: &[u8; 16] = b"any3d checkpoint";
const _: () = assert!(cfg!(target_endian = "little"));

/// A run, as it stood after some step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// Its options.
    pub options: Options,
    /// The names of the photos that it learns from.
    pub photos: Vec<String>,
    /// See [`Training::origin`](super::Training::origin).
    pub origin: [f64; 3],
    /// What it has learned.
    pub snapshot: Snapshot,
}

/// A vector of floats, or of a few floats each.
trait Floats {
    fn bytes(&self) -> &[u8];

    /// Makes room for so many floats, if they make whole elements and there is memory.
    fn resized(&mut self, floats: usize) -> Option<&mut [u8]>;
}

impl<T: Pod> Floats for Vec<T> {
    fn bytes(&self) -> &[u8] {
        cast_slice(self)
    }

    fn resized(&mut self, floats: usize) -> Option<&mut [u8]> {
        let len = (4 * floats).is_multiple_of(size_of::<T>()).then_some(4 * floats / size_of::<T>())?;
        self.try_reserve_exact(len).ok()?;
        self.resize(len, T::zeroed());
        Some(cast_slice_mut(self))
    }
}

/// A snapshot's arrays in the file's order, by `&` or by `&mut`.
macro_rules! arrays {
    ($snapshot:expr, $($reference:tt)+) => {{
        let Snapshot { splats, moments: [first, second], tallies: [pulls, sightings], grids: [a, b, c], .. } = $snapshot;
        let learned = [splats, first, second].into_iter().flat_map(|parameters| {
            let Parameters { means, quats, log_scales, opacity_logits, harmonics, .. } = parameters;
            [means as $($reference)+ dyn Floats, quats, log_scales, opacity_logits, harmonics]
        });
        learned.chain([pulls as $($reference)+ dyn Floats, sightings, a, b, c]).collect::<Vec<_>>()
    }};
}

fn damaged(problem: &str) -> Error {
    Error::new(ErrorKind::Invalid, format!("the checkpoint is damaged: {problem}"))
}

impl Checkpoint {
    /// The version of the format that is written. Later releases read all earlier ones.
    pub const VERSION: u32 = 1;

    /// Replaces the file all at once, or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let arrays: Vec<_> = arrays!(&self.snapshot, &).into_iter().map(Floats::bytes).collect();
        let header = json!({
            "options": self.options.to_json(),
            "photos": self.photos,
            "origin": self.origin,
            "step": self.snapshot.step,
            "extent": self.snapshot.extent,
            "lengths": arrays.iter().map(|bytes| bytes.len() / 4).collect::<Vec<_>>(),
        });
        let header = header.to_string().into_bytes();
        let numbers = [Self::VERSION, header.len() as u32];
        write_atomically(path, |out: &mut dyn Write| {
            let mut sum = Hasher::new();
            for part in [MAGIC, cast_slice(&numbers), &header[..]].into_iter().chain(arrays) {
                sum.update(part);
                out.write_all(part)?;
            }
            out.write_all(&sum.finalize().to_le_bytes())
        })
    }

    /// Reads a file that any release up to this one wrote.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(path.as_ref()).map_err(|error| error.in_file(path))
    }

    fn parse(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let (size, mut input, mut sum) = (file.metadata()?.len(), BufReader::new(file), Hasher::new());
        let mut read = |bytes: &mut [u8]| -> io::Result<u32> {
            let before = sum.clone().finalize();
            input.read_exact(bytes).map(|()| sum.update(bytes)).map(|()| before)
        };
        let (mut magic, mut numbers) = ([0; MAGIC.len()], [0_u32; 2]);
        read(&mut magic)?;
        if magic != *MAGIC {
            return Err(Error::new(ErrorKind::Mislabelled, "this is not a checkpoint of any3d"));
        }
        read(cast_slice_mut(&mut numbers))?;
        let [version, header_len] = numbers;
        if version != Self::VERSION {
            let problem = format!(
                "the checkpoint has version {version}, and this any3d reads up to {}: update it",
                Self::VERSION
            );
            return Err(Error::new(ErrorKind::Unsupported, problem));
        }
        let Some(array_bytes) = size.checked_sub(u64::from(header_len) + MAGIC.len() as u64 + 12) else {
            return Err(damaged("it ends in its header"));
        };
        let mut header = vec![0; header_len as usize];
        read(&mut header)?;
        let (mut checkpoint, lengths) =
            Self::from_header(&header).ok_or_else(|| damaged("its header is wrong"))?;

        let arrays = arrays!(&mut checkpoint.snapshot, &mut);
        let stated =
            lengths.iter().try_fold(0_u64, |sum, &len| sum.checked_add((len as u64).checked_mul(4)?));
        if lengths.len() != arrays.len() || stated != Some(array_bytes) {
            return Err(damaged("its size is not the one in its header"));
        }
        for (array, len) in arrays.into_iter().zip(lengths) {
            read(
                array
                    .resized(len)
                    .ok_or_else(|| damaged("an array has a wrong length, or does not fit in memory"))?,
            )?;
        }
        let mut stored = [0; 4];
        if read(&mut stored)? != u32::from_le_bytes(stored) {
            return Err(damaged("its checksum is wrong"));
        }
        Ok(checkpoint)
    }

    fn from_header(header: &[u8]) -> Option<(Self, Vec<usize>)> {
        let mut header: Value = serde_json::from_slice(header).ok()?;
        let mut snapshot = Snapshot::default();
        (snapshot.step, snapshot.extent) =
            (header["step"].as_u64()?.try_into().ok()?, header["extent"].as_f64()? as f32);
        let (options, photos) =
            (Options::from_json(&header["options"])?, serde_json::from_value(header["photos"].take()).ok()?);
        let origin = serde_json::from_value(header["origin"].take()).ok()?;
        Some((
            Self { options, photos, origin, snapshot },
            serde_json::from_value(header["lengths"].take()).ok()?,
        ))
    }
}
