//! Matrices as text.

use std::fs::File;
use std::io::Read;

use serde_json::Value;

use crate::cloud::Transform;

/// The most bytes of a file that holds a transform.
const MAX_BYTES: u64 = 1 << 16;

/// Aligned lines with every digit, which survey coordinates need.
pub(super) fn lines(rows: &[[f64; 4]]) -> Vec<String> {
    let cells: Vec<_> = rows.iter().map(|row| row.map(|value| format!("{:?}", value + 0.0))).collect();
    let width = |column: usize| cells.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let line = |row: &[String; 4]| [0, 1, 2, 3].map(|at| format!("{:>1$}", row[at], width(at))).join("  ");
    cells.iter().map(line).collect()
}

fn numbers(text: &str) -> Option<Vec<f64>> {
    let rows = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = rows.flat_map(|row| row.split(|c: char| c.is_whitespace() || ",;[]\u{feff}".contains(c)));
    words.filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect()
}

fn numbers_in_file(path: &str) -> Result<Vec<f64>, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| error.to_string())? as u64 > MAX_BYTES {
        return Err(format!("the file has over {MAX_BYTES} bytes, so it is no 4x4 matrix"));
    }
    let text = match serde_json::from_slice(&bytes) {
        Ok(Value::Object(ref report)) if let Some(rows) = report.get("transform") => rows.to_string(),
        _ => String::from_utf8_lossy(&bytes).into_owned(),
    };
    numbers(&text).ok_or_else(|| "the file holds something other than the numbers of a 4x4 matrix".into())
}

/// The rows of a 4x4 or 3x4 matrix, or the name of a file with them or with the report of `register --json`.
pub(super) fn transform(text: &str) -> Result<Transform, String> {
    let mut numbers = match numbers(text) {
        Some(numbers) if numbers.len() > 1 => numbers,
        _ => numbers_in_file(text)?,
    };
    match numbers.len() {
        12 => numbers.extend([0.0, 0.0, 0.0, 1.0]),
        16 => {}
        count => {
            return Err(format!("there are {count} numbers, but a matrix has 16, or 12 with no last row"));
        }
    }
    let rows = std::array::from_fn(|row| std::array::from_fn(|column| numbers[4 * row + column]));
    let checked = Transform::from_matrix(rows).and_then(|transform| transform.inverse().map(|_| transform));
    checked.map_err(|error| error.to_string())
}
