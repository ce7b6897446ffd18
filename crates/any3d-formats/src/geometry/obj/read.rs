//! Reads the vertices on all threads, then the statements that refer to them.

use std::array;

use super::Details;
use crate::error::{bail, error, quoted};
use crate::geometry::digits::{TextPositions, real};
use crate::geometry::polygon::Triangulator;
use crate::geometry::table::scale_colors;
use crate::io::{Input, SOFT_BREAK, Text};
use crate::{Attribute, Geometry, Result, SampleType};

/// Marks a vertex without a colour, among others that have one.
const NO_COLOR: [f32; 3] = [f32::NEG_INFINITY; 3];
const KINDS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

pub(in crate::geometry) fn read(input: Input) -> Result<Geometry> {
    Ok(parse(input, false)?.0)
}

pub(crate) fn read_with_details(input: Input) -> Result<(Geometry, Details)> {
    parse(input, true).map(|(mesh, details)| (mesh, details.unwrap_or_default()))
}

fn parse(mut input: Input, wants_details: bool) -> Result<(Geometry, Option<Details>)> {
    let mut text = Text::of_file(&mut input)?;
    if text.text.contains('\\') {
        text.text = join_continued(&text.text);
    }
    let mut lists = Lists::default();
    text.parse_lines(0, |line, piece: &mut Lists| piece.add(line), |piece| lists.append(piece))?;
    let Lists { positions, mut colors, uvs, normals } = lists;
    let mut mesh = Geometry::new(positions.finish());
    if !colors.is_empty() {
        colors.resize(mesh.len(), NO_COLOR);
        scale_colors(&mut colors, SampleType::F32);
        colors.iter_mut().filter(|color| **color == NO_COLOR).for_each(|color| *color = [1.0; 3]);
        mesh.colors = Some(colors);
    }
    let details = wants_details.then(|| {
        let mut details = Details { uvs: uvs.clone(), normals: normals.clone(), ..Details::default() };
        details.latest.resize(mesh.len(), [Details::NONE; 2]);
        details
    });
    let mut elements = Elements {
        mesh,
        details,
        uvs: Shared::new(uvs),
        normals: Shared::new(normals),
        ..Elements::default()
    };
    for line in text.text.lines() {
        elements.add(line).map_err(|error| text.locate(line, error))?;
    }
    let Elements { mut mesh, uvs, normals, details, .. } = elements;
    mesh.normals = normals.finish(mesh.len());
    mesh.attributes.extend(uvs.finish(mesh.len()).map(|uvs| Attribute::new("uv", 2, uvs.into_flattened())));
    Ok((mesh, details))
}

/// A backslash at the end of a comment or a name is more likely part of a Windows path.
fn join_continued(text: &str) -> String {
    let (mut joined, mut is_continued) = (String::with_capacity(text.len()), false);
    for line in text.lines() {
        let holds_numbers =
            is_continued || matches!(words(line).next(), Some("v" | "vt" | "vn" | "f" | "l" | "p"));
        let start = line.trim_end().strip_suffix('\\').filter(|start| holds_numbers && !start.contains('#'));
        is_continued = start.is_some();
        joined.push_str(start.unwrap_or(line));
        joined.push(if is_continued { SOFT_BREAK } else { '\n' });
    }
    joined
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_once('#').map_or(line, |(statement, _)| statement).split_ascii_whitespace()
}

#[derive(Default)]
struct Lists {
    positions: TextPositions,
    /// Up to the last vertex that has one.
    colors: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
}

impl Lists {
    fn add(&mut self, line: &str) -> Result<()> {
        let mut words = words(line);
        let Some(keyword @ ("v" | "vt" | "vn")) = words.next() else { return Ok(()) };
        if keyword == "v" {
            self.positions.push(&mut words)?;
        }
        let (mut numbers, mut count) = ([0.0; 3], 0);
        for word in words {
            let number = real(word)? as f32;
            if let Some(slot) = numbers.get_mut(count) {
                *slot = number;
            }
            count += 1;
        }
        match (keyword, count) {
            // A fourth number is a weight, which only curves use.
            ("v", 0 | 1) => {}
            ("v", 3 | 4) => {
                self.colors.resize(self.positions.points.len() - 1, NO_COLOR);
                self.colors.push(numbers);
            }
            ("vt", 1..=3) => self.uvs.push([numbers[0], numbers[1]]),
            ("vn", 3) => self.normals.push(numbers),
            _ => bail!(Invalid, "{} has too few or too many numbers", quoted(line.trim())),
        }
        Ok(())
    }

    fn append(&mut self, other: Self) -> Result<()> {
        if !other.colors.is_empty() {
            self.colors.resize(self.positions.points.len(), NO_COLOR);
            self.colors.extend(other.colors);
        }
        self.positions.append(other.positions);
        self.uvs.extend(other.uvs);
        self.normals.extend(other.normals);
        if [self.positions.points.len(), self.uvs.len(), self.normals.len()]
            .iter()
            .any(|&len| len >= u32::MAX as usize)
        {
            bail!(Limit, "the file has more than the limit of {} vertices", u32::MAX - 1);
        }
        Ok(())
    }
}

