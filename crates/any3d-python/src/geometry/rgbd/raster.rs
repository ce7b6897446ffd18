//! An image of any type of sample.

use any3d::image::{AnyImage, DepthEncoding, Filter, Image, Weights};
use any3d::runtime::{Element, Error as RuntimeError};
use any3d::stereo::SemiGlobalMatching;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use super::{Camera, Smoothing, bilateral, intrinsics};
use crate::dlpack::DataType;
use crate::error::Result;
use crate::geometry::{Table, choose, count, work};

const FILTERS: [(&str, Filter); 5] = [
    ("gaussian3", Filter::Gaussian3),
    ("gaussian5", Filter::Gaussian5),
    ("gaussian7", Filter::Gaussian7),
    ("sobel_x", Filter::SobelX),
    ("sobel_y", Filter::SobelY),
];

const ENCODINGS: [(&str, DepthEncoding); 4] = [
    ("redwood", DepthEncoding::REDWOOD),
    ("tum", DepthEncoding::TUM),
    ("sun", DepthEncoding::SUN),
    ("nyu", DepthEncoding::NYU),
];

const TYPES: [(&str, DataType); 3] =
    [("uint8", DataType::U8), ("uint16", DataType::U16), ("float32", DataType::F32)];

/// How depths are stored.
#[derive(FromPyObject)]
pub enum Stored {
    Named(String),
    Scaled(f64),
}

impl Stored {
    pub fn encoding(&self, max_depth: Option<f64>) -> Result<DepthEncoding> {
        let encoding = match self {
            Self::Named(name) => choose("encoding", name, &ENCODINGS)?,
            Self::Scaled(steps) => DepthEncoding::scaled(*steps),
        };
        Ok(max_depth.map_or(encoding, |limit| encoding.max_depth(limit)))
    }
}

/// The keywords of `any3d.stereo.semi_global_matching`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Matching {
    disparities: i64,
    min_disparity: i64,
    paths: i64,
    penalties: [i64; 2],
    uniqueness: f32,
    left_right_tolerance: Option<i64>,
    subpixel: bool,
}

fn narrowed<T: TryFrom<i64>>(name: &'static str, value: i64) -> Result<T> {
    Ok(T::try_from(value).map_err(|_| RuntimeError::argument(name, format!("cannot be {value}")))?)
}

impl Matching {
    fn matcher(&self) -> Result<SemiGlobalMatching> {
        let tolerance = self.left_right_tolerance.map(|pixels| narrowed("left_right_tolerance", pixels));
        Ok(SemiGlobalMatching::new()
            .disparities(count("disparities", self.disparities)?)
            .min_disparity(narrowed("min_disparity", self.min_disparity)?)
            .paths(count("paths", self.paths)?)
            .penalties(narrowed("p1", self.penalties[0])?, narrowed("p2", self.penalties[1])?)
            .uniqueness(self.uniqueness)
            .left_right_tolerance(tolerance.transpose()?)
            .subpixel(self.subpixel))
    }
}

/// Pixels on a device.
#[pyclass(frozen, module = "any3d._native")]
pub struct Raster(pub AnyImage);

macro_rules! each {
    ($raster:expr, $image:ident => $work:expr) => {
        match &$raster.0 {
            AnyImage::U8($image) => $work,
            AnyImage::U16($image) => $work,
            AnyImage::F32($image) => $work,
        }
    };
}

fn image<T: Element>(table: &Table) -> Result<Image<T>> {
    let (height, width, channels) = match table.shape[..] {
        [height, width] => (height, width, 1),
        [height, width, channels @ 1..=4] => (height, width, channels),
        _ => return Err(table.wrong_shape("image", "(H, W) or (H, W, C) with 1 to 4 channels").into()),
    };
    Ok(Image::new(table.buffer::<T>()?, width, height, channels)?)
}

impl Raster {
    pub fn of(image: impl Into<AnyImage>) -> Self {
        Self(image.into())
    }

    fn data_type(&self) -> DataType {
        match self.0 {
            AnyImage::U8(_) => DataType::U8,
            AnyImage::U16(_) => DataType::U16,
            AnyImage::F32(_) => DataType::F32,
        }
    }

    /// The same values as floats.
    fn floats(&self) -> Result<Image<f32>> {
        match &self.0 {
            AnyImage::F32(image) => Ok(image.clone()),
            _ => Ok(each!(self, image => image.converted(1.0, 0.0))?),
        }
    }

    /// Integers are refused, since nothing says what their unit is.
    pub fn depths(&self) -> Result<&Image<f32>> {
        let AnyImage::F32(image) = &self.0 else {
            let problem = format!("`depth` must hold float32, not {}: decode it first", self.data_type());
            return Err(PyTypeError::new_err(problem).into());
        };
        Ok(image)
    }
}

