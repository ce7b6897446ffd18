//! A text file in memory, parsed line by line on all threads.

use std::io::BufRead;

use rayon::prelude::*;

use super::{Input, Signature};
use crate::error::bail;
use crate::{Error, Result};

const PIECE_BYTES: usize = 1 << 18;
const PIECES_AT_ONCE: usize = 64;
/// Takes the place of a line break inside a statement. It is white space, and still counts as a line.
pub(crate) const SOFT_BREAK: char = '\x0c';

/// Lines that end in `\n`, whatever the file's encoding and line breaks were.
pub(crate) struct Text {
    pub text: String,
    first_line: usize,
}

impl Text {
    /// A whole file, unless it is plainly something else.
    pub fn of_file(input: &mut Input) -> Result<Self> {
        let head = input.fill_buf()?;
        if !is_utf16(head) && (head.contains(&0) || Signature::of(head).is_some()) {
            bail!(
                Mislabelled,
                "the content is not the plain text that the name says{}",
                Signature::hint(head)
            );
        }
        Self::of_rest(input, 1)
    }

    /// All that is left of `input`. Messages number its first line `first_line`.
    pub fn of_rest(input: &mut Input, first_line: usize) -> Result<Self> {
        let mut bytes = input.read_up_to(u64::MAX)?;
        if is_utf16(&bytes) {
            let unit = if bytes[0] == 0xff { u16::from_le_bytes } else { u16::from_be_bytes };
            let chars = char::decode_utf16(bytes.as_chunks().0.iter().map(|&pair| unit(pair)));
            bytes = String::from_iter(chars.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))).into();
        }
        if bytes.starts_with("\u{feff}".as_bytes()) {
            bytes.drain(..3);
        }
        // DOS ended a text with this.
        bytes.pop_if(|byte| *byte == 0x1a);
        if bytes.contains(&b'\r') {
            for at in 0..bytes.len() {
                if bytes[at] == b'\r' {
                    bytes[at] = if bytes.get(at + 1) == Some(&b'\n') { b' ' } else { b'\n' };
                }
            }
        }
        let text =
            String::from_utf8(bytes).unwrap_or_else(|other| String::from_utf8_lossy(other.as_bytes()).into());
        Ok(Self { text, first_line })
    }

    /// Where `part`, a slice of the text, starts.
    pub fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// Adds the line on which `part`, a slice of the text, starts.
    pub fn locate(&self, part: &str, error: Error) -> Error {
        let breaks = self.text[..self.offset_of(part)].matches(['\n', SOFT_BREAK]).count();
        error.at(format_args!("line {}", self.first_line + breaks))
    }

    /// Runs `parse` on each line from `start` on, which fills a piece, and gives the pieces to `take` in order.
    pub fn parse_lines<'a, Piece: Default + Send>(
        &'a self,
        start: usize,
        parse: impl Fn(&'a str, &mut Piece) -> Result<()> + Sync,
        mut take: impl FnMut(Piece) -> Result<()>,
    ) -> Result<()> {
        let (mut rest, mut parts) = (&self.text[start..], Vec::new());
        while !rest.is_empty() {
            let end = rest.bytes().skip(PIECE_BYTES).position(|byte| byte == b'\n');
            let (part, after) = rest.split_at(end.map_or(rest.len(), |end| PIECE_BYTES + end + 1));
            parts.push(part);
            rest = after;
        }
        let parse_part = |part: &&'a str| {
            let mut piece = Piece::default();
            part.lines().try_for_each(|line| parse(line, &mut piece).map_err(|error| (line, error)))?;
            Ok(piece)
        };
        for batch in parts.chunks(PIECES_AT_ONCE) {
            for piece in batch.par_iter().map(parse_part).collect::<Vec<Result<_, (&str, Error)>>>() {
                take(piece.map_err(|(line, error)| self.locate(line, error))?)?;
            }
        }
        Ok(())
    }
}

pub(crate) fn is_utf16(head: &[u8]) -> bool {
    head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff")
}

/// For a header that binary data may follow, where a carriage return cannot count as a line break.
pub(crate) fn check_line_breaks(line: &str) -> Result<()> {
    if line.trim().contains('\r') {
        bail!(Unsupported, "the lines end in CR alone; save the file with LF or CRLF");
    }
    Ok(())
}
