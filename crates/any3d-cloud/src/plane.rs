//! Finds a cloud's largest plane by RANSAC.

use std::array::from_fn;

use any3d_cloud_kernels::plane::{DrawPlanes, ScorePlanes, TILE};
use any3d_device::Random;
use any3d_runtime::{Error, Result};

use crate::{KERNELS, Obb, PointCloud, Selection, Spread, check};

const MAX_ITERATIONS: usize = 1 << 24;

/// The options of [`PointCloud::segment_plane`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlaneSearch {
    /// The greatest distance of an inlier from the plane.
    pub distance: f64,
    /// The number of planes to try, up to 2^24.
    pub iterations: usize,
    /// Decides which those are.
    pub seed: u64,
}

impl PlaneSearch {
    /// A search among 1000 planes, with the seed 0.
    pub const fn new(distance: f64) -> Self {
        Self { distance, iterations: 1000, seed: 0 }
    }
}

/// A plane in a cloud.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plane {
    /// `[a, b, c, d]` in `ax + by + cz + d = 0`. The normal has unit length, and its largest part is positive.
    pub equation: [f64; 4],
    /// The points within the distance of it, in order.
    pub inliers: Selection,
}

/// The space within a distance of the plane through a mean, across the least spread.
fn slab(spread: &Spread, distance: f64) -> Obb {
    Obb { center: spread.mean, rotation: spread.axes().0, extent: [f64::MAX, f64::MAX, 2.0 * distance] }
}

impl PointCloud {
    /// Finds the plane with the most inliers among planes through three random points, and fits it to them by
    /// least squares.
    ///
    /// There is none if under three points are finite, or if each draw was of points in a line.
    pub fn segment_plane(&self, search: &PlaneSearch) -> Result<Option<Plane>> {
        let Some([a, b, c, height]) = self.best_plane(search)? else { return Ok(None) };
        let normal = [a, b, c];
        let drawn = Spread {
            count: 3,
            mean: from_fn(|axis| self.origin[axis] - height * normal[axis]),
            covariance: from_fn(|p| from_fn(|q| f64::from(p == q) - normal[p] * normal[q])),
        };
        let near = self.bare().select(&self.inside_oriented(&slab(&drawn, search.distance))?)?;
        let fitted =
            slab(&near.spread()?.filter(|spread| spread.count >= 3).unwrap_or(drawn), search.distance);

        let normal = fitted.rotation.map(|row| row[2]);
        let largest = normal
            .into_iter()
            .fold(0.0_f64, |largest, part| if part.abs() > largest.abs() { part } else { largest });
        let [a, b, c] = normal.map(|part| part * largest.signum());
        let [x, y, z] = fitted.center;
        Ok(Some(Plane {
            equation: [a, b, c, -(a * x + b * y + c * z)],
            inliers: self.inside_oriented(&fitted)?,
        }))
    }

    /// The first of the drawn planes with the most inliers, in the coordinates of the offsets.
    fn best_plane(
        &self,
        &PlaneSearch { distance, iterations, seed }: &PlaneSearch,
    ) -> Result<Option<[f64; 4]>> {
        let distance = (check::positive("distance", distance)? as f32).min(f32::MAX);
        if check::at_least_one("iterations", iterations)? > MAX_ITERATIONS {
            return Err(Error::argument(
                "iterations",
                format!("is {iterations}, and the limit is {MAX_ITERATIONS}"),
            ));
        }
        let (device, points, finite) = (self.device(), self.view(), self.finite(true, true)?);
        if finite.len() < 3 {
            return Ok(None);
        }
        let (mut planes, mut counts) = (device.allocate(iterations)?, device.zeros(iterations)?);
        let kernel = DrawPlanes {
            points,
            finite: finite.indices().view(),
            random: Random::new(seed),
            planes: planes.out(),
        };
        device.map(&KERNELS, iterations, kernel)?;
        let kernel = ScorePlanes { points, planes: planes.view(), distance, counts: counts.out() };
        device.groups(&KERNELS, self.len().div_ceil(TILE), kernel)?;

        let scored = counts.download()?.into_iter().zip(planes.download()?).filter(|&(count, _)| count > 0);
        Ok(scored.min_by_key(|&(count, _)| std::cmp::Reverse(count)).map(|(_, plane)| plane.map(f64::from)))
    }
}
