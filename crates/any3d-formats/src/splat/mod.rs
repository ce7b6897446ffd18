//! Trained Gaussian splats.

mod comments;
mod compressed_ply;
mod dot_splat;
mod file;
mod losses;
mod morton;
mod ply;
mod points;
mod quantise;
mod sog;
mod spz;

use std::fmt;
use std::str::FromStr;

pub use file::{SplatFormat, read_splats, write_splats};
use rayon::prelude::*;

use crate::error::{bail, error, quoted};
use crate::io::try_with_capacity;
use crate::{Error, Result};

/// Splats with their parameters as a trainer holds them, in the axes of a PLY file.
///
/// Start from [`Default`] and set the fields.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SplatCloud {
    /// The centre of each splat.
    pub means: Vec<[f32; 3]>,
    /// The rotation of each splat as w, x, y, z, of any length.
    pub quats: Vec<[f32; 4]>,
    /// The natural logarithms of each splat's standard deviations along its own axes.
    pub log_scales: Vec<[f32; 3]>,
    /// The opacity of each splat is the sigmoid of this.
    pub opacity_logits: Vec<f32>,
    /// The degree of the spherical harmonics, from 0 to [`MAX_DEGREE`](Self::MAX_DEGREE).
    pub degree: u32,
    /// (`degree` + 1)² RGB terms for each splat in turn, the constant one first.
    pub harmonics: Vec<[f32; 3]>,
    /// How the splats were trained, and so how they are to be drawn.
    pub kind: SplatKind,
    /// Which way is up, if that is known.
    pub up: Option<[f32; 3]>,
}

/// How splats are to be drawn. It parses from and displays as its name in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SplatKind {
    /// 3DGS.
    #[default]
    Gaussians,
    /// 3DGS with the opacity compensation of Mip-Splatting.
    Antialiased,
    /// 2DGS: flat discs, whose third scale is ignored.
    Surfels,
    /// 3DGUT.
    Unscented,
}

impl SplatCloud {
    /// The greatest degree of the spherical harmonics.
    pub const MAX_DEGREE: u32 = 4;

    /// The number of splats.
    pub fn len(&self) -> usize {
        self.means.len()
    }

    /// Whether there are no splats.
    pub fn is_empty(&self) -> bool {
        self.means.is_empty()
    }

    /// The least and the greatest coordinates of the finite means, or `None` if there are none.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        let finite = self.means.iter().filter(|mean| mean.iter().all(|part| part.is_finite()));
        finite.map(|&mean| [mean; 2]).reduce(|[low, high], [mean, _]| {
            [
                [0, 1, 2].map(|axis| low[axis].min(mean[axis])),
                [0, 1, 2].map(|axis| high[axis].max(mean[axis])),
            ]
        })
    }

    /// Fails unless the fields agree on the number of splats, and `degree` and `up` are in range.
    pub fn validate(&self) -> Result<()> {
        if self.degree > Self::MAX_DEGREE {
            bail!(Invalid, "the degree is {}, and the limit is {}", self.degree, Self::MAX_DEGREE);
        }
        let count = self.len();
        check_count(count)?;
        for (field, found, wanted) in [
            ("quats", self.quats.len(), count),
            ("log_scales", self.log_scales.len(), count),
            ("opacity_logits", self.opacity_logits.len(), count),
            ("harmonics", self.harmonics.len(), count * terms(self.degree)),
        ] {
            if found != wanted {
                bail!(Invalid, "`{field}` has {found} items, but {count} splats need {wanted}");
            }
        }
        if let Some(up) = self.up.filter(|&up| !is_direction(up)) {
            bail!(Invalid, "`up` is {up:?}, which is not a direction");
        }
        Ok(())
    }

    /// An empty cloud with room for `count` splats.
    fn with_capacity(count: usize, degree: u32) -> Result<Self> {
        check_count(count)?;
        Ok(Self {
            means: try_with_capacity(count)?,
            quats: try_with_capacity(count)?,
            log_scales: try_with_capacity(count)?,
            opacity_logits: try_with_capacity(count)?,
            harmonics: try_with_capacity(count.saturating_mul(terms(degree)))?,
            degree,
            ..Self::default()
        })
    }

    /// Whether a splat of a [valid](Self::validate) cloud has a rotation and no value that is NaN or infinite.
    ///
    /// An infinite logit, and the logarithm of a scale of zero, are in order.
    pub fn is_drawable(&self, splat: usize) -> bool {
        let finite = |values: &[f32]| values.iter().all(|value| value.is_finite());
        finite(&self.means[splat])
            && finite(&self.quats[splat])
            && self.quats[splat] != [0.0; 4]
            && finite(&self.stored_log_scales(splat).map(f32::exp))
            && !self.opacity_logits[splat].is_nan()
            && finite(self.harmonics_of(splat).as_flattened())
    }

    /// The splats that a lossy format keeps. It could not store the others.
    fn drawable_indices(&self) -> Vec<u32> {
        (0..self.len() as u32).into_par_iter().filter(|&splat| self.is_drawable(splat as usize)).collect()
    }

    fn harmonics_of(&self, splat: usize) -> &[[f32; 3]] {
        let terms = terms(self.degree);
        &self.harmonics[splat * terms..][..terms]
    }

    /// The scales to write. Surfels get a thin third one, which makes them discs in any viewer.
    fn stored_log_scales(&self, splat: usize) -> [f32; 3] {
        let [x, y, z] = self.log_scales[splat];
        if self.kind == SplatKind::Surfels { flat([x, y]) } else { [x, y, z] }
    }
}

fn check_count(count: usize) -> Result<()> {
    if i32::try_from(count).is_err() {
        bail!(Limit, "there are {count} splats, and the limit is {}", i32::MAX);
    }
    Ok(())
}

const fn terms(degree: u32) -> usize {
    (degree as usize + 1).pow(2)
}

/// The degree that has this many numbers beside the constant term's three.
fn degree_with_rest(numbers: usize) -> Result<u32> {
    (0..=SplatCloud::MAX_DEGREE).find(|&degree| 3 * (terms(degree) - 1) == numbers).ok_or_else(|| {
        error!(
            Unsupported,
            "there are {numbers} `f_rest` properties, but degrees 0 to 4 have 0, 9, 24, 45 or 72"
        )
    })
}

/// A disc's logarithmic scales, with a thickness of about a thousandth of its width.
fn flat([x, y]: [f32; 2]) -> [f32; 3] {
    [x, y, x.min(y) - 7.0]
}

fn is_direction(vector: [f32; 3]) -> bool {
    vector.iter().all(|part| part.is_finite()) && vector != [0.0; 3]
}

impl SplatKind {
    const ALL: [Self; 4] = [Self::Gaussians, Self::Antialiased, Self::Surfels, Self::Unscented];

    fn name(self) -> &'static str {
        match self {
            Self::Gaussians => "gaussians",
            Self::Antialiased => "antialiased",
            Self::Surfels => "surfels",
            Self::Unscented => "unscented",
        }
    }
}

impl fmt::Display for SplatKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for SplatKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            error!(Invalid, "{} is not a kind of splat; use one of {known}", quoted(text))
        })
    }
}
