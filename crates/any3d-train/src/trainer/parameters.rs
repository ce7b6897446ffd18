//! What is learned, on the host, and its way into and out of the device's tables.

use any3d_device::Vec4;
use any3d_runtime::{Buffer, Device, Error, In, Result};
use any3d_train_kernels::table::{Layout, SHAPE_VECTORS, Shape, TILE};
use rayon::prelude::*;

/// Splats as they are learned, or one of Adam's moments of those.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Parameters {
    /// The centres.
    pub means: Vec<[f32; 3]>,
    /// Rotations as w, x, y and z, of any length.
    pub quats: Vec<[f32; 4]>,
    /// The logarithms of the standard deviations.
    pub log_scales: Vec<[f32; 3]>,
    /// The logits of the opacities.
    pub opacity_logits: Vec<f32>,
    /// For each splat in turn, red, green and blue for each of its `(degree + 1)^2` terms.
    pub harmonics: Vec<[f32; 3]>,
}

/// All that a run needs to go on, besides its settings and its views.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The number of steps that are done.
    pub step: u32,
    /// The size of the scene, to which the recipe scales its lengths.
    pub extent: f32,
    /// The splats.
    pub splats: Parameters,
    /// Adam's first and second moments of those.
    pub moments: [Parameters; 2],
    /// For each splat since the last refinement, the sum of its pulls across the image, and the number of its sightings.
    pub tallies: [Vec<f32>; 2],
    /// Any bilateral grids, and their two moments.
    pub grids: [Vec<f32>; 3],
}

pub(super) type Table = Buffer<Vec4<f32>>;

/// The size of the rows of a table.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub layout: Layout,
    terms: usize,
}

impl Format {
    pub fn new(degree: u32) -> Self {
        Self { layout: Layout::new(degree), terms: (degree as usize + 1).pow(2) }
    }

    /// A table with room for `room` splats. Both arguments must have `len` of them, but `tallies` may have none.
    pub fn upload(
        &self,
        device: &Device,
        parameters: &Parameters,
        tallies: &[f32],
        [len, room]: [usize; 2],
    ) -> Result<Table> {
        let Parameters { means, quats, log_scales, opacity_logits, harmonics } = parameters;
        if [means.len(), quats.len(), log_scales.len(), opacity_logits.len()] != [len; 4]
            || harmonics.len() != len * self.terms
            || ![0, len].contains(&tallies.len())
        {
            return Err(Error::argument(
                "splats",
                format!("must have arrays for {len} splats, with {} terms each", self.terms),
            ));
        }
        let mut vectors = vec![Vec4([0.0; 4]); self.layout.len(room)];
        vectors.par_chunks_mut(self.layout.len(TILE)).enumerate().for_each(|(tile, vectors)| {
            let mut row = vec![[0.0; 4]; self.layout.vectors];
            for splat in tile * TILE..len.min((tile + 1) * TILE) {
                let colors = harmonics[splat * self.terms..][..self.terms].as_flattened();
                // An infinite colour would spoil the loss and the grids, while a splat with no place is never seen.
                let is_sound = colors.iter().all(|color| color.is_finite());
                let shape = Shape {
                    mean: if is_sound { means[splat] } else { [f32::NAN; 3] }.into(),
                    logit: opacity_logits[splat],
                    quat: quats[splat].into(),
                    log_scales: log_scales[splat].into(),
                    tally: tallies.get(splat).copied().unwrap_or(0.0),
                };
                row[..SHAPE_VECTORS].copy_from_slice(bytemuck::cast_slice(&[shape]));
                row[SHAPE_VECTORS..].as_flattened_mut()[..3 * self.terms].copy_from_slice(colors);
                row.iter()
                    .enumerate()
                    .for_each(|(nth, &vector)| vectors[self.layout.place(splat % TILE, nth)] = Vec4(vector));
            }
        });
        device.upload(&vectors)
    }

    /// The first `len` splats of a table, and their tallies.
    pub fn download(
        &self,
        device: &Device,
        table: In<Vec4<f32>>,
        len: usize,
    ) -> Result<(Parameters, Vec<f32>)> {
        let vectors = device.download(table.slice(0..self.layout.len(len)))?;
        let (mut parameters, mut tallies) = (Parameters::default(), Vec::with_capacity(len));
        let mut row = vec![[0.0; 4]; self.layout.vectors];
        parameters.harmonics.reserve_exact(len * self.terms);
        for splat in 0..len {
            row.iter_mut()
                .enumerate()
                .for_each(|(nth, vector)| *vector = vectors[self.layout.place(splat, nth)].0);
            let shape: Shape = bytemuck::cast_slice(&row[..SHAPE_VECTORS])[0];
            parameters.means.push(shape.mean.to_array());
            parameters.quats.push(shape.quat.to_array());
            parameters.log_scales.push(shape.log_scales.to_array());
            parameters.opacity_logits.push(shape.logit);
            parameters
                .harmonics
                .extend_from_slice(&row[SHAPE_VECTORS..].as_flattened().as_chunks().0[..self.terms]);
            tallies.push(shape.tally);
        }
        Ok((parameters, tallies))
    }
}
