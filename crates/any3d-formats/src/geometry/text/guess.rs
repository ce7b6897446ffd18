//! Names the columns of a file that has no header.

use super::rows::Rows;
use crate::error::bail;
use crate::{GeometryFormat, Result};

const NORMAL: [&str; 3] = ["nx", "ny", "nz"];
const COLOR: [&str; 3] = ["red", "green", "blue"];

/// `extra` lists the columns of numbers beside the position. Those that could be two things get no name.
pub(super) fn name_columns(
    rows: &Rows,
    extra: &[usize],
    format: GeometryFormat,
    names: &mut [String],
) -> Result<()> {
    let known = match (format, extra.len()) {
        (_, 0) => Vec::new(),
        (GeometryFormat::Xyzn, 3..) => NORMAL.into(),
        (GeometryFormat::Xyzrgb, 3..) | (GeometryFormat::Pts, 3) => COLOR.into(),
        (GeometryFormat::Xyzn | GeometryFormat::Xyzrgb, count) => {
            bail!(Invalid, ".{format} has 6 columns of numbers, but this has {}", count + 3)
        }
        (GeometryFormat::Pts, 4 | 7) => [&["intensity"][..], &COLOR, &NORMAL].concat(),
        _ => by_values(rows, extra),
    };
    extra.iter().zip(known).for_each(|(&column, name)| names[column] = name.to_owned());
    Ok(())
}

fn by_values(rows: &Rows, extra: &[usize]) -> Vec<&'static str> {
    let is_unit = |vector: [f64; 3]| (vector.iter().map(|part| part * part).sum::<f64>() - 1.0).abs() < 0.03;
    let is_none = |vector: [f64; 3]| vector == [0.0; 3] || vector[0].is_nan();
    let is_bytes = |color: [f64; 3]| color.iter().all(|&level| f64::from(level as u8) == level);
    let is_fractions = |color: [f64; 3]| color.iter().all(|level| (0.0..=1.0).contains(level));
    let triples = |first: usize| rows.iter().map(move |row| [0, 1, 2].map(|part| row[extra[first + part]]));

    let mut names = vec![""; extra.len()];
    let mut name_the_only = |parts: [&'static str; 3], fits: &dyn Fn(usize) -> bool| {
        let is_free = |&first: &usize| names[first..first + 3] == [""; 3];
        if let [first] = (0..extra.len().saturating_sub(2))
            .filter(is_free)
            .filter(|&first| fits(first))
            .collect::<Vec<_>>()[..]
        {
            names[first..first + 3].copy_from_slice(&parts);
        }
    };
    name_the_only(NORMAL, &|first| {
        triples(first).all(|vector| is_unit(vector) || is_none(vector)) && triples(first).any(is_unit)
    });
    name_the_only(COLOR, &|first| triples(first).all(is_bytes) || triples(first).all(is_fractions));
    if let ["", rest @ ..] = &names[..]
        && !rest.contains(&"")
    {
        names[0] = "intensity";
    }
    names
}
