//! Streams VTK's base64, which may be wrapped in lines and padded in the middle.

use std::io::{self, BufRead, Cursor, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::error::error;

/// Decodes up to the next `<`.
pub(super) struct Base64<R> {
    source: R,
    /// Characters that do not yet make a group of four.
    pending: Vec<u8>,
    decoded: Cursor<Vec<u8>>,
}

impl<R: BufRead> Base64<R> {
    pub fn new(source: R) -> Self {
        Self { source, pending: Vec::new(), decoded: Cursor::default() }
    }

    /// Decodes one more run of characters; false at the end.
    fn refill(&mut self) -> io::Result<bool> {
        let bytes = self.source.fill_buf()?;
        // A header and its data are encoded apart, so a run ends at padding.
        let len = match bytes.iter().position(|&byte| byte == b'<' || byte == b'=') {
            Some(at) => at + usize::from(bytes[at] == b'='),
            None => bytes.len(),
        };
        bytes[..len].split(u8::is_ascii_whitespace).for_each(|word| self.pending.extend_from_slice(word));
        self.source.consume(len);

        let whole = self.pending.len() / 4 * 4;
        self.decoded.set_position(0);
        self.decoded.get_mut().clear();
        STANDARD
            .decode_vec(&self.pending[..whole], self.decoded.get_mut())
            .map_err(|_| io::Error::other(error!(Invalid, "the data is not valid base64")))?;
        self.pending.drain(..whole);
        Ok(len > 0)
    }
}

impl<R: BufRead> Read for Base64<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty() && self.refill()? {}
        self.decoded.read(buffer)
    }
}
