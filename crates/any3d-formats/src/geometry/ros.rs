//! The `sensor_msgs/PointCloud2` message of ROS 1 and 2.

use std::borrow::Cow;

use super::Geometry;
use super::table::{Collector, Field, Style, Table, check_row_numbers, pack};
use crate::error::{bail, error, quoted};
use crate::io::{check_expansion, try_with_capacity};
use crate::{Result, SampleType};

/// By `datatype`, counted from 1. Only recent versions of ROS 2 have the last three.
const DATATYPES: [SampleType; 11] = {
    use SampleType::*;
    [I8, U8, I16, U16, I32, U32, F32, F64, I64, U64, Bool]
};

/// A `sensor_msgs/PointField`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PointField {
    /// Such as `x`, `normal_x`, `rgb` or `intensity`.
    pub name: String,
    /// Where it starts in a point's bytes.
    pub offset: u32,
    /// From 1 to 11: `i8`, `u8`, `i16`, `u16`, `i32`, `u32`, `f32`, `f64`, `i64`, `u64`, `bool`.
    pub datatype: u8,
    /// The number of values. Some drivers leave it 0, which is read as 1.
    pub count: u32,
}

/// A `sensor_msgs/PointCloud2` without its `header`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PointCloud2<'a> {
    /// The number of rows, which is 1 unless the cloud is organised.
    pub height: u32,
    /// The number of points in a row.
    pub width: u32,
    /// What each point has.
    pub fields: Vec<PointField>,
    /// The byte order of `data`.
    pub is_bigendian: bool,
    /// The bytes from one point to the next.
    pub point_step: u32,
    /// The bytes from one row to the next.
    pub row_step: u32,
    /// The points, borrowed or owned.
    pub data: Cow<'a, [u8]>,
    /// Whether every position is finite. Reading ignores it.
    pub is_dense: bool,
}

impl PointCloud2<'_> {
    /// The message's points, with packed `rgb` or `rgba` as colours. Points that are NaN are kept.
    pub fn to_geometry(&self) -> Result<Geometry> {
        let [width, height, point_step, row_step] =
            [self.width, self.height, self.point_step, self.row_step].map(|number| number as usize);
        if (width == 0 || height == 0) && self.fields.is_empty() {
            return Ok(Geometry::default());
        }
        let fields =
            self.fields.iter().filter(|field| field.name != "_").map(|field| field.placed(point_step));
        let fields: Vec<Field> = fields.collect::<Result<_>>()?;
        check_row_numbers(&fields)?;
        let (row_bytes, rows) = (width * point_step, if width == 0 { 0 } else { height });
        if rows > 1 && row_step < row_bytes {
            bail!(Invalid, "row_step {row_step} is less than width {width} times point_step {point_step}");
        }
        let wanted = rows.checked_sub(1).map_or(0, |last| last * row_step + row_bytes);
        if self.data.len() < wanted {
            bail!(Truncated, "the message calls for {wanted} bytes of data, but has {}", self.data.len());
        }
        // Fields may overlap.
        let unpacked = (width * height).saturating_mul(fields.iter().map(Field::size).sum());
        check_expansion("the fields", unpacked as u64, wanted as u64)?;
        let mut collector = Collector::new(fields.clone(), width * height)?;
        for row in 0..rows {
            let mut bytes = Cow::Borrowed(&self.data[row * row_step..][..row_bytes]);
            if self.is_bigendian {
                swap_bytes(bytes.to_mut(), &fields, point_step);
            }
            collector.append(&bytes, 0..width);
        }
        Ok(Geometry { grid: (height > 1).then_some([width, height]), ..collector.finish() })
    }

    /// A little-endian message with PCL's field names and no padding. Faces and lines are left out, and 64-bit
    /// integers become `f64`.
    pub fn from_geometry(geometry: &Geometry) -> Result<PointCloud2<'static>> {
        geometry.validate()?;
        let table = Table::of(geometry, Style::Pcl(SampleType::F32))?.without_long_integers();
        let mut fields = table.fields();
        check_row_numbers(&fields)?;
        let (point_step, [width, height]) = (pack(&mut fields), geometry.grid.unwrap_or([geometry.len(), 1]));
        let len = width.max(1).saturating_mul(height.max(1)).saturating_mul(point_step);
        if u32::try_from(len).is_err() {
            bail!(Limit, "{len} bytes are past a ROS message's limit of 4 GiB");
        }
        let mut data = try_with_capacity(len)?;
        table.write_binary(&mut data, false)?;
        let fields = fields.into_iter().map(|Field { name, sample, count, offset, .. }| {
            let datatype = DATATYPES.iter().take_while(|&&known| known != sample).count() as u8 + 1;
            PointField { name, offset: offset as u32, datatype, count: count as u32 }
        });
        Ok(PointCloud2 {
            height: height as u32,
            width: width as u32,
            fields: fields.collect(),
            is_bigendian: false,
            point_step: point_step as u32,
            row_step: (width * point_step) as u32,
            data: data.into(),
            is_dense: geometry.positions.count_not_finite() == 0,
        })
    }
}

impl PointField {
    fn placed(&self, point_step: usize) -> Result<Field> {
        let (name, datatype) = (quoted(&self.name), self.datatype);
        let sample = DATATYPES.get(usize::from(datatype).wrapping_sub(1));
        let sample =
            sample.ok_or_else(|| error!(Invalid, "the field {name} has the unknown datatype {datatype}"))?;
        let field = Field::new(&self.name, *sample, self.count.max(1) as usize);
        let end = self.offset as usize + field.size();
        if end > point_step {
            bail!(Invalid, "the field {name} ends at byte {end}, past point_step {point_step}");
        }
        Ok(Field { offset: self.offset as usize, stride: point_step, ..field })
    }
}

fn swap_bytes(bytes: &mut [u8], fields: &[Field], point_step: usize) {
    for point in bytes.chunks_exact_mut(point_step) {
        for field in fields {
            point[field.offset..][..field.size()]
                .chunks_exact_mut(field.sample.size())
                .for_each(<[u8]>::reverse);
        }
    }
}
