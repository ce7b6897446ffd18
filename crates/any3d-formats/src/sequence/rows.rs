//! The small text files of a sequence, as rows of words.

use std::path::Path;

use crate::error::{bail, error, quoted};
use crate::io::{Input, Text};
use crate::{Error, Result};

const MAX_FILE_BYTES: u64 = 1 << 28;

/// Calls `visit` with the words of each line that is neither blank nor a comment.
pub(super) fn for_each_row(path: &Path, mut visit: impl FnMut(&[&str]) -> Result<()>) -> Result<()> {
    let mut read = || {
        let mut input = Input::open(path)?;
        if input.len() > MAX_FILE_BYTES {
            bail!(Limit, "the file has {} bytes, past the limit of 256 MiB for a list", input.len());
        }
        let text = Text::of_file(&mut input)?;
        for line in text.text.lines().filter(|line| !line.trim_start().starts_with('#')) {
            let words = line.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty());
            let words: Vec<_> = words.collect();
            if !words.is_empty() {
                visit(&words).map_err(|error| text.locate(line, error))?;
            }
        }
        Ok(())
    };
    read().map_err(|error: Error| error.in_file(path))
}

pub(super) fn number(word: &str) -> Result<f64> {
    // Old Windows programs print what is not finite as in `-1.#INF`.
    let parsed = if word.contains(".#") { Ok(f64::NAN) } else { word.parse() };
    parsed.map_err(|_| error!(Invalid, "{} is not a number", quoted(word)))
}

/// A row of exactly `N` numbers.
pub(super) fn numbers<const N: usize>(words: &[&str], what: &str) -> Result<[f64; N]> {
    let values: Vec<_> = words.iter().map(|word| number(word)).collect::<Result<_>>()?;
    values.try_into().map_err(|_| error!(Invalid, "{what} has {N} numbers, not {}", words.len()))
}

/// All numbers of a file, whatever its lines.
pub(super) fn all_numbers(path: &Path) -> Result<Vec<f64>> {
    let mut values = Vec::new();
    for_each_row(path, |words| {
        words.iter().try_for_each(|word| number(word).map(|value| values.push(value)))
    })?;
    Ok(values)
}
