//! Fields as media, or as surfaces at a level.

use std::array::from_fn;

use super::Style;
use super::model::Piece;
use super::outline::{self, bounds, corners};
use super::probes::{Probe, probes};
use super::surfaces::{plain, transform};
use crate::Device;
use crate::cloud::Transform;
use crate::formats::{self, CellMeshValues, FieldFile, SparseClass, Values};
use crate::render::{AmrBlock, Brick, CellValues, Field, Group, Instance, Isosurface, Samples, Tile, Volume};
use crate::runtime::{Error, Result};
use crate::view::vector::difference;
use any3d_view::transfer::Transfer;

/// A medium mostly scatters, which shades it, and glows a little, which keeps its inside from going dark.
const ALBEDO: f32 = 0.85;
const EMISSION: f32 = 0.1;
/// The camera frames what lies this far along the transfer function.
pub(super) const VISIBLE_SHARE: f64 = 0.1;

/// A field whose real values are `slope` times those that it holds, plus `intercept`.
pub(super) struct Uploaded {
    pub field: Field,
    pub to_world: Transform,
    pub slope: f64,
    pub intercept: f64,
}

fn regular(device: &Device, volume: &formats::Volume) -> Result<Uploaded> {
    let (slope, mut intercept) = (volume.slope, volume.intercept);
    let samples = match &volume.values {
        Values::U8(values) => Samples::U8(device.upload(values)?.into()),
        Values::U16(values) => Samples::U16(device.upload(values)?.into()),
        Values::I16(values) => {
            intercept += slope * f64::from(i16::MIN);
            Samples::U16(
                device.upload(&Vec::from_iter(values.iter().map(|value| value.abs_diff(i16::MIN))))?.into(),
            )
        }
        Values::F16(values) => {
            Samples::F32(device.upload(&Vec::from_iter(values.iter().map(|value| value.to_f32())))?.into())
        }
        Values::F32(values) => Samples::F32(device.upload(values)?.into()),
    };
    Ok(Uploaded {
        field: Field::regular(samples, volume.size, false)?,
        to_world: transform(volume.index_to_world)?,
        slope,
        intercept,
    })
}

pub(super) fn upload(device: &Device, file: &FieldFile) -> Result<Uploaded> {
    let (field, to_world) = match file {
        FieldFile::Regular(volume) => return regular(device, volume),
        FieldFile::Sparse(grid) => {
            let bricks = Vec::from_iter(
                grid.bricks.iter().map(|own| Brick { origin: own.origin, values: own.values }),
            );
            let tiles = Vec::from_iter(grid.tiles.iter().map(|own| Tile {
                origin: own.origin,
                side: own.side,
                value: own.value,
            }));
            (Field::sparse(device, &bricks, &tiles, grid.background)?, transform(grid.index_to_world)?)
        }
        FieldFile::Unstructured(mesh) => {
            let values = match &mesh.values {
                CellMeshValues::Vertices(values) => CellValues::Vertices(values),
                CellMeshValues::Cells(values) => CellValues::Cells(values),
            };
            (Field::unstructured(device, &mesh.vertices, mesh.cells(), values)?, Transform::IDENTITY)
        }
        FieldFile::Amr(grid) => {
            let blocks = grid.blocks.iter().map(|own| AmrBlock {
                origin: own.origin,
                cell_width: own.cell_width,
                size: own.size,
                values: &own.values,
            });
            (Field::amr(device, &Vec::from_iter(blocks))?, transform(grid.grid_to_world)?)
        }
    };
    Ok(Uploaded { field, to_world, slope: 1.0, intercept: 0.0 })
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

pub(super) fn piece(device: &Device, file: &FieldFile, style: &Style, objects: &mut u32) -> Result<Piece> {
    if let Some(ends) = style.range.filter(|[from, to]| !(to - from).is_normal()) {
        return Err(Error::argument("range", format!("must be two finite values that differ, not {ends:?}")));
    }
    let (Uploaded { field, to_world, slope, intercept }, probes) = (upload(device, file)?, probes(file));
    let (mut group, mut warnings) = (Group::new(device, Vec::new())?, Vec::new());
    let held = |value: f64| ((value - intercept) / slope) as f32;
    let is_level_set = matches!(file, FieldFile::Sparse(grid) if grid.class == SparseClass::LevelSet);
    let wants_medium = style.range.is_some() || style.density.is_some();

    let outline = if let Some(level) = style.level.or((is_level_set && !wants_medium).then_some(0.0)) {
        if let Some([low, high]) =
            field.value_range()?.filter(|&[low, high]| !(low..=high).contains(&held(level)))
        {
            let [first, last] = [low, high].map(|value| (slope * f64::from(value) + intercept) as f32);
            warnings
                .push(format!("the level {level} is not among the values, which run from {first} to {last}"));
        }
        let mut surface = Isosurface::new(field, held(level), plain(style));
        surface.id = *objects;
        group.isosurfaces.push(surface);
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
        let mut medium = Volume::new(field, range, colors, extinctions);
        (medium.albedo, medium.emission, medium.id) = (ALBEDO, EMISSION, *objects);
        group.volumes.push(medium);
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
