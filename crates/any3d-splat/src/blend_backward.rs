//! From the gradients of images to those of rows.

use std::ops::Range;

use any3d_runtime::{Buffer, Device, In, Out, Result};
use any3d_splat_kernels::blend::{BlendBackward, Features, SURFACE_FEATURES};
use any3d_splat_kernels::shape::{ELLIPSOID_COLUMNS, Ellipses, EllipsoidsBackward, Shape, Surfels};

use crate::footprints::for_each_pass;
use crate::{Blender, Cameras, Columns, Footprints, KERNELS, RowGradients, Shutter, Splats, Wanted, check};

/// The gradients of the fields of [`Images`](crate::Images). Those that are empty are zeros.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct ImageGradients<'a> {
    pub colors: In<'a, f32>,
    pub alphas: In<'a, f32>,
    pub normals: In<'a, [f32; 3]>,
    pub distortions: In<'a, f32>,
    pub medians: In<'a, f32>,
}

impl Default for ImageGradients<'_> {
    fn default() -> Self {
        Self {
            colors: In::EMPTY,
            alphas: In::EMPTY,
            normals: In::EMPTY,
            distortions: In::EMPTY,
            medians: In::EMPTY,
        }
    }
}

/// Some columns of [`BlendGradients::table`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The gradients of the centres.
    Centres,
    /// Those of the conics, or of the normals of surfels.
    Vectors,
    /// Those of the maps of surfels.
    Maps,
    /// Those of the opacities.
    Opacities,
    /// Those of the colours.
    Colors,
    /// Those of the depths.
    Depths,
    /// The sums over pixels of the sizes of the centres' gradients. Past 16 channels (12 for surfels), each such
    /// share of the channels adds its own.
    Sizes,
    /// The gradients of the pixel of a surfel's mean through its map, by which 2DGS densifies.
    Shifts,
}

/// What blending's backward pass gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct BlendGradients {
    /// `stride` floats for each row.
    pub table: Buffer<f32>,
    /// The length of a row.
    pub stride: usize,
    /// The columns of each part that the footprints have.
    pub parts: Vec<(Part, Range<usize>)>,
    /// Those of the backgrounds, if wanted.
    pub backgrounds: Buffer<f32>,
    /// For ellipsoids, those of the means.
    pub means: Buffer<[f32; 3]>,
    /// For ellipsoids, those of the quaternions.
    pub quats: Buffer<[f32; 4]>,
    /// For ellipsoids, those of the scales.
    pub scales: Buffer<[f32; 3]>,
    /// For ellipsoids, sixteen for each pose, if wanted.
    pub poses: Buffer<f32>,
}

impl BlendGradients {
    /// A part of the table, which is empty if there is none such.
    pub fn columns(&self, part: Part) -> Columns<'_> {
        let found = self
            .parts
            .iter()
            .find(|(known, columns)| *known == part && !columns.is_empty() && !self.table.is_empty());
        found.map_or_else(Columns::default, |(_, columns)| Columns {
            values: self.table.view().slice(columns.start..self.table.len()),
            stride: self.stride,
        })
    }

    /// What [`Projector::backward`](crate::Projector::backward) takes.
    pub fn rows(&self) -> RowGradients<'_> {
        let parts = [Part::Centres, Part::Depths, Part::Opacities, Part::Vectors, Part::Maps, Part::Colors];
        let [centres, depths, opacities, vectors, maps, colors] = parts.map(|part| self.columns(part));
        RowGradients { centres, depths, opacities, vectors, maps, colors }
    }

    /// Turns the table's moments into the gradients of splats and poses, and drops them.
    fn resolve_moments(
        &mut self,
        device: &Device,
        splats: Splats,
        cameras: Cameras,
        channels: usize,
        wanted: Wanted,
    ) -> Result<()> {
        let (Splats { means, quats, scales, .. }, poses) = (splats, cameras.poses);
        let (sizes, len) = (splats.check(device, poses.len())?, means.len());
        if poses.is_empty() {
            (self.means, self.quats, self.scales) =
                (device.zeros(len)?, device.zeros(len)?, device.zeros(len)?);
            return Ok(());
        }
        (self.means, self.quats, self.scales) =
            (device.allocate(len)?, device.allocate(len)?, device.allocate(len)?);
        self.poses = device.zeros(16 * poses.len() * wanted.poses as usize)?;
        let mut rest = device.allocate(poses.len() * sizes.splats * (1 + channels))?;
        let kernel = EllipsoidsBackward {
            means,
            quats,
            scales,
            poses,
            rows: sizes.rows(In::EMPTY, In::EMPTY),
            sums: self.table.view().cast(),
            channels,
            by_means: self.means.out(),
            by_quats: self.quats.out(),
            by_scales: self.scales.out(),
            rest: rest.out(),
            by_poses: self.poses.out(),
        };
        device.groups(&KERNELS, sizes.batches * sizes.groups, kernel)?;
        (self.table, self.stride) = (rest, 1 + channels);
        Ok(())
    }
}

