//! Lists what a legacy VTK file holds, and then loads only the arrays that are asked for.

mod scanner;

use std::array::from_fn;
use std::io::BufRead;

use scanner::{Scanner, Stored, parse};

use super::{Scalars, Site, Wanted};
use crate::error::{bail, error, quoted};
use crate::io::{Input, Signature};
use crate::sample::Decoded;
use crate::{Result, SampleType, Values};

const MAX_ARRAYS: usize = 1 << 16;

struct Attribute {
    name: String,
    site: Site,
    keyword: String,
    stored: Stored,
}

pub(crate) struct Dataset {
    /// The word after `DATASET`, in upper case.
    pub kind: String,
    pub extent: Option<[i32; 6]>,
    pub origin: Option<[f64; 3]>,
    pub spacing: Option<[f64; 3]>,
    pub direction: Option<[f64; 9]>,
    /// From version 5 on, `OFFSETS` and `CONNECTIVITY` take the place of the array of `CELLS`.
    pub has_offsets: bool,
    scanner: Scanner,
    /// The arrays of the geometry, by keyword.
    parts: Vec<(&'static str, Stored)>,
    attributes: Vec<Attribute>,
    /// What the arrays that follow belong to, and how many of those there are.
    section: Option<(Site, usize)>,
    last_components: usize,
}

impl Dataset {
    pub fn scan(mut input: Input) -> Result<Self> {
        Signature::Vtk.check(input.fill_buf()?)?;
        let mut scanner = Scanner::new(input);
        let has_offsets = scanner.header()? >= 5;
        scanner.keyword("DATASET")?;
        let kind = scanner.word()?.to_ascii_uppercase();
        if !["STRUCTURED_POINTS", "UNSTRUCTURED_GRID"].contains(&kind.as_str()) {
            bail!(
                Unsupported,
                "the dataset is {}, not STRUCTURED_POINTS or UNSTRUCTURED_GRID",
                quoted(&kind)
            );
        }
        let mut dataset = Self {
            kind,
            extent: None,
            origin: None,
            spacing: None,
            direction: None,
            has_offsets,
            scanner,
            parts: Vec::new(),
            attributes: Vec::new(),
            section: None,
            last_components: 0,
        };
        while let Some(keyword) = dataset.scanner.next_word()? {
            dataset.statement(&keyword.to_ascii_uppercase()).map_err(|error| error.at(quoted(&keyword)))?;
        }
        Ok(dataset)
    }

    /// An array of the geometry, if the file has it.
    pub fn part<T: Decoded>(&mut self, keyword: &str) -> Result<Option<T>> {
        let found = self.parts.iter().find(|part| part.0 == keyword);
        found.map(|part| self.scanner.read(part.1).map_err(|error| error.at(keyword))).transpose()
    }

    pub fn scalars(&mut self, wanted: Wanted) -> Result<(Site, Values)> {
        let arrays = self.attributes.iter().map(|source| Scalars {
            name: &source.name,
            site: source.site,
            is_active: source.keyword.ends_with("SCALARS"),
            source,
        });
        let chosen = wanted.choose(arrays.collect())?.source;
        let values = match self.scanner.read(chosen.stored).map_err(|error| error.at(quoted(&chosen.name)))? {
            // Text holds these bytes as fractions.
            Values::F32(parts) if chosen.keyword == "COLOR_SCALARS" => {
                Values::U8(parts.iter().map(|part| (255.0 * part).round() as u8).collect())
            }
            values => values,
        };
        Ok((chosen.site, values))
    }

    fn statement(&mut self, keyword: &str) -> Result<()> {
        let scanner = &mut self.scanner;
        match keyword {
            "DIMENSIONS" => {
                let size: [i32; 3] = scanner.numbers()?;
                self.extent = Some(from_fn(|at| if at % 2 == 0 { 0 } else { size[at / 2].max(0) - 1 }));
            }
            "EXTENT" => self.extent = Some(scanner.numbers()?),
            "ORIGIN" => self.origin = Some(scanner.numbers()?),
            "SPACING" | "ASPECT_RATIO" => self.spacing = Some(scanner.numbers()?),
            "DIRECTION" => self.direction = Some(scanner.numbers()?),
            "POINTS" => {
                let (count, type_name): (usize, _) = (scanner.number()?, scanner.word()?);
                self.add_part("POINTS", &type_name, count.saturating_mul(3))?;
                self.last_components = 3;
            }
            "CELLS" => {
                let [offsets, len] = scanner.numbers()?;
                if !self.has_offsets {
                    return self.add_part("CELLS", "int", len);
                }
                for (keyword, count) in [("OFFSETS", offsets), ("CONNECTIVITY", len)] {
                    if offsets > 0 {
                        let word = self.word_after_metadata()?;
                        if !word.eq_ignore_ascii_case(keyword) {
                            bail!(Invalid, "{} stands where {keyword} should", quoted(&word));
                        }
                        let type_name = self.scanner.word()?;
                        self.add_part(keyword, &type_name, count)?;
                    }
                }
            }
            "CELL_TYPES" => {
                let count = scanner.number()?;
                self.add_part("CELL_TYPES", "int", count)?;
            }
            "POINT_DATA" => self.section = Some((Site::Points, scanner.number()?)),
            "CELL_DATA" => self.section = Some((Site::Cells, scanner.number()?)),
            "METADATA" => scanner.skip_metadata(self.last_components)?,
            "FIELD" => self.field()?,
            _ => self.attribute(keyword)?,
        }
        Ok(())
    }

