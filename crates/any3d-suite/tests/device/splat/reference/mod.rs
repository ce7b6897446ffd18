//! Splatting in float64 with gsplat 1.5.3's conventions, which shares no code with the kernels.
//!
//! Only the forward pass is written out, and a tape gives the gradients.

mod blend;
mod camera;
mod harmonics;
pub mod linear;
mod project;
pub mod tape;

use std::ops::Range;

use blend::Row;
use camera::Camera;
use harmonics::harmonic_sums;
use project::Splat;
use tape::Real;

use super::case::Case;
use super::outcome::{IMAGES, Outcome};

pub fn variables(values: &[impl Copy + Into<f64>]) -> Vec<Real> {
    values.iter().map(|&value| Real::variable(value)).collect()
}

pub fn gradients(values: impl IntoIterator<Item = Real>) -> Vec<f64> {
    values.into_iter().map(Real::gradient).collect()
}

/// A case's inputs as variables, and what each image sees of them.
struct World<'a> {
    case: &'a Case,
    splats: Vec<Splat>,
    colors: Vec<Real>,
    cameras: Vec<Camera>,
    /// Each image's, nearest first.
    rows: Vec<Vec<Row>>,
}

impl<'a> World<'a> {
    fn new(case: &'a Case) -> Self {
        tape::rewind(0);
        let splats = (0..case.means.len()).map(|index| Splat::new(case, index)).collect();
        let cameras = (0..case.poses.len()).map(|image| Camera::new(case, image)).collect();
        let world = Self { case, splats, colors: variables(&case.colors), cameras, rows: Vec::new() };
        Self { rows: (0..case.poses.len()).map(|image| world.project(image)).collect(), ..world }
    }

    fn project(&self, image: usize) -> Vec<Row> {
        let (case, camera) = (self.case, &self.cameras[image]);
        let (eye, floats) = (camera.eye(), case.color_floats());
        let row = |index: usize| {
            let source = case.source(image, index);
            let (splat, owner) = (
                &self.splats[source],
                if case.is_per_image { image * case.splats() + index } else { source },
            );
            let footprint = project::project(&case.renderer.projector, camera, splat)?;
            let values = &self.colors[owner * floats..][..floats];
            let color = case.degree.map_or(values.to_vec(), |degree| {
                harmonic_sums(degree, linear::minus(splat.mean, eye), values)
                    .map(|sum| (sum + 0.5).max(0.0))
                    .into()
            });
            Some(Row::new(case, index, splat, footprint, color))
        };
        let mut rows: Vec<_> = (0..case.splats()).filter_map(row).collect();
        // Depths that round to the same float keep the order of their splats.
        rows.sort_by(|a, b| (a.footprint.depth.value as f32).total_cmp(&(b.footprint.depth.value as f32)));
        rows
    }

    /// The image and the centre of each pixel in turn.
    fn pixels(&self) -> impl Iterator<Item = (usize, [f64; 2])> {
        let [width, height] = self.case.size;
        let centre = move |at: u32| [at % width, at / width].map(|index| f64::from(index) + 0.5);
        (0..self.cameras.len()).flat_map(move |image| (0..width * height).map(move |at| (image, centre(at))))
    }

    /// The list of a pixel's tile.
    fn list(&self, image: usize, pixel: [f64; 2]) -> impl Iterator<Item = &Row> {
        let (tile, [across, down]) =
            (self.case.renderer.tile, self.case.tile_grid().map(|side| side as usize));
        let [x, y] = pixel.map(|at| at as usize / tile as usize);
        let is_enabled =
            self.case.tile_mask.as_ref().and_then(|mask| mask.get((image * down + y) * across + x))
                != Some(&0);
        self.rows[image].iter().filter(move |row| is_enabled && row.reaches(pixel, tile))
    }

    /// `N` values for each splat in each image, which are zeros where it is not seen.
    fn dense<const N: usize>(&self, values: impl Fn(&Row) -> [f64; N]) -> Vec<f64> {
        let mut dense = vec![[0.0; N]; self.rows.len() * self.case.splats()];
        for (image, rows) in self.rows.iter().enumerate() {
            rows.iter().for_each(|row| dense[image * self.case.splats() + row.splat] = values(row));
        }
        dense.into_flattened()
    }

