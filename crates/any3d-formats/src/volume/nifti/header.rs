//! The fields of a NIfTI header. The two versions differ only in their places and widths.

use std::array;
use std::io::Read;

use crate::error::bail;
use crate::io::Signature;
use crate::volume::shape;
use crate::{Result, SampleType};

const LEN_1: u32 = 348;
const LEN_2: u32 = 540;

/// Fields have the names that the standard gives them.
pub(super) struct Header {
    pub len: u64,
    pub big_endian: bool,
    pub single_file: bool,
    dim: [i64; 8],
    datatype: i16,
    vox_offset: f64,
    /// `scl_slope` and `scl_inter`.
    scl: [f64; 2],
    pub pixdim: [f64; 8],
    pub qform_code: i32,
    pub sform_code: i32,
    /// `quatern_b`, `_c` and `_d`.
    pub quatern: [f64; 3],
    pub qoffset: [f64; 3],
    pub srow: [[f64; 4]; 3],
}

impl Header {
    pub fn read(source: &mut dyn Read) -> Result<Self> {
        let mut bytes = Vec::new();
        source.take(LEN_1.into()).read_to_end(&mut bytes)?;
        Signature::Nifti.check(&bytes)?;
        let version_2 = [LEN_2.to_le_bytes(), LEN_2.to_be_bytes()].iter().any(|len| bytes.starts_with(len));
        let len = if version_2 { LEN_2 } else { LEN_1 };
        source.take((len - LEN_1).into()).read_to_end(&mut bytes)?;
        if bytes.len() < len as usize {
            bail!(Truncated, "the file is truncated: it has {} of the header's {len} bytes", bytes.len());
        }
        let fields = Fields { big_endian: bytes[0] == 0, bytes: &bytes };
        if version_2 { Self::version_2(&fields) } else { Self::version_1(&fields) }
    }

    fn version_1(fields: &Fields) -> Result<Self> {
        let float = |at, index: usize| f64::from(f32::from_le_bytes(fields.get(at, index)));
        let short = |at, index| i16::from_le_bytes(fields.get(at, index));
        Ok(Self {
            len: LEN_1.into(),
            big_endian: fields.big_endian,
            single_file: match &fields.bytes[344..348] {
                b"n+1\0" => true,
                b"ni1\0" => false,
                _ => {
                    bail!(Mislabelled, "`magic` is not NIfTI's; it looks like Analyze 7.5, which is not read")
                }
            },
            dim: array::from_fn(|i| short(40, i).into()),
            datatype: short(70, 0),
            pixdim: array::from_fn(|i| float(76, i)),
            vox_offset: float(108, 0),
            scl: array::from_fn(|i| float(112, i)),
            qform_code: short(252, 0).into(),
            sform_code: short(254, 0).into(),
            quatern: array::from_fn(|i| float(256, i)),
            qoffset: array::from_fn(|i| float(268, i)),
            srow: array::from_fn(|row| array::from_fn(|i| float(280, 4 * row + i))),
        })
    }

    fn version_2(fields: &Fields) -> Result<Self> {
        let double = |at, index: usize| f64::from_le_bytes(fields.get(at, index));
        let long = |at, index| i64::from_le_bytes(fields.get(at, index));
        Ok(Self {
            len: LEN_2.into(),
            big_endian: fields.big_endian,
            single_file: match &fields.bytes[4..8] {
                b"n+2\0" => true,
                b"ni2\0" => false,
                _ => bail!(Mislabelled, "`magic` is not NIfTI's"),
            },
            datatype: i16::from_le_bytes(fields.get(12, 0)),
            dim: array::from_fn(|i| long(16, i)),
            pixdim: array::from_fn(|i| double(104, i)),
            vox_offset: long(168, 0) as f64,
            scl: array::from_fn(|i| double(176, i)),
            qform_code: i32::from_le_bytes(fields.get(344, 0)),
            sform_code: i32::from_le_bytes(fields.get(348, 0)),
            quatern: array::from_fn(|i| double(352, i)),
            qoffset: array::from_fn(|i| double(376, i)),
            srow: array::from_fn(|row| array::from_fn(|i| double(400, 4 * row + i))),
        })
    }

    pub fn size(&self) -> Result<[usize; 3]> {
        let rank @ 1..=7 = self.dim[0] else {
            bail!(Invalid, "`dim[0]` is {}, not a number of axes from 1 to 7", self.dim[0]);
        };
        let rank = rank as usize;
        let mut sizes = [1; 7];
        for axis in 1..=rank {
            match usize::try_from(self.dim[axis]) {
                Ok(len @ 1..) => sizes[axis - 1] = len,
                _ => bail!(Invalid, "`dim[{axis}]` is {}, not a positive size", self.dim[axis]),
            }
        }
        let [i, j, k, 1, 1, 1, 1] = sizes else {
            let dim = shape::display(&sizes[..rank]);
            bail!(Unsupported, "`dim` is {dim}; a volume has three axes, and any others have length 1");
        };
        Ok([i, j, k])
    }

    pub fn sample(&self) -> Result<SampleType> {
        Ok(match self.datatype {
            2 => SampleType::U8,
            4 => SampleType::I16,
            8 => SampleType::I32,
            16 => SampleType::F32,
            64 => SampleType::F64,
            256 => SampleType::I8,
            512 => SampleType::U16,
            768 => SampleType::U32,
            1024 => SampleType::I64,
            1280 => SampleType::U64,
            code @ (128 | 2304) => {
                bail!(Unsupported, "`datatype` {code} is a colour, not one number a sample")
            }
            code => bail!(Unsupported, "`datatype` {code} is not an integer or float of 8 to 64 bits"),
        })
    }

    /// Where the samples start in the file that holds them.
    pub fn data_offset(&self) -> Result<u64> {
        if !(self.vox_offset >= 0.0 && self.vox_offset.is_finite()) {
            bail!(Invalid, "`vox_offset` is {}, not a position in a file", self.vox_offset);
        }
        // By the standard, an offset inside the header means just past it and its four extension flags.
        let least = if self.single_file { self.len + 4 } else { 0 };
        Ok(least.max(self.vox_offset as u64))
    }

    /// The slope and the intercept.
    pub fn scaling(&self) -> (f64, f64) {
        let [slope, intercept] = self.scl.map(|value| if value.is_finite() { value } else { 0.0 });
        if slope == 0.0 { (1.0, 0.0) } else { (slope, intercept) }
    }
}

struct Fields<'a> {
    bytes: &'a [u8],
    big_endian: bool,
}

impl Fields<'_> {
    /// The little-endian bytes of item `index` in the array at offset `at`.
    fn get<const N: usize>(&self, at: usize, index: usize) -> [u8; N] {
        array::from_fn(|i| self.bytes[at + N * index + if self.big_endian { N - 1 - i } else { i }])
    }
}
