//! Streaming gzip decompression with a bound on what the stream can hold.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;

use super::Input;
use crate::Result;
use crate::error::{bail, error};

/// Deflate spends at least two bits on a match of at most 258 bytes.
pub(crate) const MAX_DEFLATE_RATIO: u64 = 1032;

/// The checksum comes last, so unused data must be inflated too. This bounds that work.
const MAX_UNUSED_BYTES: u64 = 64 << 20;

/// Reads concatenated gzip members. Unlike `MultiGzDecoder`, it accepts padding after the last one.
pub(crate) struct Gunzip {
    member: Option<GzDecoder<Input>>,
    compressed_len: u64,
}

impl Gunzip {
    pub fn new(mut input: Input) -> Result<Self> {
        Ok(Self { compressed_len: input.remaining()?, member: Some(GzDecoder::new(input)) })
    }

    /// Fails if the stream is too short to inflate to `bytes`.
    pub fn require(&self, bytes: u64) -> Result<()> {
        let len = self.compressed_len;
        if bytes > len.saturating_mul(MAX_DEFLATE_RATIO) {
            bail!(
                Truncated,
                "the file is truncated: the header calls for {bytes} bytes, which {len} bytes of gzip cannot hold"
            );
        }
        Ok(())
    }

    pub fn skip(&mut self, bytes: u64) -> Result<()> {
        self.require(bytes)?;
        if io::copy(&mut self.take(bytes), &mut io::sink())? < bytes {
            bail!(Truncated, "the file is truncated: it ends before its data starts");
        }
        Ok(())
    }

    /// Reads to the end, which verifies the checksum.
    pub fn finish(self) -> Result<()> {
        if io::copy(&mut self.take(MAX_UNUSED_BYTES + 1), &mut io::sink())? > MAX_UNUSED_BYTES {
            bail!(
                Limit,
                "the gzip stream goes on past the data for more than the limit of {MAX_UNUSED_BYTES} bytes"
            );
        }
        Ok(())
    }
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let count = member.read(buffer).map_err(explain)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let another = member.get_mut().fill_buf()?.first() == Some(&0x1f);
            self.member =
                self.member.take().filter(|_| another).map(|done| GzDecoder::new(done.into_inner()));
        }
        Ok(0)
    }
}

fn explain(cause: io::Error) -> io::Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => io::Error::other(error!(Truncated, "the gzip stream is truncated")),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            io::Error::other(error!(Invalid, "the gzip stream is corrupt ({cause})"))
        }
        _ => cause,
    }
}
