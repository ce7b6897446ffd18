//! Sparse fields, as OpenVDB and NanoVDB keep them.

use std::array::from_fn;

use any3d_cloud::Transform;
use any3d_device::linear::Vec3;
use any3d_ray_kernels::aabb::Aabb;
use any3d_render_kernels::field::sparse::{self, BRICK, REGION, index_in};
use any3d_runtime::{Buffer, Device, Error, Result};

use super::ranges::Ranges;
use super::{Field, Kind};

/// The most regions of 128³ in the box around a field, which is a cube of 65,536 samples a side.
const MAX_REGIONS: usize = 1 << 27;

/// 8³ samples, with x running fastest.
#[derive(Clone, Debug)]
pub struct Brick {
    /// The index of the first, in multiples of 8.
    pub origin: [i32; 3],
    /// The samples.
    pub values: [f32; 512],
}

/// A cube of equal samples.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    /// The index of the first, in multiples of the side.
    pub origin: [i32; 3],
    /// 8, 128 or 4096.
    pub side: u32,
    /// The sample.
    pub value: f32,
}

#[derive(Debug)]
pub(crate) struct Sparse {
    size: [u32; 3],
    entries: Buffer<u32>,
    values: Buffer<f32>,
}

impl Sparse {
    pub fn view(&self) -> sparse::Sparse<'_> {
        sparse::Sparse { size: self.size, entries: self.entries.view(), values: self.values.view() }
    }
}

/// Writes the entry of a cube, and first gives its region a table if it is smaller than that.
fn place(entries: &mut Vec<u32>, size: [u32; 3], origin: [u32; 3], side: u32, entry: u32) {
    let region = |[x, y, z]: [u32; 3]| ((z * size[1] + y) * size[0] + x) as usize;
    let (first, span) = (origin.map(|index| index / REGION), side / REGION);
    for at in 0..span.pow(3) {
        entries[region([first[0] + at % span, first[1] + at / span % span, first[2] + at / span / span])] =
            entry;
    }
    if side == BRICK {
        let (before, len) = (entries[region(first)], entries.len());
        if before & 1 == 1 {
            entries[region(first)] = 2 * len as u32;
            entries.resize(len + (REGION / BRICK).pow(3) as usize, before);
        }
        let at = entries[region(first)] / 2 + index_in(origin, BRICK, REGION / BRICK);
        entries[at as usize] = entry;
    }
}

impl Field {
    /// A field whose samples lie at their indices, and which ends one sample past its bricks and tiles.
    ///
    /// Those lie on a background, and smaller ones on larger.
    pub fn sparse(device: &Device, bricks: &[Brick], tiles: &[Tile], background: f32) -> Result<Self> {
        let mut cubes: Vec<_> =
            tiles.iter().map(|tile| (tile.origin, tile.side, std::slice::from_ref(&tile.value))).collect();
        cubes.sort_by_key(|&(_, side, _)| std::cmp::Reverse(side));
        cubes.extend(bricks.iter().map(|brick| (brick.origin, BRICK, &brick.values[..])));
        let is_aligned = |origin: [i32; 3], side: u32| origin.iter().all(|&index| index % side as i32 == 0);
        if let Some((origin, side, _)) =
            cubes.iter().find(|cube| ![BRICK, REGION, 4096].contains(&cube.1) || !is_aligned(cube.0, cube.1))
        {
            let problem = format!(
                "has a cube of {side} at {origin:?}, but a side is 8, 128 or 4096 and divides its origin"
            );
            return Err(Error::argument("field", problem));
        }
        let start: [i64; 3] = from_fn(|axis| {
            cubes.iter().map(|cube| i64::from(cube.0[axis]) & -i64::from(REGION)).min().unwrap_or(0)
        });
        let end = |axis: usize| {
            cubes.iter().map(|cube| i64::from(cube.0[axis]) + i64::from(cube.1)).max().unwrap_or(0)
        };
        let size: [u32; 3] =
            from_fn(|axis| ((end(axis) - start[axis]) as u64).div_ceil(REGION.into()) as u32);
        let regions =
            crate::check::product(&size.map(|len| len as usize)).filter(|&regions| regions <= MAX_REGIONS);
        let too_large = || Error::argument("field", "spans more than 65,536³ samples, or has more than 2^30");
        let mut entries = vec![1; regions.ok_or_else(too_large)?];

        let within = |origin: [i32; 3]| from_fn(|axis| (i64::from(origin[axis]) - start[axis]) as u32);
        let reach = |origin: [i32; 3], side: u32| {
            let low = Vec3::from(within(origin).map(|index: u32| index as f32));
            Aabb::new(low - [1.0; 3].into(), low + [side as f32; 3].into())
        };
        let bounds = cubes.iter().fold(Aabb::empty(), |bounds, cube| bounds.union(reach(cube.0, cube.1)));
        let (mut ranges, mut values) = (Ranges::new(bounds, 64 * cubes.len()), vec![background]);
        ranges.add(bounds, [background], 1.0);
        for (origin, side, own) in cubes {
            if entries.len().max(values.len()) > 1 << 30 {
                return Err(too_large());
            }
            place(
                &mut entries,
                size,
                within(origin),
                side,
                2 * values.len() as u32 + (own.len() == 1) as u32,
            );
            values.extend(own);
            ranges.add(reach(origin, side), own.iter().copied(), 1.0);
        }
        let sparse = Sparse { size, entries: device.upload(&entries)?, values: device.upload(&values)? };
        ranges.into_field(device, Kind::Sparse(sparse), Transform::shift(start.map(|index| index as f64)))
    }
}
