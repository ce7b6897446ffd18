//! Where each point format keeps what. The names are laspy's.

use std::ops::Range;

use crate::SampleType::{self, *};

/// A field that the standard defines.
#[derive(Clone)]
pub(super) struct Standard {
    pub name: &'static str,
    pub sample: SampleType,
    pub offset: usize,
    /// The bits that it takes of a shared byte.
    pub bits: Option<Range<u8>>,
    /// What a stored 1 means, for the field that is not a plain count.
    pub unit: Option<f64>,
}

pub(super) struct Layout {
    pub format: u8,
    pub fields: Vec<Standard>,
    pub color_offset: Option<usize>,
    /// Without extra bytes.
    pub len: usize,
}

impl Layout {
    /// `None` past format 10. Waveforms are skipped.
    pub fn of(format: u8) -> Option<Self> {
        let len = *[20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67].get(usize::from(format))?;
        let whole = |name, sample, offset| Standard { name, sample, offset, bits: None, unit: None };
        let bits = |name, offset, bits| Standard { bits: Some(bits), ..whole(name, U8, offset) };
        let angle =
            |sample, offset, unit| Standard { unit: Some(unit), ..whole("scan_angle", sample, offset) };
        let mut fields = if format < 6 {
            vec![
                whole("intensity", U16, 12),
                bits("classification", 15, 0..5),
                bits("return_number", 14, 0..3),
                bits("number_of_returns", 14, 3..6),
                bits("synthetic", 15, 5..6),
                bits("key_point", 15, 6..7),
                bits("withheld", 15, 7..8),
                bits("scan_direction_flag", 14, 6..7),
                bits("edge_of_flight_line", 14, 7..8),
                angle(I8, 16, 1.0),
                whole("user_data", U8, 17),
                whole("point_source_id", U16, 18),
            ]
        } else {
            vec![
                whole("intensity", U16, 12),
                whole("classification", U8, 16),
                bits("return_number", 14, 0..4),
                bits("number_of_returns", 14, 4..8),
                bits("synthetic", 15, 0..1),
                bits("key_point", 15, 1..2),
                bits("withheld", 15, 2..3),
                bits("overlap", 15, 3..4),
                bits("scanner_channel", 15, 4..6),
                bits("scan_direction_flag", 15, 6..7),
                bits("edge_of_flight_line", 15, 7..8),
                angle(I16, 18, 0.006),
                whole("user_data", U8, 17),
                whole("point_source_id", U16, 20),
            ]
        };
        if !matches!(format, 0 | 2) {
            fields.push(whole("gps_time", F64, if format < 6 { 20 } else { 22 }));
        }
        if matches!(format, 8 | 10) {
            fields.push(whole("nir", U16, 36));
        }
        let color_offset = match format {
            2 => Some(20),
            3 | 5 => Some(28),
            7 | 8 | 10 => Some(30),
            _ => None,
        };
        Some(Self { format, fields, color_offset, len })
    }

    pub fn is_legacy(&self) -> bool {
        self.format < 6
    }
}

impl Standard {
    pub fn can_hold(&self, value: f64) -> bool {
        match (self.sample, self.unit) {
            (F64, _) => true,
            (I8, _) => f64::from(value as i8) == value,
            (_, Some(_)) => value.abs() <= 180.0,
            (sample, None) => {
                let bits = self.bits.as_ref().map_or(8 * sample.size(), Range::len);
                f64::from(value as u16) == value && (value as usize) >> bits == 0
            }
        }
    }

    /// Stores a value that it can hold in a record that started as zeros.
    #[inline]
    pub fn store(&self, value: f64, record: &mut [u8]) {
        let place = &mut record[self.offset..];
        let whole = self.unit.map_or(value, |unit| (value / unit).round()) as i32;
        match (self.sample, &self.bits) {
            (_, Some(bits)) => place[0] |= (whole as u8) << bits.start,
            (F64, _) => place[..8].copy_from_slice(&value.to_le_bytes()),
            (U8 | I8, _) => place[0] = whole as u8,
            _ => place[..2].copy_from_slice(&(whole as u16).to_le_bytes()),
        }
    }
}