    /// Blends each pixel and takes its gradients back to the rows, which keeps the tape short.
    fn blend(&self, backgrounds: &[Real], weights: &[Vec<f32>; 5]) -> Outcome {
        let (case, mark) = (self.case, tape::len());
        let (mut outcome, mut images) = (Outcome::default(), [const { Vec::new() }; 5]);
        let mut sizes = vec![[0.0; 2]; self.rows.len() * case.splats()];
        for (image, pixel) in self.pixels() {
            let ray =
                if case.renderer.follows_rays { self.cameras[image].ray(pixel) } else { Default::default() };
            let (hits, ends_early) = blend::hits(self.list(image, pixel), pixel, ray, 1.0);
            outcome.early_pixels += usize::from(ends_early);
            let background = backgrounds.chunks(case.color_channels().max(1)).nth(image).unwrap_or_default();
            for (nth, values) in blend::composite(case, &hits, background).into_iter().enumerate() {
                for value in values {
                    value.pull(weights[nth].get(images[nth].len()).map_or(0.0, |&weight| weight.into()));
                    images[nth].push(value.value);
                }
            }
            let by_centres = || hits.iter().map(|hit| hit.row.footprint.centre.map(Real::gradient));
            let before: Vec<_> = by_centres().collect();
            tape::propagate(mark);
            for ((hit, before), after) in hits.iter().zip(before).zip(by_centres()) {
                let size = &mut sizes[image * case.splats() + hit.row.splat];
                *size = [0, 1].map(|axis| size[axis] + (after[axis] - before[axis]).abs());
            }
            tape::rewind(mark);
        }
        outcome.images.extend(IMAGES.into_iter().zip(images));
        outcome.values.insert("sizes", sizes.into_flattened());
        outcome
    }
}

/// All that a device can give for a case, whatever is wanted.
pub fn render(case: &Case) -> Outcome {
    render_weighted(case, &case.weights())
}

/// The same for a loss that has these gradients by the images.
pub fn render_weighted(case: &Case, weights: &[Vec<f32>; 5]) -> Outcome {
    let (world, backgrounds) = (World::new(case), variables(&case.backgrounds));
    let mut outcome = world.blend(&backgrounds, weights);
    tape::propagate(0);
    let (splats, cameras) = (|| world.splats.iter(), || world.cameras.iter());
    let oriented = || splats().filter(|splat| splat.covariance.is_none());
    let end_poses = cameras().take(case.end_poses.len()).flat_map(|camera| camera.end_pose);
    outcome.radii = world.dense(|row| row.footprint.radii);
    outcome.values.extend([
        ("centres", world.dense(|row| row.footprint.centre.map(|part| part.value))),
        ("depths", world.dense(|row| [row.footprint.depth.value])),
        ("vectors", world.dense(|row| row.footprint.vector.map(|part| part.value))),
        ("by centres", world.dense(|row| row.footprint.centre.map(Real::gradient))),
        ("by shifts", world.dense(|row| row.shift.map(Real::gradient))),
        ("by means", gradients(splats().flat_map(|splat| splat.mean))),
        ("by quats", gradients(oriented().flat_map(|splat| splat.quat))),
        ("by scales", gradients(oriented().flat_map(|splat| splat.scale))),
        ("by covariances", gradients(splats().flat_map(|splat| splat.covariance).flatten())),
        ("by opacities", gradients(splats().map(|splat| splat.opacity))),
        ("by colors", gradients(world.colors.iter().copied())),
        ("by backgrounds", gradients(backgrounds)),
        ("by poses", case.meaningful_part(gradients(cameras().flat_map(|camera| camera.pose).flatten()))),
        ("by end poses", gradients(end_poses.flatten())),
    ]);
    outcome
}

/// The splat and the pixel of each hit within a part of each tile's list, which this much light reaches.
pub fn hits(case: &Case, part: Range<u32>, lights: &[f32]) -> Vec<(u64, u64)> {
    let (world, mut found) = (World::new(case), Vec::new());
    let mark = tape::len();
    for (place, (image, pixel)) in world.pixels().enumerate() {
        let rows = world.list(image, pixel).skip(part.start as usize).take(part.len());
        let (hits, _) = blend::hits(rows, pixel, Default::default(), lights[place].into());
        found.extend(hits.iter().map(|hit| (hit.row.splat as u64, place as u64)));
        tape::rewind(mark);
    }
    found
}

/// The sums of bare harmonics, and the gradients of their terms and their directions.
pub fn harmonics(degree: u32, terms: &[f32], directions: &[f32], by_sums: &[f32]) -> [Vec<f64>; 3] {
    tape::rewind(0);
    let (terms, directions) = (variables(terms), variables(directions));
    let pairs = directions.as_chunks().0.iter().zip(terms.chunks(3 * terms.len() / directions.len()));
    let sums: Vec<_> =
        pairs.flat_map(|(&direction, terms)| harmonic_sums(degree, direction, terms)).collect();
    sums.iter().zip(by_sums).for_each(|(sum, &weight)| sum.pull(weight.into()));
    tape::propagate(0);
    [sums.iter().map(|sum| sum.value).collect(), gradients(terms), gradients(directions)]
}

/// The upper triangle of each splat's covariance.
pub fn covariances(case: &Case) -> Vec<[f32; 6]> {
    let upper = |index| {
        let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] = Splat::new(case, index).covariance_matrix();
        [xx, xy, xz, yy, yz, zz].map(|part| part.value as f32)
    };
    (0..case.means.len()).map(upper).collect()
}

/// The pose that turns by a quaternion, and then shifts.
pub fn rigid(quat: [f32; 4], shift: [f32; 3]) -> [f32; 16] {
    let axes = linear::axes(linear::constants(quat));
    std::array::from_fn(|at| match (at / 4, at % 4) {
        (3, column) => f32::from(column == 3),
        (row, 3) => shift[row],
        (row, column) => axes[column][row].value as f32,
    })
}
