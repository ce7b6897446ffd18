//! Decodes a scene's images, within one limit for them all.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::image::{checked_pixel_count, decode_image, read_image_bytes, stated_size};
use crate::io::check_expansion;
use crate::{Image, Result};

/// A file that is named many times counts as stored once.
#[derive(Default)]
pub(super) struct Textures {
    files: HashSet<PathBuf>,
    stored: u64,
    unpacked: u64,
}

impl Textures {
    /// For a scene whose own files, in which images may lie, have so many bytes.
    pub fn within(stored: u64) -> Self {
        Self { stored, ..Self::default() }
    }

    pub fn read(&mut self, path: &Path) -> Result<Image> {
        let len = path.metadata()?.len();
        if self.files.insert(path.canonicalize()?) {
            self.stored = self.stored.saturating_add(len);
        }
        self.spend(len)?;
        self.decode(&read_image_bytes(path, u64::MAX)?)
    }

    pub fn decode(&mut self, bytes: &[u8]) -> Result<Image> {
        self.spend(4 * checked_pixel_count(stated_size(bytes)?)? as u64)?;
        decode_image(bytes)
    }

    fn spend(&mut self, bytes: u64) -> Result<()> {
        let total = self.unpacked.saturating_add(bytes);
        check_expansion("the textures", total, self.stored).map(|()| self.unpacked = total)
    }
}
