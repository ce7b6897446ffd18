//! STL, in which each triangle has three vertices of its own.

use std::io::{self, BufRead, Read, Write};

use super::digits::TextPositions;
use super::table::Column;
use super::{Geometry, Positions};
use crate::Result;
use crate::error::{bail, error, quoted};
use crate::io::{Input, Signature, Text, is_utf16, try_with_capacity, write_records};
use crate::mesh::face_normal;
use crate::sample::first;

const HEADER_BYTES: usize = 84;
const TRIANGLE_BYTES: usize = 50;
const MAX_TRIANGLES: usize = u32::MAX as usize / 3;

pub(super) fn read(mut input: Input) -> Result<Geometry> {
    let len = input.len() as usize;
    let head = input.fill_buf()?;
    let count = head.get(80..HEADER_BYTES).map(|count| u32::from_le_bytes(first(count)) as usize);
    // Many binary files also start with "solid". Their size tells, and so do the zeros in their count.
    let is_whole = count.is_some_and(|count| len == HEADER_BYTES + count * TRIANGLE_BYTES);
    let positions = match count {
        _ if head.is_empty() => bail!(Truncated, "the file is empty"),
        Some(count) if is_whole => read_binary(input, count)?,
        _ if is_utf16(head) || !head.contains(&0) || Signature::of(head).is_some() => read_text(input)?,
        // A writer that cannot seek leaves the count at zero.
        Some(0) if (len - HEADER_BYTES).is_multiple_of(TRIANGLE_BYTES) => {
            read_binary(input, (len - HEADER_BYTES) / TRIANGLE_BYTES)?
        }
        count => read_binary(input, count.unwrap_or(0))?,
    };
    check_count(positions.len() / 3)?;
    let faces = (0..positions.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    Ok(Geometry { faces, ..Geometry::new(positions) })
}

fn check_count(triangles: usize) -> Result<()> {
    if triangles > MAX_TRIANGLES {
        bail!(Limit, "{triangles} triangles are past the limit of {MAX_TRIANGLES}");
    }
    Ok(())
}

fn read_binary(mut input: Input, count: usize) -> Result<Positions> {
    const TRIANGLES_PER_BLOCK: usize = 1 << 12;
    input.skip(HEADER_BYTES as u64)?;
    input.require((count * TRIANGLE_BYTES) as u64)?;
    check_count(count)?;
    let (mut points, mut block) = (try_with_capacity::<[f32; 3]>(3 * count)?, Vec::new());
    for done in (0..count).step_by(TRIANGLES_PER_BLOCK) {
        block.resize(TRIANGLES_PER_BLOCK.min(count - done), [0; TRIANGLE_BYTES]);
        input.read_exact(block.as_flattened_mut())?;
        for triangle in &block {
            let float = |at: usize| f32::from_le_bytes(first(&triangle[at..]));
            points.extend([12, 24, 36].map(|at| [float(at), float(at + 4), float(at + 8)]));
        }
    }
    Ok(points.into())
}

/// Goes by words, since some writers put a whole facet on one line.
fn read_text(mut input: Input) -> Result<Positions> {
    let text = Text::of_file(&mut input)?;
    let (mut positions, mut facet_start, mut is_closed) = (TextPositions::default(), 0, false);
    for line in text.text.lines() {
        let mut words = line.split_ascii_whitespace();
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if is("vertex") {
                positions.push(&mut words).map_err(|error| text.locate(line, error))?;
            } else if is("endloop") {
                let corners =
                    positions.points.len() - std::mem::replace(&mut facet_start, positions.points.len());
                if corners != 3 {
                    return Err(text.locate(line, error!(Invalid, "a facet has {corners} vertices, not 3")));
                }
            } else if is("normal") {
                words.nth(2);
            } else if is("solid") || is("endsolid") || is("color") {
                // The rest of the line is a name, unless it is the whole file.
                is_closed = is("endsolid");
                let mut ahead = words.clone().zip(words.clone().skip(1));
                let name = ahead.position(|pair| pair == ("facet", "normal")).unwrap_or(usize::MAX);
                words.by_ref().take(name).for_each(drop);
            } else if is("facet") {
                is_closed = false;
            } else if !["outer", "loop", "endfacet"].into_iter().any(is) {
                return Err(
                    text.locate(line, error!(Invalid, "{} does not belong in an STL file", quoted(word)))
                );
            }
        }
    }
    if !is_closed || facet_start != positions.points.len() {
        bail!(Truncated, "the file is truncated: it does not end in `endloop`, `endfacet` and `endsolid`");
    }
    Ok(positions.finish())
}

pub(super) fn write_text(out: &mut dyn Write, mesh: &Geometry) -> io::Result<()> {
    let positions = Column::positions(&mesh.positions);
    writeln!(out, "solid any3d")?;
    write_records(out, mesh.faces.len(), |face, bytes| {
        let corners = mesh.faces[face].map(|index| index as usize);
        bytes.extend_from_slice(b"facet normal");
        for part in face_normal(corners.map(|corner| mesh.positions.at(corner))) {
            bytes.push(b' ');
            bytes.extend_from_slice(zmij::Buffer::new().format(part).as_bytes());
        }
        bytes.extend_from_slice(b"\n outer loop");
        for corner in corners {
            bytes.extend_from_slice(b"\n  vertex ");
            positions.append_text(corner, b' ', bytes);
            bytes.pop();
        }
        bytes.extend_from_slice(b"\n endloop\nendfacet\n");
    })?;
    writeln!(out, "endsolid any3d")
}
