//! Typed rows of a buffer.

use std::array::from_fn;

use super::Document;
use crate::Result;
use crate::error::{bail, quoted};
use crate::io::{Fields, try_with_capacity};
use crate::sample::first;

/// No bytes vouch for the count of an accessor without a view.
pub(super) const MAX_ZERO_ROWS: usize = 1 << 24;

/// The type of one number.
#[derive(Clone, Copy)]
struct Component {
    bytes: usize,
    read: fn(&[u8]) -> f64,
    /// What stands for one, if the numbers are normalised.
    unit: f64,
}

impl Component {
    fn of(owner: Fields) -> Result<Self> {
        let (bytes, read, unit): (_, fn(&[u8]) -> f64, _) = match owner.required_index("componentType")? {
            5120 => (1, |bytes| (bytes[0] as i8).into(), 127.0),
            5121 => (1, |bytes| bytes[0].into(), 255.0),
            5122 => (2, |bytes| i16::from_le_bytes(first(bytes)).into(), 32767.0),
            5123 => (2, |bytes| u16::from_le_bytes(first(bytes)).into(), 65535.0),
            5125 => (4, |bytes| u32::from_le_bytes(first(bytes)).into(), u32::MAX.into()),
            5126 => (4, |bytes| f32::from_le_bytes(first(bytes)).into(), 1.0),
            other => bail!(Invalid, "there is no `componentType` {other}"),
        };
        Ok(Self { bytes, read, unit })
    }
}

impl Document {
    /// Rows of `N`. A missing fourth number is one.
    pub fn floats<const N: usize>(&self, accessor: usize) -> Result<Vec<[f32; N]>> {
        self.root().with_item("accessors", accessor, |own| self.rows(own, |number| number as f32))
    }

    pub fn indices(&self, accessor: usize) -> Result<Vec<u32>> {
        let rows = |own| self.rows::<_, 1>(own, |number| number as u32);
        Ok(self.root().with_item("accessors", accessor, rows)?.into_flattened())
    }

    fn rows<T: Copy, const N: usize>(&self, accessor: Fields, narrow: fn(f64) -> T) -> Result<Vec<[T; N]>> {
        let kind = accessor.text("type")?.unwrap_or_default();
        let width =
            ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|&own| own == kind).map_or(0, |at| at + 1);
        if width != N && (width, N) != (3, 4) {
            bail!(Invalid, "its `type` is {}, but its use takes rows of {N}", quoted(kind));
        }
        let (component, count) = (Component::of(accessor)?, accessor.required_index("count")?);
        let is_normalized = accessor.flag("normalized")?;
        let row = |bytes: &[u8]| {
            from_fn(|part| {
                let number = if part < width {
                    (component.read)(&bytes[part * component.bytes..])
                } else {
                    return narrow(1.0);
                };
                narrow(if is_normalized { (number / component.unit).max(-1.0) } else { number })
            })
        };
        let size = width * component.bytes;
        let mut rows = if accessor.has("bufferView") {
            let elements = self.elements(accessor, count, size)?;
            let mut rows = try_with_capacity(count)?;
            rows.extend(elements.map(row));
            rows
        } else if count <= MAX_ZERO_ROWS {
            vec![row(&[0; 16]); count]
        } else {
            bail!(Limit, "it has {count} rows and no `bufferView`, past the limit of {MAX_ZERO_ROWS}");
        };
        if accessor.has("sparse") {
            let sparse = accessor.child("sparse");
            let (changes, places) = (sparse.required_index("count")?, sparse.child("indices"));
            let index = Component::of(places)?;
            let places =
                self.elements(places, changes, index.bytes)?.map(|bytes| (index.read)(bytes) as usize);
            for (place, bytes) in places.zip(self.elements(sparse.child("values"), changes, size)?) {
                let Some(slot) = rows.get_mut(place) else {
                    bail!(Invalid, "the sparse index {place} is not among its {count} rows")
                };
                *slot = row(bytes);
            }
        }
        Ok(rows)
    }

    /// `count` elements of `size` bytes, from the view and the offset that `owner` names.
    fn elements(
        &self,
        owner: Fields,
        count: usize,
        size: usize,
    ) -> Result<impl Iterator<Item = &[u8]> + use<'_>> {
        let (bytes, stride) = self.view(owner.required_index("bufferView")?)?;
        let (start, stride) = (owner.index("byteOffset")?.unwrap_or(0), stride.unwrap_or(size));
        if count > 0
            && start as u128 + (count - 1) as u128 * stride as u128 + size as u128 > bytes.len() as u128
        {
            bail!(Invalid, "its {count} rows do not fit in their view of {} bytes", bytes.len());
        }
        Ok((0..count).map(move |row| &bytes[start + row * stride..][..size]))
    }
}
