//! The text that opens a PLY file and lists its elements.

use std::collections::HashSet;
use std::io::{BufRead, Read};

use crate::error::{bail, error, quoted};
use crate::io::{Input, Signature, check_line_breaks};
use crate::{Result, SampleType};

const MAX_HEADER_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Ascii,
    LittleEndian,
    BigEndian,
}

pub(crate) struct Header {
    pub(super) encoding: Encoding,
    pub(super) lines: u64,
    pub comments: Vec<String>,
    pub elements: Vec<Element>,
}

/// A named table, such as `vertex` or `face`.
pub(crate) struct Element {
    pub name: String,
    pub count: usize,
    pub(super) properties: Vec<(String, Property)>,
    /// What the scalars of one row take.
    pub row_bytes: usize,
    pub(super) lists: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Property {
    Scalar(Scalar),
    List(List),
}

/// A property with one number in each row.
#[derive(Clone, Copy)]
pub(crate) struct Scalar {
    pub sample: SampleType,
    pub offset: usize,
}

/// A property with any number of items in each row.
#[derive(Clone, Copy)]
pub(crate) struct List {
    pub(super) length: SampleType,
    pub(super) item: SampleType,
    pub(super) index: usize,
}

impl Header {
    pub(super) fn read(input: &mut Input) -> Result<Self> {
        Signature::Ply.check(input.fill_buf()?)?;
        let mut text = input.take(MAX_HEADER_BYTES);
        let (mut encoding, mut comments, mut elements) = (None, Vec::new(), Vec::<Element>::new());
        let mut taken = HashSet::new();
        let mut bytes = Vec::new();
        let mut lines = 0;
        loop {
            bytes.clear();
            lines += 1;
            text.read_until(b'\n', &mut bytes)?;
            let line = String::from_utf8_lossy(&bytes);
            let line = line.trim_start_matches('\u{feff}').trim();
            if !bytes.ends_with(b"\n") && line != "end_header" {
                if text.limit() == 0 {
                    bail!(Limit, "the header is longer than the limit of {MAX_HEADER_BYTES} bytes");
                }
                check_line_breaks(line)?;
                bail!(Truncated, "the file is truncated: its header has no `end_header`");
            }
            let at_line = |error: crate::Error| error.at(format_args!("line {lines}"));
            match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
                [] | ["ply"] | ["obj_info", ..] => {}
                ["end_header"] => break,
                ["comment", ..] => comments.push(line["comment".len()..].trim_start().to_owned()),
                ["format", "ascii", _] => encoding = Some(Encoding::Ascii),
                ["format", "binary_little_endian", _] => encoding = Some(Encoding::LittleEndian),
                ["format", "binary_big_endian", _] => encoding = Some(Encoding::BigEndian),
                ["element", name, count] => {
                    taken.clear();
                    elements.push(Element::new(name, count).map_err(at_line)?);
                }
                ["property", ref types @ .., name] if !elements.is_empty() => {
                    if !taken.insert(name.to_owned()) {
                        bail!(Invalid, "line {lines}: the property {} is repeated", quoted(name));
                    }
                    let last = elements.len() - 1;
                    elements[last].add_property(types, name).map_err(at_line)?;
                }
                _ => bail!(Invalid, "line {lines}: {} does not belong in a PLY header", quoted(line)),
            }
        }
        let encoding = encoding.ok_or_else(|| error!(Invalid, "the header has no `format` line"))?;
        Ok(Self { encoding, lines, comments, elements })
    }

    pub fn element(&self, name: &str) -> Option<&Element> {
        self.elements.iter().find(|element| element.name == name)
    }

