//! Some of a cloud's points: how to choose them, and the cloud that they make.

use std::sync::Arc;

use any3d_cloud_kernels::coordinates::Affine;
use any3d_cloud_kernels::select::{FlipFlags, GatherRows, ListMultiples, MarkFinite, MarkInside, MarkListed};
use any3d_device::Entry;
use any3d_primitives::{Reduction, compact, reduce};
use any3d_runtime::{Buffer, Element, Error, In, Result};

use crate::{Aabb, KERNELS, Obb, PointCloud, Transform, check};

/// Indices that are known to lie in a cloud of some length.
#[derive(Clone, Debug)]
pub struct Selection {
    indices: Arc<Buffer<u32>>,
    among: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Rows<'a> {
    Listed(In<'a, u32>),
    Every { stride: usize, count: usize },
}

/// Copies rows of `width` elements.
pub(crate) fn gather<T: Element>(table: &Buffer<T>, width: usize, rows: Rows) -> Result<Buffer<T>> {
    fn by<U: Element, T: Element>(table: &Buffer<T>, bytes: usize, rows: Rows) -> Result<Buffer<T>>
    where
        for<'a> GatherRows<'a, U>: Entry,
    {
        let (indices, stride, count) = match rows {
            Rows::Listed(indices) => (indices, 0, indices.len()),
            Rows::Every { stride, count } => (In::EMPTY, stride, count),
        };
        let (width, mut gathered) =
            (bytes / size_of::<U>(), table.device().allocate(count * bytes / size_of::<T>())?);
        let kernel = GatherRows {
            rows: table.view().cast::<U>(),
            width,
            indices,
            stride,
            gathered: gathered.out().cast(),
        };
        table.device().map(&KERNELS, count, kernel)?;
        Ok(gathered)
    }
    let bytes = width * size_of::<T>();
    if bytes.is_multiple_of(4) { by::<u32, T>(table, bytes, rows) } else { by::<u8, T>(table, bytes, rows) }
}

impl Selection {
    /// These indices among `among` points, in this order. They may repeat.
    pub fn from_indices(indices: impl Into<Arc<Buffer<u32>>>, among: usize) -> Result<Self> {
        let indices = indices.into();
        if !indices.is_empty()
            && let highest = reduce(indices.device(), indices.view(), Reduction::Max)?
            && highest as usize >= among
        {
            return Err(Error::argument(
                "indices",
                format!("holds {}, but there are {among} points", highest as i32),
            ));
        }
        Ok(Self { indices, among })
    }

    /// The points whose flag is not zero, in order.
    pub fn from_mask(mask: &Buffer<u8>) -> Result<Self> {
        Ok(Self { indices: compact(mask.device(), mask.view())?.into(), among: mask.len() })
    }

    /// The indices.
    pub fn indices(&self) -> &Arc<Buffer<u32>> {
        &self.indices
    }

    /// The number of indices.
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// One for each point that is selected, and zero for the others.
    pub fn mask(&self) -> Result<Buffer<u8>> {
        let device = self.indices.device();
        let mut flags = device.zeros(self.among)?;
        device.map(&KERNELS, self.len(), MarkListed { indices: self.indices.view(), flags: flags.out() })?;
        Ok(flags)
    }

    /// The other points, in order.
    pub fn inverted(&self) -> Result<Self> {
        let mut flags = self.mask()?;
        self.indices.device().map(&KERNELS, self.among, FlipFlags { flags: flags.out() })?;
        Self::from_mask(&flags)
    }

    /// The selected rows of a table with `width` elements for each point.
    pub fn gather<T: Element>(&self, table: &Buffer<T>, width: usize) -> Result<Buffer<T>> {
        table.device().check_owns("selection", &self.indices.view())?;
        if table.len() != self.among * check::at_least_one("width", width)? {
            let problem =
                format!("is one among {} points, but there are {}", self.among, table.len() / width);
            return Err(Error::argument("selection", problem));
        }
        gather(table, width, Rows::Listed(self.indices.view()))
    }
}

impl PointCloud {
    /// The selected points, with all that goes with them.
    pub fn select(&self, selection: &Selection) -> Result<Self> {
        let vectors = |table: &Arc<Buffer<[f32; 3]>>| selection.gather(table, 1).map(Arc::new);
        let attributes = self.attributes.iter().map(|attribute| {
            Ok(attribute.with_rows(selection.gather(attribute.bytes(), attribute.row_bytes())?))
        });
        let points = match &self.precise {
            // A part may lie far from the whole's origin.
            Some(points) => Self::new_f64(selection.gather(points, 1)?)?,
            None => Self::new(vectors(&self.offsets)?)?,
        };
        Ok(Self {
            normals: self.normals.as_ref().map(vectors).transpose()?,
            colors: self.colors.as_ref().map(vectors).transpose()?,
            attributes: attributes.collect::<Result<_>>()?,
            ..points
        })
    }

    /// Every `stride`-th point, from the first.
    pub fn every(&self, stride: usize) -> Result<Selection> {
        let count = self.len().div_ceil(check::at_least_one("stride", stride)?);
        let mut indices = self.device().allocate(count)?;
        self.device().map(&KERNELS, count, ListMultiples { stride, indices: indices.out() })?;
        Ok(Selection { indices: indices.into(), among: self.len() })
    }

    /// The points that have no NaN and no infinite coordinate, as far as each is to be dropped.
    pub fn finite(&self, drops_nan: bool, drops_infinite: bool) -> Result<Selection> {
        let mut flags = self.device().allocate(self.len())?;
        let kernel = MarkFinite { points: self.coordinates(), drops_nan, drops_infinite, flags: flags.out() };
        self.device().map(&KERNELS, self.len(), kernel)?;
        Selection::from_mask(&flags)
    }

    /// The points in a box or on its faces. With infinite sides, this is a pass-through filter.
    pub fn inside(&self, bounds: &Aabb) -> Result<Selection> {
        if bounds.min.iter().chain(&bounds.max).any(|value| value.is_nan()) {
            return Err(Error::argument("bounds", format!("must not hold NaN, as {bounds:?} does")));
        }
        self.inside_frame(None, bounds)
    }

    /// The points in an oriented box or on its faces.
    pub fn inside_oriented(&self, bounds: &Obb) -> Result<Selection> {
        let to_box = Transform::from_parts(bounds.rotation, bounds.center)?.inverse()?;
        check::finite("extent", &bounds.extent)?;
        let half = bounds.extent.map(|side| side / 2.0);
        self.inside_frame(Some(to_box.affine()), &Aabb { min: half.map(|side| -side), max: half })
    }

    fn inside_frame(&self, to_box: Option<Affine>, bounds: &Aabb) -> Result<Selection> {
        let mut flags = self.device().allocate(self.len())?;
        let kernel = MarkInside {
            points: self.coordinates(),
            to_box: to_box.unwrap_or(Transform::IDENTITY.affine()),
            is_turned: to_box.is_some(),
            low: bounds.min,
            high: bounds.max,
            flags: flags.out(),
        };
        self.device().map(&KERNELS, self.len(), kernel)?;
        Selection::from_mask(&flags)
    }
}
