//! Boxes around a cloud, and how it spreads. Only finite points count.

use std::array::from_fn;

use any3d_cloud_kernels::bounds::{BoxWords, CHUNK, FindBounds, ShrinkToCorners, TILE};
use any3d_cloud_kernels::eigen::Eigen;
use any3d_cloud_kernels::sums::SumMoments;
use any3d_device::linear::Vec3;
use any3d_runtime::{Buffer, Device, In, Result};

use crate::{KERNELS, PointCloud, Sums, Transform};

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: [f64; 3],
    /// The highest corner.
    pub max: [f64; 3],
}

impl Aabb {
    /// The middle.
    pub fn center(&self) -> [f64; 3] {
        from_fn(|axis| self.min[axis] / 2.0 + self.max[axis] / 2.0)
    }

    /// The sides.
    pub fn extent(&self) -> [f64; 3] {
        from_fn(|axis| self.max[axis] - self.min[axis])
    }
}

/// A box that is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obb {
    /// The middle.
    pub center: [f64; 3],
    /// A rotation by rows, whose columns are the box's axes.
    pub rotation: [[f64; 3]; 3],
    /// The sides along those axes.
    pub extent: [f64; 3],
}

/// The first two moments of a cloud.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spread {
    /// The number of finite points.
    pub count: usize,
    /// Their mean.
    pub mean: [f64; 3],
    /// The mean outer product of their offsets from that.
    pub covariance: [[f64; 3]; 3],
}

impl Spread {
    /// A rotation whose columns are the principal axes, from the longest, and the variance along each.
    pub fn axes(&self) -> ([[f64; 3]; 3], [f64; 3]) {
        let Eigen { values, vectors } = Eigen::of(self.covariance.map(|row| row.map(|value| value as f32)));
        // Orthonormal in float64, so that far coordinates survive a turn and its inverse.
        let cross = |a: [f64; 3], b: [f64; 3]| {
            let product: [f64; 3] =
                from_fn(|at| a[(at + 1) % 3] * b[(at + 2) % 3] - a[(at + 2) % 3] * b[(at + 1) % 3]);
            product.map(|value| value / product.iter().map(|value| value * value).sum::<f64>().sqrt())
        };
        let (long, middle) = (vectors[2].map(f64::from), vectors[1].map(f64::from));
        let short = cross(long, middle);
        let middle = cross(short, long);
        let long = cross(middle, short);
        (from_fn(|row| [long[row], middle[row], short[row]]), from_fn(|at| values[2 - at].max(0.0).into()))
    }
}

/// The [`BoxWords`] of the finite points, and their number.
pub(crate) fn queue_bounds(device: &Device, points: In<Vec3>) -> Result<Buffer<u32>> {
    let mut words = device.zeros(7)?;
    device.groups(&KERNELS, points.len().div_ceil(TILE), FindBounds { points, words: words.out() })?;
    Ok(words)
}

fn exact_bounds(points: &Buffer<[f64; 3]>) -> Result<Aabb> {
    let (device, chunks) = (points.device(), points.len().div_ceil(CHUNK));
    let mut corners = device.allocate(2 * chunks)?;
    device.map(&KERNELS, chunks, ShrinkToCorners { points: points.view(), corners: corners.out() })?;
    if chunks > 1 {
        return exact_bounds(&corners);
    }
    let corners = corners.download()?;
    Ok(Aabb { min: corners[0], max: corners[1] })
}

impl PointCloud {
    /// The box along the axes, unless no point is finite.
    pub fn bounds(&self) -> Result<Option<Aabb>> {
        Ok(self.bounds_and_count()?.map(|(bounds, _)| bounds))
    }

    /// The box along the principal axes, the longest spread first, unless no point is finite.
    pub fn oriented_bounds(&self) -> Result<Option<Obb>> {
        let Some(spread) = self.spread()? else { return Ok(None) };
        let (rotation, _) = spread.axes();
        let from_box = Transform::from_parts(rotation, spread.mean)?;
        let Some(bounds) = self.bare().transformed(&from_box.inverse()?)?.bounds()? else { return Ok(None) };
        // The points on the faces must still be inside after rounding.
        let largest = |values: &[f64]| values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let rounding = if self.precise.is_some() { 8.0 * f64::EPSILON } else { f32::EPSILON.into() };
        let margin = 2.0 * rounding * largest(&bounds.extent()) + 32.0 * f64::EPSILON * largest(&spread.mean);
        let extent = bounds.extent().map(|side| side + margin);
        Ok(Some(Obb { center: from_box.apply(bounds.center()), rotation, extent }))
    }

    /// The mean and the covariance, unless no point is finite.
    pub fn spread(&self) -> Result<Option<Spread>> {
        let (device, mut sums) = (self.device(), Sums::<10>::new(self.device(), self.len())?);
        let mut about = |pivot: [f32; 3]| {
            let groups = sums.groups();
            device.groups(
                &KERNELS,
                groups,
                SumMoments { tiles: sums.tiles(), points: self.view(), pivot: pivot.into() },
            )?;
            sums.totals()
        };
        let [count, x, y, z, ..] = about([0.0; 3])?;
        if count == 0.0 {
            return Ok(None);
        }
        // Sums about the mean lose nothing to cancellation.
        let pivot = [x, y, z].map(|sum| (sum / count) as f32);
        let [_, x, y, z, xx, xy, xz, yy, yz, zz] = about(pivot)?.map(|sum| sum / count);
        let (rest, squares) = ([x, y, z], [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]);
        Ok(Some(Spread {
            count: count as usize,
            mean: from_fn(|axis| self.origin[axis] + (pivot[axis] as f64 + rest[axis])),
            covariance: from_fn(|row| from_fn(|column| squares[row][column] - rest[row] * rest[column])),
        }))
    }

    pub(crate) fn bounds_and_count(&self) -> Result<Option<(Aabb, usize)>> {
        let words = queue_bounds(self.device(), self.view())?.download()?;
        let (low, high) = BoxWords(from_fn(|at| words[at])).corners();
        let bounds = match (&self.precise, words[6]) {
            (_, 0) => return Ok(None),
            (Some(points), _) => exact_bounds(points)?,
            (None, _) => Aabb { min: low.to_array().map(f64::from), max: high.to_array().map(f64::from) },
        };
        Ok(Some((bounds, words[6] as usize)))
    }
}
