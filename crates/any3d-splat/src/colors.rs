//! Gives rows their colours.

use any3d_runtime::{Buffer, Device, In, Out, Result};
use any3d_splat_kernels::color::{
    CopyColors, CopyColorsBackward, EvaluateHarmonics, Harmonics, HarmonicsBackward, MAX_DEGREE, PlainLayout,
};
use any3d_splat_kernels::{Columns, ROW_LANES, Rows};

use crate::scene::Sizes;
use crate::{KERNELS, Scene, SceneGradients, Wanted, check};

/// The most channels, or terms of harmonics, that a splat may have.
pub(crate) const MAX_CHANNELS: usize = 1 << 16;

/// The splats' colours.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Colors<'a> {
    /// For each splat its channels, or red, green and blue for each of its terms.
    pub values: In<'a, f32>,
    /// The number of those channels or terms.
    pub width: usize,
    /// The highest degree of the spherical harmonics that count, up to 4, if these are their terms.
    /// A colour is then their sum toward the splat plus a half, and at least zero.
    pub degree: Option<u32>,
    /// Whether each image has its own values, and not each batch.
    pub is_per_image: bool,
}

impl<'a> Colors<'a> {
    /// No channels, for depth alone.
    pub const NONE: Self = Self::plain(In::EMPTY, 0);

    /// Any number of channels that look the same from all sides.
    pub const fn plain(values: In<'a, f32>, channels: usize) -> Self {
        Self { values, width: channels, degree: None, is_per_image: false }
    }

    /// Spherical harmonics with `terms` terms for each splat, of which the first `(degree + 1)^2` count.
    pub const fn harmonics(values: In<'a, f32>, terms: usize, degree: u32) -> Self {
        Self { values, width: terms, degree: Some(degree), is_per_image: false }
    }

    /// The number of channels that a row has.
    pub fn channels(&self) -> usize {
        if self.degree.is_some() { 3 } else { self.width }
    }

    fn floats(&self) -> usize {
        if self.degree.is_some() { 3 * self.width } else { self.width }
    }

    fn owners(&self, sizes: Sizes) -> usize {
        if self.is_per_image { sizes.images() } else { sizes.batches }
    }

    pub(crate) fn check(&self, device: &Device, sizes: Sizes) -> Result<()> {
        let (width, degree) = (self.width, self.degree.unwrap_or(0));
        check::that(degree <= MAX_DEGREE, "sh_degree", || {
            format!("must be from 0 to {MAX_DEGREE}, not {degree}")
        })?;
        check::that(width <= MAX_CHANNELS, "colors", || {
            format!("has {width} channels, and the limit is {MAX_CHANNELS}")
        })?;
        check::that(self.degree.is_none() || width >= (degree as usize + 1).pow(2), "colors", || {
            format!("has {width} terms, which are too few for degree {degree}")
        })?;
        check::product("colors", "blocks of 256 values", &[sizes.images(), sizes.groups, self.channels()])?;
        check::exactly(device, "colors", self.values, self.owners(sizes) * sizes.splats * self.floats())
    }

    fn seen_from(&self, degree: u32, means: In<'a, [f32; 3]>, rows: Rows<'a>) -> Harmonics<'a> {
        let (stored, used, is_per_image) = (self.width as u32, (degree + 1).pow(2), self.is_per_image);
        Harmonics {
            coefficients: self.values,
            stored,
            used,
            is_per_image,
            means,
            poses: In::EMPTY,
            end_poses: In::EMPTY,
            rows,
        }
    }

    fn layout(&self, rows: Rows<'a>) -> PlainLayout<'a> {
        PlainLayout { channels: check::divisor(self.width), is_per_image: self.is_per_image, rows }
    }
}

pub(crate) fn lanes(outer: usize, sizes: Sizes) -> usize {
    outer * sizes.groups * ROW_LANES as usize
}

