//! Splits a NRRD header into its fields.

use std::io::{BufRead, Read};
use std::str::FromStr;

use crate::error::{bail, error, quoted};
use crate::io::{Input, Signature};
use crate::{Error, Result};

const MAX_HEADER_BYTES: u64 = 16 << 20;

/// Every field of the format. Others are errors: ignoring a mistyped `spacing` would give a wrong mesh.
const FIELDS: &str = "axis maxs,axis mins,block size,byte skip,centers,content,data file,dimension,encoding,\
    endian,kinds,labels,line skip,max,measurement frame,min,number,old max,old min,sample units,sizes,space,\
    space dimension,space directions,space origin,space units,spacings,thicknesses,type,units";

pub(super) struct Header {
    fields: Vec<Field>,
    /// The lines read, with the blank one that ends the header.
    pub lines: u64,
}

pub(super) struct Field {
    name: &'static str,
    line: u64,
    pub value: String,
}

impl Header {
    /// Leaves `input` at the first byte after the header. A `detached` one is the whole file.
    pub fn read(input: &mut Input, detached: bool) -> Result<Self> {
        Signature::Nrrd.check(input.fill_buf()?)?;
        let mut header = Self { fields: Vec::new(), lines: 0 };
        let mut input = input.take(MAX_HEADER_BYTES);
        let mut bytes = Vec::new();
        while input.read_until(b'\n', &mut bytes)? > 0 {
            if input.limit() == 0 {
                bail!(Limit, "the header is longer than the limit of {MAX_HEADER_BYTES} bytes");
            }
            header.lines += 1;
            let line = String::from_utf8_lossy(&bytes);
            match line.trim() {
                magic if header.lines == 1 => check_version(magic.trim_start_matches('\u{feff}'))?,
                "" if !detached && header.get("data file").is_none() => break,
                "" => {}
                comment if comment.starts_with('#') => {}
                line => header.add(line).map_err(|error| error.at(format_args!("line {}", header.lines)))?,
            }
            bytes.clear();
        }
        Ok(header)
    }

    fn add(&mut self, line: &str) -> Result<()> {
        let Some((written, value)) = line.split_once(':') else {
            bail!(
                Invalid,
                "{} is not `field: value` or a comment; data needs a blank line before it, in a .nrrd file",
                quoted(line)
            );
        };
        let Some(name) = field_name(written).filter(|_| !value.starts_with('=')) else {
            // A key's name may hold colons of its own.
            if line.contains(":=") {
                return Ok(());
            }
            bail!(Invalid, "{} is not a NRRD field", quoted(written));
        };
        if let Some(first) = self.get(name) {
            bail!(Invalid, "`{name}` was already given on line {}", first.line);
        }
        let field = Field { name, line: self.lines, value: value.trim().to_owned() };
        if name == "data file" && names_several_files(&field.value) {
            bail!(Unsupported, "data split over several files is not supported; join them into one");
        }
        self.fields.push(field);
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn require(&self, name: &str) -> Result<&Field> {
        self.get(name)
            .ok_or_else(|| error!(Invalid, "the header ends on line {} with no `{name}`", self.lines))
    }

    /// An optional field with one item for each of `rank` axes.
    pub fn per_axis<T: FromStr>(&self, name: &str, rank: usize, items: &str) -> Result<Option<Vec<T>>> {
        self.get(name).map(|field| field.list(rank, items)).transpose()
    }
}

impl Field {
    pub fn parse<T: FromStr>(&self, expected: &str) -> Result<T> {
        self.value.parse().map_err(|_| self.is_not(expected))
    }

    pub fn list<T: FromStr>(&self, len: usize, items: &str) -> Result<Vec<T>> {
        let list: Option<Vec<T>> = self.value.split_whitespace().map(|item| item.parse().ok()).collect();
        list.filter(|list| list.len() == len).ok_or_else(|| self.is_not(&format!("{len} {items}")))
    }

    pub fn is_not(&self, expected: &str) -> Error {
        error!(Invalid, "{} is {}, not {expected}", self.place(), quoted(&self.value))
    }

    pub fn place(&self) -> String {
        format!("line {}: `{}`", self.line, self.name)
    }
}

fn check_version(magic: &str) -> Result<()> {
    if magic.contains('\r') {
        bail!(Invalid, "lines end with a carriage return alone; save the file with LF or CRLF line ends");
    }
    if !matches!(magic, "NRRD00.01" | "NRRD0001" | "NRRD0002" | "NRRD0003" | "NRRD0004" | "NRRD0005") {
        bail!(Unsupported, "line 1: {} is not NRRD0001 to NRRD0005 on a line of its own", quoted(magic));
    }
    Ok(())
}

/// Names are matched in any case, with or without their spaces.
fn field_name(written: &str) -> Option<&'static str> {
    let letters = |name: &str| name.replace(' ', "").to_ascii_lowercase();
    match letters(written).as_str() {
        "centerings" => Some("centers"),
        written => FIELDS.split(',').find(|name| letters(name) == written),
    }
}

/// Whether a `data file` is `LIST`, or a pattern followed by a range.
fn names_several_files(value: &str) -> bool {
    match value.split_whitespace().collect::<Vec<_>>()[..] {
        ["LIST"] | ["LIST", _] => true,
        [pattern, first, _, _, ..] => pattern.contains('%') && first.parse::<i64>().is_ok(),
        _ => false,
    }
}
