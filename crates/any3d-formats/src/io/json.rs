//! JSON files, and typed access to an object with errors that name the key.

use std::array::from_fn;
use std::path::Path;

use serde_json::Value;

use super::{Input, Signature};
use crate::Result;
use crate::error::{bail, error, quoted};

const MAX_FILE_BYTES: u64 = 1 << 28;

pub(crate) fn read_json(path: &Path) -> Result<Value> {
    let mut input = Input::open(path)?;
    if input.len() > MAX_FILE_BYTES {
        bail!(Limit, "the file has {} bytes, past the limit of 256 MiB", input.len());
    }
    parse_json(&input.read_up_to(u64::MAX)?)
}

pub(crate) fn parse_json(bytes: &[u8]) -> Result<Value> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).map_err(|cause| {
        if cause.is_eof() {
            error!(Truncated, "the file is truncated: {cause}")
        } else {
            error!(Invalid, "this is not valid JSON: {cause}{}", Signature::hint(bytes))
        }
    })
}

/// Absent and null fields are `None`.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a>(pub &'a Value);

impl<'a> Fields<'a> {
    pub fn has(self, key: &str) -> bool {
        !self.0[key].is_null()
    }

    /// An absent one has no fields.
    pub fn child(self, key: &str) -> Self {
        Self(&self.0[key])
    }

    pub fn list(self, key: &str) -> Result<impl ExactSizeIterator<Item = Self> + use<'a>> {
        Ok(self.get(key, "a list", Value::as_array)?.map_or(&[][..], Vec::as_slice).iter().map(Self))
    }

    /// Reads one item of a list, and names it in any error.
    pub fn with_item<T>(self, key: &str, index: usize, read: impl FnOnce(Self) -> Result<T>) -> Result<T> {
        let Some(item) = self.0[key].get(index) else { bail!(Invalid, "there is no {key}[{index}]") };
        read(Self(item)).map_err(|error| error.at(format_args!("{key}[{index}]")))
    }

    pub fn index(self, key: &str) -> Result<Option<usize>> {
        self.get(key, "a whole number", index)
    }

    pub fn required_index(self, key: &str) -> Result<usize> {
        self.index(key)?.ok_or_else(|| error!(Invalid, "`{key}` is missing"))
    }

    pub fn indices(self, key: &str) -> Result<Vec<usize>> {
        let indices = |value: &Value| value.as_array()?.iter().map(index).collect();
        Ok(self.get(key, "a list of whole numbers", indices)?.unwrap_or_default())
    }

    pub fn array<const N: usize>(self, key: &str, default: [f64; N]) -> Result<[f64; N]> {
        let array = |value| numbers(value)?.try_into().ok();
        Ok(self.get(key, &format!("a list of {N} numbers"), array)?.unwrap_or(default))
    }

    pub fn flag(self, key: &str) -> Result<bool> {
        let flag = |value: &Value| value.as_bool().or(number(value).map(|number| number != 0.0));
        Ok(self.get(key, "true or false", flag)?.unwrap_or(false))
    }

    pub fn number(self, key: &str) -> Result<Option<f64>> {
        self.get(key, "a number", number)
    }

    pub fn numbers(self, key: &str) -> Result<Option<Vec<f64>>> {
        self.get(key, "a list of numbers", numbers)
    }

    pub fn text(self, key: &str) -> Result<Option<&'a str>> {
        self.get(key, "a string", Value::as_str)
    }

    pub fn texts(self, key: &str) -> Result<Vec<&'a str>> {
        let texts = |value: &'a Value| value.as_array()?.iter().map(Value::as_str).collect();
        Ok(self.get(key, "a list of strings", texts)?.unwrap_or_default())
    }

    /// The first three rows. A fourth must be that of an affine map, which a transposed matrix's is not.
    pub fn matrix(self, key: &str) -> Result<Option<[[f64; 4]; 3]>> {
        self.get(key, "3 rows of 4 numbers, or 4 rows with 0, 0, 0, 1 last", |value| {
            let row = |row| numbers(row)?.try_into().ok();
            let rows: Vec<[f64; 4]> = value.as_array()?.iter().map(row).collect::<Option<_>>()?;
            let is_affine = |last: &[f64; 4]| last[..3].iter().all(|value| value.abs() < 1e-4);
            (rows.len() == 3 || rows.len() == 4 && is_affine(&rows[3])).then(|| from_fn(|index| rows[index]))
        })
    }

    fn get<T>(
        self,
        key: &str,
        expected: &str,
        convert: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let value = &self.0[key];
        let wrong =
            || error!(Invalid, "`{key}` is {}, but it must be {expected}", quoted(&value.to_string()));
        self.has(key).then(|| convert(value).ok_or_else(wrong)).transpose()
    }
}

/// Some converters write numbers as strings.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number: &f64| number.is_finite())
}

fn index(value: &Value) -> Option<usize> {
    number(value).filter(|number| *number >= 0.0 && number.fract() == 0.0).map(|number| number as usize)
}

fn numbers(value: &Value) -> Option<Vec<f64>> {
    value.as_array()?.iter().map(number).collect()
}