/// Values that corners refer to. They pass to the vertices if all corners of each vertex agree.
#[derive(Default)]
struct Shared<const N: usize> {
    values: Vec<[f32; N]>,
    of_vertex: Vec<Option<u32>>,
    has_seam: bool,
}

impl<const N: usize> Shared<N> {
    fn new(values: Vec<[f32; N]>) -> Self {
        Self { values, ..Self::default() }
    }

    fn assign(&mut self, vertex: u32, value: u32, vertices: usize) {
        self.of_vertex.resize(vertices, None);
        let first = *self.of_vertex[vertex as usize].get_or_insert(value);
        self.has_seam |= first != value && self.values[first as usize] != self.values[value as usize];
    }

    fn finish(self, vertices: usize) -> Option<Vec<[f32; N]>> {
        // A cloud has no corners, so its values go with the vertices in order.
        let is_in_order = self.values.len() == vertices && vertices > 0;
        if self.of_vertex.is_empty() {
            return is_in_order.then_some(self.values);
        }
        let values = self.of_vertex.iter().enumerate().map(|(vertex, value)| {
            let index = value.map(|value| value as usize).or(is_in_order.then_some(vertex));
            index.map_or([0.0; N], |index| self.values[index])
        });
        (!self.has_seam).then(|| values.collect())
    }
}

#[derive(Default)]
struct Elements {
    mesh: Geometry,
    uvs: Shared<2>,
    normals: Shared<3>,
    /// How many of each of [`KINDS`] came before this line.
    seen: [usize; 3],
    corners: Vec<u32>,
    triangulator: Triangulator,
    details: Option<Details>,
}

impl Elements {
    fn add(&mut self, line: &str) -> Result<()> {
        match line.split_ascii_whitespace().next().unwrap_or("#") {
            "v" => self.seen[0] += 1,
            "vt" => self.seen[1] += 1,
            "vn" => self.seen[2] += 1,
            "f" => {
                self.read_corners(line, 3)?;
                self.triangulator.append(&self.corners, &self.mesh.positions, &mut self.mesh.faces)?;
            }
            "l" => {
                self.read_corners(line, 2)?;
                self.mesh.lines.extend(self.corners.array_windows::<2>());
            }
            "p" => self.read_corners(line, 1)?,
            "g" | "o" | "s" | "mtllib" | "usemtl" => {}
            other if other.starts_with('#') => {}
            // The format has dozens of statements about curves and rendering, and programs add their own.
            other if other.starts_with(|c: char| c.is_ascii_lowercase()) && !self.mesh.is_empty() => {}
            _ => bail!(Invalid, "{} does not belong in an OBJ file", quoted(line.trim())),
        }
        if let Some(details) = &mut self.details {
            details.add(line, &self.mesh.faces, self.mesh.lines.len());
        }
        Ok(())
    }

    fn read_corners(&mut self, line: &str, least: usize) -> Result<()> {
        let totals = [self.mesh.len(), self.uvs.values.len(), self.normals.values.len()];
        self.corners.clear();
        for word in words(line).skip(1) {
            let mut parts = word.splitn(3, ['/']);
            let [vertex, uv, normal] = array::from_fn(|_| parts.next().unwrap_or_default());
            let index = |word, kind: usize| resolve(word, self.seen[kind], totals[kind], KINDS[kind]);
            let (vertex, mut numbers) = (index(vertex, 0)?, [Details::NONE; 2]);
            // Files from which `vt` or `vn` were stripped still refer to them.
            if !uv.is_empty() && totals[1] > 0 {
                numbers[0] = index(uv, 1)?;
                self.uvs.assign(vertex, numbers[0], totals[0]);
            }
            if !normal.is_empty() && totals[2] > 0 {
                numbers[1] = index(normal, 2)?;
                self.normals.assign(vertex, numbers[1], totals[0]);
            }
            if let Some(details) = &mut self.details {
                details.latest[vertex as usize] = numbers;
            }
            self.corners.push(vertex);
        }
        if self.corners.len() < least {
            bail!(Invalid, "{} needs at least {least} vertices", quoted(line.trim()));
        }
        Ok(())
    }
}

/// A negative number counts back from the last one `seen`.
fn resolve(word: &str, seen: usize, total: usize, kind: &str) -> Result<u32> {
    let number: i64 =
        word.parse().map_err(|_| error!(Invalid, "{} is not the number of a {kind}", quoted(word)))?;
    let (index, count) = if number < 0 { (seen as i64 + number, seen) } else { (number - 1, total) };
    if !(0..total as i64).contains(&index) {
        bail!(Invalid, "there is no {kind} {number}: there are {count}, counted from 1");
    }
    Ok(index as u32)
}