impl Blender<'_> {
    /// The columns that the kernels sum before the channels, and the parts of the finished table.
    fn layout(&self) -> (usize, Vec<(Part, Range<usize>)>) {
        use Part::*;
        let (summed, first_channel, mut parts) = match self.footprints {
            Footprints::Ellipses { .. } => (
                Ellipses::COLUMNS,
                Ellipses::COLUMNS,
                vec![(Centres, 0..2), (Vectors, 2..5), (Opacities, 5..6), (Sizes, 6..8)],
            ),
            Footprints::Surfels { .. } => {
                let parts = vec![
                    (Centres, 0..2),
                    (Maps, 2..11),
                    (Opacities, 11..12),
                    (Sizes, 12..14),
                    (Shifts, 14..16),
                    (Vectors, 16..19),
                ];
                (Surfels::COLUMNS + SURFACE_FEATURES, Surfels::COLUMNS + SURFACE_FEATURES, parts)
            }
            Footprints::Ellipsoids { .. } => (ELLIPSOID_COLUMNS, 1, vec![(Opacities, 0..1)]),
        };
        let depth = first_channel + self.color_channels;
        parts.extend([(Colors, first_channel..depth), (Depths, depth..first_channel + self.channels())]);
        (summed, parts)
    }

    fn stride(&self) -> usize {
        (self.layout().0 + self.channels()).next_multiple_of(4)
    }

    /// The gradients of what this blender reads, from those of the images that it gave with this trace.
    ///
    /// Of `wanted`, it minds the backgrounds, the sizes, and for ellipsoids the poses. Sums are added atomically, so
    /// their last bits vary from run to run.
    pub fn backward(
        &self,
        device: &Device,
        trace: In<f32>,
        by: &ImageGradients,
        wanted: Wanted,
    ) -> Result<BlendGradients> {
        self.checked(device)?;
        if let Footprints::Ellipsoids { cameras, .. } = self.footprints {
            let has_gradient = !wanted.poses || cameras.shutter == Shutter::Global;
            check::that(has_gradient, "poses", || "have no gradient under a rolling shutter".into())?;
        }

        let (stride, parts) = (self.stride(), self.layout().1);
        let mut outputs = BlendGradients {
            table: device.zeros(self.footprints.rows() * stride)?,
            stride,
            parts,
            backgrounds: device.zeros(self.backgrounds.len() * wanted.backgrounds as usize)?,
            means: device.allocate(0)?,
            quats: device.allocate(0)?,
            scales: device.allocate(0)?,
            poses: device.allocate(0)?,
        };
        self.add_sums(device, trace, by, wanted.sizes, outputs.table.out(), outputs.backgrounds.out())?;
        if let Footprints::Ellipsoids { splats, cameras, .. } = self.footprints {
            outputs.resolve_moments(device, splats, cameras, self.channels(), wanted)?;
        }
        Ok(outputs)
    }

    /// Adds to the sums behind [`Self::backward`], for a kernel that finishes them itself.
    #[doc(hidden)]
    pub fn add_sums(
        &self,
        device: &Device,
        trace: In<f32>,
        by: &ImageGradients,
        sums_sizes: bool,
        sums: Out<f32>,
        by_backgrounds: Out<f32>,
    ) -> Result<()> {
        let (canvas, lists, features, groups) = self.checked(device)?;
        let surface_pixels = canvas.pixels * self.footprints.is_surface() as usize;
        let planes = canvas.pixels * self.trace_planes();
        check::exactly(device, "trace", trace, planes + lists.mark_words())?;
        let (trace, marks) = (trace.slice(0..planes), trace.slice(planes..trace.len()).cast());
        check::optional(device, "by.colors", by.colors, canvas.pixels * self.channels())?;
        check::optional(device, "by.alphas", by.alphas, canvas.pixels)?;
        check::optional(device, "by.normals", by.normals, surface_pixels)?;
        check::optional(device, "by.distortions", by.distortions, surface_pixels)?;
        check::optional(device, "by.medians", by.medians, surface_pixels)?;
        let stride = self.stride();
        check::that(sums.len() == self.footprints.rows() * stride, "sums", || {
            format!("must have {stride} floats for each row")
        })?;
        macro_rules! launch {
            ($shape:expr, $width:expr, $first:expr) => {
                device.groups(
                    &KERNELS,
                    groups,
                    BlendBackward {
                        shape: $shape,
                        width: $width,
                        canvas,
                        lists,
                        features: Features { first: $first as u32, ..features },
                        trace,
                        marks,
                        by_colors: by.colors,
                        by_alphas: by.alphas,
                        by_normals: by.normals,
                        by_distortions: by.distortions,
                        by_medians: by.medians,
                        sums_sizes,
                        sums,
                        stride: stride as u32,
                        by_backgrounds,
                    },
                )
            };
        }
        for_each_pass!(device, self, launch);
        Ok(())
    }
}
