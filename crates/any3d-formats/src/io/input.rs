//! An input file of known length, against which a header's claims are checked.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};
use std::path::Path;

use super::try_with_capacity;
use crate::Result;
use crate::error::bail;

pub(crate) struct Input {
    /// It ends at `len`. Some files of the system pass for regular ones of no length, and never end.
    reader: BufReader<Take<File>>,
    len: u64,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        // Asked before opening, which would block on a pipe.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            bail!(Invalid, "this is {}", if metadata.is_dir() { "a folder" } else { "not a regular file" });
        }
        let len = metadata.len();
        Ok(Self { reader: BufReader::with_capacity(1 << 16, File::open(path)?.take(len)), len })
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn position(&mut self) -> Result<u64> {
        Ok(self.reader.stream_position()?)
    }

    pub fn remaining(&mut self) -> Result<u64> {
        Ok(self.len.saturating_sub(self.position()?))
    }

    pub fn seek(&mut self, position: u64) -> Result<()> {
        if position > self.len {
            bail!(
                Truncated,
                "the file is truncated: it has {} bytes, but data starts at {position}",
                self.len
            );
        }
        self.reader.seek(SeekFrom::Start(position))?;
        Ok(())
    }

    pub fn skip(&mut self, bytes: u64) -> Result<()> {
        let position = self.position()?;
        self.seek(position.saturating_add(bytes))
    }

    /// All that is left, or up to `limit` bytes of it.
    pub fn read_up_to(&mut self, limit: u64) -> Result<Vec<u8>> {
        let len = self.remaining()?.min(limit);
        let mut bytes = try_with_capacity(len as usize)?;
        if (self.take(len).read_to_end(&mut bytes)? as u64) < len {
            bail!(Truncated, "the file became shorter while it was read");
        }
        Ok(bytes)
    }

    /// Fails unless at least `bytes` more can be read.
    pub fn require(&mut self, bytes: u64) -> Result<()> {
        let left = self.remaining()?;
        if left < bytes {
            bail!(
                Truncated,
                "the file is truncated: the header calls for {bytes} bytes, but {left} are left"
            );
        }
        Ok(())
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer)
    }
}

impl BufRead for Input {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.reader.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.reader.consume(amount);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_file_is_read_no_further_than_the_length_that_it_stated() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(b"first").unwrap();
        let input = Input::open(file.path()).unwrap();
        file.write_all(b" and more").unwrap();
        assert_eq!(io::read_to_string(input).unwrap(), "first");
    }
}
