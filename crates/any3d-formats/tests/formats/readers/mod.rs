//! What holds for all readers alike.

mod bombs;
mod checks;
mod findings;
mod round_trips;
mod table;

use std::io::ErrorKind::{InvalidData, Other, UnexpectedEof};
use std::path::Path;

use any3d_formats::ErrorKind::{Io, OutOfMemory};
use table::Reader;

use crate::support::{fixture, fixture_path, for_each_mutation};

fn readers(folder: &Path) -> Vec<Reader> {
    table::readers(&fixture_path(""), folder)
}

fn patched(mut bytes: Vec<u8>, at: usize, new: &[u8]) -> Vec<u8> {
    bytes[at..][..new.len()].copy_from_slice(new);
    bytes
}

fn png_of_size(side: u32) -> Vec<u8> {
    let bytes = patched(fixture("images/rgba.png"), 16, &side.to_be_bytes().repeat(2));
    let mut sum = flate2::Crc::new();
    sum.update(&bytes[12..29]);
    patched(bytes, 29, &sum.sum().to_be_bytes())
}

#[test]
fn changed_files_give_an_error_or_a_sound_result() {
    let folder = tempfile::tempdir().unwrap();
    for reader in readers(folder.path()) {
        // The first sample comes last, and is left in place for the other readers.
        for sample in reader.samples.iter().rev() {
            for_each_mutation(sample, |bytes| {
                if let Err(error) = reader.read(bytes) {
                    // Only a file that this one names may give an error of the system's.
                    let is_vague =
                        matches!(error.kind(), OutOfMemory | Io(UnexpectedEof | InvalidData | Other));
                    assert!(!is_vague, "{}: {error}", reader.name);
                }
            });
            reader.read(sample).unwrap();
        }
    }
}
