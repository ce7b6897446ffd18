//! Fields as media, or as surfaces at a level.

use std::array::from_fn;
use std::ops::Range;

use super::Style;
use super::model::Piece;
use super::outline::{self, bounds};
use super::probes::{Probe, probes};
use super::share::Share;
use super::surfaces::{plain, transform};
use crate::Device;
use crate::cloud::Transform;
use crate::formats::{self, CellMeshValues, FieldFile, SparseClass, Values};
use crate::render::{AmrBlock, Brick, CellValues, Field, Group, Instance, Isosurface, Samples, Tile, Volume};
use crate::runtime::{Error, Result};
use crate::view::vector::{corners, difference};
use any3d_view::transfer::Transfer;

/// A medium mostly scatters, which shades it, and glows a little, which keeps its inside from going dark.
const ALBEDO: f32 = 0.85;
const EMISSION: f32 = 0.1;
/// The camera frames what lies this far along the transfer function.
pub(super) const VISIBLE_SHARE: f64 = 0.1;

/// What this rank holds of a field, whose real values are `slope` times those that it holds, plus `intercept`.
pub(super) struct Uploaded {
    pub field: Option<Field>,
    pub to_world: Transform,
    pub slope: f64,
    pub intercept: f64,
}

fn samples(device: &Device, values: &Values, range: Range<usize>) -> Result<Samples> {
    Ok(match values {
        Values::U8(values) => Samples::U8(device.upload(&values[range])?.into()),
        Values::U16(values) => Samples::U16(device.upload(&values[range])?.into()),
        Values::I16(values) => {
            let lifted = Vec::from_iter(values[range].iter().map(|value| value.abs_diff(i16::MIN)));
            Samples::U16(device.upload(&lifted)?.into())
        }
        Values::F16(values) => Samples::F32(
            device.upload(&Vec::from_iter(values[range].iter().map(|value| value.to_f32())))?.into(),
        ),
        Values::F32(values) => Samples::F32(device.upload(&values[range])?.into()),
    })
}

/// This rank's layers of cells, if it gets any.
fn slab(device: &Device, volume: &formats::Volume, share: &Share) -> Result<Option<Field>> {
    let ([width, height, depth], len) = (volume.size, volume.values.len());
    if depth < 2 || width.saturating_mul(height).saturating_mul(depth) != len {
        // That refuses it.
        return Field::regular(samples(device, &volume.values, 0..len)?, volume.size, false).map(Some);
    }
    let cells = share.of(depth - 1);
    if cells.is_empty() {
        return Ok(None);
    }
    let margins = [cells.start > 0, cells.end < depth - 1];
    let layers = cells.start - usize::from(margins[0])..cells.end + 1 + usize::from(margins[1]);
    let samples =
        samples(device, &volume.values, layers.start * width * height..layers.end * width * height)?;
    let field = Field::slab(samples, [width, height, layers.len()], false, margins)?;
    Ok(Some(field.transformed(&Transform::shift([0.0, 0.0, layers.start as f64]))))
}

/// Only a regular grid is cut. Any other is dealt whole, by its number.
pub(super) fn upload(device: &Device, file: &FieldFile, share: &Share, number: u32) -> Result<Uploaded> {
    let is_held = share.takes(number);
    let (field, to_world) = match file {
        FieldFile::Regular(volume) => {
            let least = if matches!(volume.values, Values::I16(_)) { f64::from(i16::MIN) } else { 0.0 };
            let (slope, intercept) = (volume.slope, volume.intercept + volume.slope * least);
            let (field, to_world) = (slab(device, volume, share)?, transform(volume.index_to_world)?);
            return Ok(Uploaded { field, to_world, slope, intercept });
        }
        FieldFile::Sparse(grid) => {
            let bricks = grid.bricks.iter().map(|own| Brick { origin: own.origin, values: own.values });
            let tiles =
                grid.tiles.iter().map(|own| Tile { origin: own.origin, side: own.side, value: own.value });
            let field =
                || Field::sparse(device, &Vec::from_iter(bricks), &Vec::from_iter(tiles), grid.background);
            (is_held.then(field), transform(grid.index_to_world)?)
        }
        FieldFile::Unstructured(mesh) => {
            let values = match &mesh.values {
                CellMeshValues::Vertices(values) => CellValues::Vertices(values),
                CellMeshValues::Cells(values) => CellValues::Cells(values),
            };
            (
                is_held.then(|| Field::unstructured(device, &mesh.vertices, mesh.cells(), values)),
                Transform::IDENTITY,
            )
        }
        FieldFile::Amr(grid) => {
            let blocks = grid.blocks.iter().map(|own| AmrBlock {
                origin: own.origin,
                cell_width: own.cell_width,
                size: own.size,
                values: &own.values,
            });
            (is_held.then(|| Field::amr(device, &Vec::from_iter(blocks))), transform(grid.grid_to_world)?)
        }
    };
    Ok(Uploaded { field: field.transpose()?, to_world, slope: 1.0, intercept: 0.0 })
}

