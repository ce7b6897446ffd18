//! The cloud itself: its points in one of two precisions, and what goes with each.

use std::sync::Arc;

use any3d_cloud_kernels::coordinates::Coordinates;
use any3d_device::linear::Vec3;
use any3d_runtime::{Buffer, Device, Element, Error, In, Result};

use crate::Attribute;
use crate::selection::{Rows, gather};
use crate::transform::move_points;

/// The most points that a cloud can have.
pub const MAX_POINTS: usize = 1 << 30;

/// About the number of points that a cloud's middle is found from.
const SAMPLES: usize = 512;

/// Three numbers for each point, which clouds share.
pub type Vectors = Arc<Buffer<[f32; 3]>>;

/// Points on a device, with normals, colours and other attributes. It never changes, so clones share its memory.
///
/// A float64 cloud keeps its coordinates, and beside them float32 offsets from an origin among its points.
/// Searches use the offsets, so their precision depends on the cloud's size and not on where it lies.
#[derive(Clone, Debug)]
pub struct PointCloud {
    pub(crate) offsets: Vectors,
    pub(crate) origin: [f64; 3],
    pub(crate) precise: Option<Arc<Buffer<[f64; 3]>>>,
    pub(crate) normals: Option<Vectors>,
    pub(crate) colors: Option<Vectors>,
    pub(crate) attributes: Vec<Attribute>,
}

/// The median of each coordinate of some finite points, and their median distance from it.
fn middle_of<T: Element + Into<f64>>(points: &Buffer<[T; 3]>) -> Result<([f64; 3], f64)> {
    let mut samples: Vec<[f64; 3]> = Vec::new();
    // If the few are all NaN, as in a depth camera's cloud of a small thing, all points are looked at.
    for stride in [(points.len() / SAMPLES) | 1, 1] {
        let rows = Rows::Every { stride, count: points.len().div_ceil(stride) };
        samples = gather(points, 1, rows)?.download()?.iter().map(|point| point.map(T::into)).collect();
        samples.retain(|point| point.iter().all(|value| value.is_finite()));
        if !samples.is_empty() {
            break;
        }
    }
    let median = |value: &dyn Fn(&[f64; 3]) -> f64| {
        let mut values: Vec<_> = samples.iter().map(value).collect();
        if values.is_empty() {
            0.0
        } else {
            *values.select_nth_unstable_by(samples.len() / 2, f64::total_cmp).1
        }
    };
    let middle = [0, 1, 2].map(|axis| median(&|point| point[axis]));
    Ok((middle, median(&|point| (0..3).map(|axis| (point[axis] - middle[axis]).powi(2)).sum()).sqrt()))
}

impl PointCloud {
    /// A float32 cloud.
    pub fn new(points: impl Into<Vectors>) -> Result<Self> {
        let offsets: Vectors = points.into();
        if offsets.len() > MAX_POINTS {
            let problem = format!("has {} elements, and the limit is {MAX_POINTS}", offsets.len());
            return Err(Error::argument("points", problem));
        }
        Ok(Self {
            offsets,
            origin: [0.0; 3],
            precise: None,
            normals: None,
            colors: None,
            attributes: Vec::new(),
        })
    }

    /// A float64 cloud.
    pub fn new_f64(points: impl Into<Arc<Buffer<[f64; 3]>>>) -> Result<Self> {
        let points = points.into();
        let (device, origin) = (points.device(), middle_of(&points)?.0);
        let coordinates = Coordinates { single: In::EMPTY, double: points.view() };
        let (offsets, _) = move_points(device, coordinates, None, Some(origin), false)?;
        Ok(Self { origin, precise: Some(points.clone()), ..Self::new(offsets)? })
    }

    /// A float32 cloud with a copy of the points.
    pub fn upload(device: &Device, points: &[[f32; 3]]) -> Result<Self> {
        Self::new(device.upload(points)?)
    }

    /// A float64 cloud with a copy of the points.
    pub fn upload_f64(device: &Device, points: &[[f64; 3]]) -> Result<Self> {
        Self::new_f64(device.upload(points)?)
    }

    /// The same cloud with these normals, or none.
    pub fn with_normals(self, normals: Option<Vectors>) -> Result<Self> {
        normals.iter().try_for_each(|normals| self.check_rows("normals", normals.view(), 1))?;
        Ok(Self { normals, ..self })
    }