impl<'a> Scene<'a> {
    fn harmonics(&self, rows: Rows<'a>) -> Option<Harmonics<'a>> {
        let plain = self.colors.seen_from(self.colors.degree?, self.splats.means, rows);
        Some(Harmonics { poses: self.cameras.poses, end_poses: self.cameras.end_poses, ..plain })
    }

    /// The colours of `len` rows.
    pub(crate) fn color_rows(
        &self,
        device: &Device,
        sizes: Sizes,
        rows: Rows<'a>,
        len: usize,
    ) -> Result<Buffer<f32>> {
        let (mut colors, lanes) =
            (device.allocate(len * self.colors.channels())?, lanes(sizes.images(), sizes));
        if let Some(harmonics) = self.harmonics(rows) {
            device.map(&KERNELS, lanes, EvaluateHarmonics { harmonics, colors: colors.out().cast() })?;
        } else {
            let kernel = CopyColors {
                layout: self.colors.layout(rows),
                values: self.colors.values,
                colors: colors.out(),
            };
            device.map(&KERNELS, lanes * self.colors.width, kernel)?;
        }
        Ok(colors)
    }

    /// Writes the colours' gradients, and says whether it wrote the means' too. Those of the poses are added to.
    pub(crate) fn color_gradients(
        &self,
        device: &Device,
        (sizes, rows): (Sizes, Rows<'a>),
        by_colors: Columns,
        wanted: Wanted,
        outputs: &mut SceneGradients,
    ) -> Result<bool> {
        let Some(harmonics) = self.harmonics(rows) else {
            let count =
                if wanted.colors { lanes(self.colors.owners(sizes), sizes) * self.colors.width } else { 0 };
            let kernel = CopyColorsBackward {
                layout: self.colors.layout(rows),
                by_colors,
                factors: In::EMPTY,
                by_values: outputs.colors.out(),
            };
            return device.map(&KERNELS, count, kernel).map(|()| false);
        };
        let kernel = HarmonicsBackward {
            harmonics,
            floats: check::divisor(self.colors.floats()),
            by_colors,
            is_sparse: wanted.is_sparse,
            by_coefficients: outputs.colors.out(),
            by_means: outputs.means.out(),
            by_poses: outputs.poses.out(),
            by_end_poses: outputs.end_poses.out(),
        };
        device.groups(&KERNELS, sizes.batches * sizes.groups, kernel)?;
        Ok(wanted.means)
    }
}

fn bare<'a>(
    device: &Device,
    colors: Colors<'a>,
    directions: In<'a, [f32; 3]>,
) -> Result<(Sizes, Harmonics<'a>)> {
    let sizes = Sizes::new(1, 1, directions.len())?;
    device.check_owns("directions", &directions)?;
    check::that(colors.degree.is_some(), "colors", || "must be harmonics".into())?;
    colors.check(device, sizes)?;
    Ok((sizes, colors.seen_from(colors.degree.unwrap_or(0), directions, sizes.rows(In::EMPTY, In::EMPTY))))
}

/// Red, green and blue for each direction of any length: the sum of its own harmonics, with no offset or clamp.
pub fn harmonics(device: &Device, colors: Colors, directions: In<[f32; 3]>) -> Result<Buffer<[f32; 3]>> {
    let (sizes, harmonics) = bare(device, colors, directions)?;
    let mut sums = device.allocate(directions.len())?;
    device.map(&KERNELS, lanes(1, sizes), EvaluateHarmonics { harmonics, colors: sums.out() })?;
    Ok(sums)
}

/// The gradients of the terms and of the directions, from three values for each of the sums of [`harmonics`].
pub fn harmonics_backward(
    device: &Device,
    colors: Colors,
    directions: In<[f32; 3]>,
    by_sums: Columns,
) -> Result<(Buffer<f32>, Buffer<[f32; 3]>)> {
    let (sizes, harmonics) = bare(device, colors, directions)?;
    check::columns(device, "by_sums", by_sums, directions.len(), 3)?;
    let (mut by_terms, mut by_directions) =
        (device.allocate(colors.values.len())?, device.allocate(directions.len())?);
    let kernel = HarmonicsBackward {
        harmonics,
        floats: check::divisor(colors.floats()),
        by_colors: by_sums,
        is_sparse: false,
        by_coefficients: by_terms.out(),
        by_means: by_directions.out(),
        by_poses: Out::EMPTY,
        by_end_poses: Out::EMPTY,
    };
    device.groups(&KERNELS, sizes.groups, kernel)?;
    Ok((by_terms, by_directions))
}