/// The least and the greatest value on any rank.
fn value_range(field: Option<&Field>, share: &Share) -> Result<Option<[f32; 2]>> {
    let own = share.agree(field.map_or(Ok(None), Field::value_range))?;
    Ok(share.gather(own.as_slice())?.into_iter().flatten().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]))
}

/// That of the probes that show, with a margin for those between them. If none does, that of all.
pub(super) fn outline_of(
    probes: &[Probe],
    to_world: &Transform,
    shows: impl Fn(f64) -> bool,
) -> Vec<[f64; 3]> {
    let shows_all = !probes.iter().any(|probe| shows(probe.value));
    let places = probes.iter().filter(|probe| shows_all || shows(probe.value)).map(|probe| probe.place);
    let points = outline::of_vertices(&Vec::from_iter(places));
    let [low, high] = bounds(&Vec::from_iter(probes.iter().map(|probe| probe.place.map(f64::from))));
    let (sides, spacings) = (difference(high, low), (probes.len() as f64).cbrt());
    let around = |point: [f64; 3]| {
        corners([-0.5, 0.5].map(|way| from_fn(|axis| point[axis] + way * sides[axis] / spacings)))
    };
    points.into_iter().flat_map(around).map(|point| to_world.apply(point)).collect()
}

pub(super) fn piece(
    device: &Device,
    file: &FieldFile,
    style: &Style,
    share: &Share,
    objects: &mut u32,
) -> Result<Piece> {
    if let Some(ends) = style.range.filter(|[from, to]| !(to - from).is_normal()) {
        return Err(Error::argument("range", format!("must be two finite values that differ, not {ends:?}")));
    }
    let Uploaded { field, to_world, slope, intercept } =
        share.agree(upload(device, file, share, *objects))?;
    let (mut group, mut warnings, probes) =
        (share.agree(Group::new(device, Vec::new()))?, Vec::new(), probes(file));
    let held = |value: f64| ((value - intercept) / slope) as f32;
    let is_level_set = matches!(file, FieldFile::Sparse(grid) if grid.class == SparseClass::LevelSet);
    let wants_medium = style.range.is_some() || style.density.is_some();

    let outline = if let Some(level) = style.level.or((is_level_set && !wants_medium).then_some(0.0)) {
        if let Some([low, high]) =
            value_range(field.as_ref(), share)?.filter(|&[low, high]| !(low..=high).contains(&held(level)))
        {
            let [first, last] = [low, high].map(|value| (slope * f64::from(value) + intercept) as f32);
            warnings
                .push(format!("the level {level} is not among the values, which run from {first} to {last}"));
        }
        group.isosurfaces.extend(field.map(|field| Isosurface::new(field, held(level), plain(style))));
        group.isosurfaces.iter_mut().for_each(|surface| surface.id = *objects);
        // The surface bounds both sides of the level, and the smaller fits it better.
        let sides = [true, false]
            .map(|is_above| outline_of(&probes, &to_world, |value| (value >= level) == is_above));
        let size = |points: &Vec<_>| difference(bounds(points)[1], bounds(points)[0]).iter().sum::<f64>();
        sides.into_iter().min_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or_default()
    } else {
        let mut values = Vec::from_iter(probes.iter().map(|probe| probe.value));
        values.sort_unstable_by(f64::total_cmp);
        let transfer = Transfer::fit(&values, style.range);
        let outline = outline_of(&probes, &to_world, |value| transfer.share(value) > VISIBLE_SHARE);
        let [low, high] = bounds(&outline);
        let side =
            Some(difference(high, low).iter().sum::<f64>() / 3.0).filter(|&side| side > 0.0).unwrap_or(1.0);
        let (mut colors, depths) = transfer.tables(&values, style.color);
        let mut extinctions =
            Vec::from_iter(depths.iter().map(|depth| (depth / side) as f32 * style.density.unwrap_or(1.0)));
        let mut range = transfer.ends.map(held);
        if range[0] > range[1] {
            range.reverse();
            colors.reverse();
            extinctions.reverse();
        }
        group.volumes.extend(field.map(|field| Volume::new(field, range, colors, extinctions)));
        group
            .volumes
            .iter_mut()
            .for_each(|own| (own.albedo, own.emission, own.id) = (ALBEDO, EMISSION, *objects));
        outline
    };
    *objects += 1;
    Ok(Piece {
        instances: vec![Instance::new(group, to_world)],
        outline,
        up: Some([0.0, 0.0, 1.0]),
        warnings,
        ..Piece::default()
    })
}
