//! Further values for each point, such as intensities and classes.

use std::sync::Arc;

use any3d_runtime::{Buffer, Error, Result};

/// The type of an attribute's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum ElementType {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

impl ElementType {
    /// The size of one value.
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }
}

/// A named table with a row for each point.
#[derive(Clone, Debug)]
pub struct Attribute {
    name: String,
    element: ElementType,
    width: usize,
    bytes: Arc<Buffer<u8>>,
}

impl Attribute {
    /// A table of `width` values a row. [`Buffer::cast`] gives the bytes of any buffer.
    pub fn new(
        name: impl Into<String>,
        element: ElementType,
        width: usize,
        bytes: impl Into<Arc<Buffer<u8>>>,
    ) -> Result<Self> {
        let (name, bytes) = (name.into(), bytes.into());
        if width == 0 || !bytes.len().is_multiple_of(width.saturating_mul(element.bytes())) {
            let problem =
                format!("{name:?} has {} bytes, which are not rows of {width} {element:?}", bytes.len());
            return Err(Error::argument("attribute", problem));
        }
        Ok(Self { name, element, width, bytes })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type of its values.
    pub fn element(&self) -> ElementType {
        self.element
    }

    /// The number of values for each point.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The values, row by row.
    pub fn bytes(&self) -> &Arc<Buffer<u8>> {
        &self.bytes
    }

    pub(crate) fn row_bytes(&self) -> usize {
        self.width * self.element.bytes()
    }

    pub(crate) fn with_rows(&self, bytes: Buffer<u8>) -> Self {
        Self { bytes: bytes.into(), ..self.clone() }
    }
}