    /// The same cloud with these colours from 0 to 1, or none.
    pub fn with_colors(self, colors: Option<Vectors>) -> Result<Self> {
        colors.iter().try_for_each(|colors| self.check_rows("colors", colors.view(), 1))?;
        Ok(Self { colors, ..self })
    }

    /// The same cloud with an attribute, in place of any of that name.
    pub fn with_attribute(mut self, attribute: Attribute) -> Result<Self> {
        self.check_rows("attribute", attribute.bytes().view(), attribute.row_bytes())?;
        match self.attributes.iter_mut().find(|known| known.name() == attribute.name()) {
            Some(known) => *known = attribute,
            None => self.attributes.push(attribute),
        }
        Ok(self)
    }

    /// The same cloud without the attribute of this name.
    pub fn without_attribute(mut self, name: &str) -> Self {
        self.attributes.retain(|attribute| attribute.name() != name);
        self
    }

    /// The same normals, colours and attributes at the points of another cloud.
    pub fn with_points_of(self, other: &Self) -> Result<Self> {
        self.check_rows("points", other.offsets.view(), 1)?;
        Ok(Self {
            offsets: other.offsets.clone(),
            origin: other.origin,
            precise: other.precise.clone(),
            ..self
        })
    }

    /// The points alone.
    pub fn bare(&self) -> Self {
        Self { normals: None, colors: None, attributes: Vec::new(), ..self.clone() }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.offsets.device()
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.offsets.is_empty()
    }

    /// The points less the [origin](Self::origin), which for a float32 cloud are the points themselves.
    pub fn offsets(&self) -> &Vectors {
        &self.offsets
    }

    /// Zero for a float32 cloud, and a place among its points for a float64 one.
    pub fn origin(&self) -> [f64; 3] {
        self.origin
    }

    /// A place amid the points and their usual distance from it: medians of a sample, which stray points do not move.
    pub fn middle(&self) -> Result<([f64; 3], f64)> {
        self.precise.as_deref().map_or_else(|| middle_of(&self.offsets), middle_of)
    }

    /// The points of a float64 cloud.
    pub fn points_f64(&self) -> Option<&Arc<Buffer<[f64; 3]>>> {
        self.precise.as_ref()
    }

    /// The points less any origin, rounded once.
    pub fn offsets_from(&self, origin: [f64; 3]) -> Result<Vectors> {
        if origin == self.origin {
            return Ok(self.offsets.clone());
        }
        Ok(move_points(self.device(), self.coordinates(), None, Some(origin), false)?.0.into())
    }

    /// The same cloud in float64, so that it can be moved far away with no loss.
    pub fn to_f64(&self) -> Result<Self> {
        if self.precise.is_some() {
            return Ok(self.clone());
        }
        let (_, points) = move_points(self.device(), self.coordinates(), None, None, true)?;
        self.clone().with_points_of(&Self::new_f64(points)?)
    }

    /// Copies the points of either precision to the host.
    pub fn download(&self) -> Result<Vec<[f64; 3]>> {
        match &self.precise {
            Some(points) => points.download(),
            None => Ok(self.offsets.download()?.iter().map(|point| point.map(f64::from)).collect()),
        }
    }

    /// The normals.
    pub fn normals(&self) -> Option<&Vectors> {
        self.normals.as_ref()
    }

    /// The colours, from 0 to 1.
    pub fn colors(&self) -> Option<&Vectors> {
        self.colors.as_ref()
    }

    /// The other attributes.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// The offsets as a kernel takes them.
    pub fn view(&self) -> In<'_, Vec3> {
        self.offsets.view().cast()
    }

    /// The points as a kernel takes them in full precision.
    pub fn coordinates(&self) -> Coordinates<'_> {
        Coordinates {
            single: self.view(),
            double: self.precise.as_ref().map_or(In::EMPTY, |points| points.view()),
        }
    }

    fn check_rows<T: Element>(&self, name: &'static str, values: In<T>, width: usize) -> Result<()> {
        self.device().check_owns(name, &values)?;
        match values.len() / width {
            rows if rows == self.len() => Ok(()),
            rows => {
                Err(Error::argument(name, format!("has {rows} rows, but there are {} points", self.len())))
            }
        }
    }
}
