//! Finds where the numbers start, what separates them, and what the columns are called.

use super::cells::{SEPARATORS, Separator, cells, is_blank, is_comment, lone_count, number};
use crate::error::{bail, error, quoted};
use crate::geometry::table::plain_name;
use crate::io::Text;
use crate::{GeometryFormat, Result};

/// For the titles, the header and the first row together.
const MAX_BYTES: usize = 1 << 20;

/// The names of each axis, the surest first. ParaView calls them `Points:0` and so on.
const AXES: [&[&str]; 3] = [
    &[
        "x",
        "posx",
        "positionx",
        "pointx",
        "xcoord",
        "points0",
        "easting",
        "east",
        "longitude",
        "lon",
        "long",
        "e",
    ],
    &["y", "posy", "positiony", "pointy", "ycoord", "points1", "northing", "north", "latitude", "lat", "n"],
    &[
        "z",
        "posz",
        "positionz",
        "pointz",
        "zcoord",
        "points2",
        "elevation",
        "elev",
        "height",
        "altitude",
        "alt",
        "h",
    ],
];

pub(super) struct Preamble {
    /// Where the first row, or the count before it, starts in the text.
    pub start: usize,
    pub separator: Separator,
    /// One for each column; empty where it has none.
    pub names: Vec<String>,
    /// The columns of x, y and z.
    pub position: [usize; 3],
}

struct Header<'a> {
    line: &'a str,
    separator: Separator,
    names: Vec<String>,
    position: [usize; 3],
}

impl Preamble {
    /// `None` if the file is a cloud of no points.
    pub fn read(text: &Text, format: GeometryFormat) -> Result<Option<Self>> {
        let (mut header, mut title, mut count) = (None::<Header>, None, None);
        for line in text.text.lines().filter(|line| !is_blank(line)) {
            if text.offset_of(line) + line.len() > MAX_BYTES {
                bail!(Limit, "no row of numbers ends within the limit of {MAX_BYTES} bytes from the start");
            }
            let is_named = header.as_ref().is_some_and(|header| !is_comment(header.line));
            if is_comment(line.trim_ascii_start()) {
                header = if is_named { header } else { Header::parse(line).or(header) };
            } else if lone_count(line).is_some() {
                count = count.or(Some(line));
            } else if let Some(numbered) = Header::of_pandas(text, line).filter(|_| header.is_none()) {
                header = Some(numbered);
            } else if is_row(line, is_named) {
                let start = text.offset_of(count.filter(|_| format == GeometryFormat::Pts).unwrap_or(line));
                return Self::at_row(text, line, header, title).map(|found| Some(Self { start, ..found }));
            } else {
                (header, title) = (Header::parse(line).or(header), Some(line));
            }
        }
        match (count.filter(|&line| lone_count(line) != Some(0)), title) {
            (Some(line), _) => Err(text.locate(line, error!(Truncated, "no points follow this count"))),
            (None, Some(_)) if header.is_none() && count.is_none() => {
                bail!(Invalid, "no line has three numbers")
            }
            _ => Ok(None),
        }
    }

    fn at_row(text: &Text, row: &str, header: Option<Header>, title: Option<&str>) -> Result<Self> {
        let suits = |header: &&Header| {
            let separator = header.separator;
            numbers(row, separator) >= 3 && filled(row, separator).len() <= header.names.len()
        };
        let separator =
            header.as_ref().filter(suits).map_or_else(|| best_separator(row), |found| found.separator);
        let first = filled(row, separator);
        // A comment that mentions x, y and z is a header only if it fits.
        match header.filter(|header| !is_comment(header.line) || header.names.len() == first.len()) {
            Some(Header { names, position, .. }) => Ok(Self { start: 0, separator, names, position }),
            None => {
                if let Some(title) = title.filter(|title| names_other_columns(title, separator, first.len()))
                {
                    let message =
                        error!(Invalid, "the header {} does not name x, y and z", quoted(title.trim()));
                    return Err(text.locate(title, message));
                }
                let has_label = first.len() > 3 && number(first[0]).is_none();
                let position = [0, 1, 2].map(|axis| axis + usize::from(has_label));
                Ok(Self { start: 0, separator, names: vec![String::new(); first.len().max(3)], position })
            }
        }
    }
}