    /// In a text file, has these scalars read as `double` if they are `float`, and returns how many were.
    pub fn widen_text_floats(&mut self, element: &str, names: &[&str]) -> usize {
        let found = self.elements.iter_mut().find(|found| found.name == element);
        let Some(element) = found.filter(|_| self.encoding == Encoding::Ascii) else { return 0 };
        let mut widened = 0;
        for (name, property) in &mut element.properties {
            let Property::Scalar(scalar) = property else { continue };
            scalar.offset += 4 * widened;
            if scalar.sample == SampleType::F32 && names.contains(&name.as_str()) {
                scalar.sample = SampleType::F64;
                widened += 1;
            }
        }
        element.row_bytes += 4 * widened;
        widened
    }

    /// The least that the data can take: with empty lists, and in text one digit for each number.
    pub(super) fn least_data_bytes(&self) -> u64 {
        let bytes = |property: &Property| match (self.encoding, property) {
            (Encoding::Ascii, _) => 2,
            (_, Property::Scalar(scalar)) => scalar.sample.size() as u64,
            (_, Property::List(list)) => list.length.size() as u64,
        };
        let total = self.elements.iter().fold(0u64, |total, element| {
            let row: u64 = element.properties.iter().map(|(_, property)| bytes(property)).sum();
            total.saturating_add(row.saturating_mul(element.count as u64))
        });
        total.saturating_sub(u64::from(self.encoding == Encoding::Ascii))
    }
}

impl Element {
    fn new(name: &str, count: &str) -> Result<Self> {
        let count = count.parse().map_err(|_| error!(Invalid, "{} is not a count", quoted(count)))?;
        Ok(Self { name: name.to_owned(), count, properties: Vec::new(), row_bytes: 0, lists: 0 })
    }

    fn add_property(&mut self, types: &[&str], name: &str) -> Result<()> {
        let property = match *types {
            [sample] => {
                let scalar = Scalar { sample: sample_type(sample)?, offset: self.row_bytes };
                self.row_bytes += scalar.sample.size();
                Property::Scalar(scalar)
            }
            ["list", length, item] => {
                let list = List { length: sample_type(length)?, item: sample_type(item)?, index: self.lists };
                self.lists += 1;
                Property::List(list)
            }
            _ => bail!(Invalid, "{} is not the type of a property", quoted(&types.join(" "))),
        };
        self.properties.push((name.to_owned(), property));
        Ok(())
    }

    pub fn property_names(&self) -> impl Iterator<Item = &str> {
        self.properties.iter().map(|(name, _)| name.as_str())
    }

    pub fn scalar_properties(&self) -> impl Iterator<Item = (&str, Scalar)> {
        self.properties.iter().filter_map(|(name, property)| match property {
            Property::Scalar(scalar) => Some((name.as_str(), *scalar)),
            Property::List(_) => None,
        })
    }

    pub fn scalar(&self, name: &str) -> Option<Scalar> {
        self.scalar_properties().find_map(|(found, scalar)| (found == name).then_some(scalar))
    }

    /// The named scalars, or an error that names the first missing one.
    pub fn scalars<const N: usize>(&self, names: [impl AsRef<str>; N]) -> Result<[Scalar; N]> {
        let mut found = [Scalar { sample: SampleType::U8, offset: 0 }; N];
        for (scalar, name) in found.iter_mut().zip(&names) {
            let name = name.as_ref();
            let missing = || error!(Invalid, "the element {} has no property `{name}`", quoted(&self.name));
            *scalar = self.scalar(name).ok_or_else(missing)?;
        }
        Ok(found)
    }

    pub fn list(&self, name: &str) -> Option<List> {
        self.properties.iter().find_map(|(found, property)| match property {
            Property::List(list) if found == name => Some(*list),
            _ => None,
        })
    }
}

fn sample_type(name: &str) -> Result<SampleType> {
    Ok(match name {
        "char" => SampleType::I8,
        "uchar" => SampleType::U8,
        "short" => SampleType::I16,
        "ushort" => SampleType::U16,
        "int" => SampleType::I32,
        "uint" => SampleType::U32,
        "half" => SampleType::F16,
        "float" => SampleType::F32,
        "double" => SampleType::F64,
        _ => name.parse().map_err(|_| error!(Invalid, "{} is not a PLY type", quoted(name)))?,
    })
}
