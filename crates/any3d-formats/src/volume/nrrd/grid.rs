//! The size and placement of a NRRD's three spatial axes.

use std::array;

use super::header::{Field, Header};
use crate::Result;
use crate::error::bail;
use crate::volume::affine::{self, Affine};
use crate::volume::shape;

pub(super) fn read(header: &Header) -> Result<([usize; 3], Affine)> {
    let dimension = header.require("dimension")?;
    let rank @ 1..=16 = dimension.parse::<usize>("a number of axes")? else {
        return Err(dimension.is_not("from 1 to 16"));
    };
    let sizes_field = header.require("sizes")?;
    let sizes: Vec<usize> = sizes_field.list(rank, "whole numbers")?;
    if sizes.contains(&0) {
        return Err(sizes_field.is_not("positive throughout"));
    }
    let directions = header.get("space directions").map(|field| vectors(field, rank)).transpose()?;
    let kinds = header.per_axis::<String>("kinds", rank, "kinds")?;

    let is_spatial = |&axis: &usize| match (&directions, &kinds) {
        (Some(directions), _) => directions[axis].is_some(),
        (None, Some(kinds)) => {
            matches!(&*kinds[axis].to_lowercase(), "domain" | "space" | "time" | "none" | "???")
        }
        (None, None) => true,
    };
    let (spatial, others): (Vec<_>, Vec<_>) = (0..rank).partition(is_spatial);
    let Some(axes) =
        shape::three_axes(&sizes, spatial).filter(|_| others.iter().all(|&axis| sizes[axis] == 1))
    else {
        bail!(
            Unsupported,
            "{} is {}; a volume has three spatial axes, and any others have length 1",
            sizes_field.place(),
            shape::display(&sizes)
        );
    };

    let mut map = match directions {
        Some(directions) => {
            let rows = array::from_fn(|row| axes.map(|axis| directions[axis].map_or(0.0, |step| step[row])));
            let map = affine::compose(rows, [1.0; 3], [0.0; 3]);
            affine::checked(map, &header.require("space directions")?.place())?
        }
        None => {
            affine::checked(axis_aligned(header, &sizes, axes)?, "`spacings`, `axis mins` and `axis maxs`")?
        }
    };
    if let Some(field) = header.get("space origin") {
        // An unknown origin is written as `none` or as NaNs.
        if let Some(origin) = vectors(field, 1)?[0] {
            map.iter_mut().zip(origin).for_each(|(row, coordinate)| row[3] = coordinate);
            map = affine::checked(map, &field.place())?;
        }
    }
    Ok((axes.map(|axis| sizes[axis]), map))
}

/// The placement of a file with no space directions. NaN means unknown in these fields.
fn axis_aligned(header: &Header, sizes: &[usize], axes: [usize; 3]) -> Result<Affine> {
    let rank = sizes.len();
    let numbers =
        |name| header.per_axis(name, rank, "numbers").map(|list| list.unwrap_or(vec![f64::NAN; rank]));
    let (spacings, mins, maxs) = (numbers("spacings")?, numbers("axis mins")?, numbers("axis maxs")?);
    let centers = header.per_axis::<String>("centers", rank, "centerings")?;
    let known = |value: f64| Some(value).filter(|value| !value.is_nan());

    let mut map = affine::IDENTITY;
    for (row, axis) in axes.into_iter().enumerate() {
        // Cell-centred samples, the default, lie half a step inside the axis's ends.
        let on_nodes = centers.as_ref().is_some_and(|centers| centers[axis].eq_ignore_ascii_case("node"));
        let (steps, inset) = if on_nodes { (sizes[axis] - 1, 0.0) } else { (sizes[axis], 0.5) };
        let spacing =
            known(spacings[axis]).or(known((maxs[axis] - mins[axis]) / steps as f64)).unwrap_or(1.0);
        map[row][row] = spacing;
        map[row][3] = known(mins[axis]).map_or(0.0, |min| min + inset * spacing);
    }
    Ok(map)
}

/// A field of `len` items, each `(x,y,z)` or `none`.
fn vectors(field: &Field, len: usize) -> Result<Vec<Option<[f64; 3]>>> {
    let parse = || {
        let mut list = Vec::new();
        let mut rest = field.value.as_str();
        while !rest.is_empty() {
            let (vector, after) = match rest.strip_prefix("none") {
                Some(after) => (None, after),
                None => {
                    let (inside, after) = rest.strip_prefix('(')?.split_once(')')?;
                    let numbers: Option<Vec<f64>> =
                        inside.split(',').map(|n| n.trim().parse().ok()).collect();
                    (Some(<[f64; 3]>::try_from(numbers?).ok()?), after)
                }
            };
            list.push(vector.filter(|vector| !vector.iter().all(|component| component.is_nan())));
            rest = after.trim_start();
        }
        (list.len() == len).then_some(list)
    };
    parse().ok_or_else(|| field.is_not(&format!("{len} of `(x,y,z)` or `none`")))
}