impl<'a> Header<'a> {
    /// pandas heads unnamed columns `0,1,2`. That is no point if an index, or a row of decimals, comes with it.
    fn of_pandas(text: &Text, line: &'a str) -> Option<Self> {
        let names = filled(line, b',');
        let first = usize::from(names.first()?.is_empty());
        let is_numbered = (0..).zip(&names[first..]).all(|(at, name): (usize, _)| *name == at.to_string());
        let next = text.text[text.offset_of(line)..].lines().nth(1)?;
        let is_header = first == 1 || cells(next, b',').take(3).all(|cell| cell.contains('.'));
        (is_numbered && is_header && names.len() >= first + 3).then(|| {
            let position = [first, first + 1, first + 2];
            Self { line, separator: b',', names: vec![String::new(); names.len()], position }
        })
    }

    fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_start_matches(' ');
        let bare = line.trim_start_matches(['#', '/', '%']);
        // A tab before a space, so that names may have spaces.
        b";,|\t ".iter().find_map(|&separator| {
            let mut names = Vec::from_iter(filled(bare, separator).into_iter().map(String::from));
            if separator == b' ' {
                names.retain(|name| !name.starts_with(['(', '[']) && !name.ends_with(':'));
            }
            let [x, y, z] = AXES.map(|axis| find_axis(&names, axis));
            Some(Self { line, separator, position: [x?, y?, z?], names })
        })
    }
}

/// The column with one of these names, and perhaps a unit, as in `X (m)` or `x_m`.
fn find_axis(names: &[String], axis: &[&str]) -> Option<usize> {
    let without_unit = |name: &str| {
        let name = name.split(['(', '[']).next().unwrap_or_default();
        plain_name(
            ["_m", "_mm", "_cm", "_ft"].iter().find_map(|unit| name.strip_suffix(unit)).unwrap_or(name),
        )
    };
    let plain = Vec::from_iter(names.iter().map(|name| without_unit(name)));
    axis.iter().find_map(|wanted| plain.iter().position(|name| name == wanted))
}

/// Whether a title is really a header, by which the first three columns may not be the position.
fn names_other_columns(title: &str, separator: Separator, columns: usize) -> bool {
    let names = Vec::from_iter(filled(title, separator).into_iter().map(String::from));
    let has_plane = AXES[..2].iter().all(|axis| find_axis(&names, axis).is_some());
    names.len() == columns && (has_plane || columns > 3 && separator != b' ')
}

/// The cells up to the last that is not empty.
fn filled(line: &str, separator: Separator) -> Vec<&str> {
    let mut found = Vec::from_iter(cells(line, separator));
    while found.pop_if(|cell| cell.is_empty()).is_some() {}
    found
}

fn numbers(line: &str, separator: Separator) -> usize {
    cells(line, separator).filter_map(number).count()
}

fn best_separator(line: &str) -> Separator {
    // Of equals, `max_by_key` takes the last.
    let present =
        SEPARATORS.into_iter().filter(|&separator| separator == b' ' || line.contains(char::from(separator)));
    present.rev().max_by_key(|&separator| numbers(line, separator)).unwrap_or(b' ')
}

/// Whether a line is meant as a point, be it a bad one, so that it must not be skipped as a title.
fn is_row(line: &str, follows_header: bool) -> bool {
    let looks_numeric =
        |cell: &str| cell.trim_start_matches(['-', '+', '.', '\u{2212}']).starts_with(char::is_numeric);
    let mostly = |separator, least: usize, test: &dyn Fn(&str) -> bool| {
        let (yes, no): (Vec<_>, Vec<_>) =
            cells(line, separator).filter(|cell| !cell.is_empty()).partition(|cell| test(cell));
        yes.len() >= least && (follows_header || yes.len() > no.len())
    };
    mostly(best_separator(line), 1, &|cell| number(cell).is_some())
        || SEPARATORS.into_iter().any(|separator| mostly(separator, 3, &looks_numeric))
}
