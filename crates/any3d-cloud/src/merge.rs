//! Two clouds as one, and a colour to tell them apart.

use std::sync::Arc;

use any3d_cloud_kernels::select::GatherRows;
use any3d_device::Entry;
use any3d_runtime::{Buffer, Device, Element, In, Out, Result};

use crate::selection::{Rows, gather};
use crate::{KERNELS, PointCloud, Vectors, check};

/// The elements of one buffer, and then those of another.
pub fn concatenate<T: Element>(first: &Buffer<T>, second: &Buffer<T>) -> Result<Buffer<T>> {
    fn copy<U: Element>(device: &Device, rows: In<U>, gathered: Out<U>) -> Result<()>
    where
        for<'a> GatherRows<'a, U>: Entry,
    {
        device.map(
            &KERNELS,
            rows.len(),
            GatherRows { rows, width: 1, indices: In::EMPTY, stride: 1, gathered },
        )
    }
    let device = first.device();
    device.check_owns("other", &second.view())?;
    let mut both = device.allocate(first.len() + second.len())?;
    for (start, part) in [(0, first), (first.len(), second)] {
        let place = both.out().slice(start..start + part.len());
        match align_of::<T>() >= 4 {
            true => copy::<u32>(device, part.view().cast(), place.cast())?,
            false => copy::<u8>(device, part.view().cast(), place.cast())?,
        }
    }
    Ok(both)
}

/// One colour, `count` times.
pub fn uniform_colors(device: &Device, color: [f32; 3], count: usize) -> Result<Vectors> {
    check::finite("color", &color.map(f64::from))?;
    Ok(gather(&device.upload(&[color])?, 1, Rows::Every { stride: 0, count })?.into())
}

impl PointCloud {
    /// The same cloud in one colour.
    pub fn painted(&self, color: [f32; 3]) -> Result<Self> {
        self.clone().with_colors(Some(uniform_colors(self.device(), color, self.len())?))
    }

    /// These points and then the other's, in float64 if either is.
    ///
    /// It has the normals, colours and attributes that both have. A cloud with no points takes none away.
    pub fn merged(&self, other: &Self) -> Result<Self> {
        if self.is_empty() || other.is_empty() {
            return Ok(if self.is_empty() { other } else { self }.clone());
        }
        let points = match (&self.precise, &other.precise) {
            (None, None) => Self::new(concatenate(&self.offsets, &other.offsets)?)?,
            (Some(first), Some(second)) => Self::new_f64(concatenate(first, second)?)?,
            _ => return self.to_f64()?.merged(&other.to_f64()?),
        };
        let vectors = |first: Option<&Vectors>, second: Option<&Vectors>| {
            first.zip(second).map(|(first, second)| concatenate(first, second).map(Arc::new)).transpose()
        };
        let attributes = self.attributes.iter().filter_map(|first| {
            let second = other.attributes.iter().find(|second| {
                (second.name(), second.element(), second.width())
                    == (first.name(), first.element(), first.width())
            })?;
            Some(concatenate(first.bytes(), second.bytes()).map(|bytes| first.with_rows(bytes)))
        });
        Ok(Self {
            normals: vectors(self.normals(), other.normals())?,
            colors: vectors(self.colors(), other.colors())?,
            attributes: attributes.collect::<Result<_>>()?,
            ..points
        })
    }
}
