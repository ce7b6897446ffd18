//! The terms of the loss that are functions of images, on the reference's tape.

use std::array::from_fn;

use any3d::train::View;

use super::setup::{GRID, GRID_POINTS, Shot};
use crate::splat::reference::linear::{Vector, constants, cross, dot, minus, scaled, unit};
use crate::splat::reference::tape::Real;

pub fn mean(terms: impl Iterator<Item = Real>) -> Real {
    let terms: Vec<_> = terms.collect();
    terms.iter().copied().sum::<Real>() / terms.len() as f64
}

/// A rendering beside its photo on a background. Masked pixels are equal in both, and constant.
pub struct Pair {
    size: [usize; 2],
    pub colors: Vec<Vector>,
    pub targets: Vec<[f64; 3]>,
}

impl Pair {
    pub fn new(shot: &Shot, background: [f32; 3], mut colors: Vec<Vector>) -> Self {
        let over = |pixel: &[u8; 4]| {
            let [.., alpha] = pixel.map(|byte| f64::from(byte) / 255.0);
            from_fn(|at| alpha * f64::from(pixel[at]) / 255.0 + (1.0 - alpha) * f64::from(background[at]))
        };
        let mut targets: Vec<_> = shot.pixels.iter().map(over).collect();
        for (pixel, _) in shot.mask.iter().flatten().enumerate().filter(|(_, counts)| !**counts) {
            targets[pixel] = colors[pixel].map(|channel| channel.value);
            colors[pixel] = constants(targets[pixel]);
        }
        Self { size: shot.view.size.map(|side| side as usize), colors, targets }
    }

    /// The pixels whose window fits, or all if there are none such.
    pub fn windowed(&self) -> impl Iterator<Item = usize> {
        let [width, height] = self.size;
        let fits = move |at: usize, side: usize| width.min(height) < 11 || (5..side - 5).contains(&at);
        (0..width * height).filter(move |pixel| fits(pixel % width, width) && fits(pixel / width, height))
    }

    /// The mean over the channels, with zeros beyond the border.
    pub fn similarity(&self, pixel: usize) -> Real {
        let width = self.size[0];
        let bell = |distance: usize| (-((distance * distance) as f64) / 4.5).exp();
        let norm = (0..11_usize).map(|at| bell(at.abs_diff(5))).sum::<f64>();
        let weighted = |near: usize| {
            let [across, down] =
                [(near % width).abs_diff(pixel % width), (near / width).abs_diff(pixel / width)];
            (across.max(down) <= 5).then(|| (near, bell(across) * bell(down) / (norm * norm)))
        };
        let window: Vec<_> = (0..self.colors.len()).filter_map(weighted).collect();
        mean((0..3).map(|channel| {
            let blur = |term: fn(Real, Real) -> Real| {
                let at = |near: usize| term(self.colors[near][channel], self.targets[near][channel].into());
                window.iter().map(|&(near, weight)| at(near) * weight).sum::<Real>()
            };
            let (x, y) = (blur(|x, _| x), blur(|_, y| y));
            let (covariance, variances) =
                (blur(|x, y| x * y) - x * y, blur(|x, y| x * x + y * y) - x * x - y * y);
            (x * y * 2.0 + 1e-4) / (x * x + y * y + 1e-4) * (covariance * 2.0 + 9e-4) / (variances + 9e-4)
        }))
    }

    pub fn loss(&self) -> Real {
        let errors = self.colors.iter().zip(&self.targets).flat_map(|(&a, &b)| minus(a, constants(b)));
        let similarity = mean(self.windowed().map(|pixel| self.similarity(pixel)));
        mean(errors.map(|error| error.max(-error))) * 0.8 - (similarity - 1.0) * 0.2
    }
}

/// A pixel's colour through a bilateral grid.
pub fn graded(grid: &[Real], [width, height]: [u32; 2], pixel: usize, color: Vector) -> Vector {
    let share = |at: usize, side: u32| Real::from(at as f64 / f64::from(side - 1));
    let grey = dot(color, constants([0.299, 0.587, 0.114])).max(0.0).min(1.0);
    let shares = [grey, share(pixel / width as usize, height), share(pixel % width as usize, width)];
    let corner = |corner: usize| {
        (0..3).fold((0, Real::from(1.0)), |(point, weight), axis| {
            let at = shares[axis] * (GRID[axis] - 1) as f64;
            let index = (at.value as usize).min(GRID[axis] - 2) + (corner >> axis & 1);
            let nearness = if corner >> axis & 1 == 1 { at - index as f64 } else { -at + index as f64 };
            (point * GRID[axis] + index, weight * (nearness + 1.0))
        })
    };
    let corners: [_; 8] = from_fn(corner);
    let element =
        |nth: usize| corners.iter().map(|&(point, weight)| grid[nth * GRID_POINTS + point] * weight).sum();
    from_fn(|row| {
        dot(from_fn(|column| element(4 * row + column)), [color[0], color[1], color[2], 1.0.into()])
    })
}

pub fn total_variation(grids: &[Real]) -> Real {
    let along = |(side, stride): (usize, usize)| {
        let pairs = (0..grids.len()).filter(|at| at / stride % side > 0);
        mean(pairs.map(|at| (grids[at] - grids[at - stride]).squared()))
    };
    [(GRID[2], 1), (GRID[1], GRID[2]), (GRID[0], GRID[1] * GRID[2])].map(along).into_iter().sum()
}

/// The mean of one less the agreement of the normals, which are in the world, with those of the depths.
pub fn normal_error(view: &View, depths: &[Real], alphas: &[f64], normals: &[Vector]) -> Real {
    let [width, height] = view.size.map(|side| side as usize);
    let point = |pixel: usize| {
        let slope = |at: usize, axis: usize| (at as f32 + 0.5 - view.centre[axis]) / view.focal[axis];
        scaled(constants([slope(pixel % width, 0), slope(pixel / width, 1), 1.0]), depths[pixel])
    };
    let agreement = |pixel: usize| {
        if !(1..width - 1).contains(&(pixel % width)) || !(1..height - 1).contains(&(pixel / width)) {
            return Real::default();
        }
        let step = |stride: usize| minus(point(pixel + stride), point(pixel - stride));
        let area = cross(step(width), step(1));
        let normal = view.pose.map(|[x, y, z, _]| dot(constants([x, y, z]), normals[pixel]));
        if dot(area, area).value > 0.0 { dot(unit(area), normal) * alphas[pixel] } else { Real::default() }
    };
    -mean((0..width * height).map(agreement)) + 1.0
}
