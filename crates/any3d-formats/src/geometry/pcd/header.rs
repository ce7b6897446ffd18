//! The text that opens a PCD file.

use std::io::{self, BufRead, Read, Write};

use crate::error::{bail, error, quoted};
use crate::geometry::table::{Field, check_row_numbers};
use crate::io::{Input, Signature, check_line_breaks};
use crate::{GeometryEncoding, Result, SampleType};

const MAX_BYTES: u64 = 1 << 20;

const ENCODINGS: [(&str, GeometryEncoding); 3] = [
    ("ascii", GeometryEncoding::Ascii),
    ("binary", GeometryEncoding::Binary),
    ("binary_compressed", GeometryEncoding::Compressed),
];

const TYPES: [(&str, SampleType); 11] = {
    use SampleType::*;
    [
        ("U", U8),
        ("U", U16),
        ("U", U32),
        ("U", U64),
        ("I", I8),
        ("I", I16),
        ("I", I32),
        ("I", I64),
        ("F", F16),
        ("F", F32),
        ("F", F64),
    ]
};

pub(super) struct Header {
    pub fields: Vec<Field>,
    pub points: usize,
    pub grid: Option<[usize; 2]>,
    pub encoding: GeometryEncoding,
}

/// What the lines say, before they are checked against each other.
#[derive(Default)]
struct Entries {
    names: Vec<String>,
    sizes: Option<Vec<usize>>,
    types: Option<Vec<String>>,
    counts: Option<Vec<usize>>,
    width: Option<usize>,
    height: Option<usize>,
    points: Option<usize>,
}

impl Header {
    /// Also returns the number of its lines.
    pub fn read(input: &mut Input) -> Result<(Self, usize)> {
        let head = input.fill_buf()?;
        if head.is_empty() || Signature::of(head).is_some() {
            Signature::Pcd.check(head)?;
        }
        let (mut text, mut bytes, mut entries) = (input.take(MAX_BYTES), Vec::new(), Entries::default());
        let mut lines = 0;
        loop {
            bytes.clear();
            lines += 1;
            if text.read_until(b'\n', &mut bytes)? == 0 {
                bail!(Truncated, "the file is truncated: its header has no `DATA`");
            } else if text.limit() == 0 {
                bail!(Limit, "the header is longer than the limit of {MAX_BYTES} bytes");
            }
            let line = String::from_utf8_lossy(&bytes);
            if lines == 1 {
                check_line_breaks(&line)?;
            }
            let found = entries.add(line.trim_start_matches('\u{feff}').trim());
            if let Some(encoding) = found.map_err(|error| error.at(format_args!("line {lines}")))? {
                return Ok((entries.into_header(encoding)?, lines));
            }
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let list = |of: fn(&Field) -> String| Vec::from_iter(self.fields.iter().map(of)).join(" ");
        let [width, height] = self.grid.unwrap_or([self.points, 1]);
        writeln!(out, "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7")?;
        writeln!(out, "FIELDS {}", list(|field| field.name.clone()))?;
        writeln!(out, "SIZE {}", list(|field| field.sample.size().to_string()))?;
        writeln!(out, "TYPE {}", list(|field| word_for(field.sample, &TYPES).to_owned()))?;
        writeln!(out, "COUNT {}", list(|field| field.count.to_string()))?;
        writeln!(out, "WIDTH {width}\nHEIGHT {height}\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {}", self.points)?;
        writeln!(out, "DATA {}", word_for(self.encoding, &ENCODINGS))
    }
}

fn word_for<T: PartialEq>(value: T, words: &[(&'static str, T)]) -> &'static str {
    words.iter().find(|(_, known)| *known == value).expect("only what PCD has is written").0
}

impl Entries {
    /// Returns the encoding if this line ends the header.
    fn add(&mut self, line: &str) -> Result<Option<GeometryEncoding>> {
        let mut words = line.split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
        let keyword = words.next().unwrap_or_default().to_ascii_uppercase();
        let words = Vec::from_iter(words.map(String::from));
        let count =
            |word: &String| word.parse().map_err(|_| error!(Invalid, "{} is not a count", quoted(word)));
        match (&*keyword, &words[..]) {
            ("" | "VERSION" | "VIEWPOINT", _) => {}
            ("FIELDS" | "COLUMNS", _) => self.names = words,
            ("TYPE", _) => self.types = Some(words),
            ("SIZE", _) => self.sizes = Some(words.iter().map(count).collect::<Result<_>>()?),
            ("COUNT", _) => self.counts = Some(words.iter().map(count).collect::<Result<_>>()?),
            ("WIDTH", [word]) => self.width = Some(count(word)?),
            ("HEIGHT", [word]) => self.height = Some(count(word)?),
            ("POINTS", [word]) => self.points = Some(count(word)?),
            ("DATA", [word]) => match ENCODINGS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
                Some(&(_, encoding)) => return Ok(Some(encoding)),
                None => bail!(
                    Unsupported,
                    "the encoding {} is not ascii, binary or binary_compressed",
                    quoted(word)
                ),
            },
            _ => bail!(Invalid, "{} does not belong in a PCD header", quoted(line)),
        }
        Ok(None)
    }

    fn into_header(self, encoding: GeometryEncoding) -> Result<Header> {
        let len = self.names.len();
        let sizes = self.sizes.unwrap_or_else(|| vec![4; len]);
        let types = self.types.unwrap_or_else(|| vec!["F".to_owned(); len]);
        let counts = self.counts.unwrap_or_else(|| vec![1; len]);
        for (keyword, found) in [("SIZE", sizes.len()), ("TYPE", types.len()), ("COUNT", counts.len())] {
            if found != len {
                bail!(Invalid, "the header has {len} FIELDS, but {found} entries in {keyword}");
            }
        }
        let mut fields = Vec::new();
        for (at, name) in self.names.into_iter().enumerate().filter(|&(at, _)| counts[at] > 0) {
            let (kind, size) = (&types[at], sizes[at]);
            let found = TYPES
                .iter()
                .find(|(known, sample)| known.eq_ignore_ascii_case(kind) && sample.size() == size);
            let Some(&(_, sample)) = found else {
                bail!(
                    Invalid,
                    "the field {} has no known type: {} of size {size}",
                    quoted(&name),
                    quoted(kind)
                );
            };
            fields.push(Field::new(name, sample, counts[at]));
        }
        check_row_numbers(&fields)?;
        let height = self.height.unwrap_or(1);
        let pixels = self.width.map(|width| width.saturating_mul(height));
        let points = self.points.or(pixels).ok_or_else(|| error!(Invalid, "the header has no POINTS"))?;
        if let Some(width) = self.width.filter(|_| pixels != Some(points)) {
            bail!(Invalid, "WIDTH {width} times HEIGHT {height} is not POINTS {points}");
        }
        let grid = self.width.filter(|_| height > 1).map(|width| [width, height]);
        Ok(Header { fields, points, grid, encoding })
    }
}
