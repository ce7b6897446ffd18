//! Parses the rows, and notes what kind of number each column holds.

use super::cells::{cells, is_blank, is_comment, is_missing, lone_count, number};
use super::preamble::Preamble;
use crate::error::{bail, error, quoted};
use crate::geometry::digits::fits_single;
use crate::geometry::table::Field;
use crate::io::Text;
use crate::{GeometryFormat, Result, SampleType};

#[derive(Default)]
pub(super) struct Rows<'a> {
    /// Row after row, with NaN for cells that are not numbers.
    pub values: Vec<f64>,
    pub columns: Vec<Column<'a>>,
    /// The first numbers with a decimal point and a decimal comma.
    marks: [Option<&'a str>; 2],
    /// Each line with a PTS count, and how many values came before it.
    counts: Vec<(&'a str, usize)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Column<'a> {
    pub has_numbers: bool,
    pub first_text: Option<&'a str>,
    pub needs_double: bool,
    /// Whether any cell is not spelled as an integer.
    is_real: bool,
    /// The least and the greatest of the numbers and 0.
    range: [f64; 2],
}

impl<'a> Rows<'a> {
    pub fn read(text: &'a Text, preamble: &Preamble, format: GeometryFormat) -> Result<Self> {
        let mut rows = Self { columns: vec![Column::default(); preamble.names.len()], ..Self::default() };
        let parse = |line: &'a str, piece: &mut Self| {
            if format == GeometryFormat::Pts && lone_count(line).is_some() {
                piece.counts.push((line, piece.values.len()));
            } else if !is_blank(line) && !is_comment(line.trim_ascii_start()) {
                piece.add(line, preamble)?;
            }
            Ok(())
        };
        text.parse_lines(preamble.start, parse, |piece| rows.append(piece))?;
        if let [Some(point), Some(comma)] = rows.marks {
            let (point, cell) = (quoted(point), quoted(comma));
            let message = error!(
                Invalid,
                "{cell} has a comma, but {point} a decimal point; use one of them throughout"
            );
            return Err(text.locate(comma, message));
        }
        rows.check_counts(text)?;
        Ok(rows)
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.columns.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks_exact(self.columns.len())
    }

    /// Where a column lies in the bytes of `values`.
    pub fn field(&self, column: usize, name: String, sample: SampleType) -> Field {
        Field { offset: 8 * column, stride: 8 * self.columns.len(), ..Field::new(name, sample, 1) }
    }

    fn add(&mut self, line: &'a str, preamble: &Preamble) -> Result<()> {
        let wanted = preamble.names.len();
        let all = || cells(line, preamble.separator);
        let miscounted =
            || error!(Invalid, "{} has {} of {wanted} columns", quoted(line.trim()), all().count());
        self.columns.resize(wanted, Column::default());
        let mut left = all();
        for (at, column) in self.columns.iter_mut().enumerate() {
            let cell = left.next().ok_or_else(miscounted)?;
            let value = number(cell);
            match value {
                Some(value) => {
                    let mark =
                        cell.bytes().find(|byte| !byte.is_ascii_digit() && !matches!(byte, b'-' | b'+'));
                    if let Some(mark @ (b'.' | b',')) = mark {
                        self.marks[usize::from(mark == b',')].get_or_insert(cell);
                    }
                    column.has_numbers = true;
                    column.is_real |= mark.is_some();
                    column.needs_double = column.needs_double || !fits_single(cell, value);
                    column.range = [column.range[0].min(value), column.range[1].max(value)];
                }
                None if preamble.position.contains(&at) => match cell {
                    "" => bail!(Invalid, "column {} is empty; write `nan` for a missing coordinate", at + 1),
                    _ => bail!(Invalid, "{} is not a number", quoted(cell)),
                },
                None if is_missing(cell) => column.is_real = true,
                None => column.first_text = column.first_text.or(Some(cell)),
            }
            self.values.push(value.unwrap_or(f64::NAN));
        }
        if left.any(|cell| !cell.is_empty()) {
            bail!(Invalid, "{} has {} columns, not {wanted}", quoted(line.trim()), all().count());
        }
        Ok(())
    }

    fn append(&mut self, piece: Self) -> Result<()> {
        for (column, other) in self.columns.iter_mut().zip(piece.columns) {
            column.has_numbers |= other.has_numbers;
            column.first_text = column.first_text.or(other.first_text);
            column.needs_double |= other.needs_double;
            column.is_real |= other.is_real;
            column.range = [column.range[0].min(other.range[0]), column.range[1].max(other.range[1])];
        }
        self.marks = [0, 1].map(|mark| self.marks[mark].or(piece.marks[mark]));
        self.counts.extend(piece.counts.into_iter().map(|(line, before)| (line, self.values.len() + before)));
        let reserved = self.values.try_reserve(piece.values.len());
        reserved.map_err(|_| error!(OutOfMemory, "there is not enough memory for the points"))?;
        self.values.extend(piece.values);
        Ok(())
    }

    fn check_counts(&self, text: &Text) -> Result<()> {
        let ends = self.counts.iter().skip(1).map(|&(_, before)| before).chain([self.values.len()]);
        for (&(line, start), end) in self.counts.iter().zip(ends) {
            let (count, found) = (lone_count(line).unwrap_or(0), (end - start) / self.columns.len());
            if found < count {
                return Err(
                    text.locate(line, error!(Truncated, "only {found} of these {count} points follow"))
                );
            } else if found > count {
                return Err(
                    text.locate(line, error!(Invalid, "the count is {count}, but {found} points follow"))
                );
            }
        }
        Ok(())
    }
}

impl Column<'_> {
    /// The narrowest type that holds it.
    pub fn sample_type(&self) -> SampleType {
        match self.range {
            _ if self.is_real && !self.needs_double => SampleType::F32,
            _ if self.is_real => SampleType::F64,
            [0.0, ..=255.0] => SampleType::U8,
            [0.0, ..=65535.0] => SampleType::U16,
            [-2147483648.0..=0.0, ..=2147483647.0] => SampleType::I32,
            [0.0, ..=4294967295.0] => SampleType::U32,
            _ => SampleType::F64,
        }
    }
}