    fn add_part(&mut self, keyword: &'static str, type_name: &str, count: usize) -> Result<()> {
        if self.parts.iter().any(|part| part.0 == keyword) {
            bail!(Invalid, "the file has it twice");
        }
        let stored = self.scanner.array(type_name, count)?;
        self.parts.push((keyword, stored.ok_or_else(|| error!(Invalid, "it does not hold numbers"))?));
        self.last_components = 1;
        Ok(())
    }

    fn word_after_metadata(&mut self) -> Result<String> {
        let word = self.scanner.word()?;
        if !word.eq_ignore_ascii_case("METADATA") {
            return Ok(word);
        }
        self.scanner.skip_metadata(self.last_components)?;
        self.scanner.word()
    }

    fn field(&mut self) -> Result<()> {
        self.scanner.word()?;
        for _ in 0..self.scanner.number::<usize>()? {
            let name = self.word_after_metadata()?;
            if name != "NULL_ARRAY" {
                let (shape, type_name) = (self.scanner.numbers()?, self.scanner.word()?);
                self.add_attribute("FIELD", &name, &type_name, shape)?;
            }
        }
        Ok(())
    }

    fn attribute(&mut self, keyword: &str) -> Result<()> {
        let unknown = || error!(Invalid, "this is not a keyword that can stand here");
        let (scanner, (_, tuples)) = (&mut self.scanner, self.section.ok_or_else(unknown)?);
        let (name, second) = (scanner.word()?, scanner.word()?);
        let (color, color_name) =
            if scanner.is_binary { (SampleType::U8, "unsigned_char") } else { (SampleType::F32, "float") };
        let (type_name, components) = match keyword {
            "SCALARS" => {
                let (third, mut components) = (scanner.word()?, 1);
                if !third.eq_ignore_ascii_case("LOOKUP_TABLE") {
                    components = parse(&third)?;
                    scanner.keyword("LOOKUP_TABLE")?;
                }
                scanner.word()?;
                (second, components)
            }
            "LOOKUP_TABLE" => {
                return scanner.samples(color, parse::<usize>(&second)?.saturating_mul(4)).map(drop);
            }
            "COLOR_SCALARS" => (color_name.to_owned(), parse(&second)?),
            "TEXTURE_COORDINATES" => (scanner.word()?, parse(&second)?),
            "GLOBAL_IDS" | "PEDIGREE_IDS" | "EDGE_FLAGS" => (second, 1),
            "VECTORS" | "NORMALS" => (second, 3),
            "TENSORS6" => (second, 6),
            "TENSORS" => (second, 9),
            _ => return Err(unknown()),
        };
        self.add_attribute(keyword, &name, &type_name, [components, tuples])
    }

    fn add_attribute(&mut self, keyword: &str, name: &str, type_name: &str, shape: [usize; 2]) -> Result<()> {
        let [components, tuples] = shape;
        let stored = self.scanner.array(type_name, components.saturating_mul(tuples))?;
        self.last_components = components;
        if let (Some(stored), Some((site, _)), 1) = (stored, self.section, components) {
            if self.attributes.len() == MAX_ARRAYS {
                bail!(Limit, "there are more arrays than the limit of {MAX_ARRAYS}");
            }
            self.attributes.push(Attribute { name: unescape(name), site, keyword: keyword.into(), stored });
        }
        Ok(())
    }
}

/// Names spell spaces and other bytes as `%20`.
fn unescape(name: &str) -> String {
    let mut parts = name.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part.bytes().skip(2))),
            None => bytes.extend("%".bytes().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into()
}