#[pymethods]
impl Raster {
    #[new]
    fn new(py: Python<'_>, samples: &Table) -> Result<Self> {
        work(py, || match samples.data_type {
            DataType::U8 => image::<u8>(samples).map(Self::of),
            DataType::U16 => image::<u16>(samples).map(Self::of),
            DataType::F32 => image::<f32>(samples).map(Self::of),
            other => Err(PyTypeError::new_err(format!("an image cannot hold {other}")).into()),
        })
    }

    /// With no axis for a single channel.
    #[getter]
    fn samples(&self) -> Table {
        let ([width, height], channels) = (self.0.size(), self.0.channels());
        let shape = [height, width, channels][..if channels == 1 { 2 } else { 3 }].to_vec();
        each!(self, image => Table::shaped(image.buffer().clone(), shape, self.data_type()))
    }

    fn converted(&self, py: Python<'_>, dtype: &str, scale: f64, offset: f64) -> Result<Self> {
        work(py, || {
            Ok(match choose("dtype", dtype, &TYPES)? {
                DataType::U8 => Self::of(each!(self, image => image.converted::<u8>(scale, offset))?),
                DataType::U16 => Self::of(each!(self, image => image.converted::<u16>(scale, offset))?),
                _ => Self::of(each!(self, image => image.converted::<f32>(scale, offset))?),
            })
        })
    }

    fn clamped(&self, py: Python<'_>, min: f64, max: f64) -> Result<Self> {
        work(py, || Ok(each!(self, image => Self::of(image.clamped(min, max)?))))
    }

    fn to_rgb(&self, py: Python<'_>) -> Result<Self> {
        work(py, || Ok(each!(self, image => Self::of(image.to_rgb()?))))
    }

    fn to_intensity(&self, py: Python<'_>, weights: &str) -> Result<Self> {
        let weights = choose("weights", weights, &[("luma", Weights::Luma), ("equal", Weights::Equal)])?;
        work(py, || Ok(Self::of(self.0.to_intensity(weights)?)))
    }

    fn flipped_horizontally(&self, py: Python<'_>) -> Result<Self> {
        work(py, || Ok(each!(self, image => Self::of(image.flipped_horizontally()?))))
    }

    fn flipped_vertically(&self, py: Python<'_>) -> Result<Self> {
        work(py, || Ok(each!(self, image => Self::of(image.flipped_vertically()?))))
    }

    fn transposed(&self, py: Python<'_>) -> Result<Self> {
        work(py, || Ok(each!(self, image => Self::of(image.transposed()?))))
    }

    fn filtered(&self, py: Python<'_>, filter: &str) -> Result<Self> {
        work(py, || Ok(Self::of(self.floats()?.filtered(choose("filter", filter, &FILTERS)?)?)))
    }

    fn filtered_by(&self, py: Python<'_>, across: Vec<f32>, down: Vec<f32>) -> Result<Self> {
        work(py, || Ok(Self::of(self.floats()?.filtered_by(&across, &down)?)))
    }

    fn bilateral(&self, py: Python<'_>, filter: Smoothing) -> Result<Self> {
        work(py, || Ok(Self::of(self.floats()?.bilateral(bilateral(filter)?)?)))
    }

    fn pyramid(&self, py: Python<'_>, levels: i64, blurs: bool) -> Result<Vec<Self>> {
        let levels = count("levels", levels)?;
        work(py, || Ok(each!(self, it => it.pyramid(levels, blurs)?.into_iter().map(Self::of).collect())))
    }

    fn to_depth(&self, py: Python<'_>, encoding: Stored, max_depth: Option<f64>) -> Result<Self> {
        work(py, || Ok(Self::of(self.0.to_depth(encoding.encoding(max_depth)?)?)))
    }

    fn to_depth_steps(&self, py: Python<'_>, depth_scale: f64) -> Result<Self> {
        work(py, || Ok(Self::of(self.depths()?.to_depth_steps(depth_scale)?)))
    }

    fn disparity_to_depth(&self, py: Python<'_>, left: Camera, right: Camera, baseline: f64) -> Result<Self> {
        let (left, right) = (intrinsics(left)?, intrinsics(right)?);
        work(py, || Ok(Self::of(each!(self, image => image.disparity_to_depth(&left, &right, baseline))?)))
    }

    fn disparities(&self, py: Python<'_>, right: &Self, options: Matching) -> Result<Self> {
        let matcher = options.matcher()?;
        work(py, || match (&self.0, &right.0) {
            (AnyImage::U8(left), AnyImage::U8(right)) => Ok(Self::of(matcher.compute(left, right)?)),
            (AnyImage::U16(left), AnyImage::U16(right)) => Ok(Self::of(matcher.compute(left, right)?)),
            _ => Ok(Self::of(matcher.compute(&self.floats()?, &right.floats()?)?)),
        })
    }
}
